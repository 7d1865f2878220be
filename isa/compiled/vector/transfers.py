"""Loads and stores at plain addresses. A definition sees one array, so lanes in several move an array at a time."""

from typing import Any

import numpy as np

from ....emulator import access
from ....emulator.memory import Buffer
from ....emulator.pointers import Pointer
from ...rvv.flow import Planes, add_plane, raw
from ...rvv.memory_marks import loaded_planes, mark_stored
from ...rvv.step import Step
from .decoded import Decoded

_ADDRESSES = 1 << 64

# The lowest address touched, and one past the highest.
Span = tuple[int, int]


class Transfer:
    """After `run`, `parts` has a step for each array that was touched, and `span` the range of addresses."""

    def __init__(self, decoded: Decoded) -> None:
        instruction, base = decoded.prototype.instruction, decoded.prototype.base
        self.parts: list[Step] = []
        self.span: Span | None = None
        self._shape, self._definition = instruction.shape, instruction.definition
        self._memory = decoded.hart.memory
        self._launch = decoded.hart.core.launch
        self._writing = decoded.destination is None
        self._offsets = next(iter(decoded.encoding.syntax[2:]), None)
        self._stops_at_fault = "new_vl" in decoded.prototype.form.operands
        self._lane_bits = base.sew * base.fields

    def run(self, step: Step, operands: list[Any]) -> Any:
        """`operands[0]` is the base address."""
        self.parts, self.span = [], None
        if self._offsets is None and step.active is None:
            base, size = operands[0], (step.vl * self._lane_bits + 7) // 8
            buffer, offset = self._memory.locate(base, size, step.name, self._writing)
            self.span = base, base + size
            return self._through(buffer, offset, step, operands)
        lanes = step.lane_numbers()
        if not lanes.size:
            return np.empty(0, step.dtype)
        low, high = self.span = self._span(step, lanes, operands)
        region = self._memory.region_at(low, high - low, self._writing)
        if region is not None and high <= region.end:
            return self._through(region.buffer, operands[0] - region.address, step, operands)
        addresses = self._addresses(step, lanes, operands)
        if self._stops_at_fault and lanes[0] and self._memory.region_at(int(addresses[0])) is None:
            step.trim(int(lanes[0]))
            return np.empty(0, step.dtype)
        homes = self._homes(step.name, operands[0], addresses)
        if len(homes) == 1:
            return self._through(*homes[0][:2], step, operands)
        result = np.empty((step.type.fields, lanes.size)[step.type.fields == 1 :], step.dtype)
        for buffer, offset, chosen in homes:
            active = np.isin(np.arange(step.vl), lanes[chosen])
            part = Step(step.name, step.state, step.type, step.vl, active, step.floats)
            loaded = self._through(buffer, offset, part, operands)
            if not self._writing:
                result[..., chosen] = loaded
        return result

    def loaded_planes(self, step: Step, result: np.ndarray) -> Planes:
        planes: Planes = {}
        for part in filter(self._may_be_marked, self.parts):
            chosen = slice(None) if part is step else np.isin(step.lane_numbers(), part.lane_numbers())
            for origin, bits in loaded_planes(part, result[..., chosen]).items():
                plane = np.zeros_like(raw(result))
                plane[..., chosen] = bits
                add_plane(planes, origin, plane)
        return planes

    def mark_stored(self, planes: Planes) -> None:
        for part in self.parts:
            if planes or self._may_be_marked(part):
                mark_stored(part, planes)

    def _may_be_marked(self, part: Step) -> bool:
        if part.touched is None or not self._launch.marks.concern(part.touched.buffer):
            return False
        buffer, starts, size = part.touched
        return not isinstance(starts, int) or bool(self._memory.undefined_bits(buffer, starts, size))

    def _through(self, buffer: Buffer, offset: int, step: Step, operands: list[Any]) -> Any:
        result = self._shape(self._definition, step, [Pointer(buffer, offset, buffer.dtype), *operands[1:]])
        self.parts.append(step)
        if self._launch.access_log is not None and step.touched:
            self._launch.access_log.note(buffer, step.touched.bytes(), self._writing)
        return result

    def _span(self, step: Step, lanes: np.ndarray, operands: list[Any]) -> Span:
        size = self._lane_bits // 8
        if self._offsets != "vs2":
            stride = int(operands[1]) if self._offsets else size
            low, high = sorted((operands[0] + stride * lanes.item(0), operands[0] + stride * lanes.item(-1)))
            if low >= 0 and high < _ADDRESSES:
                return low, high + size
        addresses = self._addresses(step, lanes, operands)
        return int(addresses.min()), int(addresses.max()) + size

    def _addresses(self, step: Step, lanes: np.ndarray, operands: list[Any]) -> np.ndarray:
        if self._offsets == "vs2":
            offsets = step.active_part(operands[1])
        else:
            offsets = lanes * (operands[1] if self._offsets else self._lane_bits // 8)
        return offsets.astype(np.uint64) + np.uint64(operands[0])

    def _homes(self, name: str, base: int, addresses: np.ndarray) -> list[tuple[Buffer, int, np.ndarray]]:
        """Each array that lanes fall in, the base address as an offset in it, and which lanes those are."""
        memory, size, homes = self._memory, self._lane_bits // 8, []
        left = np.ones(addresses.size, bool)
        while left.any():
            first = int(left.argmax())
            address = int(addresses[first])
            # A stray lane is blamed on the array that the base points into.
            known = base if memory.region_at(address) is None and memory.region_at(base) else address
            buffer, offset = memory.locate(known, size, name, self._writing)
            start = (known - offset) % _ADDRESSES
            inside = ~access.outside(buffer, (addresses - np.uint64(start)).view(np.int64), size, self._writing)
            # Consecutive lanes belong to one array. Those outside it are for the definition to report.
            chosen = left & inside if self._offsets and inside[first] else left.copy()
            homes.append((buffer, base - start, chosen))
            left &= ~chosen
        return homes
