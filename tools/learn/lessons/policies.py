"""Tail and mask policies.

An instruction computes only its active lanes: those below vl that its mask lets through. The policy says what the
other lanes of the result hold. Undisturbed lanes keep the value of an operand that you pass for the purpose. Agnostic
lanes hold old bits on one chip and all ones on the next, so their value is undefined.

Agnostic is the default. The suffix _tu keeps the tail, _mu keeps the masked-off lanes, and _tumu keeps both. A kernel
that uses an agnostic lane often passes on its author's chip. Lanescope follows such lanes, and reports them when they
reach a result.
"""

import numpy as np

from ....emulator import Machine, Pointer, Run
from ....emulator.events import UNDEFINED
from ....isa import rvv
from ..lesson import Exercise, Lesson, Question
from ..pictures import LANE_LEGEND, events_named, grid, lane_row


def add_to_odd(x: Pointer, vl: int) -> None:
    old = rvv.vle32_v_i32m2(x, 8)
    odd = rvv.vmsne(rvv.vand(old, 1, vl), 0, vl)
    rvv.vadd_vx_i32m2_m(odd, old, 10, vl)
    rvv.vadd_vx_i32m2_mu(odd, old, old, 10, vl)
    rvv.vadd_vx_i32m2_tum(odd, old, old, 10, vl)
    rvv.vadd_vx_i32m2_tumu(odd, old, old, 10, vl)


def _run(vl: int) -> Run:
    return Machine("rvv", record="values").run(add_to_odd, np.arange(1, 9, dtype=np.int32), vl)


def _picture() -> list[str]:
    events = events_named(_run(6), "vle", "vadd")
    rows = map(lane_row, ("old", "_m", "_mu", "_tum", "_tumu"), events)
    return ["With vl = 6:", "", *grid(rows), "", LANE_LEGEND]


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(n, dtype=np.int32) * 5 % 7 - 3, np.zeros(n, np.int32)


def starter(n: int, x: Pointer, y: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m1(n)
        strip = rvv.vle32_v_i32m1(x, vl)
        negative = rvv.vmslt(strip, 0, vl)
        rvv.vse32(y, rvv.vmul_vx_i32m1_m(negative, strip, -2, vl), vl)
        x, y, n = x + vl, y + vl, n - vl


def solution(n: int, x: Pointer, y: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m1(n)
        strip = rvv.vle32_v_i32m1(x, vl)
        negative = rvv.vmslt(strip, 0, vl)
        rvv.vse32(y, rvv.vmul_vx_i32m1_mu(negative, strip, strip, -2, vl), vl)
        x, y, n = x + vl, y + vl, n - vl


LESSON = Lesson(
    __doc__ or "",
    (add_to_odd,),
    _picture,
    Question(
        "Now vl is 5. How many of the eight lanes of the _tum result are undefined?",
        lambda: np.asarray(events_named(_run(5), "vadd")[2].lane_notes).tolist().count(UNDEFINED),
        "The tail is kept, and of the five lanes below vl those that hold 2 and 4 are masked off and agnostic.",
    ),
    Exercise(
        "The kernel should multiply the negative elements of x by -2, and copy the others as they are. "
        "It does so on some chips only. Choose the policy that makes it right on all.",
        "rvv",
        starter,
        solution,
        arguments,
        lambda n, x: np.where(x < 0, -2 * x, x),
    ),
)
