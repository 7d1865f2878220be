"""The machine state that tools show, and the names of the unified buffer's parts."""

from typing import Any

import numpy as np

from ....emulator.journal import Area, Journal
from ..core.registers import Register
from ..core.state import ALL_LANES, VectorCore
from ..core.storage import Allocation, Tensor, address_of, type_name


class Display:
    """A change shows once the coming event has run, or if `already`, at once: for calls that have no event."""

    def __init__(self, state: VectorCore, journal: Journal, ub: int) -> None:
        self._state, self._journal, self.ub = state, journal, ub
        self._labels: dict[int, tuple[str, int, str]] = {}  # By first byte, as in the memory map.
        self._modes_shown: tuple[Any, ...] = ((), None, None)
        self.modes(already=True)
        self.show("flags", "none", already=True)

    def show(self, name: str, value: int | str | None, already: bool = False) -> None:
        self._journal.set(name, value, already)

    def modes(self, already: bool = False) -> None:
        state, (shown, last_pad, last_scale) = self._state, self._modes_shown
        numbers = state.mask, state.counter_mode, state.atomic, state.atomic_type, *state.alu.saturates.values()
        pad, scale = state.pad_value, state.dequant_scale
        if numbers == shown and pad is last_pad and scale is last_scale:
            return
        self._modes_shown = numbers, pad, scale
        bits = "all ones" if state.mask == ALL_LANES else hex(state.mask)
        modes = {
            "mask": state.mask % (1 << 64) if state.counter_mode else bits,
            "mask_mode": "counter" if state.counter_mode else "normal",
            "atomic": f"{state.atomic} {state.atomic_type}" if state.atomic else "off",
            "saturation": " ".join(name for name, is_on in state.alu.saturates.items() if is_on) or "off",
            "pad_value": None if pad is None else str(pad),
            "deq_scale": None if scale is None else _scale_text(scale),
        }
        self._journal.update(modes, already)

    def register(self, register: Register, area: Area, dtype: str) -> None:
        self._journal.label(register.name, area.space, 0, area.size, dtype, kind="register")
        data = register.data
        is_defined = data is not None and (data.marks is None or not data.byte_marks().any())
        self.show(register.name, _register_text(data.values) if data is not None and is_defined else "undefined")

    def label(self, allocation: Allocation, dtype: np.dtype | None = None) -> None:
        """It takes the place of whatever started at the same byte."""
        start, old = allocation.start, self._labels.get(allocation.start)
        new = allocation.name, allocation.end - start, "" if dtype is None else type_name(dtype)
        if new != old:
            if old is not None and old[0] != allocation.name:
                self.unlabel(start)
            self._labels[start] = new
            self._journal.label(allocation.name, self.ub, start, *new[1:], already=True, kind=allocation.kind)

    def unlabel(self, start: int) -> None:
        if old := self._labels.pop(start, None):
            self._journal.label(old[0], self.ub, 0, 0, already=True)


def _register_text(values: np.ndarray) -> str:
    """A mask as one number; a reduction's value, and its index unless that is undefined and so all ones."""
    if values.dtype == np.uint8:
        return hex(int.from_bytes(values.tobytes(), "little"))
    indices = values[1:].view(f"u{values.itemsize}")
    return " at ".join([str(values[0]), *map(str, indices[~indices != 0])])


def _scale_text(scale: Any) -> str:
    if isinstance(scale, Tensor):
        return f"the table at byte {address_of(scale)}"
    return hex(int(scale)) if scale.dtype.kind == "u" else str(scale)
