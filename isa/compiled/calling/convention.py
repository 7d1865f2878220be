"""Where the LP64D calling convention puts arguments and results (RISC-V psABI, "Procedure Calling Convention")."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..elf.c_types import CType
from ..scalar.registers import A0, FA0
from .arguments import ArgumentError

WORD = 8
_REGISTERS = 8


class Piece(NamedTuple):
    """`size` bytes from `offset` of a value, in `register` or else at `slot` bytes above sp."""

    offset: int
    size: int
    register: int | None
    slot: int = 0


class Placement(NamedTuple):
    """If `is_indirect`, the pieces are those of the value's address."""

    pieces: list[Piece]
    is_indirect: bool


class Convention:
    """Places the arguments of one call in turn. A result goes where a first argument would."""

    def __init__(self, has_float_registers: bool) -> None:
        self.stack_bytes = 0
        self._integers = list(range(A0, A0 + _REGISTERS))
        self._floats = list(range(FA0, FA0 + _REGISTERS)) if has_float_registers else []

    def place(self, kind: CType, is_named: bool = True) -> Placement:
        fields = list(islice(_flattened(kind, 0), 3)) if is_named and not kind.is_indirect else []
        floats = sum(each.kind == "float" for _, _, each in fields)
        is_eligible = all(each.kind in ("float", "integer", "bool") and size <= WORD for _, size, each in fields)
        has_room = floats <= len(self._floats) and len(fields) - floats <= len(self._integers)
        if floats and len(fields) <= 2 and is_eligible and has_room:
            if fields[0][0] + fields[0][2].size > fields[-1][0] > fields[0][0]:
                raise ArgumentError(
                    f"a float shares a bit field's word in {kind.name}, and compilers differ on passing that"
                )
            pools = [self._floats if each.kind == "float" else self._integers for _, _, each in fields]
            return Placement([Piece(*each[:2], pool.pop(0)) for each, pool in zip(fields, pools, strict=True)], False)
        if kind.size > 2 * WORD or kind.is_indirect:
            return Placement([self._word(0, WORD)], True)
        if kind.alignment > WORD and not is_named and len(self._integers) % 2:
            self._integers.pop(0)
        if kind.alignment > WORD and not self._integers:
            self.stack_bytes += self.stack_bytes % (2 * WORD)
        return Placement([self._word(at, min(WORD, kind.size - at)) for at in range(0, kind.size, WORD)], False)

    def _word(self, offset: int, size: int) -> Piece:
        if self._integers:
            return Piece(offset, size, self._integers.pop(0))
        self.stack_bytes += WORD
        return Piece(offset, size, None, self.stack_bytes - WORD)


def _flattened(kind: CType, offset: int) -> Iterator[tuple[int, int, CType]]:
    """The offset, size and type of each field. A union stays whole, which keeps it out of the float registers."""
    if kind.kind == "array":
        for index in range(kind.length):
            yield from _flattened(kind.target, offset + index * kind.target.size)
    elif kind.kind in ("struct", "complex"):
        for member in kind.members:
            if member.bits is None:
                yield from _flattened(member.type, offset + member.offset)
            else:
                yield offset + member.offset, -(-member.bits.stop // 8), member.type
    elif kind.kind != "union" or kind.members:
        yield offset, kind.size, kind
