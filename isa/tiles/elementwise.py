"""Element-wise operations. Tensors broadcast as in NumPy, and a number takes the type of the tensor beside it."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import ascendc as asc
from .arguments import FLOATS, INTEGERS, NUMBERS, TYPES, element_type, is_integer, refuse, scalar
from .lowering.lanes import FLOAT32, INT32, Lanes, Operand, select
from .lowering.remainder import floor_rem
from .lowering.widths import BOOL, convert, in_wide_lanes, truth, wide_type
from .program.block import Block
from .program.graph import Map, Node
from .tensors import Tensor, node_of, require_tensor, tensor_of
from .windows import Shape, five_axes

Value = Tensor | int | float | np.generic
Formula = Callable[..., Lanes]

# The chip's arithmetic calls take these as they are.
_NATIVE = ("float32", "float16", *INTEGERS)
_RELATIONS = {"<": "LT", "<=": "LE", ">": "GT", ">=": "GE", "==": "EQ", "!=": "NE"}


def Add(a: Value, b: Value) -> Tensor:
    """a + b. Integers wrap around."""
    return _arithmetic("Add", NUMBERS, operator.add, a, b)


def Sub(a: Value, b: Value) -> Tensor:
    """a - b"""
    return _arithmetic("Sub", NUMBERS, operator.sub, a, b)


def Mul(a: Value, b: Value) -> Tensor:
    """a * b"""
    return _arithmetic("Mul", NUMBERS, operator.mul, a, b)


def Div(a: Value, b: Value) -> Tensor:
    """a / b, for floats"""
    return _arithmetic("Div", FLOATS, operator.truediv, a, b)


def Remainder(a: Value, b: Value) -> Tensor:
    """a % b, exactly as `np.remainder`: with the sign of b. A zero b gives NaN, or 0 for integers."""
    return _arithmetic("Remainder", NUMBERS, floor_rem, a, b, native=())


def Maximum(a: Value, b: Value) -> Tensor:
    """The larger of a and b, or NaN if either is"""
    return _arithmetic("Maximum", NUMBERS, Lanes.maximum, a, b)


def Minimum(a: Value, b: Value) -> Tensor:
    """The smaller of a and b, or NaN if either is"""
    return _arithmetic("Minimum", NUMBERS, Lanes.minimum, a, b)


def Neg(a: Tensor) -> Tensor:
    """-a"""
    return _arithmetic("Neg", NUMBERS, Lanes.__neg__, a)


def Abs(a: Tensor) -> Tensor:
    """|a|"""
    return _arithmetic("Abs", NUMBERS, Lanes.__abs__, a)


def Sqrt(a: Tensor) -> Tensor:
    """The square root of a"""
    return _arithmetic("Sqrt", FLOATS, lambda a: a.through(asc.Sqrt), a)


def Exp(a: Tensor) -> Tensor:
    """e to the power of a"""
    return _arithmetic("Exp", FLOATS, lambda a: a.through(asc.Exp), a)


def Log(a: Tensor) -> Tensor:
    """The natural logarithm of a"""
    return _arithmetic("Log", FLOATS, lambda a: a.through(asc.Ln), a)


def LogicalAnd(a: Value, b: Value) -> Tensor:
    """Whether both are true"""
    return _arithmetic("LogicalAnd", ["bool"], Lanes.minimum, a, b)


def LogicalOr(a: Value, b: Value) -> Tensor:
    """Whether either is true"""
    return _arithmetic("LogicalOr", ["bool"], Lanes.maximum, a, b)


def LogicalNot(a: Tensor) -> Tensor:
    """Whether a is false"""
    return _arithmetic("LogicalNot", ["bool"], lambda a: -a + 1, a)


def Cast(a: Tensor, dtype: DTypeLike) -> Tensor:
    """a as another type. Floats round to nearest even. To an integer, fractions are dropped and the rest saturates."""
    target = element_type("Cast", dtype)
    formula = _widened(lambda a: convert(a, target), target)
    return _result("Cast", target, formula, [require_tensor("Cast", "the operand", a)])


def Compare(a: Value, b: Value, relation: str) -> Tensor:
    """A bool tensor: whether a is "<", "<=", ">", ">=", "==" or "!=" b. With NaN, only "!=" holds."""
    if not isinstance(relation, str) or relation not in _RELATIONS:
        refuse("Compare", f"relation must be one of {', '.join(map(repr, _RELATIONS))}, not {relation!r}")
    mode = asc.CMPMODE[_RELATIONS[relation]]
    _, operands = _typed("Compare", TYPES, [a, b])
    formula = _widened(_lanes_first(lambda a, b: _holds(a, b, mode)), BOOL)
    return _result("Compare", BOOL, formula, operands)


def Where(condition: Tensor, a: Value, b: Value) -> Tensor:
    """a where the bool `condition` is true, and b elsewhere. Two integers give int32, and other numbers float32."""
    element_type("Where (the condition)", require_tensor("Where", "condition", condition).dtype, ["bool"])
    dtype, choices = _typed("Where", TYPES, [a, b], INT32 if is_integer(a) and is_integer(b) else FLOAT32)

    def choose(condition: Lanes, a: Operand, b: Operand) -> Lanes:
        chosen = a if isinstance(a, Lanes) else Lanes.full(condition.unit, wide_type(dtype), condition.count, a)
        return select(condition.compare(asc.CMPMODE.GT, 0), chosen, b)

    return _result("Where", dtype, _widened(choose, dtype), [condition, *choices])


def _holds(a: Lanes, b: Operand, mode: asc.CMPMODE) -> Lanes:
    modes = asc.CMPMODE
    if mode in (modes.EQ, modes.NE):
        # The chip's own NE is false for NaN.
        return truth(a.compare(modes.EQ, b), a.count, negated=mode is modes.NE)
    if a.dtype == FLOAT32:
        return truth(a.compare(mode, b), a.count)
    # The chip compares integers only for equality: a <= b if a is their minimum.
    extreme = a.minimum(b) if mode in (modes.LE, modes.GT) else a.maximum(b)
    return truth(extreme.compare(modes.EQ, a), a.count, negated=mode in (modes.LT, modes.GT))


def _arithmetic(
    name: str, types: Sequence[str], formula: Formula, *values: Value, native: Sequence[str] = _NATIVE
) -> Tensor:
    dtype, operands = _typed(name, types, values)
    formula = _lanes_first(formula)
    return _result(name, dtype, formula if dtype.name in native else _widened(formula, dtype), operands)


def _lanes_first(formula: Formula) -> Formula:
    """The chip takes a scalar only as the second operand, so one that comes first is spread over lanes."""
    return lambda a, *b: formula(a if isinstance(a, Lanes) else b[0].like(a), *b)


def _widened(formula: Formula, dtype: np.dtype) -> Formula:
    return lambda *operands: in_wide_lanes(formula, operands, dtype)


def _typed(
    name: str, types: Sequence[str], values: Sequence[Value], default: np.dtype | None = None
) -> tuple[np.dtype, list[Any]]:
    """The one type of the tensors among `values`, and the values with each number converted to it."""
    dtypes = [each.dtype for each in values if isinstance(each, Tensor)]
    if len(set(dtypes)) > 1:
        refuse(name, f"the operands must have one type, but are {dtypes[0]} and {dtypes[1]}", "use Cast")
    if not dtypes and default is None:
        require_tensor(name, "an operand", values[0])
    dtype = element_type(name, dtypes[0] if dtypes else default, types)
    return dtype, [each if isinstance(each, Tensor) else scalar(name, each, dtype) for each in values]


def _result(name: str, dtype: np.dtype, formula: Formula, values: list[Any]) -> Tensor:
    block = Block.running(name)
    shape, valid = _broadcast(name, [each for each in values if isinstance(each, Tensor)])
    tile = block.tile_for(name, len(shape))
    operands = [node_of(block, each, tile) if isinstance(each, Tensor) else each for each in values]
    depth = 1 + max(each.depth for each in operands if isinstance(each, Node))
    return tensor_of(Map(name, dtype, valid, operands, depth, formula), shape, tile)


def _broadcast(name: str, tensors: list[Tensor]) -> tuple[Shape, Shape]:
    """The result's shape, and its valid shape in five axes. Only an axis whose `shape` is 1 is repeated."""
    shape, valid = [], []
    shapes, valid_shapes = ([five_axes(getattr(x, key)) for x in tensors] for key in ("shape", "valid_shape"))
    for lengths, valid_lengths in zip(zip(*shapes, strict=True), zip(*valid_shapes, strict=True), strict=True):
        kept = {pair for pair in zip(lengths, valid_lengths, strict=True) if pair[0] != 1} or {(1, 1)}
        if len({length for length, _ in kept}) > 1:
            refuse(name, f"shapes {' and '.join(str(each.shape) for each in tensors)} do not broadcast")
        if len(kept) > 1:
            listed = " and ".join(str(each.valid_shape) for each in tensors)
            refuse(name, f"valid shapes {listed} differ", "give the views the same valid shape")
        [(length, valid_length)] = kept
        shape.append(length)
        valid.append(0 if 0 in valid_lengths else valid_length)
    return tuple(shape[-max(len(each.shape) for each in tensors) :]), tuple(valid)
