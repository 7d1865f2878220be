"""Softmax in three sweeps of each row: for its largest element, for the sum of its powers, and to divide."""

import math

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_out, global_tensor
from .host import Host
from .rows import TILE_BYTES, Piece, Rows, Total, with_block
from .tiling import DOUBLE_BUFFERED, FLOAT, my_share


def softmax(rows: int, length: int, pitch: int, x: Pointer, out: Pointer) -> None:
    x_gm, out_gm = global_tensor(x), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, out_queue, work = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1), asc.TBuf()
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, TILE_BYTES)
    pipe.InitBuffer(out_queue, DOUBLE_BUFFERED, TILE_BYTES)
    pipe.InitBuffer(work, TILE_BYTES)
    powers, maximum, total = work.Get(FLOAT), Total(pipe), Total(pipe)

    share = my_share(rows)
    x_rows = Rows(x_queue, x_gm, share, length, pitch, sweeps=3)
    for number in share:
        maximum.start(-math.inf)
        for piece in x_rows.sweep():
            maximum.raise_to_largest(piece.tile, piece.valid)
        largest = maximum.spread()

        total.start(0)
        for piece in x_rows.sweep():
            _exponentiate(powers, piece, largest)
            total.add(powers, piece.valid)
        divisor = total.spread()

        for piece in x_rows.sweep():
            if not x_rows.fits:  # Otherwise its powers are still there.
                _exponentiate(powers, piece, largest)
            out_tile = out_queue.AllocTensor(FLOAT)
            with_block(asc.Div, out_tile, powers, divisor, piece.count)
            out_queue.EnQue(out_tile)
            copy_out(out_queue, out_gm[number * pitch + piece.start], piece.count)


def _exponentiate(powers: asc.LocalTensor, piece: Piece, largest: asc.LocalTensor) -> None:
    """Taking the largest element off first keeps every power at or below 1."""
    with_block(asc.Sub, powers, piece.tile, largest, piece.count)
    asc.Exp(powers, powers, piece.count)
    asc.PipeBarrier(asc.PIPE_V)


def launch(machine: Machine, rows: int, length: int, x: np.ndarray, out: np.ndarray) -> Run:
    host = Host(machine)
    pitch = host.pitch(length, FLOAT)
    x, out = host.input(x, length, pitch), host.output(out, length, pitch)
    return host.run(softmax, rows, length, pitch, x, out, jobs=rows)
