"""Makes the Python function behind a name."""

import difflib
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from ...emulator.text import did_you_mean
from .intrinsic import Intrinsic
from .overloads import Overloads, overloaded_name
from .prototypes import FAMILIES, Prototype, all_prototypes, family_of, prototypes_like
from .types import ELEN, MOST_REGISTERS, NUMBERS, TUPLES

Function = Callable[..., Any]

_PACKAGE = __name__.rpartition(".")[0]
_TYPE_IN_NAME = re.compile(r"(?<=_)(?:[iuf]|bf)\d+mf?\d+(?:x\d+)?")


def function_named(name: str) -> Function:
    """Raises `AttributeError`, with advice, for a name that the specification does not have."""
    prototype = prototypes_like(name).get(name)
    if prototype is not None:
        return explicit_function(prototype)
    candidates = overloads_like(name).get(name)
    if candidates is not None:
        return overloaded_function(name, candidates)
    raise AttributeError(f"RVV has no intrinsic {name}{advice_on(name)}")


def overloads_like(name: str) -> dict[str, list[Prototype]]:
    """The overloaded names in the family of `name`, each with the prototypes that it stands for."""
    return _overloads_in(family_of(name)) if family_of(name) in FAMILIES else {}


def all_names() -> list[str]:
    return [each.name for each in all_prototypes()] + [name for family in FAMILIES for name in _overloads_in(family)]


def advice_on(name: str) -> str:
    """A clause on what is wrong with a name."""
    if name.startswith("__riscv_"):
        return "; leave out the prefix __riscv_"
    for twin in (f"vf{name[1:]}", f"v{name[2:]}"):  # The same operation on floats, or on integers.
        if twin in prototypes_like(twin):
            return f"; did you mean {twin}?"
    types = set(map(str, NUMBERS + TUPLES))
    illegal = [each for each in _TYPE_IN_NAME.findall(name) if each not in types]
    rules = f"SEW / LMUL is at most {ELEN}, floats start at 16 bits, a value fills at most {MOST_REGISTERS} registers"
    reason = f"; there is no type {illegal[0]} ({rules})" if illegal else ""
    return reason + did_you_mean(name, _names_near(name))


def explicit_function(prototype: Prototype) -> Function:
    call = None

    def function(*args: Any, **named: Any) -> Any:
        nonlocal call
        if call is None:  # Put off until now, because help() and editors fetch every name.
            call = _intrinsic(prototype.name).quick_call
        return call(Overloads(prototype.name, [prototype]).in_order(args, named) if named else args)

    function.__signature__ = _signature(tuple(name for name, _ in prototype.parameters))  # pyright: ignore
    return _described(function, prototype.name, [prototype])


def overloaded_function(name: str, candidates: list[Prototype]) -> Function:
    overloads = cache(lambda: Overloads(name, candidates))

    def function(*args: Any, **named: Any) -> Any:
        if named:
            args = overloads().in_order(args, named)
        return _intrinsic(overloads().choose(args).name).quick_call(args)

    return _described(function, name, {(each.stem, each.variant): each for each in reversed(candidates)}.values())


@cache
def _intrinsic(name: str) -> Intrinsic:
    return Intrinsic(prototypes_like(name)[name])


@cache
def _overloads_in(family: str) -> dict[str, list[Prototype]]:
    overloads: dict[str, list[Prototype]] = {}
    for prototype in prototypes_like(family).values():
        if name := overloaded_name(prototype):
            overloads.setdefault(name, []).append(prototype)
    return overloads


def _names_near(name: str) -> Iterable[str]:
    """Comparing with every name would take seconds, so look only in the families that are spelled alike."""
    family = family_of(name.lower())
    for near in [family] if family in FAMILIES else difflib.get_close_matches(family, FAMILIES, n=3):
        yield from prototypes_like(near)
        yield from _overloads_in(near)


@cache
def _signature(names: tuple[str, ...]) -> inspect.Signature:
    return inspect.Signature([inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names])


def _described(function: Function, name: str, examples: Iterable[Prototype]) -> Function:
    declarations: dict[str, list[str]] = {}
    for prototype in examples:
        declarations.setdefault(prototype.instruction.meaning, []).append(prototype.declaration())
    function.__name__ = function.__qualname__ = name
    function.__module__ = _PACKAGE
    function.__doc__ = "\n\n".join(
        f"{_filled(meaning)}\n\n" + "\n".join(sorted(lines)) for meaning, lines in declarations.items()
    )
    return function


_filled = cache(lambda text: textwrap.fill(text, 100))
