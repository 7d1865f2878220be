"""Transpose, a tile at a time. Strided copies cut tiles out and put them back, and TransDataTo5HD turns them."""

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_rows_in, copy_rows_out, global_tensor
from .host import Host
from .tiling import BLOCK_BYTES, DOUBLE_BUFFERED, ceil_div, my_share, round_up, whole_blocks

SIDE = 64
BAND = 16  # The rows that one TransDataTo5HD takes.


def transpose(matrices: int, rows: int, columns: int, x: Pointer, x_pitch: int, out: Pointer, out_pitch: int) -> None:
    x_gm, out_gm = global_tensor(x), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, SIDE * SIDE * x.dtype.itemsize)
    pipe.InitBuffer(out_queue, DOUBLE_BUFFERED, SIDE * SIDE * x.dtype.itemsize)

    down, across = ceil_div(rows, SIDE), ceil_div(columns, SIDE)
    for job in my_share(matrices * down * across):
        matrix, top, left = job // (down * across), job // across % down * SIDE, job % across * SIDE
        height, width = min(SIDE, rows - top), min(SIDE, columns - left)
        copy_rows_in(x_queue, x_gm[(matrix * rows + top) * x_pitch + left], height, min(SIDE, x_pitch - left), x_pitch)

        x_tile, out_tile = x_queue.DeQue(x.dtype), out_queue.AllocTensor(x.dtype)
        turned_width = round_up(height, BAND)
        _turn(out_tile, turned_width, x_tile, height, whole_blocks(width, x.dtype))
        out_queue.EnQue(out_tile)
        x_queue.FreeTensor(x_tile)

        target = out_gm[(matrix * columns + left) * out_pitch + top]
        copy_rows_out(out_queue, target, width, min(SIDE, out_pitch - top), out_pitch, turned_width)


def _turn(dst: asc.LocalTensor, dst_width: int, src: asc.LocalTensor, height: int, width: int) -> None:
    """Each call turns a band of 16 rows, and each of its repeats moves one block along them."""
    lanes = BLOCK_BYTES // src.dtype.itemsize
    repeats = width // lanes
    # A lone repeat would start one stride on, so it is given none.
    dst_stride, src_stride = (dst_width, 1) if repeats > 1 else (0, 0)
    params = asc.TransDataTo5HDParams(False, False, repeats, dst_stride, src_stride)
    for top in range(0, height, BAND):
        # A short band takes its last row again, and so reads nothing that was never written.
        sources = [src[min(top + row, height - 1) * width] for row in range(BAND)]
        # A column of the band is one block of 16-bit elements, or two of 32-bit ones.
        targets = [dst[column * dst_width + top + part] for column in range(lanes) for part in range(0, BAND, lanes)]
        asc.TransDataTo5HD(targets, sources, params)


def launch(machine: Machine, x: np.ndarray, out: np.ndarray) -> Run:
    rows, columns = x.shape[-2:]
    matrices, bits = x.size // max(1, rows * columns), np.dtype(f"uint{8 * x.itemsize}")
    host = Host(machine)
    x_pitch, out_pitch = host.pitch(columns, bits), host.pitch(rows, bits)
    x, out = host.input(x.view(bits), columns, x_pitch), host.output(out.view(bits), rows, out_pitch)
    jobs = matrices * ceil_div(rows, SIDE) * ceil_div(columns, SIDE)
    return host.run(transpose, matrices, rows, columns, x, x_pitch, out, out_pitch, jobs=jobs)
