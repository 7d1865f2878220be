"""Loads and stores. The segment versions move several fields of each element, one to each vector of a tuple."""

import numpy as np

from ....emulator.pointers import Pointer, as_pointer
from ..forms import Form, always, form, like, same, source_address, target_address
from ..shapes import as_given
from ..step import Step
from ..table import NO_DESTINATION, NO_POLICY, ON_WHOLE_REGISTERS, Chapter, Traits
from ..transfers import lanes_before_fault, load, load_bytes, store, store_bytes
from ..types import MASKS, NUMBERS, PTRDIFF, SIZE, TUPLES, WHOLE_REGISTERS, WIDTHS, pointer_type, scalar_type

define = Chapter("chapter 7, loads and stores")

_stride = always(PTRDIFF)
_BYTE = scalar_type("u", 8)

LOAD = form("v", same, rs1=source_address)
STORE = form("v", None, "{base}", rs1=target_address, vs3=same)
STRIDED_LOAD = form("v", same, rs1=source_address, rs2=_stride)
STRIDED_STORE = form("v", None, "{base}", rs1=target_address, rs2=_stride, vs3=same)
FIRST_FAULT_LOAD = form("v", same, rs1=source_address, new_vl=always(pointer_type(SIZE, False)))
INDEXED_LOADS = [form("v", same, rs1=source_address, rs2=like("u", sew=width)) for width in WIDTHS]


def _indexed_stores(index: str) -> list[Form]:
    return [
        Form("v", None, {"rs1": target_address, index: like("u", sew=width), "vs3": same}, "{base}") for width in WIDTHS
    ]


@define("vle{base.sew}", NUMBERS, LOAD, cost="load")
@define("vlseg{base.fields}e{base.sew}", TUPLES, LOAD, cost="load")
def unit_stride_load(step: Step, rs1: Pointer) -> np.ndarray:
    """Load consecutive elements, starting at rs1."""
    return load(step, rs1)


@define("vse{base.sew}", NUMBERS, STORE, cost="store", policies=NO_DESTINATION)
@define("vsseg{base.fields}e{base.sew}", TUPLES, STORE, cost="store", policies=NO_DESTINATION)
def unit_stride_store(step: Step, rs1: Pointer, vs3: np.ndarray) -> None:
    """Store consecutive elements, starting at rs1."""
    store(step, rs1, vs3)


@define("vlse{base.sew}", NUMBERS, STRIDED_LOAD, cost="strided_load")
@define("vlsseg{base.fields}e{base.sew}", TUPLES, STRIDED_LOAD, cost="strided_load")
def strided_load(step: Step, rs1: Pointer, rs2: np.int64) -> np.ndarray:
    """Load elements that lie rs2 bytes apart. The stride may be zero or negative."""
    return load(step, rs1, step.lane_numbers() * rs2)


@define("vsse{base.sew}", NUMBERS, STRIDED_STORE, cost="strided_store", policies=NO_DESTINATION)
@define("vssseg{base.fields}e{base.sew}", TUPLES, STRIDED_STORE, cost="strided_store", policies=NO_DESTINATION)
def strided_store(step: Step, rs1: Pointer, rs2: np.int64, vs3: np.ndarray) -> None:
    """Store elements rs2 bytes apart. Where they overlap, a chip may keep any of them; Lanescope keeps the last."""
    store(step, rs1, vs3, step.lane_numbers() * rs2)


@define("vloxei{rs2.sew}", NUMBERS, *INDEXED_LOADS, cost="indexed_load")
@define("vluxei{rs2.sew}", NUMBERS, *INDEXED_LOADS, cost="indexed_load")
@define("vloxseg{base.fields}ei{rs2.sew}", TUPLES, *INDEXED_LOADS, cost="indexed_load")
@define("vluxseg{base.fields}ei{rs2.sew}", TUPLES, *INDEXED_LOADS, cost="indexed_load")
def indexed_load(step: Step, rs1: Pointer, rs2: np.ndarray) -> np.ndarray:
    """Load each lane from rs1 plus that lane's offset in rs2. Offsets count bytes, not elements."""
    return load(step, rs1, rs2)


_INDEXED_STORE: Traits = {"cost": "indexed_store", "policies": NO_DESTINATION}


@define("vsoxei{rs2.sew}", NUMBERS, *_indexed_stores("rs2"), **_INDEXED_STORE)
@define("vsuxei{rs2.sew}", NUMBERS, *_indexed_stores("rs2"), **_INDEXED_STORE)
@define("vsoxseg{base.fields}ei{vs2.sew}", TUPLES, *_indexed_stores("vs2"), **_INDEXED_STORE)
@define("vsuxseg{base.fields}ei{vs2.sew}", TUPLES, *_indexed_stores("vs2"), **_INDEXED_STORE)
def indexed_store(step: Step, rs1: Pointer, offsets: np.ndarray, vs3: np.ndarray) -> None:
    """Store each lane at rs1 plus that lane's offset in bytes. Of lanes with one address, the ordered store (vsox)
    keeps the last. The unordered one (vsux) may keep any on a chip; Lanescope keeps the last."""
    store(step, rs1, vs3, offsets)


@define("vle{base.sew}ff", NUMBERS, FIRST_FAULT_LOAD, cost="first_fault_load", shape=as_given)
@define("vlseg{base.fields}e{base.sew}ff", TUPLES, FIRST_FAULT_LOAD, cost="first_fault_load", shape=as_given)
def fault_only_first_load(step: Step, rs1: Pointer, *new_vl: Pointer) -> np.ndarray:
    """Load consecutive elements, but stop without a fault where the array ends, and write the count to new_vl.
    Only lane 0 can fault. A chip may also stop sooner."""
    step.trim(lanes_before_fault(step, rs1))
    for place in new_vl:  # The instruction itself has no such operand, and only lowers vl.
        as_pointer(place, f"new_vl of {step.name}")[0] = step.vl
    return load(step, rs1)


@define("vl{base.lmul}re{base.sew}", WHOLE_REGISTERS, LOAD, **ON_WHOLE_REGISTERS | {"cost": "load"})
def whole_register_load(step: Step, rs1: Pointer) -> np.ndarray:
    """Fill 1, 2, 4 or 8 whole registers from memory, whatever vl and vtype are. The element width is only a hint,
    and asks for that alignment. Compilers use this to bring back a value that they spilled."""
    return load(step, rs1)


_WHOLE_BYTES = tuple(each for each in WHOLE_REGISTERS if each.sew == 8)


@define("vs{base.lmul}r", _WHOLE_BYTES, STORE, **ON_WHOLE_REGISTERS | {"cost": "store"})
def whole_register_store(step: Step, rs1: Pointer, vs3: np.ndarray) -> None:
    """Store 1, 2, 4 or 8 whole registers, whatever vl and vtype are. Compilers use this to spill a value."""
    store(step, rs1, vs3)


@define("vlm", MASKS, form("v", same, rs1=always(pointer_type(_BYTE, True))), cost="load", policies=NO_POLICY)
def mask_load(step: Step, rs1: Pointer) -> np.ndarray:
    """Load a mask of one bit a lane, lowest bit first, from ceil(vl / 8) bytes."""
    return np.unpackbits(load_bytes(step, rs1, (step.vl + 7) // 8), count=step.vl, bitorder="little").view(bool)


_MASK_STORE = form("v", None, "{base}", rs1=always(pointer_type(_BYTE, False)), vs3=same)


@define("vsm", MASKS, _MASK_STORE, cost="store", policies=NO_POLICY, shape=as_given)
def mask_store(step: Step, rs1: Pointer, vs3: np.ndarray) -> None:
    """Store a mask of one bit a lane, lowest bit first. Whole bytes are written, so tail bits fill up the last."""
    if step.vl:
        store_bytes(step, rs1, step.mask_register(vs3)[: (step.vl + 7) // 8])
