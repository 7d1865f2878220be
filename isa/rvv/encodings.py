"""Which instruction word stands for which row of the table (specification, "Vector Instruction Listing").

Only the opcodes are listed here. The order of operands, the sign of an immediate and whether a mask is allowed all
follow from the row.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .forms import size
from .prototypes import Prototype, rows_of
from .types import MOST_REGISTERS, WIDTHS

OP_V, LOAD_FP, STORE_FP = 0b1010111, 0b0000111, 0b0100111
UNMASKED_BIT, VS2_FIELD = 1 << 25, 0b11111 << 20
WIDTH_CODES: dict[int, int] = dict(zip(WIDTHS, (0b000, 0b101, 0b110, 0b111), strict=True))
# The lowest bit of each five-bit field. `fd` and `fs1` are float registers, and `(rs1)` is an address.
FIELDS = {
    **dict.fromkeys(("vd", "vs3", "rd", "fd"), 7),
    **dict.fromkeys(("vs1", "rs1", "(rs1)", "fs1", "imm", "uimm"), 15),
    **dict.fromkeys(("vs2", "rs2"), 20),
}

# funct6, the mnemonic, and its forms. The three lists are OPI, OPM and OPF.
_INTEGER = """
    000000 vadd vv vx vi;  000010 vsub vv vx;  000011 vrsub vx vi
    000100 vminu vv vx;  000101 vmin vv vx;  000110 vmaxu vv vx;  000111 vmax vv vx
    001001 vand vv vx vi;  001010 vor vv vx vi;  001011 vxor vv vx vi
    001100 vrgather vv vx vi;  001110 vrgatherei16 vv;  001110 vslideup vx vi;  001111 vslidedown vx vi
    010000 vadc vvm vxm vim;  010001 vmadc vvm vxm vim vv vx vi;  010010 vsbc vvm vxm;  010011 vmsbc vvm vxm vv vx
    010111 vmerge vvm vxm vim;  010111 vmv v.v v.x v.i
    011000 vmseq vv vx vi;  011001 vmsne vv vx vi;  011010 vmsltu vv vx;  011011 vmslt vv vx
    011100 vmsleu vv vx vi;  011101 vmsle vv vx vi;  011110 vmsgtu vx vi;  011111 vmsgt vx vi
    100000 vsaddu vv vx vi;  100001 vsadd vv vx vi;  100010 vssubu vv vx;  100011 vssub vv vx
    100101 vsll vv vx vi;  100111 vsmul vv vx
    101000 vsrl vv vx vi;  101001 vsra vv vx vi;  101010 vssrl vv vx vi;  101011 vssra vv vx vi
    101100 vnsrl wv wx wi;  101101 vnsra wv wx wi;  101110 vnclipu wv wx wi;  101111 vnclip wv wx wi
    110000 vwredsumu vs;  110001 vwredsum vs
"""
_MULTIPLY_AND_MASK = """
    000000 vredsum vs;  000001 vredand vs;  000010 vredor vs;  000011 vredxor vs
    000100 vredminu vs;  000101 vredmin vs;  000110 vredmaxu vs;  000111 vredmax vs
    001000 vaaddu vv vx;  001001 vaadd vv vx;  001010 vasubu vv vx;  001011 vasub vv vx
    001110 vslide1up vx;  001111 vslide1down vx;  010000 vmv s.x;  010111 vcompress vm
    011000 vmandn mm;  011001 vmand mm;  011010 vmor mm;  011011 vmxor mm
    011100 vmorn mm;  011101 vmnand mm;  011110 vmnor mm;  011111 vmxnor mm
    100000 vdivu vv vx;  100001 vdiv vv vx;  100010 vremu vv vx;  100011 vrem vv vx
    100100 vmulhu vv vx;  100101 vmul vv vx;  100110 vmulhsu vv vx;  100111 vmulh vv vx
    101001 vmadd vv vx;  101011 vnmsub vv vx;  101101 vmacc vv vx;  101111 vnmsac vv vx
    110000 vwaddu vv vx;  110001 vwadd vv vx;  110010 vwsubu vv vx;  110011 vwsub vv vx
    110100 vwaddu wv wx;  110101 vwadd wv wx;  110110 vwsubu wv wx;  110111 vwsub wv wx
    111000 vwmulu vv vx;  111010 vwmulsu vv vx;  111011 vwmul vv vx
    111100 vwmaccu vv vx;  111101 vwmacc vv vx;  111110 vwmaccus vx;  111111 vwmaccsu vv vx
"""
_FLOAT = """
    000000 vfadd vv vf;  000001 vfredusum vs;  000010 vfsub vv vf;  000011 vfredosum vs
    000100 vfmin vv vf;  000101 vfredmin vs;  000110 vfmax vv vf;  000111 vfredmax vs
    001000 vfsgnj vv vf;  001001 vfsgnjn vv vf;  001010 vfsgnjx vv vf
    001110 vfslide1up vf;  001111 vfslide1down vf;  010000 vfmv s.f;  010111 vfmerge vfm;  010111 vfmv v.f
    011000 vmfeq vv vf;  011001 vmfle vv vf;  011011 vmflt vv vf;  011100 vmfne vv vf
    011101 vmfgt vf;  011111 vmfge vf
    100000 vfdiv vv vf;  100001 vfrdiv vf;  100100 vfmul vv vf;  100111 vfrsub vf
    101000 vfmadd vv vf;  101001 vfnmadd vv vf;  101010 vfmsub vv vf;  101011 vfnmsub vv vf
    101100 vfmacc vv vf;  101101 vfnmacc vv vf;  101110 vfmsac vv vf;  101111 vfnmsac vv vf
    110000 vfwadd vv vf;  110001 vfwredusum vs;  110010 vfwsub vv vf;  110011 vfwredosum vs
    110100 vfwadd wv wf;  110110 vfwsub wv wf;  111000 vfwmul vv vf;  111011 vfwmaccbf16 vv vf
    111100 vfwmacc vv vf;  111101 vfwnmacc vv vf;  111110 vfwmsac vv vf;  111111 vfwnmsac vv vf
"""
# funct3, for each kind of second operand.
_OPI, _OPM, _OPF = {"vs1": 0b000, "imm": 0b011, "rs1": 0b100}, {"vs1": 0b010, "rs1": 0b110}, {"vs1": 1, "fs1": 0b101}
_SECOND_OPERANDS = {"x": "rs1", "i": "imm", "f": "fs1"}

# Instructions with at most one source are told apart by their vs1 field.
_UNARY = {
    (_OPM["vs1"], 0b010000): "00000 vmv.x.s;  10000 vcpop.m;  10001 vfirst.m",
    (_OPM["vs1"], 0b010010): """
        00010 vzext.vf8;  00011 vsext.vf8;  00100 vzext.vf4;  00101 vsext.vf4;  00110 vzext.vf2;  00111 vsext.vf2
    """,
    (_OPM["vs1"], 0b010100): "00001 vmsbf.m;  00010 vmsof.m;  00011 vmsif.m;  10000 viota.m;  10001 vid.v",
    (_OPI["imm"], 0b100111): "00000 vmv1r.v;  00001 vmv2r.v;  00011 vmv4r.v;  00111 vmv8r.v",
    (_OPF["vs1"], 0b010000): "00000 vfmv.f.s",
    (_OPF["vs1"], 0b010010): """
        00000 vfcvt.xu.f.v;  00001 vfcvt.x.f.v;  00010 vfcvt.f.xu.v;  00011 vfcvt.f.x.v
        00110 vfcvt.rtz.xu.f.v;  00111 vfcvt.rtz.x.f.v
        01000 vfwcvt.xu.f.v;  01001 vfwcvt.x.f.v;  01010 vfwcvt.f.xu.v;  01011 vfwcvt.f.x.v
        01100 vfwcvt.f.f.v;  01101 vfwcvtbf16.f.f.v;  01110 vfwcvt.rtz.xu.f.v;  01111 vfwcvt.rtz.x.f.v
        10000 vfncvt.xu.f.w;  10001 vfncvt.x.f.w;  10010 vfncvt.f.xu.w;  10011 vfncvt.f.x.w
        10100 vfncvt.f.f.w;  10101 vfncvt.rod.f.f.w;  10110 vfncvt.rtz.xu.f.w;  10111 vfncvt.rtz.x.f.w
        11101 vfncvtbf16.f.f.w
    """,
    (_OPF["vs1"], 0b010011): "00000 vfsqrt.v;  00100 vfrsqrt7.v;  00101 vfrec7.v;  10000 vfclass.v",
}
_SCALAR_RESULTS = {"vmv.x.s": "rd", "vcpop.m": "rd", "vfirst.m": "rd", "vfmv.f.s": "fd"}
_IMMEDIATE_FORMS = {"_vi": "_vx", "_wi": "_wx", "_vim": "_vxm", "_v_i": "_v_x"}

_FUNCT6_FUNCT3_OPCODE = 0b111111 << 26 | 0b111 << 12 | 0b1111111
_WHOLE_REGISTERS, _MASK_BITS, _FIRST_FAULT = 0b01000, 0b01011, 0b10000  # lumop and sumop (7.2)


class Encoding(NamedTuple):
    """A word is this instruction if its `fixed` bits equal `pattern`. `syntax` names its operands' FIELDS.

    `element_bits` is the width of the data where the word gives it, and 0 where vtype does.
    """

    name: str
    pattern: int
    fixed: int
    syntax: tuple[str, ...]
    element_bits: int = 0

    @property
    def stem(self) -> str:
        return stem_of(self.name)

    @property
    def example(self) -> Prototype:
        """Its row, with the first types that it has."""
        return _example(self.name)

    @property
    def maskable(self) -> bool:
        return not self.fixed & UNMASKED_BIT

    @property
    def is_float(self) -> bool:
        return self.pattern & 0x7F == OP_V and self.pattern >> 12 & 0b111 in _OPF.values()

    def is_masked(self, word: int) -> bool:
        return self.maskable and not word & UNMASKED_BIT


def stem_of(name: str) -> str:
    """The intrinsics' spelling of a mnemonic. They have no immediate forms: a compiler picks one where it can."""
    stem = name.replace(".", "_")
    return next((stem.removesuffix(old) + new for old, new in _IMMEDIATE_FORMS.items() if stem.endswith(old)), stem)


def field_of(word: int, operand: str) -> int:
    if operand == "v0":
        return 0
    value = word >> FIELDS[operand] & 0b11111
    return value - 32 if operand == "imm" and value >= 16 else value


def encoding_of(word: int) -> Encoding | None:
    for fixed, by_pattern in _by_fixed_bits().items():
        if (encoding := by_pattern.get(word & fixed)) is not None:
            return encoding
    return None


@cache
def all_encodings() -> tuple[Encoding, ...]:
    """Every vector instruction but the three that set vl."""
    return (*_binary(), *_unary(), *_loads_and_stores())


@cache
def _by_fixed_bits() -> dict[int, dict[int, Encoding]]:
    table: dict[int, dict[int, Encoding]] = {}
    for encoding in all_encodings():
        table.setdefault(encoding.fixed, {})[encoding.pattern] = encoding
    return table


def _entries(listing: str) -> Iterator[tuple[int, str, list[str]]]:
    for entry in listing.strip().replace("\n", ";").split(";"):
        code, name, *forms = entry.split()
        yield int(code, 2), name, forms


@cache
def _example(name: str) -> Prototype:
    return next(rows_of(stem_of(name)))


def _binary() -> Iterator[Encoding]:
    for listing, funct3 in ((_INTEGER, _OPI), (_MULTIPLY_AND_MASK, _OPM), (_FLOAT, _OPF)):
        for funct6, mnemonic, forms in _entries(listing):
            for form in forms:
                name, second = f"{mnemonic}.{form}", _SECOND_OPERANDS.get(form.replace(".", "")[1], "vs1")
                row = _example(name)
                pattern = funct6 << 26 | funct3[second] << 12 | OP_V
                if second == "imm" and size in row.form.operands.values():
                    second = "uimm"
                sources = [each if each in ("vs2", "v0") else second for each in row.form.operands if each != "vd"]
                yield _arithmetic(name, row, pattern, 0, ("vd", *sources))


def _unary() -> Iterator[Encoding]:
    for (funct3, funct6), listing in _UNARY.items():
        for vs1, name, _ in _entries(listing):
            row = _example(name)
            syntax = (_SCALAR_RESULTS.get(name, "vd"), *["vs2"] * len(row.operands))
            yield _arithmetic(name, row, funct6 << 26 | vs1 << 15 | funct3 << 12 | OP_V, 0b11111 << 15, syntax)


def _arithmetic(name: str, row: Prototype, pattern: int, fixed: int, syntax: tuple[str, ...]) -> Encoding:
    fixed |= _FUNCT6_FUNCT3_OPCODE | (0 if "vs2" in syntax else VS2_FIELD)
    if not any(policy.masked for policy in row.instruction.policies):
        fixed |= UNMASKED_BIT
        pattern |= 0 if "v0" in syntax else UNMASKED_BIT
    return Encoding(name, pattern, fixed, syntax)


def _loads_and_stores() -> Iterator[Encoding]:
    for bits in WIDTHS:
        for count in range(1, MOST_REGISTERS + 1):
            segment = f"seg{count}" if count > 1 else ""
            yield _transfer(f"vl{segment}e{bits}ff", bits, count, umop=_FIRST_FAULT)
            for verb in ("vl", "vs"):
                yield _transfer(f"{verb}{segment}e{bits}", bits, count)
                yield _transfer(f"{verb}ux{segment}ei{bits}", bits, count, mop=0b01, offset="vs2")
                yield _transfer(f"{verb}s{segment}e{bits}", bits, count, mop=0b10, offset="rs2")
                yield _transfer(f"{verb}ox{segment}ei{bits}", bits, count, mop=0b11, offset="vs2")
    for count in (1, 2, 4, 8):
        yield from (_transfer(f"vl{count}re{bits}", bits, count, umop=_WHOLE_REGISTERS) for bits in WIDTHS)
        yield _transfer(f"vs{count}r", 8, count, umop=_WHOLE_REGISTERS)
    yield from (_transfer(name, 8, 1, umop=_MASK_BITS) for name in ("vlm", "vsm"))


def _transfer(mnemonic: str, bits: int, count: int, mop: int = 0, umop: int = 0, offset: str = "") -> Encoding:
    opcode, data = (LOAD_FP, "vd") if mnemonic.startswith("vl") else (STORE_FP, "vs3")
    unmasked = UNMASKED_BIT if umop in (_WHOLE_REGISTERS, _MASK_BITS) else 0
    pattern = (count - 1) << 29 | mop << 26 | unmasked | umop << 20 | WIDTH_CODES[bits] << 12 | opcode
    fixed = _FUNCT6_FUNCT3_OPCODE | unmasked | (0 if offset else VS2_FIELD)
    syntax = (data, "(rs1)", offset) if offset else (data, "(rs1)")
    return Encoding(f"{mnemonic}.v", pattern, fixed, syntax, 0 if offset == "vs2" else bits)
