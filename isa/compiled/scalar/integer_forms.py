"""The forms of instruction that compute on bits, and that branch and jump."""

from typing import TYPE_CHECKING

from ....emulator.timing.rvv.work import ScalarStep
from . import flow
from .arithmetic import ALL
from .definition import Bind, Definition, Instruction, register
from .registers import RA, SP

if TYPE_CHECKING:
    from ..hart import Hart

_BLIND_TO_EQUAL_OPERANDS = ("sub", "subw", "beq", "bne")  # `flow.bitwise` finds the others by itself.


class Compute(Definition):
    """Writes a function of up to two registers. `rule` says how undefined bits pass through it."""

    def __init__(
        self, name: str, encoding: str, meaning: str, rule: flow.Rule, summary: str, cost: str = "alu", syntax: str = ""
    ) -> None:
        super().__init__(name, encoding, meaning, summary, cost, syntax)
        self._rule = rule

    def translate(self, instruction: Instruction, bind: Bind) -> list[str]:
        return [instruction.assignment(self.spelled_with(instruction.expressions()))]

    def execute(self, hart: "Hart", instruction: Instruction) -> int | None:
        hart.write(instruction.destination, *self._result(hart, instruction))

    def _result(self, hart: "Hart", instruction: Instruction) -> tuple[int, flow.Marks]:
        numbers = [instruction.operands[name] for name in self.sources]
        (a, a_marks), (b, b_marks) = [*map(hart.read, numbers), (0, {}), (0, {})][:2]
        constants = instruction.operands | {"pc": instruction.pc}
        twice = len(numbers) == 2 and numbers[0] == numbers[1]
        if twice and self.name in _BLIND_TO_EQUAL_OPERANDS:
            a_marks = b_marks = {}

        def meaning(first: int, second: int) -> int:
            values = (first, first if twice and self._rule is flow.bitwise else second)
            return self.evaluate(constants | dict(zip(self.sources, values, strict=False))) & ALL

        return meaning(a, b), flow.follow(self._rule, meaning, a, a_marks, b, b_marks)


class Branch(Compute):
    ends_block = True

    def __init__(self, name: str, encoding: str, meaning: str, rule: flow.Rule, summary: str) -> None:
        super().__init__(name, encoding, meaning, rule, summary, "branch", "rs1, rs2, target")

    def statement(self) -> str:
        return f"if {self.meaning}: pc = pc + imm"

    def timing(self, instruction: Instruction) -> ScalarStep:
        """A branch backwards is timed as taken, and one forwards as not."""
        return super().timing(instruction)._replace(cost="jump" if instruction.operands["imm"] <= 0 else "branch")

    def translate(self, instruction: Instruction, bind: Bind) -> list[str]:
        return []

    def next_address(self, instruction: Instruction) -> str:
        return f"{_target(instruction)} if {self.spelled_with(instruction.expressions())} else {instruction.next_pc}"

    def execute(self, hart: "Hart", instruction: Instruction) -> int | None:
        taken, marks = self._result(hart, instruction)
        for origin in marks:
            culprit = next(number for number in instruction.reads if origin in hart.undefined.get(number, ()))
            hart.report_use(origin, culprit, f"decide a branch ({self.name})")
        return _target(instruction) if taken else None


def _target(instruction: Instruction) -> int:
    return instruction.pc + instruction.operands["imm"] & ALL


class Jump(Definition):
    """The meaning is the target. A jump that keeps its return address is taken for a call."""

    ends_block = True

    def __init__(self, name: str, encoding: str, meaning: str, summary: str, syntax: str) -> None:
        super().__init__(name, encoding, meaning, summary, "jump", syntax)

    def statement(self) -> str:
        return f"rd = the next instruction's address; pc = {self.meaning}"

    def translate(self, instruction: Instruction, bind: Bind) -> list[str] | None:
        if self._spins(instruction):
            return None
        lines = [f"target = ({self.spelled_with(instruction.expressions())}) & {ALL}"] if self.sources else []
        if instruction.destination:
            target = self.next_address(instruction)
            lines.append(f"calls.enter({instruction.pc}, {target}, {instruction.next_pc}, {register(SP)})")
            lines.append(f"{register(instruction.destination)} = {instruction.next_pc}")
        elif self.sources:
            lines.append(f"calls.jump(target, {register(SP)}, {instruction.reads == (RA,)})")
        return lines

    def tail_call_lines(self, hart: "Hart", instruction: Instruction) -> list[str]:
        """What must follow `translate`'s lines in this hart's program."""
        arguments = f"{instruction.pc}, {self.next_address(instruction)}, {register(RA)}, {register(SP)}"
        return [f"calls.may_tail_call({arguments})"] if self._may_tail_call(hart, instruction) else []

    def next_address(self, instruction: Instruction) -> str:
        return "target" if self.sources else f"{_target(instruction)}"

    def execute(self, hart: "Hart", instruction: Instruction) -> int:
        if self._spins(instruction):
            hart.core.fail("step-limit", "this loop never ends: the instruction jumps to itself", "give it a way out")
        values = {name: hart.use(instruction.operands[name], "decide where a jump goes") for name in self.sources}
        target = self.evaluate(instruction.operands | values | {"pc": instruction.pc}) & ALL
        hart.write(instruction.destination, instruction.next_pc)
        return target

    def note_in_calls(self, hart: "Hart", instruction: Instruction, target: int) -> None:
        """Follows `execute` and its event, which belongs to the frame that the jump leaves."""
        if instruction.destination:
            hart.calls.enter(instruction.pc, target, instruction.next_pc, hart.x[SP])
        elif self.sources:
            hart.calls.jump(target, hart.x[SP], instruction.reads == (RA,))
        if self._may_tail_call(hart, instruction):
            hart.calls.may_tail_call(instruction.pc, target, hart.x[RA], hart.x[SP])

    def _may_tail_call(self, hart: "Hart", instruction: Instruction) -> bool:
        if instruction.destination or instruction.reads == (RA,) or not hart.image.is_user_code(instruction.pc):
            return False
        return bool(self.sources) or hart.calls.is_library_function(_target(instruction))

    def _spins(self, instruction: Instruction) -> bool:
        return not self.sources and not instruction.operands["imm"]
