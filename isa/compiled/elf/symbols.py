"""The symbol table. Nearly all of it is the assembler's own labels, on which pyelftools would spend most of a run."""

from collections.abc import Iterator
from struct import Struct
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile

SYMBOL = Struct("<IBBHQQ")
_KINDS = {0: "label", 1: "object", 2: "function", 6: "thread", 10: "function"}
_BINDINGS = {0: "local", 2: "weak"}
_LABELS = (b".L", b"$x", b"$d", b"\0")


class TableEntry(NamedTuple):
    """`section` is 0 for a name that is only used. `position` is the entry's own, in the file."""

    name: str
    kind: str
    binding: str
    is_hidden: bool
    section: int
    address: int
    size: int
    position: int


def symbols_in(elf: ELFFile) -> Iterator[TableEntry]:
    tables: Any = elf.iter_sections("SHT_SYMTAB")
    for table in tables:
        names = table.stringtable.data()
        for index, (at, info, other, section, address, size) in enumerate(SYMBOL.iter_unpack(table.data())):
            if not names.startswith(_LABELS, at) and (kind := _KINDS.get(info & 15)):
                name = names[at : names.index(0, at)].decode(errors="replace")
                binding, position = _BINDINGS.get(info >> 4, "global"), table["sh_offset"] + index * SYMBOL.size
                yield TableEntry(name, kind, binding, bool(other & 3), section, address, size, position)
