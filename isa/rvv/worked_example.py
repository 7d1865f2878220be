"""Runs an intrinsic on small inputs and lays out what went in and what came out, lane by lane."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run, pointer
from ...emulator.chips.rvv import SMALLEST_VLEN
from ...emulator.events import ACTIVE, MASKED
from .binding import explicit_function, function_named
from .csrs import csrr
from .prototypes import Prototype
from .types import CType, PointerType, ScalarType, VectorType

_LANES, _VL, _MOST_SHOWN = 8, 6, 16
_NUMBERS = ([3, -1, 4, 1, -5, 9, 2, -6], [2, 7, 4, -8, 0, 3, -1, 5], [10, 20, 30, 40, 50, 60, 70, 80])
_BITS = ([0, 0, 1, 0, 1, 1, 0, 1], [1, 0, 1, 1, 0, 1, 0, 0], [1, 1, 0, 1, 0, 1, 1, 0])
_SHUFFLE = [4, 0, 2, 5, 1, 3, 7, 6]
_FLAG_NAMES = ("inexact", "underflow", "overflow", "divide by zero", "invalid")
_AGNOSTIC = "?"

Rows = list[tuple[str, list[str]]]


def worked_example(prototype: Prototype) -> list[str]:
    vlen = max(SMALLEST_VLEN, _LANES * prototype.base.ratio)
    inputs = {name: _sample(prototype, name, vlen) for name, _ in prototype.parameters}
    before = {name: value.copy() for name, value in inputs.items() if isinstance(value, np.ndarray)}
    run = Machine("rvv", vlen=vlen, record="values", strict=False).run(lambda: _call(prototype, inputs))
    result, fflags, vxsat = run.result

    rows: Rows = []
    for name, c_type in prototype.parameters:
        if name in before and name != "new_vl":
            rows += _rows(f"memory at {name}" if isinstance(c_type, PointerType) else name, before[name])
    if prototype.result is None:
        rows += _rows("memory after", inputs["rs1"])
    elif isinstance(prototype.result, VectorType):
        rows += _result_rows(prototype, run)

    arguments = ", ".join(name if name in before else f"{name}={value}" for name, value in inputs.items())
    returned = f" gives {result}" if isinstance(prototype.result, ScalarType) else ""
    notes = [f"new_vl is {inputs['new_vl'][0]}."] if "new_vl" in inputs else []
    if raised := [name for bit, name in enumerate(_FLAG_NAMES) if fflags >> bit & 1]:
        notes.append(f"fflags shows: {', '.join(raised)}.")
    if vxsat:
        notes.append("vxsat is set.")
    if any(_AGNOSTIC in cells for _, cells in rows):
        notes.append(f"A lane marked {_AGNOSTIC} is agnostic: a kernel may not rely on what it holds.")
    body = [f"{prototype.name}({arguments}){returned}", *_table(rows), *notes]
    return [f"Example, at VLEN {vlen}:", *(f"  {line}" for line in body)]


def _sample(prototype: Prototype, name: str, vlen: int) -> Any:
    c_type, base = dict(prototype.parameters)[name], prototype.base
    moves_memory = prototype.instruction.moves_memory
    segment_bytes = base.fields * base.sew // 8
    if isinstance(c_type, PointerType):
        return _sample_memory(prototype, name, c_type.target.dtype)
    if isinstance(c_type, ScalarType):
        usual = {"vl": _VL, "avl": 2 * _LANES + 3, "frm": 0, "vxrm": 0, "index": 1}
        return usual.get(name, 2 * segment_bytes if moves_memory else 2.5 if c_type.is_float else 2)
    sources = [each for each, _ in prototype.operands if each != "vd"]
    which = sources.index(name) % 2 if name in sources else 2
    shape, dtype = c_type.shape(vlen), c_type.element.dtype
    if c_type.is_mask:
        return np.resize(_BITS[which], shape).astype(bool)
    if moves_memory and name in ("rs2", "vs2"):
        return np.resize(np.multiply(_SHUFFLE, segment_bytes), shape).astype(dtype)
    numbers = np.resize(_NUMBERS[which], shape[-1]) + 10 * np.arange(c_type.fields).reshape(*shape[:-1], 1)
    if "fixed-point" in prototype.instruction.chapter and not (c_type.kind == "u" and base.kind == "i"):
        numbers = numbers * (14 if c_type is base else 99)  # Large enough for some lanes to saturate.
    return (numbers / 2 if c_type.element.is_float else abs(numbers) if c_type.kind == "u" else numbers).astype(dtype)


def _sample_memory(prototype: Prototype, name: str, dtype: np.dtype) -> np.ndarray:
    if name == "new_vl" or (prototype.base.is_mask and prototype.result is None):
        return np.zeros(1, dtype)
    if prototype.base.is_mask:
        return np.packbits(_BITS[1], bitorder="little")
    segments = _VL - 2 if "new_vl" in prototype.form.operands else 2 * _VL
    count = segments * prototype.base.fields
    return np.zeros(count, dtype) if prototype.result is None else np.arange(10, 10 + count).astype(dtype)


def _call(prototype: Prototype, inputs: dict[str, Any]) -> tuple[Any, int, int]:
    args = [_argument(c_type, inputs[name]) for name, c_type in prototype.parameters]
    result = explicit_function(prototype)(*args)
    return result if isinstance(prototype.result, ScalarType) else None, csrr("fflags"), csrr("vxsat")


def _argument(c_type: CType, lanes: Any) -> Any:
    if not isinstance(c_type, VectorType):
        return pointer(lanes) if isinstance(c_type, PointerType) else lanes
    if c_type.is_mask:
        return function_named(f"vlm_v_{c_type}")(pointer(np.packbits(lanes, bitorder="little")), lanes.size)
    segment = f"seg{c_type.fields}" if c_type.fields > 1 else ""
    return function_named(f"vl{segment}e{c_type.sew}_v_{c_type}")(pointer(lanes.T.copy()), lanes.shape[-1])


def _result_rows(prototype: Prototype, run: Run) -> Rows:
    event, policy = run.trace[-1], prototype.policy
    assert event.lanes is not None and event.lane_states is not None
    kept = np.where(event.lane_states == MASKED, policy.keeps_masked, policy.keeps_tail)
    return _rows("result", event.lanes, (event.lane_states == ACTIVE) | kept)


def _rows(label: str, lanes: np.ndarray, defined: Any = True) -> Rows:
    def text(value: Any) -> str:
        return str(int(value)) if lanes.dtype.kind in "iub" else f"{float(value):.4g}"

    cells = np.where(defined, np.vectorize(text)(lanes), _AGNOSTIC).tolist()
    return [(label, cells)] if lanes.ndim == 1 else [(f"{label}, field {i}", row) for i, row in enumerate(cells)]


def _table(rows: Rows) -> list[str]:
    if not rows:
        return []
    rows = [("", [str(lane) for lane in range(max(len(cells) for _, cells in rows))]), *rows]
    rows = [(label, cells[:_MOST_SHOWN] + ["..."] * (len(cells) > _MOST_SHOWN)) for label, cells in rows]
    label_width = max(len(label) for label, _ in rows)
    width = max(len(cell) for _, cells in rows for cell in cells) + 1
    return [label.ljust(label_width + 1) + "".join(cell.rjust(width) for cell in cells) for label, cells in rows]
