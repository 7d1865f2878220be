"""The unified buffer.

An Ascend vector core has no vector registers. It computes from its unified buffer to its unified buffer: 192 KiB on
the 910B, which the kernel lays out itself. Data must be copied in from global memory, and results copied out.

The buffer is made of 32-byte blocks. A tensor starts on a block, and DataCopy moves whole blocks only, dropping any
remainder without a word. DataCopyPad counts in bytes. Copies and arithmetic run on separate pipes, so something must
make each wait for the one before. Here that is a barrier, and a later lesson has a better way.
"""

import numpy as np

from ....emulator import Machine, Pointer
from ....emulator.events import ACTIVE
from ....isa import ascendc as asc
from ..ascend_steps import in_global
from ..lesson import Exercise, Lesson, Question
from ..pictures import UNTOUCHED, events_named, grid

_BLOCK_BYTES = 32


def add_one(n: int, x: Pointer, y: Pointer) -> None:
    source = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 32)
    result = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 128, 32)
    asc.DataCopy(source, in_global(x), n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Adds(result, source, 1, n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(in_global(y), result, n)


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(1, n + 1, dtype=np.float32), np.zeros(n, np.float32)


def _picture() -> list[str]:
    run = Machine("ascend910b", record="values").run(add_one, *arguments(24))
    rows = []
    for event, address in zip(events_named(run, "DataCopy", "Adds"), (0, 128), strict=False):
        values = np.asarray(event.lanes)[event.lane_states == ACTIVE].reshape(-1, _BLOCK_BYTES // 4)
        cells = [UNTOUCHED] * (address // _BLOCK_BYTES) + [f"{block[0]:g}-{block[-1]:g}" for block in values]
        rows.append((event.name, cells + [UNTOUCHED] * (8 - len(cells))))
    return ["The blocks that are written for x = 1, 2, ... 24. Each holds eight floats:", "", *grid(rows, "block")]


def _elements_written(n: int) -> int:
    *inputs, y = arguments(n)
    Machine("ascend910b", strict=False).run(add_one, *inputs, y)
    return int(np.count_nonzero(y))


def starter(n: int, x: Pointer, y: Pointer) -> None:
    tile = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 512)
    asc.DataCopy(tile, in_global(x), n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Muls(tile, tile, 3, n)
    asc.DataCopy(in_global(y), tile, n)


def solution(n: int, x: Pointer, y: Pointer) -> None:
    tile = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 512)
    exactly = asc.DataCopyExtParams(1, 4 * n, 0, 0, 0)
    asc.DataCopyPad(tile, in_global(x), exactly, asc.DataCopyPadExtParams())
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Muls(tile, tile, 3, n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopyPad(in_global(y), tile, exactly)


LESSON = Lesson(
    __doc__ or "",
    (in_global, add_one),
    _picture,
    Question(
        "Now n is 21. How many elements of y are written?",
        lambda: _elements_written(21),
        "21 floats are two whole blocks and five more, which DataCopy drops. Lanescope warns of it: copy-rounding.",
    ),
    Exercise(
        "The kernel should triple x into y for any n up to 512. One pipe does not wait for another, and some sizes "
        "lose elements. Mend both. `lanescope explain DataCopyPad` will help.",
        "ascend910b",
        starter,
        solution,
        arguments,
        lambda n, x: 3 * x,
        sizes=(16, 1, 21, 300),
        helpers=(in_global,),
    ),
)
