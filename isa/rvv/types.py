"""The C types of the intrinsics. Each exists once, so types compare by identity."""

from fractions import Fraction
from functools import cache, cached_property
from typing import Literal

import numpy as np

from ...emulator.dtypes import dtype_named

Kind = Literal["i", "u", "f", "bf", "b"]

ELEN = 64
WIDTHS = (8, 16, 32, 64)
RATIOS = (64, 32, 16, 8, 4, 2, 1)
MOST_REGISTERS = 8

_KIND_NAMES = {"i": "int", "u": "uint", "f": "float", "bf": "bfloat"}
_WIDTHS_OF_KIND = {"i": WIDTHS, "u": WIDTHS, "f": (16, 32, 64), "bf": (16,), "b": (1,)}
_C_FLOATS = {"float16": "_Float16", "bfloat16": "__bf16", "float32": "float", "float64": "double"}


class ScalarType:
    def __init__(self, kind: Kind, bits: int, c_name: str = "") -> None:
        self.kind: Kind = kind
        self.bits = bits
        self.is_float = kind in ("f", "bf")
        self.numpy_name = "bool" if kind == "b" else f"{_KIND_NAMES[kind]}{bits}"
        self.c_name = c_name or _C_FLOATS.get(self.numpy_name, f"{self.numpy_name}_t")

    @cached_property
    def dtype(self) -> np.dtype:
        return dtype_named(self.numpy_name)

    def __str__(self) -> str:
        return "mask" if self.kind == "b" else f"{self.kind}{self.bits}"


class PointerType:
    def __init__(self, target: ScalarType, const: bool) -> None:
        self.target = target
        self.c_name = f"{'const ' * const}{target.c_name} *"


class VectorType:
    """A vector, a mask (kind "b", one bit a lane) or a tuple of `fields` vectors.

    `ratio` is SEW / LMUL. It fixes the number of lanes, VLMAX = VLEN / ratio, and so stays the same when an
    instruction widens, narrows or compares.
    """

    def __init__(self, kind: Kind, sew: int, ratio: int, fields: int) -> None:
        self.kind: Kind = kind
        self.sew = sew
        self.ratio = ratio
        self.fields = fields
        self.is_mask = kind == "b"
        self.element = scalar_type(kind, sew)
        self.lmul = Fraction(sew, ratio)
        self.lmul_name = f"m{sew // ratio}" if sew >= ratio else f"mf{ratio // sew}"
        layout = self.lmul_name + (f"x{fields}" if fields > 1 else "")
        self._suffix = f"b{ratio}" if self.is_mask else f"{kind}{sew}{layout}"
        self.c_name = f"vbool{ratio}_t" if self.is_mask else f"v{self.element.numpy_name}{layout}_t"

    def shape(self, vlen: int) -> tuple[int, ...]:
        return (self.fields, vlen // self.ratio) if self.fields > 1 else (vlen // self.ratio,)

    def __str__(self) -> str:
        return self._suffix


CType = ScalarType | PointerType | VectorType


@cache
def scalar_type(kind: Kind, bits: int) -> ScalarType:
    return ScalarType(kind, bits)


@cache
def pointer_type(target: ScalarType, const: bool) -> PointerType:
    return PointerType(target, const)


def vector_type(kind: Kind, sew: int, ratio: int | Fraction, fields: int = 1) -> VectorType | None:
    """None where the specification has no such type."""
    return _VECTOR_TYPES.get((kind, sew, ratio, fields))


def mask_type(ratio: int) -> VectorType:
    return _VECTOR_TYPES["b", 1, ratio, 1]


def types_of(*kinds: Kind, tuples: bool = False) -> tuple[VectorType, ...]:
    return tuple(each for each in _VECTOR_TYPES.values() if each.kind in kinds and (each.fields > 1) == tuples)


_VECTOR_TYPES: dict[tuple[str, int, int | Fraction, int], VectorType] = {
    (kind, sew, ratio, fields): VectorType(kind, sew, ratio, fields)
    for kind in ("f", "i", "u", "bf", "b")
    for sew in _WIDTHS_OF_KIND[kind]
    for ratio in RATIOS
    for fields in range(1, 2 if kind == "b" else MOST_REGISTERS + 1)
    if max(1, sew // ratio) * fields <= MOST_REGISTERS
}

SIZE = ScalarType("u", 64, "size_t")
PTRDIFF = ScalarType("i", 64, "ptrdiff_t")
LONG = ScalarType("i", 64, "long")
UNSIGNED_LONG = ScalarType("u", 64, "unsigned long")
UNSIGNED_INT = ScalarType("u", 32, "unsigned int")

SIGNED = types_of("i")
UNSIGNED = types_of("u")
INTEGERS = SIGNED + UNSIGNED
FLOATS = types_of("f")
BFLOATS = types_of("bf")
NUMBERS = FLOATS + INTEGERS + BFLOATS
TUPLES = types_of("f", "i", "u", "bf", tuples=True)
MASKS = types_of("b")
WHOLE_REGISTERS = tuple(each for each in UNSIGNED if each.lmul >= 1)
