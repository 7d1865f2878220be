"""What the blocks of one launch share, and what each gets for itself."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from attrs import evolve

from ....emulator.core import current_state
from ....emulator.memory import Buffer
from ...ascendc.core.state import VectorCore
from ..image import Image
from ..scalar.blocks import DecodedCode
from ..scalar.registers import GP, SP, TP
from ..system import loading
from ..system.files import Surroundings
from ..system.loading import Mapping
from ..system.process import Process
from .dispatch import Bridge
from .kernel_memory import KernelMemory
from .scalar_unit import RecordedScalarUnit, ScalarUnit

STACK_BYTES = 256 << 10  # More than the chip gives, since our headers' frames lie there too.
_STACK_END = 1 << 37  # Clear of a host program's stack.


class Device:
    """Make one for each launch. Every block gets a copy of `private`: the program's globals, and any arguments."""

    def __init__(self, image: Image, global_memory: Iterable[Mapping], private: Iterable[Mapping]) -> None:
        self._image = image
        self._global_memory = list(global_memory)
        self._private = list(private)
        self._code = DecodedCode()

    @contextmanager
    def block(self) -> Iterator[ScalarUnit]:
        """The running core's scalar unit, ready to be given arguments and to call the kernel."""
        core, image = current_state(VectorCore, "an AscendC kernel").core, self._image
        memory = KernelMemory(core, self._global_memory)
        process = Process(core, image, Surroundings(), memory)
        try:
            for buffer, address in self._private:
                own = copy_of(buffer)
                process.map(own, address)
                for variable in loading.variables_in(image, own, address) if core.journal else ():
                    memory.map(*variable)
            stack = Buffer.of(np.zeros(STACK_BYTES, np.uint8), "stack")
            process.map(stack, _STACK_END - STACK_BYTES, is_stack=True)
            hart = (RecordedScalarUnit if core.journal else ScalarUnit)(core, image, memory, self._code)
            hart.write(SP, _STACK_END)
            hart.write(GP, image.symbols.get("__global_pointer$", 0))
            thread_data, pointer = loading.thread_memory(image)
            process.map(*thread_data)
            hart.write(TP, pointer)
            for name, value in (("block_idx", core.block), ("block_num", core.launch.blocks)):
                if address := image.symbols.get(f"lanescope_{name}"):
                    memory.write(address, value.to_bytes(8, "little"), name)
            process.add_hooks(hart)
            Bridge(hart)
            yield hart
        finally:
            process.release()


def copy_of(buffer: Buffer) -> Buffer:
    """A constant is its own copy."""
    if not buffer.bytes.flags.writeable:
        return buffer
    data = buffer.bytes.copy()
    return evolve(buffer, bytes=data, allocation=data, start=0)
