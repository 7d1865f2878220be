"""Strip-mining and vsetvl.

A RISC-V vector register holds VLEN bits, and every chip chooses its own VLEN. So a kernel never counts on a number of
lanes. It tells vsetvl how many elements remain, and is told how many to do now: that is vl. Each pass of the loop is
a strip.

The last strip is usually short. Its lanes from vl on are the tail, which loads and stores leave alone, so no scalar
loop is needed for the remainder.
"""

import numpy as np

from ....emulator import Event, Machine, Pointer, Run
from ....isa import rvv
from ..lesson import Exercise, Lesson, Question
from ..pictures import LANE_LEGEND, events_named, grid, lane_row


def double(n: int, x: Pointer, y: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m1(n)
        strip = rvv.vle32_v_i32m1(x, vl)
        rvv.vse32_v_i32m1(y, rvv.vadd(strip, strip, vl), vl)
        x, y, n = x + vl, y + vl, n - vl


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(1, n + 1, dtype=np.int32), np.zeros(n, np.int32)


def _sums(vlen: int, n: int) -> list[Event]:
    return events_named(Machine("rvv", vlen=vlen, record="values").run(double, *arguments(n)), "vadd")


def _picture() -> list[str]:
    lines = ["What vadd gives for x = 1, 2, ... 10:"]
    for vlen in (128, 256):
        lines += ["", *grid((lane_row(f"vl = {each.config['vl']}", each) for each in _sums(vlen, 10)), f"VLEN {vlen}")]
    return [*lines, "", LANE_LEGEND]


def starter(n: int, x: Pointer, y: Pointer) -> None:
    for start in range(0, n, 4):
        strip = rvv.vle32_v_i32m1(x + start, 4)
        rvv.vse32_v_i32m1(y + start, rvv.vmul(strip, strip, 4), 4)


def solution(n: int, x: Pointer, y: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m1(n)
        strip = rvv.vle32_v_i32m1(x, vl)
        rvv.vse32_v_i32m1(y, rvv.vmul(strip, strip, vl), vl)
        x, y, n = x + vl, y + vl, n - vl


def _objection(run: Run) -> str | None:
    longest = max((event.config["vl"] for event in events_named(run, "vle")), default=0)
    lanes = int(run.options["vlen"]) // 32
    return f"the longest strip uses {longest} of {lanes} lanes. Let vsetvl choose." if longest < lanes else None


LESSON = Lesson(
    __doc__ or "",
    (double,),
    _picture,
    Question(
        "VLEN is 512 and n is 37. What is vl in the last strip?",
        lambda: _sums(512, 37)[-1].config["vl"],
        "512 bits are 16 lanes, so the strips take 16, 16 and 5. A chip may also share the last two out as 11 and 10, "
        "which is one more reason to advance by vl.",
    ),
    Exercise(
        "The kernel squares x into y, but its author counted on four lanes and on n being a multiple of four. "
        "Make it right for every n, and let it use all the lanes of a wider chip.",
        "rvv",
        starter,
        solution,
        arguments,
        lambda n, x: x * x,
        objection=_objection,
    ),
)
