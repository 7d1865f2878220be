"""Works out an expression by walking its tree. Only what is listed here can happen: no Python code is ever run."""

import ast
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

import numpy as np

from ...emulator.events import ACTIVE, MASKED, TAIL
from ...emulator.text import did_you_mean
from .formats import ELEMENT_TYPES, element_type
from .syntax import Expression, written
from .values import Described, Elements, Made, Stored, index_into, length_of, moved

_WIDEST_INTEGER = 4096

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_OF_EACH = {"abs": abs, "isnan": np.isnan, "isinf": np.isinf}
_OF_ACTIVE = {"any": np.any, "all": np.all, "sum": np.sum, "min": np.min, "max": np.max}
_STATES = {"active": ACTIVE, "masked": MASKED, "tail": TAIL}
FUNCTIONS = (*_OF_EACH, *_OF_ACTIVE, *_STATES, "undefined", "len")


class Absent(ValueError):
    """A name means nothing at this point of the run, though it may at another."""


class Names(Protocol):
    def look_up(self, name: str) -> Any: ...

    def read(self, reference: Made | Stored) -> Elements: ...

    def pointer_to(self, address: int) -> Stored: ...


class Evaluator:
    def __init__(self, names: Names) -> None:
        self._names = names

    def evaluate(self, expression: Expression) -> Any:
        """A number, a word, a list, or one of the kinds in `values`."""
        with np.errstate(all="ignore"):
            return self._value(expression.tree)

    def holds(self, expression: Expression) -> bool:
        """Lanes count as true if an active one is."""
        return self._is_true(self.evaluate(expression))

    def pointer(self, expression: Expression) -> Stored:
        with np.errstate(all="ignore"):
            return self._pointer(expression.tree)

    def _pointer(self, node: ast.expr) -> Stored:
        value = self._indexable(node)
        if not isinstance(value, Stored):
            raise ValueError(f"`{written(node)}` is not in memory")
        return moved(value, 0, written(node))

    def _indexable(self, node: ast.expr) -> Any:
        """One integer is taken for an address."""
        value = self._value(node)
        is_one = isinstance(value, int | Elements) or (isinstance(value, Stored) and not value.shape)
        if is_one and type(address := _bare(self._read(value))) is int:
            try:
                return self._names.pointer_to(address)
            except ValueError as error:
                raise type(error)(f"`{written(node)}` {error}") from None
        return value

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() | str() | None as value):
                return value
            case ast.Name():
                return self._names.look_up(written(node))
            case ast.Attribute(owner, name):
                return self._attribute(self._value(owner), written(ast.Name(name)), written(owner))
            case ast.Subscript(owner, index):
                return self._item(self._indexable(owner), index, written(owner))
            case ast.Await(ast.Subscript(owner, index)):
                return moved(self._pointer(owner), self._integer(index), written(node))
            case ast.Await(owner):
                return self._pointer(owner)
            case ast.UnaryOp():
                return self._unary(node)
            case ast.BinOp():
                return self._binary(node)
            case ast.BoolOp(ast.And(), parts):
                return all(self._is_true(self._value(part)) for part in parts)
            case ast.BoolOp(ast.Or(), parts):
                return any(self._is_true(self._value(part)) for part in parts)
            case ast.Compare():
                return self._compare(node)
            case ast.Call(ast.Name(name), [argument], []):
                return self._call(name.lower(), self._value(argument), node)
        raise ValueError(f"`{written(node)}` is not something the debugger works out; see `help expressions`")

    def _attribute(self, owner: Any, name: str, text: str) -> Any:
        attributes = owner.attributes if isinstance(owner, Described) else {}
        if name not in attributes:
            raise Absent(f"`{text}` has no recorded attribute `{name}`{did_you_mean(name, attributes)}")
        return attributes[name]

    def _item(self, owner: Any, index: ast.expr, text: str) -> Any:
        if isinstance(owner, Described) and owner.attributes and not isinstance(index, ast.Slice | ast.Tuple):
            return self._attribute(owner, str(_bare(self._read(self._value(index)))), text)
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        return index_into(owner, tuple(map(self._index, parts)), text)

    def _index(self, node: ast.expr) -> int | slice:
        if not isinstance(node, ast.Slice):
            return self._integer(node)
        start, stop, step = (each and self._integer(each) for each in (node.lower, node.upper, node.step))
        if step == 0:
            raise ValueError("a slice's step cannot be zero")
        return slice(start, stop, step)

    def _integer(self, node: ast.expr) -> int:
        value = _bare(self._read(self._value(node)))
        if not isinstance(value, int):
            raise ValueError(f"`{written(node)}` must be an integer")
        return int(value)

    def _unary(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.UAdd):
            return index_into(self._indexable(node.operand), (0,), written(node.operand))
        value = self._value(node.operand)
        if isinstance(node.op, ast.Not):
            return not self._is_true(value)
        return self._apply(operator.neg if isinstance(node.op, ast.USub) else operator.invert, node, value)

    def _binary(self, node: ast.BinOp) -> Any:
        if isinstance(node.op, ast.MatMult):
            return self._several(node)
        left = self._value(node.left)
        if isinstance(left, Stored) and left.behind is not None and isinstance(node.op, ast.Add | ast.Sub):
            count = self._integer(node.right)
            return moved(left, count if isinstance(node.op, ast.Add) else -count, written(node))
        right = self._value(node.right)
        if isinstance(node.op, ast.Pow | ast.LShift | ast.Mult):
            _check_size(node, _bare(self._read(left)), _bare(self._read(right)))
        return self._apply(_ARITHMETIC[type(node.op)], node, left, right)

    def _several(self, node: ast.BinOp) -> Any:
        """gdb's `*p@8` and `p[3]@8`."""
        if isinstance(node.left, ast.Name) and isinstance(node.right, ast.Constant):
            with suppress(Absent):  # A buffer may be called `queue@8192`.
                return self._names.look_up(f"{written(node.left)}@{node.right.value}")
        match node.left:
            case ast.UnaryOp(ast.UAdd(), owner):
                first = 0
            case ast.Subscript(owner, index):
                first = self._integer(index)
            case owner:
                first = 0
        return index_into(self._indexable(owner), (slice(first, first + self._integer(node.right)),), written(owner))

    def _compare(self, node: ast.Compare) -> Any:
        values = [self._value(each) for each in (node.left, *node.comparators)]
        if any(type(each) not in _ARITHMETIC for each in node.ops):
            raise ValueError(f"`{written(node)}`: compare with ==, !=, <, <=, > or >=")
        result, *more = (
            self._apply(_ARITHMETIC[type(each)], node, left, right)
            for each, left, right in zip(node.ops, values, values[1:], strict=False)
        )
        for other in more:
            result = self._apply(operator.and_, node, result, other)
        return result

    def _call(self, name: str, argument: Any, node: ast.expr) -> Any:
        if name in ELEMENT_TYPES:
            dtype = element_type(name)
            return (
                argument.viewed_as(dtype) if isinstance(argument, Stored) else self._elements(argument).viewed_as(dtype)
            )
        if name not in FUNCTIONS:
            raise ValueError(f"there is no function `{name}`; there are {', '.join(FUNCTIONS)} and element types")
        if name == "len" and isinstance(argument, list | Stored):
            return length_of(argument) if isinstance(argument, list) else argument.size
        elements = self._elements(argument)
        if name in _OF_EACH:
            return self._apply(_OF_EACH[name], node, argument)
        if name in _OF_ACTIVE:
            chosen = elements.pick(elements.active)
            if name in ("min", "max") and not chosen.values.size:
                raise Absent(f"`{written(node)}` has no active element")
            return Elements.of(_OF_ACTIVE[name](chosen.values), chosen.undefined.any())
        if name == "len":
            return elements.values.size
        return Elements.of(elements.undefined if name == "undefined" else elements.states == _STATES[name])

    def _apply(self, function: Callable[..., Any], node: ast.expr, *operands: Any) -> Any:
        """A lane of the result is undefined, masked or tail if that lane of an operand is."""
        read = [self._read(each) for each in operands]
        for each in read:
            if isinstance(each, Described) and each.has_no_value:
                raise Absent(f"`{written(node)}` uses a variable that is {each.text} here")
        is_equality = function in (operator.eq, operator.ne)
        if is_equality and any(map(_is_summary, read)) and not any(each is None for each in read):
            raise ValueError(f"`{written(node)}` compares a list or an object; compare its items")
        if not is_equality and not all(isinstance(each, Elements | int | float) for each in read):
            raise ValueError(f"`{written(node)}` needs numbers")
        try:
            result = function(*map(_bare, read))
        except (TypeError, ValueError, ArithmeticError) as error:
            reason = "the types do not suit it" if isinstance(error, TypeError) else str(error).strip()
            raise ValueError(f"cannot work out `{written(node)}`: {reason}") from None
        if isinstance(result, complex):
            raise ValueError(f"`{written(node)}` is not a real number")
        undefined, states = False, np.array(ACTIVE)
        marked = [each for each in read if isinstance(each, Elements)]
        for each in marked:
            undefined, states = undefined | each.undefined, np.where(each.active, states, each.states)
        is_plain = not marked or (isinstance(result, int) and not np.any(undefined) and np.all(states == ACTIVE))
        return result if is_plain else Elements.of(result, undefined, states)

    def _read(self, value: Any) -> Any:
        return self._names.read(value) if isinstance(value, Made | Stored) else value

    def _elements(self, value: Any) -> Elements:
        value = self._read(value)
        if isinstance(value, Elements):
            return value
        if isinstance(value, Described) and value.has_no_value:
            raise Absent(f"that uses a variable that is {value.text} here")
        if not isinstance(value, int | float) or np.asarray(value).dtype.hasobject:
            raise ValueError("that needs lanes, elements or a number of at most 64 bits")
        return Elements.of(value)

    def _is_true(self, value: Any) -> bool:
        value = self._read(value)
        if isinstance(value, Elements):
            return bool(np.any(value.values.astype(bool) & (value.active if value.values.ndim else True)))
        if isinstance(value, Described) and value.has_no_value:
            raise Absent(f"a variable of the condition is {value.text} here")
        return bool(value.attributes) if isinstance(value, Described) and value.text == "<dict>" else bool(value)


def _is_summary(value: Any) -> bool:
    """Whether the recording of it may be the same as that of something different. An enum's member has its name."""
    return isinstance(value, list) or (isinstance(value, Described) and value.text.startswith("<"))


def _bare(value: Any) -> Any:
    """One integer becomes Python's, so that it cannot wrap. One float keeps its type, so that it can equal 0.1."""
    if not isinstance(value, Elements):
        return value.text if isinstance(value, Described) else value
    values = value.values
    return values if values.ndim else values.item() if values.dtype.kind in "iubO" else values[()]


def _check_size(node: ast.BinOp, left: Any, right: Any) -> None:
    if isinstance(left, int) and isinstance(right, int):
        grown = {ast.Pow: left.bit_length() * right, ast.LShift: left.bit_length() + right}
        if grown.get(type(node.op), left.bit_length() + right.bit_length()) > _WIDEST_INTEGER:
            raise ValueError(f"`{written(node)}` is too large a number")
