"""The forms of instruction that load and store."""

from typing import TYPE_CHECKING

import numpy as np

from ....emulator.findings import Related
from ....emulator.memory import UNDEFINED_BYTE, Buffer
from ....emulator.timing.rvv.work import ScalarStep
from ....emulator.undefined import Origin
from . import flow, quick_memory
from .arithmetic import ALL, box, signed
from .definition import Bind, Definition, Instruction, register
from .float_views import make_boxed, word_of

if TYPE_CHECKING:
    from ..hart import Hart

_ADDRESS = "rs1 + imm"


class _Transfer(Definition):
    """Moves one value of type `dtype` between a register and memory."""

    address = "rs1"

    def __init__(
        self, name: str, encoding: str, dtype: str, meaning: str, summary: str, cost: str, syntax: str
    ) -> None:
        super().__init__(name, encoding, meaning, summary, cost, syntax)
        self.dtype = np.dtype(dtype)
        self.size = self.dtype.itemsize

    def type_of(self, operand: str) -> str:
        return self.dtype.name if operand in ("rs2", "fs2", "fd") else ""

    def timing(self, instruction: Instruction) -> ScalarStep:
        return super().timing(instruction)._replace(moved=self.size)

    def _address(self, hart: "Hart", instruction: Instruction) -> int:
        base = hart.use(instruction.operands["rs1"], f"decide the address of {self.name}")
        address = base + instruction.operands.get("imm", 0) & ALL
        hart.note_address(address)
        return address

    def _locate(self, hart: "Hart", address: int, writing: bool) -> tuple[Buffer, int]:
        buffer, offset = hart.memory.locate(address, self.size, self.name, writing)
        if address % self.size and 0 <= offset <= buffer.bytes.size - self.size:
            self._misaligned(
                hart,
                f"{self.name} touches {self.size} bytes at byte {offset} of {buffer.describe()}, off their boundary",
            )
        return buffer, offset

    def _misaligned(self, hart: "Hart", message: str) -> None:
        help = f"align the address to {self.size} bytes, or use memcpy: a core may trap, or be very slow"
        hart.core.report("misaligned-element", message, help)

    def _load(self, hart: "Hart", address: int) -> tuple[int, flow.Marks]:
        """The value as a register holds it."""
        buffer, offset = self._locate(hart, address, writing=False)
        size = self._readable(hart, address, buffer, offset)
        data, marks = hart.memory.load_word(buffer, offset, size, self.name, self.dtype)
        if size < self.size:
            history = (Related.at(hart.core.site(), f"this reads past the end of {buffer.describe()}"),)
            help = "end the string with a zero byte, or pass a length that fits"
            marks[Origin("out-of-bounds", history, help)] = (1 << 8 * self.size) - (1 << 8 * size)
        value = int.from_bytes(data.ljust(self.size, bytes([UNDEFINED_BYTE])), "little")
        if self.dtype.kind == "i":
            return self._extended(value), {origin: self._extended(bits) for origin, bits in marks.items()}
        return box(value, 8 * self.size) if self.dtype.kind == "f" else value, marks

    def _readable(self, hart: "Hart", address: int, buffer: Buffer, offset: int) -> int:
        """libc scans strings an aligned word at a time, which cannot cross a page, and ignores what lies past them."""
        left = buffer.bytes.size + buffer.slack - offset
        if 0 < left < self.size and offset >= 0 and not address % self.size and not hart.image.is_user_code(hart.pc):
            return left
        return self.size

    def _store(self, hart: "Hart", address: int, value: int, marks: flow.Marks) -> None:
        buffer, offset = self._locate(hart, address, writing=True)
        if not buffer.bytes.flags.writeable and hart.image.code_at(address, 1):
            help = "check the pointer; making code writable at run time is not modelled"
            hart.core.fail("out-of-bounds", f"{self.name} writes to the program's code, which is read-only", help)
        hart.memory.store_word(buffer, offset, self._bytes(value), self.name, self.dtype, marks)

    def _extended(self, value: int) -> int:
        return signed(value, 8 * self.size) & ALL

    def _bytes(self, value: int) -> bytes:
        return value.to_bytes(8, "little")[: self.size]


class Load(_Transfer):
    """A signed integer is sign-extended, an unsigned one zero-extended, and a float NaN-boxed."""

    def __init__(self, name: str, encoding: str, dtype: str, summary: str) -> None:
        syntax = "fd, imm(rs1)" if dtype.startswith("float") else "rd, imm(rs1)"
        super().__init__(name, encoding, dtype, _ADDRESS, summary, "load", syntax)

    def statement(self) -> str:
        return f"{self.destination} = the {self.dtype.name} at {self.meaning}"

    def translate(self, instruction: Instruction, bind: Bind) -> list[str]:
        extends = self.dtype.kind == "i" and self.size < 8
        load = bind(lambda hart: quick_memory.loader(hart.memory, self.size, extends, hart.note_address))
        value = f"{load}({self.spelled_with(instruction.expressions())})"
        if extends or not instruction.destination:
            return [instruction.assignment(value)]
        if self.dtype == np.float32:
            return [f"{word_of(instruction.destination)} = {value}", make_boxed(instruction.destination)]
        boxing = f" | {box(0, 8 * self.size)}" if self.dtype.kind == "f" and self.size < 8 else ""
        return [f"{register(instruction.destination)} = {value}{boxing}"]

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        value, marks = self._load(hart, self._address(hart, instruction))
        hart.write(instruction.destination, value, marks, self.type_of(self.destination))


class Store(_Transfer):
    """Stores the low bits of a register, whatever the rest hold."""

    def __init__(self, name: str, encoding: str, dtype: str, summary: str) -> None:
        self._data = "fs2" if dtype.startswith("float") else "rs2"
        super().__init__(name, encoding, dtype, _ADDRESS, summary, "store", f"{self._data}, imm(rs1)")

    def statement(self) -> str:
        return f"the {self.dtype.name} at {self.meaning} = {self._data}"

    def translate(self, instruction: Instruction, bind: Bind) -> list[str]:
        store = bind(lambda hart: quick_memory.storer(hart.memory, self.size, hart.note_address))
        expressions = instruction.expressions()
        return [f"{store}({self.spelled_with(expressions)}, {expressions[self._data]})"]

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        self._store(hart, self._address(hart, instruction), *hart.read(instruction.operands[self._data]))


class _Exclusive(_Transfer):
    def _misaligned(self, hart: "Hart", message: str) -> None:
        hart.core.fail("illegal-instruction", message, "an atomic access traps unless it is aligned")


class Atomic(_Exclusive):
    """Gives the `old` value in memory, and stores the meaning in its place. Both operands are sign-extended."""

    def __init__(self, name: str, encoding: str, dtype: str, meaning: str, rule: flow.Rule, summary: str) -> None:
        super().__init__(name, encoding, dtype, meaning, summary, "load", "rd, rs2, (rs1)")
        self._rule = rule

    def statement(self) -> str:
        return f"rd = old = the {self.dtype.name} at rs1, which becomes {self.meaning}"

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        def meaning(old: int, rs2: int) -> int:
            return self.evaluate({"old": old, "rs2": self._extended(rs2)}) & ALL

        address = self._address(hart, instruction)
        rs2, rs2_marks = hart.read(instruction.operands["rs2"])
        old, old_marks = self._load(hart, address)
        self._store(hart, address, meaning(old, rs2), flow.follow(self._rule, meaning, old, old_marks, rs2, rs2_marks))
        hart.write(instruction.destination, old, old_marks)


class LoadReserved(_Exclusive):
    def __init__(self, name: str, encoding: str, dtype: str, summary: str) -> None:
        super().__init__(name, encoding, dtype, f"the {dtype} at rs1", summary, "load", "rd, (rs1)")

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        hart.reserved = self._address(hart, instruction)
        hart.write(instruction.destination, *self._load(hart, hart.reserved))


class StoreConditional(_Exclusive):
    def __init__(self, name: str, encoding: str, dtype: str, summary: str) -> None:
        meaning = f"0 if rs1 is reserved, and then the {dtype} at rs1 = rs2; else 1"
        super().__init__(name, encoding, dtype, meaning, summary, "store", "rd, rs2, (rs1)")

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        address = self._address(hart, instruction)
        succeeds, hart.reserved = address == hart.reserved, None
        if succeeds:
            self._store(hart, address, *hart.read(instruction.operands["rs2"]))
        hart.write(instruction.destination, int(not succeeds))
