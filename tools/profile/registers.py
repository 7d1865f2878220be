"""How many of the 32 vector registers an RVV kernel needs, and what it spills."""

import re
from fractions import Fraction

from .groups import Group, Timeline
from .report import Registers

WIDENS, NARROWS = re.compile(r"vf?w(?!red)"), re.compile(r"vn(sr|clip|cvt)|vfncvt")
_WHOLE_REGISTERS = re.compile(r"v[ls][1248]r(e\d+)?\.v")
_ADDRESS_STEPS = 8  # A compiler works out a spill's address afresh, just before it.


def lmul_of(group: Group) -> float:
    text = str(group.operation.settings.get("lmul", 1))
    return float(Fraction(text)) if re.fullmatch(r"(1/)?[1248]", text) else 1


def is_compiled(timeline: Timeline) -> bool:
    return any(field.name == "pc" for field in timeline.groups[0].operation.fields)


def registers_of(timeline: Timeline) -> Registers | None:
    vectors = [each for each in timeline.groups if each.pipe != "scalar"]
    if timeline.has_queues or not vectors:
        return None
    if not is_compiled(timeline):
        fullest = max(timeline.groups, key=lambda each: each.account.live_registers)
        lost = round(timeline.stalled("spill") * timeline.total)
        return Registers(fullest.account.live_registers, None, lost, *fullest.site[:2])
    spills = [each for each in vectors if _WHOLE_REGISTERS.fullmatch(each.name) and _uses_the_stack(timeline, each)]
    hottest = timeline.worst(lambda each: each.cycles, vectors)
    site = timeline.worst(lambda each: each.cycles, spills).site if spills else hottest.site
    cost = sum(each.times for each in spills), sum(each.cycles for each in spills)
    return Registers(_named_in_loop(timeline, hottest), *cost, *site[:2])


def _operands(assembly: object) -> list[str]:
    return re.findall(r"\w+", str(assembly).partition(" ")[2])


def _uses_the_stack(timeline: Timeline, group: Group) -> bool:
    """Vectorised loops load and store whole registers too, but not at an address just made from the stack pointer."""
    access, *earlier = timeline.leading_to(group, _ADDRESS_STEPS)
    sources = set(_operands(access.config.get("assembly"))[1:])
    for event in earlier:
        operands = _operands(event.config.get("assembly"))
        if operands and operands[0] in sources and event.name.removeprefix("c.").startswith(("add", "sub", "mv", "sh")):
            sources.update(operands[1:])
    return "sp" in sources


def _named_in_loop(timeline: Timeline, hottest: Group) -> int:
    """The registers that one pass of the hottest loop names. A group's length is inferred from LMUL."""
    last, *earlier = timeline.leading_to(hottest)
    named: set[int] = set()
    for event in [*earlier, last]:
        config = event.config
        lmul = config.get("lmul")
        for position, name in enumerate(_operands(config.get("assembly"))):
            is_wide = WIDENS.match(event.name) if position == 0 else position == 1 and NARROWS.match(event.name)
            size = lmul * (2 if is_wide else 1) if isinstance(lmul, int) else 1
            if re.fullmatch(r"v\d\d?", name):
                first = int(name[1:])
                named.update(range(first, first + (size if size in (2, 4, 8) and not first % size else 1)))
        if config.get("pc") == last.config.get("pc"):
            break
    return len(named)
