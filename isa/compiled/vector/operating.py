"""The step for a row of the table in isa/rvv. It is decoded and checked once for each vtype under which it runs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ....emulator.events import Lanes
from ...rvv.encodings import Encoding
from .decoded import Decoded
from .execution import Execution
from .rules import IllegalError
from .short_paths import short_path
from .steps import Report, Setting, VectorStep
from .vtype import Vtype
from .words import Word

if TYPE_CHECKING:
    from . import VectorUnit


class Operate(VectorStep):
    def __init__(self, unit: "VectorUnit", word: Word, encoding: Encoding, pc: int) -> None:
        super().__init__(unit, word, pc, changes_setting="new_vl" in encoding.example.form.operands)
        self._encoding = encoding
        self._hart, self._state = unit.hart, unit.hart.vector_state
        self._by_vtype: dict[int, Execution] = {}
        self._lanes: Lanes | None = None

    def run(self) -> Setting | None:
        execution = self._execution()
        try:
            self._lanes = execution.run()
        except IllegalError as error:
            self.unit.refuse(self.word, *error.args)
        return self.unit.setting() if self.changes_setting else None

    def path_under(self, setting: Setting) -> Callable[[], Any]:
        return short_path(self._execution(), setting, self.run) or self.run

    def report(self, before: Setting, after: Setting) -> Report:
        execution = self._by_vtype[before.vtype]
        return execution.recorder.report(execution.fixed_vl or before.vl)

    def lanes(self) -> Lanes | None:
        return self._lanes

    def _execution(self) -> Execution:
        self._hart.pc = self.pc
        return self._by_vtype.get(self._state.vtype) or self._prepare()

    def _prepare(self) -> Execution:
        unit, word = self.unit, self.word
        vtype, row = Vtype.of(self._state.vtype), self._encoding.example.instruction
        if vtype is None and (row.has_intrinsic or not row.moves_memory):
            if unit.cause_of_vill is None:
                unit.refuse(word, "vtype has vill set, since no vsetvli has run yet (3.4.4)", "put a vsetvli before it")
            unit.refuse(word, "vtype has vill set (3.4.4)", "correct that instruction", (unit.cause_of_vill,))
        try:
            decoded = Decoded(self._hart, unit.registers, word, self._encoding, vtype)
        except IllegalError as error:
            unit.refuse(word, *error.args)
        execution = self._by_vtype[self._state.vtype] = Execution(decoded, self.pc, unit.space, unit.spans.append)
        return execution
