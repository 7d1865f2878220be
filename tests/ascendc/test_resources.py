"""Pools, static tensors, tensor lists, shapes and the workspace."""

import numpy as np
import pytest
from ascend_harness import error_of, global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

VECIN, VECCALC = ac.TPosition.VECIN, ac.TPosition.VECCALC


def result_of(kernel, *args, chip="ascend910b"):
    run = Machine(chip).run(kernel, *args)
    assert not run.findings
    return run.result


def address_in(owner, size):
    buffer = ac.TBuf()
    owner.InitBuffer(buffer, size)
    return buffer.Get(np.uint8).GetPhyAddr()


def pool_of(size, buffers=4):
    pool = ac.TBufPool(VECCALC, buffers)
    ac.TPipe().InitBufPool(pool, size)
    return pool


def test_pools_nest_and_share():
    def kernel():
        pipe, (first, twin, inner) = ac.TPipe(), (ac.TBufPool(VECCALC) for _ in range(3))
        addresses = [address_in(pipe, 64)]
        pipe.InitBufPool(first, 1000)
        pipe.InitBufPool(twin, 512, first)
        addresses += [address_in(first, 32), address_in(twin, 1024)]
        first.InitBufPool(inner, 128)
        addresses += [address_in(inner, 32), address_in(first, 32)]
        rest = ac.LocalTensor(np.uint8)
        ac.PopStackBuffer(ac.TPosition.LCM, rest)
        first.Reset()
        return [*addresses, address_in(first, 32), rest.GetPhyAddr(), address_in(pipe, 32)]

    assert result_of(kernel) == [0, 64, 64, 96, 224, 64, 1088, 1088]


@pytest.mark.parametrize("init_again", [False, True])
def test_a_queue_outlives_its_pools_reset(init_again):
    def kernel(x):
        pool, queue, seen = pool_of(64), ac.TQue(VECIN, 1), []
        for stage in range(20):
            if init_again or not stage:
                pool.InitBuffer(queue, 2, 32)
            tensor = queue.AllocTensor(np.int32)
            ac.DataCopy(tensor, global_tensor(x)[8 * stage], 8)
            tensor.SetUserTag(stage)
            queue.EnQue(tensor)
            tensor = queue.DeQue(np.int32)
            seen.append((tensor.GetValue(0), tensor.GetUserTag(), tensor.GetPosition()))
            queue.FreeTensor(tensor)
            pool.Reset()
        return seen

    assert result_of(kernel, np.arange(160, dtype=np.int32)) == [(8 * n, n, VECIN) for n in range(20)]


def reallocated(use):
    pipe, queue = ac.TPipe(), ac.TQue(VECIN, 1)
    pipe.InitBuffer(queue, 1, 64)
    old = queue.AllocTensor(np.float32)
    queue.FreeTensor(old)
    use(old, queue.AllocTensor(np.float32))


def test_a_stale_tensor_is_caught_once_its_buffer_has_a_new_user():
    finding = error_of(reallocated, lambda old, new: (new.SetValue(0, 1), old[8].ReinterpretCast(np.int32)(0)))
    assert (finding.code, "now holds another tensor" in finding.message) == ("queue-misuse", True)
    result_of(reallocated, lambda old, new: old.SetValue(0, 1))


def test_the_allocator_lays_tensors_end_to_end():
    def kernel():
        allocator = ac.LocalMemAllocator(ac.Hardware.UB)
        tensors = allocator.Alloc(np.float16, 48), allocator.Alloc(VECIN, np.float32, 8)
        return [(each.GetPhyAddr(), each.GetSize()) for each in tensors], allocator.GetCurAddr()

    assert result_of(kernel) == ([(0, 48), (96, 8)], 128)


def test_tensor_lists():
    def kernel(inputs):
        tensors, desc = ac.ListTensorDesc(inputs), ac.TensorDesc(np.int32)
        tensors.GetDesc(desc, 1)
        whole = desc.GetDataObj()
        return tensors.GetSize(), tensors.GetDataPtr(np.int32, 0)[2], desc.GetIndex(), whole.GetSize(), whole(4)

    assert result_of(kernel, [np.arange(3, dtype=np.int32), np.arange(10, 15, dtype=np.int32)]) == (2, 2, 1, 5, 14)


def test_a_listed_tensor_has_the_shape_of_its_array():
    def kernel(inputs):
        desc = ac.TensorDesc(np.int32)
        ac.ListTensorDesc(inputs).GetDesc(desc, 0)
        return [desc.GetShape(axis) for axis in range(desc.GetDim())]

    assert result_of(kernel, [np.zeros((2, 5, 3), np.int32)]) == [2, 5, 3]


def test_a_shape_is_copied_into_its_tensor():
    def kernel():
        tensor, shape = local(np.float16), ac.ShapeInfo(2, [4, 16], 2, [4, 10], ac.DataFormat.ND)
        tensor.SetShapeInfo(shape)
        shape.shape[0] = 99
        return ac.GetShapeSize(tensor.GetShapeInfo()), tensor.GetShapeInfo().originalShape[1]

    assert result_of(kernel) == (64, 10)


@pytest.mark.parametrize(("dtype", "size"), [(np.float16, 5), (np.float32, 2040), (np.int32, 9001), (np.int16, 0)])
def test_init_output_fills_exactly_its_range(dtype, size):
    out = np.ones(size + 9, dtype)
    result_of(lambda out: ac.InitOutput(global_tensor(out)[3], size, 7), out)
    assert out.tolist() == [1] * 3 + [7] * size + [1] * 6


@pytest.mark.parametrize(("chip", "reserved"), [("ascend910b", 16 << 20), ("ascend310p", 2 << 20)])
def test_the_user_workspace_follows_the_systems(chip, reserved):
    workspace = np.zeros(reserved + 64, np.uint8)
    assert result_of(lambda w: ac.GetUserWorkspace(w) - ac.GetSysWorkSpacePtr(), workspace, chip=chip) == reserved


@pytest.mark.parametrize("reset", [ac.InitSocState, ac.TPipe])
def test_start_up_resets_the_mask_and_atomics(reset):
    def kernel(out):
        ac.SetAtomicAdd(np.int32)
        ac.SetMaskCount()
        ac.SetVectorMask(np.int32, 1)
        reset()
        tensor, event = local(np.int32), ac.TQueSync(ac.PIPE_V, ac.PIPE_MTE3)
        ac.Duplicate(tensor, 3, ac.MASK_PLACEHOLDER, 1, 1, 8, isSetMask=False)
        event.SetFlag(0)
        event.WaitFlag(0)
        ac.DataCopy(global_tensor(out), tensor, 64)

    out = np.ones(64, np.int32)
    result_of(kernel, out)
    assert (out == 3).all()


def unaligned_allocator(_):
    allocator = ac.LocalMemAllocator()
    allocator.Alloc(np.float32, 3)
    allocator.Alloc(np.float32, 8)


def pool_after_reset(_):
    pool = pool_of(64)
    ac.GetTPipePtr().Reset()
    address_in(pool, 32)


@pytest.mark.parametrize(
    ("kernel", "code", "words"),
    [
        (lambda x: address_in(pool_of(64), 65), "ub-capacity", "pool `pool` has 64"),
        (lambda x: pool_of(1 << 20), "ub-capacity", "needs 1048576 bytes"),
        (lambda x: pool_of(256, 2).InitBuffer(ac.TQue(VECIN, 1), 3, 32), "ub-capacity", "at most 2 buffers"),
        (lambda x: (pool := pool_of(64)).InitBufPool(ac.TBufPool(VECCALC), 96, pool), "ub-capacity", "shares has 64"),
        (pool_after_reset, "bad-argument", "no memory"),
        (unaligned_allocator, "ub-alignment", "byte 12"),
        (lambda x: ac.LocalMemAllocator(ac.Hardware.L1), "unsupported", "cube"),
        (lambda x: (ac.LocalMemAllocator(), ac.LocalMemAllocator()), "bad-argument", "one already"),
        (lambda x: ac.ListTensorDesc(x), "bad-argument", "no pointer table"),
        (lambda x: ac.GetUserWorkspace(x), "out-of-bounds", "the system's"),
        (lambda x: ac.InitOutput(global_tensor(x), 9, 0), "out-of-bounds", "InitOutput writes 1 element past"),
        (lambda x: local(np.float16).GetShapeInfo(), "unset-size", "no shape"),
        (lambda x: ac.ShapeInfo(3, [1, 2]), "bad-argument", "lists 2"),
        (lambda x: ac.Mmad(), "unsupported", "cube unit"),
        (lambda x: ac.MicroAPI.RegTensor, "unsupported", "950"),
    ],
)
def test_misuse(kernel, code, words):
    finding = error_of(kernel, np.zeros(8, np.int32))
    assert finding.code == code
    assert words in finding.message
