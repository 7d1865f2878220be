"""The vector unit: runs instruction words on a register file, with the definitions in isa/rvv.

A word is decoded and checked once for each vtype under which it runs (decoded.py, rules.py). execution.py then feeds
registers to the row's definition, and destination.py or transfers.py puts the result in place.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NoReturn

from ....emulator.findings import Related
from ...rvv.encodings import Encoding, encoding_of
from ...rvv.journaling import note_state
from .configuration import AccessCsr, Configure
from .decoded import Decoded
from .execution import Execution
from .journal import RegisterSpace
from .registers import RegisterFile
from .rules import IllegalError, extension_not_modelled, why_reserved
from .vtype import Vtype
from .words import Word, disassemble, has_vector_opcode, parse

if TYPE_CHECKING:
    from ..hart import Hart

__all__ = ["VectorUnit", "disassemble"]


class VectorUnit:
    def __init__(self, hart: "Hart") -> None:
        self.hart = hart
        self.cause_of_vill: Related | None = None
        journal = hart.core.journal
        self._space = journal and RegisterSpace(journal, self.registers)
        if journal is not None:
            note_state(journal, hart.vector_state, already=True)

    @cached_property
    def registers(self) -> RegisterFile:
        return RegisterFile(self.hart.vector_state)

    def decode(self, word: int, pc: int) -> Callable[[], None] | None:
        """A callable that executes `word` and emits its event, or None if it is no vector instruction."""
        parsed, encoding = parse(word), encoding_of(word)
        if parsed is None:
            return partial(self._refuse_word, word) if has_vector_opcode(word) else None
        if encoding is None:
            return (AccessCsr if "csr" in parsed.operands else Configure)(self, parsed, pc).run
        state, by_vtype = self.hart.vector_state, dict[int, Callable[[], None]]()

        def run() -> None:
            try:
                execute = by_vtype.get(state.vtype)
                if execute is None:
                    execute = by_vtype[state.vtype] = self._prepare(parsed, encoding, pc)
                execute()
            except IllegalError as error:
                self.refuse(parsed, *error.args)

        return run

    def refuse(self, word: Word, rule: str, help: str, related: tuple[Related, ...] = ()) -> NoReturn:
        vtype = Vtype.of(self.hart.vector_state.vtype)
        note = "" if vtype is None else f"\nvtype is {vtype}"
        self.hart.core.fail("illegal-instruction", f"`{word}` is illegal: {rule}{note}", help, related=related)

    def _prepare(self, word: Word, encoding: Encoding, pc: int) -> Callable[[], None]:
        vtype, row = Vtype.of(self.hart.vector_state.vtype), encoding.example.instruction
        if vtype is None and (row.has_intrinsic or not row.moves_memory):
            if self.cause_of_vill is None:
                self.refuse(word, "vtype has vill set, since no vsetvli has run yet (3.4.4)", "put a vsetvli before it")
            self.refuse(word, "vtype has vill set (3.4.4)", "correct that instruction", (self.cause_of_vill,))
        return Execution(Decoded(self.hart, self.registers, word, encoding, vtype), pc, self._space).run

    def _refuse_word(self, word: int) -> NoReturn:
        if extension := extension_not_modelled(word):
            message = f"the instruction {word:#010x} belongs to {extension}, which Lanescope does not model"
            self.hart.core.fail("unsupported", message, "build without that extension")
        self.hart.core.fail(
            "illegal-instruction", f"the vector instruction {word:#010x} is reserved: {why_reserved(word)}"
        )
