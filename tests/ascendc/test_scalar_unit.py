"""Scalar calls, the clock and printing."""

import ml_dtypes
import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

MODE = ac.RoundMode


def result_of(kernel):
    return Machine("ascend910b").run(kernel).result


def test_bit_counts_agree_with_the_binary_digits():
    random = np.random.default_rng(0)
    words = [0, 1, 1 << 63, *(int(random.integers(1 << 63)) >> shift << shift // 2 for shift in range(64))]

    def kernel():
        for word in [*words, *(~each % (1 << 64) for each in words)]:
            digits = f"{word:064b}"
            for bit in (0, 1):
                assert ac.ScalarGetCountOfValue(bit, word) == digits.count(str(bit))
                assert ac.GetSFFValue(bit, word) == digits[::-1].find(str(bit))
            assert ac.CountLeadingZero(word) == 64 - len(digits.lstrip("0"))
            assert ac.CountBitsCntSameAsSignBit(word) == digits[1:].find("1" if digits[0] == "0" else "0")

    result_of(kernel)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: ac.Cast(np.float32, np.int32, MODE.CAST_RINT, 2.5), 2),
        (lambda: ac.ScalarCast(np.float32, np.int32, MODE.CAST_ROUND, -2.5), -3),
        (lambda: ac.ScalarCast(np.float32, np.int32, MODE.CAST_FLOOR, -0.1), -1),
        (lambda: ac.ScalarCast(np.float32, np.int32, MODE.CAST_CEIL, 0.1), 1),
        (lambda: ac.ScalarCast(np.float32, np.float16, MODE.CAST_ODD, 2048.5), 2050),
        (lambda: ac.ToBfloat16(257.0), 256),
        (lambda: ac.Cast(np.float32(259)), 260),
        (lambda: ac.Cast(ml_dtypes.bfloat16(1.5)).dtype, np.float32),
        (lambda: (ac.AlignUp(33, 32), ac.Ceil(33, 32), ac.CeilDivision(5, 0)), (64, 2, 0)),
        (lambda: (ac.GetSubBlockIdx(), ac.GetSubBlockNum(), ac.GetTaskRation()), (0, 1, 1)),
    ],
)
def test_values(call, expected):
    assert result_of(call) == expected


def test_the_clock_counts_at_50_mhz_and_needs_a_barrier():
    def kernel():
        tensor = local(np.float32, 0, 16384)
        for _ in range(20):
            ac.Exp(tensor, tensor, 16384)
        early = ac.GetSystemCycle()
        ac.PipeBarrier(ac.PIPE_ALL)
        return early, ac.GetSystemCycle()

    run = Machine("ascend910b").run(kernel)
    early, late = run.result
    assert early < late / 20 and late == run.cycles * 50 // 1850


@pytest.mark.parametrize(
    ("args", "printed"),
    [
        (("%d %5ld|%-4i|%+d %%\n", -3, 42, np.int8(7), True), "-3    42|7   |+1 %\n"),
        (("%x %#X %llu %04x", -1, 255, 1 << 63, 10), "ffffffffffffffff 0XFF 9223372036854775808 000a"),
        (
            ("%f %.2f %e %g %05f", np.float16(0.1), 2.675, 1234.5, 1e-5, np.inf),
            "0.099976 2.67 1.234500e+03 1e-05   inf",
        ),
        (("%s%c %.2s %p", "100%d {x} ", 65, "abc", 256), "100%d {x} A ab 0x100"),
        (("\x1b[2J%s\r\té", "\x07"), "\\x1b[2J\\x07\\r\té"),
    ],
)
def test_printf(args, printed, capsys):
    result_of(lambda: ac.printf(*args))
    assert capsys.readouterr().out == printed


def test_dump_tensor(capsys):
    def body(whole, real):
        ac.DumpTensor(whole, 5, 3, ac.ShapeInfo(2, [2, 2]))
        ac.DumpAccChkPoint(real, 6, 8, 2)

    in_buffer(body, np.arange(8, dtype=np.int32), np.arange(16, dtype=np.float32))
    assert capsys.readouterr().out.splitlines() == [
        "DumpTensor: desc=5, addr=0x0, data_type=int32, position=UB, dump_size=3",
        "shape [2, 2] has 4 elements, and dumpSize is 3",
        "[[0,1],",
        "[2,-]]",
        "DumpTensor: desc=6, addr=0x40, data_type=float32, position=UB, dump_size=2",
        "[8.000000, 9.000000]",
    ]


@pytest.mark.parametrize(
    ("kernel", "code", "words"),
    [
        (lambda: ac.printf("%d %d", 1), "bad-argument", "2 conversions, but 1 value"),
        (lambda: ac.printf("%d", 1.5), "bad-argument", "type float"),
        (lambda: ac.printf("%n", 1), "bad-argument", "'%n'"),
        (lambda: ac.printf("%999999999d", 1), "bad-argument", "at most"),
        (lambda: (ac.ascendc_assert(True), ac.ascendc_assert(False, "n is %d\n", 4)), "trap", "n is 4"),
        (lambda: ac.Trap(), "trap", "Trap"),
        (lambda: ac.ScalarCast(np.float32, np.float16, MODE.CAST_RINT, 1.0), "unsupported", "CAST_RINT"),
        (lambda: ac.Cast(1), "bad-argument", "given int"),
    ],
)
def test_faults(kernel, code, words):
    finding = error_of(kernel)
    assert finding.code == code
    assert words in finding.message


def test_the_310p_has_no_system_counter():
    finding = error_of(lambda: ac.GetSystemCycle(), chip="ascend310p")
    assert (finding.code, "ascend910b" in finding.help) == ("unsupported", True)
