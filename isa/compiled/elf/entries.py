"""Small questions to a DWARF entry."""

import os
from collections.abc import Iterator
from typing import Any

from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.dwarf.ranges import BaseAddressEntry

Entry = Any  # A pyelftools DIE.

_LONGEST_CHAIN = 8
_ADDRESS_OPERATIONS = (0x03, 0xA1)  # DW_OP_addr and DW_OP_addrx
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


def fixed_address(variable: Entry) -> int:
    """0 unless the variable lies in static memory."""
    location = variable.attributes.get("DW_AT_location")
    if (
        location is None
        or not isinstance(location.value, list)
        or not location.value[:1]
        or location.value[0] not in _ADDRESS_OPERATIONS
    ):
        return 0
    first, *rest = DWARFExprParser(variable.cu.structs).parse_expr(location.value)
    address = (
        variable.dwarfinfo.get_addr(variable.cu, first.args[0]) if first.op_name == "DW_OP_addrx" else first.args[0]
    )
    # Compilers merge small variables into one block.
    is_plain = all(each.op_name == "DW_OP_plus_uconst" for each in rest)
    return address + sum(each.args[0] for each in rest) if address and is_plain else 0


def ranges_of(entry: Entry) -> list[range]:
    attributes, spans = entry.attributes, []
    if "DW_AT_high_pc" in attributes:
        low, high = attributes["DW_AT_low_pc"].value, attributes["DW_AT_high_pc"]
        spans = [range(low, high.value if high.form.startswith("DW_FORM_addr") else low + high.value)]
    elif "DW_AT_ranges" in attributes:
        base = attribute(entry.cu.get_top_DIE(), "DW_AT_low_pc", 0)
        for item in entry.dwarfinfo.range_lists().get_range_list_at_offset(attributes["DW_AT_ranges"].value, entry.cu):
            if isinstance(item, BaseAddressEntry):
                base = item.base_address
            else:
                start = 0 if item.is_absolute else base
                spans.append(range(start + item.begin_offset, start + item.end_offset))
    return [span for span in spans if span.start and span]
