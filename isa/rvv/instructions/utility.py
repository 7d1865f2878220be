"""Intrinsics that are no instruction: they only give registers another type, or group them differently."""

from fractions import Fraction

import numpy as np

from ....emulator.core import fail
from ..flow import Flow
from ..forms import BOTH_TYPES, Form, VectorRelation, form, like, same, size
from ..shapes import as_given
from ..step import Lanes, Step
from ..table import NO_POLICY, Chapter
from ..types import (
    BFLOATS,
    FLOATS,
    INTEGERS,
    MASKS,
    MOST_REGISTERS,
    NUMBERS,
    RATIOS,
    SIGNED,
    TUPLES,
    UNSIGNED,
    WIDTHS,
    Kind,
    mask_type,
    vector_type,
)

define = Chapter(
    "utilities of the C intrinsics", cost=None, shape=as_given, flow=Flow.BITS, policies=NO_POLICY, takes_vl=False
)

_FACTORS = (2, 4, 8, 16, 32, 64)


def _lmul_times(factor: Fraction | int) -> VectorRelation:
    return lambda base: vector_type(base.kind, base.sew, Fraction(base.ratio) / factor)


def _of_width(sew: int) -> VectorRelation:
    return lambda base: vector_type(base.kind, sew, sew / base.lmul) if sew != base.sew else None


def _mask_of(ratio: int) -> VectorRelation:
    return lambda base: mask_type(ratio) if base.lmul == 1 and vector_type(base.kind, base.sew, ratio) else None


def _register_of(kind: Kind, sew: int) -> VectorRelation:
    return lambda base: vector_type(kind, sew, sew) if vector_type(kind, sew, base.ratio) else None


def _part_of_group(count: int) -> VectorRelation:
    """Only whole registers can be parts of a group."""
    return lambda base: vector_type(base.kind, base.sew, base.ratio * count) if base.lmul >= count else None


def _field_of_tuple(count: int) -> VectorRelation:
    return lambda base: vector_type(base.kind, base.sew, base.ratio) if base.fields == count else None


def _casts(*results: VectorRelation, operand: str = "src") -> list[Form]:
    return [Form("v", result, {operand: same}, BOTH_TYPES) for result in results]


def _creation(part: VectorRelation, count: int, suffix: str) -> Form:
    return Form("v", same, {f"v{index}": part for index in range(count)}, suffix)


_GROUP_PARTS = {count: _part_of_group(count) for count in (2, 4, 8)}
_TUPLE_FIELDS = {count: _field_of_tuple(count) for count in range(2, MOST_REGISTERS + 1)}


@define("vreinterpret", FLOATS + BFLOATS, *_casts(like("i"), like("u")))
@define("vreinterpret", SIGNED, *_casts(like("u")))
@define("vreinterpret", UNSIGNED, *_casts(like("i")))
@define("vreinterpret", INTEGERS, *_casts(like("f"), like("bf"), *map(_of_width, WIDTHS), *map(_mask_of, RATIOS)))
@define("vreinterpret", MASKS, *_casts(*(_register_of(kind, sew) for kind in ("i", "u") for sew in WIDTHS)))
def reinterpret(step: Step, src: Lanes) -> Lanes:
    """See the same bits as another type. A mask is the low VLMAX bits of a register, and the rest are agnostic."""
    if step.type.is_mask:
        return np.unpackbits(src.view(np.uint8), count=step.vlmax, bitorder="little").view(bool)
    return (step.mask_register(src) if src.dtype == bool else src).view(step.dtype)


@define("vlmul_ext", NUMBERS, *_casts(*(_lmul_times(factor) for factor in _FACTORS), operand="value"))
def extend_group(value: Lanes) -> Lanes:
    """See a vector as the start of one with a larger LMUL. The lanes added are undefined."""
    return value


@define("vlmul_trunc", NUMBERS, *_casts(*(_lmul_times(Fraction(1, factor)) for factor in _FACTORS), operand="value"))
def truncate_group(step: Step, value: Lanes) -> Lanes:
    """Keep the first lanes, as a vector with a smaller LMUL."""
    return value[: step.vlmax]


@define("vundefined", NUMBERS + TUPLES, form("", same))
def undefined(step: Step) -> Lanes:
    """Give a placeholder, with no lane defined."""
    return np.empty(0, step.dtype)


def _getters(parts: dict[int, VectorRelation]) -> list[Form]:
    return [form("v", part, BOTH_TYPES, src=same, index=size) for part in parts.values()]


@define("vget", NUMBERS, *_getters(_GROUP_PARTS))
@define("vget", TUPLES, *_getters(_TUPLE_FIELDS))
def get_part(step: Step, src: Lanes, index: Lanes) -> Lanes:
    """Take one field of a tuple, or one part of a register group."""
    parts = src.reshape(-1, step.vlmax)
    return parts[_checked(step, index, len(parts))]


def _setters(parts: dict[int, VectorRelation]) -> list[Form]:
    return [form("v", same, "{value}_{result}", dest=same, index=size, value=part) for part in parts.values()]


@define("vset", NUMBERS, *_setters(_GROUP_PARTS))
@define("vset", TUPLES, *_setters(_TUPLE_FIELDS))
def set_part(step: Step, dest: Lanes, index: Lanes, value: Lanes) -> Lanes:
    """Give a copy of a tuple or register group in which one field or part is replaced."""
    parts = dest.reshape(-1, value.size).copy()
    parts[_checked(step, index, len(parts))] = value
    return parts.reshape(dest.shape)


@define("vcreate", NUMBERS, *(_creation(part, count, "{v0}_{result}") for count, part in _GROUP_PARTS.items()))
@define("vcreate", TUPLES, *(_creation(part, count, "{result}") for count, part in _TUPLE_FIELDS.items()))
def create(step: Step, *parts: Lanes) -> Lanes:
    """Join vectors into a tuple, or into a larger register group."""
    return np.concatenate(parts).reshape(step.type.shape(step.state.vlen))


def _checked(step: Step, index: Lanes, count: int) -> int:
    if index >= count:
        fail("bad-argument", f"{step.name}: index {index} is outside the valid range [0, {count - 1}]")
    return int(index)
