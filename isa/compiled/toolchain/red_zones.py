"""Puts unused bytes after each global array, so that an overrun does not land in the next one."""

import io
import re
import struct
from collections import Counter

from elftools.elf.elffile import ELFFile

from ..elf.symbols import SYMBOL, symbols_in
from ..image import RED_ZONE

_OWN_SECTION = re.compile(r"\.(s?data|s?bss|s?rodata)\.")  # As -fdata-sections names them.
_MERGED = 0x10  # SHF_MERGE
_SIZE_AT, _ALIGNMENT_AT = 32, 48  # In a section's header.
_WORD = 8


def with_red_zones(data: bytes) -> bytes:
    """An object file in which such a variable's section and symbol are both `RED_ZONE` bytes longer."""
    elf, padded = ELFFile(io.BytesIO(data)), bytearray(data + bytes(RED_ZONE))
    objects = [each for each in symbols_in(elf) if each.kind == "object" and each.section < elf.num_sections()]
    sharers = Counter(each.section for each in objects)
    for symbol in objects:
        section = elf.get_section(symbol.section)
        is_alone = sharers[symbol.section] == 1 and symbol.size == section["sh_size"] > _WORD
        if is_alone and _OWN_SECTION.match(section.name) and not section["sh_flags"] & _MERGED:
            header = elf["e_shoff"] + symbol.section * elf["e_shentsize"]
            struct.pack_into("<Q", padded, header + _SIZE_AT, symbol.size + RED_ZONE)
            # The C library reads strings by aligned words, and the first must not begin outside.
            struct.pack_into("<Q", padded, header + _ALIGNMENT_AT, max(section["sh_addralign"], _WORD))
            struct.pack_into("<Q", padded, symbol.position + SYMBOL.size - _WORD, symbol.size + RED_ZONE)
    return bytes(padded)
