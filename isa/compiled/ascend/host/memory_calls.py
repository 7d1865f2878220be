"""The ACL calls that allocate, fill and copy memory, and the C library's, each done at once for all its bytes."""

from collections.abc import Callable
from typing import NamedTuple

from .....emulator import access
from .....emulator.memory import Buffer
from ...hart import Hart
from ...memory import GuestMemory
from ...scalar.registers import A0
from .memory import Allocation, Kind
from .runtime import Runtime, answers
from .streams import Bytes, Stream

_DIRECTIONS = ("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE")


def _kind_for(call: str) -> Kind:
    return Kind.SHARED if call.startswith("Gm") else Kind.PINNED if "Host" in call else Kind.DEVICE


@answers("aclrtMalloc aclrtMallocAlign32 aclrtMallocHost")
def _allocate(runtime: Runtime, result: int, size: int) -> int | None:
    if (kind := _kind_for(runtime.call)) is Kind.DEVICE:
        runtime.require_device()
    runtime.give(result, size and runtime.memory.allocate(runtime.core, kind, size))
    return None if size else runtime.decline("the size is 0")


@answers("GmAlloc")
def _allocate_shared(runtime: Runtime, size: int) -> int:
    return runtime.memory.allocate(runtime.core, Kind.SHARED, size)


@answers("aclrtFree aclrtFreeWithDevSync aclrtFreeHost aclrtFreeHostWithDevSync GmFree")
def _free(runtime: Runtime, address: int) -> int | None:
    if not address:
        return runtime.decline("the pointer is null")
    if runtime.call.endswith("Sync"):
        runtime.synchronise(*runtime.streams)
    allocation = runtime.memory.to_free(runtime.core, _kind_for(runtime.call), address, runtime.call)
    runtime.ordering.release(runtime.core, allocation.buffer, runtime.call)
    return runtime.memory.free(runtime.core, allocation)


class _Side(NamedTuple):
    """The rows at one end of a copy. They are in no `allocation` if the runtime did not make their memory."""

    buffer: Buffer
    rows: Bytes
    allocation: Allocation | None
    writing: bool

    @property
    def is_on_device(self) -> bool:
        return self.allocation is not None and self.allocation.kind is Kind.DEVICE


def _side(runtime: Runtime, address: int, width: int, height: int, pitch: int, writing: bool) -> _Side:
    size = (height - 1) * pitch + width
    buffer, offset = runtime.memory.reach(address, size, runtime.call, writing)
    access.check_range(buffer, offset, size, runtime.call, writing)
    return _Side(buffer, Bytes.rows(offset, width, height, pitch), runtime.memory.allocation_at(address), writing)


def _order(runtime: Runtime, stream: int | None, *sides: _Side) -> None:
    """A call without a stream waits for nothing. One that has to stage ordinary host memory waits for its stream."""
    by: Stream = runtime.ordering.host if stream is None else runtime.stream(stream)
    if stream is not None:
        runtime.ordering.queue_task(by)
    for side in sides:
        if side.allocation is not None:
            runtime.note_access(by, side.allocation, side.rows, runtime.call, side.writing)
    if stream is not None and any(side.allocation is None for side in sides):
        runtime.synchronise(by)


def _require_room(runtime: Runtime, count: int, room: int, name: str) -> None:
    if count > room:
        message = f"{runtime.call} is to write {count} bytes where {name} allows {room}"
        runtime.core.fail("bad-argument", message, "the runtime refuses such a call, so nothing would be written")


@answers("aclrtMemset aclrtMemsetAsync")
def _fill(runtime: Runtime, to: int, room: int, value: int, count: int, stream: int | None = None) -> None:
    _require_room(runtime, count, room, "maxCount")
    if count:
        side = _side(runtime, to, count, 1, 0, writing=True)
        _order(runtime, stream, side)
        runtime.memory.store(side.buffer, int(side.rows.starts[0]), bytes([value & 0xFF]) * count, runtime.call)


@answers("aclrtMemcpy aclrtMemcpyAsync")
def _copy(runtime: Runtime, to: int, room: int, source: int, count: int, kind: int, stream: int | None = None) -> None:
    _require_room(runtime, count, room, "destMax")
    _copy_rows(runtime, to, count, source, count, count, 1, kind, stream)


@answers("aclrtMemcpy2d aclrtMemcpy2dAsync")
def _copy_rows(
    runtime: Runtime,
    to: int,
    to_pitch: int,
    source: int,
    source_pitch: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None = None,
) -> None:
    _require_room(runtime, width, min(to_pitch, source_pitch), "a pitch")
    if not width or not height:
        return
    read = _side(runtime, source, width, height, source_pitch, writing=False)
    written = _side(runtime, to, width, height, to_pitch, writing=True)
    direction = 2 * read.is_on_device + written.is_on_device
    if kind < len(_DIRECTIONS) and kind != direction:
        ends = [
            f"{each.buffer.describe()} on the {'device' if each.is_on_device else 'host'}" for each in (read, written)
        ]
        message = f"{runtime.call} is told ACL_MEMCPY_{_DIRECTIONS[kind]}, but copies from {ends[0]} to {ends[1]}"
        help = f"the destination comes first; if the pointers are right, write ACL_MEMCPY_{_DIRECTIONS[direction]}"
        runtime.core.report("bad-argument", message, help)
    _order(runtime, stream, read, written)
    for start, end in zip(read.rows.starts.tolist(), written.rows.starts.tolist(), strict=True):
        _move(runtime.memory, (written.buffer, end), (read.buffer, start), width, runtime.call)


def _move(memory: GuestMemory, to: tuple[Buffer, int], source: tuple[Buffer, int], size: int, what: str) -> None:
    data, undefined = memory.load(*source, size, what)
    memory.store(*to, data, what, undefined)


def _library_hook(name: str) -> Callable[[Hart], None]:
    def hook(hart: Hart) -> None:
        to, size = (hart.use(A0 + index, f"are an argument of {name}") for index in (0, 2))
        if not size:
            return
        memory = hart.memory
        place = memory.locate(to, size, name, writing=True)
        if name == "memset":
            access.check_range(*place, size, name, writing=True)
            memory.store(*place, bytes([hart.use(A0 + 1, "are an argument of memset", 0xFF) & 0xFF]) * size, name)
        else:
            _move(memory, place, memory.locate(hart.use(A0 + 1, f"are an argument of {name}"), size, name), size, name)

    return hook


LIBRARY_HOOKS = {name: _library_hook(name) for name in ("memcpy", "memmove", "memset")}
