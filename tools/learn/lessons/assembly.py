"""The same loop in assembly.

Intrinsics hide two things that the machine has. One is state: vsetvli sets vl, the element width (e32), LMUL (m1) and
the policies (ta, ma), and later instructions take all of those from it. The other is the scalar code that moves the
pointers, in bytes, and closes the loop.

Arguments arrive in a0, a1 and so on. This lesson needs the compiler: pip install ".[compile]" in the checkout.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ....emulator import Machine, Run
from ..lesson import Exercise, Lesson, Question
from ..pictures import LANE_LEGEND, events_named, grid, lane_row

DOUBLE = """\
    .globl double
double:                               # a0 = n, a1 = x, a2 = y
1:  vsetvli t0, a0, e32, m1, ta, ma   # t0 = vl
    vle32.v v8, (a1)
    vadd.vv v8, v8, v8
    vse32.v v8, (a2)
    sub     a0, a0, t0
    slli    t0, t0, 2                 # elements to bytes
    add     a1, a1, t0
    add     a2, a2, t0
    bnez    a0, 1b                    # back to label 1
    ret
"""

STARTER = """\
    .globl kernel
kernel:                               # a0 = n, a1 = x, a2 = y
1:  vsetvli t0, a0, e16, m1, ta, ma
    vle16.v v8, (a1)
    vwmul.vv v9, v8, v8
    vse32.v v9, (a2)
    sub     a0, a0, t0
    slli    t0, t0, 1
    add     a1, a1, t0
    add     a2, a2, t0
    bnez    a0, 1b
    ret
"""

SOLUTION = """\
    .globl kernel
kernel:                               # a0 = n, a1 = x, a2 = y
1:  vsetvli t0, a0, e16, m1, ta, ma
    vle16.v v8, (a1)
    vwmul.vv v10, v8, v8              # The result fills v10 and v11.
    vse32.v v10, (a2)
    sub     a0, a0, t0
    slli    t0, t0, 1
    add     a1, a1, t0
    slli    t0, t0, 1
    add     a2, a2, t0
    bnez    a0, 1b
    ret
"""


def _run(n: int) -> Run:
    from ....isa.compiled import build

    with TemporaryDirectory() as folder:
        source = Path(folder, "double.S")
        source.write_text(DOUBLE)
        x = np.arange(1, n + 1, dtype=np.int32)
        return Machine("rvv", record="values").run(build(source)["double"], n, x, np.zeros_like(x))


def _picture() -> list[str]:
    rows = (lane_row(f"{event.name}, vl = {event.config['vl']}", event) for event in events_named(_run(6), "vl", "va"))
    return ["Register v8 for x = 1, 2, ... 6 at VLEN 128:", "", *grid(rows), "", LANE_LEGEND]


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(n, dtype=np.int16) * 7 - 900, np.zeros(n, np.int32)


LESSON = Lesson(
    __doc__ or "",
    (DOUBLE,),
    _picture,
    Question(
        "VLEN is 128 and n is 10. How many instructions run, scalar ones included?",
        lambda: _run(10).instructions,
        "Three strips take nine instructions each, and then comes ret.",
    ),
    Exercise(
        "The kernel should square 16-bit integers into 32-bit ones. One instruction is illegal, "
        "and one pointer moves too slowly.",
        "rvv",
        STARTER,
        SOLUTION,
        arguments,
        lambda n, x: x.astype(np.int32) ** 2,
    ),
)
