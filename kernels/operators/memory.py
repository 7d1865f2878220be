"""Copying, scanning and filtering."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..catalogue import catalogued
from ..riscv import memory as riscv
from . import operands


@catalogued(["rvv"], sample=lambda _: {"x": np.arange(75, dtype=np.int32)}, reference=lambda x: x)
def memcpy(machine: Machine, x: np.ndarray, lmul: int = 8, *, out: np.ndarray | None = None) -> Run:
    """Copy an array of any type, byte for byte."""
    x = operands.array("x", x)
    out = operands.output(out, x.shape, x.dtype, {"x": x})
    return operands.with_result(machine.run(riscv.memcpy, x.nbytes, x, out, operands.lmul(lmul)), out)


def _sentence(_: np.random.Generator) -> dict[str, Any]:
    return {"text": np.frombuffer(b"A load may stop early where memory ends.\0", np.uint8)}


@catalogued(["rvv"], sample=_sentence, reference=lambda text: np.argmax(text == 0))
def strlen(machine: Machine, text: np.ndarray, *, out: np.ndarray | None = None) -> Run:
    """The number of bytes before the first zero.

    `text` is a uint8 or int8 vector that holds a zero. The result is int64, of rank 0.
    """
    text = operands.array("text", text, "uint8", "int8", rank=1)
    if text.all():
        raise ValueError("`text` must hold a zero byte to end it")
    out = operands.output(out, (), np.int64, {"text": text})
    return operands.with_result(machine.run(riscv.strlen, text, out), out)


def _flagged(random: np.random.Generator) -> dict[str, Any]:
    return {"x": np.arange(40, dtype=np.int32), "keep": random.random(40) < 0.4}


@catalogued(["rvv"], sample=_flagged, reference=lambda x, keep: x[keep])
def compact(machine: Machine, x: np.ndarray, keep: np.ndarray, *, out: np.ndarray | None = None) -> Run:
    """Stream compaction: the elements whose flag is true.

    `x` has elements of 1, 2, 4 or 8 bytes, and `keep` is a boolean array of its shape. The result is a vector.
    """
    x = operands.array("x", x)
    if x.itemsize not in (1, 2, 4, 8):
        raise ValueError(f"`x` must have elements of 1, 2, 4 or 8 bytes, but {x.dtype} has {x.itemsize}")
    keep = operands.array("keep", keep, "bool", shape=x.shape)
    out = operands.output(out, (int(np.count_nonzero(keep)),), x.dtype, {"x": x, "keep": keep})
    return operands.with_result(machine.run(riscv.compact, x.size, x, keep, out), out)
