"""Refuses a tiling key that no branch tests, with which a kernel would do nothing in silence."""

import re
from collections.abc import Iterable

from ..toolchain.compilers import BuildError

_KEY_TEST_SYMBOL = re.compile(r"_ZN9lanescope8key_testILm(\d+)ELb([01])")
# Ways for code to run under a key that no test names. They are sought with inner blocks reduced to `;`.
_FOR_OTHER_KEYS = re.compile(
    r"""
      \bTILING_KEY_VAR\b
    | (\#\s*(el)?if\b.* | [!=<,][\s(]*) TILING_KEY_(IS|LIST)\b             # in #if, negated, or as a value
    | \bTILING_KEY_IS\s*\(\s*\w+\s*\)[\s)]*\?
    | \bTILING_KEY_(IS|LIST)\b[^;{}]*; \s*else\b (?![^;{}]*\bTILING_KEY_)  # a plain else
    | \bTILING_KEY_(IS|LIST)\b[^;{}]* (\{[^{}]*\breturn\s*;\s*\} | \breturn\s*;)  # code after an early return
      \s* (?!else\b | if\b[^;{}]*TILING_KEY_) [^\s}\#]
    """,
    re.VERBOSE,
)


def runs_only_under_key_tests(code: str) -> bool:
    """`code` is all of the user's, without comments."""
    if not re.search(r"\bTILING_KEY_(IS|LIST)\b", code):
        return False
    code, reduced = re.sub(r'"[^"\n]*"', "", code), 1
    while reduced:
        if _FOR_OTHER_KEYS.search(code):
            return False
        code, reduced = re.subn(r"\{[^{}]*\}", ";", code)
    return True


def require_tested_key(symbols: Iterable[str]) -> None:
    """include/lanescope/tiling.h leaves a symbol for each test that the compiler saw."""
    tests = {int(each[1]): each[2] == "1" for each in map(_KEY_TEST_SYMBOL.match, symbols) if each}
    if tests and not any(tests.values()):
        keys = ", ".join(map(str, sorted(tests)))
        raise BuildError(f"no TILING_KEY_IS has the `tiling_key` given; with these types, the source tests {keys}")
