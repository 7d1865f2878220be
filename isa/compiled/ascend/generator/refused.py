"""Declarations of what is not modelled, so that it stops a build only where it is really used."""

import re
from collections.abc import Iterator
from functools import cache

from ....ascendc.core.refusals import FUNCTIONS, lacking_forms, refusal, refused_names
from ....ascendc.core.table import CALLS
from ..host.tiling import FUNCTIONS as HOST_FUNCTIONS
from ..recognising import INCLUDE_FOLDER, without_comments
from .spelling import PUBLIC

_STRUCT = re.compile(r"\w+(Params?(V\d\w*)?|Para|Tiling|Info)")
_DECLARATION = re.compile(r"(?:struct|class|using|namespace|enum|#define) (\w+)|(?<=[\w>*&]) (\w+)(?:\(| =)")
_NAMED = re.compile(r"(?:'|::)(\w+)(?=['<:])")
_MEMBER = re.compile(r"no member named '(\w+)' in '(?:\w+::)*(\w+)")


@cache
def _declared() -> set[str]:
    """The names that C++ has although Python lacks them."""
    text = "".join(path.read_text(encoding="utf-8") for path in INCLUDE_FOLDER.rglob("*.h"))
    by_hand = {"".join(groups) for groups in _DECLARATION.findall(without_comments(text))}
    defaults = {name for call in CALLS.values() if call.cpp for name in re.findall(r"=(\w+)", " ".join(call.cpp.heads))}
    return by_hand | defaults | {each.name for each in HOST_FUNCTIONS}


def refused() -> Iterator[str]:
    yield "namespace AscendC {"
    for name in refused_names(PUBLIC):
        if name in _declared():
            continue
        if name in FUNCTIONS:
            yield f'LANESCOPE_REFUSE({name}, "{refusal(name, PUBLIC)}")'
        elif _STRUCT.fullmatch(name):
            yield f"struct {name} : lanescope::Anything {{ using Anything::Anything; }};"
    yield "}"


def reasons_in(messages: str) -> list[str]:
    """Why the names that a compiler's errors stumble over are missing."""
    reasons = []
    for error in re.findall(r"\berror: (.*)", messages):
        names = [*_NAMED.findall(error), *(f"{owner}.{member}" for member, owner in _MEMBER.findall(error))]
        sentences = (refusal(name, PUBLIC) for name in names if name not in _declared())
        reasons += [each for each in sentences if each and each not in error]
        if error.startswith("no matching function"):
            reasons += [each for name in names for each in lacking_forms(name)]
    return list(dict.fromkeys(reasons))
