"""Small questions to a DWARF entry."""

import os
from collections.abc import Iterator
from typing import Any

Entry = Any  # A pyelftools DIE.

_LONGEST_CHAIN = 8
_SCOPES = ("DW_TAG_namespace", "DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")


def declarations(entry: Entry) -> Iterator[Entry]:
    """`entry`, and then those that it completes: an inlined copy and a definition leave much to their declaration."""
    for _ in range(_LONGEST_CHAIN):
        yield entry
        link = next((name for name in ("DW_AT_abstract_origin", "DW_AT_specification") if name in entry.attributes), "")
        if not link:
            return
        entry = entry.get_DIE_from_attribute(link)


def attribute(entry: Entry, name: str, default: Any = None) -> Any:
    return next((each.attributes[name].value for each in declarations(entry) if name in each.attributes), default)


def text_of(entry: Entry, name: str = "DW_AT_name") -> str:
    return os.fsdecode(attribute(entry, name, b""))


def type_of(entry: Entry) -> Entry | None:
    """None stands for void."""
    typed = (each for each in declarations(entry) if "DW_AT_type" in each.attributes)
    return next((each.get_DIE_from_attribute("DW_AT_type") for each in typed), None)


def qualified_name(entry: Entry) -> str:
    """Such as "ops::add<2048>"."""
    *_, declaration = declarations(entry)
    names = [text_of(entry)]
    while (declaration := declaration.get_parent()) is not None and declaration.tag in _SCOPES:
        names.append(text_of(declaration))
    return "::".join(filter(None, reversed(names)))
