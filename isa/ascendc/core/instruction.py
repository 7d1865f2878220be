"""One call in progress: its way to findings, to memory and to the trace."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, NoReturn

import numpy as np

from ....emulator.chips.ascend import ANY_TYPE
from ....emulator.core import current_state
from ....emulator.dtypes import wrap_integer
from ....emulator.events import Field, FieldKind, Operation
from ....emulator.memory import Buffer
from ....emulator.sites import Site
from ....emulator.text import spans
from ....emulator.timing.pipes import PIPES, SCALAR, Barrier, Stream, Work
from ...numerics import to_float
from ..undefined.data import Data
from ..undefined.origins import distinct
from ..undefined.shadow import Shadow
from . import access
from .alu import is_integer
from .details import details_of
from .registers import Register
from .state import BLOCK_BYTES, VectorCore
from .storage import MemoryMap, Region, Tensor, home_of, type_name
from .work import Touch, compute

SCRATCH_BYTES = 8 * 1024


class Instruction:
    """`name` is the call as the user spelled it, and `listed_as` its name in the chip files.

    The event that `record` makes shows `operands` and `settings`. `is_lanewise` tells the journal that each lane of
    the result comes from the same lane of every operand, which saves it running the call again to find out.
    """

    __slots__ = (
        "_step", "chip", "form", "is_lanewise", "listed_as", "name", "operands", "pipe", "recorder", "settings",
        "site_number", "state", "touched",
    )  # fmt: skip

    def __init__(self, name: str, pipe: str = SCALAR, listed_as: str = "") -> None:
        self.state = state = current_state(VectorCore, name)
        self.chip = state.chip
        self.site_number = state.core.site_number()
        self.name = name
        self.listed_as = listed_as or name
        self.pipe = pipe
        self.form = ""
        self.operands: dict[str, Any] = {}
        self.settings: dict[str, Any] = {}
        self.is_lanewise = False
        self.recorder = state.recorder
        self.touched: list[Touch] = []
        self._step = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.form} form)" if self.form else self.name

    @property
    def site(self) -> Site:
        """The user's line that made the call."""
        return self.state.core.launch.recording.sites[self.site_number]

    def fail(self, code: str, message: str, help: str = "") -> NoReturn:
        self.state.core.fail(code, f"{self.title}: {message}", help)

    def report(self, code: str, message: str, help: str = "") -> None:
        self.state.core.report(code, f"{self.title}: {message}", help)

    def require_types(self, source: np.dtype, destination: np.dtype | None = None) -> None:
        """Refuse types that the chip file does not list for this call."""
        pair = type_name(source), type_name(source if destination is None else destination)
        offered = self.chip.type_pairs[self.listed_as]
        if pair not in offered and (ANY_TYPE, ANY_TYPE) not in offered:
            if pair[0] != pair[1] and all(a == b for a, b in offered):
                self.fail("bad-argument", f"dst is {pair[1]}, but the source is {pair[0]}", "convert with Cast first")
            choices = ", ".join(_spell(*each) for each in offered)
            self.fail("unsupported", f"{self.chip.name} does not offer it for {_spell(*pair)}", f"it takes {choices}")

    def same_type(self, **tensors: Tensor) -> np.dtype:
        """The one element type of all these operands."""
        dtypes = {tensor.dtype for tensor in tensors.values()}
        if len(dtypes) > 1:
            listed = ", ".join(f"{name} is {tensor.dtype}" for name, tensor in tensors.items())
            self.fail("bad-argument", f"the operands must have one type, but {listed}", "use Cast or ReinterpretCast")
        return dtypes.pop()

    def scalar(self, name: str, value: Any, dtype: np.dtype) -> Any:
        """`value` as C++ converts it to `dtype`."""
        if isinstance(value, np.generic) and value.dtype == dtype:
            converted = value
        elif dtype.kind == "b":
            converted = np.bool_(value)
        elif is_integer(dtype):
            if not isinstance(value, int) and not np.isfinite(float(value)):
                self.fail("bad-argument", f"{name} is {value}, which {dtype} cannot hold")
            converted = dtype.type(wrap_integer(int(value), dtype))
        else:
            converted = to_float(np.array([value], np.float64), dtype)[0]
        self.operands[name] = converted
        if self.recorder is not None:
            self.recorder.took(self, name, value, converted)
        return converted

    def give(self, scalar: np.generic) -> Any:
        """The first element of the last read, as the kernel gets it: a Python integer or a NumPy float."""
        given = scalar.item() if scalar.dtype.kind in "iub" else scalar
        if self.recorder is not None:
            self.recorder.gave(given, scalar.dtype)
        return given

    def fetch(self, region: Region) -> Data:
        """Elements to compute on or to move. The caller passes the marks of undefined ones on to what it writes."""
        values = access.read(self, region)
        if self.recorder is not None:
            self.recorder.read(region, values)
        return self.state.part(Shadow).load(self, region, values)

    def read(self, region: Region, use: str = "reads") -> np.ndarray:
        """Elements that leave the machine or steer it, so that an undefined one is a finding."""
        data = self.fetch(region)
        if data.marks is not None:
            home, size = home_of(region.tensor), region.tensor.dtype.itemsize
            undefined = region.addresses()[data.byte_marks().reshape(-1) != 0]
            elements = (undefined - (0 if isinstance(home, Buffer) else home.start)) // size
            self.use(data.byte_marks(), f"{use} undefined data in {spans('element', elements)} of `{home.name}`")
        return data.values

    def use(self, marks: np.ndarray | None, how: str) -> None:
        """Report the origins of any marks, which have reached a result. `how` follows the name of the call."""
        if marks is not None:
            core, origins = self.state.core, self.state.part(Shadow).origins
            for origin in dict.fromkeys(origins.origin_of(mark, core.site()) for mark in distinct(marks)):
                origin.report(core, f"{self.name} {how}")

    def undefined(self, what: str, help: str) -> np.uint32:
        """The mark for `what`, which this call leaves undefined."""
        return self.state.part(Shadow).origins.left_by(self.name, self.site, what, help)

    def write(self, region: Region, written: np.ndarray | Data) -> None:
        """A plain array is wholly defined."""
        data = written if isinstance(written, Data) else Data(written)
        if self.recorder is not None:
            self.recorder.will_write(region)
        access.write(self, region, data.values)
        self.state.part(Shadow).store(self, region, data)
        if self.recorder is not None:
            self.recorder.wrote(self, region, data)

    def in_parts(self, written: Region, *read: Region) -> AbstractContextManager[None]:
        """The reads and writes of the unified buffer made inside are recorded as these, after any made before."""
        return nullcontext() if self.recorder is None else self.recorder.as_one(self, written, read)

    def spoil(self, region: Region, mark: np.uint32) -> None:
        """Make bytes of the unified buffer undefined, although they hold values."""
        self.state.part(Shadow).spoil(region, mark)
        if self.recorder is not None:
            self.recorder.spoiled(region)

    def keep(self, register: Register, data: Data | None) -> None:
        register.data = data
        if self.recorder is not None:
            self.recorder.kept(register)

    def recall(self, register: Register) -> Data | None:
        if self.recorder is not None:
            self.recorder.recalled(register)
        return register.data

    def use_scratch(self, size: int = SCRATCH_BYTES, offset: int = 0) -> None:
        """Note that the vendor's code for this call overwrites `size` bytes of the scratch area, from `offset` on."""
        start = self.chip.scratch_start + offset
        end = start + min(size, SCRATCH_BYTES - offset)
        # Every allocation starts on a block.
        owners = map(self.state.part(MemoryMap).covering, range(start, end, BLOCK_BYTES))
        if victim := next(filter(None, owners), None):
            message = f"it overwrites bytes {start} to {end - 1}, in the scratch area, and with them part of {victim}"
            self.report("tensor-overrun", message, "leave the last 8 KiB of the unified buffer free")

    def record(self, work: Work = None) -> None:
        """Emit the event, once its effects are complete. Other cores may run before this returns."""
        core = self.state.core
        shown = details_of(self.settings, self.operands) if core.keeps_events else {}
        name = f"{self.name}.{self._step}" if self._step else self.name
        if self.recorder is not None:
            self.recorder.end(self)
        self.touched.clear()
        core.emit(_operation(name, self.pipe, tuple(shown)), work, tuple(shown.values()), None, self.site_number)

    @contextmanager
    def step(self, what: str) -> Iterator[None]:
        """Name the events recorded inside `Call.what`, so that a call has only one event of its own name."""
        self._step = what
        try:
            yield
        finally:
            self._step = ""

    def record_barrier(self) -> None:
        """`record` for the scalar unit, which waits until every pipe has completed its work."""
        self.pipe = SCALAR
        self.state.order.await_stores(SCALAR, self.state.order.now)
        self.record(Barrier(PIPES))

    def record_repeats(
        self,
        repeats: int,
        lane_bytes: int,
        cost: str = "",
        rounds: int = 1,
        streams: tuple[Stream, ...] = (),
        steps: int = 0,
    ) -> None:
        """`record` for the vector pipe, at the chip file's `cost`, or else that of this call.

        A call whose operands are not swept may give their `streams`, which it goes through in `steps` steps.
        """
        self.record(compute(self, cost or self.listed_as, repeats, lane_bytes, rounds, streams, steps))


def _spell(source: str, destination: str) -> str:
    return source if source == destination else f"{source} to {destination}"


@cache
def _operation(name: str, pipe: str, fields: tuple[tuple[str, FieldKind, str], ...]) -> Operation:
    return Operation(name, pipe, tuple(Field(*each) for each in fields))
