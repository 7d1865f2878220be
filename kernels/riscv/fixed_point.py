"""Fixed-point kernels: widen to multiply, then round, saturate and narrow in one instruction.

Each halving of the element width halves LMUL too, so every value has the same number of lanes and one vl serves.
"""

from ...emulator import Pointer
from ...isa import rvv

# The luma weights of ITU-R BT.601, in 256ths.
RED, GREEN, BLUE = 77, 150, 29


def requantise(n: int, x: Pointer, multiplier: int, shift: int, zero_point: int, out: Pointer) -> None:
    """x * multiplier / 2**shift + zero_point, as int8. Halves round up."""
    while n:
        vl = rvv.vsetvl_e32m4(n)
        product = rvv.vwmul_vx_i64m8(rvv.vle32_v_i32m4(x, vl), multiplier, vl)
        words = rvv.vnclip_wx_i32m4(product, shift, rvv.VXRM_RNU, vl)
        halves = rvv.vnclip_wx_i16m2(words, 0, rvv.VXRM_RNU, vl)
        centred = rvv.vsadd_vx_i16m2(halves, zero_point, vl)
        rvv.vse8_v_i8m1(out, rvv.vnclip_wx_i8m1(centred, 0, rvv.VXRM_RNU, vl), vl)
        x, out, n = x + vl, out + vl, n - vl


def rgb_to_grey(pixels: int, x: Pointer, out: Pointer) -> None:
    while pixels:
        vl = rvv.vsetvl_e8m2(pixels)
        # A segment load deals the interleaved bytes out to one register group for each colour.
        colours = rvv.vlseg3e8_v_u8m2x3(x, vl)
        red, green, blue = (rvv.vget_v_u8m2x3_u8m2(colours, field) for field in range(3))
        luma = rvv.vwmulu_vx_u16m4(red, RED, vl)
        luma = rvv.vwmaccu_vx_u16m4(luma, GREEN, green, vl)
        luma = rvv.vwmaccu_vx_u16m4(luma, BLUE, blue, vl)
        rvv.vse8_v_u8m2(out, rvv.vnclipu_wx_u8m2(luma, 8, rvv.VXRM_RNU, vl), vl)
        x, out, pixels = x + 3 * vl, out + vl, pixels - vl
