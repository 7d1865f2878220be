"""What surrounds the arithmetic: arguments, machine options, CSRs, misuse and the trace."""

import ml_dtypes
import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine, UsageError
from lanescope.isa import rvv


def result_of(kernel, *args, **options):
    return Machine("rvv", **options).run(kernel, *args).result


def ints(vl=4):
    return rvv.vmv_v_x_i32m1(7, vl)


MISUSES = [
    (lambda x: rvv.vadd_vv_i32m1(ints(), ints()), "bad-argument", "too few arguments .*expected 3, have 2"),
    (lambda x: rvv.vadd_vv_i32m2(ints(), ints(), 4), "bad-argument", "'vint32m1_t' .* `vs2` .* 'vint32m2_t'"),
    (lambda x: rvv.vadd_vv_i32m1(ints(), 1, 4), "bad-argument", "'int' to parameter `vs1`"),
    (lambda x: rvv.vadd_vx_i32m1(ints(), 1.5, 4), "bad-argument", "'float' to parameter `rs1`"),
    (lambda x: rvv.vfmv_v_f_f32m1("1", 4), "bad-argument", "'str' to parameter `rs1`"),
    (lambda x: rvv.vadd_vx_i32m1(ints(), 1, -1), "bad-argument", "negative"),
    (lambda x: rvv.vaadd_vx_i32m1(ints(), 1, 4, 4), "bad-argument", r"vxrm is 4.*\[0, 3\]"),
    (lambda x: rvv.vle32_v_f32m1(x, 4), "bad-argument", r"'int32 \*' .* 'const float \*'"),
    (lambda x: rvv.vget_v_i32m2_i32m1(rvv.vundefined_i32m2(), 2), "bad-argument", r"index 2 .*\[0, 1\]"),
    (lambda x: rvv.vle32_v_i32m1(np.zeros(8, np.int32) + 4, 4), "bad-argument", r"pointer\(array\)"),
    (lambda x: rvv.vle32(x, 4), "bad-argument", "LMUL is unknown"),
    (lambda x: rvv.vsetvl_e32m1(len(x)), "bad-argument", "a pointer has no length"),
    (lambda x: ints() + ints(), "bad-argument", "operators"),
    (lambda x: np.float32(2) * ints(), "bad-argument", "operators"),
    (lambda x: 1 if rvv.vmset_m_b8(4) else 0, "bad-argument", "`if`"),
    (lambda x: rvv.csrr("flags"), "bad-argument", "no CSR 'flags'"),
    (lambda x: rvv.csrw("frm", 5), "illegal-instruction", "reserved"),
    (lambda x: rvv.vle32_v_i32m1(x + 3, 4), "out-of-bounds", "reads 2 elements past the end of `x`"),
    (lambda x: rvv.vsse32_v_i32m1(x, -4, ints(), 2), "out-of-bounds", "before the start(.|\n)*lane 1"),
    (lambda x: rvv.vle32ff_v_i32m1(x + 5, np.zeros(1, np.uint64), 4), "out-of-bounds", "past the end"),
    (lambda x: rvv.vle32_v_i32m1(None, 1), "out-of-bounds", "null pointer"),
]


@pytest.mark.parametrize(("kernel", "code", "message"), MISUSES)
def test_misuse_names_the_line_and_the_rule(kernel, code, message):
    with pytest.raises(KernelError, match=message) as raised:
        result_of(kernel, np.zeros(5, np.int32))
    [finding] = raised.value.run.findings
    assert (finding.code, finding.file, finding.line) == (code, __file__, kernel.__code__.co_firstlineno)


def test_an_intrinsic_outside_a_run():
    with pytest.raises(UsageError, match="vsetvl_e8m1 was called outside a run"):
        rvv.vsetvl_e8m1(3)


def test_a_value_cannot_cross_runs():
    value = result_of(ints)
    with pytest.raises(KernelError, match="made by another run"):
        result_of(lambda: rvv.vneg(value, 4))


def test_a_chip_refuses_an_extension_that_it_lacks():
    with pytest.raises(KernelError, match="needs Zvfbfmin, which spacemit-x60 does not have"):
        Machine("spacemit-x60").run(lambda: rvv.vfmv_v_f_bf16m1(1.0, 4))


def test_no_lane_means_no_access():
    def kernel(x):
        rvv.vse32_v_i32m1(None, rvv.vle32_v_i32m1(x + 100, 0), 0)
        rvv.vse32_v_i32m1_m(rvv.vmclr_m_b32(4), x - 100, ints(), 4)

    assert Machine("rvv").run(kernel, np.zeros(1, np.int32)).findings == []


def test_misaligned_elements_are_a_warning():
    def kernel(data):
        return rvv.vmv_x(rvv.vle32_v_u32m1((data + 2).cast(np.uint32), 1))

    run = Machine("rvv").run(kernel, np.arange(8, dtype=np.uint8))
    assert run.result == 0x05040302
    assert [(each.code, each.severity) for each in run.findings] == [("misaligned-element", "warning")]


def test_scalars_convert_as_in_c():
    signalling = np.uint32(0x7FA00001).view(np.float32)

    def kernel():
        return (
            rvv.vmv_x(rvv.vmv_v_x_i8m1(200, 1)),
            rvv.vmv_x(rvv.vmv_v_x_u64m1(-1, 1)),
            rvv.vfmv_f(rvv.vfmv_v_f_f32m1(signalling, 1)).view(np.uint32),
            rvv.vfmv_f(rvv.vfmv_v_f_f32m1(2**60 + 2**36 + 1, 1)),
            np.asarray(rvv.vfmv_v_f_bf16m1(1 + 2**-8 + 2**-40, 1))[0],
        )

    assert result_of(kernel) == (-56, 2**64 - 1, 0x7FA00001, 2.0**60 + 2**37, ml_dtypes.bfloat16(1 + 2**-7))


@pytest.mark.parametrize(("rule", "granted"), [("max", [3, 4, 4, 4, 4, 4]), ("balanced", [3, 4, 3, 4, 4, 4])])
def test_a_vl_argument_is_granted_as_vsetvl_would(rule, granted):
    def kernel():
        return [(rvv.vsetvl_e32m1(n), rvv.vcpop(rvv.vmset_m_b32(4), n)) for n in (3, 4, 5, 7, 8, 2**64 - 1)]

    assert result_of(kernel, vl_rule=rule) == [(vl, vl) for vl in granted]


def test_agnostic_fills():
    def kernel():
        return np.asarray(rvv.vadd_vx_i32m1(ints(), 1, 1)).tolist()

    assert result_of(kernel) == [8, -1, -1, -1]
    assert result_of(kernel, agnostic="undisturbed") == [8, 7, 7, 7]
    noisy = result_of(kernel, agnostic="random")
    assert noisy == result_of(kernel, agnostic="random")
    assert noisy[0] == 8
    assert len(set(noisy)) == 4


def test_csrs():
    def kernel():
        rvv.csrw("frm", rvv.FRM_RUP)
        third = rvv.vfdiv_vf_f32mf2_tu(rvv.vundefined_f32mf2(), rvv.vfmv_v_f_f32mf2(-1, 1), 3, 1)
        seen = {name: rvv.csrr(name) for name in ("vl", "vtype", "fcsr", "vlenb")}
        rvv.csrw("fflags", 0)
        return rvv.vfmv_f(third).view(np.uint32), seen, rvv.csrr("fflags")

    assert result_of(kernel) == (0xBEAAAAAA, {"vl": 1, "vtype": 0b1_0_010_111, "fcsr": 0b011_00001, "vlenb": 16}, 0)


def test_a_loaded_value_does_not_follow_memory():
    def kernel(x):
        loaded = rvv.vle32_v_i32m1(x, 4)
        x[0] = 9
        np.asarray(loaded)[1] = 9
        return np.asarray(loaded).tolist()

    assert result_of(kernel, np.zeros(4, np.int32)) == [0, 0, 0, 0]


def test_events_show_configuration_operands_and_lanes():
    def kernel(x):
        vl = rvv.vsetvl_e32m1(3)
        loaded = rvv.vle32_v_f32m1(x + 1, vl)
        rvv.vfmul_vf_f32m1_mu(rvv.vmfgt(loaded, 1, vl), loaded, loaded, 0.1, vl)

    configure, load, _, product = Machine("rvv", record="values").run(kernel, np.arange(4, dtype=np.float32)).trace
    assert (configure.name, configure.config) == ("vsetvli", {"vl": 3, "sew": 32, "lmul": 1})
    assert (load.name, load.operands, load.result) == ("vle32.v", {"rs1": "x[1]"}, "%1")
    assert (product.name, product.config["policy"]) == ("vfmul.vf", "ta,mu")
    assert product.operands == {"vm": "%2", "vd": "%1", "vs2": "%1", "rs1": "0.1"}
    assert "".join(product.lane_states) == "maat"
    assert product.lanes[:3].tolist() == pytest.approx([1, 0.2, 0.3])


def cycles_of(chip, lmul, dependent):
    v = rvv.of(np.float32, lmul)

    def kernel():
        vl = v.vsetvlmax()
        total = one = v.vfmv_v_f(1, vl)
        for _ in range(200):
            total = v.vfadd_vv(total if dependent else one, one, vl)

    return Machine(chip).run(kernel).cycles


def test_cost_follows_lmul_and_dependences():
    assert cycles_of("rvv", 8, False) / cycles_of("rvv", 2, False) == pytest.approx(4, rel=0.05)
    assert cycles_of("rvv", 1, True) > 3 * cycles_of("rvv", 1, False)
