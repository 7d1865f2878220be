"""The scalar unit's data cache. It holds 64-byte lines of global memory, and nothing keeps them up to date.

The chip writes a changed line back whole, when it is flushed or evicted. Here every store reaches memory at once, and
an access whose outcome on the chip would depend on the cache is reported. That is decided by the order that
synchronisation guarantees, not by the order in which the cores happened to run.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ....emulator.memory import Buffer
from ....emulator.timing.pipes import LOAD, SCALAR, STORE
from .global_writes import LINE_BYTES, CachedWrite, Footprint, Origin, Write, WriteLog, write_logs
from .state import VectorCore

if TYPE_CHECKING:
    from .instruction import Instruction

# A copy in of at most this many bytes may be a poll of other cores' flags.
_LARGEST_POLL = 2048


class _Line:
    def __init__(self, log: WriteLog, buffer: Buffer, number: int) -> None:
        self.log, self.buffer, self.number = log, buffer, number
        self.missed: dict[tuple[int, ...], Write] = {}
        self.polled: set[Write] = set()
        self.reads = 0
        self.stores: CachedWrite | None = None


def _place(buffer: Buffer, line: int) -> str:
    first = line * LINE_BYTES - buffer.start
    return f"the cache line at bytes {max(first, 0)} to {first + LINE_BYTES - 1} of `{buffer.name}`"


class DataCache:
    """Footprints count from the start of the array that a buffer is a view of, which is aligned to a line."""

    def __init__(self, state: VectorCore) -> None:
        self._core, self._order = state.core, state.order
        self._logs = state.core.launch.shared(write_logs)
        self._lines: dict[tuple[WriteLog, int], _Line] = {}
        self._invalidated: set[tuple[WriteLog, int]] = set()
        self._all_invalidated = False
        self._unsettled: dict[tuple[WriteLog, int], int] = {}
        # The compiler ends every kernel with a flush.
        state.at_exit.insert(0, self.flush_all)

    def load(self, op: "Instruction", buffer: Buffer, footprint: Footprint) -> None:
        """A scalar read through the cache."""
        log = self._log(buffer)
        for number in footprint.lines():
            wanted = footprint.bytes_of(number)
            if (log, number) not in self._lines:
                self._prepare_load(log, number, wanted)
            line = self._line(log, buffer, number)
            line.reads += 1
            wanted &= ~line.stores.mask if line.stores else -1
            for write in [each for each in line.missed.values() if each.bytes_of(number) & wanted]:
                self._check_missed(op, line, write)

    def store(self, op: "Instruction", buffer: Buffer, footprint: Footprint, data: bytes) -> None:
        """A scalar write through the cache."""
        log = self._log(buffer)
        for number in footprint.lines():
            line = self._line(log, buffer, number)
            if line.stores is None:
                line.stores = log.cached.setdefault(number, {})[self._core.index] = CachedWrite(Origin.of(op))
                log.tell_holders(number, line.stores, but=self._core.index)
            line.stores.mask |= footprint.bytes_of(number)
            for address, byte in enumerate(data, footprint.first):
                if address // LINE_BYTES == number:
                    line.stores.data[address % LINE_BYTES] = byte

    def read_directly(self, op: "Instruction", buffer: Buffer, footprint: Footprint) -> None:
        """A copy in, or a read that passes the cache by."""
        log = self._log(buffer)
        for number in footprint.lines_among(log.cached):
            for write in list(log.cached[number].values()):
                if write.mask & footprint.bytes_of(number) and not self._is_in_memory(write):
                    self._check_unflushed(op, buffer, number, write)
        is_poll = op.pipe in (LOAD, SCALAR) and footprint.end - footprint.first <= _LARGEST_POLL
        if is_poll and self._core.launch.blocks > 1:
            self._learn_from(log.direct_writes(footprint.first, footprint.end))

    def write_directly(self, op: "Instruction", buffer: Buffer, footprint: Footprint) -> None:
        """A copy out, or a write that passes the cache by."""
        log = self._log(buffer)
        write = log.add(Origin.of(op), footprint)
        for number in filter(footprint.bytes_of, footprint.lines_among(log.missed)):
            log.tell_holders(number, write)
        for number in filter(footprint.bytes_of, footprint.lines_among(log.cached)):
            for other in log.cached[number].values():
                if other.clock is not None and not self._is_in_memory(other):
                    self._report_lost(buffer, number, other, write)
            if op.pipe == SCALAR and self._unsettled.get((log, number), 0) > self._order.stores_over(SCALAR):
                message = f"the write-back of {_place(buffer, number)} may land later and undo this write"
                op.report("scalar-cache", message, "call DataSyncBarrier(MemDsbT.DDR) after the flush")

    def preload(self, buffer: Buffer, address: int) -> None:
        self._line(self._log(buffer), buffer, address // LINE_BYTES)

    def flush(self, buffer: Buffer, address: int) -> None:
        """Write back the line that holds an address, and forget it."""
        key = self._log(buffer), address // LINE_BYTES
        self._invalidated.add(key)
        if key in self._lines:
            self._write_back(self._lines.pop(key))

    def flush_all(self) -> None:
        self._all_invalidated = True
        lines, self._lines = self._lines, {}
        for line in lines.values():
            self._write_back(line)

    def settle(self) -> None:
        """Wait for the write-backs that are under way."""
        self._unsettled.clear()

    def _log(self, buffer: Buffer) -> WriteLog:
        return self._logs[self._core.launch.addresses.of(buffer) - buffer.start]

    def _prepare_load(self, log: WriteLog, number: int, wanted: int) -> None:
        writes = log.writes_to(number)
        for write in writes:
            if write.core == self._core.index and write.pipe == STORE and self._core.launch.options.auto_sync:
                # The compiler makes a scalar read of global memory wait for the core's own copies to it.
                self._order.await_stores(SCALAR, write.number)
        if self._all_invalidated or (log, number) in self._invalidated:
            # Invalidating and then reading is how a kernel polls, and what a poll sees has happened.
            # A store that synchronisation has already announced is not being polled for.
            unannounced = [each for each in writes if not self._order.has_seen(each.core, each.number)]
            self._learn_from(each for each in unannounced if each.bytes_of(number) & wanted)

    def _line(self, log: WriteLog, buffer: Buffer, number: int) -> _Line:
        line = self._lines.get((log, number))
        if line is None:
            line = self._lines[log, number] = _Line(log, buffer, number)
            line.missed = {each.key: each for each in log.writes_to(number) if not self._is_in_memory(each)}
            log.missed.setdefault(number, {})[self._core.index] = line.missed
        return line

    def _is_in_memory(self, write: Write) -> bool:
        """Whether the write is sure to have arrived, as far as this core's scalar unit can know."""
        if write.clock is None:
            return False
        if write.core == self._core.index and write.pipe == STORE:
            return write.number <= self._order.stores_over(SCALAR)
        return self._order.has_seen(write.core, write.clock[write.core])

    def _learn_from(self, writes: Iterable[Write]) -> None:
        news = [each for each in writes if each.core != self._core.index and not self._is_in_memory(each)]
        if clocks := [each.clock for each in news if each.clock is not None]:
            self._order.learn(clocks)

    def _check_missed(self, op: "Instruction", line: _Line, write: Write) -> None:
        """A read of bytes that were written by something which the cached line may predate."""
        if write in line.polled:
            return
        if isinstance(write, CachedWrite) and not self._is_in_memory(write):
            if self._check_unflushed(op, line.buffer, line.number, write):
                return
        elif self._order.has_seen(write.core, write.number):
            self._report_stale(op, line, write)
            return
        if line.reads > LINE_BYTES:  # More reads than bytes: a loop is waiting for the line to change.
            self._report_stale(op, line, write)
            return
        self._learn_from([write])
        line.polled.add(write)

    def _check_unflushed(self, op: "Instruction", buffer: Buffer, number: int, write: CachedWrite) -> bool:
        """A read of scalar stores that are not known to have been written back. Gives whether that is a fault."""
        is_relied_on = self._order.has_seen(write.core, write.number)
        if write.clock is None and not is_relied_on:
            self._core.end_turn()  # The writer's turn may have ended just before its flush.
        if is_relied_on or write.clock is None:
            message = (
                f"{op.title}: it may read old bytes, because a scalar store can still be in its core's data cache\n"
                f"the store is to {_place(buffer, number)}"
            )
            help = "call DataCacheCleanAndInvalid after the store, and before this access"
            self._core.report("scalar-cache", message, help, related=write.note("stored by"))
            return True
        self._learn_from([write])
        return False

    def _write_back(self, line: _Line) -> None:
        holders = line.log.missed[line.number]
        del holders[self._core.index]
        if not holders:
            del line.log.missed[line.number]
        stores = line.stores
        if stores is None:
            return
        stores.clock = self._order.tick()
        self._unsettled[line.log, line.number] = self._order.now
        for other in line.missed.values():
            # A line that is still in the other cache is judged when it leaves that. Equal stores lose nothing.
            is_twin = isinstance(other, CachedWrite) and (other.mask, other.data) == (stores.mask, stores.data)
            if other.clock is not None and not is_twin:
                self._report_lost(line.buffer, line.number, stores, other)

    def _report_stale(self, op: "Instruction", line: _Line, write: Write) -> None:
        message = f"{op.title}: it may read an old copy of {_place(line.buffer, line.number)}"
        help = "call DataCacheCleanAndInvalid before the read, or read with DataCopy"
        self._core.report("scalar-cache", message, help, related=write.note("the copy can predate"))

    def _report_lost(self, buffer: Buffer, number: int, stores: CachedWrite, other: Write) -> None:
        message = (
            f"a write can be lost: a scalar store makes its core write back all of {_place(buffer, number)}\n"
            f"the line's writers are {stores} and {other}"
        )
        if other.core == stores.core:
            help = "put PipeBarrier(PIPE_ALL) and DataCacheCleanAndInvalid between the two, or write both by copies"
        else:
            help = "give each block its own 64 bytes, or write with DataCopyPad"
        self._core.report("scalar-cache", message, help, stores.site, other.note("what can be lost is"))
