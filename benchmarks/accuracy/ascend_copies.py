"""Contiguous copies on one core, by size.

The state of the cache is not given. The 910B1's loads are read as coming from global memory, and the 910B3's from L2.
"""

from functools import partial

import numpy as np
from ascend_parts import check_races_only, chip_of, in_memory, local, table
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac
from rows import Row, Unusable

LEVEL = "copy"
BUFFER_BYTES = 192 * 1024


def cycles_of(chip, path, size):
    """From the start of one copy to that of the next."""

    def kernel(pointer):
        memory, buffer = in_memory(pointer), local(np.uint8, 0, size)
        if path != "gm_to_ub":
            ac.Duplicate(buffer.ReinterpretCast(np.int32), 0, size // 4)
            ac.PipeBarrier(ac.PIPE_ALL)
        for number in range(3):
            if path == "ub_to_ub":
                ac.DataCopy(local(np.uint8, BUFFER_BYTES // 2, size), buffer, size)
            elif path == "ub_to_gm":
                ac.DataCopy(memory[number * size], buffer, size)
                ac.PipeBarrier(ac.PIPE_MTE3)
            else:
                ac.DataCopy(buffer, memory[number * size * (chip == "ascend910b")], size)
                ac.PipeBarrier(ac.PIPE_MTE2)

    run = Machine(chip, auto_sync=False, strict=False).run(kernel, np.zeros(3 * size, np.uint8))
    check_races_only(run)
    *_, before, last = (event for event in run.trace if event.name == "DataCopy")
    return last.start - before.start


def rows(data):
    for row in table(data / "dma_by_size.csv"):
        chip, path, size = chip_of(row), row["path"], int(row["bytes"])
        if size * (1 + (path == "ub_to_ub")) > BUFFER_BYTES:
            yield Unusable(chip, path, LEVEL, "its operands do not fit in the unified buffer")
        else:
            predict = partial(cycles_of, chip, path, size)
            yield Row(chip, path, f"{size} B", "", LEVEL, float(row["cycles_per_copy"]), predict, path != "ub_to_ub")
