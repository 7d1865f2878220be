"""Runs AscendC calls on arrays that have been placed in the unified buffer."""

import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine
from lanescope.isa import ascendc as ac


def global_tensor(pointer, size=None):
    tensor = ac.GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer, size)
    return tensor


def local(dtype, address=0, count=256):
    return ac.LocalTensor(dtype, ac.TPosition.VECCALC, address, count)


def in_buffer(body, *arrays, chip="ascend910b", **options):
    """Call `body` with a local tensor for each array, laid end to end in whole blocks, and update the arrays."""

    def kernel(*pointers):
        tensors, address = [], 0
        for array, pointer in zip(padded, pointers, strict=True):
            tensors.append(local(array.dtype, address, array.size))
            ac.DataCopy(tensors[-1], global_tensor(pointer), array.size)
            address += array.nbytes
        ac.PipeBarrier(ac.PIPE_ALL)
        result = body(*tensors)
        ac.PipeBarrier(ac.PIPE_ALL)
        for array, tensor in zip(arrays, tensors, strict=True):
            array[:] = np.asarray(tensor)[: array.size]
        return result

    padded = [np.concatenate([array, np.zeros(-array.nbytes % 32 // array.itemsize, array.dtype)]) for array in arrays]
    return Machine(chip, **options).run(kernel, *padded)


def error_of(kernel, *args, chip="ascend910b", blocks=1):
    """The finding that stops a strict machine."""
    with pytest.raises(KernelError) as caught:
        Machine(chip).run(kernel, *args, blocks=blocks)
    return caught.value.run.findings[-1]


def lane_index(repeat, lane, itemsize, block_stride, repeat_stride):
    """Where the manual puts one lane of a vector operand, in elements."""
    per_block = 32 // itemsize
    return (repeat * repeat_stride + lane // per_block * block_stride) * per_block + lane % per_block


def queued_add(x, y, z, size, tile, buffers):
    """The textbook kernel. Each block takes every `GetBlockNum()`th tile."""
    x, y, z = map(global_tensor, (x, y, z))
    pipe = ac.TPipe()
    in_x, in_y, out = ac.TQue(ac.TPosition.VECIN, 1), ac.TQue(ac.TPosition.VECIN, 1), ac.TQue(ac.TPosition.VECOUT, 1)
    pipe.InitBuffer(in_x, buffers, tile * x.dtype.itemsize)
    pipe.InitBuffer(in_y, buffers, tile * x.dtype.itemsize)
    pipe.InitBuffer(out, buffers, tile * x.dtype.itemsize)
    for start in range(ac.GetBlockIdx() * tile, size, ac.GetBlockNum() * tile):
        for queue, source in ((in_x, x), (in_y, y)):
            tensor = queue.AllocTensor(x.dtype)
            ac.DataCopy(tensor, source[start], tile)
            queue.EnQue(tensor)
        a, b, total = in_x.DeQue(x.dtype), in_y.DeQue(x.dtype), out.AllocTensor(x.dtype)
        ac.Add(total, a, b, tile)
        out.EnQue(total)
        in_x.FreeTensor(a)
        in_y.FreeTensor(b)
        total = out.DeQue(x.dtype)
        ac.DataCopy(z[start], total, tile)
        out.FreeTensor(total)
