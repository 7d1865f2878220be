"""Integer and fixed-point arithmetic. The model works without limit, and results are then cut down to their type."""

from rvv_model.alu import Alu
from rvv_model.lanewise import check_lanewise, each_row
from rvv_model.trial import NO_POLICY, UNMASKED

SINGLE_WIDTH = [
    ("vadd_vv vadd_vx", "n = n n", lambda _, a, b: a + b),
    ("vsub_vv vsub_vx", "n = n n", lambda _, a, b: a - b),
    ("vrsub_vx", "n = n n", lambda _, a, b: b - a),
    ("vneg_v", "i = i", lambda _, a: -a),
    ("vand_vv vand_vx", "n = n n", lambda _, a, b: a & b),
    ("vor_vv vor_vx", "n = n n", lambda _, a, b: a | b),
    ("vxor_vv vxor_vx", "n = n n", lambda _, a, b: a ^ b),
    ("vnot_v", "n = n", lambda _, a: ~a),
    ("vsll_vv vsll_vx", "n = n u", lambda alu, a, b: a << b % alu.sew),
    ("vsrl_vv vsrl_vx", "u = u u", lambda alu, a, b: a >> b % alu.sew),
    ("vsra_vv vsra_vx", "i = i u", lambda alu, a, b: a >> b % alu.sew),
    ("vmin_vv vmin_vx", "i = i i", lambda _, a, b: min(a, b)),
    ("vminu_vv vminu_vx", "u = u u", lambda _, a, b: min(a, b)),
    ("vmax_vv vmax_vx", "i = i i", lambda _, a, b: max(a, b)),
    ("vmaxu_vv vmaxu_vx", "u = u u", lambda _, a, b: max(a, b)),
    ("vmul_vv vmul_vx", "n = n n", lambda _, a, b: a * b),
    ("vmulh_vv vmulh_vx", "i = i i", lambda alu, a, b: a * b >> alu.sew),
    ("vmulhu_vv vmulhu_vx", "u = u u", lambda alu, a, b: a * b >> alu.sew),
    ("vmulhsu_vv vmulhsu_vx", "i = i u", lambda alu, a, b: a * b >> alu.sew),
    ("vdiv_vv vdiv_vx", "i = i i", Alu.quotient),
    ("vdivu_vv vdivu_vx", "u = u u", Alu.quotient),
    ("vrem_vv vrem_vx", "i = i i", Alu.remainder),
    ("vremu_vv vremu_vx", "u = u u", Alu.remainder),
    ("vmacc_vv vmacc_vx", "n += n n", lambda _, d, a, b: a * b + d),
    ("vnmsac_vv vnmsac_vx", "n += n n", lambda _, d, a, b: -(a * b) + d),
    ("vmadd_vv vmadd_vx", "n += n n", lambda _, d, a, b: a * d + b),
    ("vnmsub_vv vnmsub_vx", "n += n n", lambda _, d, a, b: -(a * d) + b),
]

WIDENING = [
    ("vwadd_vv vwadd_vx", "2i = i i", lambda _, a, b: a + b),
    ("vwadd_wv vwadd_wx", "2i = 2i i", lambda _, a, b: a + b),
    ("vwaddu_vv vwaddu_vx", "2u = u u", lambda _, a, b: a + b),
    ("vwaddu_wv vwaddu_wx", "2u = 2u u", lambda _, a, b: a + b),
    ("vwsub_vv vwsub_vx", "2i = i i", lambda _, a, b: a - b),
    ("vwsub_wv vwsub_wx", "2i = 2i i", lambda _, a, b: a - b),
    ("vwsubu_vv vwsubu_vx", "2u = u u", lambda _, a, b: a - b),
    ("vwsubu_wv vwsubu_wx", "2u = 2u u", lambda _, a, b: a - b),
    ("vwmul_vv vwmul_vx", "2i = i i", lambda _, a, b: a * b),
    ("vwmulu_vv vwmulu_vx", "2u = u u", lambda _, a, b: a * b),
    ("vwmulsu_vv vwmulsu_vx", "2i = i u", lambda _, a, b: a * b),
    ("vwmacc_vv vwmacc_vx", "2i += i i", lambda _, d, a, b: a * b + d),
    ("vwmaccu_vv vwmaccu_vx", "2u += u u", lambda _, d, a, b: a * b + d),
    ("vwmaccsu_vv vwmaccsu_vx", "2i += i u", lambda _, d, a, b: a * b + d),
    ("vwmaccus_vx", "2i += u i", lambda _, d, a, b: a * b + d),
    ("vwcvt_x_x_v", "2i = i", lambda _, a: a),
    ("vwcvtu_x_x_v", "2u = u", lambda _, a: a),
    *((f"vsext_vf{times}", f"{times}i = i", lambda _, a: a) for times in (2, 4, 8)),
    *((f"vzext_vf{times}", f"{times}u = u", lambda _, a: a) for times in (2, 4, 8)),
]

NARROWING = [
    ("vnsrl_wv vnsrl_wx", "u = 2u u", lambda alu, a, b: a >> b % (2 * alu.sew)),
    ("vnsra_wv vnsra_wx", "i = 2i u", lambda alu, a, b: a >> b % (2 * alu.sew)),
    ("vncvt_x_x_w", "n = 2n", lambda _, a: a),
]

COMPARISONS = [
    ("vmseq_vv vmseq_vx", "b = n n", lambda _, a, b: a == b),
    ("vmsne_vv vmsne_vx", "b = n n", lambda _, a, b: a != b),
    ("vmslt_vv vmslt_vx", "b = i i", lambda _, a, b: a < b),
    ("vmsltu_vv vmsltu_vx", "b = u u", lambda _, a, b: a < b),
    ("vmsle_vv vmsle_vx", "b = i i", lambda _, a, b: a <= b),
    ("vmsleu_vv vmsleu_vx", "b = u u", lambda _, a, b: a <= b),
    ("vmsgt_vv vmsgt_vx", "b = i i", lambda _, a, b: a > b),
    ("vmsgtu_vv vmsgtu_vx", "b = u u", lambda _, a, b: a > b),
    ("vmsge_vv vmsge_vx", "b = i i", lambda _, a, b: a >= b),
    ("vmsgeu_vv vmsgeu_vx", "b = u u", lambda _, a, b: a >= b),
]

CARRY_IN = [
    ("vadc_vvm vadc_vxm", "n = n n b", lambda _, a, b, carry: a + b + carry),
    ("vsbc_vvm vsbc_vxm", "n = n n b", lambda _, a, b, borrow: a - b - borrow),
]


def carries(alu, a, b, carry=0):
    return a % 2**alu.sew + b % 2**alu.sew + carry >= 2**alu.sew


def borrows(alu, a, b, borrow=0):
    return a % 2**alu.sew - b % 2**alu.sew - borrow < 0


CARRY_OUT = [
    ("vmadc_vv vmadc_vx", "b = n n", carries),
    ("vmadc_vvm vmadc_vxm", "b = n n b", carries),
    ("vmsbc_vv vmsbc_vx", "b = n n", borrows),
    ("vmsbc_vvm vmsbc_vxm", "b = n n b", borrows),
]

SATURATING = [
    ("vsadd_vv vsadd_vx", "i = i i", lambda alu, a, b: alu.clip(a + b)),
    ("vsaddu_vv vsaddu_vx", "u = u u", lambda alu, a, b: alu.clip(a + b)),
    ("vssub_vv vssub_vx", "i = i i", lambda alu, a, b: alu.clip(a - b)),
    ("vssubu_vv vssubu_vx", "u = u u", lambda alu, a, b: alu.clip(a - b)),
]

ROUNDING = [
    ("vaadd_vv vaadd_vx", "i = i i", lambda alu, a, b: alu.round_off(a + b, 1)),
    ("vaaddu_vv vaaddu_vx", "u = u u", lambda alu, a, b: alu.round_off(a + b, 1)),
    ("vasub_vv vasub_vx", "i = i i", lambda alu, a, b: alu.round_off(a - b, 1)),
    ("vasubu_vv vasubu_vx", "u = u u", lambda alu, a, b: alu.round_off(a - b, 1)),
    ("vsmul_vv vsmul_vx", "i = i i", lambda alu, a, b: alu.clip(alu.round_off(a * b, alu.sew - 1))),
    ("vssrl_vv vssrl_vx", "u = u u", lambda alu, a, b: alu.round_off(a, b % alu.sew)),
    ("vssra_vv vssra_vx", "i = i u", lambda alu, a, b: alu.round_off(a, b % alu.sew)),
    ("vnclip_wv vnclip_wx", "i = 2i u", lambda alu, a, b: alu.clip(alu.round_off(a, b % (2 * alu.sew)))),
    ("vnclipu_wv vnclipu_wx", "u = 2u u", lambda alu, a, b: alu.clip(alu.round_off(a, b % (2 * alu.sew)))),
]


@each_row(SINGLE_WIDTH + WIDENING + NARROWING + COMPARISONS + SATURATING)
def test_arithmetic(name, signature, operation):
    check_lanewise(name, signature, operation)


@each_row(CARRY_IN)
def test_carry_in(name, signature, operation):
    check_lanewise(name, signature, operation, policies=UNMASKED)


@each_row(CARRY_OUT)
def test_carry_out(name, signature, operation):
    check_lanewise(name, signature, operation, policies=NO_POLICY)


@each_row(ROUNDING)
def test_fixed_point_rounding(name, signature, operation):
    check_lanewise(name, signature, operation, rounding="vxrm")
