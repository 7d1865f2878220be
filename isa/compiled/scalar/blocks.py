"""Basic blocks: each is decoded and translated into one Python function once, and then run many times."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from types import CodeType
from typing import TYPE_CHECKING, Any

from ....emulator.events import Field, Operation, Stretch
from ....emulator.timing.scoreboard import ScalarStep, ScalarWork
from .arithmetic import VOCABULARY
from .decoding import disassemble, operand_text
from .definition import Definition, Instruction, Unusual

if TYPE_CHECKING:
    from ..hart import Hart

LONGEST_BLOCK = 48


class Step:
    """A scalar instruction in one hart's program: what the trace and the clock are told, and its translation."""

    def __init__(self, hart: "Hart", instruction: Instruction) -> None:
        definition, operands, word, pc = self.instruction = instruction
        self.operation = _operation_of(definition)
        self.site = hart.core.launch.number_of_site(hart.image.site_at(pc))
        texts = (operand_text(name, operands, pc) for name in definition.shown_operands)
        self.details = (pc, disassemble(word, pc), *texts)
        writes = (instruction.destination,) if instruction.destination else ()
        self.timing = ScalarStep(definition.cost, instruction.reads, writes)
        self.bound: dict[str, object] = {}

        def bind(make: Callable[["Hart"], object]) -> str:
            name = f"bound_{pc:x}_{len(self.bound)}"
            self.bound[name] = make(hart)
            return name

        self.lines = definition.translate(instruction, bind)

    @cached_property
    def alone(self) -> tuple[Stretch, ScalarWork]:
        return _as_stretch([self])


class Block:
    """Steps that always run one after another. `quick` runs them all and gives the next pc, if they are translated."""

    def __init__(self, hart: "Hart", steps: list[Step]) -> None:
        self.steps = steps
        self.last_pc = steps[-1].instruction.pc
        self.registers = frozenset(number for step in steps for number in step.timing.reads + step.timing.writes)
        self.stretch, self.work = _as_stretch(steps)
        self._beginnings: dict[int, tuple[Stretch, ScalarWork]] = {}
        self.quick = None if steps[0].lines is None or hart.core.keeps_lanes else self._translate(hart)

    def stopped_at(self, unusual: Unusual) -> int:
        """The number of the step that raised. The traceback tells, so translated code need keep no count."""
        frame = unusual.__traceback__ and unusual.__traceback__.tb_next
        assert frame is not None
        return self._step_of_line[frame.tb_lineno - 2]

    def beginning(self, length: int) -> tuple[Stretch, ScalarWork]:
        if length not in self._beginnings:
            self._beginnings[length] = _as_stretch(self.steps[:length])
        return self._beginnings[length]

    def _translate(self, hart: "Hart") -> Callable[[], int]:
        self._step_of_line = [number for number, step in enumerate(self.steps) for _ in step.lines or ()]
        body = [line for step in self.steps for line in step.lines or ()]
        body.append(f"return {self.steps[-1].instruction.next_pc}")
        names = _names_for_translated_code(hart)
        for step in self.steps:
            names |= step.bound
        exec(_compiled("\n    ".join(["def block():", *body])), names)
        return names["block"]


def _names_for_translated_code(hart: "Hart") -> dict[str, Any]:
    float_bytes = hart.f.cast("B")
    views = {"doubles": float_bytes.cast("d"), "singles": float_bytes.cast("f"), "halves": float_bytes.cast("I")}
    return VOCABULARY | views | {"x": hart.x, "f": hart.f, "state": hart.state, "calls": hart.calls, "Unusual": Unusual}


@lru_cache(maxsize=1 << 14)
def _compiled(source: str) -> CodeType:
    return compile(source, "<translated block>", "exec")


def _as_stretch(steps: Sequence[Step]) -> tuple[Stretch, ScalarWork]:
    events = tuple((step.operation, step.site, step.details) for step in steps)
    return Stretch(events), ScalarWork(tuple(step.timing for step in steps))


@cache
def _operation_of(definition: Definition) -> Operation:
    operands = (Field(name, "scalar") for name in definition.shown_operands)
    return Operation(definition.name, "scalar", (Field("pc", "bits"), Field("assembly", "setting"), *operands))
