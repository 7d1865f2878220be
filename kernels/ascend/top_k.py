"""Top-k by sorting: the best so far stay at the front of a buffer, and each tile of the row is sorted in behind them.

The sort keeps equal scores in their order, so of equal elements the earliest wins.
"""

import math

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_in, copy_out, global_tensor
from .host import Host
from .tiling import DOUBLE_BUFFERED, FLOAT, INT, my_share, round_up, tiles

TILE = MOST_K = 1024  # So the first tile of a row fills every place at the front.
CANDIDATES = MOST_K + TILE
GROUP = 32  # Sort takes whole groups.
PROPOSAL_FIELDS = 8


class _Candidates:
    """Scores with their indices, and the room to sort them in."""

    def __init__(self, pipe: asc.TPipe) -> None:
        scores, indices, proposals, records, work = (asc.TBuf() for _ in range(5))
        pipe.InitBuffer(scores, CANDIDATES * FLOAT.itemsize)
        pipe.InitBuffer(indices, CANDIDATES * INT.itemsize)
        pipe.InitBuffer(proposals, asc.GetConcatTmpSize(CANDIDATES, FLOAT.itemsize))
        pipe.InitBuffer(records, asc.GetSortLen(FLOAT, CANDIDATES) * FLOAT.itemsize)
        pipe.InitBuffer(work, asc.GetSortTmpSize(CANDIDATES, FLOAT.itemsize))
        self.scores, self.indices = scores.Get(FLOAT), indices.Get(INT)
        self._proposals, self._records, self._work = proposals.Get(FLOAT), records.Get(FLOAT), work.Get(FLOAT)
        # A repeat sorts 32 records on the 910B, and 16 of its longer proposals on the 310P.
        self._per_repeat = 16 if asc.GetSortLen(FLOAT, 1) == PROPOSAL_FIELDS else 32

    def append(self, place: int, tile: asc.LocalTensor, first_index: int, count: int) -> int:
        """Put `count` scores at `place`, and fill their last group with -inf. Gives the number of candidates."""
        padded = round_up(count, GROUP)
        if padded > count:
            asc.Duplicate(self.scores[place + padded - GROUP], -math.inf, GROUP)
            asc.PipeBarrier(asc.PIPE_V)
        asc.Muls(self.scores[place], tile, 1, count)  # A copy that, unlike DataCopy, can stop within a block.
        asc.CreateVecIndex(self.indices[place], first_index, padded)
        asc.PipeBarrier(asc.PIPE_V)
        return place + padded

    def keep_best(self, count: int, kept: int) -> None:
        to_sort, indices = asc.LocalTensor(FLOAT), self.indices.ReinterpretCast(np.uint32)
        asc.Concat(to_sort, self.scores, self._proposals, count // self._per_repeat)
        asc.Sort(True, self._records, to_sort, indices, self._work, count // self._per_repeat)
        asc.Extract(self.scores, indices, self._records, kept // self._per_repeat)
        asc.ResetMask()  # CreateVecIndex and Extract leave masks of their own.


def top_k(
    rows: int, length: int, pitch: int, x: Pointer, k: int, values: Pointer, indices: Pointer, out_pitch: int
) -> None:
    x_gm, values_gm, indices_gm = global_tensor(x), global_tensor(values), global_tensor(indices)
    pipe = asc.TPipe()
    x_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, TILE * FLOAT.itemsize)
    pipe.InitBuffer(out_queue, DOUBLE_BUFFERED, MOST_K * FLOAT.itemsize)
    candidates, kept = _Candidates(pipe), round_up(k, GROUP)

    for row in my_share(rows):
        for start, count in tiles(pitch, TILE):
            copy_in(x_queue, x_gm[row * pitch + start], count)
            x_tile = x_queue.DeQue(FLOAT)
            filled = candidates.append(kept if start else 0, x_tile, start, min(count, length - start))
            x_queue.FreeTensor(x_tile)
            candidates.keep_best(filled, kept)

        for best, target in ((candidates.scores, values_gm), (candidates.indices, indices_gm)):
            out_tile = out_queue.AllocTensor(best.dtype)
            asc.DataCopy(out_tile, best, kept)
            asc.PipeBarrier(asc.PIPE_V)
            out_queue.EnQue(out_tile)
            copy_out(out_queue, target[row * out_pitch], out_pitch)


def launch(
    machine: Machine, rows: int, length: int, x: np.ndarray, k: int, values: np.ndarray, indices: np.ndarray
) -> Run:
    host, rows = Host(machine), rows if k else 0
    pitch, out_pitch = host.pitch(length, FLOAT), host.pitch(k, FLOAT)
    outputs = host.output(values, k, out_pitch), host.output(indices, k, out_pitch)
    return host.run(top_k, rows, length, pitch, host.input(x, length, pitch), k, *outputs, out_pitch, jobs=rows)
