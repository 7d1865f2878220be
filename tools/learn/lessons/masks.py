"""Mask modes.

Ascend's mask says which lanes of a repeat take part. The others keep what the buffer held. It can be given as a count,
for the first so many lanes, or as two 64-bit words with a bit for each lane. Either way it starts afresh in every
repeat.

In counter mode it counts elements in all, and the hardware works out the repeats. Calls that take just a count use
that mode. The mask is a register, so it lasts until something changes it.
"""

import numpy as np

from ....emulator import Machine, Pointer
from ....isa import ascendc as asc
from ..ascend_steps import STEPS, copy_in, copy_out
from ..lesson import Exercise, Lesson, Question
from ..pictures import UNTOUCHED


def three_masks(y: Pointer, mask: int, repeats: int) -> None:
    tile = copy_in(y, 768, address=0)
    asc.Duplicate(tile[0], 1, mask, repeats, 1, 8)
    asc.Duplicate(tile[256], 1, [0x5555_0000_0000_00FF, 0], repeats, 1, 8)
    asc.Duplicate(tile[512], 1, 80)
    copy_out(y, tile, 768)


def _written(mask: int, repeats: int) -> np.ndarray:
    """By call, repeat and lane."""
    y = np.zeros((3, 4, 64), np.float32)
    Machine("ascend910b").run(three_masks, y, mask, repeats)
    return y != 0


def _picture() -> list[str]:
    lines = ["The 64 lanes of each of two repeats, with mask = 20. █ is written:"]
    for name, repeats in zip(("count", "bits", "counter"), _written(20, 2), strict=True):
        cells = np.where(repeats, "█", UNTOUCHED)
        lines += ["", *(f"{name:7} {number}  {''.join(cells[number])}" for number in (0, 1))]
    return lines


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    numbers = np.arange(1, 64 * n + 1, dtype=np.float32).reshape(-1, 2)
    return n, numbers, np.zeros_like(numbers)


def starter(n: int, numbers: Pointer, y: Pointer) -> None:
    tile = copy_in(numbers, 64 * n, address=0)
    asc.Muls(tile, tile, -1, 32, n, asc.UnaryRepeatParams())
    copy_out(y, tile, 64 * n)


def solution(n: int, numbers: Pointer, y: Pointer) -> None:
    tile = copy_in(numbers, 64 * n, address=0)
    asc.Muls(tile, tile, -1, [0xAAAA_AAAA_AAAA_AAAA, 0], n, asc.UnaryRepeatParams())
    copy_out(y, tile, 64 * n)


LESSON = Lesson(
    __doc__ or "",
    (three_masks,),
    _picture,
    Question(
        "Now mask is 10 and there are 3 repeats. How many elements does the first Duplicate write?",
        lambda: int(_written(10, 3)[0].sum()),
        "The count applies to each repeat, not to the whole instruction.",
    ),
    Exercise(
        "The input is n repeats of complex numbers, each a real and then an imaginary float. The kernel should negate "
        "the imaginary parts, but its mask picks the wrong half of the lanes.",
        "ascend910b",
        starter,
        solution,
        arguments,
        lambda n, numbers: numbers * [1, -1],
        sizes=(1, 2, 9),
        helpers=STEPS,
    ),
)
