"""What a run has to say about a kernel."""

from typing import Literal

from attrs import frozen

from .sites import UNKNOWN_SITE, Site, user_frame
from .text import printable

WARNING_CODES = frozenset({"misaligned-element", "colliding-lanes", "copy-rounding", "unwritten-data", "sticky-state"})


@frozen
class Related:
    """Another line that has a part in a finding, such as where a value was made or the other side of a race."""

    message: str
    file: str
    line: int
    source: str

    @classmethod
    def at(cls, site: Site, message: str) -> "Related":
        return cls(message, *site)


@frozen
class Finding:
    """A fault or a doubt, at the line that first showed it. `count` says how often that line, or pair of lines, did."""

    code: str
    severity: Literal["error", "warning"]
    file: str
    line: int
    message: str
    help: str = ""
    source: str = ""
    count: int = 1
    related: tuple[Related, ...] = ()

    @classmethod
    def at(cls, site: Site, code: str, message: str, help: str = "", related: tuple[Related, ...] = ()) -> "Finding":
        severity = "warning" if code in WARNING_CODES else "error"
        return cls(code, severity, site.file, site.line, message, help, site.source, related=related)

    def __str__(self) -> str:
        headline, *notes = self.message.split("\n")
        times = f" ({self.count} times)" if self.count > 1 else ""
        lines = [f"{self.severity}[{self.code}]: {headline}{times}", f"  {self.file}:{self.line}  {self.source}"]
        lines += [f"  {note}" for note in notes]
        for other in self.related:
            lines += [f"  note: {other.message}", f"    {other.file}:{other.line}  {other.source}"]
        if self.help:
            lines.append(f"  help: {self.help}")
        return "\n".join(printable(line.rstrip()) for line in lines)


class Halt(BaseException):
    """Unwinds a kernel that a finding has ended. No `Exception`, so that the kernel cannot swallow it."""


class UsageError(RuntimeError):
    """A fault outside any run, where there is no list of findings to add it to."""

    @classmethod
    def here(cls, code: str, message: str, help: str = "") -> "UsageError":
        frame = user_frame()
        return cls(str(Finding.at(Site.of(frame) if frame else UNKNOWN_SITE, code, message, help)))
