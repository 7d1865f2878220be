"""One word under one vtype: its row of the table, its registers, and the proof that it is legal."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ....emulator.timing.rvv.work import FIRST_F
from ...numerics.rounding import Rounding
from ...rvv.encodings import Encoding
from ...rvv.prototypes import Prototype
from ...rvv.shapes import reducing
from ...rvv.table import M
from ...rvv.types import SIZE, CType, PointerType, VectorType, mask_type
from .registers import Group, RegisterFile
from .rules import IllegalError, Operand, check_registers, check_source_widths, prototype_under
from .scalars import ScalarOperand, immediate
from .vtype import Vtype
from .words import Word

if TYPE_CHECKING:
    from ..hart import Hart

_ASSEMBLY_SUFFIXES = (".s", ".asm")


class Input(NamedTuple):
    """An operand of the definition. `parameter` is its name in the row, and `field` its name in the word."""

    parameter: str
    field: str
    read: Callable[[], Any]
    group: Group | None = None
    scalar: ScalarOperand | None = None


class Decoded:
    """Raises `IllegalError`. `vtype` is None under vill, which only whole-register loads and stores get past."""

    def __init__(self, hart: "Hart", file: RegisterFile, word: Word, encoding: Encoding, vtype: Vtype | None) -> None:
        self.hart = hart
        self.word = word
        self.encoding = encoding
        self.vtype = vtype
        self.file = file
        self.site = hart.core.site()
        self.in_assembly = self.site.file.lower().endswith(_ASSEMBLY_SUFFIXES)
        prototype = encoding.example
        self.on_whole_registers = not prototype.instruction.has_intrinsic
        if not self.on_whole_registers:
            assert vtype is not None
            prototype = prototype_under(encoding, vtype)
        if missing := prototype.extensions - hart.vector_state.extensions:
            names, chip = " and ".join(sorted(map(str.capitalize, missing))), hart.core.launch.chip.name
            help = 'the generic chip "rvv" has every extension that Lanescope models'
            raise IllegalError(f"it needs {names}, which {chip} does not have", help)

        # The C intrinsic has an operand for the new vl, which the instruction keeps in the CSR.
        operands = tuple(each for each in prototype.operands if each[0] != "new_vl")
        masked = encoding.is_masked(word.bits)
        self.prototype = prototype._replace(operands=operands, policy=M if masked else prototype.policy)
        fields = _source_fields(encoding, prototype)
        sources = [
            Operand(field, word.field(field), c_type)
            for field, (_, c_type) in zip(fields, operands, strict=True)
            if isinstance(c_type, VectorType)
        ]
        sources += [Operand("v0", 0, mask_type(prototype.base.ratio))] if masked else []
        result = prototype.result
        written = Operand("vd", word.field("vd"), result) if isinstance(result, VectorType) else None
        check_registers(prototype, written, sources)
        # Clang and GCC break this rule for valid C, so the author of C cannot keep it. Their code is run as meant.
        if self.in_assembly:
            check_source_widths(sources)

        self.mask = Group(file, 0, mask_type(prototype.base.ratio)) if masked else None
        self.inputs = [self._input(field, *operand) for field, operand in zip(fields, operands, strict=True)]
        self.destination = written and Group(file, written.first, written.type)
        is_move = self.on_whole_registers and not prototype.instruction.moves_memory
        self.copied = self.inputs[0].group if is_move else None
        self.scalar_destination = {"rd": word.field("rd"), "fd": FIRST_F + word.field("fd")}.get(encoding.syntax[0])
        self.writes_one_lane = prototype.instruction.shape is reducing or prototype.form.name in ("s_x", "s_f")
        self.mixes_widths = written is not None and any(
            written.overlaps(each) and written.type.sew != each.type.sew for each in sources
        )
        # A mask's tail is always agnostic, and so is a destination that overlaps a source of another width (5.2).
        self.keeps_tail = self.keeps_masked = False
        if vtype is not None and written is not None and not self.mixes_widths and not self.on_whole_registers:
            self.keeps_tail, self.keeps_masked = vtype.keeps_tail and not written.type.is_mask, vtype.keeps_masked

    def loses_policy(self, policy: str) -> bool:
        """Whether vtype asks for `tu` or `mu` in vain."""
        return self.mixes_widths and self.vtype is not None and policy in self.vtype.policies

    def check_rounding_mode(self) -> None:
        if (frm := self.hart.vector_state.frm) > Rounding.NEAREST_AWAY:
            rule = f"frm is {frm}, which is reserved, even for a float instruction that does not round (10.1)"
            raise IllegalError(rule, "write a rounding mode from 0 to 4 to frm")

    def check_vstart(self) -> None:
        """For a vstart that is not 0."""
        vstart, base, help = self.hart.vector_state.vstart, self.prototype.base, "leave the first lanes out with a mask"
        if not self.prototype.instruction.moves_memory:
            raise IllegalError(f"vstart is {vstart}, and only loads and stores are sure to run from there (3.7)", help)
        if base.is_mask:
            self.hart.core.fail("unsupported", f"Lanescope does not model {self.word.name} with vstart = {vstart}")
        if vstart >= (vlmax := self.file.vlen // base.ratio):
            raise IllegalError(f"vstart is {vstart}, but the last lane is {vlmax - 1} (3.7)", help)

    def _input(self, field: str, parameter: str, c_type: CType) -> Input:
        number, hart = self.word.field(field), self.hart
        if isinstance(c_type, VectorType):
            if self.word.name == "vsm.v":  # It stores whole bytes, even where VLMAX is below 8.
                c_type = mask_type(min(c_type.ratio, 8))
            group = Group(self.file, number, c_type)
            return Input(parameter, field, group.lanes, group)
        if isinstance(c_type, PointerType):
            return Input(parameter, field, lambda: hart.x[number], scalar=ScalarOperand(hart, number, SIZE))
        if field in ("imm", "uimm"):
            constant = immediate(number, c_type)
            return Input(parameter, field, lambda: constant)
        scalar = ScalarOperand(hart, number + FIRST_F * c_type.is_float, c_type)
        return Input(parameter, field, scalar.read, scalar=scalar)


def _source_fields(encoding: Encoding, prototype: Prototype) -> tuple[str, ...]:
    """The field of each of the row's operands. Assembly has them in the same order, but for the first."""
    first, *rest = encoding.syntax
    if first == "vs3":
        return (*rest, first)
    return encoding.syntax if "vd" in prototype.form.operands else tuple(rest)
