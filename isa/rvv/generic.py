"""The intrinsics of one vector type, for kernels that work at any LMUL or element type."""

import re
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from ...emulator.text import did_you_mean
from .arguments import element_name
from .binding import Function, advice_on, explicit_function, overloaded_function, overloads_like
from .overloads import NAMED_BY_RESULT
from .prototypes import Prototype, all_prototypes, prototypes_like
from .types import ELEN, NUMBERS, ScalarType, VectorType, mask_type, vector_type

_LMULS = {each.lmul for each in NUMBERS}
_ELEMENTS = {each.element.numpy_name: each.element for each in NUMBERS}


class Typed:
    """Intrinsics without their type suffix: with `v = rvv.of(np.float32, lmul=4)`, `v.vfadd_vv` is `vfadd_vv_f32m4`.

    Loads, stores and utilities also lose their element width and `_v`: `v.vle`, `v.vlseg3e_tu`, `v.vget`.
    Mask instructions take the mask type that fits. Overloaded names work too.
    """

    def __init__(self, type: VectorType) -> None:
        self._type = type

    def like(self, dtype: Any) -> "Typed":
        """The intrinsics of the type with as many lanes as this one, but of `dtype`."""
        element = _element(dtype)
        return _typed(element, Fraction(element.bits, self._type.ratio))

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(name)
        family = prototypes_like(name).values()
        found = [each for each in family if _short_name(each) == name and self._owns(each)]
        if len(found) == 1:
            function = explicit_function(found[0])
        elif candidates := sorted(found, key=lambda each: each.base.fields) or overloads_like(name).get(name):
            function = overloaded_function(name, candidates)
        elif any(_short_name(each) == name for each in family):
            raise AttributeError(f"{name} does not exist for {self._type.c_name}; use .like(dtype) for another type")
        else:
            advice = did_you_mean(name, {_short_name(each) for each in family}) or advice_on(name)
            raise AttributeError(f"{self!r} has no intrinsic {name}{advice}")
        setattr(self, name, function)
        return function

    def __dir__(self) -> list[str]:
        return ["like", *{_short_name(each) for each in all_prototypes() if self._owns(each)}]

    def __repr__(self) -> str:
        return f"<intrinsics of {self._type.c_name}>"

    def _owns(self, prototype: Prototype) -> bool:
        if prototype.instruction.cost == "configure":
            return (prototype.base.sew, prototype.base.ratio) == (self._type.sew, self._type.ratio)
        by_result = prototype.mnemonic in NAMED_BY_RESULT or prototype.form.suffix.startswith("{result}")
        subject = prototype.result if by_result else prototype.base
        assert isinstance(subject, VectorType)
        if subject.is_mask:
            return subject is mask_type(self._type.ratio)
        return vector_type(subject.kind, subject.sew, subject.ratio) is self._type


def typed(dtype: Any, lmul: Any) -> Typed:
    if not isinstance(lmul, int | float | Fraction | np.number) or lmul not in _LMULS:
        raise ValueError(f"lmul must be 1/8, 1/4, 1/2, 1, 2, 4 or 8, not {lmul!r}")
    return _typed(_element(dtype), Fraction(float(lmul)))


def _element(dtype: Any) -> ScalarType:
    name = dtype if isinstance(dtype, str) and dtype in _ELEMENTS else element_name(np.dtype(dtype))
    if name not in _ELEMENTS:
        raise ValueError(f"RVV has no vectors of {name}; it has {', '.join(_ELEMENTS)}")
    return _ELEMENTS[name]


@cache
def _typed(element: ScalarType, lmul: Fraction) -> Typed:
    found = vector_type(element.kind, element.bits, element.bits / lmul)
    if found is None:
        smallest = Fraction(element.bits, ELEN)
        raise ValueError(f"vectors of {element.numpy_name} have an LMUL from {smallest} to 8, not {lmul}")
    return Typed(found)


def _short_name(prototype: Prototype) -> str:
    instruction = prototype.instruction
    if instruction.cost is None or instruction.moves_memory:
        return re.sub(r"(?<=e)\d+", "", prototype.mnemonic) + prototype.variant
    return prototype.stem + prototype.variant
