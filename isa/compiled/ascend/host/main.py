"""A direct-launch program as a kernel for `Machine.run`. Its host code is checked, but neither timed nor recorded."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from attrs import frozen

from .....emulator.core import Core, current_state
from ....ascendc.core.state import VectorCore
from ...calling.main import Main
from ...hart import Hart
from ...image import Image
from ...scalar.blocks import DecodedCode
from ...scalar.registers import A0
from ...system import loading
from ...system.calls import Exit
from ...system.files import Surroundings
from ...system.process import Process, require_machine
from ..device import copy_of
from ..dispatch import Bridge
from ..scalar_unit import ScalarUnit
from . import control_calls  # noqa: F401
from .launching import DeviceCode, kernels_of, launch_kernel
from .memory_calls import LIBRARY_HOOKS
from .runtime import Runtime

_SET_STREAM_BUFFER = "_ZNSt3__113basic_filebufIcNS_11char_traitsIcEEE6setbufEPcl"
_USUAL_BUFFER, _LARGE_BUFFER = 4096, 1 << 19


class _HostHart(ScalarUnit):
    """Nothing that it runs is shown."""

    answer_host_call: Callable[[str, tuple[int, ...]], int]

    def shows(self, pc: int) -> bool:
        return False

    def _leave_known_code(self, pc: int, came_from: int) -> tuple[int, int]:
        """A C++ file stream gets a larger buffer than it asks for, since it moves a file one buffer at a time."""
        if pc != self.image.symbols.get(_SET_STREAM_BUFFER) or (first := self._step_at(pc)) is None:
            return super()._leave_known_code(pc, came_from)
        if not self.x[A0 + 1] and self.x[A0 + 2] == _USUAL_BUFFER:
            self.write(A0 + 2, _LARGE_BUFFER)
        return self._execute_any(first), pc


class _HostProcess(Process):
    def __init__(self, state: VectorCore, host: Image, device: Image, surroundings: Surroundings) -> None:
        self._runtime = Runtime(state.core.launch, state.chip)
        self._device_code = DeviceCode(device, list(loading.static_memory(device)))
        super().__init__(state.core, host, surroundings, self._runtime.memory)

    def run(self, command_line: list[bytes]) -> int:
        """Kernels see the globals as they were before `main`: the device has its own."""
        self.load(command_line, wants_main=True)
        if self._device_code.image is self.image:
            self._device_code.static_memory[:] = [(copy_of(each), at) for each, at in self.static_memory]
        return self.end(self._aside(lambda core: self._call_main(self._new_hart(core))))

    def release(self) -> None:
        super().release()
        for allocation in self._runtime.memory.allocations.values():
            self.core.launch.marks.forget(allocation.buffer)

    def _call_main(self, hart: Hart) -> int:
        hart.call(self.image.symbols["main"])
        return hart.use(A0, "are the exit status", 0xFF) & 0xFF

    def _bare_hart(self, core: Core) -> Hart:
        memory: Any = self.memory
        hart = _HostHart(core, self.image, memory, DecodedCode())
        hart.answer_host_call = self._runtime.answer
        return hart

    def _new_hart(self, core: Core) -> Hart:
        hart, image = super()._new_hart(core), self.image
        Bridge(hart)
        for name, hook in LIBRARY_HOOKS.items():
            if name in image.symbols and not image.is_user_code(image.symbols[name]):
                hart.hooks[image.symbols[name]] = hook
        for kernel in kernels_of(image):
            hart.hooks[kernel.address] = partial(launch_kernel, self._runtime, self._device_code, kernel)
        return hart


@frozen(eq=False, repr=False, kw_only=True)
class HostMain(Main):
    """`images_for` gives the host's build and the device's for an architecture. Each launch is a run of its own."""

    isa: ClassVar[str] = "ascendc"

    images_for: Callable[[int], tuple[Image, Image]]

    def __call__(self, *args: Any) -> int:
        require_machine("main", VectorCore, self.image.site_at(self.image.symbols["main"]))
        state = current_state(VectorCore, "main")
        state.core.launch.is_host = True
        process = _HostProcess(state, *self.images_for(state.chip.architecture), self._surroundings())
        try:
            return process.run(self._command_line(args))
        except Exit as stop:
            return stop.status
        finally:
            process.release()
