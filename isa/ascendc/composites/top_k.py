"""TopK, which sorts each row and keeps the start of it."""

from enum import Enum
from typing import Any

import numpy as np
from attrs import define

from ..calls.arithmetic import Adds, Muls
from ..calls.duplicate import Duplicate
from ..calls.fill import CreateVecIndex
from ..calls.gather_mask import GatherMask, GatherMaskParams
from ..calls.masks import ResetMask, SetMaskNorm
from ..core.instruction import Instruction
from ..core.kinds import S32, Count
from ..core.state import BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES, whole_blocks
from ..operands.tensors import LocalTensor
from .frame import FLOATS, HALF, INT, Frame, add_forms, composite, step, type_among, values_of
from .sort import Concat, Extract, Sort, label, record_width, records_per_repeat
from .tilings import TopkTiling

__all__ = ["TopK", "TopKInfo", "TopKMode"]

TopK = composite("TopK", "The k largest or smallest of each row, in order, and their indices. Of equals, the first")
_SMALL_ROW, _LONGEST_ROW, _LONGEST_HALF_ROW_ON_310P = 32, 4096, 2048
_INDEX = np.dtype(np.uint32)


class TopKMode(Enum):
    """NORMAL pads each row of the results to whole blocks. NSMALL takes rows of 32, and does not."""

    TOPK_NORMAL = 0
    TOPK_NSMALL = 1


@define
class TopKInfo:
    """`outter` rows of `inner` elements, of which `n` are data. The padding is sorted too."""

    outter: Count = 1
    inner: Count = 0
    n: Count = 0


class _Search:
    """One call, with its operands checked."""

    def __init__(self, op: Instruction, k: int, topKInfo: TopKInfo, topkMode: TopKMode, **given: Any) -> None:
        self.op, self.k, self.info, self.is_small = op, k, topKInfo, topkMode is TopKMode.TOPK_NSMALL
        self.values, self.indices, self.src = given["dstValueLocal"], given["dstIndexLocal"], given["srcLocal"]
        self.src_index = given["srcIndexLocal"] if given["isInitIndex"] else None
        self.finish = given["finishLocal"] if given["isHasfinish"] else None
        self.sign = -1 if given["isLargest"] is False else 1
        self.dtype = type_among(op, FLOATS, dstValueLocal=self.values, srcLocal=self.src)
        self.width = record_width(op, self.dtype.itemsize)
        self.row_bytes = topKInfo.inner * self.width * self.dtype.itemsize
        self.repeats = topKInfo.inner // records_per_repeat(op)
        self._check_shape()

        rows, frame = topKInfo.outter, Frame(op, given["tmpLocal"], "tmpLocal")
        frame.reads("srcLocal", self.src, rows * topKInfo.inner)
        if self.src_index is not None:
            type_among(op, [INT], srcIndexLocal=self.src_index)
            frame.reads("srcIndexLocal", self.src_index, topKInfo.inner * (rows if self.is_small else 1))
        if self.finish is not None:
            type_among(op, [np.dtype(np.bool_)], finishLocal=self.finish)
            frame.reads("finishLocal", self.finish, rows)
        type_among(op, [INT], dstIndexLocal=self.indices)
        frame.writes("dstValueLocal", self.values, rows * self._pitch(self.values))
        frame.writes("dstIndexLocal", self.indices, rows * self._pitch(self.indices))
        self.frame = frame

    def row_by_row(self) -> None:
        (records, spare), index = self._temporaries(self.row_bytes, self.row_bytes)
        rows, k = self.info.outter, self.k
        finished = [False] * rows if self.finish is None else values_of(self.op, self.finish, rows)
        sorted_indices = spare[self.info.inner].ReinterpretCast(INT)
        for row in range(rows):
            self._sort(records, spare, row, index)
            step(Extract, spare, sorted_indices.ReinterpretCast(_INDEX), records, self.repeats)
            step(Muls, self.values[row * self._pitch(self.values)], spare, self.sign, k)
            indices = self.indices[row * self._pitch(self.indices)]
            if finished[row]:
                step(Duplicate, indices, self.info.n, k)
            else:
                step(Adds, indices, sorted_indices, 0, k)

    def all_at_once(self) -> None:
        """The rows of the results start in the middle of blocks, so a single GatherMask has to pack them all."""
        rows, k, on_310p = self.info.outter, self.k, self.op.chip.is_310p_family
        size = rows * self.row_bytes
        (records, spare), index = self._temporaries(size, size if on_310p else BLOCK_BYTES)
        each_row = [records[row * _SMALL_ROW * self.width] for row in range(rows)]
        for row, own in enumerate(each_row):
            self._sort(own, spare if on_310p else own, row, index)
        if on_310p:  # A row of proposals is longer than a repeat, which is all that a pattern covers.
            indices = spare[rows * _SMALL_ROW].ReinterpretCast(_INDEX)
            for row, own in enumerate(each_row):
                step(Extract, spare[row * _SMALL_ROW], indices[row * _SMALL_ROW], own, self.repeats)
            self._pack(self.values, spare, records, 1, 0)
            self._pack(self.indices, indices.ReinterpretCast(INT), records, 1, 0)
        else:
            self._pack(self.values, records, spare, self.width, 0)
            self._pack(self.indices, records.ReinterpretCast(INT), spare, 2, 1)
        if self.sign < 0:
            step(Muls, self.values, self.values, -1, rows * k)

    def _check_shape(self) -> None:
        op, inner, n = self.op, self.info.inner, self.info.n
        longest = _SMALL_ROW if self.is_small else _LONGEST_ROW
        if op.chip.is_310p_family and self.dtype == HALF and self.src_index is None:
            longest = min(longest, _LONGEST_HALF_ROW_ON_310P)
        if inner % _SMALL_ROW or inner > longest:
            op.fail("bad-argument", f"inner is {inner}, but must be a multiple of 32 and here at most {longest}")
        if not 1 <= self.k <= n <= inner:
            op.fail("bad-argument", f"1 <= k <= n <= inner must hold, but they are {self.k}, {n} and {inner}")
        if self.is_small and self.finish is not None:
            op.fail("unsupported", "isHasfinish is only for TOPK_NORMAL")

    def _pitch(self, result: LocalTensor) -> int:
        size = result.dtype.itemsize
        return self.k if self.is_small else whole_blocks(self.k * size) // size

    def _temporaries(self, *sizes: int) -> tuple[list[LocalTensor], LocalTensor]:
        """Buffers of these sizes, and one for the indices 0, 1, 2... where they need one of their own."""
        needs_index = self.src_index is None and not self.op.chip.is_310p_family
        _, [*buffers, index] = self.frame.temporaries([*sizes, self.info.inner * INT.itemsize * needs_index], 1)
        return [each.ReinterpretCast(self.dtype) for each in buffers], index.ReinterpretCast(INT)

    def _sort(self, records: LocalTensor, spare: LocalTensor, row: int, index: LocalTensor) -> None:
        inner, on_310p = self.info.inner, self.op.chip.is_310p_family
        scores, concat = self.src[row * inner], LocalTensor(self.dtype)
        if self.sign < 0:
            negated = records if on_310p else spare
            step(Muls, negated, scores, -1, inner)
            scores = negated
        step(Concat, concat, scores, spare, self.repeats)
        if self.src_index is not None:
            index = self.src_index[row * inner * self.is_small]
        else:
            index = records[inner].ReinterpretCast(INT) if on_310p else index
            SetMaskNorm()
            step(CreateVecIndex, index, 0, inner)
        if on_310p:  # Label the proposals first, so that the sorted ones may overwrite the indices.
            label(concat, index.ReinterpretCast(self.dtype), records, self.repeats, inner)
            index = LocalTensor(INT)
        step(Sort, True, records, concat, index.ReinterpretCast(_INDEX), spare, self.repeats)

    def _pack(self, dst: LocalTensor, src: LocalTensor, spare: LocalTensor, width: int, field: int) -> None:
        """One field from the first k of every 32 records, which have `width` elements each."""
        lanes, words = REPEAT_BYTES // src.dtype.itemsize, spare.ReinterpretCast(np.uint16)
        bits = sum(1 << lane for lane in range(field, lanes, width) if lane // width % _SMALL_ROW < self.k)
        for word in reversed(range(lanes // 16)):  # Duplicate starts on a block, so the last word goes in first.
            step(Duplicate, words, bits >> 16 * word & 0xFFFF, word + 1)
        pattern, rows = spare.ReinterpretCast(f"u{src.dtype.itemsize}"), self.info.outter
        mask, repeats = (rows * _SMALL_ROW, 1) if self.op.chip.is_310p_family else (lanes, rows)
        step(GatherMask, dst, src, pattern, True, mask, GatherMaskParams(1, repeats, BLOCKS_PER_REPEAT, 0))


def _top_k(op: Instruction, **given: Any) -> None:
    search = _Search(op, **given)
    SetMaskNorm()
    if search.info.outter:
        (search.all_at_once if search.is_small else search.row_by_row)()
    ResetMask()


add_forms(
    TopK,
    _top_k,
    "dstValueLocal dstIndexLocal srcLocal srcIndexLocal finishLocal [tmpLocal] k tilling topKInfo [isLargest]",
    {"k": S32, "tilling": TopkTiling, "topKInfo": TopKInfo, "isLargest": bool},
    {"isInitIndex": False, "isHasfinish": False, "isReuseSrc": False, "topkMode": TopKMode.TOPK_NORMAL},
)
