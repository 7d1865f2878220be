"""A compiled function as a kernel for `Machine.run`."""

import os
from typing import Any

import numpy as np
from attrs import evolve, frozen

from ....emulator.arguments import ForeignKernel
from ....emulator.memory import AddressSpace
from ..elf.c_types import VOID, CType, signature_of, type_for_dtype
from ..image import Image
from ..system.calls import Exit
from ..system.files import Surroundings
from ..system.process import new_process
from .arguments import ArgumentError, type_given
from .call import Call, Target


def target_at(image: Image, address: int, name: str) -> Target:
    entry = image.debug.functions.get(address)
    return Target(image.debug.name_at(address) or name, address, entry and signature_of(entry))


@frozen(eq=False, repr=False)
class Function(ForeignKernel):
    """A function of a program, or several overloads among which the arguments choose."""

    _image: Image
    _name: str
    _addresses: tuple[int, ...]
    _returns: tuple[np.dtype | None] | None = None

    @property
    def __name__(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self._name

    @property
    def image(self) -> Image:
        return self._image

    @property
    def address(self) -> int:
        return self._addresses[0]

    def returning(self, dtype: Any) -> "Function":
        """The same kernel, for assembly that returns this NumPy type (or None) and not a 64-bit integer."""
        if any(each.signature for each in self.targets()):
            raise ValueError(f"`{self._name}` has a signature, which says what it returns")
        return evolve(self, returns=(None if dtype is None else np.dtype(dtype),))

    def address_in(self, image: Image) -> int | None:
        return self._addresses[0] if len(self._addresses) == 1 and image.elf == self._image.elf else None

    def name_arguments(self, args: tuple[Any, ...]) -> list[str]:
        return [name for name, _ in self._choose(args, AddressSpace())[1].parameters]

    def prepare(self, args: tuple[Any, ...], addresses: AddressSpace) -> Call:
        return self._call(self._choose(args, AddressSpace())[0], args, addresses)

    def __call__(self, *args: Any) -> Any:
        with new_process(self._name, self._image, self._addresses[0], Surroundings()) as process:
            call = self.prepare(args, process.core.launch.addresses)
            try:
                result = call.run(process, process.start([os.fsencode(self._image.name)], wants_main=False))
            except Exit as stop:
                process.core.fail(
                    "trap", f"`{self._name}` does not return: the program exits with status {stop.status}"
                )
            process.end(0)
            return result

    def __repr__(self) -> str:
        return f"<compiled {' or '.join(each.spelled for each in self.targets())}>"

    def targets(self) -> list[Target]:
        return [target_at(self._image, address, self._name) for address in self._addresses]

    def _call(self, target: Target, args: tuple[Any, ...], addresses: AddressSpace) -> Call:
        result = self._returns and (VOID if self._returns[0] is None else type_for_dtype(self._returns[0]))
        return Call(self._image, target, args, result, addresses)

    def _choose(self, args: tuple[Any, ...], addresses: AddressSpace) -> tuple[Target, Call]:
        fitting, refusals = list[tuple[int, Target, Call]](), []
        for target in self.targets():
            try:
                call = self._call(target, args, addresses)
            except ArgumentError as refusal:
                refusals.append(f"cannot call {target.spelled}: {refusal}")
            else:
                merit = sum(_likeness(kind, value) for (_, kind), value in zip(call.parameters, args, strict=True))
                fitting.append((merit, target, call))
        if not fitting:
            raise ArgumentError("\n".join(refusals))
        best = [each[1:] for each in fitting if each[0] == max(merit for merit, _, _ in fitting)]
        if len(best) > 1:
            choices = " or ".join(f'"{target.spelled}"' for target, _ in best)
            raise ArgumentError(f"the arguments suit more than one `{self._name}`; ask the program for {choices}")
        return best[0]


def _likeness(kind: CType, value: Any) -> int:
    """2 for the very type, and 1 for its kind. A Python integer is an int, and a Python float a double."""
    if kind.kind == "pointer":
        return 2 * (kind.target.dtype is not None and kind.target.dtype == getattr(value, "dtype", "V1"))
    if not isinstance(value, int | float | np.generic):
        return 0
    given = type_given("", np.bool_(value) if isinstance(value, bool) else value)
    dtype = np.dtype(np.int32) if type(value) is int else given.dtype
    return (given.kind == kind.kind) + (kind.dtype is not None and kind.dtype == dtype)
