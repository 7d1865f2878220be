"""Conditions: refusing one that can never be worked out, and narrowing down where one may hold."""

import ast

import numpy as np

from ...emulator.text import did_you_mean
from .evaluator import Absent, Evaluator
from .index import Index
from .scope import Scope
from .syntax import Expression, written
from .values import Elements, Made, Stored

_ARITHMETIC = (ast.Compare, ast.BinOp, ast.Name, ast.Constant, ast.operator, ast.cmpop, ast.Load, ast.UnaryOp, ast.USub)
_MAY_GROW = (ast.Pow, ast.LShift, ast.MatMult)


def checked(scope: Scope, expression: Expression) -> Expression:
    """Refuse a name that means nothing anywhere in the run."""
    for name in sorted(expression.names()):
        try:
            scope.look_up(name)
        except Absent as absent:
            if not scope.index.history.spellings(name.lstrip("$:")):
                hint = did_you_mean(name, scope.index.history.names())
                raise ValueError(f"nothing in this run is called `{name}`{hint}" if hint else str(absent)) from None
    return expression


def candidates_for(index: Index, expression: Expression) -> np.ndarray | None:
    """The positions at which a condition may hold, from the history of the integers in it. None if that cannot tell."""
    may_hold = _may_hold(index, expression.tree)
    return None if may_hold is None else np.flatnonzero(may_hold)


def _may_hold(index: Index, node: ast.expr) -> np.ndarray | None:
    if isinstance(node, ast.BoolOp):
        parts = [_may_hold(index, each) for each in node.values]
        known = [part for part in parts if part is not None]
        if isinstance(node.op, ast.And):
            return np.logical_and.reduce(known) if known else None
        return np.logical_or.reduce(known) if len(known) == len(parts) else None
    if not all(isinstance(each, _ARITHMETIC) and not isinstance(each, _MAY_GROW) for each in ast.walk(node)):
        return None
    names = {written(each) for each in ast.walk(node) if isinstance(each, ast.Name)}
    histories = {name: index.history.integers(name) for name in names}
    if not names or not all(is_integer.any() for _, _, is_integer in histories.values()):
        return None
    is_start = np.zeros(index.length + 1, bool)
    for positions, _, _ in histories.values():
        is_start[positions] = True
    starts = np.flatnonzero(is_start)
    rows = {name: positions.searchsorted(starts, "right") - 1 for name, (positions, _, _) in histories.items()}
    are_integers = np.logical_and.reduce([histories[name][2][rows[name]] for name in names])
    # As Python's own integers, so that nothing wraps.
    columns = _Columns({name: histories[name][1][rows[name][are_integers]].astype(object) for name in names})
    try:
        result = Evaluator(columns).evaluate(Expression("", node))
    except ValueError:
        return None
    holds = np.ones(starts.size, bool)
    holds[are_integers] = result.values.astype(bool)
    return np.repeat(holds, np.diff(starts, append=index.length + 1))


class _Columns:
    """Each name stands for all the values that it takes."""

    def __init__(self, columns: dict[str, np.ndarray]) -> None:
        self._columns = columns

    def look_up(self, name: str) -> Elements:
        return Elements.of(self._columns[name])

    def read(self, reference: Made | Stored) -> Elements:
        raise ValueError("only integers have a history")

    def pointer_to(self, address: int) -> Stored:
        raise ValueError("only integers have a history")
