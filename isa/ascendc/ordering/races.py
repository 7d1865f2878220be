"""Where every access to memory is checked for races, and where calls that synchronise say so."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from ....emulator.memory import Buffer
from ....emulator.timing.pipes import SCALAR, STORE
from ..core.global_writes import Footprint
from ..core.state import VectorCore
from ..core.storage import Region, home_of
from .clocks import Clocks, Progress
from .local import LocalRaces
from .repeats import Update
from .reports import Act
from .shared import STORE_IN_CACHE, WRITE, SharedRaces

if TYPE_CHECKING:
    from ..core.instruction import Instruction

# The vendor's code for these waits for every pipe before it reads.
_DUMPS = ("DumpTensor", "DumpAccChkPoint")


class Races:
    """One block's checker. A footprint counts from the start of the unified buffer, or of the underlying array."""

    def __init__(self, state: VectorCore) -> None:
        self._state = state
        self._clocks, self._local, self._shared = state.part(Clocks), state.part(LocalRaces), state.part(SharedRaces)
        self._is_checking = True
        self._op: Instruction | None = None
        self._stamp = 0
        self._site, self._caller = state.core.site_and_caller()

    def read(self, op: "Instruction", region: Region, footprint: Footprint) -> None:
        home = home_of(region.tensor)
        # An atomic copy reads its destination as a part of writing it.
        if not self._is_checking or (isinstance(home, Buffer) and op.pipe == STORE):
            return
        if op.name in _DUMPS:
            self._clocks.wait_for_all()
        act = self._act(op, "reads", home.name)
        if isinstance(home, Buffer):
            self._shared.read(act, self._stamp, home, footprint, region.is_cached)
            return
        self._local.check(act, self._stamp, footprint, home.start, region.tensor.dtype.itemsize)
        if op.pipe == SCALAR:
            self._shared.confirm_polls()

    def write(self, op: "Instruction", region: Region, footprint: Footprint, data: np.ndarray) -> None:
        """Due before the bytes in `data` are stored."""
        if not self._is_checking:
            return
        home = home_of(region.tensor)
        if isinstance(home, Buffer):
            self._write_shared(op, home, region, footprint, data)
            return
        act = self._act(op, "writes", home.name)
        self._local.check(act, self._stamp, footprint, home.start, region.tensor.dtype.itemsize)

    def tell(self, pipe: str) -> Progress:
        """What other blocks may rely on once the earlier work of `pipe` is complete."""
        self._shared.rule_out_polls()
        return self._clocks.progress(pipe, once_idle=True)

    def hear(self, news: Iterable[Progress]) -> None:
        self._shared.rule_out_polls()
        self._clocks.hear(news)

    @contextmanager
    def unchecked(self) -> Iterator[None]:
        """For the accesses that a synchronising call is itself made of."""
        self._is_checking = False
        try:
            yield
        finally:
            self._is_checking = True

    def _act(self, op: "Instruction", verb: str, buffer: str) -> Act:
        if op is not self._op:
            self._op, self._stamp = op, self._clocks.issue(op.pipe)
            self._site, self._caller = self._state.core.site_and_caller()
        return Act(self._site, op.name, op.pipe, verb, buffer, self._caller)

    def _write_shared(
        self, op: "Instruction", home: Buffer, region: Region, footprint: Footprint, data: np.ndarray
    ) -> None:
        verb, kind, update = "writes", STORE_IN_CACHE if region.is_cached else WRITE, None
        if op.pipe == STORE and self._state.atomic is not None:
            verb, kind = "atomically updates", (self._state.atomic, self._state.atomic_type)
        elif footprint.starts is None:
            old = home.bytes[footprint.first - home.start : footprint.end - home.start]
            update = Update(footprint, old, data, region.tensor.dtype.itemsize)
        act = self._act(op, verb, home.name)
        self._shared.write(act, self._stamp, home, footprint, kind, update)
