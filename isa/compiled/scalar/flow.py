"""Which bits of a result are undefined, given which bits of the operands are.

A rule tries the instruction's own meaning on extreme values of the undefined bits, so it repeats no arithmetic.
"""

from collections.abc import Callable
from typing import NamedTuple

from ....emulator.undefined import Origin
from .arithmetic import ALL, SIGN, word

Marks = dict[Origin, int]
Meaning = Callable[[int, int], int]


class Partly(NamedTuple):
    """A value of which the bits in `unknown` might have been anything."""

    value: int
    unknown: int

    @property
    def extremes(self) -> set[int]:
        """The least and the most that it can be, both unsigned and signed."""
        least, most, sign = self.value & ~self.unknown, self.value | self.unknown, self.unknown & SIGN
        return {least, most, least | sign, most & ~sign}


Rule = Callable[[Meaning, Partly, Partly], int]


def bitwise(meaning: Meaning, a: Partly, b: Partly) -> int:
    """Exact where each bit of the result is a function of one bit of each operand, or grows with the operands."""
    actual, differences = meaning(a.value, b.value), 0
    for first in a.extremes:
        for second in b.extremes:
            differences |= meaning(first, second) ^ actual
    return differences & ALL


def shifted(meaning: Meaning, a: Partly, b: Partly) -> int:
    """`b` chooses where bits go."""
    return ALL if b.unknown & 63 else bitwise(meaning, a, b)


def carried(meaning: Meaning, a: Partly, b: Partly) -> int:
    """Sums and differences: the undefined bits themselves, and those that their carries can reach."""
    zero = meaning(0, 0)
    sign_of_b = -1 if meaning(0, 1) - zero & ALL == ALL else 1
    own = meaning(a.unknown, 0) - zero | sign_of_b * (meaning(0, b.unknown) - zero)
    return own & ALL | bitwise(meaning, a, b)


def carried_word(meaning: Meaning, a: Partly, b: Partly) -> int:
    return word(carried(meaning, a, b)) & ALL


def multiplied(meaning: Meaning, a: Partly, b: Partly) -> int:
    """The low bits of a product depend only on the low bits of its factors."""
    may_be_set = (a.value | a.unknown, b.value | b.unknown)
    lowest = meaning(_lowest(a.unknown), _lowest(may_be_set[1])) | meaning(_lowest(may_be_set[0]), _lowest(b.unknown))
    return -_lowest(lowest & ALL) & ALL


def counted(meaning: Meaning, a: Partly, b: Partly) -> int:
    """A count of bits lies between its extremes, so those decide its high bits."""
    return (1 << bitwise(meaning, a, b).bit_length()) - 1


def chosen(meaning: Meaning, a: Partly, b: Partly) -> int:
    """A minimum or maximum is one operand, if the defined bits decide which."""
    for operand, position in ((a, 0), (b, 1)):
        if all(meaning(*pair) == pair[position] for pair in ((x, y) for x in a.extremes for y in b.extremes)):
            return operand.unknown
    return a.unknown | b.unknown | a.value ^ b.value


def equated(meaning: Meaning, a: Partly, b: Partly) -> int:
    """One defined bit that differs settles an equality."""
    unknown = a.unknown | b.unknown
    return int(unknown != 0 and (a.value ^ b.value) & ~unknown == 0)


def mixed(meaning: Meaning, a: Partly, b: Partly) -> int:
    return ALL if a.unknown | b.unknown else 0


def mixed_word(meaning: Meaning, a: Partly, b: Partly) -> int:
    return ALL if (a.unknown | b.unknown) & 0xFFFF_FFFF else 0


def follow(rule: Rule, meaning: Meaning, a: int, a_marks: Marks, b: int, b_marks: Marks) -> Marks:
    """The marks of a result. Each origin answers for the bits that it would spoil by itself."""
    if not a_marks and not b_marks:
        return {}
    unknown = rule(meaning, Partly(a, union(a_marks)), Partly(b, union(b_marks)))
    origins = list(a_marks | b_marks)
    marks = {origins[0]: 0}
    if len(origins) > 1:
        for origin in origins:
            alone = rule(meaning, Partly(a, a_marks.get(origin, 0)), Partly(b, b_marks.get(origin, 0)))
            marks[origin] = alone & unknown
    marks[origins[0]] |= unknown & ~union(marks)
    return {origin: bits for origin, bits in marks.items() if bits}


def union(marks: Marks) -> int:
    unknown = 0
    for bits in marks.values():
        unknown |= bits
    return unknown


def _lowest(bits: int) -> int:
    return bits & -bits
