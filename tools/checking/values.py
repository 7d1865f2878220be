"""Finds the arrays that a call is given and the values that it returns, each under the name that a user would use."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

import attrs
import numpy as np

from ...emulator import Pointer, Run
from ...emulator.arguments import ForeignKernel, parameter_names
from ...emulator.pointers import place, resolve

RESULT = "result"
_DEEPEST = 10


def takes_machine(function: Callable[..., Any]) -> bool:
    """Whether `function` is host code, such as a library operator, which starts its own runs."""
    if isinstance(function, ForeignKernel):
        return False
    return callable(function) and next(iter(inspect.signature(function).parameters), None) == "machine"


def named_arguments(function: Callable[..., Any], args: tuple[Any, ...], host: bool) -> dict[str, Any]:
    named = dict(zip(parameter_names(function, (None,) * host + args)[host:], args, strict=True))
    while isinstance(function, functools.partial):
        named |= inspect.signature(function.func).bind_partial(*function.args, **function.keywords).arguments
        function = function.func
    return named


def enclosed_values(function: Callable[..., Any]) -> dict[str, Any]:
    """What a function takes from outside itself: its closure, the globals that it names, or its object."""
    function = getattr(function, "func", function)
    if not isinstance(function, FunctionType):
        return {"self": getattr(function, "__self__", function)}
    names = function.__code__.co_names
    values = {name: value for name, value in function.__globals__.items() if name in names}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # The variable has not been set yet.
            continue
    return values


def arrays_in(values: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Each array once, under its shortest name. A pointer stands for all of the array that it points into."""
    found: dict[tuple[int, int], tuple[str, np.ndarray]] = {}
    leaves = [leaf for name, value in values.items() for leaf in _leaves(name, value, set())]
    for name, leaf in sorted(leaves, key=lambda each: each[0] != root_of(each[0])):
        if isinstance(leaf, Pointer):
            buffer = resolve(leaf)[0]
            leaf = buffer.bytes.view(buffer.dtype)
        if isinstance(leaf, np.ndarray) and leaf.nbytes and not leaf.dtype.hasobject:
            found.setdefault((leaf.ctypes.data, leaf.nbytes), (name, leaf))
    return dict(found.values())


def results_in(result: Any) -> dict[str, Any]:
    """Arrays, numbers and words. A vector value is left out, as its length is the machine's."""
    values = {}
    for name, leaf in _leaves(RESULT, result, set()):
        if isinstance(leaf, Pointer):
            values[name] = "byte {1} of {0}".format(*place(leaf))
        elif isinstance(leaf, np.ndarray | np.generic | int | float | complex | str | bytes):
            values[name] = leaf
    return values


def root_of(name: str) -> str:
    """`rows` for `rows[2]` or `rows.data`."""
    return name.partition("[")[0].partition(".")[0]


def is_within(name: str, outer: str) -> bool:
    return name == outer or name.startswith((f"{outer}[", f"{outer}."))


def _leaves(name: str, value: Any, seen: set[int], depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
    parts = _parts(value) if depth and id(value) not in seen else None
    if parts is None:
        yield name, value
        return
    seen.add(id(value))
    for suffix, part in parts:
        yield from _leaves(name + suffix, part, seen, depth - 1)
    if isinstance(value, list | tuple):  # A result may have one row twice. Other objects can form a web without end.
        seen.remove(id(value))


def _parts(value: Any) -> list[tuple[str, Any]] | None:
    if isinstance(value, Run):
        return [("", value.result)]
    if isinstance(value, Pointer):
        value = resolve(value)[0].targets
    if isinstance(value, list | tuple):
        return [(f"[{index}]", item) for index, item in enumerate(value)]
    if isinstance(value, dict):
        return [(f"[{key!r}]", item) for key, item in value.items()]
    kind = type(value)
    if isinstance(value, np.ndarray | int | str | type | FunctionType | ModuleType):
        return None
    if kind.__module__.partition(".")[0] == __name__.partition(".")[0]:
        return None
    members = attrs.asdict(value, recurse=False) if attrs.has(kind) else getattr(value, "__dict__", None)
    return None if members is None else [(f".{name}", item) for name, item in members.items()]
