"""AscendC kernels in tiles of 8192 elements, each beside its floor: the bare NumPy calls that a tile needs.

A floor copies in, computes and copies out, in the kernel's own element type and into buffers that it already has.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from lanescope.emulator import Machine, Pointer, Run
from lanescope.isa import ascendc as asc

TILE = 8192
FACTOR = 1.5  # Of saxpy.
WINDOW, CHANNELS = 3, 64  # Of the pool. A tile is one row of its output, in NHWC.
POOL_ROW = TILE + (WINDOW - 1) * CHANNELS


class Case(NamedTuple):
    """`lanescope` and `floor` each do the whole job and give the output. They agree to a relative `tolerance`."""

    lanescope: Callable[[], np.ndarray]
    floor: Callable[[], np.ndarray]
    instructions: Callable[[], int]
    tolerance: float


def global_tensor(pointer: Pointer) -> asc.GlobalTensor:
    tensor = asc.GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def add(tiles: int, x: Pointer, y: Pointer, out: Pointer) -> None:
    dtype, x_gm, y_gm, out_gm = x.dtype, global_tensor(x), global_tensor(y), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    for queue in (x_queue, y_queue, out_queue):
        pipe.InitBuffer(queue, 2, TILE * dtype.itemsize)
    for start in range(0, tiles * TILE, TILE):
        x_tile, y_tile = x_queue.AllocTensor(dtype), y_queue.AllocTensor(dtype)
        asc.DataCopy(x_tile, x_gm[start], TILE)
        asc.DataCopy(y_tile, y_gm[start], TILE)
        x_queue.EnQue(x_tile)
        y_queue.EnQue(y_tile)

        x_tile, y_tile, out_tile = x_queue.DeQue(dtype), y_queue.DeQue(dtype), out_queue.AllocTensor(dtype)
        asc.Add(out_tile, x_tile, y_tile, TILE)
        out_queue.EnQue(out_tile)
        x_queue.FreeTensor(x_tile)
        y_queue.FreeTensor(y_tile)

        out_tile = out_queue.DeQue(dtype)
        asc.DataCopy(out_gm[start], out_tile, TILE)
        out_queue.FreeTensor(out_tile)


def static_add(tiles: int, x: Pointer, y: Pointer, out: Pointer) -> None:
    """Double buffering by hand: a flag's id is the number of the buffer that it guards."""
    dtype, x_gm, y_gm, out_gm = x.dtype, global_tensor(x), global_tensor(y), global_tensor(out)
    memory, event = asc.LocalMemAllocator(), asc.HardEvent
    buffers = [[memory.Alloc(dtype, TILE) for _ in range(3)] for _ in range(2)]
    for turn in range(2):
        asc.SetFlag(event.MTE3_MTE2, turn)
    for number in range(tiles):
        start, turn = number * TILE, number % 2
        x_tile, y_tile, out_tile = buffers[turn]
        asc.WaitFlag(event.MTE3_MTE2, turn)
        asc.DataCopy(x_tile, x_gm[start], TILE)
        asc.DataCopy(y_tile, y_gm[start], TILE)
        asc.SetFlag(event.MTE2_V, turn)
        asc.WaitFlag(event.MTE2_V, turn)
        asc.Add(out_tile, x_tile, y_tile, TILE)
        asc.SetFlag(event.V_MTE3, turn)
        asc.WaitFlag(event.V_MTE3, turn)
        asc.DataCopy(out_gm[start], out_tile, TILE)
        asc.SetFlag(event.MTE3_MTE2, turn)
    for turn in range(2):
        asc.WaitFlag(event.MTE3_MTE2, turn)


def add_floor(tiles: int, x: np.ndarray, y: np.ndarray, out: np.ndarray) -> None:
    x_tile, y_tile, out_tile = np.empty((3, TILE), x.dtype)
    for start in range(0, tiles * TILE, TILE):
        x_tile[:] = x[start : start + TILE]
        y_tile[:] = y[start : start + TILE]
        np.add(x_tile, y_tile, out=out_tile)
        out[start : start + TILE] = out_tile


def saxpy(tiles: int, x: Pointer, y: Pointer, out: Pointer) -> None:
    dtype, x_gm, y_gm, out_gm = x.dtype, global_tensor(x), global_tensor(y), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    for queue in (x_queue, y_queue, out_queue):
        pipe.InitBuffer(queue, 2, TILE * dtype.itemsize)
    for start in range(0, tiles * TILE, TILE):
        x_tile, y_tile = x_queue.AllocTensor(dtype), y_queue.AllocTensor(dtype)
        asc.DataCopy(x_tile, x_gm[start], TILE)
        asc.DataCopy(y_tile, y_gm[start], TILE)
        x_queue.EnQue(x_tile)
        y_queue.EnQue(y_tile)

        x_tile, y_tile, out_tile = x_queue.DeQue(dtype), y_queue.DeQue(dtype), out_queue.AllocTensor(dtype)
        asc.Muls(out_tile, x_tile, FACTOR, TILE)
        asc.Add(out_tile, out_tile, y_tile, TILE)
        out_queue.EnQue(out_tile)
        x_queue.FreeTensor(x_tile)
        y_queue.FreeTensor(y_tile)

        out_tile = out_queue.DeQue(dtype)
        asc.DataCopy(out_gm[start], out_tile, TILE)
        out_queue.FreeTensor(out_tile)


def saxpy_floor(tiles: int, x: np.ndarray, y: np.ndarray, out: np.ndarray) -> None:
    x_tile, y_tile, out_tile = np.empty((3, TILE), x.dtype)
    factor = x.dtype.type(FACTOR)
    for start in range(0, tiles * TILE, TILE):
        x_tile[:] = x[start : start + TILE]
        y_tile[:] = y[start : start + TILE]
        np.multiply(x_tile, factor, out=out_tile)
        np.add(out_tile, y_tile, out=out_tile)
        out[start : start + TILE] = out_tile


def softmax(rows: int, x: Pointer, out: Pointer) -> None:
    dtype, x_gm, out_gm = x.dtype, global_tensor(x), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    result_buffer, work_buffer = asc.TBuf(), asc.TBuf()
    for queue in (x_queue, out_queue):
        pipe.InitBuffer(queue, 2, TILE * dtype.itemsize)
    pipe.InitBuffer(result_buffer, 32)
    pipe.InitBuffer(work_buffer, 1024)
    result, work = result_buffer.Get(dtype), work_buffer.Get(dtype)
    for start in range(0, rows * TILE, TILE):
        x_row = x_queue.AllocTensor(dtype)
        asc.DataCopy(x_row, x_gm[start], TILE)
        x_queue.EnQue(x_row)

        x_row, out_row = x_queue.DeQue(dtype), out_queue.AllocTensor(dtype)
        asc.ReduceMax(result, x_row, work, TILE)
        asc.Adds(out_row, x_row, -result.GetValue(0), TILE)
        asc.Exp(out_row, out_row, TILE)
        asc.ReduceSum(result, out_row, work, TILE)
        asc.Muls(out_row, out_row, 1 / result.GetValue(0), TILE)
        out_queue.EnQue(out_row)
        x_queue.FreeTensor(x_row)

        out_row = out_queue.DeQue(dtype)
        asc.DataCopy(out_gm[start], out_row, TILE)
        out_queue.FreeTensor(out_row)


def softmax_floor(rows: int, x: np.ndarray, out: np.ndarray) -> None:
    x_row, out_row = np.empty((2, TILE), x.dtype)
    for start in range(0, rows * TILE, TILE):
        x_row[:] = x[start : start + TILE]
        np.add(x_row, -x_row.max(), out=out_row)
        np.exp(out_row, out=out_row)
        np.multiply(out_row, 1 / out_row.sum(), out=out_row)
        out[start : start + TILE] = out_row


def avgpool(rows: int, x: Pointer, out: Pointer) -> None:
    dtype, x_gm, out_gm = x.dtype, global_tensor(x), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, 2, POOL_ROW * dtype.itemsize)
    pipe.InitBuffer(out_queue, 2, TILE * dtype.itemsize)
    for row in range(rows):
        total = out_queue.AllocTensor(dtype)
        asc.Duplicate(total, 0, TILE)
        for down in range(WINDOW):
            x_row = x_queue.AllocTensor(dtype)
            asc.DataCopy(x_row, x_gm[(row + down) * POOL_ROW], POOL_ROW)
            x_queue.EnQue(x_row)

            x_row = x_queue.DeQue(dtype)
            for across in range(WINDOW):
                asc.Add(total, total, x_row[across * CHANNELS], TILE)
            x_queue.FreeTensor(x_row)
        asc.Muls(total, total, 1 / WINDOW**2, TILE)
        out_queue.EnQue(total)

        total = out_queue.DeQue(dtype)
        asc.DataCopy(out_gm[row * TILE], total, TILE)
        out_queue.FreeTensor(total)


def avgpool_floor(rows: int, x: np.ndarray, out: np.ndarray) -> None:
    x_row, total, share = np.empty(POOL_ROW, x.dtype), np.empty(TILE, x.dtype), x.dtype.type(1 / WINDOW**2)
    for row in range(rows):
        total.fill(0)
        for down in range(WINDOW):
            x_row[:] = x[(row + down) * POOL_ROW : (row + down + 1) * POOL_ROW]
            for across in range(WINDOW):
                np.add(total, x_row[across * CHANNELS : across * CHANNELS + TILE], out=total)
        np.multiply(total, share, out=total)
        out[row * TILE : (row + 1) * TILE] = total


class _Job(NamedTuple):
    """`tiles` is the size at scale 1. `exact` is false where the order of a sum, or `exp`, is NumPy's own."""

    kernel: Callable[..., None]
    floor: Callable[..., None]
    inputs: int
    tiles: int
    exact: bool = True


def _case(job: _Job, dtype: type[np.floating], scale: int) -> Case:
    tiles = job.tiles * scale
    length = (tiles + WINDOW - 1) * POOL_ROW if job.kernel is avgpool else tiles * TILE
    # From 0 to 1 no result of the softmax is a subnormal half, which would slow the floor.
    random = np.random.default_rng(0)
    inputs = [np.resize(random.random(100_003).astype(dtype), length) for _ in range(job.inputs)]
    out, floor_out = np.ones(tiles * TILE, dtype), np.ones(tiles * TILE, dtype)

    def run(record: Any) -> Run:
        finished = Machine("ascend910b", record=record).run(job.kernel, tiles, *inputs, out)
        assert not finished.findings, finished.findings
        return finished

    def lanescope() -> np.ndarray:
        run("none")
        return out

    def floor() -> np.ndarray:
        job.floor(tiles, *inputs, floor_out)
        return floor_out

    tolerance = 0 if job.exact else 16 * float(np.finfo(dtype).eps)
    return Case(lanescope, floor, lambda: len(run("events").trace), tolerance)


_JOBS = {
    "add": _Job(add, add_floor, inputs=2, tiles=512),
    "static-add": _Job(static_add, add_floor, inputs=2, tiles=512),
    "saxpy": _Job(saxpy, saxpy_floor, inputs=2, tiles=512),
    "softmax": _Job(softmax, softmax_floor, inputs=1, tiles=256, exact=False),
    "avgpool": _Job(avgpool, avgpool_floor, inputs=1, tiles=256),
}
# Each takes a scale, which multiplies the number of tiles.
CASES: dict[str, Callable[[int], Case]] = {
    f"{name} {spelled}": partial(_case, job, dtype)
    for name, job in _JOBS.items()
    for spelled, dtype in (("half", np.float16), ("float", np.float32))
}
