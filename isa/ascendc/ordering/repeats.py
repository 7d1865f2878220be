"""Writes that may come in either order, because the later stores what the earlier did.

Equal values alone excuse nothing: test data is often constant, and would hide a row that was rounded up or a forgotten
SetAtomicAdd. Inferred: the exceptions are those below. The vendor's guides rely on the two for copies.
"""

from typing import NamedTuple

import numpy as np

from ..core.global_writes import Footprint


class Update(NamedTuple):
    """One contiguous write: the bytes that memory holds, and those that are about to replace them."""

    footprint: Footprint
    old: np.ndarray
    new: np.ndarray
    itemsize: int

    def keeps(self, first: int, end: int) -> bool:
        """Any number of blocks may store one value from the scalar unit, as to raise a flag."""
        return np.array_equal(self._part(self.old, first, end), self._part(self.new, first, end))

    def clears(self) -> bool:
        """Every block may fill the same bytes with zeros, as it must for the workspace of SyncAll."""
        return not self.new.any()

    def steps_back(self, extent: tuple[int, int], first: int, end: int) -> bool:
        """A tail may start early to fill whole blocks, and so repeat the data from `first` to `end`."""
        data = self._part(self.new, first, end) if end - first > self.itemsize else self.new
        is_constant = np.array_equal(data[self.itemsize :], data[: -self.itemsize])
        return extent != (self.footprint.first, self.footprint.end) and self.keeps(first, end) and not is_constant

    def _part(self, data: np.ndarray, first: int, end: int) -> np.ndarray:
        return data[first - self.footprint.first : end - self.footprint.first]
