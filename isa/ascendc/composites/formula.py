"""Arithmetic written as Python expressions, and issued as one basic call for each operator."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..calls.arithmetic import Abs, Add, Adds, Div, Exp, Ln, Maxs, Mins, Mul, Muls, Sub
from ..calls.cast import Cast, RoundMode
from ..calls.duplicate import Duplicate
from ..calls.logic import And, Not, Or
from ..core.table import Call
from ..operands.tensors import LocalTensor
from .frame import FLOAT, INT, step

__all__ = []

SIGN_BIT = -(1 << 31)
_HALFWORD = np.dtype(np.uint16)


class Value:
    """The lanes that step `number` of a program gives, seen as `dtype`. The inputs have negative numbers."""

    __array_ufunc__ = None  # So that a NumPy scalar on the left leaves the operator to this class.

    def __init__(self, program: "Program", number: int, dtype: np.dtype) -> None:
        self.program, self.number, self.dtype = program, number, dtype

    def __add__(self, other: Any) -> "Value":
        return self.then(Add if isinstance(other, Value) else Adds, other)

    def __mul__(self, other: Any) -> "Value":
        return self.then(Mul if isinstance(other, Value) else Muls, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> "Value":
        return self.then(Sub, other) if isinstance(other, Value) else self + -other

    def __rsub__(self, other: Any) -> "Value":
        return -self + other

    def __truediv__(self, other: "Value") -> "Value":
        return self.then(Div, other)

    def __rtruediv__(self, other: Any) -> "Value":
        return self.program.constant(other, self.dtype) / self  # Reciprocal is too coarse on the chip.

    def __neg__(self) -> "Value":
        return self * -1

    def __abs__(self) -> "Value":
        return self.then(Abs)

    def __and__(self, other: "Value | int") -> "Value":
        return self._bitwise(And, other if isinstance(other, Value) else self.program.constant(other, INT))

    def __or__(self, other: "Value") -> "Value":
        return self._bitwise(Or, other)

    def __invert__(self) -> "Value":
        return self._bitwise(Not)

    def then(self, call: Call, *arguments: Any) -> "Value":
        return self.program.add(call, self.dtype, self, *arguments)

    def cast(self, dtype: np.dtype, mode: RoundMode = RoundMode.CAST_NONE) -> "Value":
        return self.program.add(Cast, dtype, self, mode)

    def view(self, dtype: np.dtype) -> "Value":
        return Value(self.program, self.number, dtype)

    def _bitwise(self, call: Call, *others: "Value") -> "Value":
        """On 32-bit lanes, each of which the hardware takes as two of 16 bits."""
        return self.view(_HALFWORD).then(call, *(other.view(_HALFWORD) for other in others)).view(self.dtype)


class Step(NamedTuple):
    call: Call
    dtype: np.dtype
    arguments: tuple[Any, ...]

    @property
    def sources(self) -> set[int]:
        return {each.number for each in self.arguments if isinstance(each, Value)}

    @property
    def widens(self) -> bool:
        """Then it cannot work in place."""
        return self.call is Cast and self.dtype.itemsize > self.arguments[0].dtype.itemsize


class Program:
    """Steps in the order in which Python evaluated them. The last gives the result."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.largest_input: float | None = None

    def add(self, call: Call, dtype: np.dtype, *arguments: Any) -> Value:
        self.steps.append(Step(call, dtype, arguments))
        return Value(self, len(self.steps) - 1, dtype)

    def inputs(self, *dtypes: np.dtype) -> list[Value]:
        return [Value(self, number, dtype) for number, dtype in enumerate(dtypes, -len(dtypes))]

    def constant(self, value: Any, dtype: np.dtype) -> Value:
        return self.add(Duplicate, dtype, value)

    def slots(self) -> list[int]:
        """For each step but the last, the lowest numbered buffer that holds nothing that a later step reads."""
        last_reader = {source: number for number, each in enumerate(self.steps) for source in each.sources}
        slots: list[int] = []
        busy: set[int] = set()
        for number, each in enumerate(self.steps[:-1]):
            done = {slots[source] for source in each.sources if source >= 0 and last_reader[source] == number}
            taken = busy if each.widens else busy - done
            slots.append(min(set(range(len(taken) + 1)) - taken))
            busy = busy - done | {slots[-1]}
        return slots

    def issue(self, places: Sequence[LocalTensor], count: int) -> None:
        """`places[n]` is where the value with number n lies."""
        for (call, dtype, arguments), dst in zip(self.steps, places, strict=False):
            given = [places[a.number].ReinterpretCast(a.dtype) if isinstance(a, Value) else a for a in arguments]
            step(call, dst.ReinterpretCast(dtype), *given, 2 * count if dtype == _HALFWORD else count)


def exp(x: Value) -> Value:
    return x.then(Exp)


def ln(x: Value) -> Value:
    return x.then(Ln)


def at_most(x: Value, limit: float) -> Value:
    return x.then(Mins, limit)


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """By Horner's rule. The constant term comes first."""
    total = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        total = (total + coefficient) * x
    return total + coefficients[0]


# A condition is an int32 with all bits set or none. Unlike Compare and Select, these work on part of a repeat and
# leave the scratch area alone, so a call gets by with a few blocks of temporaries.


def below(integers: Value, limit: int) -> Value:
    return at_most(integers, limit).then(Maxs, limit - 1) - limit


def magnitude_below(x: Value, limit: float) -> Value:
    """Floats with no sign are ordered as their bits are, with NaN last."""
    return below(abs(x).view(INT), int(FLOAT.type(limit).view(INT)))


def is_zero(x: Value) -> Value:
    return below(abs(x).view(INT), 1)


def where(condition: Value, chosen: Value, otherwise: Value) -> Value:
    return chosen & condition | otherwise & ~condition


def undefined_beyond(limit: float, result: Value) -> Value:
    """Note the range that the manual allows the inputs. What the chip gives outside it is unknown."""
    result.program.largest_input = limit
    return result
