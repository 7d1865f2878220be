"""Floating-point arithmetic and conversions, bit for bit and flag for flag, against exact fractions."""

from rvv_model import estimates
from rvv_model.fpu import ROD, RTZ, Fpu
from rvv_model.lanewise import check_lanewise, each_row


def under(rounding, operation):
    def with_fixed_rounding(fpu, a):
        fpu.rounding = rounding
        return operation(fpu, a)

    return with_fixed_rounding


def macc(fpu, d, a, b):
    return fpu.multiply_add(a, b, d)


def nmacc(fpu, d, a, b):
    return fpu.multiply_add(-a, b, -d)


def msac(fpu, d, a, b):
    return fpu.multiply_add(a, b, -d)


def nmsac(fpu, d, a, b):
    return fpu.multiply_add(-a, b, d)


ARITHMETIC = [
    ("vfadd_vv vfadd_vf", "f = f f", Fpu.add),
    ("vfsub_vv vfsub_vf", "f = f f", Fpu.subtract),
    ("vfrsub_vf", "f = f f", lambda fpu, a, b: fpu.subtract(b, a)),
    ("vfmul_vv vfmul_vf", "f = f f", Fpu.multiply),
    ("vfdiv_vv vfdiv_vf", "f = f f", Fpu.divide),
    ("vfrdiv_vf", "f = f f", lambda fpu, a, b: fpu.divide(b, a)),
    ("vfsqrt_v", "f = f", Fpu.square_root),
    ("vfrec7_v", "f = f", estimates.reciprocal),
    ("vfwadd_vv vfwadd_vf", "2f = f f", Fpu.add),
    ("vfwadd_wv vfwadd_wf", "2f = 2f f", Fpu.add),
    ("vfwsub_vv vfwsub_vf", "2f = f f", Fpu.subtract),
    ("vfwsub_wv vfwsub_wf", "2f = 2f f", Fpu.subtract),
    ("vfwmul_vv vfwmul_vf", "2f = f f", Fpu.multiply),
]

FUSED = [
    ("vfmacc_vv vfmacc_vf", "f += f f", macc),
    ("vfnmacc_vv vfnmacc_vf", "f += f f", nmacc),
    ("vfmsac_vv vfmsac_vf", "f += f f", msac),
    ("vfnmsac_vv vfnmsac_vf", "f += f f", nmsac),
    ("vfmadd_vv vfmadd_vf", "f += f f", lambda fpu, d, a, b: fpu.multiply_add(a, d, b)),
    ("vfnmadd_vv vfnmadd_vf", "f += f f", lambda fpu, d, a, b: fpu.multiply_add(-a, d, -b)),
    ("vfmsub_vv vfmsub_vf", "f += f f", lambda fpu, d, a, b: fpu.multiply_add(a, d, -b)),
    ("vfnmsub_vv vfnmsub_vf", "f += f f", lambda fpu, d, a, b: fpu.multiply_add(-a, d, b)),
    ("vfwmacc_vv vfwmacc_vf", "2f += f f", macc),
    ("vfwnmacc_vv vfwnmacc_vf", "2f += f f", nmacc),
    ("vfwmsac_vv vfwmsac_vf", "2f += f f", msac),
    ("vfwnmsac_vv vfwnmsac_vf", "2f += f f", nmsac),
    ("vfwmaccbf16_vv vfwmaccbf16_vf", "2f += bf bf", macc),
]

ROUNDED_CONVERSIONS = [
    ("vfcvt_x_f_v", "i = f", Fpu.to_integer),
    ("vfcvt_xu_f_v", "u = f", Fpu.to_integer),
    ("vfcvt_f_x_v", "f = i", Fpu.to_float),
    ("vfcvt_f_xu_v", "f = u", Fpu.to_float),
    ("vfwcvt_x_f_v", "2i = f", Fpu.to_integer),
    ("vfwcvt_xu_f_v", "2u = f", Fpu.to_integer),
    ("vfncvt_x_f_w", "i = 2f", Fpu.to_integer),
    ("vfncvt_xu_f_w", "u = 2f", Fpu.to_integer),
    ("vfncvt_f_x_w", "f = 2i", Fpu.to_float),
    ("vfncvt_f_xu_w", "f = 2u", Fpu.to_float),
    ("vfncvt_f_f_w", "f = 2f", Fpu.to_float),
    ("vfncvtbf16_f_f_w", "bf = 2f", Fpu.to_float),
]

FIXED_CONVERSIONS = [
    ("vfcvt_rtz_x_f_v", "i = f", under(RTZ, Fpu.to_integer)),
    ("vfcvt_rtz_xu_f_v", "u = f", under(RTZ, Fpu.to_integer)),
    ("vfwcvt_rtz_x_f_v", "2i = f", under(RTZ, Fpu.to_integer)),
    ("vfwcvt_rtz_xu_f_v", "2u = f", under(RTZ, Fpu.to_integer)),
    ("vfncvt_rtz_x_f_w", "i = 2f", under(RTZ, Fpu.to_integer)),
    ("vfncvt_rtz_xu_f_w", "u = 2f", under(RTZ, Fpu.to_integer)),
    ("vfncvt_rod_f_f_w", "f = 2f", under(ROD, Fpu.to_float)),
    ("vfwcvt_f_x_v", "2f = i", Fpu.to_float),
    ("vfwcvt_f_xu_v", "2f = u", Fpu.to_float),
    ("vfwcvt_f_f_v", "2f = f", Fpu.to_float),
    ("vfwcvtbf16_f_f_v", "2f = bf", Fpu.to_float),
]

UNROUNDED = [
    ("vfrsqrt7_v", "f = f", estimates.reciprocal_root),
    ("vfmin_vv vfmin_vf", "f = f f", Fpu.minimum),
    ("vfmax_vv vfmax_vf", "f = f f", Fpu.maximum),
    ("vfsgnj_vv vfsgnj_vf", "f = f f", lambda _, a, b: a.with_sign(b.negative)),
    ("vfsgnjn_vv vfsgnjn_vf", "f = f f", lambda _, a, b: a.with_sign(not b.negative)),
    ("vfsgnjx_vv vfsgnjx_vf", "f = f f", lambda _, a, b: a.with_sign(a.negative != b.negative)),
    ("vfneg_v", "f = f", lambda _, a: -a),
    ("vfabs_v", "f = f", lambda _, a: a.with_sign(False)),
    ("vfclass_v", "u = f", Fpu.classify),
]

COMPARISONS = [
    ("vmfeq_vv vmfeq_vf", "b = f f", Fpu.equal),
    ("vmfne_vv vmfne_vf", "b = f f", lambda fpu, a, b: not fpu.equal(a, b)),
    ("vmflt_vv vmflt_vf", "b = f f", Fpu.less),
    ("vmfle_vv vmfle_vf", "b = f f", Fpu.less_or_equal),
    ("vmfgt_vv vmfgt_vf", "b = f f", lambda fpu, a, b: fpu.less(b, a)),
    ("vmfge_vv vmfge_vf", "b = f f", lambda fpu, a, b: fpu.less_or_equal(b, a)),
]


@each_row(ARITHMETIC + FUSED + ROUNDED_CONVERSIONS)
def test_with_a_rounding_mode(name, signature, operation):
    check_lanewise(name, signature, operation, rounding="frm")


@each_row(FIXED_CONVERSIONS + UNROUNDED + COMPARISONS)
def test_without_a_rounding_mode(name, signature, operation):
    check_lanewise(name, signature, operation)
