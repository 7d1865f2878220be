"""The padding that would stand next to each 32-byte block."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import pad_blocks as ascend
from ..ascend.tiling import BLOCK_BYTES
from ..catalogue import catalogued
from . import operands


def _sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": np.arange(1, 49, dtype=np.float16), "mode": 1, "right": False}


def _reference(x: np.ndarray, mode: int, right: bool) -> np.ndarray:
    lanes = BLOCK_BYTES // x.itemsize
    padded = np.pad(x.reshape(-1, lanes), ((0, 0), (lanes, lanes)), ("edge", "symmetric", "reflect")[mode])
    if mode == 2:
        padded[:, [0, -1]] = 0
    return (padded[:, -lanes:] if right else padded[:, :lanes]).reshape(x.shape)


@catalogued(["ascendc"], sample=_sample, reference=_reference, ascend_chip="ascend310p")
def pad_blocks(machine: Machine, x: np.ndarray, mode: int, right: bool, *, out: np.ndarray | None = None) -> Run:
    """VectorPadding of each 32-byte block.

    Each block becomes the padding that would stand to its left, or with `right` to its right. For the block `abcd`,
    mode 0 gives `aaaa` or `dddd`, mode 1 `dcba`, and mode 2 `0dcb` or `cba0`. `x` is flat, of whole blocks, and holds
    16-bit or 32-bit integers or floats. Only the 310P has the instruction.

    Inferred: all but mode 0 on the left in float16, which is the one case that the vendor prints numbers for.
    """
    if not machine.offers("VectorPadding"):
        raise ValueError(f"pad_blocks needs VectorPadding, which chip {machine.chip} lacks; use ascend310p")
    x = operands.array("x", x, "float16", "int16", "uint16", "float32", "int32", "uint32", rank=1)
    if x.nbytes % BLOCK_BYTES:
        lanes = BLOCK_BYTES // x.itemsize
        raise ValueError(f"`x` must be whole 32-byte blocks, so a multiple of {lanes} elements, but has {x.size}")
    mode, right = operands.integer("mode", mode, 0, 2), operands.flag("right", right)
    out = operands.output(out, x.shape, x.dtype, {"x": x}, in_place=True)
    return operands.with_result(ascend.launch(machine, x, out, mode, right), out)
