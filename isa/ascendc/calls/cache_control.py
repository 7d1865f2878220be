"""Keeping the scalar unit's data cache and global memory in step."""

from enum import Enum

import numpy as np

from ....emulator.chips.ascend import ARCHITECTURE_910B
from ....emulator.pointers import Pointer, resolve
from ....emulator.timing.pipes import SCALAR, ScalarAccess
from ..core.data_cache import DataCache
from ..core.instruction import Instruction
from ..core.kinds import S32, Count, Scalar
from ..core.storage import Region, address_of, home_of
from ..core.table import Call, call
from ..operands.tensors import GlobalTensor, LocalTensor
from ..ordering.clocks import Clocks

__all__ = [
    "CacheLine", "DataCacheCleanAndInvalid", "DataCachePreload", "DataSyncBarrier", "DcciDst", "ICachePreLoad",
    "MemDsbT", "ReadGmByPassDCache", "WriteGmByPassDCache",
]  # fmt: skip


class CacheLine(Enum):
    """How much of the data cache to flush."""

    SINGLE_CACHE_LINE = 0
    ENTIRE_DATA_CACHE = 1


class DcciDst(Enum):
    """The memory to flush to. ALL and OUT both mean global memory."""

    CACHELINE_ALL = 0
    CACHELINE_UB = 1
    CACHELINE_OUT = 2
    CACHELINE_ATOMIC = 3


class MemDsbT(Enum):
    """The accesses that DataSyncBarrier waits for. DDR is global memory."""

    ALL = 0
    DDR = 1
    UB = 2
    SEQ = 3


DataCacheCleanAndInvalid = Call(
    "DataCacheCleanAndInvalid",
    "Write back and forget the 64-byte line of the scalar data cache that holds the start of dst, or every line",
    pipe=SCALAR,
    inferred="the 310P's cache is like the 910B's. A line may stay cached for any length of time, or leave at once.",
    on_every_chip=True,
)


@DataCacheCleanAndInvalid.form()
def _flush(op: Instruction, entireType: CacheLine, dst: GlobalTensor) -> None:
    cache = op.state.part(DataCache)
    if entireType is CacheLine.ENTIRE_DATA_CACHE:
        cache.flush_all()
    else:
        _require_memory(op, dst)
        cache.flush(home_of(dst), home_of(dst).start + address_of(dst))
    op.record(ScalarAccess())


@DataCacheCleanAndInvalid.form()
def _(op: Instruction, entireType: CacheLine, dcciDst: DcciDst, dst: GlobalTensor) -> None:
    _require_destination(op, dcciDst)
    if dcciDst is DcciDst.CACHELINE_UB:
        op.record(ScalarAccess())
    else:
        _flush(op, entireType, dst)


@DataCacheCleanAndInvalid.form()
def _(op: Instruction, entireType: CacheLine, dcciDst: DcciDst, dst: LocalTensor) -> None:
    _require_destination(op, dcciDst)
    if dcciDst is not DcciDst.CACHELINE_UB and entireType is CacheLine.ENTIRE_DATA_CACHE:
        op.state.part(DataCache).flush_all()
    op.record(ScalarAccess())


def _require_destination(op: Instruction, destination: DcciDst) -> None:
    if op.chip.is_310p_family:
        op.fail("unsupported", f"{op.chip.name} has only the form without dcciDst", "leave that argument out")
    if destination is DcciDst.CACHELINE_ATOMIC:
        op.fail("unsupported", f"{op.chip.name} does not have CACHELINE_ATOMIC", "use CACHELINE_OUT")


@call(SCALAR, on_every_chip=True)
def ICachePreLoad(op: Instruction, preFetchLen: Count) -> None:
    """Fetch instructions ahead. It changes no result, and no estimate: the cycle model has no instruction cache"""
    op.record()


def _require_memory(op: Instruction, tensor: GlobalTensor) -> None:
    if home_of(tensor) is None:
        op.fail("bad-argument", "the tensor has been given no memory", "call SetGlobalBuffer")


@call(SCALAR, on_every_chip=True)
def DataCachePreload(op: Instruction, src: GlobalTensor, cacheOffset: S32) -> None:
    """Bring the line that lies cacheOffset bytes into src into the scalar data cache"""
    _require_memory(op, src)
    op.state.part(DataCache).preload(home_of(src), home_of(src).start + address_of(src) + cacheOffset)
    op.record()


@call(
    SCALAR,
    only_on=ARCHITECTURE_910B,
    inferred="it waits for the scalar unit's accesses to either memory, and not for copies.",
)
def DataSyncBarrier(op: Instruction, arg0: MemDsbT) -> None:
    """Wait until the scalar unit's earlier accesses to a memory are complete"""
    if arg0 in (MemDsbT.ALL, MemDsbT.DDR):
        op.state.part(DataCache).settle()
    if arg0 is not MemDsbT.SEQ:
        op.state.part(Clocks).wait_for(SCALAR, SCALAR)
    op.record()


@call(SCALAR, only_on=ARCHITECTURE_910B)
def ReadGmByPassDCache(op: Instruction, addr: Pointer) -> int:
    """The integer at addr, read from global memory itself"""
    value = op.operands["value"] = op.read(_element(op, addr))[0]
    given = op.give(value)
    op.record(ScalarAccess())
    return given


@call(SCALAR, only_on=ARCHITECTURE_910B)
def WriteGmByPassDCache(op: Instruction, addr: Pointer, value: Scalar) -> None:
    """Write one integer to global memory itself, leaving the rest of its cache line alone"""
    op.write(_element(op, addr), np.array([op.scalar("value", value, addr.dtype)]))
    op.record(ScalarAccess())


def _element(op: Instruction, addr: Pointer) -> Region:
    if addr.dtype.kind not in "iu":
        op.fail("unsupported", f"it takes integers, not {addr.dtype}", "cast the pointer to an integer of that width")
    tensor = op.operands["addr"] = GlobalTensor._at(addr.dtype, *resolve(addr), None)
    return Region("addr", tensor, addr.dtype.itemsize)


DataCacheCleanAndInvalid.in_cpp("T:dst entireType dcciDst", "T:dst entireType")
DataCachePreload.in_cpp("", also="T:")
DataSyncBarrier.in_cpp("arg0")
ReadGmByPassDCache.in_cpp("T:addr -> T")
WriteGmByPassDCache.in_cpp("T:addr")
