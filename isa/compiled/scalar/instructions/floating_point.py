"""F, D and Zfh: single, double and half precision. Each has the same instructions, told apart by two bits."""

from typing import NamedTuple

from ..definition import Definition
from ..float_form import Float
from ..flow import bitwise, mixed
from ..integer_forms import Compute
from ..memory_forms import Load, Store


class _Format(NamedTuple):
    """`letter` names it in arithmetic, and `size_letter` in loads, stores and moves."""

    letter: str
    size_letter: str
    code: str
    width_code: str
    bits: int

    @property
    def dtype(self) -> str:
        return f"float{self.bits}"


_FORMATS = (_Format("s", "w", "00", "010", 32), _Format("d", "d", "01", "011", 64), _Format("h", "h", "10", "001", 16))
_INTEGERS = (("w", "00000", "int32"), ("wu", "00001", "uint32"), ("l", "00010", "int64"), ("lu", "00011", "uint64"))


def _arithmetic(of: _Format) -> list[Definition]:
    def row(name: str, encoding: str, meaning: str, summary: str, cost: str = "float") -> Float:
        result = "bool" if " rd " in encoding else of.dtype
        return Float(f"{name}.{of.letter}", encoding.replace("fmt", of.code), meaning, of.dtype, result, summary, cost)

    # fmt: off
    return [
        row("fadd",   "00000 fmt fs2 fs1 rm fd 1010011", "unit.add(fs1, fs2)", "Add."),
        row("fsub",   "00001 fmt fs2 fs1 rm fd 1010011", "unit.subtract(fs1, fs2)", "Subtract."),
        row("fmul",   "00010 fmt fs2 fs1 rm fd 1010011", "unit.multiply(fs1, fs2)", "Multiply."),
        row("fdiv",   "00011 fmt fs2 fs1 rm fd 1010011", "unit.divide(fs1, fs2)", "Divide.", "float_divide"),
        row("fsqrt",  "01011 fmt 00000 fs1 rm fd 1010011", "unit.square_root(fs1)", "Square root.", "float_divide"),

        row("fmadd",  "fs3 fmt fs2 fs1 rm fd 1000011", "unit.multiply_add(fs1, fs2, fs3)",
            "Multiply and add, rounding once.", "multiply_add"),
        row("fmsub",  "fs3 fmt fs2 fs1 rm fd 1000111", "unit.multiply_add(fs1, fs2, -fs3)",
            "Multiply and subtract, rounding once.", "multiply_add"),
        row("fnmsub", "fs3 fmt fs2 fs1 rm fd 1001011", "unit.multiply_add(-fs1, fs2, fs3)",
            "Negate a product and add, rounding once.", "multiply_add"),
        row("fnmadd", "fs3 fmt fs2 fs1 rm fd 1001111", "unit.multiply_add(-fs1, fs2, -fs3)",
            "Negate a product and subtract, rounding once.", "multiply_add"),

        row("fmin",   "00101 fmt fs2 fs1 000 fd 1010011", "unit.minimum(fs1, fs2)", "The lesser. A NaN loses."),
        row("fmax",   "00101 fmt fs2 fs1 001 fd 1010011", "unit.maximum(fs1, fs2)", "The greater. A NaN loses."),
        row("feq",    "10100 fmt fs2 fs1 010 rd 1010011", "unit.equal(fs1, fs2)", "1 if equal. A NaN gives 0."),
        row("flt",    "10100 fmt fs2 fs1 001 rd 1010011", "unit.ordered(lt, fs1, fs2)", "1 if less. A NaN gives 0."),
        row("fle",    "10100 fmt fs2 fs1 000 rd 1010011", "unit.ordered(le, fs1, fs2)",
            "1 if less or equal. A NaN gives 0."),
    ]
    # fmt: on


def _conversions(of: _Format) -> list[Definition]:
    rows: list[Definition] = []
    for letters, code, integer in _INTEGERS:
        # fmt: off
        rows += [
            Float(f"fcvt.{letters}.{of.letter}", f"11000 {of.code} {code} fs1 rm rd 1010011",
                  "unit.to_integer(fs1, result)", of.dtype, integer,
                  "Round to an integer. A value out of range saturates, and a NaN gives the maximum."),
            Float(f"fcvt.{of.letter}.{letters}", f"11010 {of.code} {code} rs1 rm fd 1010011",
                  "unit.to_float(rs1, result)", integer, of.dtype, "Convert an integer."),
        ]
        # fmt: on
    for source in _FORMATS:
        if source is not of:
            name, encoding = f"fcvt.{of.letter}.{source.letter}", f"01000 {of.code} 000{source.code} fs1 rm fd 1010011"
            rows.append(
                Float(name, encoding, "unit.to_float(fs1, result)", source.dtype, of.dtype, "Change precision.")
            )
    return rows


def _on_bits(of: _Format) -> list[Definition]:
    """These raise no flag, and leave a NaN's bits as they are."""
    letter, size, code, width, bits = of
    first, second = f"unbox(fs1, {bits})", f"unbox(fs2, {bits})"
    # fmt: off
    return [
        Load(f"fl{size}", f"imm[11:0] rs1 {width} fd 0000111", of.dtype, "Load a float."),
        Store(f"fs{size}", f"imm[11:5] fs2 rs1 {width} imm[4:0] 0100111", of.dtype, "Store a float."),
        Compute(f"fmv.x.{size}", f"11100 {code} 00000 fs1 000 rd 1010011", f"signed(fs1, {bits})", bitwise,
                "Copy a float's bits to an integer register.", "convert"),
        Compute(f"fmv.{size}.x", f"11110 {code} 00000 rs1 000 fd 1010011", f"box(rs1, {bits})", bitwise,
                "Copy bits from an integer register.", "convert"),
        Compute(f"fclass.{letter}", f"11100 {code} 00000 fs1 001 rd 1010011", f"classify({first}, {bits})", mixed,
                "Set one of ten bits, to say what kind of number or NaN this is.", "convert"),
        Compute(f"fsgnj.{letter}", f"00100 {code} fs2 fs1 000 fd 1010011", f"with_sign({first}, {second}, {bits})",
                bitwise, "Take the sign of fs2. With one register twice, it is a move.", "float"),
        Compute(f"fsgnjn.{letter}", f"00100 {code} fs2 fs1 001 fd 1010011", f"with_sign({first}, ~{second}, {bits})",
                bitwise, "Take the opposite sign to fs2. With one register twice, it negates.", "float"),
        Compute(f"fsgnjx.{letter}", f"00100 {code} fs2 fs1 010 fd 1010011",
                f"with_sign({first}, {first} ^ {second}, {bits})",
                bitwise, "Multiply the signs. With one register twice, it is the absolute value.", "float"),
    ]
    # fmt: on


ROWS = [row for of in _FORMATS for row in _arithmetic(of) + _conversions(of) + _on_bits(of)]
