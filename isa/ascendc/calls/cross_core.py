"""Synchronisation between cores in hardware: counted flags, and the barrier that is made of one."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ....emulator.launch import Launch
from ....emulator.scheduler import blocks_named
from ....emulator.sites import Site
from ....emulator.timing.pipes import SCALAR, STORE, Await, Moment, Signal
from ..core.instruction import Instruction
from ..core.kinds import U8, U16
from ..core.order import Handover
from ..core.state import VectorCore
from ..core.table import Call, call
from ..ordering.clocks import Progress
from ..ordering.races import Races
from .sync import PIPE_ALL, PIPE_S, pipe_t, wait_for_all_pipes

__all__ = ["CrossCoreSetFlag", "CrossCoreWaitFlag", "SyncAll"]

FLAG_IDS = 16
HIGHEST_COUNT = 15
SYNC_ALL_FLAG = 14

SyncAll = Call(
    "SyncAll",
    "Wait until every block has got here, with all its pipes idle. The 310P has only the form with a workspace",
    pipe=SCALAR,
    on_every_chip=True,
)


class Notice(NamedTuple):
    """What a block leaves for those that wait for it: for their clocks and caches, and for their race checks."""

    handover: Handover
    progress: Progress

    @classmethod
    def after(cls, op: Instruction, pipe: str) -> "Notice":
        """One that is given once the earlier work of a pipe is complete."""
        return cls(Handover(Moment(), op.state.order.tick()), op.state.part(Races).tell(pipe))


class _Round:
    """Every block's nth set of one flag. The nth wait ends when all of them are in."""

    def __init__(self) -> None:
        self.sets: dict[int, Notice] = {}
        self.waits = 0


def _rounds(launch: Launch) -> dict[tuple[int, int], _Round]:
    return defaultdict(_Round)


class _Counts:
    """How often this block has set and waited for each flag."""

    def __init__(self, state: VectorCore) -> None:
        self._state = state
        self.sets, self.waits = Counter[int](), Counter[int]()
        self.last_set: dict[int, Site] = {}
        state.at_exit.append(self._report_leftovers)

    def of(self, flag: int) -> str:
        return f"sets: {self.sets[flag]}; waits: {self.waits[flag]}"

    def show(self) -> None:
        """Each flag that this block has set more often than it has waited for it."""
        if (recorder := self._state.recorder) is not None:
            recorder.display.show("cross_core_flags", ", ".join(map(str, sorted(self.sets - self.waits))) or "none")

    def _report_leftovers(self) -> None:
        for flag in self.sets - self.waits:
            message = f"cross-core flag {flag} is still set when the kernel ends, and would leak into the next one"
            help = "match every CrossCoreSetFlag with a CrossCoreWaitFlag"
            self._state.core.report("flags", f"{message}\n{self.of(flag)}", help, self.last_set[flag])


def take_over(op: Instruction, notices: Collection[Notice]) -> None:
    """Record the scalar unit as waiting for what other cores handed over."""
    op.state.part(Races).hear(each.progress for each in notices)
    handovers = [each.handover for each in notices]
    op.state.order.learn([each.clock for each in handovers])
    op.pipe = SCALAR
    op.record(Await(tuple(each.moment for each in handovers)) if handovers else None)


def drain_pipes(op: Instruction) -> None:
    """The step of a call that waits until every pipe has completed its work."""
    with op.step("drain"):
        wait_for_all_pipes(op)


def refuse_cube(op: Instruction, isAIVOnly: bool) -> None:
    if not isAIVOnly:
        op.fail("unsupported", "isAIVOnly=False takes in the cube cores, which are not modelled", "leave it True")


def help_with_hang(op: Instruction, otherwise: str) -> str:
    if op.state.core.launch.blocks > op.chip.cores:
        return f"blocks that wait for each other must all run at once: launch at most {op.chip.cores}"
    return otherwise


def _set(op: Instruction, flag: int, pipe: str) -> None:
    core, counts = op.state.core, op.state.part(_Counts)
    notice = Notice.after(op, pipe)
    core.launch.shared(_rounds)[flag, counts.sets[flag]].sets[core.block] = notice
    counts.sets[flag] += 1
    counts.last_set[flag] = core.site()
    if counts.sets[flag] - counts.waits[flag] > HIGHEST_COUNT:
        message = f"the counter of flag {flag} would pass {HIGHEST_COUNT}, which stops the chip\n{counts.of(flag)}"
        op.fail("flags", message, "call CrossCoreWaitFlag before setting it again")
    op.pipe = pipe
    counts.show()
    op.record(Signal(notice.handover.moment))


def _wait(op: Instruction, flag: int, what: str, help: str) -> None:
    core, counts = op.state.core, op.state.part(_Counts)
    rounds, blocks = core.launch.shared(_rounds), core.launch.blocks
    key = flag, counts.waits[flag]
    this_round = rounds[key]
    counts.waits[flag] += 1

    def describe() -> str:
        absent = blocks_named([block for block in range(blocks) if block not in this_round.sets])
        return f"for {absent} to {what} ({counts.of(flag)})"

    core.wait_until(lambda: len(this_round.sets) == blocks, describe, help_with_hang(op, help))
    this_round.waits += 1
    if this_round.waits == blocks:
        del rounds[key]
    counts.show()
    take_over(op, this_round.sets.values())


@SyncAll.form("hardware")
def _(op: Instruction, *, isAIVOnly: bool = True) -> None:
    refuse_cube(op, isAIVOnly)
    if CrossCoreSetFlag.types_on(op.chip) is None:
        message = f"{op.chip.name} cannot synchronise cores in hardware"
        op.fail("unsupported", message, "use SyncAll(gmWorkspace, ubWorkspace)")
    op.operands["flagId"] = SYNC_ALL_FLAG
    drain_pipes(op)
    with op.step("signal"):
        _set(op, SYNC_ALL_FLAG, STORE)
    _wait(op, SYNC_ALL_FLAG, "reach SyncAll", "every block must call SyncAll, and equally often")


def _require_all_cores_mode(op: Instruction, mode: int) -> None:
    if mode in (1, 2):
        message = f"mode {mode} works within a launch that has cube cores, which are not modelled"
        op.fail("unsupported", message, "use mode 0, or IBSet and IBWait between two blocks")
    if mode:
        op.fail("bad-argument", f"modeId is {mode}, but {op.chip.name} has modes 0, 1 and 2")


@call(SCALAR)
def CrossCoreSetFlag(op: Instruction, modeId: U8, pipe: pipe_t, flagId: U16) -> None:
    """Report to all blocks that the earlier work of a pipe is complete. Only the low 4 bits of flagId count"""
    _require_all_cores_mode(op, modeId)
    if pipe in (PIPE_S, PIPE_ALL):
        op.fail("bad-argument", f"{pipe.name} cannot set a flag", "use PIPE_V, PIPE_MTE2 or PIPE_MTE3")
    _set(op, flagId % FLAG_IDS, pipe.value)


@call(SCALAR)
def CrossCoreWaitFlag(op: Instruction, flagId: U16, *, modeId: U8 = 0, pipe: pipe_t = PIPE_S) -> None:
    """Issue nothing more until every block, this one included, has set the flag. The chip ignores modeId and pipe"""
    flag = flagId % FLAG_IDS
    _wait(op, flag, f"set cross-core flag {flag}", "every block must call CrossCoreSetFlag once for each wait")


CrossCoreSetFlag.in_cpp("modeId pipe")
SyncAll.in_cpp("")
