"""Synchronisation between cores in software, through one 32-byte slot of global memory for each block.

The chip polls the slots. Here a core sleeps until they hold what it polls for, so a hang can be explained.
"""

from collections.abc import Callable

import numpy as np

from ....emulator.launch import Launch
from ....emulator.scheduler import blocks_named
from ....emulator.timing.pipes import LOAD, SCALAR, STORE, Transfer
from ..core.instruction import Instruction
from ..core.kinds import Count
from ..core.state import BLOCK_BYTES, VectorCore
from ..core.storage import Region, address_of, home_of
from ..core.table import call
from ..operands.tensors import GlobalTensor, LocalTensor
from ..ordering.races import Races
from .cross_core import Notice, SyncAll, drain_pipes, help_with_hang, refuse_cube, take_over
from .sync import wait_for_all_pipes

__all__ = ["IBSet", "IBWait", "InitDetermineComputeWorkspace", "NotifyNextBlock", "WaitPreBlock"]

_WORDS = BLOCK_BYTES // 4
_ZERO_IT = "fill the workspace with zeros first, and use it for nothing else"


def _posts(launch: Launch) -> dict[tuple[int, int], Notice]:
    """By a slot's address and a value: what the core that last posted this value there handed over."""
    return {}


class _Slots:
    """`count` slots of a global workspace from slot `first`, and the local tensor that they are copied through.

    Unless the call `looks` at them, they may hold anything.
    """

    def __init__(
        self, op: Instruction, shared: GlobalTensor, local: LocalTensor, count: int, first: int = 0, looks: bool = True
    ) -> None:
        if op.same_type(gmWorkspace=shared, ubWorkspace=local) != np.int32:
            op.fail("bad-argument", f"the workspaces must be int32, not {shared.dtype}")
        self._op, self._shared, self._local, self._count = op, shared[first * _WORDS], local, count
        drain_pipes(op)
        self._fetch(looks)
        home, start = home_of(shared), address_of(self._shared)
        self.values = home.bytes[start : start + count * BLOCK_BYTES].view(np.int32)[::_WORDS]
        self._address = op.state.core.launch.addresses.of(home) + start
        self._posts = op.state.core.launch.shared(_posts)

    def post(self, slot: int, value: int, count: int = 1) -> None:
        """Write `value` to `count` slots."""
        op, size = self._op, count * BLOCK_BYTES
        op.pipe = STORE
        slots = Region("gmWorkspace", self._shared, size, slot * BLOCK_BYTES)
        address = self._address + slot * BLOCK_BYTES
        with op.state.part(Races).unchecked():
            op.write(slots, np.full(count * _WORDS, value, "i4"))
        notice = self._posts[address, value] = Notice.after(op, STORE)
        if value > 2:  # Counts only rise, and nobody is more than one behind.
            self._posts.pop((address, value - 2), None)
        with op.step("signal"):
            op.record(Transfer(size, 1, notice.handover.moment))

    def posted(self, slot: int, value: int) -> Notice | None:
        return self._posts.get((self._address + slot * BLOCK_BYTES, value))

    def wait_until(self, is_over: Callable[[], object], describe: Callable[[], str], help: str) -> None:
        self._op.state.core.wait_until(lambda: bool(is_over()), describe, help_with_hang(self._op, help))

    def proceed(self, notices: list[Notice | None]) -> None:
        """The last poll: the one that comes after all these posts."""
        take_over(self._op, [each for each in notices if each])
        self._fetch()
        drain_pipes(self._op)

    def _fetch(self, looks: bool = True) -> None:
        op, size = self._op, self._count * BLOCK_BYTES
        op.pipe = LOAD
        with op.state.part(Races).unchecked():
            slots = Region("gmWorkspace", self._shared, size)
            op.write(Region("ubWorkspace", self._local, size), op.read(slots) if looks else op.fetch(slots))
        with op.step("poll"):
            op.record(Transfer(size, 1))


@SyncAll.form("workspace")
def _(
    op: Instruction,
    gmWorkspace: GlobalTensor,
    ubWorkspace: LocalTensor,
    usedCores: Count = 0,
    *,
    isAIVOnly: bool = True,
) -> None:
    """Each block counts its arrivals in its slot, and goes on when the sum says that all have come as often."""
    refuse_cube(op, isAIVOnly)
    block, blocks = op.state.core.block, op.state.core.launch.blocks
    if usedCores > blocks:
        op.fail("bad-argument", f"usedCores is {usedCores}, but the launch has {blocks}")
    members = usedCores or blocks
    slots = _Slots(op, gmWorkspace, ubWorkspace, max(members, block + 1))
    arrival = int((slots.values[block] + 1).item())
    slots.post(block, arrival)

    def all_have_come() -> bool:
        return int(slots.values[:members].sum()) >= members * arrival

    def was_erased() -> bool:
        # Blocks may each zero the whole workspace before their first barrier, so a first arrival is posted again.
        return arrival == 1 and slots.values[block] != 1

    def describe() -> str:
        behind = np.flatnonzero(slots.values[:members] < arrival).tolist()
        return f"for {blocks_named(behind)} to count to {arrival} in the workspace of SyncAll"

    while not all_have_come() or was_erased():
        help = "every block must call SyncAll equally often, on a workspace that starts as zeros"
        slots.wait_until(lambda: all_have_come() or was_erased(), describe, help)
        if was_erased():
            slots.post(block, arrival)
    notices = [slots.posted(member, arrival) for member in range(members)]
    if absent := [member for member, notice in enumerate(notices) if notice is None]:
        op.report("flags", f"what the workspace held lets block {block} pass without {blocks_named(absent)}", _ZERO_IT)
    slots.proceed(notices)


def _flip(op: Instruction, shared: GlobalTensor, local: LocalTensor, block: int, event: int, to: int) -> None:
    """Wait until the slot of a block and event holds the opposite of `to`, and then write `to`."""
    blocks = op.state.core.launch.blocks
    if block >= blocks:
        op.fail("bad-argument", f"blockIdx is {block}, but the launch has blocks 0 to {blocks - 1}")
    slot, awaited = _Slots(op, shared, local, 1, first=event * blocks + block), 1 - to
    partner = "IBWait" if to else "IBSet"
    slot.wait_until(
        lambda: slot.values[0] == awaited,
        lambda: f"for {partner} with blockIdx {block} and eventID {event} (its slot holds {slot.values[0]})",
        "pair each IBSet with one IBWait of the same blockIdx and eventID, on a workspace that starts as zeros",
    )
    notice = slot.posted(0, awaited)
    if awaited and notice is None:
        op.report("flags", "it passes without an IBSet, because the workspace already held 1", _ZERO_IT)
    slot.proceed([notice])
    slot.post(0, to)
    drain_pipes(op)


@call(SCALAR, on_every_chip=True)
def IBSet(
    op: Instruction,
    gmWorkspace: GlobalTensor,
    ubWorkspace: LocalTensor,
    blockIdx: Count,
    eventID: Count,
    *,
    isAIVOnly: bool = True,
) -> None:
    """Signal one IBWait with the same blockIdx and eventID, once the last such signal has been taken"""
    refuse_cube(op, isAIVOnly)
    _flip(op, gmWorkspace, ubWorkspace, blockIdx, eventID, to=1)


@call(SCALAR, on_every_chip=True)
def IBWait(
    op: Instruction,
    gmWorkspace: GlobalTensor,
    ubWorkspace: LocalTensor,
    blockIdx: Count,
    eventID: Count,
    *,
    isAIVOnly: bool = True,
) -> None:
    """Wait for the IBSet with the same blockIdx and eventID, and take its signal"""
    refuse_cube(op, isAIVOnly)
    _flip(op, gmWorkspace, ubWorkspace, blockIdx, eventID, to=0)


def _lap_counter(op: Instruction, ubWorkspace: LocalTensor) -> Region:
    """The word after the slots counts how often the turn has gone round, from 1."""
    op.pipe = SCALAR
    return Region("ubWorkspace", ubWorkspace, 4, op.state.core.launch.blocks * BLOCK_BYTES)


class _Turns:
    def __init__(self, state: VectorCore) -> None:
        self.are_set_up = False


def _slots_and_lap(op: Instruction, shared: GlobalTensor, local: LocalTensor) -> tuple[_Slots, int]:
    if not op.state.part(_Turns).are_set_up:
        op.fail("flags", "the workspaces have not been set up", "call InitDetermineComputeWorkspace in every block")
    return _Slots(op, shared, local, op.state.core.launch.blocks), int(op.read(_lap_counter(op, local))[0])


@call(SCALAR, on_every_chip=True)
def InitDetermineComputeWorkspace(op: Instruction, gmWorkspace: GlobalTensor, ubWorkspace: LocalTensor) -> None:
    """Set up WaitPreBlock and NotifyNextBlock. gmWorkspace needs 32 bytes a block, and ubWorkspace 32 more"""
    blocks = op.state.core.launch.blocks
    slots = _Slots(op, gmWorkspace, ubWorkspace, blocks, looks=False)
    if op.state.core.block == 0:
        slots.post(0, 0, blocks)
    op.write(_lap_counter(op, ubWorkspace), np.ones(1, np.int32))
    op.state.part(_Turns).are_set_up = True
    wait_for_all_pipes(op)


@call(SCALAR, on_every_chip=True)
def WaitPreBlock(op: Instruction, gmWorkspace: GlobalTensor, ubWorkspace: LocalTensor) -> None:
    """Wait for this block's turn. Turns go round in order of block number"""
    block = op.state.core.block
    slots, lap = _slots_and_lap(op, gmWorkspace, ubWorkspace)
    slots.wait_until(
        lambda: (slots.values[:block] == lap).all() and not slots.values[block:].any(),
        lambda: "in WaitPreBlock for the block before to call NotifyNextBlock",
        "every block must call WaitPreBlock and NotifyNextBlock in turn, and equally often",
    )
    slots.proceed([slots.posted(block - 1, lap) if block else slots.posted(0, 0)])


@call(SCALAR, on_every_chip=True)
def NotifyNextBlock(op: Instruction, gmWorkspace: GlobalTensor, ubWorkspace: LocalTensor) -> None:
    """Pass the turn to the next block, or from the last to block 0"""
    block, blocks = op.state.core.block, op.state.core.launch.blocks
    slots, lap = _slots_and_lap(op, gmWorkspace, ubWorkspace)
    if block == blocks - 1:
        slots.post(0, 0, blocks)
    else:
        slots.post(block, lap)
    op.write(_lap_counter(op, ubWorkspace), np.array([lap + 1]).astype(np.int32))
    wait_for_all_pipes(op)


IBSet.in_cpp("")
IBWait.in_cpp("")
