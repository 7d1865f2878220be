"""A call as plain data: its name, form and arguments, and the modes that it ran under.

Addresses in global memory are left out, so that the calls of a loop over tiles share a few recipes.
"""

import json
from enum import Enum
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from ....emulator.chips.ascend import LARGEST_BUFFER
from ....emulator.dtypes import dtype_named
from ....emulator.timing.pipes import SCALAR
from ..core.exports import public_names
from ..core.kinds import BitMask, kind_of
from ..core.state import ALL_LANES, VectorCore
from ..core.storage import Allocation, Tensor, address_of, home_of, type_name
from ..core.table import CALLS, Form, Parameter
from ..operands.shape_info import ShapeInfo
from ..operands.tensors import GlobalTensor, LocalTensor


class _WholeBuffer(Allocation):
    """Where every local tensor of a recipe lies. It has addresses, but no contents."""

    def __init__(self) -> None:
        self.bytes = np.broadcast_to(np.uint8(0), LARGEST_BUFFER)
        self.name, self.start, self.end, self.lease = "ub", 0, LARGEST_BUFFER, 0


BUFFER = _WholeBuffer()


class Modes(NamedTuple):
    """The registers that a call's result may depend on, apart from those that it is seen to read.

    A recipe leaves out those that have these defaults.
    """

    mask: int = ALL_LANES
    counter_mode: bool = False
    saturates: tuple[bool, ...] = (False, False, True)
    atomic: str | None = None
    atomic_type: np.dtype = np.dtype(np.float32)
    pad_value: np.generic | None = None
    dequant_scale: Any = None

    @classmethod
    def of(cls, state: VectorCore) -> "Modes":
        saturates = tuple(state.alu.saturates.values())
        rest = state.atomic, state.atomic_type, state.pad_value, state.dequant_scale
        return cls(state.mask, state.counter_mode, saturates, *rest)

    def restore(self, state: VectorCore) -> None:
        if self.atomic not in (None, "add", "maximum", "minimum"):
            raise ValueError("it has no such atomic mode")
        state.mask, state.counter_mode, state.atomic = self.mask, self.counter_mode, self.atomic
        state.atomic_type, state.pad_value, state.dequant_scale = self.atomic_type, self.pad_value, self.dequant_scale
        state.alu.saturates = dict(zip(state.alu.saturates, self.saturates, strict=True))


_USUAL_MODES = Modes()


class Recipe(NamedTuple):
    """`arguments` has one for each parameter of the form, in order."""

    name: str
    form: Form
    architecture: int
    modes: Modes
    arguments: dict[str, Any]

    def text(self) -> str:
        number = next(n for n, each in enumerate(CALLS[self.name].forms) if each is self.form)
        modes = zip(Modes._fields, self.modes, _USUAL_MODES, strict=True)
        changed = [(name, _plain(now)) for name, now, usual in modes if now is not usual and _differs(now, usual)]
        return _as_text((self.name, number, self.architecture, tuple(changed), *map(_plain, self.arguments.values())))


@lru_cache(maxsize=1024)
def recipe_in(text: str) -> Recipe:
    """The text may come from a file. It can name only a call that moves or computes lanes, with valid arguments."""
    name, number, architecture, modes, *values = json.loads(text)
    form = CALLS[name].forms[number]
    if form.pipe == SCALAR:
        raise ValueError(f"{name} computes no lanes")
    arguments = {p.name: _checked(p, _revived(value)) for p, value in zip(form.parameters, values, strict=True)}
    return Recipe(name, form, architecture, Modes(**{name: _revived(value) for name, value in modes}), arguments)


_as_text = lru_cache(maxsize=4096)(partial(json.dumps, separators=(",", ":")))


def _differs(mode: Any, usual: Any) -> bool:
    return usual is None or mode != usual


def _checked(parameter: Parameter, value: Any) -> Any:
    name, kind, *_ = parameter
    if kind is kind_of(BitMask):
        value = divmod(value, 1 << 64)[::-1]
    if not isinstance(value, kind.accepts):
        raise ValueError(f"{name} is no {kind.python}")
    return kind.check(name, value)


def _plain(value: Any) -> Any:
    """An integer, a word, None, or a tuple that starts with its kind. Floats go as bits, which keeps -0 and NaN."""
    if value is None or type(value) in (int, str):
        return value
    if isinstance(value, Tensor):
        shape = () if value._shape is None else (value._shape.shapeDim, *map(int, value._shape.shape))
        if isinstance(value, GlobalTensor):
            return "gm", type_name(value.dtype), None, *shape
        return "ub", type_name(value.dtype), None if home_of(value) is None else address_of(value), *shape
    if isinstance(value, Enum):
        return "enum", type(value).__name__, value.name
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float | np.generic):
        number = np.asarray(value)
        return "bits", type_name(number.dtype), number.tobytes().hex()
    if isinstance(value, np.dtype):
        return "type", type_name(value)
    if isinstance(value, list | tuple):
        return "list", *map(_plain, value)
    kind = _public_base(type(value))
    return "struct", kind.__name__, *(_plain(getattr(value, each.name)) for each in attrs.fields(kind))


def _revived(plain: Any) -> Any:
    match plain:
        case ["ub" | "gm" as memory, str(dtype), int() | None as address, *shape]:
            kind = LocalTensor if memory == "ub" else GlobalTensor
            tensor = kind._at(dtype_named(dtype), None if address is None else BUFFER, address or 0, None)
            tensor._shape = ShapeInfo(shape[0], shape[1:]) if shape else None
            return tensor
        case ["bits", str(dtype), str(bits)]:
            return np.frombuffer(bytes.fromhex(bits), dtype_named(dtype))[0]
        case ["type", str(dtype)]:
            return dtype_named(dtype)
        case ["enum", kind, name] if issubclass(enum := _classes()[kind], Enum):
            return enum[name]
        case ["list", *items]:
            return [*map(_revived, items)]
        case ["struct", kind, *fields]:
            struct = object.__new__(_classes()[kind])
            for each, value in zip(attrs.fields(type(struct)), fields, strict=True):
                setattr(struct, each.name, _revived(value))
            return struct
        case int() | str() | None:
            return plain
    raise ValueError("an argument is of no known kind")


@lru_cache(maxsize=256)
def _public_base(kind: type) -> type:
    return next(each for each in kind.__mro__ if each in _classes().values())


@cache
def _classes() -> dict[str, type]:
    return {name: each for name, each in public_names().items() if isinstance(each, type)}
