"""The overloaded names, such as `vfadd`, which leave the types and the form to the arguments."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NoReturn

import numpy as np

from ...emulator.core import fail
from ...emulator.pointers import HOW_TO_POINT, Pointer
from ...emulator.text import counted
from .arguments import element_name, type_name
from .prototypes import Prototype
from .types import CType, PointerType, VectorType
from .values import Vector

# The arguments cannot tell these forms apart, so part of the form stays in the name.
_KEPT_FORM = re.compile(r"vf?w(add|sub)u?_..|vf?[wn]?cvt(u|bf16)?_(rtz_|rod_)?(f|xu?)|vf?mv_.|v[sz]ext_vf.")
# Nor can they tell the result's type here.
NAMED_BY_RESULT = ("vreinterpret", "vlmul_ext", "vlmul_trunc", "vget")
_MOST_CANDIDATES_SHOWN = 4

Key = tuple[VectorType | str | None, ...]


def overloaded_name(prototype: Prototype) -> str | None:
    """None where the specification gives none, because no argument would show the type."""
    if prototype.mnemonic in NAMED_BY_RESULT:
        return f"{prototype.mnemonic}_{prototype.result}"
    types = [c_type for _, c_type in prototype.parameters]
    vectors = [each for each in types if isinstance(each, VectorType)]
    has_pointer = any(isinstance(each, PointerType) for each in types)
    if not vectors or prototype.mnemonic == "vcreate":
        return None
    if all(each.is_mask for each in vectors) and not (prototype.base.is_mask or has_pointer):
        return None
    kept = _KEPT_FORM.match(prototype.stem)
    return (kept[0] if kept else prototype.mnemonic) + prototype.policy.suffix.removesuffix("_m")


class Overloads:
    """Picks among prototypes by the types of the vectors and pointers passed."""

    def __init__(self, name: str, candidates: Iterable[Prototype]) -> None:
        self._name = name
        self._by_key: dict[Key, Prototype] = {}
        for prototype in candidates:
            self._by_key.setdefault(tuple(_key_of_type(c_type) for _, c_type in prototype.parameters), prototype)
        self._lists = sorted({tuple(name for name, _ in each.parameters) for each in self._by_key.values()})

    def choose(self, args: tuple[Any, ...]) -> Prototype:
        key = tuple([arg._type if type(arg) is Vector else None if type(arg) is int else _key_of(arg) for arg in args])
        return self._by_key.get(key) or self._refuse(args, key)

    def in_order(self, args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        """Put arguments given by name in their places."""
        rest = next((names[len(args) :] for names in self._lists if set(names[len(args) :]) == set(named)), None)
        if rest is None:
            options = "\n".join(f"{self._name}({', '.join(names)})" for names in self._lists)
            given = f"{counted(len(args), 'argument')} followed by {', '.join(named)}"
            fail("bad-argument", f"{self._name} does not take {given}\n{options}")
        return (*args, *(named[name] for name in rest))

    def _refuse(self, args: tuple[Any, ...], key: Key) -> NoReturn:
        def likeness(candidate: Key) -> int:
            matches = sum(a == b and (1 if a is None else 3) for a, b in zip(candidate, key, strict=False))
            return matches - abs(len(candidate) - len(key))

        nearest = sorted(self._by_key, key=likeness, reverse=True)[:_MOST_CANDIDATES_SHOWN]
        lines = [f"no matching function for call to {self._name}({', '.join(map(type_name, args))})"]
        lines += [f"candidate: {self._by_key[candidate].declaration()}" for candidate in nearest]
        help = ""
        if not any(type(arg) is Vector for arg in args):
            help = "with no vector among the arguments, LMUL is unknown: use the full name, or rvv.of(dtype, lmul)"
        elif any(isinstance(arg, np.ndarray) for arg in args):
            help = HOW_TO_POINT
        fail("bad-argument", "\n".join(lines), help)


def _key_of_type(c_type: CType) -> VectorType | str | None:
    if isinstance(c_type, PointerType):
        return c_type.target.numpy_name
    return c_type if isinstance(c_type, VectorType) else None


def _key_of(arg: Any) -> str | None:
    return _element_names(arg.dtype) if isinstance(arg, Pointer | np.ndarray) else None


_element_names = cache(element_name)  # A dtype works out its name anew each time, and slowly.
