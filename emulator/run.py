"""The outcome of running a kernel."""

import os
from typing import Any

from attrs import field, frozen

from .findings import Finding
from .notebook import run_html
from .trace import Trace


@frozen(eq=False)
class Run:
    """What a kernel computed, what was wrong with it, how long it took and what it did.

    `cycles` is the slowest core's time, without launch cost. `instructions` counts events, recorded or not.
    `options` holds the machine's options and the number of blocks.
    A program that launches kernels has their runs in `launches`. Its findings and counts then include theirs.
    """

    result: Any
    cycles: int
    findings: list[Finding]
    trace: Trace
    kernel: str
    chip: str
    instructions: int
    options: dict[str, int | str] = field(repr=False)
    launches: tuple["Run", ...] = field(default=(), repr=False)

    @property
    def caveat(self) -> str:
        """Why `cycles` deserves less trust on this chip than on others. Empty for most."""
        peaks = self.trace._recording.peaks
        return peaks.caveat if peaks else ""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write everything but `result` to a trace file."""
        from .trace_file import save

        save(self, path)

    def _repr_html_(self) -> str:
        return run_html(self)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Run":
        """Read a trace file. Raises `ValueError` if it is foreign, damaged or of a later version."""
        from .trace_file import load

        return load(path)


class KernelError(Exception):
    """A kernel drew an error on a strict machine. `run` is the run so far."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.run = run

    def __str__(self) -> str:
        return "\n".join(str(finding) for finding in self.run.findings if finding.severity == "error")
