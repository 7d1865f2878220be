"""A recorded call, run again through its own definition on the bytes that it read, with no core and no checks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import numpy as np

from ....emulator.chips.ascend import ARCHITECTURE_910B, LARGEST_BUFFER, ROUND_MODES
from ....emulator.journal.areas import put, take
from ....emulator.sites import UNKNOWN_SITE, Site
from ....emulator.timing.pipes import Work
from ..core.alu import Alu
from ..core.instruction import Instruction
from ..core.registers import Register
from ..core.state import VectorCore
from ..core.storage import MemoryMap, Region, address_of
from ..undefined.data import Data
from .recipes import BUFFER, Recipe


class _Finished(Exception):
    pass


class _AnyChip:
    """Offers whatever the recorded chip did, so a trace opens without its chip file."""

    name, ub_bytes, type_pairs = "the recorded chip", LARGEST_BUFFER, ()

    def __init__(self, architecture: int) -> None:
        self.is_310p_family = architecture < ARCHITECTURE_910B
        self.cast_modes = self

    def get(self, types: tuple[str, str]) -> Sequence[str]:
        return ROUND_MODES


class _NoCore:
    def site(self) -> Site:
        return UNKNOWN_SITE

    def report(self, *finding: Any, **more: Any) -> None:
        """The run has reported it already."""


class _Registers(VectorCore):
    def __init__(self, recipe: Recipe) -> None:
        self.core: Any = _NoCore()
        self.alu, self.at_exit, self._parts, self.mask_site, self.recorder = Alu(), [], {}, UNKNOWN_SITE, None
        recipe.modes.restore(self)
        self.part(MemoryMap).add(BUFFER)


class Rerun(Instruction):
    """The call's nth read is given the nth of `inputs`. `written` gets the bytes that each write to memory leaves.

    Only what is done `in_parts` needs a buffer. The run ends at the call's event, or once it has made `writes` writes.
    """

    def __init__(self, recipe: Recipe, inputs: Sequence[np.ndarray], writes: int | None = None) -> None:
        self.state, self.recorder = _Registers(recipe), None
        self.chip: Any = _AnyChip(recipe.architecture)
        self.name = self.listed_as = recipe.name
        self.form, self.pipe, self.settings = recipe.form.label, recipe.form.pipe, {}
        self.operands, self.touched = dict(recipe.arguments), []
        self.written: list[np.ndarray] = []
        self.kept: dict[str, Data | None] = {}
        self._recipe, self._inputs, self._writes = recipe, inputs, writes
        self._regions_read: list[Region | None] = []  # None stands for a register.
        self._buffer: np.ndarray | None = None

    def run(self) -> None:
        with suppress(_Finished), np.errstate(all="ignore"):
            self._recipe.form.body(self, **self._recipe.arguments)

    def fetch(self, region: Region) -> Data:
        dtype = region.tensor.dtype
        if not region.nbytes:
            return Data(np.empty(0, dtype))
        if self._buffer is not None:
            return Data(take(self._buffer, _starts(region), region.size).view(dtype))
        return Data(self._next_input(region, region.nbytes).view(dtype))

    def write(self, region: Region, written: np.ndarray | Data) -> None:
        if not region.nbytes:
            return
        raw = bytes_of(written.values if isinstance(written, Data) else written)
        if self._buffer is None:
            self.leave(region, _as_left(region, raw))
        else:
            put(self._buffer, _starts(region), region.size, raw)

    def leave(self, region: Region, raw: np.ndarray) -> None:
        self.written.append(raw.copy())  # The call may go on to change its array.
        if len(self.written) == self._writes:
            raise _Finished

    @contextmanager
    def in_parts(self, written: Region, *read: Region) -> Iterator[None]:
        for region in read:
            self.fetch(region)
        held = [(each, raw) for each, raw in zip(self._regions_read, self._inputs, strict=False) if each is not None]
        end = max([written.extent()[1], *(region.extent()[1] for region, _ in held)])
        self._buffer = buffer = np.zeros(min(end, LARGEST_BUFFER), np.uint8)
        for region, raw in held:
            put(buffer, _starts(region), region.size, raw)
        yield
        self.leave(written, take(buffer, _starts(written), written.size))
        self._buffer = None

    def keep(self, register: Register, data: Data | None) -> None:
        self.kept[register.name] = data

    def recall(self, register: Register) -> Data | None:
        return self.kept[register.name] if register.name in self.kept else Data(self._next_input(None, register.size))

    def record(self, work: Work = None) -> NoReturn:
        raise _Finished

    def record_repeats(self, *_: Any, **__: Any) -> NoReturn:
        raise _Finished

    def fail(self, code: str, message: str, help: str = "") -> NoReturn:
        raise ValueError(f"{self.title}: {message}")

    def undefined(self, what: str, help: str) -> np.uint32:
        return np.uint32(0)

    def _skip(self, *_: Any, **__: Any) -> None:
        """The run has checked this, and the journal keeps the marks."""

    require_types = use = spoil = use_scratch = _skip

    def _next_input(self, region: Region | None, size: int) -> np.ndarray:
        number = len(self._regions_read)
        if number == len(self._inputs) or self._inputs[number].size != size:
            raise ValueError(f"{self.title} now reads other bytes than it did")
        self._regions_read.append(region)
        return self._inputs[number]


def bytes_of(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8)


def _starts(region: Region) -> int | np.ndarray:
    return region.offsets + address_of(region.tensor)


def _as_left(region: Region, raw: np.ndarray) -> np.ndarray:
    """Where pieces overlap, each holds what the last of them wrote."""
    if isinstance(region.offsets, int) or (np.diff(np.sort(region.offsets)) >= region.size).all():
        return raw
    distinct, places = np.unique(region.addresses(), return_inverse=True)
    memory = np.empty(distinct.size, np.uint8)
    np.put(memory, places, raw)
    return memory[places]
