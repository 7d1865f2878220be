"""Power, of floats and of integers."""

import math
from typing import Any

from ..calls.arithmetic import Maxs
from ..calls.cast import RoundMode
from ..core.instruction import Instruction
from .formula import SIGN_BIT, Value, at_most, below, exp, is_zero, ln, magnitude_below
from .frame import FLOAT, FLOATS, INT, composite
from .lanewise import add_lanewise_forms

__all__ = ["Power"]

Power = composite(
    "Power",
    "dst = src0 to the power of src1, either of which may be a scalar. Integers wrap",
    inferred="zeros, infinities and NaN go as in C's pow. A negative integer power is 0 unless the base is 1 or -1.",
)


def _power(op: Instruction, base: Any, exponent: Any) -> Value:
    lanes: Value = base if isinstance(base, Value) else exponent
    dtype = op.operands["dstTensor"].dtype
    if not isinstance(base, Value):
        base = lanes.program.constant(op.scalar("src0Scalar", base, dtype), lanes.dtype)
    if not isinstance(exponent, Value):
        exponent = op.scalar("src1Scalar", exponent, dtype)
        if dtype == INT and exponent >= 0:
            return _fixed_power(base, int(exponent))
        exponent = lanes.program.constant(exponent, lanes.dtype)
    return _integer_power(base, exponent) if dtype == INT else _float_power(base, exponent)


def _float_power(base: Value, exponent: Value) -> Value:
    # The result is 1 if either factor is 0, even where the other is infinite or NaN.
    logarithm = ln(abs(base))
    magnitude = exp(exponent * logarithm & ~(is_zero(exponent) | is_zero(logarithm)))

    size = at_most(abs(exponent), 2**24)  # From here on, every float is an even number.
    whole = size.cast(INT, RoundMode.CAST_TRUNC)
    sign = base & (whole & 1) * SIGN_BIT
    is_negative = below(base.view(INT), 0) & magnitude_below(base, math.inf) & ~is_zero(base)
    is_complex = is_negative & ~is_zero(size - whole.cast(FLOAT))
    return magnitude | sign | is_complex  # With every bit set, a float is NaN.


def _integer_power(base: Value, exponent: Value) -> Value:
    """Square and multiply, from the exponent's highest bit down."""
    result, less_one = base.program.constant(1, INT), base - 1
    for bit in reversed(range(31)):
        result = result * result * (at_most(exponent & 1 << bit, 1) * less_one + 1)
    # A negative exponent's low bits have its parity, which is all that 1 and -1 need. Other bases give a fraction.
    small = at_most(base, 2).then(Maxs, -2)
    square = small * small
    is_unit = below(square, 2) & ~below(square, 1)
    return result & (is_unit | ~below(exponent, 0))


def _fixed_power(base: Value, exponent: int) -> Value:
    result = base.program.constant(1, INT)
    for bit in f"{exponent:b}":
        result = result * result * base if bit == "1" else result * result
    return result


for _sources in ("src0Tensor src1Tensor", "src0Tensor src1Scalar", "src0Scalar src1Tensor"):
    add_lanewise_forms(Power, _power, f"dstTensor {_sources} [sharedTmpBuffer] [calCount]", types=(*FLOATS, INT))
