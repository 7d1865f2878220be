"""The kernels that the published recipes describe."""

import numpy as np
from ascend_parts import hand_over, in_memory, local
from lanescope.isa import ascendc as ac

EVENT = ac.HardEvent


def own_rows(rows):
    """This block's first row and its number of rows. The first blocks take the remainder."""
    each, rest = divmod(rows, ac.GetBlockNum())
    block = ac.GetBlockIdx()
    return block * each + min(block, rest), each + (block < rest)


def add(x, y, z, shape, tile, layouts, bypassed, is_scalar):
    x, y, z = in_memory(x, "x" in bypassed), in_memory(y, "y" in bypassed), in_memory(z)
    sets = [[local(np.float16, layout[name], tile) for name in "xyz"] for layout in layouts]
    first, count = (each * shape[1] for each in own_rows(shape[0]))
    returns = [(event, number) for number in range(len(sets)) for event in (EVENT.V_MTE2, EVENT.MTE3_V)]
    for flag in returns:
        ac.SetFlag(*flag)
    for step, start in enumerate(range(first, first + count, tile)):
        number, size = step % len(sets), min(tile, first + count - start)
        a, b, total = sets[number]
        ac.WaitFlag(EVENT.V_MTE2, number)
        ac.DataCopy(a, x[start], size)
        ac.DataCopy(b, y[start], size)
        hand_over(EVENT.MTE2_V, number)
        ac.WaitFlag(EVENT.MTE3_V, number)
        if is_scalar:
            for index in range(size):
                total.SetValue(index, np.float32(a.GetValue(index)) + np.float32(b.GetValue(index)))
        else:
            ac.Add(total, a, b, size)
        ac.SetFlag(EVENT.V_MTE2, number)
        hand_over(EVENT.V_MTE3, number)
        ac.DataCopy(z[start], total, size)
        ac.SetFlag(EVENT.MTE3_V, number)
    for flag in returns:
        ac.WaitFlag(*flag)


def load_band(source, buffer, row, tile, width, columns):
    for column in columns:
        size = min(tile[1], width - column)
        shape = ac.DataCopyExtParams(tile[0], 2 * size, 2 * (width - size), 0, 0)
        ac.DataCopyPad(buffer, source[row * width + column], shape, ac.DataCopyPadExtParams(False, 0, 0, 0))


def load_own_rows(x, shape, tile, slices):
    """With several slices of the columns, each is read that many times before the next."""
    source, buffer = in_memory(x), local(np.float16, 0, tile[0] * tile[1])
    (first, count), width = own_rows(shape[0]), shape[1]
    for start in np.repeat(range(0, width, width // slices), slices).tolist():
        for row in range(first, first + count, tile[0]):
            load_band(source, buffer, row, tile, width, range(start, start + width // slices, tile[1]))


def load_everything(x, shape, tile, is_staggered, shrunk_by):
    """Each block reads the matrix in bands, and stops after the first `1 / shrunk_by` of them."""
    source, buffer = in_memory(x, bypasses_l2=True), local(np.float16, 0, tile[0] * tile[1])
    bands, first = shape[0] // tile[0], ac.GetBlockIdx() * is_staggered
    for band in range(first, first + bands // shrunk_by):
        load_band(source, buffer, band % bands * tile[0], tile, shape[1], range(0, shape[1], tile[1]))


def stream(x, z, tile, tiles):
    x, z, buffer = in_memory(x), in_memory(z), local(np.float16, 0, tile)
    for start in range(0, tiles * tile, tile):
        ac.DataCopy(buffer, x[start], tile)
        ac.PipeBarrier(ac.PIPE_MTE2)
        ac.DataCopy(z[start], buffer, tile)
        ac.PipeBarrier(ac.PIPE_MTE3)


def small(x, y, z, call, size, times):
    pipe, queues = ac.TPipe(), [ac.TQue(ac.TPosition[name], 1) for name in ("VECIN", "VECIN", "VECOUT")]
    for queue in queues:
        pipe.InitBuffer(queue, 1, 2 * size)
    for queue, pointer in zip(queues, (x, y), strict=False):
        tensor = queue.AllocTensor(np.float16)
        ac.DataCopy(tensor, in_memory(pointer), size)
        queue.EnQue(tensor)
    a, b, result = queues[0].DeQue(np.float16), queues[1].DeQue(np.float16), queues[2].AllocTensor(np.float16)
    for _ in range(times):
        call(result, a, b, size)
    queues[2].EnQue(result)
    ac.DataCopy(in_memory(z), queues[2].DeQue(np.float16), size)
    for queue, tensor in zip(queues, (a, b, result), strict=True):
        queue.FreeTensor(tensor)


def ticks(body):
    ac.PipeBarrier(ac.PIPE_ALL)
    start = ac.GetSystemCycle()
    body()
    ac.PipeBarrier(ac.PIPE_ALL)
    return ac.GetSystemCycle() - start


def add_in_buffer(layout):
    dst, src0, src1 = (local(np.float32, layout[name], 4096) for name in ("dst", "src0", "src1"))
    return ticks(lambda: [ac.Add(dst, src0, src1, 64, 64, ac.BinaryRepeatParams()) for _ in range(1000)])


def sum_in_rounds(size, rounds, times):
    """`rounds` names each step: "half" adds two halves, and "block" and "repeat" sum each of those."""
    source, result = local(np.float32, 0, size), local(np.float32, 4 * size, size // 2 + 8)

    def once():
        held, count = source, size
        ac.SetMaskCount()
        for kind in rounds:
            left = {"half": -(-count // 16) * 8, "block": -(-count // 8), "repeat": -(-count // 64)}[kind]
            ac.SetVectorMask(np.float32, 0, count - left if kind == "half" else count)
            if kind == "half":
                ac.Add(result, held, held[left], 0, 1, ac.BinaryRepeatParams(), isSetMask=False)
            else:
                call = ac.ReduceDataBlock if kind == "block" else ac.ReduceRepeat
                call(ac.ReduceType.SUM, result, held, 0, 1, 1, 1, 8, isSetMask=False)
            ac.PipeBarrier(ac.PIPE_V)
            held, count = result, left
        ac.SetMaskNorm()
        ac.ResetMask()

    return ticks(lambda: [once() for _ in range(times)])
