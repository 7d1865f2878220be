"""Values that the vendor describes but prints no example of."""

import json
import runpy

import numpy as np
import pytest
from ascend_harness import in_buffer
from lanescope.isa import ascendc as ac


def result_of(body, dtype, size, *sources):
    dst = np.zeros(size, dtype)
    in_buffer(body, dst, *sources)
    return dst.tolist()


def test_vendor_cases_of_the_calls_that_exist(shared):
    folder = shared / "conformance" / "ascendc"
    case_fault = runpy.run_path(str(folder / "check.py"))["case_fault"]
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()]

    def applies(call):
        structs = [arg["struct"] for arg in call["args"] if isinstance(arg, dict) and "struct" in arg]
        return all(hasattr(ac, name) for name in (call["api"], *structs))

    faults = {case["id"]: case_fault(case) for case in cases if all(map(applies, case["calls"]))}
    assert len(faults) >= 220
    assert {name: fault for name, fault in faults.items() if fault} == {}


def test_shifts():
    src = np.array([0xAAAA, 0x4001, 0xFFFF], np.uint16)
    assert result_of(lambda d, s: ac.ShiftLeft(d, s, 1, 3), np.uint16, 3, src) == [0x5554, 0x8002, 0xFFFE]
    assert result_of(lambda d, s: ac.ShiftLeft(d, s, 1, 3), np.int16, 3, src.view(np.int16)) == [0xD554 - 65536, 2, -2]
    assert result_of(lambda d, s: ac.ShiftRight(d, s, 16, 3), np.int16, 3, src.view(np.int16)) == [-1, 0, -1]
    assert result_of(lambda d, s: ac.ShiftRight(d, s, 16, 3), np.uint16, 3, src) == [0, 0, 0]


def test_and_counts_16_bit_units_of_32_bit_tensors():
    ones = np.full(3, -1, np.int32)
    assert result_of(lambda d, s: ac.And(d, s, s, 3), np.int32, 3, ones) == [-1, 0xFFFF, 0]


@pytest.mark.parametrize(("saturate", "expected"), [(True, [127, -128, 2, 0]), (False, [44, -44, 2, 0])])
def test_cast_saturation_can_be_switched_off(saturate, expected):
    def body(dst, src):
        ac.SetSaturationFlag(ac.SaturationMode.CAST, saturate)
        assert ac.GetSaturationFlag(ac.SaturationMode.CAST) is saturate
        ac.Cast(dst, src, ac.RoundMode.CAST_NONE, 4)

    assert result_of(body, np.int8, 4, np.array([300, -300, 1.5, np.nan], np.float16)) == expected


def test_int4_packs_two_to_a_byte():
    src = np.resize(np.array([1, -2, 7.4, 100, -100, 0], np.float16), 300)
    packed, back = np.zeros(160, np.uint8), np.zeros(300, np.float16)

    def body(packed, back, src):
        nibbles = packed.ReinterpretCast(ac.int4b_t)
        assert nibbles.GetSize() == 320
        ac.Cast(nibbles, src, ac.RoundMode.CAST_RINT, 300)
        ac.Cast(back, nibbles, ac.RoundMode.CAST_NONE, 300)

    in_buffer(body, packed, back, src)
    assert packed[:3].tolist() == [0xE1, 0x77, 0x08]
    np.testing.assert_array_equal(back, np.clip(np.rint(src), -8, 7))


def test_cast_dequant_takes_each_lanes_setting_from_the_table():
    src, lane = np.arange(-20, 20, dtype=np.int16), np.arange(40) % 16

    def body(dst, src, table):
        ac.SetDeqScale(table, ac.VdeqInfo(list(range(16)), list(range(0, -16, -1)), [True] * 16))
        ac.CastDequant(dst, src, 40)

    expected = np.zeros(96, int)
    expected[np.arange(40) // 16 * 32 + 16 + lane] = np.clip(src * lane - lane, -128, 127)
    assert result_of(body, np.int8, 96, src, np.zeros(16, np.uint64)) == expected.tolist()


def test_select_without_a_mask_argument_reads_the_compare_mask():
    a, b = np.random.default_rng(0).normal(size=(2, 64)).astype(np.float32)
    strides = ac.BinaryRepeatParams()

    def by_bits(dst, a, b):
        ac.Compare(a, b, ac.CMPMODE.GT, 64, strides)
        ac.Select(ac.SELMODE.VSEL_CMPMASK_SPR, dst, a, b, 1, strides)

    def by_address(dst, a, b, bits, word):
        ac.Compare(bits, a, b, ac.CMPMODE.GT, 64)
        ac.Duplicate(word, bits.GetPhyAddr(), 8)
        ac.SetCmpMask(word)
        ac.Select(ac.SELMODE.VSEL_TENSOR_TENSOR_MODE, dst, a, b, 1, strides)

    def by_scalar(dst, a, bits, word):
        ac.CompareScalar(bits, a, 0.25, ac.CMPMODE.GT, 64)
        ac.Duplicate(word, 0.25, 8)
        ac.SetCmpMask(word)
        ac.Select(dst, bits, a, 1, strides)

    bits = np.zeros(8, np.uint8)
    assert result_of(by_bits, np.float32, 64, a, b) == np.maximum(a, b).tolist()
    assert result_of(by_address, np.float32, 64, a, b, bits, np.zeros(8, np.uint32)) == np.maximum(a, b).tolist()
    assert result_of(by_scalar, np.float32, 64, a, bits, np.zeros(8, np.float32)) == np.maximum(a, 0.25).tolist()
