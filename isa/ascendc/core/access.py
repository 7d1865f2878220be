"""The one way to memory. Every read and write of every call, local or global, passes through `admit`."""

from typing import TYPE_CHECKING

import numpy as np

from ....emulator import access as global_memory
from ....emulator.memory import Buffer
from ....emulator.text import counted
from ....emulator.timing.pipes import LOAD
from ..ordering.polling import LARGEST_POLL
from ..ordering.races import Races
from ..ordering.stalls import Stalls
from .data_cache import DataCache
from .global_writes import Footprint
from .state import whole_blocks
from .storage import Allocation, MemoryMap, Region, address_of, home_of
from .work import Touch

if TYPE_CHECKING:
    from .instruction import Instruction


def read(op: "Instruction", region: Region) -> np.ndarray:
    """The region's elements, flat. The array may be a view of memory: it is not to be changed or kept."""
    first, end = region.extent()
    if first == end:
        return np.empty(0, region.tensor.dtype)
    memory = admit(op, region, first, end, writing=False)
    home, footprint = home_of(region.tensor), _footprint(region, first, end)
    if isinstance(home, Buffer):
        if end - first <= LARGEST_POLL:
            op.state.core.launch.shared(Stalls).read(op.state.core, home, first)
        _log(op, home, region, writing=False)
        cache = op.state.part(DataCache)
        (cache.load if region.is_cached else cache.read_directly)(op, home, footprint)
        memory = global_memory.read(home, first, end - first, op.title)
    else:
        memory = memory[first:end]
    op.state.part(Races).read(op, region, footprint)
    if not isinstance(region.offsets, int):
        starts = region.offsets + (address_of(region.tensor) - first)
        memory = _pieces(memory, region.size)[starts].view(np.uint8)
    return memory.view(region.tensor.dtype)


def write(op: "Instruction", region: Region, values: np.ndarray) -> None:
    """Store the bytes of `values`, piece after piece. Where pieces coincide, the last one stays."""
    first, end = region.extent()
    if first == end:
        return
    memory = admit(op, region, first, end, writing=True)[first:end]
    data = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
    home, footprint = home_of(region.tensor), _footprint(region, first, end)
    op.state.part(Races).write(op, region, footprint, data)
    if op.pipe != LOAD:  # Copying in is how a block polls.
        op.state.core.launch.shared(Stalls).progress()
    elif isinstance(home, Allocation):
        home.note_copy_in(region)
    if isinstance(home, Buffer):
        _log(op, home, region, writing=True)
        cache = op.state.part(DataCache)
        if region.is_cached:
            cache.store(op, home, footprint, data.tobytes())
        else:
            cache.write_directly(op, home, footprint)
    if isinstance(region.offsets, int):
        memory[:] = data
        return
    starts = region.offsets + (address_of(region.tensor) - first)
    if region.size == region.tensor.dtype.itemsize and not (starts % region.size).any():
        # `put` writes in order; indexed assignment makes no such promise.
        np.put(memory.view(f"u{region.size}"), starts // region.size, data.view(f"u{region.size}"))
    else:
        _pieces(memory, region.size)[starts] = data.view(f"V{region.size}")


def _log(op: "Instruction", buffer: Buffer, region: Region, writing: bool) -> None:
    if (log := op.state.core.launch.access_log) is not None:
        log.note(buffer, slice(*region.extent()) if isinstance(region.offsets, int) else region.addresses(), writing)


def _footprint(region: Region, first: int, end: int) -> Footprint:
    """Views of one array alias, so in global memory it counts from the start of that array."""
    base = home.start if isinstance(home := home_of(region.tensor), Buffer) else 0
    starts = None if isinstance(region.offsets, int) else region.offsets + (base + address_of(region.tensor))
    return Footprint(base + first, base + end, region.size, starts)


def _pieces(memory: np.ndarray, size: int) -> np.ndarray:
    """A view whose element i is the `size` bytes from byte i."""
    return np.ndarray((memory.size - size + 1,), f"V{size}", memory, strides=(1,))


def admit(op: "Instruction", region: Region, first: int, end: int, writing: bool) -> np.ndarray:
    """Check an access by `op.pipe`, and give the bytes of the memory that it goes to."""
    home = home_of(region.tensor)
    op.touched.append(Touch(region, first, end, writing))
    if isinstance(home, Buffer):
        global_memory.check_range(home, first, end - first, op.title, writing)
        return home.bytes
    if home is None or home.bytes is not op.state.ub:
        whose = "has been given no memory" if home is None else "belongs to another block or run"
        op.fail("bad-argument", f"{region.name} {whose}", "call SetGlobalBuffer, or take the tensor from a queue")
    home.check_use(op, region.name, region.tensor._lease)
    address = address_of(region.tensor)
    if address % region.alignment:
        _misaligned(op, region, home)
    if first < 0 or end > home.bytes.size:
        message = (
            f"{region.name} reaches outside the unified buffer, which has {home.bytes.size} bytes on {op.chip.name}\n"
            f"it {_verb(writing)} bytes {first} to {end - 1}, from {home}"
        )
        op.fail("out-of-bounds", message, _CHECK_UNITS)
    # Buffers are handed out in whole blocks, so the rest of a tensor's last block is its own.
    if end > whole_blocks(region.tensor._end or 0):
        _overrun(op, region, home, end, writing)
    home.last_pipe = op.pipe
    return home.bytes


_CHECK_UNITS = "check the count, repeats and strides: counts are in elements, and strides in 32-byte blocks"


def _verb(writing: bool) -> str:
    return "writes" if writing else "reads"


def _misaligned(op: "Instruction", region: Region, home: Allocation) -> None:
    address, itemsize = address_of(region.tensor), region.tensor.dtype.itemsize
    below = (address - address % region.alignment - home.start) // itemsize
    message = (
        f"{region.name} must start on a multiple of {region.alignment} bytes, but starts at byte {address}\n"
        f"that is {counted(address - home.start, 'byte')} into `{home.name}`"
    )
    op.fail("ub-alignment", message, f"start at element {below} or {below + region.alignment // itemsize}")


def _overrun(op: "Instruction", region: Region, home: Allocation, end: int, writing: bool) -> None:
    tensor = region.tensor
    limit = tensor._end or 0
    excess = counted(-(-(end - limit) // tensor.dtype.itemsize), "element")
    message = f"{_verb(writing)} {excess} past the end of {region.name}, a tensor in {home}"
    neighbour = op.state.part(MemoryMap).covering(whole_blocks(limit))
    if neighbour not in (None, home):
        message += f"\nit runs into {neighbour}"
    op.report("tensor-overrun", message, _CHECK_UNITS)
