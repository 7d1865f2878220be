"""A row of the instruction table, and a word decoded by one.

A row's meaning is a Python expression over its operands. Its form (a subclass of `Definition`) uses that in two ways.
`translate` writes it into the source of a basic block, for the common case. `execute` evaluates it with every check,
and follows undefined bits.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from ....emulator.timing.rvv.work import FIRST_F, ScalarStep
from .arithmetic import ALL, VOCABULARY
from .encoding import DESTINATIONS, REGISTERS, SOURCES, Encoding, Operands

if TYPE_CHECKING:
    from ..hart import Hart

_NAME = re.compile(r"\b[a-z]\w*")


class Unusual(Exception):
    """Translated code has met a case that it leaves to `execute`. The instruction has changed nothing yet."""


class Definition:
    ends_block: ClassVar[bool] = False
    address: ClassVar[str] = ""  # The operand that says where data lies, and so is no part of it.

    def __init__(self, name: str, encoding: str, meaning: str, summary: str, cost: str, syntax: str = "") -> None:
        """`syntax` lists the operands as assembly does. By default those are the registers, then the immediate.

        `target` there is the immediate shown as an address, and `upper` is its upper 20 bits.
        """
        self.name = name
        self.encoding = Encoding(encoding)
        self.meaning = meaning
        self.summary = summary
        self.cost = cost
        present = [each for each in (*REGISTERS, "imm", "rm") if each in self.encoding.operand_names]
        self.syntax = syntax or ", ".join(present)
        self.shown_operands: list[str] = _NAME.findall(self.syntax)
        self.sources = [each for each in present if each in SOURCES]
        self.destination = next((each for each in present if each in DESTINATIONS), "")

    def allows(self, operands: Operands) -> bool:
        return True

    def type_of(self, operand: str) -> str:
        """How tools show a register operand. "" leaves that to the register."""
        return ""

    def statement(self) -> str:
        """What it does, as a line of pseudo-code."""
        return f"{self.destination} = {self.meaning}"

    def timing(self, instruction: "Instruction") -> ScalarStep:
        """What the cycle model is told."""
        return ScalarStep(self.cost, instruction.reads, (instruction.destination,) if instruction.destination else ())

    def translate(self, instruction: "Instruction", bind: "Bind") -> list[str] | None:
        """Lines of Python that do the common case or raise `Unusual`. None if every case needs `execute`."""
        return None

    def next_address(self, instruction: "Instruction") -> str:
        """An expression for where translated code goes after those lines."""
        return f"{instruction.next_pc:d}"

    def execute(self, hart: "Hart", instruction: "Instruction") -> int | None:
        """Do any case. Gives the address to jump to, if there is a jump."""
        raise NotImplementedError

    def spelled_with(self, replacements: Mapping[str, str]) -> str:
        return _NAME.sub(lambda name: replacements.get(name[0], name[0]), self.meaning)

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        return eval(_compiled(self.meaning), VOCABULARY, values)


@cache
def _compiled(meaning: str) -> Any:
    return compile(meaning, "<meaning>", "eval")


# Gives translated code an object, made for the hart that runs it, and says by what name.
Bind = Callable[[Callable[["Hart"], object]], str]


class Instruction(NamedTuple):
    """A word at an address. Register operands are numbered x 0-31 and f 32-63."""

    definition: Definition
    operands: Operands
    word: int
    pc: int

    @property
    def next_pc(self) -> int:
        return self.pc + (4 if self.word & 3 == 3 else 2)

    @property
    def reads(self) -> tuple[int, ...]:
        return tuple(number for name in self.definition.sources if (number := self.operands[name]))

    @property
    def destination(self) -> int:
        """0 if there is none: x0 takes a write and keeps nothing."""
        return self.operands.get(self.definition.destination, 0)

    def expressions(self) -> dict[str, str]:
        """Each operand as translated code reads it. Nothing but numbers comes from the program."""
        texts = {name: register(n) if name in REGISTERS else f"({n:d})" for name, n in self.operands.items()}
        return texts | {"pc": f"{self.pc:d}"}

    def assignment(self, expression: str) -> str:
        return f"{register(self.destination)} = ({expression}) & {ALL}" if self.destination else expression


def register(number: int) -> str:
    if number >= FIRST_F:
        return f"f[{number - FIRST_F:d}]"
    return f"x[{number:d}]" if number else "(0)"
