"""What `build` and a launch give an operator's kernel in place of its host side."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine
from lanescope.isa.compiled import BuildError, build

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
FIELDS = {"small": 7, "length": 1 << 40, "sizes": [1, 2, 3, 4], "inner": {"scale": 0.5}}
EXPECTED = [7, 1 << 40, 4, 50]
PLAIN = """
struct Inner { float scale; };
struct OpTilingData { uint8_t small; int64_t length; uint16_t sizes[4]; Inner inner; };
"""
HOST = """
#include "register/tilingdata_base.h"
constexpr size_t HALF_RANK = 2;
namespace optiling {
const uint32_t RANK = 2 * HALF_RANK;  // BEGIN_TILING_DATA_DEF(InAComment)
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)
BEGIN_TILING_DATA_DEF(OpTilingData)
TILING_DATA_FIELD_DEF(uint8_t, small);
TILING_DATA_FIELD_DEF(int64_t, length);
TILING_DATA_FIELD_DEF_ARR(uint16_t, RANK, sizes);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, OpTilingData)
BEGIN_TILING_DATA_DEF(Special)
TILING_DATA_FIELD_DEF(int32_t, only);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op_9, Special)
BEGIN_TILING_DATA_DEF(Unused)
TILING_DATA_FIELD_DEF(int64_t, only);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op_8, Unused)
}
"""
READS = """
    GET_TILING_DATA(data, tiling);
    const OpTilingData* t = &data;
    out[0] = t->small, out[1] = t->length, out[2] = t->sizes[3], out[3] = t->inner.scale * 100;
"""


@pytest.fixture
def kernel(tmp_path):
    def make(body, before="", first="x", **options):
        signature = f'extern "C" __global__ __aicore__ void op(GM_ADDR {first}, __gm__ int64_t* out, GM_ADDR tiling)'
        (tmp_path / "op.cpp").write_text(f'#include "kernel_operator.h"\n{before}\n{signature} {{\n{body}\n}}\n')
        return build(tmp_path / "op.cpp", **options)["op"]

    return make


@pytest.fixture
def host_header(tmp_path):
    path = tmp_path / "op tiling.h"
    path.write_text('#include "graph/absent.h"\n' + HOST, "utf-8-sig", newline="\r\n")
    return path


def outputs(kernel, tiling, x=None):
    out = np.zeros(4, np.int64)
    assert not Machine("ascend910b").run(kernel, x, out, tiling).findings
    return out.tolist()


def test_the_guides_blocks_make_a_test_file_that_passes(tmp_path):
    guide = (EXAMPLES.parent / "docs/testing-ascendc.md").read_text("utf-8")
    (tmp_path / "test_leaky_relu.py").write_text("\n".join(re.findall(r"(?s)```python\n(.*?)```", guide)))
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "13 passed" in done.stdout, done.stdout


def test_a_registered_struct_takes_fields_in_any_form(kernel):
    op = kernel("REGISTER_TILING_DEFAULT(OpTilingData);" + READS, PLAIN)
    assert outputs(op, FIELDS) == EXPECTED
    assert outputs(op, FIELDS | {"sizes": [1]})[2] == 0
    shuffled = [("inner", [("scale", "f4")]), ("sizes", "u2", 4), ("small", "u1"), ("length", "i8")]
    record = np.array([((0.5,), [1, 2, 3, 4], 7, 1 << 40)], shuffled)
    assert outputs(op, record) == outputs(op, record[0]) == EXPECTED
    raw = np.array([7, 1 << 40, 4 << 48, 0x3F000000], np.uint64)
    assert outputs(op, raw.view(np.uint8)) == EXPECTED

    with pytest.raises(TypeError, match="fields of OpTilingData, but it lacks small, and the struct has no tiny"):
        outputs(op, {"tiny" if name == "small" else name: value for name, value in FIELDS.items()})
    with pytest.raises(TypeError, match=r"`tiling.small` is uint8_t, which cannot hold 300"):
        outputs(op, FIELDS | {"small": 300})
    with pytest.raises(TypeError, match="fields of OpTilingData"):
        outputs(op, np.zeros(1, [("first", "f8"), ("second", "f8")]))
    for short in (None, raw[:2]):
        [finding] = Machine("ascend910b", strict=False).run(op, None, np.zeros(4, np.int64), short).findings
        assert finding.code == "out-of-bounds" and "GET_TILING_DATA" in finding.message


def test_a_struct_of_the_source_by_its_name(kernel):
    assert outputs(kernel(READS, PLAIN, tiling="OpTilingData"), FIELDS) == EXPECTED


def test_the_hosts_header(kernel, host_header):
    assert outputs(kernel(READS, tiling=host_header), FIELDS) == EXPECTED
    special = kernel("GET_TILING_DATA(data, tiling); out[0] = data.only;", tiling=host_header, tiling_key=9)
    assert outputs(special, {"only": -4})[0] == -4


def test_the_hosts_definition_in_the_source(kernel):
    assert outputs(kernel(READS, HOST + "using namespace optiling;"), FIELDS) == EXPECTED


def test_a_struct_that_only_python_knows(kernel):
    assert outputs(kernel(READS, tiling=FIELDS), FIELDS) == EXPECTED
    record = np.array([(3, -2)], [("a", np.uint8), ("b", np.int16)])
    op = kernel("GET_TILING_DATA(t, tiling); out[0] = t.a, out[1] = t.b, out[2] = sizeof t.b;", tiling=record.dtype)
    assert outputs(op, record) == [3, -2, 2, 0]


def test_the_other_ways_to_read_tiling_data(kernel):
    body = """
        REGISTER_TILING_DEFAULT(Inner);
        REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR >= 10", OpTilingData);
        GET_TILING_DATA(whole, tiling);
        GET_TILING_DATA_MEMBER(OpTilingData, length, length, tiling);
        GET_TILING_DATA_PTR_WITH_STRUCT(OpTilingData, pointer, tiling);
        COPY_TILING_WITH_ARRAY(uint16_t, 4, pointer->sizes, sizes);
        COPY_TILING_WITH_STRUCT(Inner, pointer->inner, inner);
        out[0] = (whole.small + pointer->small) / 2, out[1] = length, out[2] = (*sizes)[3], out[3] = inner->scale * 100;
    """
    assert outputs(kernel(body, PLAIN, tiling_key=12), FIELDS) == EXPECTED


@pytest.mark.parametrize("options", [{"dtypes": {"x": np.float16}}, {"flags": "-DDTYPE_X=half"}])
def test_types_and_keys(kernel, options):
    body = """
        #if ORIG_DTYPE_X == DT_FLOAT16 && TILING_KEY_VAR == 10000000001
        out[0] = sizeof(DTYPE_X);
        #endif
        if (TILING_KEY_IS(1)) out[1] = 1; else if (TILING_KEY_IS(10000000001)) out[1] = 2;
    """
    op = kernel(body, tiling_key=10_000_000_001, **options)
    assert outputs(op, None, np.zeros(1, np.float16)) == [2, 2, 0, 0]
    with pytest.raises(TypeError, match="`x` is an array of float32, but DTYPE_X is float16"):
        outputs(op, None, np.zeros(1, np.float32))


@pytest.mark.parametrize(
    "body, advice",
    [
        ("if (TILING_KEY_IS(3)) {}", "with 3; give `build` a `tiling_key`"),
        ("#if ORIG_DTYPE_X == DT_FLOAT\n#endif", 'dtypes={"x": np.float16}'),
        ("DTYPE_OUT value;", 'dtypes={"out": np.float16}'),
        ("GET_TILING_DATA(data, tiling);", "give `build` the tiling struct"),
    ],
)
def test_build_says_what_it_must_be_told(kernel, body, advice):
    with pytest.raises(BuildError) as raised:
        kernel(body)
    assert advice in str(raised.value)


@pytest.mark.parametrize(
    "options, words",
    [
        ({"tiling": 4}, "tiling must be"),
        ({"tiling": {"a": "text"}}, "`tiling.a` is 'text'"),
        ({"tiling": {"a b": 1}}, "plain name"),
        ({"tiling": EXAMPLES / "dot.c"}, "defines no tiling struct"),
        ({"tiling_key": -1}, "tiling_key must be"),
        ({"tiling_key": "1"}, "tiling_key must be"),
        ({"dtypes": {"x": "wide"}}, "dtypes gives 'wide'"),
        ({"dtypes": [np.float16]}, "must be a dictionary"),
    ],
)
def test_bad_options(kernel, options, words):
    with pytest.raises(ValueError, match=words):
        kernel("", **options)


def test_a_key_that_no_branch_tests_is_refused(kernel):
    body = """
        if (TILING_KEY_IS(SMALL)) { out[0] = 1; } else if (TILING_KEY_LIST(2, 30)) { out[0] = 2; }
        #if ORIG_DTYPE_X == DT_FLOAT
        if (TILING_KEY_IS(4)) out[0] = 4;
        #endif
    """
    with pytest.raises(BuildError, match=r"the source tests 1, 2, 30$"):
        kernel(body, "constexpr int SMALL = 1;", tiling_key=4, dtypes={"x": np.float16})


@pytest.mark.parametrize(
    "body",
    [
        "if (TILING_KEY_IS(1)) { for (;;) {} } else { out[0] = 5; }",
        "if (TILING_KEY_IS(1)) { return; } out[0] = 5;",
        "if (TILING_KEY_IS(1)) return; out[0] = 5;",
        "#if !TILING_KEY_IS(1)\nout[0] = 5;\n#endif",
    ],
)
def test_code_for_any_other_key_runs(kernel, body):
    assert outputs(kernel(body, tiling_key=7), None)[0] == 5


@pytest.mark.parametrize(
    "body, before",
    [
        ("AscendC::TPipe pipe; KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);", ""),
        ("KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY);", ""),
        ("", "__global__ __mix__(1, 2) void other() {}"),
    ],
)
def test_a_kernel_type_with_cube_cores_is_refused(kernel, body, before):
    with pytest.raises(BuildError, match=r"op.cpp:\d+:\d+: error: .*cores that are not modelled"):
        kernel(body, before, tiling_key=1)


def test_a_keys_own_kernel_type_replaces_the_default(kernel):
    body = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIV_ONLY); out[0] = 5;"
    assert outputs(kernel(body, "__global__ __mix__(0, 1) void other() {}", tiling_key=1, flags="-O0"), None)[0] == 5


def test_an_operators_workspace_is_the_users_part(kernel):
    body = """
        GET_TILING_DATA(data, tiling);
        if (workspace == nullptr) return;
        out[0] = 1;
        if (!data.is_used) return;
        SetSysWorkspace(workspace);
        out[1] = GetUserWorkspace(workspace) - workspace, out[2] = workspace - GetSysWorkSpacePtr();
    """
    op = kernel(body, "using namespace AscendC;", "workspace", tiling={"is_used": 1})
    assert outputs(op, {"is_used": 1}, np.zeros((16 << 20) + 32, np.uint8)) == [1, 0, 16 << 20, 0]
    assert outputs(op, {"is_used": 0}) == [1, 0, 0, 0]
    for small in (None, np.zeros(32, np.uint8)):
        with pytest.raises(KernelError, match="pass a workspace of 16777216 bytes plus"):
            outputs(op, {"is_used": 1}, small)


def test_structs_with_the_same_fields(kernel):
    structs = "struct ATiling { int32_t n; }; struct BTiling { int32_t n; }; struct Shape { int64_t n; };"
    body = (
        "GET_TILING_DATA(a, tiling); GET_TILING_DATA_WITH_STRUCT(BTiling, b, tiling); Shape s{a.n + b.n}; *out = s.n;"
    )
    assert outputs(kernel(body, structs, tiling="ATiling"), {"n": -3})[0] == -6


def test_the_options_are_for_ascendc():
    with pytest.raises(ValueError, match="are for AscendC"):
        build(EXAMPLES / "dot.c", tiling_key=1)
