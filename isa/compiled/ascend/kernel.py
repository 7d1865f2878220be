"""A function of an AscendC program as a kernel for `Machine.run`."""

import os
from typing import TYPE_CHECKING, Any

from attrs import frozen

from ....emulator.arguments import ForeignKernel
from ....emulator.chips.ascend import AscendChip
from ....emulator.core import Core, current_state
from ....emulator.memory import AddressSpace
from ....emulator.pointers import Pointer
from ...ascendc.calls.system import name_workspace
from ...ascendc.core.state import VectorCore
from ..calling.call import Call
from ..calling.function import Function
from ..system.files import Surroundings
from ..system.process import Process, require_machine
from .device import Device
from .operator_arguments import is_workspace, past_the_systems_part, with_operator_arguments

if TYPE_CHECKING:
    from .program import AscendProgram


@frozen(eq=False, repr=False)
class Kernel(ForeignKernel):
    """`_function` is the one that `build` made. A chip of another architecture gets its own when first launched."""

    _program: "AscendProgram"
    _name: str
    _function: Function

    @property
    def __name__(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self._function.__name__

    def name_arguments(self, args: tuple[Any, ...]) -> list[str]:
        return [name for name, _ in self._call(self._function, args, AddressSpace()).parameters]

    def __call__(self, *args: Any) -> Any:
        require_machine(self.__name__, VectorCore, self._function.image.site_at(self._function.address))
        state = current_state(VectorCore, self.__name__)
        prepared = state.core.launch.shared(_Prepared)
        if self not in prepared:
            prepared[self] = self._prepare(state.core, state.chip, args)
        device, call = prepared[self]
        for (name, _), value in zip(call.parameters, args, strict=True):
            if is_workspace(name) and isinstance(value, Pointer):  # As an operator's launch does.
                name_workspace(state, value)
        with device.block() as hart:
            return call.enter(hart, hart.call)

    def __repr__(self) -> str:
        return repr(self._function)

    def _prepare(self, core: Core, chip: AscendChip, args: tuple[Any, ...]) -> tuple[Device, Call]:
        function, addresses = self._program.function_for(chip.architecture, self._name), core.launch.addresses
        args = tuple(
            past_the_systems_part(function.image, value, chip.system_workspace_bytes)
            if is_workspace(name) and isinstance(value, Pointer)
            else value
            for name, value in zip(self.name_arguments(args), args, strict=True)
        )
        call, loader = self._call(function, args, addresses), Process(core, function.image, Surroundings())
        loader.load([os.fsencode(function.image.name)], wants_main=False)
        shared = [(each, addresses.of(each)) for each in call.buffers if each not in call.passed_by_value]
        private = [(each, addresses.of(each)) for each in call.passed_by_value]
        return Device(function.image, shared, loader.static_memory + private), call

    def _call(self, function: Function, args: tuple[Any, ...], addresses: AddressSpace) -> Call:
        return function.prepare(
            with_operator_arguments(function, args, self._program.recipe.project, addresses), addresses
        )


class _Prepared(dict[Kernel, tuple[Device, Call]]):
    def __init__(self, launch: object) -> None:
        super().__init__()
