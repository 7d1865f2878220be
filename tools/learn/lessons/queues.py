"""Queues and double buffering.

Three pipes work side by side: MTE2 copies in, V computes and MTE3 copies out. A queue passes buffers from one to the
next. The producer calls AllocTensor and EnQue, and the consumer DeQue and FreeTensor. Each of those sets or waits for
a flag, so a pipe waits only for the buffer that it needs.

With one buffer in a queue, the next tile cannot arrive until the last has been used. With two, it arrives meanwhile.
"""

import numpy as np

from ....emulator import Machine, Pointer, Run
from ....isa import ascendc as asc
from ..ascend_steps import in_global
from ..lesson import Exercise, Lesson, Question
from ..pictures import timeline


def triple(n: int, x: Pointer, y: Pointer, buffers: int) -> None:
    pipe = asc.TPipe()
    inputs = asc.TQue(asc.TPosition.VECIN, 1)
    outputs = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, buffers, 4 * 4096)
    pipe.InitBuffer(outputs, buffers, 4 * 4096)
    for start in range(0, n, 4096):
        tile = inputs.AllocTensor(np.float32)
        asc.DataCopy(tile, in_global(x + start), 4096)
        inputs.EnQue(tile)

        tile, result = inputs.DeQue(np.float32), outputs.AllocTensor(np.float32)
        asc.Muls(result, tile, 3, 4096)
        inputs.FreeTensor(tile)
        outputs.EnQue(result)

        result = outputs.DeQue(np.float32)
        asc.DataCopy(in_global(y + start), result, 4096)
        outputs.FreeTensor(result)


def arguments(n: int) -> tuple[int, np.ndarray, np.ndarray]:
    return n, np.arange(n, dtype=np.float32) - 100, np.zeros(n, np.float32)


def _run(buffers: int) -> Run:
    return Machine("ascend910b").run(triple, *arguments(5 * 4096), buffers)


def _picture() -> list[str]:
    single, double = _run(1), _run(2)
    lines = ["The tile that each pipe works on, as time goes by:"]
    for name, run in (("One buffer", single), ("Two buffers", double)):
        lines += ["", f"{name}: {run.cycles} cycles", *timeline(run, single.cycles)]
    return lines


def _early_tiles(run: Run) -> int:
    """How many tiles start to arrive before the first has been computed."""
    work = [event for event in run.trace if "dst" in event.operands]
    computed = next((event.end for event in work if event.pipe == "V"), 0)
    return sum(event.pipe == "MTE2" and event.start < computed for event in work)


def starter(n: int, x: Pointer, y: Pointer) -> None:
    pipe = asc.TPipe()
    inputs, outputs = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, 1, 4 * 1024)
    pipe.InitBuffer(outputs, 1, 4 * 1024)
    for start in range(0, n, 1024):
        tile = inputs.AllocTensor(np.float32)
        asc.DataCopy(tile, in_global(x + start), 1024)

        result = outputs.AllocTensor(np.float32)
        asc.Abs(result, tile, 1024)
        inputs.FreeTensor(tile)
        outputs.EnQue(result)

        result = outputs.DeQue(np.float32)
        asc.DataCopy(in_global(y + start), result, 1024)


def solution(n: int, x: Pointer, y: Pointer) -> None:
    pipe = asc.TPipe()
    inputs, outputs = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, 2, 4 * 1024)
    pipe.InitBuffer(outputs, 2, 4 * 1024)
    for start in range(0, n, 1024):
        tile = inputs.AllocTensor(np.float32)
        asc.DataCopy(tile, in_global(x + start), 1024)
        inputs.EnQue(tile)

        tile, result = inputs.DeQue(np.float32), outputs.AllocTensor(np.float32)
        asc.Abs(result, tile, 1024)
        inputs.FreeTensor(tile)
        outputs.EnQue(result)

        result = outputs.DeQue(np.float32)
        asc.DataCopy(in_global(y + start), result, 1024)
        outputs.FreeTensor(result)


def _objection(run: Run) -> str | None:
    return None if _early_tiles(run) > 1 else "the second tile does not start to arrive until the first is computed."


LESSON = Lesson(
    __doc__ or "",
    (triple,),
    _picture,
    Question(
        "With two buffers, how many tiles start to arrive before the first Muls has ended?",
        lambda: _early_tiles(_run(2)),
        "The third tile needs the first one's buffer, which is freed only after Muls has read it.",
    ),
    Exercise(
        "The kernel takes absolute values, a tile at a time. Some of its queue steps are missing. "
        "Put them in, and then double buffer it.",
        "ascend910b",
        starter,
        solution,
        arguments,
        lambda n, x: abs(x),
        sizes=(1024, 3072, 8192),
        objection=_objection,
        helpers=(in_global,),
    ),
)
