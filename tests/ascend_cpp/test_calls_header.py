"""What kernel_operator.h declares, refuses and hands to Python."""

import re

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.core.exports import LATE_TYPES
from lanescope.isa.compiled import BuildError, build

START = '#include "kernel_operator.h"\n#include "tiling/tiling_api.h"\nusing namespace AscendC;\n'
TENSORS = "LocalTensor<half> a(TPosition::VECCALC, 0, 512), b(TPosition::VECCALC, 1024, 512); Duplicate(a, 2, 512);"
MACROS = ("printf", "PRINTF", "ascendc_assert", "ASCEND_IS_AIC", "ASCEND_IS_AIV")

# Each is given `out` and `n`, and the tensors above.
KERNELS = {
    "repeats": "Abs(b, a, 128, n, {1, 1, 0, 0});",
    "stride": "Abs(b, a, 128, 1, UnaryRepeatParams(1, 1, n, 8));",
    "stride_put_right": "UnaryRepeatParams p(1, 1, n, 8); p.dstRepStride = 8; Abs(b, a, 128, 1, p);",
    "negative_count": "Abs(b, a, -n);",
    "mixed_types": "Abs(b.ReinterpretCast<float>(), a, 8);",
    "cube_event": "SetFlag<HardEvent::M_V>(EVENT_ID0);",
    "failed_assert": 'assert(n < 5, "n is %d", n);',
    "spellings": """
        uint64_t one_word[1] = {0b101};
        enum { THREE = 3 };
        DataCopyParams rows;
        rows.srcStride = 5;
        Duplicate(b, 0, 512);
        PipeBarrier<PIPE_V>();
        Adds(b, a, THREE, one_word, 1, {1, 1, 8, 8});
        SetVectorMask<half>(1);
        Muls<half, half, false>(b[16], a, 0.25f, MASK_PLACEHOLDER, 1, {});
        ResetMask();
        PipeBarrier<PIPE_ALL>();
        for (int i = 0; i < 4; ++i) out[i] = b.GetValue(i);
        out[4] = b.GetValue(16), out[5] = b.GetValue(17), out[6] = rows.srcGap;
    """,
    "addresses": """
        uint64_t to[16], from[16];
        for (int i = 0; i < 16; ++i) to[i] = b[16 * i].GetPhyAddr(), from[i] = a[16 * i].GetPhyAddr();
        PipeBarrier<PIPE_ALL>();
        a.SetValue(1, 7);
        PipeBarrier<PIPE_ALL>();
        TransDataTo5HD<half>(to, from, {false, false, 1, 0, 0});
        PipeBarrier<PIPE_ALL>();
        out[0] = b.GetValue(1), out[1] = b.GetValue(16);
    """,
    "scalars": """
        constexpr int block = GetDataBlockSizeInBytes();
        out[0] = block, out[1] = GetBitCount<1>(n), out[2] = CountLeadingZero(n), out[3] = GetSortLen<half>(32);
        out[4] = Cast<float, int32_t, RoundMode::CAST_CEIL>(2.5f), out[5] = ToFloat(Cast(1.001f));
        out[6] = SoftMaxFlashV2TilingFunc({3, 16, 3, 10}, 4, 4, 1024).srcK;
    """,
    "printing": r"""printf("%d %s %.2f %#x\n", -n, "text", half(1.5), 255u); AscendC::PRINTF("100%%\n");""",
    "unused_cube": """
        if ASCEND_IS_AIC { Mmad(a, a, a, {1, 2}); }
        if (GetDataBlockSizeInBytes() == 0) Fixpipe<half, half>(a, b, FixpipeParamsV220{});
        out[0] = Pad(2);
    """,
}


def kernel_text(name, body):
    return f'extern "C" __global__ __aicore__ void {name}(__gm__ double* out, int n) {{ {TENSORS}\n{body}\n}}\n'


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source = tmp_path_factory.mktemp("header") / "kernels.cpp"
    start = '#include "kernel_operator.h"\nusing namespace AscendC;\nint Pad(long own) { return own + 1; }\n'
    source.write_text(start + "".join(kernel_text(*each) for each in KERNELS.items()))
    return build(source)


def run_of(program, name, n=300):
    out = np.zeros(8)
    return Machine("ascend910b", strict=False).run(program[name], out, n), out


def test_every_name_of_the_python_api_is_declared(tmp_path):
    names = [name for name in (*ac.__all__, *LATE_TYPES) if name not in MACROS]
    uses = [f"namespace use_{name} {{ using namespace AscendC; using {scope(name)}::{name}; }}\n" for name in names]
    checks = [f"#ifndef {name}\n#error {name}\n#endif\n" for name in MACROS]
    (tmp_path / "names.cpp").write_text(START + "".join(uses + checks) + kernel_text("empty", ""))
    assert "empty" in build(tmp_path / "names.cpp")


def scope(name):
    """The compiler's own words lie in no namespace."""
    return "" if re.match(r"PIPE_|EVENT_ID|half$|bfloat16_t|int4b_t", name) else "AscendC"


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("repeats", "repeat-range", "repeatTime is 300"),
        ("stride", "bad-argument", "dstRepStride is 300"),
        ("negative_count", "bad-argument", "count is -300"),
        ("mixed_types", "bad-argument", "float32"),
        ("cube_event", "unsupported", "HardEvent.M_V belongs to the cube unit"),
        ("failed_assert", "trap", "n is 300"),
    ],
)
def test_a_wrong_argument_reaches_python_as_it_was_written(program, name, code, words):
    [finding] = run_of(program, name)[0].findings
    assert finding.code == code and words in finding.message
    assert finding.source.strip() == KERNELS[name]


def test_a_member_that_is_assigned_forgets_what_it_was_given(program):
    assert run_of(program, "stride_put_right")[0].findings == []


def test_the_ways_to_spell_an_argument(program):
    run, out = run_of(program, "spellings")
    assert run.findings == [] and out[:7].tolist() == [5, 0, 5, 0, 0.5, 0, 5]


def test_a_list_of_addresses_from_tensors(program):
    run, out = run_of(program, "addresses")
    assert run.findings == [] and out[:2].tolist() == [2, 7]


def test_scalar_results(program):
    assert run_of(program, "scalars")[1][:7].tolist() == [32, 4, 55, 128, 3, 1, 16]


def test_printing(program, capsys):
    run_of(program, "printing")
    assert capsys.readouterr().out == "-300 text 1.50 0xff\n100%\n"


def test_a_refused_name_may_stand_in_dead_code_or_be_the_users_own(program):
    run, out = run_of(program, "unused_cube")
    assert run.findings == [] and out[0] == 3


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("if (n) Mmad(a, a, a, {1, 2});", "Mmad belongs to the cube unit"),
        ("TPipe to_destroy; Mmad(a, a, a, {1, 2});", "error: AscendC's Mmad belongs to the cube unit"),
        ("Matmul<MatmulType<TPosition::GM, CubeFormat::ND, half>> product;", "belongs to the cube unit"),
        ("Lgamma<half, false>(b, a, 16);", "Lgamma belongs to the high-level library"),
        ("AscendC::MicroAPI::RegTensor<half> r;", "MicroAPI exists only on the Ascend 950"),
        ("BinaryRepeatParams p; p.blockNumber = 8;", "blockNumber is a reserved field"),
        ("Select(b, a, half(0), a, a, {});", "with a byte for each lane is not modelled"),
    ],
)
def test_what_is_not_modelled_is_refused_at_the_users_line(tmp_path, statement, words):
    start = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
    (tmp_path / "refused.cpp").write_text(start + kernel_text("refused", statement))
    with pytest.raises(BuildError, match=r"refused\.cpp:4:\d+: error") as caught:
        build(tmp_path / "refused.cpp")
    assert words in str(caught.value)
