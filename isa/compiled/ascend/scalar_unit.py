"""The scalar unit of an Ascend core, for which a RISC-V hart with no vector unit stands in."""

from collections.abc import Callable
from typing import Any

from ....emulator.core import BATCH, Core
from ....emulator.events import Stretch
from ....emulator.launch import STEP_OF_A_STRETCH
from ....emulator.timing.pipes import SCALAR
from ..hart import Hart
from ..image import Image
from ..scalar.blocks import DecodedCode, Step
from ..scalar.registers import SP
from . import loops
from .kernel_memory import KernelMemory
from .variables import KernelVariables


class ScalarUnit(Hart):
    """Only the instructions of the user's own lines are traced and timed. Those of our headers just run."""

    pipe = SCALAR
    memory: KernelMemory

    def __init__(self, core: Core, image: Image, memory: KernelMemory, code: DecodedCode) -> None:
        super().__init__(core, image, memory, code)
        self._emit_stretch = self._emit_if_shown
        self._hidden_stretches = 0

    def shows(self, pc: int) -> bool:
        return self.image.debug.is_users_own(pc) or not self.image.debug.functions

    def is_in_while_loop(self) -> bool:
        return self._holds_for_a_caller(loops.is_in_while_loop)

    def decides_a_while_loop(self) -> bool:
        return self._holds_for_a_caller(loops.may_end_its_loop)

    def _holds_for_a_caller(self, test: Callable[[str, int], bool]) -> bool:
        return any(test(self.image.debug.sources.text_of(site.file), site.line) for _, site in self.call_stack())

    def _emit_if_shown(self, stretch: Stretch, work: Any) -> None:
        if stretch.steps:
            self.core.emit_stretch(stretch, work)
            return
        self._hidden_stretches += 1
        if not self._hidden_stretches % BATCH:  # A loop that shows nothing must still meet the step limit.
            self.core.launch.steps += BATCH // STEP_OF_A_STRETCH
            self.core.end_turn()


class RecordedScalarUnit(ScalarUnit):
    """For a run that records values. The journal hears what hidden code has changed before the next event."""

    def __init__(self, core: Core, image: Image, memory: KernelMemory, code: DecodedCode) -> None:
        super().__init__(core, image, memory, code)
        self._variables: KernelVariables | None = None
        self._recorded: list[int] | None = None
        self._is_behind = False
        self._emit_stretch = self._note_hidden_code

    def call(self, address: int) -> None:
        journal = self.core.journal
        assert journal is not None
        self._variables = KernelVariables(self, journal)
        journal.guest_locals = self._variables.now
        self._recorded = [*self.x, *self.f]
        super().call(address)

    def _note_hidden_code(self, stretch: Stretch, work: Any) -> None:
        self._is_behind = True
        self._emit_if_shown(stretch, work)

    def _execute(self, step: Step) -> int:
        if self._is_behind:
            self._catch_up()
        registers = self.journal
        if not step.is_shown:
            self.journal = None
        try:
            return super()._execute(step)
        finally:
            self.journal = registers
            if step.is_shown:
                self._recorded = [*self.x, *self.f]

    def _catch_up(self) -> None:
        journal, keeper, stack = self.core.journal, self.core.launch.keeper, self.memory.region_at(self.x[SP])
        assert journal and keeper and self.journal and self._variables and self._recorded
        now = [*self.x, *self.f]
        for number, (old, new) in enumerate(zip(self._recorded, now, strict=True)):
            if old != new:
                self.journal.wrote(number, "", by_instruction=False)
        if stack is not None:
            area = journal.area(stack.buffer, self.x[SP] - stack.address, stack.end - self.x[SP])
            keeper.catch_up(keeper.mirrors[area.space], area)
        self._variables.catch_up()
        self._recorded, self._is_behind = now, False
