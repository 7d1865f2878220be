"""Telling a poll from a race.

Both read what another block writes with nothing in between, and where the writer happens to run first both read it
once. The difference is that a poll would have tried again, which only the kernel's code shows.
"""

import ast
import dis
import linecache
from functools import lru_cache
from types import CodeType
from typing import Protocol, cast

from ....emulator.core import running_core
from ....emulator.sites import user_frame

# Inferred: a poll is a small read in a `while` loop, after which the scalar unit looks at what has come.
LARGEST_POLL = 2048
MOST_POLLS_AT_ONCE = 64


class CompiledLoops(Protocol):
    """Compiled code has no Python frames, so it answers for itself."""

    def is_in_while_loop(self) -> bool: ...

    def decides_a_while_loop(self) -> bool: ...


def _compiled_code() -> CompiledLoops | None:
    core = running_core()
    return cast(CompiledLoops | None, core and core.guest)


def is_in_while_loop() -> bool:
    """Whether the running line is in one, or any line that led to it. A block's stack starts at its kernel."""
    if compiled := _compiled_code():
        return compiled.is_in_while_loop()
    frame = user_frame()
    while frame is not None:
        if frame.f_lineno in _while_lines(frame.f_code):
            return True
        frame = frame.f_back
    return False


@lru_cache(maxsize=1024)
def _while_lines(code: CodeType) -> frozenset[int | None]:
    """Every loop jumps back, and a `for` loop jumps to where it takes its next item."""
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    lines: set[int | None] = set()
    for jump in steps:
        if "JUMP_BACKWARD" in jump.opname and "NO_INTERRUPT" not in jump.opname:
            body = [each for each in steps if jump.argval <= each.offset <= jump.offset]
            if body[0].opname != "FOR_ITER":
                lines.update(each.positions.lineno for each in body if each.positions)
    return frozenset(lines)


def decides_a_while_loop() -> bool:
    """Whether what the running line reads can end a `while` loop. It cannot if the loop only counts."""
    if compiled := _compiled_code():
        return compiled.decides_a_while_loop()
    frame = user_frame()
    while frame is not None:
        if frame.f_lineno in _while_lines(frame.f_code) and _may_end_its_loop(frame.f_code, frame.f_lineno):
            return True
        frame = frame.f_back
    return False


@lru_cache(maxsize=1024)
def _may_end_its_loop(code: CodeType, line: int) -> bool:
    try:
        module = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return True
    loops = [each for each in ast.walk(module) if isinstance(each, ast.While) and _covers(each, line)]
    # With no source to look at, the benefit of the doubt goes to the kernel.
    return not loops or any(_Influence(line).ends(loop) for loop in loops)


def _covers(node: ast.stmt | ast.expr, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


class _Influence:
    """The variables that a call on `line` can affect, by its value or through a branch."""

    def __init__(self, line: int) -> None:
        self._line = line
        self._variables: set[str] = set()
        self._leaves = False

    def ends(self, loop: ast.While) -> bool:
        known = -1
        while known < len(self._variables):
            known = len(self._variables)
            self._follow(loop, is_guarded=False)
        return self._leaves or self._affects(loop.test)

    def _affects(self, expression: ast.AST) -> bool:
        return any(
            _covers(node, self._line) if isinstance(node, ast.Call) else _variable(node) in self._variables
            for node in ast.walk(expression)
        )

    def _follow(self, node: ast.AST, is_guarded: bool) -> None:
        match node:
            case ast.Break() | ast.Return():
                self._leaves |= is_guarded
            case ast.If(test=test) | ast.While(test=test) | ast.For(iter=test):
                is_guarded = is_guarded or self._affects(test)
            case ast.Assign(targets=targets, value=value) if is_guarded or self._affects(value):
                self._add(targets)
            case ast.AugAssign(target=target, value=value) | ast.NamedExpr(target=target, value=value):
                self._add([target] if is_guarded or self._affects(value) else [])
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver))) if is_guarded or self._affects(node):
                self._add([receiver])
        for child in ast.iter_child_nodes(node):
            self._follow(child, is_guarded)

    def _add(self, targets: list[ast.expr]) -> None:
        for target in targets:
            match target:
                case ast.Tuple(elts=parts) | ast.List(elts=parts):
                    self._add(parts)
                case ast.Subscript(value=container):
                    self._add([container])
                case _:
                    self._variables.add(ast.unparse(target))


def _variable(node: ast.AST) -> str | None:
    return ast.unparse(node) if isinstance(node, ast.Name | ast.Attribute) else None
