"""Work on the rows of a matrix, as floats and as many rows at a time as there are temporaries for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..calls.arithmetic import Add, Max, Min, Muls
from ..calls.cast import Cast, RoundMode
from ..calls.masks import ResetMask, SetMaskNorm
from ..calls.reduce import ReduceDataBlock, ReduceRepeat
from ..calls.sync import PIPE_V, PipeBarrier
from ..core.instruction import Instruction
from ..core.state import BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES
from ..core.table import Call
from ..operands.enums import MAX_REPEAT_TIMES
from ..operands.repeat_params import BinaryRepeatParams, UnaryRepeatParams
from ..operands.tensors import LocalTensor
from ..shapes.reduction import ReduceType
from .frame import FLOAT, HALF, Frame, step

__all__ = []

PER_BLOCK, PER_REPEAT = BLOCK_BYTES // FLOAT.itemsize, REPEAT_BYTES // FLOAT.itemsize
COMBINING = {ReduceType.SUM: Add, ReduceType.MAX: Max, ReduceType.MIN: Min}
_LONGEST_STRIDE = 255
# The vendor allows SoftmaxFlashV2 as little as 288 bytes, however long its rows are.
_NARROW_SPARE = 32
_BLOCK_TO_BLOCK = UnaryRepeatParams(dstBlkStride=1, srcBlkStride=0, dstRepStride=1, srcRepStride=1)


class Shape(NamedTuple):
    """`rows` that start `pitch` elements apart. The first `length` of each are data, and the rest padding."""

    rows: int
    pitch: int
    length: int

    @property
    def size(self) -> int:
        return self.rows * self.pitch

    def check(self, op: Instruction, dtype: np.dtype, pitch_name: str, length_name: str) -> None:
        per_block = BLOCK_BYTES // dtype.itemsize
        if self.pitch % per_block:
            help = f"pad each row to {-(-self.pitch // per_block) * per_block}, and give its length as {length_name}"
            op.fail("ub-alignment", f"{pitch_name} is {self.pitch}, but rows must be whole 32-byte blocks", help)
        if not 1 <= self.length <= self.pitch:
            message = f"{length_name} is {self.length}, but must be from 1 to {pitch_name}, which is {self.pitch}"
            op.fail("bad-argument", message)

    def require_basic_block(self, op: Instruction) -> None:
        if self.rows % 8 or self.pitch % 64 or self.pitch >= 2048:
            message = (
                f"isBasicBlock does not allow a shape of {self.rows} x {self.pitch}\n"
                "it needs a multiple of 8 rows, whose length is a multiple of 64 and below 2048"
            )
            op.fail("bad-argument", message, "leave isBasicBlock false")


class Grid(NamedTuple):
    """Floats that lie `down` elements apart from row to row, and `across` (1, or 0 for one block) within a row."""

    tensor: LocalTensor
    down: int
    across: int = 1


class Batch:
    """Some rows of the matrix, from row `first` on. `spare` has `width` floats for each, and any method may use it.

    A figure about each row, such as its sum, is held as a block of 8 equal floats. `figures` are buffers for those.
    """

    def __init__(self, first: int, shape: Shape, temporaries: list[LocalTensor], widens: bool, width: int) -> None:
        self.first, self.shape, self._width = first, shape, width
        self.size, self.figures_size = shape.size, shape.rows * PER_BLOCK
        self.spare, *self.figures = (each.ReinterpretCast(FLOAT) for each in temporaries)
        self._widened = self.figures.pop(0) if widens else None

    def floats_for(self, matrix: LocalTensor) -> LocalTensor:
        """Where these rows of an operand are worked on. All half operands share one place."""
        return self._own_rows(matrix) if self._widened is None else self._widened

    def load(self, src: LocalTensor) -> LocalTensor:
        if self._widened is not None:
            step(Cast, self._widened, self._own_rows(src), RoundMode.CAST_NONE, self.size)
        return self.floats_for(src)

    def store(self, dst: LocalTensor) -> None:
        if self._widened is not None:
            step(Cast, self._own_rows(dst), self._widened, RoundMode.CAST_NONE, self.size)

    def reduce(self, kind: ReduceType, figure: LocalTensor, src: LocalTensor, scale: float = 1) -> None:
        """figure = the sum or extreme of each row of scale * src, without the padding."""
        (rows, pitch, length), spare, width = self.shape, self.spare, self._width
        combine = COMBINING[kind]
        if width < pitch:  # Fold each piece of a row onto a copy of the first.
            folded, piece = Grid(spare, width), Grid(src, pitch)
            self._in_strips(Max, width, folded, piece, piece)
            for start in range(width, length, width):
                self._in_strips(combine, min(width, length - start), folded, folded, Grid(src[start], pitch))
            src, length = spare, min(length, width)
        step(Muls, spare, src, scale, rows * width)
        while length > PER_REPEAT:  # Fold the second half of each row onto the first.
            kept = -(-length // (2 * PER_REPEAT)) * PER_REPEAT
            left, right = Grid(spare, pitch), Grid(spare[kept], pitch)
            self._in_strips(combine, length - kept, left, left, right)
            length = kept
        # Each result goes to the start of a block. A maximum comes with its index, and its stride counts such pairs.
        stride = PER_BLOCK if kind is ReduceType.SUM else PER_BLOCK // 2
        step(ReduceRepeat, kind, figure, spare, length, rows, stride, 1, width // PER_BLOCK)
        _spread(spare, figure, 0, rows)
        step(Muls, figure, spare, 1, self.figures_size)

    def by_row(self, call: Call, dst: LocalTensor, src: LocalTensor, figure: LocalTensor) -> None:
        """dst = `call` of src and its row's figure."""
        pitch = self.shape.pitch
        self._in_strips(call, pitch, Grid(dst, pitch), Grid(src, pitch), Grid(figure, PER_BLOCK, across=0))

    def by_column(self, call: Call, dst: LocalTensor, vector: LocalTensor, columns: int) -> None:
        """Each row of dst = `call` of itself and the vector."""
        if vector.dtype == HALF:
            step(Cast, self.spare, vector, RoundMode.CAST_NONE, columns)
            vector = self.spare
        rows = Grid(dst, self.shape.pitch)
        self._in_strips(call, columns, rows, rows, Grid(vector, 0))

    def store_figure(self, dst: LocalTensor, figure: LocalTensor, dense: bool) -> None:
        """dst has a block for each row, or if `dense` one element."""
        rows, per_block = self.shape.rows, BLOCK_BYTES // dst.dtype.itemsize
        blocks = self.spare.ReinterpretCast(dst.dtype) if dense else dst[self.first * per_block]
        if dst.dtype == HALF:
            step(Cast, blocks, figure, RoundMode.CAST_NONE, per_block, rows, _BLOCK_TO_BLOCK)
        else:
            step(Muls, blocks, figure, 1, self.figures_size)
        if dense:
            step(ReduceRepeat, ReduceType.SUM, dst[self.first], blocks, 1, rows, 1, 1, 1)

    def load_figure(self, figure: LocalTensor, src: LocalTensor, dense: bool) -> None:
        rows, per_block = self.shape.rows, BLOCK_BYTES // src.dtype.itemsize
        blocks = self.spare.ReinterpretCast(src.dtype) if dense else src[self.first * per_block]
        if dense:
            for row in range(rows):
                block, lane = divmod(self.first + row, per_block)
                _spread(blocks[row * per_block], src[block * per_block], lane, 1)
        if src.dtype == HALF:
            step(Cast, figure, blocks, RoundMode.CAST_NONE, PER_BLOCK, rows, _BLOCK_TO_BLOCK)
        else:
            step(Muls, figure, blocks, 1, self.figures_size)

    def _own_rows(self, matrix: LocalTensor) -> LocalTensor:
        return matrix[self.first * self.shape.pitch]

    def _in_strips(self, call: Call, columns: int, *grids: Grid) -> None:
        """A binary call. Its repeats run down the rows or along them, whichever takes fewer instructions."""
        rows, across = self.shape.rows, [grid.across for grid in grids]
        if rows * PER_REPEAT > columns and self.shape.pitch <= _LONGEST_STRIDE * PER_BLOCK:
            strides = [grid.down // PER_BLOCK for grid in grids]
            strips = [(0, start, min(PER_REPEAT, columns - start), rows) for start in range(0, columns, PER_REPEAT)]
        else:
            strides = [each * BLOCKS_PER_REPEAT for each in across]
            strips = [(row, *piece) for row in range(rows) for piece in _in_repeats(columns)]
        for row, column, mask, repeats in strips:
            operands = [grid.tensor[row * grid.down + column * grid.across] for grid in grids]
            call(*operands, mask, repeats, BinaryRepeatParams(*across, *strides))
        PipeBarrier(PIPE_V)


def batches(frame: Frame, shape: Shape, dtype: np.dtype, figures: int, may_narrow: bool = False) -> Iterator[Batch]:
    """Each with room for that many `figures`. Afterwards the mask is in normal mode, with all lanes on.

    `spare` holds whole rows, unless there is no room for one and the caller `may_narrow` it.
    """
    widens, width = dtype == HALF, shape.pitch
    sizes = [shape.pitch * FLOAT.itemsize] * widens + [BLOCK_BYTES] * figures
    if may_narrow and frame.room < width * FLOAT.itemsize + sum(sizes):
        width = min(width, _NARROW_SPARE)
    rows, temporaries = frame.temporaries([width * FLOAT.itemsize, *sizes], min(shape.rows, MAX_REPEAT_TIMES))
    SetMaskNorm()
    for first in range(0, shape.rows, rows):
        yield Batch(first, shape._replace(rows=min(rows, shape.rows - first)), temporaries, widens, width)
    ResetMask()


def _in_repeats(columns: int) -> Iterator[tuple[int, int, int]]:
    """The first column, the mask and the repeats of each instruction that a row takes."""
    whole, rest = divmod(columns, PER_REPEAT)
    for first in range(0, whole, MAX_REPEAT_TIMES):
        yield first * PER_REPEAT, PER_REPEAT, min(MAX_REPEAT_TIMES, whole - first)
    if rest:
        yield columns - rest, rest, 1


def _spread(dst: LocalTensor, src: LocalTensor, lane: int, blocks: int) -> None:
    """8 copies of one lane of each block. With a block stride of 0, a repeat sums that one lane 8 times over.

    Brcb would want 8 rows at a time, and on the 310P the scratch area too.
    """
    per_block = BLOCK_BYTES // src.dtype.itemsize
    high, low = divmod(sum(1 << block * per_block + lane for block in range(BLOCKS_PER_REPEAT)), 1 << 64)
    step(ReduceDataBlock, ReduceType.SUM, dst, src, [low, high], blocks, 1, 0, 1)
