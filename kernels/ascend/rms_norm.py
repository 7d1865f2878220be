"""RMS normalisation in two sweeps of each row. Weights that fit a tile stay in the unified buffer for all rows."""

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_out, global_tensor
from .host import Host
from .rows import TILE_BYTES, Rows, Total, with_block
from .tiling import DOUBLE_BUFFERED, FLOAT, my_share


def rms_norm(rows: int, length: int, pitch: int, x: Pointer, weight: Pointer, epsilon: float, out: Pointer) -> None:
    x_gm, out_gm = global_tensor(x), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, weight_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    out_queue, work = asc.TQue(asc.TPosition.VECOUT, 1), asc.TBuf()
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, TILE_BYTES)
    pipe.InitBuffer(weight_queue, DOUBLE_BUFFERED, TILE_BYTES)
    pipe.InitBuffer(out_queue, DOUBLE_BUFFERED, TILE_BYTES)
    pipe.InitBuffer(work, TILE_BYTES)
    scratch, total = work.Get(FLOAT), Total(pipe)

    share = my_share(rows)
    x_rows = Rows(x_queue, x_gm, share, length, pitch, sweeps=2)
    weights = Rows(weight_queue, global_tensor(weight), range(1), length, pitch, sweeps=len(share))
    for number in share:
        total.start(0)
        for piece in x_rows.sweep():
            asc.Mul(scratch, piece.tile, piece.tile, piece.valid)
            asc.PipeBarrier(asc.PIPE_V)
            total.add(scratch, piece.valid)

        asc.Muls(total.value, total.value, 1 / length, 1)
        asc.PipeBarrier(asc.PIPE_V)
        asc.Adds(total.value, total.value, epsilon, 1)
        asc.PipeBarrier(asc.PIPE_V)
        asc.Sqrt(total.value, total.value, 1)  # With Div below, since the chip's Rsqrt is good to only three digits.
        asc.PipeBarrier(asc.PIPE_V)
        root = total.spread()

        for piece, factors in zip(x_rows.sweep(), weights.sweep(), strict=True):
            with_block(asc.Div, scratch, piece.tile, root, piece.count)
            out_tile = out_queue.AllocTensor(FLOAT)
            asc.Mul(out_tile, scratch, factors.tile, piece.count)
            asc.PipeBarrier(asc.PIPE_V)
            out_queue.EnQue(out_tile)
            copy_out(out_queue, out_gm[number * pitch + piece.start], piece.count)


def launch(
    machine: Machine, rows: int, length: int, x: np.ndarray, weight: np.ndarray, epsilon: np.float32, out: np.ndarray
) -> Run:
    host = Host(machine)
    pitch = host.pitch(length, FLOAT)
    x, weight, out = host.input(x, length, pitch), host.input(weight, length, pitch), host.output(out, length, pitch)
    return host.run(rms_norm, rows, length, pitch, x, weight, epsilon, out, jobs=rows)
