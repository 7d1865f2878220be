"""Python's operators on a tensor. Each is a finding: C++ has none, and `tensor[i]` looks like an element."""

from collections.abc import Callable
from typing import Any, NoReturn

from ....emulator.core import fail

__all__ = []


def _refused(what: str, on_tensors: str = "") -> Callable[..., Any]:
    def method(tensor: object, *_: Any) -> NoReturn:
        message = (
            f"a {type(tensor).__name__} cannot be {what}\ntensor[i] is the tensor from element i on, not an element"
        )
        fail("bad-argument", message, f"use tensor.GetValue(i) for one element{on_tensors and ', or '}{on_tensors}")

    return method


def _arithmetic(sign: str, call: str = "") -> Callable[..., Any]:
    return _refused(f"an operand of {sign}", call and f"{call} for many")


class NoOperators:
    __slots__ = ()

    __bool__ = _refused("true or false", "`is None` to test a variable")
    __float__ = __int__ = __index__ = __complex__ = __round__ = __trunc__ = _refused("used as a number")
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refused("compared", "Compare(dst, a, b, mode, count)")
    __hash__ = object.__hash__

    __add__ = __radd__ = _arithmetic("+", "Add(dst, a, b, count) or Adds")
    __sub__ = __rsub__ = _arithmetic("-", "Sub(dst, a, b, count) or Adds")
    __mul__ = __rmul__ = _arithmetic("*", "Mul(dst, a, b, count) or Muls")
    __truediv__ = __rtruediv__ = _arithmetic("/", "Div(dst, a, b, count) or Muls")
    __floordiv__ = __rfloordiv__ = _arithmetic("//")
    __mod__ = __rmod__ = _arithmetic("%")
    __divmod__ = __rdivmod__ = _arithmetic("divmod")
    __pow__ = __rpow__ = _arithmetic("**", "Power(dst, a, b, count)")
    __and__ = __rand__ = _arithmetic("&", "And(dst, a, b, count)")
    __or__ = __ror__ = _arithmetic("|", "Or(dst, a, b, count)")
    __xor__ = __rxor__ = _arithmetic("^")
    __lshift__ = __rlshift__ = _arithmetic("<<", "ShiftLeft(dst, a, bits, count)")
    __rshift__ = __rrshift__ = _arithmetic(">>", "ShiftRight(dst, a, bits, count)")
    __neg__ = _arithmetic("-", "Muls(dst, a, -1, count)")
    __pos__ = _arithmetic("+")
    __abs__ = _arithmetic("abs", "Abs(dst, a, count)")
    __invert__ = _arithmetic("~", "Not(dst, a, count)")
