"""What the instruction sets tell the RVV cycle models."""

from functools import cached_property
from typing import NamedTuple

from attrs import frozen

# Registers are numbered x 0-31, f 32-63, v 64-95.
FIRST_F, FIRST_V = 32, 64


@frozen(eq=False)
class Demand:
    """What one kind of vector instruction asks of the core.

    cost: names an entry of the chip's costs, or is None for a mere change of type.
    lane_bits: the width of the widest operand's lanes, all fields of a segment together.
    ratio: SEW / LMUL.
    sew: the width of the data's elements: the narrow side of a conversion, and 1 for a mask.
    widens: whether its result is twice as wide as SEW.
    masked: whether it reads a mask beside its data.
    operations: its arithmetic operations on each lane.
    """

    cost: str | None
    lane_bits: int
    ratio: int
    fields: int = 1
    sew: int = 8
    widens: bool = False
    masked: bool = False
    operations: int = 0


# A vsetvli that works out a new vl, and one that keeps vl or has it as a constant.
CONFIGURE = Demand("configure", 1, 1)
SET_TYPE = Demand("set_type", 1, 1)


class ScalarStep(NamedTuple):
    """`cost` names an entry of the chip's scalar costs. x0 is left out of `reads` and `writes`.

    A step that has `moved` some bytes has given the model their address.
    """

    cost: str
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    moved: int = 0
    operations: int = 0


@frozen(eq=False)
class ScalarWork:
    """The work of one stretch, or of one scalar instruction that is emitted by itself."""

    steps: tuple[ScalarStep, ...]

    @cached_property
    def accesses(self) -> tuple[tuple[int, bool], ...]:
        """The number of each step that touches memory, and whether it writes."""
        return tuple((number, step.cost == "store") for number, step in enumerate(self.steps) if step.moved)


class VectorWork(NamedTuple):
    """The work of one vector instruction. `reads` and `writes` have every register of a group.

    `memory` is the lowest address that it touches, and one past the highest.
    """

    demand: Demand
    vl: int
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    memory: tuple[int, int] | None = None


@frozen(eq=False)
class JoinedWork:
    """The work of a stretch that has vector instructions in it. It is only for a model that heeds no address."""

    parts: tuple[ScalarWork | VectorWork, ...]
