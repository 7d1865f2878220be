"""Gathers, scatters and fills against element-by-element models."""

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, lane_index, local
from ascend_masks import lanes_left_in_register, random_masking, same_bits
from lanescope.isa import ascendc as ac

WORDS = (np.uint16, np.uint32)
CHIPS = ("ascend910b", "ascend310p")


def words(rng, size, dtype):
    return rng.integers(1 << 16, size=size).astype(dtype)


@pytest.mark.parametrize("seed", range(80))
def test_gather_and_scatter(seed):
    rng, dtype, scatters = np.random.default_rng(seed), WORDS[seed % 2], seed % 4 > 1
    spread, packed = words(rng, 1024, dtype), words(rng, 1024, dtype)
    size, base = spread.itemsize, int(rng.integers(9))
    lanes, indices = 256 // size, rng.permutation(1000)
    masking, stride = random_masking(rng, lanes, ("length", "bits", "counter")), int(rng.integers(12))
    active, arguments = masking.active, (masking.mask, masking.repeats, stride)
    if seed % 3 == 0:
        count = int(rng.integers(700))
        active, arguments, stride = [divmod(each, lanes) for each in range(count)], (count,), 8
    dst, src = (spread, packed) if scatters else (packed, spread)
    want = dst.copy()
    for repeat, lane in active:
        ends = lane_index(repeat, lane, size, 1, stride), base + indices[repeat * lanes + lane]
        want[ends[scatters]] = src[ends[not scatters]]

    def body(dst, src, offsets):
        if seed % 3:
            masking.prepare()
        (ac.Scatter if scatters else ac.Gather)(dst, src, offsets, base * size, *arguments)

    in_buffer(body, dst, src, (indices * size).astype(np.uint32), chip=CHIPS[scatters], record="values")
    same_bits(dst, want)


@pytest.mark.parametrize("seed", range(40))
def test_blocks_gathered_and_broadcast(seed):
    rng, dtype, gathers = np.random.default_rng(seed), WORDS[seed % 2], seed % 4 > 1
    dst, src, blocks = words(rng, 2048, dtype), words(rng, 512, dtype), rng.integers(32, size=40)
    repeats, block_stride, repeat_stride = (
        int(rng.integers(6)),
        int(rng.integers(not gathers, 4)),
        int(rng.integers(20)),
    )
    want, per_block = dst.copy(), 32 // dst.itemsize
    for repeat in range(repeats):
        for lane in range(8 * per_block):
            number = repeat * 8 + lane // per_block
            value = src[blocks[number] * per_block + lane % per_block] if gathers else src[number]
            want[lane_index(repeat, lane, dst.itemsize, block_stride or 1, repeat_stride)] = value

    def body(dst, src, offsets, spare):
        ac.SetVectorMask(dtype, 3)
        if gathers:
            ac.Gatherb(dst, src, offsets, repeats, ac.GatherRepeatParams(block_stride, repeat_stride))
        else:
            ac.Brcb(dst, src, repeats, ac.BrcbRepeatParams(block_stride, repeat_stride))
        return lanes_left_in_register(spare)

    run = in_buffer(body, dst, src, (blocks * 32).astype(np.uint32), np.zeros(128, np.int16), record="values")
    same_bits(dst, want)
    assert run.result == 128


@pytest.mark.parametrize("seed", range(120))
def test_gather_mask(seed):
    rng, dtype, chip = np.random.default_rng(seed), WORDS[seed % 2], CHIPS[seed % 3 == 0]
    dst, src, bits = words(rng, 1280, dtype), words(rng, 2048, dtype), rng.integers(256, size=512).astype(np.uint8)
    lanes, pattern, counted = 256 // src.itemsize, int(rng.integers(8 if chip == CHIPS[0] else 7)), seed % 5 > 1
    params = ac.GatherMaskParams(*(int(rng.integers(limit)) for limit in (3, 5, 12, 3)))
    mask = int(rng.integers(1, 300))
    if counted and chip == "ascend310p":
        candidates = [divmod(each, lanes) for each in range(mask)]
    else:
        candidates = [(r, lane) for r in range(params.repeatTimes) for lane in range(mask if counted else lanes)]

    def is_chosen(repeat, lane):
        if pattern:
            return (0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF)[pattern - 1] >> lane % 8 & 1
        return bits[repeat * params.src1RepeatStride * 32 + lane // 8] >> lane % 8 & 1

    strides = params.src0BlockStride, params.src0RepeatStride
    kept = [src[lane_index(*each, src.itemsize, *strides)] for each in candidates if is_chosen(*each)]
    want = np.array([*kept, *dst[len(kept) :]], dtype)

    def body(dst, src, bits, spare):
        ac.SetMaskCount()
        count = ac.GatherMask(dst, src, pattern or bits, counted, mask, params)
        return count, lanes_left_in_register(spare)

    run = in_buffer(body, dst, src, bits.view(dtype), np.zeros(128, np.int16), chip=chip, record="values")
    same_bits(dst, want)
    assert run.result == (len(kept), mask.bit_count())


@pytest.mark.parametrize("seed", range(40))
def test_indices_by_mask(seed):
    rng, dtype = np.random.default_rng(seed), (np.int16, np.int32, np.float16, np.float32)[seed % 4]
    dst, first = np.zeros(2048, dtype), int(rng.integers(-99, 99))
    lanes, strides = 256 // dst.itemsize, (int(rng.integers(1, 3)), int(rng.integers(16, 20)))
    masking, want = random_masking(rng, lanes, ("length", "bits")), dst.copy()
    for repeat, lane in masking.active:
        want[lane_index(repeat, lane, dst.itemsize, *strides)] = first + repeat * lanes + lane
    in_buffer(lambda dst: ac.CreateVecIndex(dst, first, masking.mask, masking.repeats, *strides), dst, record="values")
    same_bits(dst, want)


@pytest.mark.parametrize("count", [0, 5, 16, 100, 128, 5001])
def test_half_indices_round_at_every_addition(count):
    want = []
    for at in range(count):
        step = 128 if at >= 128 else 16
        want.append(np.float16(2000 + at) if at < 16 else want[at - step] + np.float16(step))
    dst = np.zeros(5008, np.float16)
    in_buffer(lambda dst: ac.CreateVecIndex(dst, 2000, count), dst)
    assert dst.tolist() == want + [0] * (dst.size - count)


def gather_with(offset, dst_address=4096, count=8):
    table = local(np.uint32, 8192)
    ac.Duplicate(table, offset, 64)
    ac.Gather(local(np.float32, dst_address), local(np.float32), table, 0, count)


def brcb(dst_address, block_stride):
    ac.Brcb(local(np.float32, dst_address), local(np.float32), 1, ac.BrcbRepeatParams(block_stride, 8))


@pytest.mark.parametrize(
    ("code", "words", "kernel"),
    [
        ("ub-alignment", "holds 3", lambda: gather_with(3)),
        ("tensor-overrun", "src", lambda: gather_with(1024)),
        ("out-of-bounds", "src", lambda: gather_with(2**32 - 4)),
        ("operand-overlap", "share", lambda: gather_with(4, dst_address=0)),
        ("repeat-range", "256", lambda: gather_with(0, count=16384)),
        ("operand-overlap", "share", lambda: brcb(0, 1)),
        ("bad-argument", "block stride", lambda: brcb(4096, 0)),
        ("unsupported", "does not have", lambda: ac.Scatter(*[local(np.uint32)] * 3, 0, 8)),
        ("bad-argument", "uint16", lambda: ac.GatherMask(*[local(np.float16)] * 3, False, 0, ac.GatherMaskParams())),
        ("out-of-bounds", "count", lambda: ac.CreateVecIndex(local(np.int32), 0, 2**32 - 1)),
    ],
)
def test_misuse(code, words, kernel):
    finding = error_of(kernel)
    assert finding.code == code and words in finding.message


def test_scatter_warns_of_equal_offsets():
    arrays = np.zeros((3, 8), np.uint32)
    run = in_buffer(lambda *tensors: ac.Scatter(*tensors, 0, 8), *arrays, chip="ascend310p")
    assert [finding.code for finding in run.findings] == ["colliding-lanes"]
