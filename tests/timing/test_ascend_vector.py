"""Expected cycles are from the vendor's guide to bank conflicts and its measured examples."""

import random
import re

import numpy as np
import pytest
from ascend_accounts import accounted
from ascend_harness import local
from lanescope.emulator import Machine
from lanescope.emulator.chips import load_chip
from lanescope.isa import ascendc as ac

REPEATS = 64


def last_event(kernel, *args, chip="ascend910b", **options):
    *_, event = accounted(Machine(chip, **options).run(kernel, *args))
    return event


def add(x_at, y_at, z_at, x_strides=(1, 8)):
    x = ac.LocalTensor(np.float32, ac.TPosition.VECCALC, x_at, 4096)
    y = ac.LocalTensor(np.float32, ac.TPosition.VECCALC, y_at, 4096)
    z = ac.LocalTensor(np.float32, ac.TPosition.VECCALC, z_at, 4096)
    ac.Add(z, x, y, 64, REPEATS, ac.BinaryRepeatParams(1, x_strides[0], 1, 8, x_strides[1], 8))


def strided_copy(dst_stride, src_stride):
    source = ac.LocalTensor(np.float16, ac.TPosition.VECCALC, 0, 16384)
    result = ac.LocalTensor(np.float16, ac.TPosition.VECCALC, 0x10000, 16384)
    ac.Adds(result, source, 0, 128, 8, ac.UnaryRepeatParams(dst_stride, src_stride, 1, 1))


@pytest.mark.parametrize(
    ("layout", "cycles"),
    [
        ((0, 0x10100, 0x20000), 86),
        ((0, 0x4000, 0x10000), 150),
        ((0, 0x10100, 0x4000), 86),
        ((0, 0x10100, 0x4020), 135),
        ((0, 0x10100, 0x10100), 86),
        ((0, 0x10100, 0x10100, (0, 8)), 86),
    ],
)
def test_an_add_takes_its_measured_cycles(layout, cycles):
    event = last_event(add, *layout)
    assert event.end - event.start == cycles
    assert dict(event.account.stalls).get("bank-conflict", 0) == cycles - 86
    assert bool(event.account.advice) == (cycles > 86)


@pytest.mark.parametrize(("stride", "cycles"), [(1, 1), (8, 4), (16, 8), (17, 1)])
@pytest.mark.parametrize("is_written", [False, True])
def test_one_operands_blocks_conflict_with_each_other(stride, cycles, is_written):
    strides = (stride, 1) if is_written else (1, stride)
    account = last_event(strided_copy, *strides, strict=False).account
    assert account.busy == 8 * cycles
    wanted = f"pad the rows of `{'result' if is_written else 'source'}` by 32 bytes, for a block stride of {stride + 1}"
    assert account.advice == (wanted if cycles > 1 else "")


def test_following_the_advice_removes_the_conflict():
    rng, cured = random.Random(0), 0
    for _ in range(60):
        starts = rng.sample(range(0, 0x28000, 0x5000), 3)
        layout = dict(zip("xyz", (start + 32 * rng.randrange(16) for start in starts), strict=True))
        before = last_event(add, *layout.values()).account
        if not before.advice:
            continue
        verb, name, amount = re.match(r"(move|place) `(\w)` (?:by|at byte) (\d+)", before.advice).groups()
        layout[name] = int(amount) + layout[name] * (verb == "move")
        after = last_event(add, *layout.values(), strict=False).account
        assert after.busy - REPEATS <= (before.busy - REPEATS) / 2, (layout, before.advice)
        cured += after.busy == REPEATS
    assert cured > 20


def test_advice_tells_two_parts_of_one_tensor_apart():
    def kernel():
        both = ac.LocalTensor(np.float32, ac.TPosition.VECCALC, 0, 8192)
        ac.Add(local(np.float32, 0x10000, 4096), both, both[4096], 4096)

    assert last_event(kernel).account.advice == "move the src1 part of `both` by 256 bytes"


def test_a_transpose_of_rows_512_bytes_apart_conflicts():
    def kernel(pitch):
        source, result = local(np.float16, 0, 8192), local(np.float16, 0x10000, 8192)
        lists = [result[16 * row] for row in range(16)], [source[pitch * row] for row in range(16)]
        ac.TransDataTo5HD(*lists, ac.TransDataTo5HDParams(False, False, 16, 16, 1))

    assert [last_event(kernel, pitch).account.busy for pitch in (256, 272)] == [16 * 16, 16 * 2]


@pytest.mark.parametrize(
    ("second", "waits"), [("independent", False), ("reads", True), ("overwrites", True), ("overwrites source", True)]
)
@pytest.mark.parametrize("auto_sync", [True, False])
def test_only_a_dependent_instruction_waits_for_the_one_before(second, waits, auto_sync):
    def kernel():
        a, b, c, d = (local(np.float32, 0x4000 * number, 1024) for number in range(4))
        dst, src = {"independent": (d, a), "reads": (d, b), "overwrites": (b, c), "overwrites source": (a, c)}[second]
        ac.Abs(b, a, 64, 16, ac.UnaryRepeatParams())
        ac.Abs(dst, src, 64, 16, ac.UnaryRepeatParams())

    first, then = accounted(Machine("ascend910b", auto_sync=auto_sync, strict=False).run(kernel))
    assert then.start == (first.end if waits and auto_sync else first.start + 16)
    assert ("dependency" in dict(then.account.stalls)) == (waits and auto_sync)


def test_an_account_counts_lanes_and_operations():
    def kernel(call):
        call(*(local(np.float16, 0x4000 * number + 256 * (number == 1), 300) for number in range(3)), 300)

    plain, fused = (last_event(kernel, call).account for call in (ac.Add, ac.MulAddDst))
    assert (plain.lanes, plain.lane_slots, plain.operations, fused.operations) == (300, 384, 300, 600)
    assert last_event(lambda: ac.Duplicate(local(np.float16), 0, 200)).account.operations == 0


def test_peaks_follow_the_cores_and_say_when_nothing_was_measured():
    measured, borrowed = (load_chip(name) for name in ("ascend910b", "ascend310p"))
    assert [measured.peaks(None, cores).operations for cores in (1, 48)] == [64, 48 * 64]
    assert not measured.peaks(None, 1).caveat and "no measurements" in borrowed.peaks(None, 1).caveat
