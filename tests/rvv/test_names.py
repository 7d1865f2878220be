import ast
import inspect
import lzma
import pydoc
import re

import ml_dtypes
import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine
from lanescope.isa import rvv
from lanescope.isa.rvv.prototypes import all_prototypes
from lanescope.isa.rvv.stubs import stub_text


def test_prototypes_are_exactly_those_of_the_specification(shared):
    with lzma.open(shared / "conformance/rvv/prototypes.txt.xz", "rt") as lines:
        expected = {line.strip() for line in lines}
    ours = {
        f"{each.name}|{each.result.c_name if each.result else 'void'}|"
        + ",".join(f"{c_type.c_name} {name}" for name, c_type in each.parameters)
        for each in all_prototypes()
        if "bf16" not in each.name
    }
    assert ours == expected


@pytest.mark.parametrize(
    "name",
    [
        "vadd_vv_i64mf2",  # SEW / LMUL above 64
        "vwadd_vv_i64m8_rm",
        "vwmul_vv_i8m1",
        "vfadd_vv_f8m1",
        "vfadd_vv_bf16m1",
        "vlseg3e8_v_i8m4x3",  # twelve registers
        "vloxei64_v_i8m2",  # the index would need LMUL 16
        "vse32_v_f32m1_tu",
        "vmseq_vv_i8m1_b8_tu",
        "vmerge_vvm_i8m1_m",
        "vredsum_vs_i8m1_i8m1_mu",
        "vneg_v_u8m1",
        "vfrsqrt7_v_f32m1_rm",
        "vreinterpret_v_f32m1_i8m1",
        "vfadd_m",
        "vid",
        "vlm",
        "vcreate",
    ],
)
def test_names_outside_the_specification_do_not_exist(name):
    assert not hasattr(rvv, name)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("vfad_vv_f32m1", "did you mean vfadd_vv_f32m1 "),
        ("vle32_f32m4", "did you mean vle32_v_f32m4 "),
        ("vadd_vv_f32m1", "did you mean vfadd_vv_f32m1"),
        ("vslidup", "did you mean vslideup "),
        ("vfadd_vv_f32mf4", "there is no type f32mf4"),
        ("__riscv_vadd_vv_i8m1", "leave out the prefix"),
    ],
)
def test_a_wrong_name_gets_advice(name, advice):
    with pytest.raises(AttributeError, match=advice):
        getattr(rvv, name)


def test_help_and_dir():
    assert {"vfadd", "vfadd_vv_f32m1_rm_tumu", "vle16_v_bf16m1", "csrr", "FRM_RTZ"} <= set(dir(rvv))
    assert str(inspect.signature(rvv.vfadd_vf_f32m1_rm_tum)) == "(vm, vd, vs2, rs1, frm, vl)"
    text = pydoc.render_doc(rvv.vrem_vx_i8m1)
    assert "zero divisor" in text
    assert "vint8m1_t vrem_vx_i8m1(vint8m1_t vs2, int8_t rs1, size_t vl)" in text


def test_the_type_stub_declares_every_name():
    text = stub_text()
    assert set(dir(rvv)) - set(re.findall(r"\w+", text)) == set()
    assert len(text) < 2_500_000  # Some editors give up on larger files.
    definitions = {node.name for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)}
    assert "of" in definitions
    assert "__getattr__" not in definitions


def test_overloaded_names_choose_by_argument_types():
    def kernel(x):
        a = rvv.vle32_v_f32m1(x, 4)
        positive = rvv.vmfgt(a, 0.0, 4)
        doubled = rvv.vfadd(positive, a, a, 4)
        kept = rvv.vfadd_mu(positive, a, a, 10, rvv.FRM_RUP, 4)
        wide = rvv.vfwadd_vv(a, a, 4)
        whole = rvv.vfcvt_rtz_x(a, 4)
        rvv.vse32(positive, x, doubled, 4)
        return np.asarray(kept), np.asarray(wide), np.asarray(rvv.vreinterpret_u32m1(whole))

    x = np.array([1.5, -2.5, 3, -4], np.float32)
    kept, wide, whole = Machine("rvv").run(kernel, x).result
    assert x.tolist() == [3, -2.5, 6, -4]
    assert kept.tolist() == [11.5, -2.5, 13, -4]
    assert (wide.dtype, wide.tolist()) == (np.float64, [3, -5, 6, -8])
    assert whole.tolist() == [1, 2**32 - 2, 3, 2**32 - 4]


def test_an_overload_that_matches_nothing_lists_candidates():
    def kernel():
        rvv.vadd(rvv.vmv_v_x_i32m1(1, 4), rvv.vmv_v_x_i32m2(1, 4), 4)

    with pytest.raises(KernelError, match=r"no matching function for call to vadd\(vint32m1_t, vint32m2_t, int\)") as e:
        Machine("rvv").run(kernel)
    assert "candidate: vint32m1_t vadd_vv_i32m1(" in str(e.value)


def test_arguments_can_be_named():
    def kernel():
        ones = rvv.vmv_v_x_i8m1(vl=16, rs1=1)
        return rvv.vmv_x(rvv.vsub(ones, vl=2, rs1=5))

    assert Machine("rvv").run(kernel).result == -4
    with pytest.raises(KernelError, match="does not take 1 argument followed by length"):
        Machine("rvv").run(lambda: rvv.vmv_v_x_i8m1(1, length=4))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("lmul", [1, 2, 8])
def test_one_kernel_serves_any_type_and_lmul(dtype, lmul):
    v = rvv.of(dtype, lmul)

    def count_and_zero_negatives(n, x):
        count = 0
        while n:
            vl = v.vsetvl(n)
            values = v.vle(x, vl)
            negative = v.vmflt_vf(values, 0, vl)
            count += v.vcpop_m(negative, vl)
            v.vse_m(negative, x, v.vfmv_v_f(0, vl), vl)
            x, n = x + vl, n - vl
        return count

    x = np.random.default_rng(1).normal(size=77).astype(dtype)
    expected, negatives = np.maximum(x, 0), (x < 0).sum()
    assert Machine("rvv").run(count_and_zero_negatives, x.size, x).result == negatives
    assert (x == expected).all()


def test_typed_names_are_the_explicit_intrinsics():
    v = rvv.of(np.int16, lmul=1 / 2)
    assert v.vwadd_vv.__name__ == "vwadd_vv_i16mf2"
    assert v.vlseg3e_tu.__name__ == "vlseg3e16_v_i16mf2x3_tu"
    assert v.vluxei16.__name__ == "vluxei16_v_i16mf2"
    assert v.vleff.__name__ == "vle16ff_v_i16mf2"
    assert v.vredsum_vs.__name__ == "vredsum_vs_i16mf2_i16m1"
    assert v.vlm.__name__ == "vlm_v_b32"
    assert v.like(np.float64).vfcvt_f_x_v_rm.__name__ == "vfcvt_f_x_v_f64m2_rm"
    assert rvv.of(ml_dtypes.bfloat16).vle.__name__ == "vle16_v_bf16m1"
    assert {"vadd_vv", "vsse", "like"} <= set(dir(v))
    with pytest.raises(AttributeError, match="vfadd_vv does not exist for vint16mf2_t"):
        _ = v.vfadd_vv
    with pytest.raises(AttributeError, match=r"did you mean .*vadd_vv"):
        _ = v.vadd_v


def test_typed_utilities_choose_by_their_arguments():
    v = rvv.of(np.uint8)

    def kernel():
        pair = v.vcreate(v.vid_v(16), v.vundefined())
        return np.asarray(v.vget(v.vset(pair, 1, v.vreinterpret(rvv.vmv_v_x_u32m1(0x0201, 4))), 1))

    assert Machine("rvv").run(kernel).result.tolist() == [1, 2, 0, 0] * 4


@pytest.mark.parametrize(
    ("dtype", "lmul", "message"),
    [
        (np.float32, 3, "lmul must be"),
        (np.float32, 0.25, "from 1/2 to 8"),
        (np.complex64, 1, "no vectors of complex64"),
    ],
)
def test_types_that_do_not_exist_are_refused(dtype, lmul, message):
    with pytest.raises(ValueError, match=message):
        rvv.of(dtype, lmul)
