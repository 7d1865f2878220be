"""Declarations of what is not modelled, so that it stops a build only where it is really used."""

import re
from collections.abc import Iterator

from .... import ascendc
from ....ascendc.core.refusals import FUNCTIONS, lacking_forms, refusal, refused_names

_STRUCT = re.compile(r"\w+(Params?(V\d\w*)?|Para|Tiling|Info)")
_NAMED = re.compile(r"(?:'|::)(\w+)(?=['<:])")
_MEMBER = re.compile(r"no member named '(\w+)' in '(?:\w+::)*(\w+)")


def refused(written_by_hand: str) -> Iterator[str]:
    yield "namespace AscendC {"
    for name in refused_names(ascendc.__all__):
        if re.search(rf"(struct|class|using|#define) {name}\b|\w[>*&]? {name}\(", written_by_hand):
            continue
        if name in FUNCTIONS:
            yield f'LANESCOPE_REFUSE({name}, "{refusal(name, ascendc.__all__)}")'
        elif _STRUCT.fullmatch(name):
            yield f"struct {name} : lanescope::Anything {{ using Anything::Anything; }};"
    yield "}"


def reasons_in(messages: str) -> list[str]:
    """Why the names that a compiler's errors stumble over are missing."""
    reasons = []
    for error in re.findall(r"\berror: (.*)", messages):
        names = [*_NAMED.findall(error), *(f"{owner}.{member}" for member, owner in _MEMBER.findall(error))]
        reasons += [each for name in names if (each := refusal(name, ascendc.__all__)) and each not in error]
        if error.startswith("no matching function"):
            reasons += [each for name in names for each in lacking_forms(name)]
    return list(dict.fromkeys(reasons))
