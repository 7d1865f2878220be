"""gdb's `x`: the memory at a pointer."""

import re

import numpy as np
from rich.text import Text

from .display import address_of, show
from .evaluator import Evaluator
from .formats import LETTERS, Format
from .lines import line
from .scope import Scope
from .syntax import Expression
from .values import Stored, index_into

_SIZES = {"b": 1, "h": 2, "w": 4, "g": 8}
_USUAL_COUNT = 8
_LONGEST_STRING = 200
_FORM = re.compile(rf"([0-9]{{0,9}})([{''.join([*LETTERS, *_SIZES])}s]*)")


def examine(scope: Scope, form: str, expression: Expression, width: int) -> list[Text]:
    if (match := _FORM.fullmatch(form.lower())) is None:
        raise ValueError(f"there is no format /{form}; write one such as x/4xw, and see `help x`")
    letter = next((each for each in match[2] if each not in _SIZES), "")
    size = next((_SIZES[each] for each in match[2] if each in _SIZES), 1 if letter in ("s", "c") else 0)
    pointer = Evaluator(scope).pointer(expression)
    name = f"&{address_of(scope, pointer)}"
    if size and size != pointer.dtype.itemsize:
        pointer = pointer.viewed_as(np.dtype(f"{'f' if letter == 'f' and size > 1 else 'u'}{size}"))
    if letter == "s":
        return [line((name, "bold"), f" = {_string(scope, pointer)}")]
    return show(scope, name, index_into(pointer, (slice(int(match[1] or _USUAL_COUNT)),), ""), Format(letter), width)


def _string(scope: Scope, pointer: Stored) -> str:
    data = scope.read(index_into(pointer, (slice(_LONGEST_STRING),), "")).values.tobytes()
    text, zero, _ = data.partition(b"\0")
    return repr(text.decode(errors="backslashreplace")) + "..." * (not zero)
