"""The user's lines and functions, from DWARF. The C library's own debug information is passed over."""

import io
import os
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile

from ....emulator.sites import Site
from .c_types import CType, read_type
from .entries import Entry, attribute, fixed_address, qualified_name, ranges_of, text_of, type_of
from .layout import reading
from .locations import Expression, Variable, expression_at, variables_at
from .sources import Sources, is_library

Place = tuple[str | None, int]  # A file and a line. The file is None unless it is the user's.


class _Scope(NamedTuple):
    """A function's code, or that of a call which was inlined at `call`."""

    entry: Entry
    ranges: list[range]
    call: Place
    inlined: list["_Scope"]


class Global(NamedTuple):
    """One that has a fixed address: a global, or a function's static."""

    name: str
    address: int
    type: CType


class DebugInfo:
    """`functions` holds the DWARF entry of each of the user's functions, by address, and `records` of each struct."""

    def __init__(self, elf: bytes, name: str) -> None:
        self.functions: dict[int, Entry] = {}
        self.variables: list[Global] = []
        self.records: list[Entry] = []
        self._name = name
        self._variables: dict[int, tuple[Expression, list[list[Variable]]]] = {}
        self.sources = Sources()
        self._rows: dict[int, Place] = {}
        self._scopes: dict[int, _Scope] = {}
        with reading(name, "debug information"):
            file = ELFFile(io.BytesIO(elf))
            if file.has_dwarf_info(strict=True):
                self._dwarf: Any = file.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
                for unit in self._dwarf.iter_CUs():
                    self._read_unit(unit)
        self._row_starts = sorted(self._rows)
        self._scope_starts = sorted(self._scopes)

    def name_at(self, address: int) -> str:
        """That of the function which starts at `address`, as its source spells it, or ""."""
        return qualified_name(self.functions[address]) if address in self.functions else ""

    def is_users_own(self, pc: int) -> bool:
        """Whether the instruction comes from a line of the user's, and not from a library's that was inlined there."""
        return self._place_of(pc)[0] is not None

    def is_assembly_at(self, pc: int) -> bool:
        file = self._place_of(pc)[0]
        return file is not None and file.lower().endswith((".s", ".sx", ".asm"))

    def frames_at(self, pc: int) -> list[tuple[str, Site]]:
        """As `Image.frames_at`, but a function's name is "" if only the symbol table knows it."""
        return [(qualified_name(scope.entry) if scope else "", site) for scope, site in self._frames_at(pc)]

    def variables_at(self, pc: int) -> tuple[Expression, list[list[Variable]]]:
        """The frame base, and the variables of each of `frames_at`."""
        if pc not in self._variables:
            with reading(self._name, "debug information"):
                frames = [list(variables_at(scope.entry, pc)) if scope else [] for scope, _ in self._frames_at(pc)]
                outermost = self._scopes_at(pc)[:1]
                base = expression_at(outermost[0].entry, "DW_AT_frame_base", pc) if outermost else []
            self._variables[pc] = base, frames
        return self._variables[pc]

    def _place_of(self, pc: int) -> Place:
        row = bisect_right(self._row_starts, pc) - 1
        return self._rows[self._row_starts[row]] if row >= 0 else (None, 0)

    def _frames_at(self, pc: int) -> Iterator[tuple[_Scope | None, Site]]:
        place = self._place_of(pc)
        for scope in self._scopes_at(pc)[::-1] or [None]:
            file, line = place
            if file is not None:
                yield scope, self.sources.site(file, line)
            place = scope.call if scope else place

    def _scopes_at(self, pc: int) -> list[_Scope]:
        index = bisect_right(self._scope_starts, pc) - 1
        found, candidates = [], [self._scopes[self._scope_starts[index]]] if index >= 0 else []
        while scope := next((each for each in candidates if any(pc in span for span in each.ranges)), None):
            found.append(scope)
            candidates = scope.inlined
        return found

    def _read_unit(self, unit: Any) -> None:
        top = unit.get_top_DIE()
        folder = text_of(top, "DW_AT_comp_dir")
        if _is_library_unit(top, folder) or (program := self._dwarf.line_program_for_CU(unit)) is None:
            return
        files = [None if is_library(path) else path for path in _files(program.header, folder)]
        for path in filter(None, files):
            self.sources.load(path)
        self._read_rows(program, files)
        for scope in self._scopes_in(top, files):
            self.functions[scope.ranges[0].start] = scope.entry
            self._scopes |= {span.start: scope for span in scope.ranges}

    def _read_rows(self, program: Any, files: list[str | None]) -> None:
        sequence: dict[int, Place] = {}
        for state in (entry.state for entry in program.get_entries() if entry.state):
            if state.end_sequence:
                sequence.pop(state.address, None)
                if 0 not in sequence:  # Code that the linker dropped is left at address 0.
                    self._rows |= sequence
                    self._rows.setdefault(state.address, (None, 0))
                sequence = {}
            elif state.line or not sequence:  # Line 0 is code that serves several lines; it goes with the last.
                sequence[state.address] = (files[state.file], state.line)

    def _scopes_in(self, parent: Entry, files: list[str | None]) -> Iterator[_Scope]:
        for entry in parent.iter_children():
            if entry.tag in ("DW_TAG_subprogram", "DW_TAG_inlined_subroutine"):
                if ranges := ranges_of(entry):
                    file, line = (attribute(entry, f"DW_AT_call_{part}", 0) for part in ("file", "line"))
                    call = (files[file], line) if line else (None, 0)
                    yield _Scope(entry, ranges, call, list(self._scopes_in(entry, files)))
            elif entry.tag == "DW_TAG_variable":
                if text_of(entry) and (address := fixed_address(entry)):
                    self.variables.append(Global(text_of(entry), address, read_type(type_of(entry))))
            elif entry.tag in ("DW_TAG_structure_type", "DW_TAG_class_type"):
                self.records.append(entry)
            elif entry.tag in ("DW_TAG_namespace", "DW_TAG_lexical_block"):
                yield from self._scopes_in(entry, files)


def _is_library_unit(top: Entry, folder: str) -> bool:
    is_zig = text_of(top, "DW_AT_producer").startswith("zig")  # Part of ziglang's C library is written in Zig.
    return is_zig or is_library(os.path.join(folder, text_of(top, "DW_AT_name")))


def _files(header: Any, folder: str) -> list[str]:
    """The path for each file number. Before DWARF 5, files and folders count from 1."""
    padding = [] if header["version"] >= 5 else [""]
    folders = padding + [os.fsdecode(each) for each in header["include_directory"]]
    paths = (os.path.join(folder, folders[each.dir_index], os.fsdecode(each.name)) for each in header["file_entry"])
    return padding + [os.path.normpath(path) for path in paths]
