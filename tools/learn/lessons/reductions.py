"""Reductions.

A reduction folds the active lanes of a vector, and lane 0 of another, into lane 0 of its result. It is slow, because
the lanes must talk to each other. So a good loop keeps one partial result in each lane, and reduces once at the end.

That needs care in the last strip. It is short, and the partial results in its tail must survive: the accumulating
instruction needs _tu. With floats the order of the additions follows VLEN, so the last bits of a sum do too.
"""

import numpy as np

from ....emulator import Event, Machine, Pointer, Run
from ....isa import rvv
from ..lesson import Exercise, Lesson, Question
from ..pictures import LANE_LEGEND, events_named, grid, lane_row


def total(n: int, x: Pointer) -> int:
    lanes = rvv.vsetvlmax_e32m1()
    zeros = sums = rvv.vmv_v_x_i32m1(0, lanes)
    while n:
        vl = rvv.vsetvl_e32m1(n)
        sums = rvv.vadd_vv_i32m1_tu(sums, sums, rvv.vle32_v_i32m1(x, vl), vl)
        x, n = x + vl, n - vl
    return rvv.vmv_x_s_i32m1_i32(rvv.vredsum(sums, zeros, lanes))


def _steps(n: int) -> list[Event]:
    run = Machine("rvv", record="values").run(total, n, np.arange(1, n + 1, dtype=np.int32))
    return events_named(run, "vadd", "vredsum")


def _picture() -> list[str]:
    rows = (lane_row(f"{event.name}, vl = {event.config['vl']}", event) for event in _steps(10))
    return ["The sum of 1, 2, ... 10 at VLEN 128:", "", *grid(rows), "", LANE_LEGEND]


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(n, dtype=np.int32) * 37 % 101 - 200, np.zeros(1, np.int32)


def starter(n: int, x: Pointer, largest: Pointer) -> None:
    best = rvv.vmv_v_x_i32m1(x[0], 1)
    while n:
        vl = rvv.vsetvl_e32m1(n)
        best = rvv.vredmax(rvv.vle32_v_i32m1(x, vl), best, vl)
        x, n = x + vl, n - vl
    rvv.vse32(largest, best, 1)


def solution(n: int, x: Pointer, largest: Pointer) -> None:
    lanes = rvv.vsetvlmax_e32m1()
    best = rvv.vmv_v_x_i32m1(x[0], lanes)
    while n:
        vl = rvv.vsetvl_e32m1(n)
        best = rvv.vmax_vv_i32m1_tu(best, best, rvv.vle32_v_i32m1(x, vl), vl)
        x, n = x + vl, n - vl
    rvv.vse32(largest, rvv.vredmax(best, best, lanes), 1)


def _objection(run: Run) -> str | None:
    count = len(events_named(run, "vred"))
    return None if count == 1 else f"it runs {count} reductions, where it should run one."


LESSON = Lesson(
    __doc__ or "",
    (total,),
    _picture,
    Question(
        "Now x is 1, 2, ... 7. What does lane 3 of sums hold when the loop ends?",
        lambda: int(np.asarray(_steps(7)[-2].lanes)[3]),
        "The second strip has three lanes, so lane 3 is tail and keeps what the first strip gave it.",
    ),
    Exercise(
        "The kernel finds the largest element, with a reduction in every strip. Make it reduce only once.",
        "rvv",
        starter,
        solution,
        arguments,
        lambda n, x: x.max(keepdims=True),
        objection=_objection,
    ),
)
