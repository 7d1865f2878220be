"""What a definition may know about the instruction being executed."""

from typing import Any, NamedTuple

import numpy as np

from ...emulator.memory import Buffer
from ..numerics.float_unit import FloatUnit
from .state import VectorState
from .types import VectorType, mask_type

# An operand or result: a NumPy array with an element for each lane, or a NumPy scalar that stands for all of them.
Lanes = Any


class Touched(NamedTuple):
    """The memory that an instruction accessed: `size` bytes from `starts`, or from each of them."""

    buffer: Buffer
    starts: int | np.ndarray
    size: int

    def bytes(self) -> np.ndarray:
        return np.add.outer(self.starts, np.arange(self.size)).ravel()


class Step:
    """`type` is the destination's type, or the base type if the destination is no vector.

    `active` says which of the first `vl` lanes the mask lets through, and is None without a mask.
    `floats` rounds as this instruction was told to. A definition leaves in `touched` the memory that it accessed, and
    in `clamped` the active lanes whose result did not fit.
    """

    __slots__ = ("active", "clamped", "dtype", "floats", "name", "state", "touched", "type", "vl", "vlmax")

    def __init__(
        self, name: str, state: VectorState, type: VectorType, vl: int, active: np.ndarray | None, floats: FloatUnit
    ) -> None:
        self.name = name
        self.state = state
        self.type = type
        self.dtype: np.dtype = type.element.dtype
        self.vlmax: int = state.vlen // type.ratio
        self.vl = vl
        self.active = active
        self.floats = floats
        self.touched: Touched | None = None
        self.clamped: np.ndarray | None = None

    def lane_numbers(self) -> np.ndarray:
        """The numbers of the active lanes."""
        return np.arange(self.vl) if self.active is None else self.active.nonzero()[0]

    def active_part(self, lanes: np.ndarray) -> np.ndarray:
        return lanes[..., : self.vl] if self.active is None else lanes[..., : self.vl][..., self.active]

    def extend(self, operand: Lanes) -> Lanes:
        """`operand` at the destination's width: by its own sign if it is an integer, exactly if it is a float."""
        if operand.dtype is self.dtype or operand.dtype == self.dtype:
            return operand
        return self.floats.widen(operand) if self.type.element.is_float else operand.astype(self.dtype)

    def saturate(self, values: Lanes) -> np.ndarray:
        """Clamp unbounded integers to the destination's range. If that changes any lane, vxsat is set."""
        result = self.state.fixed.saturate(values, self.dtype)
        self.clamped = result != values
        return result

    def trim(self, vl: int) -> None:
        """Lower vl, as a fault-only-first load does."""
        self.vl = self.state.vl = vl
        if self.active is not None:
            self.active = self.active[:vl]

    def mask_register(self, bits: np.ndarray) -> np.ndarray:
        """The bytes of the register that holds a mask: lane i in bit i, and agnostic bits past VLMAX (4.5)."""
        register = self.state.agnostic_lanes(mask_type(1))
        register[: bits.size] = bits
        return np.packbits(register, bitorder="little")
