"""The order between the host and its streams. Work runs as soon as it is queued, so races are found by that order."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from attrs import define, field

from .....emulator.core import Core
from .....emulator.findings import Related
from .....emulator.memory import Buffer
from .....emulator.sites import Site


class Bytes(NamedTuple):
    """Sorted, separate ranges of a buffer."""

    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def rows(cls, first: int, width: int, height: int = 1, pitch: int = 0) -> "Bytes":
        starts = first + pitch * np.arange(height)
        return cls(starts, starts + width)

    @classmethod
    def chosen(cls, mask: np.ndarray) -> "Bytes":
        inner = np.flatnonzero(mask[1:] != mask[:-1]) + 1 if mask.any() and not mask.all() else np.zeros(0, int)
        edges = np.concatenate([np.full(int(mask[:1].any()), 0), inner, np.full(int(mask[-1:].any()), mask.size)])
        return cls(edges[::2], edges[1::2])

    def meets(self, other: "Bytes") -> bool:
        begun, over = np.searchsorted(other.starts, self.ends), np.searchsorted(other.ends, self.starts, "right")
        return bool((begun > over).any())


@define(eq=False)
class Stream:
    """A stream, an event or the host. `seen` says how many tasks of each stream are known to have finished."""

    seen: dict["Stream", int] = field(factory=dict)
    cycles: int = 0

    def wait_for(self, other: "Stream") -> None:
        self.seen |= {stream: count for stream, count in other.seen.items() if count > self.seen.get(stream, 0)}
        self.cycles = max(self.cycles, other.cycles)


class _Access(NamedTuple):
    task: int
    touched: Bytes
    writing: bool
    what: str
    site: Site


class Ordering:
    """Keeps each access that a stream has made until the host has waited for it."""

    def __init__(self, on_settled: Callable[[Buffer], None]) -> None:
        self.host = Stream()
        self._on_settled = on_settled
        self._pending: dict[Buffer, dict[Stream, list[_Access]]] = {}

    def queue_task(self, stream: Stream) -> None:
        stream.wait_for(self.host)
        stream.seen[stream] = stream.seen.get(stream, 0) + 1

    def access(self, core: Core, by: Stream, buffer: Buffer, touched: Bytes, what: str, writing: bool) -> None:
        """`what` belongs to the task that was last queued on `by`, unless that is the host."""
        for stream, accesses in self._pending.get(buffer, {}).items():
            for earlier in reversed(accesses):
                if earlier.task <= by.seen.get(stream, 0):
                    break
                if (writing or earlier.writing) and touched.meets(earlier.touched):
                    self._report(core, by, f"{what} {'writes' if writing else 'reads'} {buffer.describe()}", earlier)
                    break
        if by is not self.host:
            made = _Access(by.seen[by], touched, writing, what, core.site())
            self._pending.setdefault(buffer, {}).setdefault(by, []).append(made)

    def release(self, core: Core, buffer: Buffer, what: str) -> None:
        for accesses in self._pending.get(buffer, {}).values():
            self._report(core, self.host, f"{what} frees {buffer.describe()}", accesses[-1])
        if self._pending.pop(buffer, None):
            self._on_settled(buffer)

    def synchronise(self, other: Stream) -> None:
        self.host.wait_for(other)
        for buffer, by_stream in list(self._pending.items()):
            for stream, accesses in list(by_stream.items()):
                accesses[:] = [each for each in accesses if each.task > self.host.seen.get(stream, 0)]
                if not accesses:
                    del by_stream[stream]
            if not by_stream:
                del self._pending[buffer]
                self._on_settled(buffer)

    def _report(self, core: Core, by: Stream, action: str, earlier: _Access) -> None:
        if by is self.host:
            where, help = "", "call aclrtSynchronizeStream first"
        else:
            where, help = " on another stream", "use one stream, or aclrtRecordEvent and aclrtStreamWaitEvent"
        message = f"{action} while {earlier.what}{where} may still be {'writing' if earlier.writing else 'reading'} it"
        related = (Related.at(earlier.site, f"{earlier.what} is queued here, and the host goes on at once"),)
        core.report("pipe-race", message, help, related=related)
