"""The place in a run that is being looked at. The tools share it; users go through `Debugger`."""

import threading
from typing import Literal, NamedTuple

import numpy as np
from attrs import frozen

from ...emulator import Finding, Run
from ...emulator.journal import Replay
from ...emulator.text import counted
from .breakpoints import Breakpoint
from .index import Index
from .scope import Scope

Reason = Literal["moved", "start", "end", "failure", "breakpoint", "watchpoint", "finding", "interrupted"]


@frozen
class Stop:
    """Where a move ended and why. `findings` are those that the event there draws, or that ended the run."""

    position: int
    reason: Reason
    message: str = ""
    breakpoint: Breakpoint | None = None
    findings: tuple[Finding, ...] = ()


class Frame(NamedTuple):
    function: str
    file: str
    line: int
    source: str


class Cursor:
    """`followed` is the core that steps keep to, if any. `core` and `block` are those in view."""

    def __init__(self, run: Run) -> None:
        self.replay = Replay(run)
        if not self.replay.has_values:
            raise ValueError('this run holds no values to step through; make its machine with record="values"')
        self.index = Index(self.replay)
        self.position = 0
        self.followed: int | None = None
        self.frame = 0
        self.has_moved = False
        self.interrupted = threading.Event()

    @property
    def is_at_end(self) -> bool:
        return self.position == len(self.replay)

    @property
    def cores(self) -> list[int]:
        return sorted({*self.index.cores, self.index.core_of(self.replay.stop.block)})

    @property
    def block(self) -> int:
        return self.replay.block_at(self.position, self.followed if self.is_at_end else None)

    @property
    def core(self) -> int:
        return self.index.core_of(self.block)

    def scope(self) -> Scope:
        return Scope(self.index, self.position, self.block, self.frame)

    def file_in_view(self) -> str:
        if frames := self.scope().frames:
            return frames[self.frame].file
        return next((site.file for site in reversed(self.replay.sites) if site.line), "")

    def line_in_view(self) -> str:
        if not (frames := self.scope().frames):
            raise ValueError("no line is running here; name one")
        return str(frames[self.frame].line)

    def interrupt(self) -> None:
        """From another thread: end the search that is going on."""
        self.interrupted.set()

    def move(self, position: int) -> None:
        """As in gdb, the core that is followed changes to the one whose event this is."""
        self.position, self.frame, self.has_moved = position, 0, True
        self.replay.goto(position)
        if self.followed is not None and not self.is_at_end:
            self.followed = int(self.replay.columns.core[position])

    def rewind(self) -> None:
        """Go to before the first event, so that a breakpoint can stop at it."""
        self.position, self.frame, self.has_moved = 0, 0, False

    def stop_here(self, reason: Reason = "moved", message: str = "", breakpoint: Breakpoint | None = None) -> Stop:
        findings = tuple(self.replay.findings_at(self.position))
        if self.is_at_end:
            message = "\n".join(filter(None, [message, self._ending()]))
            if reason in ("moved", "finding"):
                reason = "end" if self.replay.stop.kind == "finished" else "failure"
        return Stop(self.position, reason, message, breakpoint, findings)

    def _ending(self) -> str:
        kind, message, _ = self.replay.stop
        run = self.replay.run
        result = f" {run.result}" if isinstance(run.result, int | float | np.number) else ""
        findings = f" It drew {counted(len(run.findings), 'finding')}: see `info findings`." * bool(run.findings)
        return {
            "finished": f"The kernel has returned{result}. This is the end of the run.{findings}",
            "fault": "The run stopped here, at a fault.",
            "step-limit": "The run stopped here, at the step limit.",
            "exception": f"The run stopped here: the kernel raised {message}",
            "interrupt": "The run was interrupted here.",
        }[kind]
