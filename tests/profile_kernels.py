"""Kernels with one fault of speed each, which a parameter mends."""

import numpy as np
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from lanescope.isa.ascendc import HardEvent, TPosition


def ones(count, dtype=np.float32):
    return np.ones(count, dtype)


def of(name, lmul):
    return getattr(rvv, name.format(lmul))


def strips(n, lmul):
    done = 0
    while done < n:
        vl = of("vsetvl_e32m{}", lmul)(n - done)
        yield done, vl
        done += vl


def scale(n, x, lmul, divides=False):
    for at, vl in strips(n, lmul):
        vx = of("vle32_v_f32m{}", lmul)(x + at, vl)
        rvv.vse32(x + at, rvv.vfdiv(vx, 4.0, vl) if divides else rvv.vfmul(vx, 0.25, vl), vl)


def scale_rows(rows, length, x, lmul):
    for row in range(rows):
        scale(length, x + row * length, lmul)


def scale_repeatedly(n, x, block, times):
    for first in range(0, n, block):
        for _ in range(times):
            scale(block, x + first, 8)


def add_six_rows(n, x, lmul):
    """Holds all six at once."""
    for at, vl in strips(n, lmul):
        rows = [of("vle32_v_f32m{}", lmul)(x + row * n + at, vl) for row in range(6)]
        total = rows[0]
        for row in rows[1:]:
            total = rvv.vfadd(total, row, vl)
        for number, row in enumerate(rows):
            rvv.vse32(x + number * n + at, rvv.vfsub(row, total, vl), vl)


def sum_nine_rows(n, x, holds_all):
    for at, vl in strips(n, 4):
        rows = (rvv.vle32_v_f32m4(x + row * n + at, vl) for row in range(9))
        rows = iter(list(rows)) if holds_all else rows
        total = next(rows)
        for row in rows:
            total = rvv.vfadd(total, row, vl)
        rvv.vse32(x + at, total, vl)


def chain(steps, x, accumulators):
    vl = rvv.vsetvl_e32m1(4)
    vx = rvv.vle32_v_f32m1(x, vl)
    sums = [rvv.vfmv_v_f_f32m1(float(each), vl) for each in range(accumulators)]
    for _ in range(steps // accumulators):
        sums = [rvv.vfmacc(each, vx, vx, vl) for each in sums]
    for each in sums[1:]:
        sums[0] = rvv.vfadd(sums[0], each, vl)
    rvv.vse32(x, sums[0], vl)


def total(n, x, how):
    scalar = rvv.vfmv_s_f_f32m1(0.0, 1)
    vector = rvv.vfmv_v_f_f32m4(0.0, rvv.vsetvlmax_e32m4())
    for at, vl in strips(n, 4):
        vx = rvv.vle32_v_f32m4(x + at, vl)
        if how == "once":
            vector = rvv.vfadd_tu(vector, vector, vx, vl)
        else:
            scalar = (rvv.vfredosum if how == "ordered" else rvv.vfredusum)(vx, scalar, vl)
    return rvv.vfmv_f(rvv.vfredusum(vector, scalar, rvv.vsetvlmax_e32m4()))


def first_field(n, x, y, fields):
    for at, vl in strips(n, 4):
        vx = rvv.vlse32_v_f32m4(x + at * fields, 4 * fields, vl) if fields > 1 else rvv.vle32_v_f32m4(x + at, vl)
        rvv.vse32(y + at, vx, vl)


def swap_pairs(n, x, lmul):
    most = of("vsetvlmax_e32m{}", lmul)()
    order = rvv.vxor(of("vid_v_u32m{}", lmul)(most), 1, most)
    for at, vl in strips(n, lmul):
        rvv.vse32(x + at, rvv.vrgather(of("vle32_v_f32m{}", lmul)(x + at, vl), order, vl), vl)


def copy_bytes(n, x, y, offset):
    for at in range(0, n, rvv.vsetvlmax_e8m2()):
        vl = rvv.vsetvl_e8m2(n - at)
        rvv.vse8(y + offset + at, rvv.vle8_v_u8m2(x + offset + at, vl), vl)


def in_global_memory(pointer):
    tensor = asc.GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def local(address, count, dtype=np.float32):
    return asc.LocalTensor(dtype, TPosition.VECCALC, address, count)


def hand_over(event):
    asc.SetFlag(event, 0)
    asc.WaitFlag(event, 0)


def exp_tiles(edges, x, y, tile, buffers, passes=1, drains=False, meets_every=0):
    """Block b takes the elements from edges[b] to edges[b + 1]."""
    x_gm, y_gm, pipe = in_global_memory(x), in_global_memory(y), asc.TPipe()
    inputs, outputs = asc.TQue(TPosition.VECIN, 1), asc.TQue(TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, buffers, tile * 4)
    pipe.InitBuffer(outputs, buffers, tile * 4)
    block = asc.GetBlockIdx()
    for number, start in enumerate(range(edges[block], edges[block + 1], tile), 1):
        x_tile = inputs.AllocTensor(np.float32)
        asc.DataCopy(x_tile, x_gm[start], tile)
        inputs.EnQue(x_tile)
        x_tile, y_tile = inputs.DeQue(np.float32), outputs.AllocTensor(np.float32)
        for _ in range(passes):
            asc.Exp(y_tile, x_tile, tile)
        outputs.EnQue(y_tile)
        inputs.FreeTensor(x_tile)
        y_tile = outputs.DeQue(np.float32)
        asc.DataCopy(y_gm[start], y_tile, tile)
        outputs.FreeTensor(y_tile)
        if drains:
            asc.PipeBarrier(asc.PIPE_ALL)
        if meets_every and number % meets_every == 0:
            asc.SyncAll()


def sum_tiles(n, x, ahead):
    """ReduceSum holds the scalar unit up until its result is there."""
    x_gm, pipe, inputs = in_global_memory(x), asc.TPipe(), asc.TQue(TPosition.VECIN, 2)
    pipe.InitBuffer(inputs, 2, 16384)
    result, work = local(64 << 10, 8), local(96 << 10, 4096)
    for start in range(0, n + ahead * 4096, 4096):
        if start < n:
            tile = inputs.AllocTensor(np.float32)
            asc.DataCopy(tile, x_gm[start], 4096)
            inputs.EnQue(tile)
        if start >= ahead * 4096:
            tile = inputs.DeQue(np.float32)
            asc.ReduceSum(result, tile, work, 4096)
            inputs.FreeTensor(tile)


def store_results(y, pitch):
    asc.Duplicate(local(0, 8), 1.0, 8)
    hand_over(HardEvent.V_MTE3)
    for step in range(8):
        asc.DataCopy(in_global_memory(y)[(step * asc.GetBlockNum() + asc.GetBlockIdx()) * pitch], local(0, 8), 8)


def add_in_place(second_at):
    first, second, result = local(0, 4096), local(second_at, 4096), local(128 << 10, 4096)
    asc.Duplicate(first, 1.0, 4096)
    asc.Duplicate(second, 1.0, 4096)
    for _ in range(20):
        asc.Add(result, first, second, 4096)


def load_rows(x, row):
    """The same 32 KiB each time, as rows of `row` bytes."""
    for _ in range(4):
        asc.DataCopy(local(0, 8192), in_global_memory(x), asc.DataCopyParams((32 << 10) // row, row // 32, 0, 0))
        asc.PipeBarrier(asc.PIPE_MTE2)


def load_from(x, first):
    for tile in range(64):
        asc.DataCopy(
            local(tile * 2048, 512), in_global_memory(x)[first + tile * 1024], asc.DataCopyParams(4, 16, 16, 0)
        )


def load_table(x, staggers):
    for step in range(16):
        tile = (step + asc.GetBlockIdx() * staggers) % 16
        asc.DataCopy(local(tile * 2048, 512), in_global_memory(x)[tile * 512], 512)


def double(n, by_element):
    tensor = local(0, n)
    asc.Duplicate(tensor, 1.0, n)
    if not by_element:
        return asc.Muls(tensor, tensor, 2.0, n)
    hand_over(HardEvent.V_S)
    for index in range(n):
        tensor.SetValue(index, tensor.GetValue(index) * 2)
    return None


def reset_masks(times):
    for _ in range(times):
        asc.ResetMask()
    asc.Duplicate(local(0, 4096), 1.0, 4096)


def square_rows(rows, at_once):
    tensor, result = local(0, rows * 64), local(64 << 10, rows * 64)
    asc.Duplicate(tensor, 1.0, rows * 64)
    for row in range(0, rows, at_once):
        asc.Muls(result[row * 64], tensor[row * 64], 2.0, at_once * 64)
        asc.Adds(result[row * 64], result[row * 64], 1.0, at_once * 64)


def exp_in_rows(n, x, row):
    """Each tile's copy waits for the scalar unit to send the calls of the tile before."""
    x_gm, pipe, queue, result = asc.GlobalTensor(np.float32), asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 1), asc.TBuf()
    x_gm.SetGlobalBuffer(x, n)
    pipe.InitBuffer(queue, 2, 4 * 2048)
    pipe.InitBuffer(result, 4 * 2048)
    for start in range(0, n, 2048):
        tile, out = queue.AllocTensor(np.float32), result.Get(np.float32)
        asc.DataCopy(tile, x_gm[start], 2048)
        queue.EnQue(tile)
        tile = queue.DeQue(np.float32)
        for at in range(0, 2048, row):
            asc.Exp(out[at], tile[at], row)
        queue.FreeTensor(tile)


def short_repeats(lanes):
    """Works on 1600 elements, `lanes` of them in each repeat."""
    tensor, result = local(0, 12800), local(64 << 10, 12800)
    asc.Duplicate(tensor, 1.0, 12800)
    for _ in range(20):
        asc.Exp(result, tensor, lanes, 1600 // lanes, asc.UnaryRepeatParams())
