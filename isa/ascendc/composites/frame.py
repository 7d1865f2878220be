"""What every high-level call does around its steps: check its operands, find temporary memory, keep its order."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import accumulate, product
from typing import Any, NoReturn

import numpy as np

from ..calls.sync import PIPE_V, PipeBarrier, SetFlag, WaitFlag
from ..core import access
from ..core.instruction import Instruction
from ..core.kinds import kind_of
from ..core.state import BLOCK_BYTES, VectorCore, whole_blocks
from ..core.storage import MemoryMap, Region, address_of, element_bits
from ..core.table import Call, Form, Parameter
from ..operands.enums import HardEvent
from ..operands.tensors import LocalTensor, tensor_in
from ..shapes.overlap import forbid_overlap

__all__ = []

BYTE, HALF, FLOAT, SHORT, INT = map(np.dtype, (np.uint8, np.float16, np.float32, np.int16, np.int32))
FLOATS = (HALF, FLOAT)
SHARED = "sharedTmpBuffer"


class _Temporaries:
    """What the calls in progress have used. The chip's own steps would leave other values there."""

    def __init__(self, _: VectorCore) -> None:
        self.by_call: dict[Instruction, list[Region]] = {}


def composite(name: str, meaning: str, inferred: str = "", only_on: int | None = None) -> Call:
    return Call(name, meaning, inferred=inferred, on_every_chip=True, only_on=only_on)


def add_forms(
    call: Call,
    body: Callable[..., Any],
    signature: str,
    kinds: dict[str, Any],
    templates: dict[str, Any],
    returns: str = "None",
) -> None:
    """One form with and one without each parameter that `signature` has in brackets. `body` gets None for those.

    A parameter is a LocalTensor unless `kinds` annotates it. `templates` gives the template arguments' defaults.
    """

    def enter(op: Instruction, **arguments: Any) -> Any:
        with op.state.core.scoped(op.name):
            result = body(op, **(dict.fromkeys(names_in(signature)) | arguments))
        for region in op.state.part(_Temporaries).by_call.pop(op, ()):
            mark = op.undefined("its temporaries", f"keep nothing in {region.name} across the call")
            op.spoil(region, mark)
        return result

    keywords = [
        Parameter(name, kind_of(kinds.get(name, type(value))), value, is_template=True)
        for name, value in templates.items()
    ]
    choices = [("", word.strip("[]")) if word.startswith("[") else (word,) for word in signature.split()]
    for names in product(*choices):
        parameters = [Parameter(name, kind_of(kinds.get(name, LocalTensor))) for name in names if name]
        call.add(Form("", [*parameters, *keywords], enter, call.pipe, returns))


def names_in(signature: str) -> list[str]:
    return [word.strip("[]") for word in signature.split()]


def step(call: Call, *args: Any, **templates: Any) -> None:
    """One basic call, complete before the next starts."""
    call(*args, **templates)
    PipeBarrier(PIPE_V)


def values_of(op: Instruction, tensor: LocalTensor, count: int, stride: int = 1) -> list[Any]:
    """Some elements as scalars. The scalar unit takes its turn between the vector calls before and after."""
    _order(op, HardEvent.V_S)
    values = [tensor.GetValue(index * stride) for index in range(count)]
    _order(op, HardEvent.S_V)
    return values


def _order(op: Instruction, event: HardEvent) -> None:
    number = op.state.flags.lowest_free(event.name).id
    SetFlag(event, number)
    WaitFlag(event, number)


def require_910b(op: Instruction) -> None:
    if op.chip.is_310p_family:
        op.fail("unsupported", f"{op.chip.name} does not have this high-level form")


def type_among(op: Instruction, offered: Sequence[np.dtype], **tensors: LocalTensor) -> np.dtype:
    """The one element type of these operands."""
    dtype = op.same_type(**tensors)
    if dtype not in offered:
        help = f"it takes {', '.join(each.name for each in offered)}"
        op.fail("unsupported", f"{op.chip.name} does not offer it for {dtype}", help)
    return dtype


class Frame:
    """The operands of one call. Each is checked here first, so that a finding speaks of what the user wrote."""

    def __init__(self, op: Instruction, shared: LocalTensor | None = None, shared_name: str = SHARED) -> None:
        self.op = op
        self._shared, self._shared_name = shared, shared_name
        self._operands: list[Region] = []
        self._taken = 0
        if shared is not None and shared.dtype != BYTE:
            op.fail(
                "bad-argument", f"{shared_name} must hold uint8, not {shared.dtype}", "use ReinterpretCast(np.uint8)"
            )

    def reads(self, name: str, tensor: LocalTensor, count: int) -> Region:
        return self._admit(name, tensor, count, writing=False)

    def writes(self, name: str, tensor: LocalTensor, count: int, may_replace: Collection[str] = ()) -> Region:
        """An output, which comes after all inputs. It may start where one of `may_replace` does, but meet no other."""
        others = list(self._operands)
        region = self._admit(name, tensor, count, writing=True)
        for other in others:
            if other.name not in may_replace or address_of(other.tensor) != address_of(tensor):
                forbid_overlap(self.op, region, other)
        return region

    @property
    def room(self) -> int:
        """The bytes that are left for temporaries."""
        return (self._space.GetSize() - self._taken) // BLOCK_BYTES * BLOCK_BYTES

    def temporaries(self, sizes: Sequence[int], wanted: int, multiple: int = 1) -> tuple[int, list[LocalTensor]]:
        """How many of the `wanted` lanes or rows fit at a time, and a buffer for each of `sizes` bytes for one.

        Unless all fit, their number is a `multiple`, which must make whole blocks of every buffer.
        """
        if not sizes or not wanted:
            return max(wanted, 1), [LocalTensor(BYTE) for _ in sizes]
        space, room = self._space[self._taken], self.room
        most, least = (sum(whole_blocks(size * n) for size in sizes) for n in (wanted, min(wanted, multiple)))
        if room < least:
            self._too_small(self._taken + least, self._taken + most)
        units = wanted if room >= most else room // least * multiple
        starts = list(accumulate((whole_blocks(size * units) for size in sizes), initial=0))
        used = self.writes(self._shared_name, space, starts[-1])
        self.op.state.part(_Temporaries).by_call.setdefault(self.op, []).append(used)
        self._taken += starts[-1]
        return units, [space[start] for start in starts[:-1]]

    def _admit(self, name: str, tensor: LocalTensor, count: int, writing: bool) -> Region:
        region = Region(name, tensor, count * element_bits(tensor.dtype) // 8)
        if count:
            access.admit(self.op, region, *region.extent(), writing)
            self._operands.append(region)
        return region

    @cached_property
    def _space(self) -> LocalTensor:
        """sharedTmpBuffer, or else all that lies above the last allocation."""
        if self._shared is not None:
            return self._shared
        free = self.op.state.part(MemoryMap).free_end()
        # An operand may lie there too: one from PopStackBuffer, or one that a shorter tensor has been placed over.
        start = whole_blocks(max(free.start, *(each.extent()[1] for each in self._operands)))
        return tensor_in(free, BYTE, start - free.start)

    def _too_small(self, least: int, most: int) -> NoReturn:
        room = self._space.GetSize()
        need = f"it needs at least {least} bytes for temporaries ({most} to finish in one pass)"
        if self._shared is not None:
            self.op.fail("bad-argument", f"{need}, but {self._shared_name} has {room}", "make it larger")
        message = f"{need}, but only {room} are free at the end of {self.op.chip.name}'s unified buffer"
        self.op.fail("ub-capacity", message, f"use smaller tiles, or pass a {self._shared_name}")
