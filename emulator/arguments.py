"""Turns the arguments of a run into what the kernel receives."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve

from .memory import AddressSpace, Buffer
from .pointers import Pointer, is_table, resolve, table_of


class ForeignKernel(ABC):
    """A kernel that is not written in Python, and so has its own rules for arguments."""

    @abstractmethod
    def name_arguments(self, args: tuple[Any, ...]) -> list[str]:
        """A name for each argument. Raises `TypeError` or `ValueError` if the kernel cannot take them."""


def kernel_name(kernel: Callable[..., Any]) -> str:
    kernel = getattr(kernel, "func", kernel)  # Looks through functools.partial.
    return getattr(kernel, "__name__", type(kernel).__name__)


def bind_arguments(kernel: Callable[..., Any], args: tuple[Any, ...], addresses: AddressSpace) -> tuple[Any, ...]:
    """Arrays become pointers, and lists of them tables, each named after the kernel's parameter."""
    named = list(zip(parameter_names(kernel, args), args, strict=True))
    binder = _Binder(addresses)
    # Tables go last, so that an entry which points into another argument goes by that argument's name.
    bound = [arg if _is_any_table(arg) else binder.bind(name, arg) for name, arg in named]
    return tuple(binder.bind(name, arg) if _is_any_table(arg) else bound[i] for i, (name, arg) in enumerate(named))


def bind_argument(name: str, arg: Any, addresses: AddressSpace) -> Any:
    return _Binder(addresses).bind(name, arg)


def arrays_among(bound: tuple[Any, ...]) -> list[Buffer]:
    """The arrays of numbers that bound arguments point into, directly or through a table, each once."""
    found: dict[tuple[int, int, int], Buffer] = {}
    for buffer in [resolve(each)[0] for each in bound if isinstance(each, Pointer)]:
        for each in [buffer] if buffer.targets is None else arrays_among(tuple(buffer.targets)):
            found.setdefault((id(each.allocation), each.start, each.bytes.size), each)
    return [each for each in found.values() if each.bytes.size and not each.dtype.names]


def _is_any_table(arg: Any) -> bool:
    return isinstance(arg, list) or (isinstance(arg, Pointer) and resolve(arg)[0].targets is not None)


def parameter_names(kernel: Callable[..., Any], args: tuple[Any, ...]) -> list[str]:
    if isinstance(kernel, ForeignKernel):
        return kernel.name_arguments(args)
    if not callable(kernel):
        raise TypeError(f"a kernel must be a function, not {type(kernel).__name__}")
    if inspect.isgeneratorfunction(kernel) or inspect.iscoroutinefunction(kernel):
        raise TypeError(f"kernel {kernel_name(kernel)} is a generator or coroutine, so calling it would run nothing")
    signature = inspect.signature(kernel)
    try:
        given = signature.bind(*args).arguments
    except TypeError as error:
        raise TypeError(f"cannot call kernel {kernel_name(kernel)}: {error}") from None
    names: list[str] = []
    for name, value in given.items():
        variadic = signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL
        names += [f"{name}[{i}]" for i in range(len(value))] if variadic else [name]
    return names


class _Binder:
    def __init__(self, addresses: AddressSpace) -> None:
        self._addresses = addresses
        self._named: dict[int, Buffer] = {}

    def bind(self, name: str, arg: Any, in_table: bool = False) -> Any:
        if isinstance(arg, np.ndarray):
            buffer = self._named.get(id(arg)) if in_table else None
            return Pointer(buffer or self._adopt(id(arg), Buffer.of(arg, name)), 0, arg.dtype)
        if isinstance(arg, Pointer):
            original, offset = resolve(arg)
            buffer = self._named.get(id(original))
            if buffer is None and original.targets is not None:
                buffer = self._adopt(id(original), resolve(self._table(name, original.targets))[0])
            return type(arg)(buffer or self._adopt(id(original), evolve(original, name=name)), offset, arg.dtype)
        return self._table(name, arg) if is_table(arg) else arg

    def _table(self, name: str, items: list[Any]) -> Pointer:
        targets = [self.bind(f"{name}[{i}]", item, in_table=True) for i, item in enumerate(items)]
        return table_of(targets, name, [0 if target is None else self._address(target) for target in targets])

    def _address(self, target: Pointer) -> int:
        buffer, offset = resolve(target)
        return (self._addresses.of(buffer) + offset) % (1 << 64)

    def _adopt(self, key: int, buffer: Buffer) -> Buffer:
        self._addresses.of(buffer)
        self._named.setdefault(key, buffer)
        return buffer
