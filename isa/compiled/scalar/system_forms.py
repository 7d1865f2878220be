"""The forms of instruction that reach outside the registers and memory: CSRs, fences and traps."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...rvv.csrs import read_csr, write_csr
from .definition import Bind, Definition, Instruction
from .registers import CSR_NAMES

if TYPE_CHECKING:
    from ..hart import Hart

_COUNTERS = ("cycle", "time", "instret")
_TIMER_MHZ = 24  # Inferred: the rate is the board's choice, and this is a common one.


class Csr(Definition):
    """Gives a CSR's `old` value, and writes the meaning to it."""

    def __init__(self, name: str, encoding: str, meaning: str, summary: str) -> None:
        syntax = "rd, csr, rs1" if "rs1" in encoding else "rd, csr, imm"
        super().__init__(name, encoding, meaning, summary, "system", syntax)

    def statement(self) -> str:
        return f"rd = old = csr; csr = {self.meaning}"

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        operands = instruction.operands
        name = _name_of_csr(hart, operands["csr"])
        old = _counter(hart, name) if name in _COUNTERS else read_csr(hart.state, name)
        # Setting or clearing the bits of x0, or of a zero immediate, is no write.
        if "old" not in self.meaning or operands.get("rs1") or operands.get("imm"):
            if name in _COUNTERS:
                hart.core.fail("illegal-instruction", f"{self.name} writes `{name}`, which is read-only")
            values = {each: hart.use(operands[each], f"are written to {name}", 0xFF) for each in self.sources}
            write_csr(hart.state, name, self.evaluate(operands | values | {"old": old}))
        hart.write(instruction.destination, old)


def _name_of_csr(hart: "Hart", number: int) -> str:
    if number >> 8 & 3:
        hart.core.fail("illegal-instruction", f"CSR {number:#x} is privileged, and a program runs in user mode")
    if number not in CSR_NAMES:
        help = f"the scalar core has {', '.join(CSR_NAMES.values())}"
        hart.core.fail("unsupported", f"CSR {number:#x} is not modelled", help)
    return CSR_NAMES[number]


def _counter(hart: "Hart", name: str) -> int:
    core = hart.core
    core.drain()
    if name == "instret":
        return core.launch.instructions
    cycles = core.timing.finish_time
    return cycles if name == "cycle" else int(cycles * _TIMER_MHZ / core.launch.chip.clock_mhz)


class Fence(Definition):
    """One hart always sees its own accesses in order."""

    def __init__(self, name: str, encoding: str, summary: str, syntax: str = "") -> None:
        super().__init__(name, encoding, "nothing, on a single hart", summary, "system", syntax)

    def statement(self) -> str:
        return self.meaning

    def translate(self, instruction: Instruction, bind: Bind) -> list[str]:
        return []

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        return


class System(Definition):
    """The meaning is a function of the hart, whose docstring describes it."""

    def __init__(self, name: str, encoding: str, action: Callable[["Hart"], None]) -> None:
        super().__init__(name, encoding, "", action.__doc__ or "", "system")
        self._action = action

    def statement(self) -> str:
        return ""

    def execute(self, hart: "Hart", instruction: Instruction) -> None:
        self._action(hart)
