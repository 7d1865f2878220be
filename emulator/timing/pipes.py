"""The pipes of an Ascend vector core, and the work that an instruction hands to the cycle model."""

from typing import NamedTuple

PIPES: tuple[str, ...] = ("S", "V", "MTE2", "MTE3")
SCALAR, VECTOR, LOAD, STORE = PIPES

# The first byte, and the one after the last.
Extent = tuple[int, int]


class Moment:
    """When something happened on some core: known once that core has timed the work that carries it.

    A core times its events before it lets another run, so a moment may be awaited on any core that can see it.
    `clock` stands for the model that timed it, and `event` is its number there.
    """

    __slots__ = ("clock", "cycle", "event")

    def __init__(self) -> None:
        self.cycle = self.event = 0
        self.clock: object = None


class Stream(NamedTuple):
    """The blocks of the unified buffer that one operand passes through, all counted in blocks.

    Repeat r touches `start + r * step + each` for each of `blocks`. `tensor` and `role` name it in advice.
    """

    start: int
    step: int
    blocks: tuple[int, ...]
    is_written: bool
    tensor: str = ""
    role: str = ""


class Compute(NamedTuple):
    """Repeats on the vector pipe, at the chip's cost named `cost`. `lanes` of them in all are active.

    rounds: how many instructions the call is, each waiting for the last.
    streams: the operands, if they follow a pattern. Each of its steps takes `repeats_a_step` repeats.
    reads, writes: what the compiler compares to place its barriers. They are empty if it places none.
    sets_count: whether the call passes through counter mode.
    ends_mid_block: whether it writes only a part of its last block.
    """

    cost: str
    repeats: int
    lane_bytes: int
    lanes: int
    rounds: int = 1
    streams: tuple[Stream, ...] = ()
    repeats_a_step: int = 1
    reads: tuple[Extent, ...] = ()
    writes: tuple[Extent, ...] = ()
    sets_count: bool = False
    ends_mid_block: bool = False


class Traffic(NamedTuple):
    """What a copy asks of the memory system.

    misaligned: the bytes that it pays for on top, as rows straddle the L2 cache's lines.
    beyond_l2: the bytes that it fetches from, or stores to, the memory behind that cache.
    written_back: the bytes of earlier stores that it pushes out of the cache.
    rivals: how many other cores are served the same address before it.
    """

    misaligned: int = 0
    beyond_l2: int = 0
    written_back: int = 0
    rivals: int = 0


class Transfer(NamedTuple):
    """A copy to or from global memory. `landed` notes when it is complete, for other cores to await."""

    bytes: int
    rows: int
    landed: Moment | None = None
    traffic: Traffic = Traffic()


class ScalarAccess(NamedTuple):
    """The scalar unit reads or writes one element, once the pipe `after` is idle. `address` is in global memory."""

    after: str = SCALAR
    address: int | None = None


class Signal(NamedTuple):
    """Notes when the pipe's earlier work is complete, and holds nothing up."""

    moment: Moment


class Await(NamedTuple):
    """Stalls the pipe until all these moments have come."""

    moments: tuple[Moment, ...]


class Barrier(NamedTuple):
    """Stalls the pipe until the earlier work of `pipes` is complete."""

    pipes: tuple[str, ...]


# None is an instruction that only takes the scalar unit's time.
Work = Compute | Transfer | ScalarAccess | Signal | Await | Barrier | None
