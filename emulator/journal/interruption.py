"""Holds Ctrl-C back while an event is half recorded, so that an interrupted run can be replayed."""

import os
import signal
import threading
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType

from .keeper import Keeper

_JOURNAL = os.path.dirname(__file__) + os.sep


@contextmanager
def holding_interrupts(keeper: Keeper, recorders: Collection[CodeType]) -> Iterator[None]:
    """`recorders` are the functions outside the journal that must not be cut short. A second Ctrl-C is never held."""

    def handle(_: int, frame: FrameType | None) -> None:
        is_first, keeper.was_interrupted = not keeper.was_interrupted, True
        running = (each.f_code for each, _ in traceback.walk_stack(frame))
        keeper.owes_interrupt = is_first and any(c in recorders or c.co_filename.startswith(_JOURNAL) for c in running)
        if not keeper.owes_interrupt:
            raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is handle:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    keeper.raise_held_interrupt()
