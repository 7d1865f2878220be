"""Transposes and rearranging copies against element-by-element models."""

import itertools

import numpy as np
import pytest
from ascend_harness import error_of, global_tensor, in_buffer, local
from ascend_masks import same_bits
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

WORDS = (np.uint8, np.uint16, np.uint32)
KINDS = ac.TransposeType


def words(rng, size, dtype):
    return rng.integers(1, 1 << 16, size=size).astype(dtype)


def test_a_square_transposes_in_place():
    data = np.arange(256, dtype=np.int16)
    in_buffer(lambda x: ac.Transpose(x, x), data)
    assert data.tolist() == [16 * column + row for row in range(16) for column in range(16)]


@pytest.mark.parametrize("dtype", WORDS)
@pytest.mark.parametrize("channels", [0, 1, 3, 17])
def test_channels_move_last_and_back(dtype, channels):
    src = words(np.random.default_rng(channels), 2 * 17 * 32, dtype)
    last, back, used = np.zeros_like(src), np.zeros_like(src), 2 * channels * 32

    def body(src, last, back, work):
        ac.Transpose(last, src, work, ac.TransposeParamsExt(2, channels, 4, 8, KINDS.TRANSPOSE_NCHW2NHWC))
        ac.Transpose(back, last, work, ac.TransposeParamsExt(2, channels, 4, 8, KINDS.TRANSPOSE_NHWC2NCHW))

    in_buffer(body, src, last, back, np.zeros(35 * 1024, np.uint8), record="values")
    same_bits(last[:used], src[:used].reshape(2, channels, 4, 8).transpose(0, 2, 3, 1).ravel())
    same_bits(back[:used], src[:used])


@pytest.mark.parametrize("seed", range(54))
def test_sixteen_blocks(seed):
    rng, dtype, form = np.random.default_rng(seed), WORDS[seed % 3], seed // 3 % 3
    per_block = 32 // dtype(0).itemsize
    dst, src = words(rng, (2, 128 * per_block), dtype)
    to, of = (rng.permutation(48)[:16] * per_block for _ in range(2))
    params = ac.TransDataTo5HDParams(*(int(rng.integers(limit)) for limit in (2, 2, 4, 20, 20)))
    want = dst.copy()
    for step in [1] if params.repeatTimes == 1 else range(params.repeatTimes):
        for row, column in itertools.product(range(16), range(min(per_block, 16))):
            read = of[row] + column + 16 * (per_block == 32 and params.srcHighHalf)
            written = to[2 * column + row // 8] + row % 8 if per_block == 8 else to[column] + row
            written += 16 * (per_block == 32 and params.dstHighHalf)
            want[written + step * params.dstRepStride * per_block] = src[read + step * params.srcRepStride * per_block]

    def body(dst, src, table):
        lists = [dst[at] for at in to], [src[at] for at in of]
        addresses = [[tensor.GetPhyAddr() for tensor in each] for each in lists]
        for at, address in enumerate(itertools.chain(*addresses)):
            table.SetValue(at, address)
        ac.TransDataTo5HD(*(lists, (dtype, *addresses), (dtype, table, table[16]))[form], params)

    in_buffer(body, dst, src, np.zeros(32, np.uint64), record="values")
    same_bits(dst, want)


def copied_in(dst, src, *arguments):
    def kernel(dst_pointer, src_pointer):
        tensor = local(dst.dtype, 0, dst.size)
        ac.DataCopy(tensor, global_tensor(dst_pointer), dst.size)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.DataCopy(tensor, global_tensor(src_pointer), *arguments)
        return np.asarray(tensor)

    return Machine("ascend910b", record="values").run(kernel, dst, src).result


def copied_out(dst, src, *arguments):
    def kernel(dst_pointer, src_pointer):
        tensor = local(src.dtype, 0, src.size)
        ac.DataCopy(tensor, global_tensor(src_pointer), src.size)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.DataCopy(global_tensor(dst_pointer), tensor, *arguments)

    dst = dst.copy()
    Machine("ascend910b", record="values").run(kernel, dst, src)
    return dst


@pytest.mark.parametrize("seed", range(30))
def test_nd_to_nz(seed):
    rng = np.random.default_rng(seed)
    dst, src = words(rng, (2, 8192), WORDS[seed % 3])
    per_block, (matrices, rows, columns) = 32 // dst.itemsize, rng.integers([4, 6, 50]).tolist()
    src_matrix, src_row, dst_column, dst_row = rng.integers([0, 1, 10, 1], [300, 70, 14, 3]).tolist()
    want, dst_matrix = dst.copy(), 90 * per_block
    for m, r, c in itertools.product(range(matrices), range(rows), range(-(-columns // per_block) * per_block)):
        at = m * dst_matrix + (c // per_block * dst_column + r * dst_row) * per_block + c % per_block
        want[at] = src[m * src_matrix + r * src_row + c] if c < columns else 0
    params = ac.Nd2NzParams(matrices, rows, columns, src_matrix, src_row, dst_column, dst_row, dst_matrix)
    same_bits(copied_in(dst, src, params), want)


@pytest.mark.parametrize("seed", range(20))
def test_nz_to_nd(seed):
    rng = np.random.default_rng(seed)
    dst, src = words(rng, (2, 2048), WORDS[1 + seed % 2])
    matrices, rows, groups, src_matrix, src_column, dst_row = rng.integers([0, 1, 1, 1, 0, 48], [4, 6, 4, 3, 9, 70])
    want = dst.copy()
    for m, r, c in itertools.product(range(matrices), range(rows), range(16 * groups)):
        want[m * 401 + r * dst_row + c] = src[m * src_matrix * 256 + (c // 16 * src_column + r) * 16 + c % 16]
    params = ac.Nz2NdParamsFull(matrices, rows, 16 * groups, src_matrix, src_column, dst_row, 401)
    same_bits(copied_out(dst, src, params), want)


def random_slice(rng, counts, burst, per_block, unit):
    """SliceInfo for each dimension, and the elements that they name. Offsets within a row are multiples of `unit`."""
    infos, elements, pitch = [], [0], 1
    for number, count in enumerate(counts):
        piece, step = (1, 1) if number else (burst * per_block, unit)
        start, gap, spare = (step * rng.integers(3 if step > 1 or number else 9, size=3)).tolist()
        taken = [start + n * (piece + gap) + within for n in range(count) for within in range(piece)]
        infos.append(ac.SliceInfo(start, taken[-1], gap, 1 if number else burst, taken[-1] + 1 + spare))
        elements = [index * pitch + inner for index in taken for inner in elements]
        pitch *= infos[-1].shapeValue
    return infos, elements


@pytest.mark.parametrize("seed", range(24))
def test_slices(seed):
    rng = np.random.default_rng(seed)
    outer, inner = words(rng, (2, 32768), WORDS[seed % 3])
    per_block, burst, counts = 32 // inner.itemsize, int(rng.integers(1, 3)), rng.integers(1, 4, 1 + seed // 3 % 3)
    in_gm, gm_elements = random_slice(rng, counts, burst, per_block, 1)
    in_ub, ub_elements = random_slice(rng, counts, burst, per_block, per_block)
    want_inner, want_outer = inner.copy(), outer.copy()
    want_inner[ub_elements], want_outer[gm_elements] = outer[gm_elements], inner[ub_elements]
    same_bits(copied_in(inner, outer, in_ub, in_gm, len(counts)), want_inner)
    same_bits(copied_out(outer, inner, in_gm, in_ub, len(counts)), want_outer)


def test_a_slice_may_take_its_lengths_from_the_tensors():
    def kernel(pointer):
        dst, src = local(np.int32, 0, 16), global_tensor(pointer)
        dst.SetShapeInfo(ac.ShapeInfo(2, [8, 2]))
        src.SetShapeInfo(ac.ShapeInfo(2, [20, 3]))
        to, of = (
            [ac.SliceInfo(0, 7, 0, 1), ac.SliceInfo(0, 1, 0, 1)],
            [ac.SliceInfo(3, 10, 0, 1), ac.SliceInfo(0, 2, 1, 1)],
        )
        ac.DataCopy(dst, src, to, of, 2)
        return np.asarray(dst)

    data = np.arange(60, dtype=np.int32)
    same_bits(Machine("ascend910b").run(kernel, data).result, data.reshape(3, 20)[::2, 3:11].ravel())


def test_rearranging_copies_add_atomically():
    def kernel(out):
        ones = local(np.float32)
        ac.Duplicate(ones, 1, 256)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.SetAtomicAdd(np.float32)
        ac.DataCopy(global_tensor(out), ones, ac.Nz2NdParamsFull(1, 2, 16, 1, 2, 20, 1))
        ac.DisableDmaAtomic()

    out = np.full(40, 5, np.float32)
    Machine("ascend910b").run(kernel, out)
    assert out.tolist() == ([6] * 16 + [5] * 4) * 2


def half(address=0):
    return local(np.float16, address, 1024)


ROW, SHIFTED = [ac.SliceInfo(0, 15, 0, 1, 32)], [ac.SliceInfo(1, 16, 0, 1, 32)]
TO_LAST = ac.TransposeParamsExt(1, 2, 4, 4, KINDS.TRANSPOSE_NCHW2NHWC)


@pytest.mark.parametrize(
    ("code", "words", "kernel"),
    [
        ("unsupported", "16-bit", lambda _: ac.Transpose(local(np.float32), local(np.float32))),
        ("operand-overlap", "share", lambda _: ac.Transpose(half(32), half())),
        ("tensor-overrun", "sharedTmp", lambda _: ac.Transpose(half(4096), half(), local(np.uint8, 8192), TO_LAST)),
        ("bad-argument", "16 entries", lambda _: ac.TransDataTo5HD([half()], [half()], ac.TransDataTo5HDParams())),
        ("bad-argument", "multiple of 16", lambda gm: ac.DataCopy(gm, half(), ac.Nz2NdParamsFull(1, 1, 8))),
        ("out-of-bounds", "far more", lambda gm: ac.DataCopy(half(), gm, ac.Nd2NzParams(4095, 16384, 65535))),
        ("ub-alignment", "2 bytes", lambda gm: ac.DataCopy(half(), gm, SHIFTED, ROW)),
        ("bad-argument", "whole number", lambda gm: ac.DataCopy(half(), gm, ROW, [ac.SliceInfo(0, 16, 0, 1, 32)])),
        ("bad-argument", "differ", lambda gm: ac.DataCopy(half(), gm, ROW, [ac.SliceInfo(0, 31, 0, 1, 32)])),
        ("bad-argument", "dimValue", lambda gm: ac.DataCopy(half(), gm, ROW, ROW, 2)),
    ],
)
def test_misuse(code, words, kernel):
    finding = error_of(lambda pointer: kernel(global_tensor(pointer)), np.zeros(1024, np.float16))
    assert finding.code == code and words in finding.message
