"""What the instruction sets tell the RVV cycle models."""

from typing import NamedTuple

from attrs import frozen

# Registers are numbered x 0-31, f 32-63, v 64-95.
FIRST_F, FIRST_V = 32, 64


@frozen(eq=False)
class Demand:
    """What one kind of instruction asks of its pipe. An event's work is (demand, vl, source values).

    `cost` names an entry of the chip's costs, or is None for a mere change of type. `lane_bits` is the width of the
    widest operand's lanes, all fields of a segment together, and `ratio` is SEW / LMUL.
    """

    cost: str | None
    lane_bits: int
    ratio: int
    fields: int = 1


class ScalarStep(NamedTuple):
    """`cost` names an entry of the chip's scalar costs. x0 is left out of `reads` and `writes`."""

    cost: str
    reads: tuple[int, ...]
    writes: tuple[int, ...]


@frozen(eq=False)
class ScalarWork:
    """The work of one stretch, or of one scalar instruction that is emitted by itself."""

    steps: tuple[ScalarStep, ...]


class VectorWork(NamedTuple):
    """The work of one vector instruction. `reads` and `writes` have every register of a group.

    `memory` is the lowest address that it touches, and one past the highest.
    """

    demand: Demand
    vl: int
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    memory: tuple[int, int] | None = None
