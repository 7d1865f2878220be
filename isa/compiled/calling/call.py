"""One call of a compiled function: arguments in, result out."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ....emulator.memory import AddressSpace, Buffer
from ....emulator.text import counted
from ....emulator.timing.rvv.work import FIRST_F
from ..elf.c_types import CType, Signature
from ..hart import Hart
from ..image import Image
from ..scalar.arithmetic import box, signed
from ..scalar.registers import NAMES, SP
from ..system.process import Process
from . import assembly
from .arguments import ANY_POINTER, REGISTER, ArgumentError, Packer, type_given
from .convention import WORD, Convention, Piece, Placement
from .layouts import meaningful_bits
from .results import can_unpack, unpack


class Target(NamedTuple):
    """A function. Without a `signature`, the arguments' own types count."""

    name: str
    address: int
    signature: Signature | None

    @property
    def spelled(self) -> str:
        return self.signature.spelled(self.name) if self.signature else self.name


class Call:
    """Making one checks the arguments, and runs nothing.

    `buffers` is the memory that they reach. The callee may change those that are `passed_by_value`.
    """

    def __init__(
        self, image: Image, target: Target, args: tuple[Any, ...], result: CType | None, addresses: AddressSpace
    ) -> None:
        self._target = target
        self._result = result or (target.signature.result if target.signature else REGISTER)
        self._has_floats = image.layout.passes_floats_in_registers
        self._packer = Packer(image, addresses)
        self.buffers = self._packer.buffers
        self.passed_by_value: list[Buffer] = []
        self._convention = Convention(self._has_floats)
        self._pieces: list[tuple[Piece, int]] = []
        self._result_address: int | None = None
        self.parameters = _parameters(target, args)
        if not can_unpack(self._result):
            raise ArgumentError(
                f"it returns {self._result.name}, which Python cannot take; wrap it to store that in an array"
            )
        if Convention(self._has_floats).place(self._result).is_indirect:
            self._result_address = self._own_copy("result", bytes(self._result.size))
            self._add(ANY_POINTER, self._convention.place(ANY_POINTER), self._result_address.to_bytes(WORD, "little"))
        named = len(target.signature.parameters if target.signature else args)
        floats: dict[int, tuple[str, int]] = {}
        for index, ((name, kind), value) in enumerate(zip(self.parameters, args, strict=True)):
            data, placement = self._packer.pack(name, kind, value), self._convention.place(kind, index < named)
            if placement.is_indirect:
                kind, data = ANY_POINTER, self._own_copy(name, data).to_bytes(WORD, "little")
            self._add(kind, placement, data)
            floats |= {at: (name, 8 * size) for _, size, at, _ in placement.pieces if at and at >= FIRST_F}
        if target.signature is None:
            assembly.check_float_widths(image, target.address, floats)

    def _own_copy(self, name: str, data: bytes) -> int:
        address = self._packer.copy(name, data)
        self.passed_by_value.append(self._packer.copies[-1])
        return address

    def _add(self, kind: CType, placement: Placement, data: bytes) -> None:
        for piece in placement.pieces:
            bits, value = 8 * piece.size, int.from_bytes(data[piece.offset :][: piece.size], "little")
            if piece.register is not None and piece.register >= FIRST_F:
                value = box(value, bits)
            elif kind.kind == "integer" and (kind.is_signed or bits == 32):  # Even an unsigned int is sign-extended.
                value = signed(value, bits) % (1 << 64)
            self._pieces.append((piece, value))

    def run(self, process: Process, hart: Hart) -> Any:
        for buffer in self._packer.buffers:
            place = process.map if buffer in self._packer.copies else process.memory.map
            place(buffer, process.core.launch.addresses.of(buffer))
        return self.enter(hart, partial(process.call, hart))

    def enter(self, hart: Hart, run_from: Callable[[int], None]) -> Any:
        """For a hart whose memory has `buffers`."""
        sp = hart.x[SP] - self._convention.stack_bytes & -16
        hart.write(SP, sp)
        for piece, value in self._pieces:
            if piece.register is None:
                hart.memory.write(sp + piece.slot, value.to_bytes(WORD, "little"), "an argument")
            else:
                hart.write(piece.register, value, dtype=f"float{8 * piece.size}" * (piece.register >= FIRST_F))
        if self._target.signature is None:
            assembly.fill_other_registers(hart, {piece.register for piece, _ in self._pieces})
        saved = assembly.saved_registers(hart)
        run_from(self._target.address)
        if self._target.signature is None:
            assembly.check_restored(hart, self._target.name, saved)
        return None if self._result.kind == "void" else unpack(self._result, self._result_bytes(hart), hart.memory)

    def _result_bytes(self, hart: Hart) -> bytes:
        kind, wanted = self._result, meaningful_bits(self._result)
        if self._result_address is not None:
            data, undefined = hart.memory.load(*hart.memory.locate(self._result_address), kind.size, "the result")
            for origin, bits in undefined.items():
                if int.from_bytes(bits.astype(np.uint8).tobytes(), "little") & wanted:
                    origin.report(hart.core, f"`{self._target.name}` returns undefined data in its {kind.name}")
            return data
        data = bytearray(kind.size)
        for piece in Convention(self._has_floats).place(kind).pieces:
            assert piece.register is not None
            bits, (value, marks) = (1 << 8 * piece.size) - 1, hart.read(piece.register)
            for origin, unknown in marks.items():
                if unknown & bits & wanted >> 8 * piece.offset:
                    origin.report(hart.core, f"`{self._target.name}` returns undefined data in {NAMES[piece.register]}")
            data[piece.offset : piece.offset + piece.size] = (value & bits).to_bytes(piece.size, "little")
        return bytes(data)


def _parameters(target: Target, args: tuple[Any, ...]) -> list[tuple[str, CType]]:
    signature = target.signature
    known = list(signature.parameters) if signature else []
    if signature and (len(args) < len(known) or (len(args) > len(known) and not signature.is_variadic)):
        names = f" ({', '.join(name for name, _ in known)})" * bool(known)
        raise ArgumentError(f"it takes {counted(len(known), 'argument')}{names}, but is given {len(args)}")
    rest = [(f"arg{index}", value) for index, value in enumerate(args)][len(known) :]
    return known + [(name, type_given(name, value, signature is not None)) for name, value in rest]
