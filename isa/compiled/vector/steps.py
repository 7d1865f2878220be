"""A vector instruction as a step of a block (scalar/blocks.py)."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import frozen

from ....emulator.events import Lanes, Operation
from ....emulator.timing.rvv.work import FIRST_F, VectorWork
from .words import Word

if TYPE_CHECKING:
    from ..hart import Hart
    from . import VectorUnit

SETTINGS_REMEMBERED = 64


@frozen(eq=False)
class Setting:
    """The CSRs that decide how a vector instruction runs. The unit keeps one object for each, as a quick key."""

    vtype: int
    vl: int
    frm: int
    vstart: int


class Report(NamedTuple):
    """What the trace and the clock are told of the instruction at `pc`. An access also has a span of addresses."""

    operation: Operation
    work: VectorWork
    details: tuple[Any, ...]
    pc: int
    is_access: bool = False


class VectorStep:
    """`paths` has a function for each setting, which does any case and is quick in the usual one.

    Those take scalar operands to be defined. If the instruction `changes_setting`, they give the new one.
    """

    ends_block = False

    def __init__(self, unit: "VectorUnit", word: Word, pc: int, changes_setting: bool) -> None:
        self.unit, self.word, self.pc, self.changes_setting = unit, word, pc, changes_setting
        self.next_pc = pc + 4
        self.next_address = f"{self.next_pc:d}"
        numbers = {name: word.field(name) + FIRST_F * (name[0] == "f") for name in word.operands if name[0] in "rf("}
        self.destination = numbers.pop("rd", 0) or numbers.pop("fd", 0)
        self.reads = tuple(filter(None, numbers.values()))
        self.paths = _Paths(self)
        self.makers: dict[str, Callable[[Hart], object]] = {f"paths_{pc:x}": lambda _: self.paths}
        self.lines: list[str] | None = None
        # A library's instruction is put at the line that called it, which a block does not know.
        if not unit.hart.core.keeps_lanes and unit.hart.image.is_user_code(pc):
            call = f"paths_{pc:x}[setting]()"
            self.lines = [f"settings.append(setting := {call})" if changes_setting else call]

    def run(self) -> Any:
        """Do any case, with every check."""
        raise NotImplementedError

    def path_under(self, setting: Setting) -> Callable[[], Any]:
        """`setting` is the one in force."""
        return self.run

    def report(self, before: Setting, after: Setting) -> Report:
        raise NotImplementedError

    def lanes(self) -> Lanes | None:
        """What the last `run` wrote, if values are recorded."""
        return None

    def run_alone(self) -> int:
        """Outside a block, and with an event of its own. Gives the next pc."""
        unit, hart, before = self.unit, self.unit.hart, self.unit.setting()
        if hart.core.keeps_lanes or not hart.undefined.keys().isdisjoint((*self.reads, self.destination)):
            self.run()
        else:
            self.paths[before]()
        unit.emit(self.report(before, unit.setting()), self.lanes())
        return self.next_pc


class _Paths(dict[Setting, Callable[[], Any]]):
    def __init__(self, step: VectorStep) -> None:
        self._step = step

    def __missing__(self, setting: Setting) -> Callable[[], Any]:
        if len(self) >= SETTINGS_REMEMBERED:
            self.clear()
        return self.setdefault(setting, self._step.path_under(setting))
