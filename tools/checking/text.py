"""A report in words: the matrix, then each fault as a compiler would tell it."""

from collections.abc import Iterator
from itertools import groupby

from ...emulator import Finding
from ...emulator.text import counted, printable, spans
from ..places import place, with_short_paths
from .report import Cell, Diagnosis, Difference, Place, Report, Setting, Step

_MOST_GAPS = 8
_MOST_OTHER_OUTPUTS = 3


def plain_text(report: Report) -> str:
    return "\n".join(printable(line) for line in report_lines(report))


def report_lines(report: Report) -> Iterator[str]:
    failed = sum(cell.verdict not in ("ok", "skipped") for cell in report.cells)
    tried = counted(sum(cell.verdict != "skipped" for cell in report.cells), "machine")
    yield f"{report.kernel} on {report.chip}: " + (f"fails on {failed} of {tried}" if failed else f"passes on {tried}")
    yield from (f"  {row}" for row in _matrix(report.cells))
    sections = [_finding(report, finding) for finding in report.findings]
    problems: dict[str, list[Cell]] = {}
    for cell in report.cells:
        if cell.problem:
            problems.setdefault("died" if cell.verdict == "died" else cell.problem, []).append(cell)
    sections += [_problem(report, cells) for cells in problems.values()]
    if report.diagnosis:
        sections.append(list(_diagnosis(report, report.diagnosis)))
    notes = [*map(str, report.gaps[:_MOST_GAPS]), *report.notes]
    if len(report.gaps) > _MOST_GAPS:
        notes.append(f"{len(report.gaps) - _MOST_GAPS} more arrays have elements that were never touched")
    for section in filter(None, [*sections, [f"note: {note}" for note in notes]]):
        yield ""
        yield from section


def _matrix(cells: tuple[Cell, ...]) -> list[str]:
    if cells[0].setting.blocks is not None:
        rows = [["blocks", *(str(cell.setting.blocks) for cell in cells)], ["", *map(_word, cells)]]
    else:
        by_vlen = [(vlen, list(row)) for vlen, row in groupby(cells, lambda cell: cell.setting.vlen)]
        columns = [cell.setting for cell in by_vlen[0][1]]
        rows = [["vl rule", *(each.vl_rule for each in columns)], ["agnostic", *(each.agnostic for each in columns)]]
        rows += [[f"VLEN {vlen}", *map(_word, row)] for vlen, row in by_vlen]
    widths = [max(len(word or "") for word in column) for column in zip(*rows, strict=True)]
    return ["  ".join(f"{word:{width}}" for word, width in zip(row, widths, strict=True)).rstrip() for row in rows]


def _word(cell: Cell) -> str:
    return {"ok": "ok", "skipped": "-"}.get(cell.verdict, cell.verdict.upper())


def _seen(report: Report, settings: list[Setting]) -> str:
    if len(settings) == len(report.cells) > 1:
        return "on every machine"
    return f"on {settings[0]}" + (f" and {counted(len(settings) - 1, 'other machine')}" if settings[1:] else "")


def _finding(report: Report, finding: Finding) -> list[str]:
    key = (finding.code, finding.file, finding.line)
    cells = [cell for cell in report.cells if any((each.code, each.file, each.line) == key for each in cell.findings)]
    return [*str(with_short_paths(finding)).split("\n"), f"  seen {_seen(report, [cell.setting for cell in cells])}"]


def _problem(report: Report, cells: list[Cell]) -> list[str]:
    text = cells[0].problem
    headline = f"error[died]: {text}" if cells[0].verdict == "died" else f"error[raised]: the kernel raised {text}"
    return [*headline.split("\n"), f"  seen {_seen(report, [cell.setting for cell in cells])}"]


def _diagnosis(report: Report, diagnosis: Diagnosis) -> Iterator[str]:
    setting, other, difference = diagnosis.setting, diagnosis.other, diagnosis.difference
    yield f"error[differs]: {_contrast(difference, f' on {setting}', other)}"
    if diagnosis.is_unwritten:
        yield "  it is never written" + (f"; on {other} this line stores it:" if diagnosis.stored_at else "")
    if diagnosis.stored_at:
        yield f"  {_line(diagnosis.stored_at)}"
        if not diagnosis.is_unwritten:
            yield "  this line stored it" + ("" if diagnosis.block is None else f", in block {diagnosis.block}")
    if diagnosis.is_unwritten_on_other:
        yield f"  it is never written on {other}, so that may be the machine at fault"
    if difference.size > 1:
        yield f"  {difference.count} of {difference.size} elements differ{'s' * (difference.count == 1)}"
    if difference.tolerance:
        yield f"  the tolerance there is {difference.tolerance:.2g}"
    differing = [cell for cell in report.cells if cell.differences]
    others = [each for each in differing[0].differences if each.name != difference.name]
    for each in others[:_MOST_OTHER_OUTPUTS]:
        yield f"  also, {_contrast(each, '', report.baseline)}"
    if len(differing) == len(report.cells) > 1:
        yield "  every machine shows it"
    elif setting.vlen is not None and not diagnosis.is_unwritten_on_other:
        yield f"  the smallest VLEN that shows it is {setting.vlen}"
    if diagnosis.parting and other:
        yield from _parting(*diagnosis.parting, setting, other)
    for each in diagnosis.rounded:
        clamps = f"clamped or wrapped {spans('lane', each.lanes)}" if each.lanes else ""
        rounds = f"rounded by {each.mode}" if each.mode else ""
        effects = " and ".join(filter(None, [rounds, clamps]))
        yield f"  note: on the way, {each.name} (instruction {each.number}) {effects}"
        yield f"    {_line(each.place)}"
    yield f"  help: {_help(diagnosis)}"


def _contrast(difference: Difference, where: str, other: Setting | None) -> str:
    index = f"[{', '.join(map(str, difference.index))}]" if difference.index else ""
    source = "in the reference" if difference.is_from_reference else f"on {other}"
    return f"`{difference.name}{index}` is {difference.value}{where}, but {difference.expected} {source}"


def _parting(ours: Step | None, theirs: Step | None, setting: Setting, other: Setting) -> Iterator[str]:
    first = ours or theirs
    assert first is not None
    yield f"  note: the runs part at instruction {first.number}" + (", in block 0" if setting.blocks else "")
    yield f"    {_line(first.place)}"
    for step, where in ((ours, setting), (theirs, other)):
        yield f"    on {where}, {_step(step)}"
        if step and step.place != first.place:
            yield f"      {_line(step.place)}"


def _step(step: Step | None) -> str:
    if step is None:
        return "the kernel has ended"
    if step.requested is not None:
        return f"{step.name} asks for {counted(step.requested, 'element')} and is granted {step.granted}"
    return f"{step.name} {step.operands}".rstrip()


def _help(diagnosis: Diagnosis) -> str:
    setting, other = diagnosis.setting, diagnosis.other
    if other is not None and setting.blocks is not None:
        return "share the work out so that any number of blocks covers it, or name the block counts that it is for"
    if other is not None and setting.vlen == other.vlen and setting.vl_rule != other.vl_rule:
        return "use the vl that was granted: between VLMAX and twice that, it may be as little as half the request"
    if diagnosis.is_unwritten or diagnosis.is_unwritten_on_other:
        return "loop until every element is done, the last partial chunk included"
    if any(each.lanes for each in diagnosis.rounded):
        return "use a wider type for the lanes that did not fit, or deal with their values first"
    if other is not None and setting.vlen != other.vlen:
        return "let nothing depend on VLMAX or on which lane an element falls in, or name the VLENs that it is for"
    if diagnosis.rounded:
        return "check the rounding mode, and what is added before and after the rounding"
    return "follow the element back from its store with `lanescope trace --lanes`"


def _line(where: Place) -> str:
    return f"{place(where.file, where.line)}  {where.source}"
