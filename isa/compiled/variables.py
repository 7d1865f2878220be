"""C variables under their own names, for the journal."""

import re
from typing import Any, NamedTuple

import numpy as np

from ...emulator.dtypes import name_of
from ...emulator.journal import Journal, Local, Place, Record, Text
from ...emulator.timing.rvv.work import FIRST_F
from .calling.results import bit_field, pointed_into
from .elf.c_types import CType
from .elf.locations import Location, Variable, evaluate
from .hart import Hart
from .scalar.flow import union
from .scalar.registers import SP

_CALLS_SHOWN = 4
_FIRST_V, _VLENB = 96, 0x1C22  # DWARF's numbers. Those of x and f are the hart's.
GONE, _UNDEFINED = Text("<optimised out>"), Text("<undefined>")
_VECTOR = re.compile(r"(?:v|__rvv_)(?:bool(\d+)|(u?int|b?float)(\d+)m(f?)(\d)(?:x(\d))?)_t$")


class InMemory(NamedTuple):
    """It is read again at each event, since a callee may change it."""

    type: CType
    address: int


class _Call(NamedTuple):
    """`frames` has the variables of the function and of those inlined in it, innermost first."""

    first_sp: int
    frames: list[dict[str, Any]]


class Variables:
    """The journal asks once an instruction has run, but shows the moment before. So this is a step behind."""

    largest_struct = 1024  # A larger one is shown as bytes.

    def __init__(self, hart: Hart, journal: Journal) -> None:
        self._hart = hart
        self._journal = journal
        self._calls: list[_Call] = []
        keeper = hart.core.launch.keeper
        assert keeper is not None
        spaces = (log.space for log in keeper.store.spaces) if hart.vector else ()
        self._vector_space = next((each.number for each in spaces if each.name == "v" and each.block is not None), 0)
        self.catch_up()

    def catch_up(self) -> None:
        """Call this after a change that is no instruction's."""
        self._note_registers()
        self._memory: dict[InMemory, Local] = {}

    def now(self) -> list[dict[str, Local]]:
        depth, calls = self._hart.calls.depth, self._calls
        del calls[depth + 1 :]
        while len(calls) <= depth:
            calls.append(_Call(self._registers[SP], []))
        base, frames = self._hart.image.debug.variables_at(self._hart.pc)
        frame_base = self._frame_base(evaluate(base, self, None))
        calls[-1].frames[:] = [{each.name: self._find(each, frame_base) for each in frame} for frame in frames]
        before, self._memory = self._memory, {}
        shown = [call for call in calls[: -_CALLS_SHOWN - 16 : -1] if call.frames][:_CALLS_SHOWN]
        found = [
            {name: self._read(each, before) if type(each) is InMemory else each for name, each in frame.items()}
            for call in shown
            for frame in call.frames
        ]
        self._note_registers()
        return found

    def register(self, number: int) -> int | None:
        if number == _VLENB:
            return self._hart.vector_state.vlen // 8
        return self._registers[number] if number < 2 * FIRST_F else None

    def word_at(self, address: int) -> int | None:
        data = self._bytes_at(address, 8)
        return data and int.from_bytes(data[0], "little")

    def frame_address(self) -> int:
        return self._calls[-1].first_sp

    def _note_registers(self) -> None:
        self._registers = [*self._hart.x, *self._hart.f]
        self._undefined = dict(self._hart.undefined)

    def _frame_base(self, location: Location | None) -> int | None:
        """None until the prologue has made room."""
        if location is None or self._registers[SP] == self.frame_address():
            return None
        base = self.register(location.number) if location.kind == "register" else location.number
        return base if base is not None and self._registers[SP] <= base <= self.frame_address() else None

    def _find(self, variable: Variable, frame_base: int | None) -> Any:
        kind, location = variable.type, evaluate(variable.location, self, frame_base)
        if location is None:
            if not isinstance(variable.constant, int | list):
                return GONE
            constant = variable.constant
            location = Location("value", constant if isinstance(constant, int) else int.from_bytes(constant, "little"))
        if location.kind == "memory":
            return InMemory(kind, location.number)
        value, undefined = location.number, 0
        if location.kind == "register" and location.number >= 2 * FIRST_F:
            shape = self._vector_shape(kind)
            start = (location.number - _FIRST_V) * self._hart.vector_state.vlen // 8
            if shape is None or not 0 <= location.number - _FIRST_V < 32:
                return GONE
            return Place(self._vector_space, start, start + shape[1], shape[0], f"v{location.number - _FIRST_V}")
        if location.kind == "register":
            value, undefined = self._registers[location.number], union(self._undefined.get(location.number, {}))
        if kind.size > 8 or kind.kind in ("array", "vector"):
            return GONE
        return self._value(kind, (value % (1 << 64)).to_bytes(8, "little")[: kind.size], undefined, None)

    def _read(self, place: InMemory, before: dict[InMemory, Local]) -> Local:
        kind, address = place
        if kind.kind in ("array", "vector") or kind.size > self.largest_struct:
            return self._lanes(kind, address)
        data = self._bytes_at(address, kind.size)
        now = self._memory[place] = GONE if data is None else self._value(kind, *data, address)
        return before.get(place, now)

    def _bytes_at(self, address: int, size: int) -> tuple[bytes, int] | None:
        """With their undefined bits."""
        region = self._hart.memory.region_at(address, size)
        if region is None or address + size > region.end:
            return None
        offset, undefined = address - region.address, 0
        if region.suspects is not None and any(region.suspects[offset : offset + size]):
            for bits in self._hart.memory.undefined_bits(region.buffer, offset, size).values():
                undefined |= int.from_bytes(bits.astype(np.uint8).tobytes(), "little")
        return bytes(region.data[offset : offset + size]), undefined

    def _value(self, kind: CType, data: bytes, undefined: int, address: int | None) -> Local:
        if kind.kind in ("struct", "union", "complex"):
            fields = {}
            for member in kind.members:
                own, at = data[member.offset :], address and address + member.offset
                if member.bits:
                    fields[member.name] = bit_field(own, member.bits, member.type.is_signed)
                else:
                    fields[member.name] = self._value(
                        member.type, own[: member.type.size], undefined >> 8 * member.offset, at
                    )
            return Record(kind.name, fields)
        if kind.kind in ("array", "vector") and address is not None:
            return self._lanes(kind, address)
        if undefined & (1 << 8 * kind.size) - 1:
            return _UNDEFINED
        number = int.from_bytes(data, "little", signed=kind.is_signed)
        if kind.kind == "pointer":
            return self._place(number, kind.target.element.dtype, 0) if number else None
        if kind.kind in ("integer", "bool"):
            return bool(number) if kind.kind == "bool" else number
        return Text(f"<{kind.name}>") if kind.dtype is None else np.frombuffer(data, kind.dtype)[0]

    def _lanes(self, kind: CType, address: int) -> Local:
        element = kind.target if kind.kind == "vector" else kind.element
        return self._place(address, *(self._vector_shape(kind) or (element.dtype, kind.size)))

    def _place(self, address: int, dtype: np.dtype | str | None, size: int) -> Local:
        """Without a `size`, it reaches to the end of its buffer."""
        region = pointed_into(self._hart.memory, address)
        if region is None:
            return Text(hex(address))
        buffer = region.buffer
        start, end = buffer.start + address - region.address, buffer.start + buffer.bytes.size
        dtype = name_of(buffer.dtype if dtype is None else dtype)
        return Place(self._journal.space_of(buffer), start, min(start + size, end) if size else end, dtype, buffer.name)

    def _vector_shape(self, kind: CType) -> tuple[str, int] | None:
        """The lanes' type and the size in bytes. Only the name of an RVV type tells them."""
        match = _VECTOR.search(kind.scalable_name)
        if match is None:
            return None
        vlen = self._hart.vector_state.vlen
        ratio, element, bits, is_fraction, lmul, fields = match.groups()
        if ratio:
            return "bit", -(-vlen // int(ratio) // 8)
        group = vlen // 8 // int(lmul) if is_fraction and not fields else vlen // 8 * (1 if is_fraction else int(lmul))
        return element + bits, group * int(fields or 1)
