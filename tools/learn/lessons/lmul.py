"""LMUL and register pressure.

There are 32 vector registers. With LMUL = 4, an instruction treats four neighbours as one long register, so a strip is
four times as long and the loop runs a quarter as often. The m4 in a name asks for that.

The price is that only 8 such groups exist. When more values are alive at once than there are groups, the compiler
spills some to memory, which soon costs more than LMUL saved.
"""

import numpy as np

from ....emulator import Event, Machine, Pointer, Run
from ....isa import rvv
from ..lesson import Exercise, Lesson, Question
from ..pictures import events_named

_REGISTERS = 32


def negate(n: int, x: Pointer, lmul: int) -> None:
    vsetvl = getattr(rvv, f"vsetvl_e32m{lmul}")
    load = getattr(rvv, f"vle32_v_i32m{lmul}")
    while n:
        vl = vsetvl(n)
        rvv.vse32(x, rvv.vneg(load(x, vl), vl), vl)
        x, n = x + vl, n - vl


def _strips(n: int, lmul: int) -> list[Event]:
    return events_named(Machine("rvv").run(negate, n, np.ones(n, np.int32), lmul), "vle")


def _picture() -> list[str]:
    lines = ["v0 to v31 in their groups, and the strips for 256 elements at VLEN 128:", ""]
    for lmul in (1, 2, 4, 8):
        strips = _strips(256, lmul)
        groups = "│".join(["█" * (2 * lmul - 1)] * (_REGISTERS // lmul))
        lines.append(f"m{lmul} {groups} {len(strips):2} of vl {strips[0].config['vl']}")
    return lines


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(6 * n, dtype=np.int32).reshape(6, n), np.zeros(n, np.int32)


def starter(n: int, rows: Pointer, y: Pointer) -> None:
    done = 0
    while done < n:
        vl = rvv.vsetvl_e32m8(n - done)
        strips = [rvv.vle32_v_i32m8(rows + row * n + done, vl) for row in range(6)]
        total = strips[0]
        for strip in strips[1:]:
            total = rvv.vadd(total, strip, vl)
        rvv.vse32(y + done, total, vl)
        done += vl


def solution(n: int, rows: Pointer, y: Pointer) -> None:
    done = 0
    while done < n:
        vl = rvv.vsetvl_e32m8(n - done)
        total = rvv.vle32_v_i32m8(rows + done, vl)
        for row in range(1, 6):
            total = rvv.vadd(total, rvv.vle32_v_i32m8(rows + row * n + done, vl), vl)
        rvv.vse32(y + done, total, vl)
        done += vl


def _objection(run: Run) -> str | None:
    sizes = {event.result: int(event.config["lmul"]) for event in events_named(run, "vle", "vadd", "vmv.v")}
    if max(sizes.values(), default=0) < 4:
        return "the strips are short. Keep LMUL at 4 or 8."
    alive: set[str] = set()
    most = 0
    for event in reversed(run.trace):
        alive = alive - {event.result} | {each for each in event.operands.values() if each in sizes}
        most = max(most, sum(sizes[each] for each in alive))
    return f"its values need {most} registers at once, and there are {_REGISTERS}." if most > _REGISTERS else None


LESSON = Lesson(
    __doc__ or "",
    (negate,),
    _picture,
    Question(
        "VLEN is 128, LMUL is 4 and n is 100. How many strips are there?",
        lambda: len(_strips(100, 4)),
        "Four registers of four lanes hold 16 elements, so six full strips leave four elements for a seventh.",
    ),
    Exercise(
        "The kernel adds six rows, and holds a strip of each at LMUL 8 before it adds any. "
        "Make it fit into the 32 registers, with an LMUL of 4 or 8.",
        "rvv",
        starter,
        solution,
        arguments,
        lambda n, rows: rows.sum(0),
        objection=_objection,
    ),
)
