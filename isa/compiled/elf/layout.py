"""What an ELF file's headers and symbol table say."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

from elftools.elf.constants import E_FLAGS, P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile

from ..image import Segment, Symbol
from ..suffixes import ELF_MAGIC
from .symbols import symbols_in

MOST_STATIC_BYTES = 1 << 30
HIGHEST_ADDRESS = 1 << 32  # Argument arrays, the heap and the stack lie above.
_REBUILD = "build it for riscv64 with -static, or give Lanescope its sources"


class Layout(NamedTuple):
    """`sections` gives the address and size of each that is loaded. `headers` is the address, size and count of the
    program headers, and `thread_data` is the pattern for thread-local variables. `least_vlen` is the VLEN that the
    compiler was told it may count on."""

    entry: int
    segments: tuple[Segment, ...]
    symbols: dict[str, int]
    functions: tuple[Symbol, ...]
    objects: tuple[Symbol, ...]
    sections: dict[str, range]
    headers: tuple[int, int, int]
    thread_data: Segment | None
    passes_floats_in_registers: bool
    least_vlen: int


class Refusal(ValueError):
    """A file that is sound, but not one that can run."""


@contextmanager
def reading(name: str, part: str) -> Iterator[None]:
    """pyelftools meets damage with whatever exception comes first."""
    try:
        yield
    except Refusal as refusal:
        raise ValueError(f"{name} {refusal}") from None
    except Exception as error:
        raise ValueError(f"{name} is truncated or damaged: cannot read its {part} ({error})") from None


def read_layout(data: bytes, name: str) -> Layout:
    if not data.startswith(ELF_MAGIC):
        raise ValueError(f"{name} is not an ELF file")
    with reading(name, "headers"):
        elf = ELFFile(io.BytesIO(data))
        _check_kind(elf, len(data))
        loaded = [each for each in elf.iter_segments("PT_LOAD") if each["p_memsz"]]
        segments = tuple(sorted(map(_segment, loaded)))
        _check_addresses(segments)
        sections = {
            each.name: range(each["sh_addr"], each["sh_addr"] + each["sh_size"])
            for each in elf.iter_sections()
            if each["sh_flags"] & SH_FLAGS.SHF_ALLOC
        }
        offset = elf["e_phoff"]
        holders = [each for each in loaded if 0 <= offset - each["p_offset"] < each["p_filesz"]]
        address = next((each["p_vaddr"] + offset - each["p_offset"] for each in holders), 0)
        return Layout(
            elf["e_entry"],
            segments,
            *_symbols(elf),
            sections,
            (address, elf["e_phentsize"], elf["e_phnum"] if address else 0),
            next(map(_segment, elf.iter_segments("PT_TLS")), None),
            elf["e_flags"] & E_FLAGS.EF_RISCV_FLOAT_ABI == E_FLAGS.EF_RISCV_FLOAT_ABI_DOUBLE,
            _least_vlen(elf),
        )


def linkage_of(data: bytes) -> tuple[set[str], set[str]]:
    """The global names that an object file defines, and those that it needs from elsewhere."""
    symbols = list(symbols_in(ELFFile(io.BytesIO(data))))
    defined = {each.name for each in symbols if each.section and each.binding != "local"}
    return defined, {each.name for each in symbols if not each.section and each.binding == "global"}


def _check_kind(elf: ELFFile, size: int) -> None:
    if elf["e_machine"] != "EM_RISCV":
        raise Refusal(f"is built for {elf.get_machine_arch()}, not RISC-V; {_REBUILD}")
    if elf.elfclass != 64 or not elf.little_endian:
        kind = "32-bit" if elf.elfclass != 64 else "big-endian"
        raise Refusal(f"is {kind} RISC-V, and only little-endian RV64 is modelled; {_REBUILD}")
    if elf["e_type"] == "ET_REL":
        raise Refusal("is a relocatable object file, not a program; link it with -static")
    ends = [elf["e_phoff"] + elf["e_phnum"] * elf["e_phentsize"], elf["e_shoff"] + elf["e_shnum"] * elf["e_shentsize"]]
    if max(ends) <= size:
        ends += [each["p_offset"] + each["p_filesz"] for each in elf.iter_segments()]
    if max(ends) > size:
        raise Refusal(f"is truncated: it has {size} bytes, and its headers speak of {max(ends)}")
    if any(each["p_type"] in ("PT_INTERP", "PT_DYNAMIC") for each in elf.iter_segments()):
        raise Refusal("is dynamically linked or position-independent; link it with -static (and not -static-pie)")
    if elf["e_type"] != "ET_EXEC":
        raise Refusal(f"is not an executable but of type {elf['e_type']}; {_REBUILD}")


def _least_vlen(elf: ELFFile) -> int:
    attributes = elf.get_section_by_name(".riscv.attributes")
    return max(map(int, re.findall(rb"_zvl(\d{1,5})b", attributes.data() if attributes else b"")), default=0)


def _segment(header: Any) -> Segment:
    if header["p_memsz"] > MOST_STATIC_BYTES:
        raise Refusal(f"has {header['p_memsz']} bytes of code and static data; the limit is {MOST_STATIC_BYTES}")
    writable, executable = (bool(header["p_flags"] & flag) for flag in (P_FLAGS.PF_W, P_FLAGS.PF_X))
    return Segment(header["p_vaddr"], header.data()[: header["p_memsz"]], header["p_memsz"], writable, executable)


def _check_addresses(segments: tuple[Segment, ...]) -> None:
    if not segments:
        raise Refusal("holds no code or data")
    if any(first.address + first.size > second.address for first, second in pairwise(segments)):
        raise Refusal("is damaged: its segments overlap")
    if segments[-1].address + segments[-1].size > HIGHEST_ADDRESS:
        raise Refusal(f"is linked at {segments[-1].address:#x}; a program must lie below {HIGHEST_ADDRESS:#x}")


def _symbols(elf: ELFFile) -> tuple[dict[str, int], tuple[Symbol, ...], tuple[Symbol, ...]]:
    code = {number for number, each in enumerate(elf.iter_sections()) if each["sh_flags"] & SH_FLAGS.SHF_EXECINSTR}
    addresses: dict[str, int] = {}
    functions, objects = list[Symbol](), list[Symbol]()
    for entry in (each for each in symbols_in(elf) if each.section and each.kind != "thread"):
        # The linker makes hidden names local, but their functions keep the standard calling convention.
        symbol = Symbol(entry.name, entry.address, entry.size, entry.binding != "local" or entry.is_hidden)
        if symbol.is_global or symbol.name not in addresses:
            addresses[symbol.name] = symbol.address
        if entry.kind == "object":
            objects.append(symbol)
        elif entry.section in code and (entry.kind == "function" or symbol.is_global):
            functions.append(symbol)
    return addresses, _by_address(functions), _by_address(objects)


def _by_address(symbols: list[Symbol]) -> tuple[Symbol, ...]:
    """Of several names for one address, the plainest comes last."""
    return tuple(sorted(symbols, key=lambda each: (each.address, not each.name.startswith("_"), -len(each.name))))
