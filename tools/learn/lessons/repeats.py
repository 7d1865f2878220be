"""Repeats and strides.

The vector unit works on eight blocks at a time, which is 256 bytes or 64 floats. That is a repeat, and one instruction
runs up to 255 of them.

Each operand has two strides, both counted in blocks. The block stride is the step from one block to the next within a
repeat. The repeat stride is the step from the start of one repeat to the start of the next. 1 and 8 walk straight
through memory. A repeat stride of 0 reads the same data every time, which is how a row is broadcast.
"""

import numpy as np

from ....emulator import Machine, Pointer, Run
from ....isa import ascendc as asc
from ..ascend_steps import STEPS, copy_in, copy_out
from ..lesson import Exercise, Lesson, Question
from ..pictures import UNTOUCHED, events_named

_BLOCKS = 64


def fill(y: Pointer, repeats: int, block_stride: int, repeat_stride: int) -> None:
    tile = copy_in(y, 512, address=0)
    asc.Duplicate(tile, 1, 64, repeats, block_stride, repeat_stride)
    copy_out(y, tile, 512)


def _blocks_written(repeats: int, block_stride: int, repeat_stride: int) -> np.ndarray:
    y = np.zeros((_BLOCKS, 8), np.float32)
    Machine("ascend910b").run(fill, y, repeats, block_stride, repeat_stride)
    return np.flatnonzero(y.any(axis=1))


def _picture() -> list[str]:
    lines = ["The first 64 blocks, each with the number of the repeat that writes it:", "", "block repeat"]
    for strides in ((1, 8), (1, 12), (2, 16), (3, 1)):
        cells = np.full(_BLOCKS, UNTOUCHED)
        for repeat in (2, 1, 0):
            cells[_blocks_written(repeat + 1, *strides)] = str(repeat)
        lines.append(f"{strides[0]:5} {strides[1]:6}  {''.join(cells)}")
    return lines


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    rows, bias = np.arange(64 * n, dtype=np.float32).reshape(n, 64), np.arange(64, dtype=np.float32) ** 2
    return n, rows, bias, np.zeros_like(rows)


def starter(n: int, rows: Pointer, bias: Pointer, y: Pointer) -> None:
    row, tile = copy_in(bias, 64, address=0), copy_in(rows, 64 * n, address=256)
    for start in range(0, 64 * n, 64):
        asc.Add(tile[start], tile[start], row, 64)
    copy_out(y, tile, 64 * n)


def solution(n: int, rows: Pointer, bias: Pointer, y: Pointer) -> None:
    row, tile = copy_in(bias, 64, address=0), copy_in(rows, 64 * n, address=256)
    asc.Add(tile, tile, row, 64, n, asc.BinaryRepeatParams(1, 1, 1, 8, 8, 0))
    copy_out(y, tile, 64 * n)


def _objection(run: Run) -> str | None:
    count = len(events_named(run, "Add"))
    return None if count == 1 else f"it calls Add {count} times, where once will do."


LESSON = Lesson(
    __doc__ or "",
    (fill,),
    _picture,
    Question(
        "There are 3 repeats, the block stride is 2 and the repeat stride is 20. Which is the last block written, "
        "counting from 0?",
        lambda: int(_blocks_written(3, 2, 20)[-1]),
        "The last repeat starts at block 40, and its eighth block is seven steps of 2 further on.",
    ),
    Exercise(
        "The kernel adds a bias to each of n rows of 64 floats, with an Add for each row. Do it with one: "
        "Add(dst, src0, src1, 64, repeats, BinaryRepeatParams(...)). The struct takes the three block strides, "
        "and then the three repeat strides.",
        "ascend910b",
        starter,
        solution,
        arguments,
        lambda n, rows, bias: rows + bias,
        sizes=(1, 3, 100),
        objection=_objection,
        helpers=STEPS,
    ),
)
