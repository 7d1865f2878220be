"""Conversions to and from floats. A form spells the result's kind and then the source's: x, xu (unsigned) or f."""

from ...numerics.conversions import fits, round_to_whole
from ...numerics.rounding import Rounding
from ..forms import Form, form, like, same, wide
from ..step import Lanes, Step
from ..table import Chapter
from ..types import BFLOATS, FLOATS, SIGNED, UNSIGNED

define = Chapter("chapter 13, floating-point conversions", cost="convert", rounding="frm")

_wide_float = like("f", times=2)


def _to_integers(prefix: str, times: int) -> tuple[Form, Form]:
    return (
        form(f"{prefix}x_f_v", like("i", times=times), vs2=same),
        form(f"{prefix}xu_f_v", like("u", times=times), vs2=same),
    )


def _from_integers(letter: str, times: int) -> tuple[Form, Form]:
    return (
        form(f"f_x_{letter}", same, vs2=like("i", times=times)),
        form(f"f_xu_{letter}", same, vs2=like("u", times=times)),
    )


@define("vfcvt", FLOATS, *_to_integers("", 1))
@define("vfwcvt", FLOATS, *_to_integers("", 2))
@define("vfncvt", SIGNED, form("x_f_w", same, vs2=_wide_float))
@define("vfncvt", UNSIGNED, form("xu_f_w", same, vs2=_wide_float))
def to_integer(step: Step, vs2: Lanes) -> Lanes:
    """Round to an integer. A value out of range is clamped, NaN gives the largest integer, and both are invalid."""
    if step.state.core.keeps_lanes:
        step.clamped = ~fits(round_to_whole(vs2, step.floats.rounding), step.dtype)
    return step.floats.to_integer(vs2, step.dtype)


@define("vfcvt", FLOATS, *_to_integers("rtz_", 1), rounding=None)
@define("vfwcvt", FLOATS, *_to_integers("rtz_", 2), rounding=None)
@define("vfncvt", SIGNED, form("rtz_x_f_w", same, vs2=_wide_float), rounding=None)
@define("vfncvt", UNSIGNED, form("rtz_xu_f_w", same, vs2=_wide_float), rounding=None)
def truncate_to_integer(step: Step, vs2: Lanes) -> Lanes:
    """Round towards zero, as a C cast does. A value out of range is clamped, and NaN gives the largest integer."""
    step.floats = step.floats.rounding_by(Rounding.TOWARD_ZERO)
    return to_integer(step, vs2)


@define("vfcvt", FLOATS, *_from_integers("v", 1))
@define("vfwcvt", SIGNED, form("f_x_v", _wide_float, vs2=same), rounding=None)
@define("vfwcvt", UNSIGNED, form("f_xu_v", _wide_float, vs2=same), rounding=None)
@define("vfncvt", FLOATS, *_from_integers("w", 2), form("f_f_w", same, vs2=wide))
@define("vfncvtbf16", BFLOATS, form("f_f_w", same, vs2=_wide_float))
def to_float(step: Step, vs2: Lanes) -> Lanes:
    """Round to the result's floating-point format."""
    return step.floats.to_float(vs2, step.dtype)


@define("vfwcvt", FLOATS, form("f_f_v", wide, vs2=same), rounding=None)
@define("vfwcvtbf16", BFLOATS, form("f_f_v", _wide_float, vs2=same), rounding=None)
def widen(step: Step, vs2: Lanes) -> Lanes:
    """Give the same numbers as floats of twice the width."""
    return step.extend(vs2)


@define("vfncvt", FLOATS, form("rod_f_f_w", same, vs2=wide), rounding=None)
def narrow_to_odd(step: Step, vs2: Lanes) -> Lanes:
    """Narrow, setting the last bit if anything was lost. A further narrowing then rounds as a single one would."""
    return step.floats.rounding_by(Rounding.ODD).to_float(vs2, step.dtype)
