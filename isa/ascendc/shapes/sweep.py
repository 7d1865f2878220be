"""Which lanes of which repeats an instruction works on, and where they lie in an operand."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from ..core.instruction import Instruction
from ..core.state import ALL_LANES, BLOCK_BYTES, BLOCKS_PER_REPEAT, MASK_BITS, REPEAT_BYTES
from ..core.storage import Region, Tensor
from ..undefined.data import Data, joined
from .sticky import StickyState

# Only repeats that keep returning to the same bytes could get near this; it is 16 times the largest buffer.
MOST_LANES = 1 << 22


class Strides(NamedTuple):
    """From block to block and from repeat to repeat, in blocks. A `repeat` of None packs the repeats densely."""

    block: int = 1
    repeat: int | None = None


class Operand(NamedTuple):
    name: str
    tensor: Tensor
    strides: Strides = Strides()


class Sweep:
    """`repeats` of `lanes` lanes. The active ones are those of `mask` in every repeat, or else the first `count`."""

    def __init__(self, lanes: int, repeats: int, *, mask: int | None = None, count: int | None = None) -> None:
        every_lane = (1 << lanes) - 1 if mask is not None else 0
        self.lanes = lanes
        self.repeats = repeats
        self.mask = None if mask is None or mask & every_lane == every_lane else mask & every_lane
        per_repeat = lanes if self.mask is None else self.mask.bit_count()
        self.count = per_repeat * repeats if count is None else count

    @cached_property
    def active(self) -> np.ndarray:
        """Booleans, one row for each repeat."""
        if self.mask is None:
            return (np.arange(self.repeats * self.lanes) < self.count).reshape(self.repeats, self.lanes)
        bits = np.unpackbits(np.frombuffer(self.mask.to_bytes(MASK_BITS // 8, "little"), np.uint8), bitorder="little")
        return np.broadcast_to(bits[: self.lanes].view(bool), (self.repeats, self.lanes))

    @cached_property
    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """The repeat and the lane of each active lane, in order. `region` lists elements in this order too."""
        repeat, lane = np.nonzero(self.active)
        return repeat, lane

    def region(self, operand: Operand) -> Region:
        """The active lanes of an operand."""
        size = operand.tensor.dtype.itemsize
        block, repeat = operand.strides
        dense = repeat is None or self.repeats <= 1 or repeat * BLOCK_BYTES == self.lanes * size
        if self.mask is None and block == 1 and dense:
            return Region(operand.name, operand.tensor, self.count * size, swept=(self, operand.strides))
        offsets = self.offsets(operand)[self.active]
        return Region(operand.name, operand.tensor, size, offsets, swept=(self, operand.strides))

    def offsets(self, operand: Operand) -> np.ndarray:
        """The byte offset of every lane, active or not, one row for each repeat."""
        size = operand.tensor.dtype.itemsize
        block, repeat = operand.strides
        lane_block, within = np.divmod(np.arange(self.lanes) * size, BLOCK_BYTES)
        step = self.lanes * size if repeat is None else repeat * BLOCK_BYTES
        return np.arange(self.repeats)[:, None] * step + (lane_block * block * BLOCK_BYTES + within)

    def spread(self, data: Data, fill: float) -> Data:
        """One value for each active lane as one row for each repeat, with `fill` in the other lanes."""
        if self.count == self.repeats * self.lanes:
            return data.reshape(self.repeats, self.lanes).copy()

        def place(lanes: np.ndarray, filler: np.ndarray) -> np.ndarray:
            rows = np.full((self.repeats, self.lanes), filler)
            rows[self.active] = lanes
            return rows

        return joined(place, data, Data(np.array([fill], data.values.dtype)))

    def first_repeat(self) -> "Sweep":
        return Sweep(self.lanes, 1, mask=self.mask, count=min(self.count, self.lanes) if self.mask is None else None)

    def in_whole_blocks(self, lane_bytes: int) -> "Sweep":
        """The same, but with every lane of each block that has an active one."""
        step = BLOCK_BYTES // lane_bytes
        if self.mask is None:
            return Sweep(self.lanes, self.repeats, count=-(-self.count // step) * step)
        blocks = [(1 << step) - 1 << step * number for number in range(BLOCKS_PER_REPEAT)]
        return Sweep(self.lanes, self.repeats, mask=sum(block for block in blocks if block & self.mask))

    def write(self, op: Instruction, dst: Operand, values: np.ndarray | Data, region: Region | None = None) -> None:
        """Store one value for each active lane. `region` saves working out `self.region(dst)` again."""
        if dst.strides.block == 0 and self.count and self.positions[1].max() * dst.tensor.dtype.itemsize >= BLOCK_BYTES:
            op.fail("bad-argument", f"the block stride of {dst.name} is 0, for which the result is undefined")
        op.write(region or self.region(dst), values)


@frozen
class Request:
    """What a call's form says about masks and repeats: a `count`, or a `mask` of bits and `repeats`.

    With neither, or with `is_set_mask` false, the mask register is used as it stands.
    `means_to_inherit` says that it is known to hold the mask that is wanted.
    Inferred: a count, mask or repeatTime of 0 does nothing on the 310P, as it is documented to on the 910B.
    """

    count: int | None = None
    mask: int | None = None
    repeats: int = 1
    strides: tuple[Strides, ...] = ()
    is_set_mask: bool = True
    means_to_inherit: bool = False

    def operands(self, **tensors: Tensor) -> list[Operand]:
        """Pairs tensors with their strides. Give them in the order of the parameter struct."""
        strides = self.strides or (Strides(),) * len(tensors)
        return [Operand(name, tensor, each) for (name, tensor), each in zip(tensors.items(), strides, strict=False)]

    def sweep(self, op: Instruction, lane_bytes: int, count_is_per_repeat: bool = False) -> Sweep:
        """Update the mask register as the form does, and give the lanes to work on, sized by the widest operand."""
        state, lanes = op.state, REPEAT_BYTES // lane_bytes
        if self.count is not None and self.is_set_mask:
            # The count form passes through counter mode, and does not restore what it found.
            state.mask, state.counter_mode = ALL_LANES, False
            count = self.count
        else:
            if self.mask is not None and self.is_set_mask:
                state.mask = self.mask
            elif not state.counter_mode and self.repeats and not self.means_to_inherit:
                state.part(StickyState).check_inherited_mask(op, lanes, self.mask)
            count = state.mask % (1 << 64) if state.counter_mode else None
            if state.counter_mode:
                state.part(StickyState).counted(op)
        if count is None:
            sweep = Sweep(lanes, self.repeats, mask=state.mask)
        elif count_is_per_repeat:
            sweep = Sweep(count, self.repeats)
        else:
            sweep = Sweep(lanes, -(-count // lanes), count=count)
        if max(sweep.repeats, 1) * sweep.lanes > MOST_LANES:
            help = "in counter mode the mask register is a count: set it with SetVectorMask, or pass mask=[count, 0]"
            asked = f"{sweep.repeats} repeats are" if count is None else f"a count of {count} is"
            op.fail("out-of-bounds", f"{asked} far beyond the unified buffer", help * state.counter_mode)
        op.settings |= {"mask": state.mask % (1 << lanes)} if count is None else {"count": count}
        self.show(op, sweep)
        return sweep

    def show(self, op: Instruction, sweep: Sweep) -> None:
        op.settings["repeats"] = sweep.repeats
        if self.strides:
            op.settings["blkStride"], op.settings["repStride"] = zip(*self.strides, strict=True)


def first_lanes(count: int) -> int:
    """The bits that a continuous mask stands for."""
    return (1 << min(count, MASK_BITS)) - 1


def require_normal_mode(op: Instruction) -> None:
    """For calls that the vendor builds from several masked instructions, without setting the mode."""
    if op.state.counter_mode:
        message = "the core is in counter mode, so the masks that this call sets would be taken for counts"
        op.fail("bad-argument", message, "call SetMaskNorm first")
