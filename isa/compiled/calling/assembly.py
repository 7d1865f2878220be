"""The rules of a call that a compiler would have kept, checked for a function that has no signature."""

from collections.abc import Iterator, Mapping

from ....emulator.timing.rvv.work import FIRST_F
from ....emulator.undefined import Origin
from ..hart import Hart
from ..image import Image
from ..scalar.arithmetic import ALL
from ..scalar.decoding import decode
from ..scalar.integer_forms import Jump
from ..scalar.registers import A0, NAMES, SP
from ..vector.vtype import Vtype
from ..vector.words import parse
from .arguments import ArgumentError

_SAVED = [number for number, name in enumerate(NAMES) if name.removeprefix("f")[0] == "s" and number != SP]
# a0 is left out, since a function that returns nothing cannot be told from one that forgot to.
_SCRATCH = [
    number for number, name in enumerate(NAMES) if name.removeprefix("f")[0] in "at" and name != "tp" and number != A0
]
_CALLERS_VALUE = 0x5A5A_5A5A_5A5A_5A00
_LONGEST_SCAN = 1000
_FORMATS = {"h": 16, "s": 32, "w": 32, "d": 64}  # A mnemonic ends with that of its source.
_STORES = {"fsh": 16, "fsw": 32}
_WHOLE_COPIES = ("fsgnj.d", "fmv.x.d")  # Like fsd, they suit a float of any width.


def check_float_widths(image: Image, address: int, floats: Mapping[int, tuple[str, int]]) -> None:
    """`floats` has the name and width of the argument in each register. Read at another width, it would be a NaN."""
    unread = dict(floats)
    for instruction, reads, written in _opening(image, address) if floats else ():
        for number, bits in reads.items():
            name, given = unread.pop(number, ("", bits))
            if given != bits:
                raise ArgumentError(
                    f"`{name}` is a float{given}, but {instruction} reads {NAMES[number]} as a float{bits}; "
                    f"pass np.float{bits}(value)"
                )
        unread.pop(written, None)
        if not unread:
            return


def _opening(image: Image, pc: int) -> Iterator[tuple[str, dict[int, int], int]]:
    """Up to the first jump, with no branch taken: each name, the width of each float read, and the register written."""
    sew = 0
    for _ in range(_LONGEST_SCAN):
        word = int.from_bytes(image.code_at(pc, 4), "little")
        word &= 0xFFFF_FFFF if word & 3 == 3 else 0xFFFF
        if word & 3 == 3 and (vector := parse(word)):
            if vector.name.startswith("vset"):
                vtype = Vtype.of(vector.immediate_vtype) if "vtype" in vector.operands else None
                sew = vtype.sew if vtype else 0
            fields = {field: NAMES.index(text) for field, text in vector.operands.items() if field[0] == "f"}
            written = fields.pop("fd", 0)
            yield vector.name, dict.fromkeys(fields.values(), sew) if sew else {}, written
            pc += 4
        elif (scalar := decode(word, pc)) and not isinstance(scalar.definition, Jump):
            name = scalar.definition.name
            bits = _STORES.get(name) or _FORMATS.get(name.rpartition(".")[2])
            floats = [number for number in scalar.reads if number >= FIRST_F and name not in _WHOLE_COPIES]
            yield name, dict.fromkeys(floats, bits) if bits else {}, scalar.destination
            pc = scalar.next_pc
        else:
            return


def fill_other_registers(hart: Hart, arguments: set[int | None]) -> None:
    """As a real caller would leave them: nothing to rely on, and values of its own that it wants back."""
    help = "set the register first, or pass one more argument"
    unset = Origin("unwritten-data", (), help, "they come from a register that held no argument and was never set")
    for number in _SCRATCH:
        if number not in arguments:
            hart.write(number, 0, {unset: ALL})
    for number in _SAVED:
        hart.write(number, _CALLERS_VALUE + number)


def saved_registers(hart: Hart) -> dict[int, int]:
    return {number: hart.read(number)[0] for number in (SP, *_SAVED)}


def check_restored(hart: Hart, name: str, before: dict[int, int]) -> None:
    if changed := [NAMES[number] for number, value in saved_registers(hart).items() if value != before[number]]:
        help = "a function must restore sp, s0-s11 and fs0-fs11; save them on the stack, or use t and ft registers"
        hart.core.report("sticky-state", f"`{name}` returns with its caller's {', '.join(changed)} changed", help)
