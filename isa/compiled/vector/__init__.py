"""The vector unit: runs instruction words on a register file, with the definitions in isa/rvv.

A word is decoded and checked once for each vtype under which it runs (decoded.py, rules.py). execution.py then feeds
registers to the row's definition, and destination.py or transfers.py puts the result in place. short_paths.py does so
more directly in the usual case. Each instruction is a step of a block (steps.py), whose events passes.py emits.
"""

from collections import deque
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ....emulator.events import Lanes
from ....emulator.findings import Related
from ....emulator.timing.rvv.work import VectorWork
from ...numerics.accrued_flags import AccruedFlags, ExactOperation
from ...numerics.float_unit import FloatUnit
from ...rvv.encodings import encoding_of
from ...rvv.journaling import note_state
from .configuration import AccessCsr, Configure
from .journal import RegisterSpace
from .operating import Operate
from .registers import RegisterFile
from .rules import extension_not_modelled, why_reserved
from .steps import Report, Setting, VectorStep
from .transfers import Span
from .vtype import Vtype
from .words import Word, disassemble, has_vector_opcode, parse

if TYPE_CHECKING:
    from ..hart import Hart

__all__ = ["VectorUnit", "disassemble"]


_setting_of = lru_cache(maxsize=1 << 12)(Setting)


class _FlagsOfRegisters(AccruedFlags):
    """Operands are views of registers, which will have changed by the time that their flags are worked out."""

    def put_aside(self, operation: ExactOperation, result: np.ndarray, operands: tuple[Any, ...]) -> None:
        copies = [each.copy() if type(each) is np.ndarray else each for each in operands]
        super().put_aside(operation, result, tuple(copies))


class VectorUnit:
    """settings: the one with which the running block began, and each that its instructions have made since.

    spans: what each access has touched, until its event is emitted. They are kept only if the clock `heeds_addresses`.
    """

    def __init__(self, hart: "Hart", heeds_addresses: bool) -> None:
        self.hart = hart
        self.heeds_addresses = heeds_addresses
        self.settings: list[Setting] = []
        self.spans = deque[Span | None](maxlen=None if heeds_addresses else 0)
        self._state = hart.vector_state
        self._state.floats = FloatUnit(_FlagsOfRegisters(), self._state.floats.rounding)
        self.cause_of_vill: Related | None = None
        journal = hart.core.journal
        self.space = journal and RegisterSpace(journal, self.registers)
        if journal is not None:
            note_state(journal, hart.vector_state, already=True)

    @cached_property
    def registers(self) -> RegisterFile:
        return RegisterFile(self.hart.vector_state)

    def decode(self, word: int, pc: int) -> VectorStep | None:
        """None if `word` is no vector instruction, or a reserved one."""
        parsed, encoding = parse(word), encoding_of(word)
        if parsed is None:
            return None
        if encoding is None:
            return (AccessCsr if "csr" in parsed.operands else Configure)(self, parsed, pc)
        return Operate(self, parsed, encoding, pc)

    def setting(self) -> Setting:
        state = self._state
        return _setting_of(state.vtype, state.vl, state.frm, state.vstart)

    def emit(self, report: Report, lanes: Lanes | None = None) -> None:
        operation, work, details, self.hart.pc, is_access = report
        if is_access and self.heeds_addresses:
            work = tuple.__new__(VectorWork, (*work[:4], self.spans.popleft()))  # Twice as quick as the class's own.
        self.hart.core.emit(operation, work, details, lanes)

    def refuse(self, word: Word, rule: str, help: str, related: tuple[Related, ...] = ()) -> NoReturn:
        vtype = Vtype.of(self.hart.vector_state.vtype)
        note = "" if vtype is None else f"\nvtype is {vtype}"
        self.hart.core.fail("illegal-instruction", f"`{word}` is illegal: {rule}{note}", help, related=related)

    def refuse_if_reserved(self, word: int) -> None:
        """For a word that `decode` does not take."""
        if not has_vector_opcode(word):
            return
        if extension := extension_not_modelled(word):
            message = f"the instruction {word:#010x} belongs to {extension}, which Lanescope does not model"
            self.hart.core.fail("unsupported", message, "build without that extension")
        self.hart.core.fail(
            "illegal-instruction", f"the vector instruction {word:#010x} is reserved: {why_reserved(word)}"
        )
