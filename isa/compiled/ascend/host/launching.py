"""A launch. The host calls the kernel as C++ calls any function, and the call is caught and made on each block."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from .....emulator.access_log import AccessLog
from .....emulator.core import current_state
from .....emulator.findings import Halt
from .....emulator.launch import Launch
from .....emulator.machine import execute
from .....emulator.memory import Buffer
from .....emulator.pointers import Pointer
from .....emulator.timing.rvv.work import FIRST_F
from ....ascendc.calls.system import name_workspace
from ....ascendc.core.state import VectorCore
from ...calling.call import Target
from ...calling.convention import WORD, Convention, Piece
from ...calling.function import target_at
from ...elf.c_types import CType
from ...hart import Hart
from ...image import Image, Symbol
from ...scalar.registers import SP
from ...system.loading import Mapping
from ..device import Device
from .memory import Kind
from .runtime import Configuration, Runtime, answers
from .streams import Bytes

KERNEL_SECTION = ".kernels"  # Where `__global__` puts a function.
_STEPS_OF_A_LAUNCH = 1000  # So that a loop which launches for ever meets the step limit.
_COPIES = 1 << 36  # Where arguments that are passed by address lie in each block.


@answers("<<<")
def _configure(runtime: Runtime, blocks: int, dynamic_bytes: int, stream: int) -> None:
    runtime.call, chip = "the launch", runtime.chip
    if not 1 <= blocks <= chip.most_blocks:
        runtime.core.fail("bad-argument", f"the launch has {blocks} blocks", f"give it 1 to {chip.most_blocks}")
    if dynamic_bytes > chip.ub_bytes:
        message = f"the launch asks for {dynamic_bytes} bytes of a unified buffer that has {chip.ub_bytes}"
        runtime.core.fail("bad-argument", message, "write <<<blocks, 0, stream>>>")
    runtime.configurations.append(Configuration(blocks, runtime.stream(stream)))


@answers(">>>")
def _end_configuration(runtime: Runtime) -> None:
    runtime.configurations.pop()


def kernels_of(image: Image) -> list[Symbol]:
    section = image.layout.sections.get(KERNEL_SECTION, ())
    return [each for each in image.functions if each.address in section]


class DeviceCode(NamedTuple):
    """The program as built for the device, and its globals as they were before `main`."""

    image: Image
    static_memory: list[Mapping]


class _Arguments:
    """Those of the call that `hart` is making."""

    def __init__(self, hart: Hart, target: Target) -> None:
        assert target.signature is not None
        self.words: list[tuple[Piece, int]] = []
        self.copies: list[Mapping] = []
        self.pointers: list[tuple[str, CType, int]] = []
        self._convention = Convention(hart.image.layout.passes_floats_in_registers)
        unused = set(_unused_parameters(hart.image, target))
        for index, (name, kind) in enumerate(target.signature.parameters):
            pieces, is_indirect = self._convention.place(kind)
            words = [_word_at(hart, piece) if index not in unused else 0 for piece in pieces]
            if is_indirect or kind.is_reference:
                size = kind.size if is_indirect else kind.target.size
                data = _bytes_at(hart, words[0], size) if words[0] else bytes(size)
                words = [_COPIES + (index << 24)]
                self.copies.append((Buffer.of(np.frombuffer(bytearray(data), np.uint8), name), words[0]))
            elif kind.kind == "pointer" and words[0]:
                self.pointers.append((name, kind.target, words[0]))
            self.words += zip(pieces, words, strict=True)

    def pass_to(self, hart: Hart) -> None:
        sp = hart.x[SP] - self._convention.stack_bytes & -16
        hart.write(SP, sp)
        for piece, word in self.words:
            if piece.register is None:
                hart.memory.write(sp + piece.slot, word.to_bytes(WORD, "little"), "an argument")
            else:
                hart.write(piece.register, word, dtype=f"float{8 * piece.size}" * (piece.register >= FIRST_F))


def _word_at(hart: Hart, piece: Piece) -> int:
    if piece.register is not None:
        return hart.read(piece.register)[0]
    return int.from_bytes(_bytes_at(hart, hart.x[SP] + piece.slot, WORD), "little")


def _bytes_at(hart: Hart, address: int, size: int) -> bytes:
    return hart.memory.load(*hart.memory.locate(address), size, "the launch")[0]


def _unused_parameters(image: Image, target: Target) -> Iterator[int]:
    """A compiler that sees that a kernel ignores an argument passes rubbish for it, and gives it no location."""
    entries = image.debug.functions[target.address].iter_children()
    parameters = [each for each in entries if each.tag == "DW_TAG_formal_parameter"]
    if target.signature and len(parameters) == len(target.signature.parameters):
        yield from (index for index, each in enumerate(parameters) if "DW_AT_location" not in each.attributes)


def launch_kernel(runtime: Runtime, code: DeviceCode, symbol: Symbol, hart: Hart) -> None:
    """Runs in place of a kernel that the host calls."""
    core, target = hart.core, target_at(hart.image, symbol.address, symbol.name)
    configuration = runtime.configurations[-1] if runtime.configurations else None
    if configuration is None:
        help = f"write {target.name}<<<blocks, 0, stream>>>(...)"
        core.fail("bad-argument", f"host code calls the kernel `{target.name}` as a plain function", help)
    if target.signature is None:
        core.fail("unsupported", f"`{target.name}` has no debug information, which a launch needs", "build with -g")
    address = symbol.address if code.image is hart.image else code.image.symbols.get(symbol.name)
    if address is None:
        message = f"`{target.name}` is launched, but exists only where __NPU_ARCH__ is not defined"
        core.fail("bad-argument", message, "keep the kernel, and a template's launch, outside such an #if")
    runtime.configurations[-1], arguments = None, _Arguments(hart, target)
    buffers, pointers = _global_memory(runtime, target.name, arguments)
    device = Device(code.image, [(each, at) for at, each in buffers.items()], code.static_memory + arguments.copies)

    def kernel(*_: Any) -> bool:
        for name in (each for each in pointers if each.lower() == "workspace"):  # As an operator's launch does.
            name_workspace(current_state(VectorCore, target.name), pointers[name])
        with device.block() as unit:
            arguments.pass_to(unit)
            unit.call(address)
        return True

    kernel.__name__ = target.name
    _run(runtime, configuration, kernel, buffers, tuple(pointers.values()))


def _run(
    runtime: Runtime,
    configuration: Configuration,
    kernel: Callable[..., bool],
    buffers: dict[int, Buffer],
    pointers: tuple[Pointer, ...],
) -> None:
    """A launch that a finding ends takes the program with it."""
    host, stream = runtime.launch, configuration.stream
    runtime.core.launch.steps += _STEPS_OF_A_LAUNCH
    runtime.core.end_turn()
    launch = Launch(host.chip, host.options, configuration.blocks, host.spool)
    launch.marks, launch.access_log = host.marks.lent(buffers.values()), AccessLog(keeps_stores=False)
    for buffer in buffers.values():
        launch.access_log.follow(buffer)
    run = execute(launch, kernel, pointers, lambda run: host.launches.append(evolve(run, result=None)))
    if not run.result:
        raise Halt
    launch.marks.forget_new_marks()
    runtime.ordering.queue_task(stream)
    stream.cycles += run.cycles
    log, name = launch.access_log, f"`{run.kernel}`"
    for at, buffer in buffers.items():
        if log.follows(buffer):
            allocation = runtime.memory.allocations[at]
            runtime.note_access(stream, allocation, Bytes.chosen(log.bytes_read(buffer)), name, writing=False)
            runtime.note_access(stream, allocation, Bytes.chosen(log.bytes_written(buffer)), name, writing=True)


def _global_memory(
    runtime: Runtime, kernel: str, arguments: _Arguments
) -> tuple[dict[int, Buffer], dict[str, Pointer]]:
    """All that a kernel can reach, by address, and its pointer arguments. Those lend their names and types."""
    memory, core = runtime.memory, runtime.core
    buffers = {at: each.buffer for at, each in memory.allocations.items() if each.kind is not Kind.PINNED}
    named, pointers = set[int](), dict[str, Pointer]()
    for name, kind, address in arguments.pointers:
        memory.refuse_freed(core, address, f"`{name}` of `{kernel}` is given")
        allocation = memory.allocation_at(address)
        if allocation is None or allocation.kind is Kind.PINNED:
            if region := memory.region_at(address):
                message = f"`{name}` of `{kernel}` is given {region.buffer.describe()}, which is host memory"
                core.fail("bad-argument", message, "copy it with aclrtMemcpy to memory from aclrtMalloc, and pass that")
            continue
        at = allocation.address
        if at not in named:
            dtype = kind.dtype if kind.dtype and not buffers[at].bytes.size % kind.size else buffers[at].dtype
            shape = (buffers[at].bytes.size // dtype.itemsize,)
            buffers[at] = evolve(
                buffers[at], name=name if address == at else buffers[at].name, dtype=dtype, shape=shape
            )
            named.add(at)
        pointers[name] = Pointer(buffers[at], address - at, buffers[at].dtype)
    return buffers, pointers
