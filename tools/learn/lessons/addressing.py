"""Strided, indexed and segment access.

A plain load takes neighbouring elements. A strided load steps by a fixed distance, as down the column of a matrix. An
indexed load takes each lane's distance from another vector. Both count in bytes, not in elements.

A segment load reads an array of structs, such as pixels, and deals each field to a vector of its own. Strided and
indexed loads cost a cycle or more for each element, so prefer a plain or a segment load where one fits.
"""

import numpy as np

from ....emulator import Event, Machine, Pointer, Run
from ....isa import rvv
from ..lesson import Exercise, Lesson, Question
from ..pictures import events_named, grid, lane_row


def four_loads(x: Pointer, distances: Pointer, stride: int) -> None:
    rvv.vle32_v_i32m1(x, 4)
    rvv.vlse32_v_i32m1(x, stride, 4)
    rvv.vluxei8_v_i32m1(x, rvv.vle8_v_u8mf4(distances, 4), 4)
    rvv.vlseg3e32_v_i32m1x3(x, 4)


def _loads(stride: int) -> list[Event]:
    x, distances = np.arange(16, dtype=np.int32), np.array([52, 4, 4, 28], np.uint8)
    return events_named(Machine("rvv", record="values").run(four_loads, x, distances, stride), "vle32", "vls", "vlux")


def _picture() -> list[str]:
    plain, strided, indexed, segment = _loads(16)
    rows = [lane_row("plain", plain), lane_row("stride 16", strided), lane_row("distances 52, 4, 4, 28", indexed)]
    rows += [lane_row(f"segment, field {field}", segment, field) for field in range(3)]
    return ["x[i] is i, so each lane shows which element it came from:", "", *grid(rows)]


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(3 * n, dtype=np.int32).reshape(n, 3) ** 2 % 251, np.zeros(n, np.int32)


def starter(n: int, pixels: Pointer, y: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m1(n)
        red, green, blue = (rvv.vlse32_v_i32m1(pixels + field, 3, vl) for field in range(3))
        rvv.vse32(y, rvv.vadd(rvv.vadd(red, green, vl), blue, vl), vl)
        pixels, y, n = pixels + 3 * vl, y + vl, n - vl


def solution(n: int, pixels: Pointer, y: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m1(n)
        fields = rvv.vlseg3e32_v_i32m1x3(pixels, vl)
        red, green, blue = (rvv.vget_v_i32m1x3_i32m1(fields, field) for field in range(3))
        rvv.vse32(y, rvv.vadd(rvv.vadd(red, green, vl), blue, vl), vl)
        pixels, y, n = pixels + 3 * vl, y + vl, n - vl


def _objection(run: Run) -> str | None:
    hint = "it has no segment load. Use vlseg3e32_v_i32m1x3, and take its fields with vget_v_i32m1x3_i32m1."
    return None if events_named(run, "vlseg3") else hint


LESSON = Lesson(
    __doc__ or "",
    (four_loads,),
    _picture,
    Question(
        "The stride is 12. Which element does lane 3 of the strided load get?",
        lambda: int(np.asarray(_loads(12)[1].lanes)[3]),
        "Lane 3 is 36 bytes on, and an element takes four.",
    ),
    Exercise(
        "The kernel should add up the red, green and blue of each pixel. First mend its stride. "
        "Then replace the three strided loads with one segment load.",
        "rvv",
        starter,
        solution,
        arguments,
        lambda n, pixels: pixels.sum(1),
        objection=_objection,
    ),
)
