"""The form of instruction that does floating-point arithmetic."""

from typing import TYPE_CHECKING

import numpy as np

from ....emulator.timing.rvv.work import FIRST_F, ScalarStep
from ...numerics.rounding import Rounding
from .arithmetic import ALL, box, signed, unbox
from .definition import Bind, Definition, Instruction, register
from .encoding import Operands
from .float_views import CHECK_ROUNDING, check_boxed, float_register, make_boxed
from .quick_floats import QuickDoubles, QuickHalves, QuickSingles, every_half

if TYPE_CHECKING:
    from ..hart import Hart

DYNAMIC = 7
ROUNDING_NAMES = {0: "rne", 1: "rtz", 2: "rdn", 3: "rup", 4: "rmm", DYNAMIC: "dyn"}
_READ_AS = {"int32": "word({})", "uint32": "unsigned_word({})", "int64": "signed({})", "uint64": "{}"}
_UNITS = {"float16": QuickHalves, "float32": QuickSingles}
_ABOVE_A_HALF = box(0, 16)

_ON_DOUBLES = {"float": "double", "multiply_add": "double", "float_divide": "double_divide"}


class Float(Definition):
    """The meaning calls a `unit` of isa/numerics on operands of type `source`, and gives one of type `result`."""

    def __init__(
        self, name: str, encoding: str, meaning: str, source: str, result: str, summary: str, cost: str = "convert"
    ) -> None:
        super().__init__(name, encoding, meaning, summary, cost)
        self.source, self.result = np.dtype(source), np.dtype(result)

    def timing(self, instruction: Instruction) -> ScalarStep:
        operations = 0 if self.cost == "convert" else 1 + (self.cost == "multiply_add")
        cost = _ON_DOUBLES.get(self.cost, self.cost) if self.source == np.float64 else self.cost
        return super().timing(instruction)._replace(cost=cost, operations=operations)

    @property
    def never_rounds(self) -> bool:
        return self.result.kind == "f" and self.result.itemsize > self.source.itemsize

    def allows(self, operands: Operands) -> bool:
        return operands.get("rm", DYNAMIC) in ROUNDING_NAMES

    def type_of(self, operand: str) -> str:
        return "" if operand.startswith("r") else (self.result if operand == "fd" else self.source).name

    def statement(self) -> str:
        return f"{self.destination} = {self.spelled_with({'result': self.result.name}).removeprefix('unit.')}"

    def translate(self, instruction: Instruction, bind: Bind) -> list[str] | None:
        operands = instruction.operands
        mode = operands.get("rm", 0)
        rounding = Rounding.NEAREST_EVEN if mode == DYNAMIC else Rounding(mode)
        if rounding and self.source == self.result:
            return None
        unit = _UNITS.get(self.result.name, QuickDoubles)
        names = {name: self._operand(operands[name], bind) for name in self.sources}
        names["unit"] = bind(lambda hart: unit(hart.state.floats.flags, rounding))
        names["result"] = bind(lambda _: self.result)
        lines = [CHECK_ROUNDING] if mode == DYNAMIC else []
        if self.source == np.float32:
            lines += map(check_boxed, instruction.reads)
        elif self.source == np.float16:
            lines += [f"if {register(number)} < {_ABOVE_A_HALF}: raise Unusual" for number in instruction.reads]
        return lines + self._assignments(instruction, self.spelled_with(names))

    def _operand(self, number: int, bind: Bind) -> str:
        if self.source == np.float16:
            return f"{bind(lambda _: every_half())}[shorts[{4 * (number - FIRST_F):d}]]"
        if self.source.kind == "f":
            return float_register(number, self.source)
        return _READ_AS[self.source.name].format(register(number))

    def _assignments(self, instruction: Instruction, value: str) -> list[str]:
        if self.result.kind != "f":
            return [instruction.assignment(f"word({value})" if self.result == np.uint32 else value)]
        if self.result == np.float16:
            number = instruction.destination
            return [f"put_half({8 * (number - FIRST_F):d}, {value})", f"{register(number)} |= {_ABOVE_A_HALF}"]
        boxing = [make_boxed(instruction.destination)] if self.result == np.float32 else []
        return [f"{float_register(instruction.destination, self.result)} = {value}", *boxing]

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        unit = hart.state.floats.rounding_by(self._rounding(hart, instruction))
        source_bits, result_bits = 8 * self.source.itemsize, 8 * self.result.itemsize
        values, origins = {}, []
        for name in self.sources:
            value, marks = hart.read(instruction.operands[name])
            bits = unbox(value, source_bits) if self.source.kind == "f" else value
            values[name] = np.frombuffer(bits.to_bytes(8, "little"), self.source, 1)
            origins += [origin for origin, unknown in marks.items() if unknown % (1 << source_bits)]
        lanes = self.evaluate(values | {"unit": unit, "result": self.result})
        value = int.from_bytes(lanes.tobytes(), "little")
        if self.result.kind == "f":
            value, spoiled = box(value, result_bits), (1 << result_bits) - 1
        else:
            value, spoiled = signed(value, result_bits), 1 if self.result == np.bool_ else ALL
        hart.write(instruction.destination, value, dict.fromkeys(origins, spoiled), self.type_of(self.destination))

    def _rounding(self, hart: "Hart", instruction: Instruction) -> Rounding:
        mode = instruction.operands.get("rm", 0)
        if mode != DYNAMIC:
            return Rounding(mode)
        if hart.state.frm > Rounding.NEAREST_AWAY:
            message = f"{self.name} rounds as frm says, but frm = {hart.state.frm} is reserved"
            hart.core.fail("illegal-instruction", message, "write a mode from 0 to 4 to frm")
        return Rounding(hart.state.frm)
