"""Which lines of C++ may be polls: the questions of `ascendc/ordering/polling.py`, asked of the source's tokens."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .recognising import without_comments

_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
_TOKEN = re.compile(r"""\n|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\+\+|--|->|[-+*/%&|^<>=!]=|\S""")
_ASSIGNS = re.compile(r"[-+*/%&|^]?=|\+\+|--")
_MAY_READ = {"(", "[", "*", "->"}
_OPENING, _CLOSING = {"(", "[", "{"}, {")", "]", "}"}
_DEEPEST = 200


class _Token(NamedTuple):
    text: str
    line: int


class _Statement(NamedTuple):
    """`tokens` are its condition, if `keyword` has one. `inner` are the statements that it holds."""

    keyword: str
    tokens: list[_Token]
    inner: list["_Statement"]
    lines: range


def is_in_while_loop(source: str, line: int) -> bool:
    """A `do` loop counts, and so does a `for` loop that has no step."""
    return any(line in loop.lines for loop in _while_loops(source))


@lru_cache(maxsize=1024)
def may_end_its_loop(source: str, line: int) -> bool:
    return any(_Influence(line).ends(loop) for loop in _while_loops(source) if line in loop.lines)


@lru_cache(maxsize=64)
def _while_loops(source: str) -> list[_Statement]:
    code = _DIRECTIVE.sub(lambda match: "\n" * match[0].count("\n"), without_comments(source))
    tokens, line = [], 1
    for text in _TOKEN.findall(code):
        if text == "\n":
            line += 1
        else:
            tokens.append(_Token(text, line))
    parser, statements = _Parser(tokens), []
    while parser.next_text:
        statements.append(parser.statement(0))
    return [each for each in _walk(statements) if _is_while_loop(each)]


def _walk(statements: list[_Statement]) -> Iterator[_Statement]:
    for each in statements:
        yield each
        yield from _walk(each.inner)


def _is_while_loop(statement: _Statement) -> bool:
    texts = [token.text for token in statement.tokens]
    if statement.keyword == "for":
        return texts[-1:] == [";"]
    return statement.keyword in ("while", "do") and texts not in (["0"], ["false"])


class _Parser:
    """It knows brackets and the statements that steer. Whatever else has braces is taken for a block."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = tokens
        self._at = 0

    @property
    def next_text(self) -> str:
        return self._tokens[self._at].text if self._at < len(self._tokens) else ""

    def statement(self, depth: int) -> _Statement:
        if not self.next_text:
            return _Statement("", [], [], range(0))
        first = self._take()
        keyword, tokens, inner = first.text if depth < _DEEPEST else "", list[_Token](), list[_Statement]()
        if keyword in ("if", "while", "for", "switch"):
            self._at += self.next_text == "constexpr"
            tokens, inner = self._condition(), [self.statement(depth + 1)]
            if keyword == "if" and self.next_text == "else":
                self._take()
                inner.append(self.statement(depth + 1))
        elif keyword == "do":
            inner = [self.statement(depth + 1)]
            self._at += self.next_text == "while"
            tokens = self._condition()
        elif keyword == "{":
            while self.next_text not in ("}", ""):
                inner.append(self.statement(depth + 1))
            self._at += self.next_text == "}"
        else:
            tokens = [first]
            while tokens[-1].text not in (";", ":", "}") and self.next_text not in ("{", "}", ""):
                tokens.append(self._take())
                if tokens[-1].text == ":" and self.next_text not in ("if", "while", "for", "do"):
                    tokens[-1] = tokens[-1]._replace(text="")  # Not a label before a statement that steers.
        return _Statement(keyword, tokens, inner, range(first.line, self._tokens[self._at - 1].line + 1))

    def _condition(self) -> list[_Token]:
        tokens, depth = [], 0
        while self.next_text and (depth or (not tokens and self.next_text == "(")):
            tokens.append(self._take())
            depth += (tokens[-1].text in _OPENING) - (tokens[-1].text in _CLOSING)
        return tokens[1:-1]

    def _take(self) -> _Token:
        self._at += 1
        return self._tokens[self._at - 1]


class _Influence:
    """The variables that a read on `line` can affect, by its value or through a branch."""

    def __init__(self, line: int) -> None:
        self._line = line
        self._variables: set[str] = set()
        self._leaves = False

    def ends(self, loop: _Statement) -> bool:
        known = -1
        while known < len(self._variables):
            known = len(self._variables)
            self._follow(loop, is_guarded=False)
        return self._leaves or self._affects(loop.tokens)

    def _affects(self, tokens: list[_Token]) -> bool:
        may_read = any(each.text in _MAY_READ for each in tokens) and tokens[0].line <= self._line <= tokens[-1].line
        return may_read or any(each.text in self._variables for each in tokens)

    def _follow(self, statement: _Statement, is_guarded: bool) -> None:
        if statement.keyword in ("break", "return", "goto"):
            self._leaves |= is_guarded
        if is_guarded := is_guarded or self._affects(statement.tokens):
            self._variables.update(_assigned(statement.tokens))
        for each in statement.inner:
            self._follow(each, is_guarded)


def _assigned(tokens: list[_Token]) -> Iterator[str]:
    """The name before each assignment and its subscripts, or else the one after, as in `++count`."""
    names, depth = [], 0
    for token, after in zip(tokens, [*tokens[1:], None], strict=False):
        depth += (token.text == "[") - (token.text == "]")
        if token.text.isidentifier() and not depth:
            names.append(token.text)
        elif _ASSIGNS.fullmatch(token.text):
            is_prefix = token.text in ("++", "--") and after is not None and after.text.isidentifier()
            yield from [after.text] if after and is_prefix else names[-1:]
