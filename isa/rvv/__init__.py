"""The RISC-V Vector 1.0 intrinsics, under their C names without `__riscv_` and with the same arguments.

    vl = rvv.vsetvl_e32m4(n)
    total = rvv.vfadd_vv_f32m4(a, b, vl)    # the explicit name
    total = rvv.vfadd(a, b, vl)             # the overloaded one
    v = rvv.of(np.float32, lmul=4)          # for any type or LMUL
    total = v.vfadd_vv(a, b, vl)

The names are too many to list here, and each is made when first used. `dir(rvv)` has them all,
`help(rvv.vfadd_vv_f32m4)` describes one, and `lanescope explain vfadd` works through an example.
"""

from fractions import Fraction as _Fraction
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from .csrs import csrr, csrw, vlenb
from .values import Vector

if _TYPE_CHECKING:
    from .generic import Typed

FRM_RNE, FRM_RTZ, FRM_RDN, FRM_RUP, FRM_RMM = range(5)
VXRM_RNU, VXRM_RNE, VXRM_RDN, VXRM_ROD = range(4)

__all__ = [
    "FRM_RDN",
    "FRM_RMM",
    "FRM_RNE",
    "FRM_RTZ",
    "FRM_RUP",
    "VXRM_RDN",
    "VXRM_RNE",
    "VXRM_RNU",
    "VXRM_ROD",
    "Vector",
    "csrr",
    "csrw",
    "of",
    "vlenb",
]


def of(dtype: _Any, lmul: float | _Fraction = 1) -> "Typed":
    """The intrinsics for vectors of `dtype` at `lmul`, named without their type suffix."""
    from .generic import typed

    return typed(dtype, lmul)


def __getattr__(name: str) -> _Any:
    if name.startswith("_") and not name.startswith("__riscv_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .binding import function_named

    function = globals()[name] = function_named(name)
    return function


def __dir__() -> list[str]:
    from .binding import all_names

    return __all__ + all_names()
