"""The host's side of a launch: how many blocks to start, and how arrays lie in global memory."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...emulator import Machine, Run
from .tiling import whole_blocks


class Host:
    """One launch. A kernel sees each array as rows that start `pitch` elements apart.

    The 910B works on the caller's arrays as they lie. The 310P has no DataCopyPad and moves only whole 32-byte blocks,
    so there an array with ragged rows is handed over with each row padded, and the padding of an output is dropped.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._padded_outputs: list[tuple[np.ndarray, np.ndarray]] = []

    def pitch(self, length: int, dtype: np.dtype) -> int:
        return length if self._machine.offers("DataCopyPad") else whole_blocks(length, dtype)

    def input(self, array: np.ndarray, length: int, pitch: int, fill: int = 0) -> np.ndarray:
        if pitch == length:
            return array
        return np.pad(array.reshape(-1, length), ((0, 0), (0, pitch - length)), constant_values=fill)

    def output(self, array: np.ndarray, length: int, pitch: int) -> np.ndarray:
        if pitch == length:
            return array
        rows = array.reshape(-1, length)
        padded = np.zeros((len(rows), pitch), array.dtype)
        self._padded_outputs.append((rows, padded))
        return padded

    def blocks(self, jobs: int) -> int:
        """A block for each job, but no more than run at once."""
        return max(1, min(jobs, self._machine.cores))

    def run(self, kernel: Callable[..., None], *args: Any, jobs: int) -> Run:
        run = self._machine.run(kernel, *args, blocks=self.blocks(jobs))
        for rows, padded in self._padded_outputs:
            rows[:] = padded[:, : rows.shape[1]]
        return run


def run_on_tiles(
    machine: Machine, kernel: Callable[..., None], inputs: list[np.ndarray], out: np.ndarray, tile: int, *options: Any
) -> Run:
    """Launch `kernel(n, *inputs, out, tile, *options)`, which takes its arrays as one row of `n` elements."""
    host = Host(machine)
    n = host.pitch(out.size, out.dtype)
    arrays = [*(host.input(each, out.size, n) for each in inputs), host.output(out, out.size, n)]
    return host.run(kernel, n, *arrays, tile, *options, jobs=len(range(0, n, tile)))
