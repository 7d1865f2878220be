"""The instructions that set vl and vtype (6), and those that reach the vector CSRs."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from ....emulator.findings import Related
from ....emulator.timing.rvv.work import CONFIGURE, SET_TYPE, VectorWork
from ...rvv.csrs import read_csr, write_csr
from ...rvv.journaling import note_state
from ...rvv.state import VILL
from .recording import fixed_details, operation_of
from .steps import SETTINGS_REMEMBERED, Report, Setting, VectorStep
from .vtype import Vtype
from .words import Word

if TYPE_CHECKING:
    from . import VectorUnit

_READ_ONLY = ("vl", "vtype", "vlenb")


@lru_cache(maxsize=256)
def _ratio_of(bits: int) -> int | None:
    """SEW / LMUL, or None for a vtype that sets vill."""
    vtype = Vtype.of(bits)
    return vtype.ratio if vtype is not None and vtype.is_supported else None


class _OnScalars(VectorStep):
    """An instruction whose operands and result are x registers."""

    def __init__(self, unit: "VectorUnit", word: Word, pc: int, *varying: str) -> None:
        super().__init__(unit, word, pc, changes_setting=True)
        self._hart, self._state = unit.hart, unit.hart.vector_state
        self._rd, self._rs1 = word.field("rd"), word.field("rs1")
        self._is_immediate = "uimm" in word.operands
        computes_vl = word.name.startswith("vset") and not self._is_immediate and bool(self.reads or self._rd)
        self._work = VectorWork(CONFIGURE if computes_vl else SET_TYPE, 0, self.reads, (self._rd,) if self._rd else ())
        self._operation = operation_of(word, "scalar", {}, *varying)
        self._details = fixed_details(word, pc)

    def report(self, before: Setting, after: Setting) -> Report:
        return Report(self._operation, self._work, self._details, self.pc)

    def _source(self, use: str) -> int:
        return self._rs1 if self._is_immediate else self._use("rs1", use)

    def _use(self, field: str, use: str) -> int:
        number = self.word.field(field)
        if self._hart.journal is not None and number:
            self._hart.journal.read(field, number)
        return self._hart.use(number, use)

    def _finish(self, result: int) -> Setting:
        self._hart.write(self._rd, result)
        if (journal := self._hart.core.journal) is not None:
            note_state(journal, self._state)
        return self.unit.setting()


class Configure(_OnScalars):
    def __init__(self, unit: "VectorUnit", word: Word, pc: int) -> None:
        super().__init__(unit, word, pc, "vl")
        self._vtype = None if word.name == "vsetvl" else word.immediate_vtype

    def report(self, before: Setting, after: Setting) -> Report:
        return Report(self._operation, self._work, (*self._details, after.vl), self.pc)

    def path_under(self, setting: Setting) -> Callable[[], Setting]:
        """Remembers what `run` made of each request. Those of twice VLMAX or more are all alike (6.3)."""
        if self._vtype is None or (ratio := _ratio_of(self._vtype)) is None or setting.vstart:
            return self.run
        state, x, rd, granted = self._state, self._hart.x, self._rd, dict[int, Setting]()
        source, plenty = 0 if self._is_immediate else self._rs1, 2 * state.vlen // ratio

        def path() -> Setting:
            request = x[source] if x[source] < plenty else plenty
            after = granted.get(request)
            if after is None:
                after = self.run()
                if after.vtype != VILL and len(granted) < SETTINGS_REMEMBERED:
                    granted[request] = after
                return after
            state.vtype, state.vl = after.vtype, after.vl
            if rd:
                x[rd] = after.vl
            return after

        return path

    def run(self) -> Setting:
        state, self._hart.pc = self._state, self.pc
        vtype = self._use("rs2", "decide vtype") if self._vtype is None else self._vtype
        ratio = _ratio_of(vtype)
        if ratio is None:
            fields = Vtype.of(vtype)
            reason = f"{fields.shape}, but SEW / LMUL may be at most 64" if fields else f"the reserved vtype {vtype:#x}"
            self._set_vill(f"asked for {reason} (3.4.2, 6.1)")
        elif self._rs1 or self._is_immediate:
            state.vtype, state.vl = vtype, state.grant(self._source("decide vl"), state.vlen // ratio)
        elif self._rd:
            state.vtype, state.vl = vtype, state.vlen // ratio
        elif ratio == _ratio_of(state.vtype):
            state.vtype = vtype
        else:
            change = "there is no valid vl to keep" if state.vtype == VILL else "the new SEW / LMUL changes VLMAX"
            self._set_vill(f"has rd = rs1 = zero to keep vl, but {change} (6.2)")
        state.vstart = 0
        return self._finish(state.vl)

    def _set_vill(self, reason: str) -> None:
        self._state.vtype, self._state.vl = VILL, 0
        self.unit.cause_of_vill = Related.at(self._hart.core.site(), f"this {self.word.name} {reason}")


class AccessCsr(_OnScalars):
    def run(self) -> Setting:
        self._hart.pc = self.pc
        name, kind = self.word.operands["csr"], self.word.name.removesuffix("i")
        old = read_csr(self._state, name)
        if kind == "csrrw" or self._rs1:
            if name in _READ_ONLY:
                self.unit.refuse(self.word, f"{name} is read-only (3)", "vl and vtype are set by vsetvli")
            given = self._source(f"are written to {name}")
            new = given if kind == "csrrw" else old | given if kind == "csrrs" else old & ~given
            if name == "vstart":
                self._state.vstart = new % self._state.vlen
            else:
                write_csr(self._state, name, new)
        return self._finish(old)
