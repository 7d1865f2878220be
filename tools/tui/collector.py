"""A full collection of garbage takes longer than a step may, so it is put off until no key is being pressed."""

import gc
import time

IDLE_SECONDS = 2.0
_NEVER = 1 << 30


class IdleCollector:
    def __init__(self) -> None:
        self._thresholds = gc.get_threshold()
        self._last_move: float | None = None

    def start(self) -> None:
        gc.freeze()  # The recording stays to the end, so it need never be walked.
        gc.set_threshold(*self._thresholds[:2], _NEVER)

    def stop(self) -> None:
        gc.set_threshold(*self._thresholds)
        gc.unfreeze()

    def note_move(self) -> None:
        self._last_move = time.monotonic()

    def collect_if_idle(self) -> None:
        if self._last_move is not None and time.monotonic() - self._last_move >= IDLE_SECONDS:
            self._last_move = None
            gc.collect()
