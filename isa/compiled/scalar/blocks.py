"""Blocks of instructions: each is translated into one Python function once, and then run many times.

A block starts as a basic block. Once it is hot, it is joined with those that follow it, into a path with side exits.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache, partial
from types import CodeType
from typing import TYPE_CHECKING, Any

from ....emulator.events import Field, Operation, Stretch
from ....emulator.timing.rvv.work import ScalarWork
from ..vector.passes import Passes
from ..vector.steps import VectorStep
from .arithmetic import VOCABULARY
from .decoding import disassemble, operand_text
from .definition import Definition, Instruction, Unusual
from .float_views import Settled
from .integer_forms import Jump
from .quick_floats import HALF

if TYPE_CHECKING:
    from ..hart import Hart

LONGEST_BLOCK = 64
_RUNS_UNTIL_HOT = 500


class Step:
    """A scalar instruction in one run: what the trace and the clock are told, if it `is_shown`, and its translation."""

    def __init__(self, hart: "Hart", instruction: Instruction) -> None:
        definition, operands, word, pc = self.instruction = instruction
        self.is_shown = hart.shows(pc)
        if self.is_shown:
            self.operation = _operation_of(definition, hart.pipe)
            self.site = hart.core.launch.number_of_site(hart.image.site_at(pc))
            texts = (operand_text(name, operands, pc) for name in definition.shown_operands)
            self.details = (pc, disassemble(word, pc), *texts)
        self.timing = definition.timing(instruction)
        self.pc, self.next_pc, self.ends_block = pc, instruction.next_pc, definition.ends_block
        self.reads, self.destination = instruction.reads, instruction.destination
        self.next_address = definition.next_address(instruction)
        self.makers: dict[str, Callable[[Hart], object]] = {}

        def bind(make: Callable[["Hart"], object]) -> str:
            name = f"bound_{pc:x}_{len(self.makers)}"
            self.makers[name] = make
            return name

        self.lines = None if hart.core.keeps_lanes and self.is_shown else definition.translate(instruction, bind)
        if self.lines is not None and isinstance(definition, Jump):
            self.lines += definition.tail_call_lines(hart, instruction)

    @cached_property
    def alone(self) -> tuple[Stretch, ScalarWork]:
        return _as_stretch([self])


AnyStep = Step | VectorStep


class Translation:
    """What a block is on any hart. `code` defines its function, and is None unless every step is translated."""

    def __init__(self, steps: Sequence[AnyStep]) -> None:
        scalars = [step for step in steps if isinstance(step, Step)]
        self.has_vectors = len(scalars) < len(steps)
        self.beginnings = _Beginnings(scalars)
        self.first_use = {
            number: index
            for index, step in reversed(list(enumerate(steps)))
            for number in (*step.reads, step.destination)
            if number
        }
        self.registers = frozenset(self.first_use)
        self.makers = {name: make for step in steps for name, make in step.makers.items()}
        self.step_of_line: list[int] = []
        self.code = self._translate(steps) if steps and steps[0].lines is not None else None

    def _translate(self, steps: Sequence[AnyStep]) -> CodeType:
        body, settled = ["settings[:] = [setting := setting_in_force()]"] * self.has_vectors, Settled()
        for done, step in enumerate(steps, 1):
            body += settled.needed(step.lines or [], step.reads, step.destination)
            next_address = step.next_address
            if done == len(steps):
                body.append(f"return {next_address}, {done}")
            elif next_address != (expected := f"{steps[done].pc:d}"):
                body.append(f"if (pc := {next_address}) != {expected}: return pc, {done}")
            elif isinstance(step, VectorStep) and step.destination:
                body.append(f"if {step.destination} in undefined: return {next_address}, {done}")
            self.step_of_line += [done - 1] * (len(body) - len(self.step_of_line))
        return _compiled("\n    ".join(["def block():", *body]))


class DecodedCode:
    """What is known of a program's code in one run. The harts of a launch share it, so each word is decoded once."""

    def __init__(self) -> None:
        self.steps: dict[int, AnyStep | None] = {}
        self.basic_blocks: dict[int, list[AnyStep]] = {}
        self.translation_of = cache(Translation)
        self.stretch_of = cache(_as_stretch)

    def forget(self) -> None:
        self.steps.clear()
        self.basic_blocks.clear()
        self.translation_of.cache_clear()
        self.stretch_of.cache_clear()


class Block:
    """Steps that run one after another on a hart, unless a branch or jump among them goes elsewhere.

    quick: runs them, and gives the next pc and how many ran. It is None unless they are all translated.
    passes: emits their events if some are vector instructions. Otherwise those are in `beginnings`.
    runs_until_hot: counts down, for the hart. `follower` is where the block last led.
    """

    def __init__(self, hart: "Hart", steps: list[AnyStep], may_grow: bool = True) -> None:
        self.steps = steps
        self.runs_until_hot = _RUNS_UNTIL_HOT if may_grow else 0
        self.follower = 0
        self._hart = hart
        self._translation = translation = hart.code.translation_of(tuple(steps))
        self.beginnings, self.registers = translation.beginnings, translation.registers
        self.passes = Passes(hart.vector, steps) if hart.vector and translation.has_vectors else None
        self._shortened: dict[int, Block] = {}
        self.quick: Callable[[], tuple[int, int]] | None = None
        if translation.code is not None:
            bound: dict[str, Any] = {name: make(hart) for name, make in translation.makers.items()}
            names = hart.names_for_translated_code | bound
            exec(translation.code, names)
            self.quick = names["block"]

    def stopped_at(self, raised: BaseException) -> int:
        """The number of the step that raised. The traceback tells, so translated code need keep no count."""
        frame = raised.__traceback__ and raised.__traceback__.tb_next
        assert frame is not None
        return self._translation.step_of_line[frame.tb_lineno - 2]

    def before_using(self, registers: Iterable[int]) -> "Block":
        """The steps before the first that touches one of these registers."""
        length = min(self._translation.first_use.get(number, LONGEST_BLOCK) for number in registers)
        if length not in self._shortened:
            self._shortened[length] = Block(self._hart, self.steps[:length], may_grow=False)
        return self._shortened[length]

    def grown(self, blocks: "dict[int, Block]") -> "Block":
        """This block and as many as fit of those that last came after it. A loop is unrolled, in whole passes."""
        steps, whole_passes = list(self.steps), 0
        block = blocks.get(self.follower)
        while block is not None and block.quick is not None and len(steps) < LONGEST_BLOCK:
            for step in block.steps:
                if step is steps[0] and len(steps) <= LONGEST_BLOCK:
                    whole_passes = len(steps)
                steps.append(step)
            block = blocks.get(block.follower)
        return Block(self._hart, steps[: whole_passes or _last_join(steps)], may_grow=False)


def _last_join(steps: list[AnyStep]) -> int:
    """A path that ends in the middle of a basic block would start another there, and so on without end."""
    ends = [done for done, step in enumerate(steps[:LONGEST_BLOCK], 1) if step.ends_block]
    return len(steps) if len(steps) <= LONGEST_BLOCK else max(ends, default=LONGEST_BLOCK)


class _Beginnings(dict[int, tuple[Stretch, ScalarWork, int]]):
    """For the first so many steps: their event, their work, and the address of the last."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps

    def __missing__(self, length: int) -> tuple[Stretch, ScalarWork, int]:
        self[length] = (*_as_stretch(self._steps[:length]), self._steps[length - 1].pc)
        return self[length]


def names_for_translated_code(hart: "Hart") -> dict[str, Any]:
    float_bytes = hart.f.cast("B")
    vector = hart.vector and {"settings": hart.vector.settings, "setting_in_force": hart.vector.setting}
    return VOCABULARY | {
        **{"undefined": hart.undefined, **(vector or {})},
        **{"x": hart.x, "f": hart.f, "state": hart.state, "calls": hart.calls, "Unusual": Unusual},
        **{"doubles": float_bytes.cast("d"), "singles": float_bytes.cast("f"), "words": float_bytes.cast("I")},
        **{"shorts": float_bytes.cast("H"), "put_half": partial(HALF.pack_into, float_bytes)},
    }


@lru_cache(maxsize=1 << 14)
def _compiled(source: str) -> CodeType:
    return compile(source, "<translated block>", "exec")


def _as_stretch(steps: Sequence[Step]) -> tuple[Stretch, ScalarWork]:
    shown = [step for step in steps if step.is_shown]
    events = tuple((step.operation, step.site, step.details) for step in shown)
    return Stretch(events), ScalarWork(tuple(step.timing for step in shown))


@cache
def _operation_of(definition: Definition, pipe: str) -> Operation:
    operands = (Field(name, "scalar") for name in definition.shown_operands)
    return Operation(definition.name, pipe, (Field("pc", "bits"), Field("assembly", "setting"), *operands))
