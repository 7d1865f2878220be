"""Small kernels that between them use every picture of the page."""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv


def record(kernel, *args, chip="rvv", blocks=1, **options):
    return Machine(chip, record="values", strict=False, **options).run(kernel, *args, blocks=blocks)


def leaky_relu(n, slope, x):
    while n:
        vl = rvv.vsetvl_e32m2(n)
        vx = rvv.vle32_v_f32m2(x, vl)
        negative = rvv.vmflt_vf_f32m2_b16(vx, 0.0, vl)
        scaled = rvv.vfmul_vf_f32m2_mu(negative, vx, vx, slope, vl)
        rvv.vse32_v_f32m2(x, scaled, vl)
        x, n = x + vl, n - vl


def add(n, x, y, z):
    while n:
        vl = rvv.vsetvl_e32m4(n)
        vx = rvv.vle32_v_f32m4(x, vl)
        vy = rvv.vle32_v_f32m4(y, vl)
        rvv.vse32_v_f32m4(z, rvv.vfadd(vx, vy, vl), vl)
        x, y, z, n = x + vl, y + vl, z + vl, n - vl


def shuffle(x, order, out):
    vl = rvv.vsetvl_e32m2(8)
    values = rvv.vlse32_v_i32m2(x, 8, vl)
    index = rvv.vle32_v_u32m2(order, vl)
    picked = rvv.vrgather_vv_i32m2(values, index, vl)
    total = rvv.vredsum(picked, rvv.vmv_s_x_i32m1(0, 1), 6)
    pairs = rvv.vlseg2e32_v_i32m2x2(x, 6)
    rvv.vsuxei32(out, rvv.vsll(index, 2, vl), picked, vl)
    rvv.vssseg2e32(x, 12, pairs, 5)
    out[0] = 99
    return rvv.vmv_x(total)


def overrun(n, x):
    vl = rvv.vsetvlmax_e32m1()
    for i in range(0, n, vl):
        vx = rvv.vle32_v_i32m1(x + i, vl)
        rvv.vse32_v_i32m1(x + i, rvv.vadd(vx, vx, vl), vl)


def strided_repeats(x, z):
    x_gm, z_gm = asc.GlobalTensor(np.float16), asc.GlobalTensor(np.float16)
    x_gm.SetGlobalBuffer(x, 1024)
    z_gm.SetGlobalBuffer(z, 512)
    pipe = asc.TPipe()
    x_queue, z_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, 1, 2048)
    pipe.InitBuffer(z_queue, 1, 1024)
    tile = x_queue.AllocTensor(np.float16)
    asc.DataCopy(tile, x_gm, 1024)
    x_queue.EnQue(tile)
    tile, out = x_queue.DeQue(np.float16), z_queue.AllocTensor(np.float16)
    asc.Duplicate(out, 0, 512)
    asc.Add(out, tile, tile[16], 104, 3, asc.BinaryRepeatParams(1, 2, 1, 10, 16, 0))
    asc.WholeReduceSum(out[496], tile, 8, 4, 1, 1, 8)
    z_queue.EnQue(out)
    out = z_queue.DeQue(np.float16)
    asc.DataCopy(z_gm, out, 512)
    x_queue.FreeTensor(tile)
    z_queue.FreeTensor(out)


def tiled_double(x, z, tile, tiles):
    start = asc.GetBlockIdx() * tiles * tile
    x_gm, z_gm = asc.GlobalTensor(np.float16), asc.GlobalTensor(np.float16)
    x_gm.SetGlobalBuffer(x + start, tiles * tile)
    z_gm.SetGlobalBuffer(z + start, tiles * tile)
    pipe = asc.TPipe()
    x_queue, z_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, 2, 2 * tile)
    pipe.InitBuffer(z_queue, 2, 2 * tile)
    for offset in range(0, tiles * tile, tile):
        x_tile = x_queue.AllocTensor(np.float16)
        asc.DataCopy(x_tile, x_gm[offset], tile)
        x_queue.EnQue(x_tile)
        x_tile, z_tile = x_queue.DeQue(np.float16), z_queue.AllocTensor(np.float16)
        asc.Add(z_tile, x_tile, x_tile, tile)
        z_queue.EnQue(z_tile)
        x_queue.FreeTensor(x_tile)
        z_tile = z_queue.DeQue(np.float16)
        asc.DataCopy(z_gm[offset], z_tile, tile)
        z_queue.FreeTensor(z_tile)


def gather(x, offsets, z):
    x_gm, offsets_gm, z_gm = asc.GlobalTensor(np.float32), asc.GlobalTensor(np.uint32), asc.GlobalTensor(np.float32)
    for tensor, array in [(x_gm, x), (offsets_gm, offsets), (z_gm, z)]:
        tensor.SetGlobalBuffer(array, 8)
    values = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 8)
    where = asc.LocalTensor(np.uint32, asc.TPosition.VECCALC, 32, 8)
    picked = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 64, 8)
    asc.DataCopy(values, x_gm, 8)
    asc.DataCopy(where, offsets_gm, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Gather(picked, values, where, 0, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(z_gm, picked, 8)


def largest(x):
    """It reads a whole repeat and then the rest, and writes a work buffer and a register besides its result."""
    x_gm = asc.GlobalTensor(np.float32)
    x_gm.SetGlobalBuffer(x, 104)
    pipe, values, work, out = asc.TPipe(), *(asc.TBuf(asc.TPosition.VECCALC) for _ in range(3))
    pipe.InitBuffer(values, 512)
    pipe.InitBuffer(work, 512)
    pipe.InitBuffer(out, 32)
    asc.DataCopy(values.Get(np.float32), x_gm, 104)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.ReduceMax(out.Get(np.float32), values.Get(np.float32), work.Get(np.float32), 104)
