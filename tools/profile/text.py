"""A profile in words, for a given width."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from ...emulator.text import printable
from ...emulator.timing.rvv.allocation import REGISTERS
from ..summary import machine_of, tally
from .groups import place_of
from .report import Cores, Line, Profile, Registers, Roofline

ROOM = 80
MOST_LINES = 10
_MOST_STALLS = 6
_MOST_GAPS = 8
_BAR = 20
_LABEL = 12

# A line of text and its style.
Styled = tuple[str, str]
BLANK = "", ""


def plain_text(lines: Iterable[Styled]) -> str:
    return "\n".join(printable(text) for text, _ in lines)


def profile_lines(profile: Profile, room: int = ROOM, most_lines: int = MOST_LINES) -> Iterator[Styled]:
    time = f", {duration(profile.microseconds)}" if profile.microseconds else ""
    cost = f"{tally(profile.instructions, 'instruction')}, {tally(profile.cycles, 'cycle')}{time}"
    yield from wrapped("", f"{profile.kernel} on {machine_of(profile.chip, profile.options)}: {cost}", room, "bold")
    if profile.caveat:
        yield from wrapped("note: ", profile.caveat, room)
    sections = _advice(profile, room), _lines(profile, room, most_lines), _pipes(profile), _stalls(profile, room)
    for section in filter(None, map(list, [*sections, _summary(profile, room)])):
        yield BLANK
        yield from section


def wrapped(label: str, text: str, room: int, style: str = "") -> list[Styled]:
    indent = " " * (len(label) or 2)
    lines = textwrap.wrap(printable(text), room, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False)
    return [(line, style) for line in lines]


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], aligns: str, room: int = ROOM) -> list[Styled]:
    """`aligns` has < or > for each column. A last column that is set to the left is cut short to fit."""
    cells = [headings, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map("{:{}{}}".format, row, aligns, widths)).rstrip() for row in cells]
    if aligns.endswith("<"):
        lines = [cut(line, max(room, sum(widths[:-1]) + 2 * len(widths) + 12)) for line in lines]
    return [(line, "" if index else "bold") for index, line in enumerate(lines)]


def cut(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[: room - 3]}..."


def duration(microseconds: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3), ("us", 1)):
        if microseconds >= 0.9995 * size:
            return f"{microseconds / size:#.3g}".removesuffix(".") + f" {unit}"
    return f"{_figure(microseconds * 1000)} ns"


def share(part: float, whole: float) -> str:
    return "<1%" if 0 < part < whole / 200 else f"{part / whole:.0%}" if whole else "-"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.95 else f"{number:.3g}" if number >= 0.001 or not number else "under 0.001"


def _advice(profile: Profile, room: int) -> Iterator[Styled]:
    if profile.errors:
        text = f"the run drew {', '.join(profile.errors)}. Mend that first: the figures cover only what ran."
        yield from wrapped("No advice: ", text, room)
    for index, advice in enumerate(profile.advice):
        yield from wrapped(
            f"{'Also:' if index else 'Bottleneck:':{_LABEL}}", str(advice), room, "" if index else "bold"
        )


def _lines(profile: Profile, room: int, most: int) -> list[Styled]:
    def row(line: Line) -> list[str]:
        lanes = "" if line.lanes is None else f"{line.lanes:.0%}"
        where = place_of(line.file, line.line) if len(files) > 1 else str(line.line)
        what = (where, line.source) if line.line else ("", place_of(line.file, 0))
        return [f"{line.cycles:,}", share(line.cycles, profile.cycles), lanes, *what]

    if not profile.lines:
        return []
    shown = [line for line in profile.lines[:most] if line.cycles]
    files = {line.file for line in shown if line.line}
    rows = list(map(row, shown))
    if rest := sum(line.cycles for line in profile.lines[most:]):
        others = tally(sum(line.cycles > 0 for line in profile.lines[most:]), "other line")
        rows.append([f"{rest:,}", share(rest, profile.cycles), "", "", f"({others})"])
    name = PurePath(*files).name if len(files) == 1 else ""
    return table(("cycles", "share", "lanes", "line", name or "source"), rows, ">>>><", room)


def _pipes(profile: Profile) -> list[Styled]:
    rows = []
    for pipe in profile.pipes:
        bar = "#" * round(_BAR * min(pipe.busy / max(profile.cycles, 1), 1))
        cycles = f"{pipe.cycles:,}", share(pipe.cycles, profile.cycles)
        rows.append([pipe.name, f"{pipe.instructions:,}", *cycles, share(pipe.busy, profile.cycles), f"{bar:.<{_BAR}}"])
    return table(("pipe", "instructions", "cycles", "share", "busy", ""), rows, "<>>>>>") if rows else []


def _stalls(profile: Profile, room: int) -> Iterator[Styled]:
    shown = [each for each in profile.stalls[:_MOST_STALLS] if each.cycles >= profile.cycles / 200]
    if shown:
        rows = [(f"{each.cycles:,}", each.pipe, "") for each in shown]
        heading, *labels = table(("stalled", "pipe", "why"), rows, "><<")
        yield heading
        for (label, _), each in zip(labels, shown, strict=True):
            text = f"{each.why} ({place_of(each.file, each.line)})"
            yield from wrapped(label.ljust(heading[0].index("why")), text, room)


def _summary(profile: Profile, room: int) -> Iterator[Styled]:
    gaps = profile.gaps or []
    facts = [
        ("lanes", profile.lanes is not None and f"{profile.lanes:.0%} of those paid for are used"),
        ("registers", profile.registers and _registers(profile.registers)),
        *(("roofline" * (not index), text) for index, text in enumerate(_roofline(profile.roofline, profile.cycles))),
        ("cores", profile.cores.available > 1 and _cores(profile.cores)),
        *(("untouched" * (not index), str(gap)) for index, gap in enumerate(gaps[:_MOST_GAPS])),
        ("", len(gaps) > _MOST_GAPS and f"and so are parts of {tally(len(gaps) - _MOST_GAPS, 'more array')}"),
    ]
    for label, text in facts:
        if text:
            yield from wrapped(label.ljust(_LABEL), text, room)


def _registers(registers: Registers) -> str:
    where, lost = place_of(registers.file, registers.line), tally(registers.spill_cycles, "cycle")
    if registers.spills is None:
        spills = f"spills would cost about {lost}" if registers.spill_cycles else "no spill is likely"
        return f"at most {registers.live} of {REGISTERS} are needed at once ({where}); {spills}"
    spills = f"{registers.spills:,} likely spills and reloads take {lost} ({where})"
    spills = spills if registers.spills else "no spill is seen"
    return f"the hottest vector loop names about {registers.live} of {REGISTERS}; {spills}"


def _roofline(roofline: Roofline | None, cycles: int) -> Iterator[str]:
    if roofline is None or not cycles:
        return
    if roofline.operations and roofline.bytes:
        intensity = f"{_figure(roofline.operations / roofline.bytes)} operations a byte"
    else:
        intensity = "no arithmetic" if roofline.bytes else "no traffic"
    roof = f"{roofline.level} bandwidth" if roofline.bound == "memory" else "arithmetic"
    yield f"{intensity}; at {share(roofline.attained, 1)} of the roof, which is {roof}"
    rates = [
        f"{_figure(amount / cycles)} of {_figure(peak)} {unit}"
        for amount, peak, unit in (
            (roofline.operations, roofline.peak_operations, "operations"),
            (roofline.level_bytes, roofline.peak_bytes[roofline.level], "bytes"),
        )
        if amount
    ]
    yield f"{' and '.join(rates)} a cycle"


def _cores(cores: Cores) -> str:
    used = f"{len(cores.cycles)} of {cores.available}"
    if len(cores.cycles) == 1:
        return used
    return (
        f"{used}; the tables are of the slowest, core {cores.slowest}. The first is done after "
        f"{tally(min(cores.cycles), 'cycle')}, and the imbalance is {cores.imbalance:.2f}"
    )
