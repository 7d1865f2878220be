"""A merge is given a list that is not sorted, or is asked for counts that it did not keep.

MrgSort and MrgSort4 need every list in descending order. Sort32 sorts each group of 32 by itself, so 64 elements make
two lists, not one. GetMrgSortResult is defined only after a merge with `ifExhaustedSuspension`.

The chip compares the heads of the lists and checks nothing. Its output has all the elements and looks nearly sorted.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(x: Pointer, out: Pointer) -> None:
    scores = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 96)
    indices = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 1024, 96)
    groups = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 2048, 192)
    merged = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 3072, 192)
    asc.DataCopy(scores, global_tensor(x), 96)
    asc.CreateVecIndex(indices, 0, 96)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Sort32(groups, scores, indices.ReinterpretCast(np.uint32), 3)
    lists = asc.MrgSortSrcList(groups, groups[128], groups, groups)
    asc.MrgSort(merged, lists, asc.MrgSort4Info([64, 32, 0, 0], False, 0b11, 1))
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), merged, 192)  # A score and an index each.


def repaired(x: Pointer, out: Pointer) -> None:
    scores = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 96)
    indices = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 1024, 96)
    groups = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 2048, 192)
    merged = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 3072, 192)
    asc.DataCopy(scores, global_tensor(x), 96)
    asc.CreateVecIndex(indices, 0, 96)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Sort32(groups, scores, indices.ReinterpretCast(np.uint32), 3)
    lists = asc.MrgSortSrcList(groups, groups[64], groups[128], groups)
    asc.MrgSort(merged, lists, asc.MrgSort4Info([32, 32, 32, 0], False, 0b111, 1))
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), merged, 192)  # A score and an index each.


EXAMPLE = Example("ascend910b", lambda: (np.arange(96, dtype=np.float32), np.zeros(192, np.float32)))
