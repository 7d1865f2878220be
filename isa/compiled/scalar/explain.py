"""`lanescope explain` for a scalar instruction, from its row of the table."""

import re

from .instructions import COMPRESSED, DEFINITIONS
from .instructions.pseudo import PSEUDO

__all__ = ["explain", "names"]

_SHORT_FORMS = {row.name: row for row in COMPRESSED}
_PSEUDO_FORMS = {assembly.split()[0]: assembly for assembly in PSEUDO}
_ORDERING = re.compile(r"(?<=\.[wd])\.(aq|rl|aqrl)$")


def names() -> list[str]:
    return [*DEFINITIONS, *_SHORT_FORMS, *_PSEUDO_FORMS]


def explain(name: str) -> str | None:
    """None if no scalar instruction has this mnemonic."""
    name = _ORDERING.sub("", name.lower())
    if short := _SHORT_FORMS.get(name):
        headline = f"The 16-bit form of `{short.expansion}`."
        facts = {"assembly": f"{name} {short.syntax}", "encoding": short.encoding.text}
    elif assembly := _PSEUDO_FORMS.get(name):
        headline = "A shorthand of the assembler's."
        facts = {"assembly": assembly, "meaning": PSEUDO[assembly]}
    elif row := DEFINITIONS.get(name):
        headline = row.summary
        facts = {
            "assembly": f"{name} {row.syntax}",
            "meaning": row.statement(),
            "encoding": row.encoding.text,
            "16-bit": ", ".join(each.name for each in COMPRESSED if each.expansion.split()[0] == name),
        }
    else:
        return None
    lines = [f"  {label:<9} {fact}".rstrip() for label, fact in facts.items() if fact]
    return "\n".join([f"{name}: {headline}", "", *lines])
