"""The events that the WHERE of a `break` stands for."""

import re
from typing import NamedTuple

import numpy as np

from ...emulator.text import did_you_mean
from ..selection import _is_called as is_called
from ..selection import _is_file as is_file
from .index import Index
from .lines import brief_place

_LINE = re.compile(r"(?:(.+):)?([0-9]{1,18})")
_DECORATION = re.compile(r"^(__riscv_|rvv\.|asc\.|ascendc::)|_[a-z]{1,2}[0-9]+(mf?[0-9].*|_[a-z].*)?$")
_ADDRESS = re.compile(r"\*\s*(0x[0-9a-f]{1,16})", re.IGNORECASE)


class Location(NamedTuple):
    description: str
    events: np.ndarray
    lines: frozenset[tuple[str, int]] = frozenset()


def locate(index: Index, text: str, file_in_view: str) -> Location:
    words = text.lower().split()
    if words[0] in ("finding", "findings") and len(words) <= 2:
        return _finding(index, words[1] if words[1:] else "")
    if match := _LINE.fullmatch(text):
        return _line(index, file_named(index, match[1]) if match[1] else file_in_view, int(match[2]))
    if match := _ADDRESS.fullmatch(text):
        return _address(index, int(match[1], 16))
    if len(words) > 1:
        raise ValueError(f"`{text}` is no line, instruction or function; a condition goes after `if`")
    return _name(index, text)


def file_named(index: Index, ending: str) -> str:
    known = sorted({*index.replay.files, *(site.file for site in index.replay.sites if site.line)})
    ending = ending.strip("\"'")
    found = [file for file in known if is_file(file, ending)]
    match found or [file for file in known if is_file(file.lower(), ending.lower())]:
        case [file]:
            return file
        case []:
            names = ", ".join(brief_place(file, 0).removesuffix(":0") for file in known)
            raise ValueError(f"no code of {ending} ran; there is {names or 'no source'}")
        case several:
            raise ValueError(f"{ending} could be {' or '.join(several)}")


def first_line_of(index: Index, function: str) -> tuple[str, int]:
    """The file and the line of the function's first instruction."""
    frames = [each for stack in index.stacks for each in stack]
    for name, site in frames:
        if _ends_with(name.lower(), function.lower()):
            return index.replay.sites[site][:2]
    raise ValueError(f"no function called `{function}` ran{did_you_mean(function, {name for name, _ in frames})}")


def _finding(index: Index, code: str) -> Location:
    findings = index.replay.run.findings
    chosen = [
        at for each, at in zip(findings, index.replay.finding_positions(), strict=True) if code in ("", each.code)
    ]
    if code and not chosen:
        codes = ", ".join(dict.fromkeys(each.code for each in findings)) or "none"
        raise ValueError(f"this run has no finding `{code}`; it has {codes}")
    events = np.unique(np.concatenate([np.empty(0, np.int64), *chosen]))
    return Location(f"finding {code}".strip() + " (this run has none)" * (not chosen), events)


def _line(index: Index, file: str, line: int) -> Location:
    """As in gdb, a line that issued nothing stands for the next one that did."""
    sites = index.replay.sites
    issuing = {sites[site] for stack in index.stacks for _, site in stack}
    later = [site.line for site in issuing if site.file == file and site.line >= line]
    if not later or not line:
        raise ValueError(f"no instruction was issued at {brief_place(file, line)}{' or below it' * bool(line)}")
    found = min(later)
    events = index.entering(lambda _, site: site.line == found and site.file == file, every_visit=True)
    moved = f" (line {line} issued no instruction)" if found != line else ""
    return Location(brief_place(file, found) + moved, events, frozenset({(file, found)}))


def _address(index: Index, address: int) -> Location:
    if not index.is_compiled:
        raise ValueError("only compiled code has addresses; give a line or an instruction")
    events = index.at_address(address)
    if not events.size:
        raise ValueError(f"no instruction at {address:#x} ran")
    return Location(f"*{address:#x}", events)


def _ends_with(function: str, name: str) -> bool:
    return function == name or function.endswith((f".{name}", f"::{name}"))


def _name(index: Index, name: str) -> Location:
    """An instruction; else a function; else the intrinsic's own name, such as `vfadd_vv_f32m1`."""
    replay = index.replay
    functions = {function for stack in index.stacks for function, _ in stack}
    called = {each for each in functions if _ends_with(each, name)}
    called = called or {each for each in functions if _ends_with(each.lower(), name.lower())}
    names = [operation.name for operation in replay.operations]
    pattern = _DECORATION.sub("", name.lower())
    matches = np.array([is_called(each, name.lower()) or is_called(each, pattern) for each in names], bool)
    # A kernel called `add` is the function, and `Add` the instruction.
    if matches.any() and (name in names or not any(_ends_with(each, name) for each in called)):
        found = list(dict.fromkeys(each for each, match in zip(names, matches, strict=True) if match))
        description = ", ".join(found[:4]) + f" and {len(found) - 4} more" * (len(found) > 4)
        return Location(description, np.flatnonzero(matches[replay.columns.operation]))
    if called:
        events = index.entering(lambda function, _: function in called, every_visit=False)
        return Location(f"function {' and '.join(sorted(called))}", events)
    if (events := index.entering_scope(name)).size:
        return Location(name, events)
    hint = did_you_mean(name, {*functions, *names, *(each.partition(".")[0] for each in names)})
    raise ValueError(f"no instruction or function called `{name}` ran{hint}")
