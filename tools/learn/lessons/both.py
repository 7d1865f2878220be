"""One kernel on both machines.

Here is max(x, 0) + 1 twice. RVV moves short strips through registers: the loop is the kernel's, and the hardware
chooses the length. Ascend moves one long tile through its buffer: the kernel chooses the length, and the loop over
repeats is the hardware's.

So RVV issues many cheap instructions, and asks you to think about tails and policies. Ascend issues a few that are slow
to start, and asks you to think about blocks and pipes. Both give the same bits.
"""

import numpy as np

from ....emulator import Event, Machine, Pointer
from ....isa import ascendc as asc
from ....isa import rvv
from ..ascend_steps import STEPS, copy_in, copy_out
from ..lesson import Exercise, Lesson, Question
from ..pictures import UNTOUCHED


def on_rvv(n: int, x: Pointer, y: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m8(n)
        strip = rvv.vfmax(rvv.vle32_v_f32m8(x, vl), 0.0, vl)
        rvv.vse32(y, rvv.vfadd(strip, 1.0, vl), vl)
        x, y, n = x + vl, y + vl, n - vl


def on_ascend(n: int, x: Pointer, y: Pointer) -> None:
    tile = copy_in(x, n, address=0)
    asc.Maxs(tile, tile, 0, n)
    asc.Adds(tile, tile, 1, n)
    copy_out(y, tile, n)


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(n, dtype=np.float32) % 19 - 9, np.zeros(n, np.float32)


def _picture() -> list[str]:
    lines = ["The instructions for 1024 floats: Load, Compute, Store and others."]
    for chip, kernel in (("spacemit-x60", on_rvv), ("ascend910b", on_ascend)):
        run = Machine(chip).run(kernel, *arguments(1024))
        lines += ["", f"{chip}: {run.instructions} instructions, {run.cycles} cycles", "".join(map(_letter, run.trace))]
    return lines


def _letter(event: Event) -> str:
    if event.pipe == "memory":
        return "L" if event.result else "S"
    return {"MTE2": "L", "vector": "C", "V": "C", "MTE3": "S"}.get(event.pipe, UNTOUCHED)


def starter(n: int, x: Pointer, y: Pointer) -> None:
    tile = copy_in(x, n, address=0)
    spare = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 4 * n, n)
    asc.Duplicate(spare, 0, n)
    # On RVV:  half = vfmul(strip, 0.5, vl);  result = vfmin(vfmax(strip, half, vl), 6.0, vl)
    copy_out(y, tile, n)


def solution(n: int, x: Pointer, y: Pointer) -> None:
    tile = copy_in(x, n, address=0)
    spare = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 4 * n, n)
    asc.Muls(spare, tile, 0.5, n)
    asc.Max(tile, tile, spare, n)
    asc.Mins(tile, tile, 6, n)
    copy_out(y, tile, n)


LESSON = Lesson(
    __doc__ or "",
    (on_rvv, on_ascend),
    _picture,
    Question(
        "The SpacemiT X60 has a VLEN of 256. How many instructions does it run for 2048 floats?",
        lambda: Machine("spacemit-x60").run(on_rvv, *arguments(2048)).instructions,
        "At LMUL 8 a strip is 64 floats, so there are 32 strips of five instructions. Ascend's count stays the same.",
    ),
    Exercise(
        "Port the RVV lines in the kernel's comment to AscendC, so that y is min(max(x, x / 2), 6). "
        "Calls that take a scalar end in s, such as Muls and Mins.",
        "ascend910b",
        starter,
        solution,
        arguments,
        lambda n, x: np.minimum(np.maximum(x, x / 2), 6),
        sizes=(8, 64, 1000),
        helpers=STEPS,
    ),
)
