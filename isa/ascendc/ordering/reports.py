"""The words of a race: both accesses, the bytes that they share, and what would put them in order."""

from typing import NamedTuple

from ....emulator.core import Core
from ....emulator.findings import Related
from ....emulator.sites import Site
from ....emulator.timing.pipes import LOAD, STORE, VECTOR
from ..core.state import BLOCK_BYTES, VectorCore
from ..core.wording import spelled_call


class Act(NamedTuple):
    """One side of a race. `verb` is "reads", "writes" or the like, and `buffer` a name.

    `caller` is the line that called the function of `site`, unless that is the kernel itself.
    """

    site: Site
    name: str
    pipe: str
    verb: str
    buffer: str
    caller: Site | None = None


class Overlap(NamedTuple):
    """From the first byte that two accesses share to the last, counted from the start of a buffer."""

    first: int
    end: int
    itemsize: int

    def __str__(self) -> str:
        first, last = self.first // self.itemsize, (self.end - 1) // self.itemsize
        elements = f"element {first}" if first == last else f"elements {first} to {last}"
        return f"{elements} (bytes {self.first} to {self.end - 1})"


_QUEUES = {(LOAD, VECTOR): "VECIN", (VECTOR, LOAD): "VECIN", (VECTOR, STORE): "VECOUT", (STORE, VECTOR): "VECOUT"}


def report_pipe_race(core: Core, earlier: Act, later: Act, overlap: Overlap) -> None:
    switch = "on" if core.launch.options.auto_sync else "off"
    message = (
        f"{later.name} {later.verb} `{later.buffer}` on {later.pipe}, "
        f"and nothing makes it wait for {earlier.name} on {earlier.pipe}\n"
        f"both touch {overlap} of `{later.buffer}`\n"
        f"assuming {core.launch.chip.name}, with automatic synchronisation {switch}"
    )
    if earlier.pipe == later.pipe:
        barrier = spelled_call(core, "PipeBarrier", f"PIPE_{later.pipe}")
        help = f"put {barrier} between the two: one pipe's instructions can overlap"
    else:
        event = f"HardEvent.{earlier.pipe}_{later.pipe}"
        pair = " and ".join(spelled_call(core, name, event, "id") for name in ("SetFlag", "WaitFlag"))
        help = f"put {pair} between the two"
        if position := _QUEUES.get((earlier.pipe, later.pipe)):
            help += f", or pass the buffer through a {position} queue"
    other = Related.at(earlier.site, f"{earlier.name} {earlier.verb} `{earlier.buffer}` on {earlier.pipe}")
    core.report("pipe-race", message, help, later.site, (other, *_callers(earlier, later)))


def report_core_overlap(state: VectorCore, other_block: int, other: Act, own: Act, overlap: Overlap) -> None:
    core, chip = state.core, state.chip
    # The schedule chose which side came first, so the source decides instead, and a pair of lines is reported once.
    (first_block, first), (block, second) = sorted([(other_block, other), (core.block, own)], key=_by_line)
    message = (
        f"{second.name} in block {block} {second.verb} `{second.buffer}`, "
        f"and nothing orders it with {first.name} in block {first_block}\n"
        f"both touch {overlap} of `{own.buffer}`\nassuming {chip.name}, which has {chip.cores} cores"
    )
    barrier = "SyncAll()" if "CrossCoreSetFlag" in chip.type_pairs else "SyncAll(gmWorkspace, ubWorkspace)"
    help = f"call {barrier} in every block between the two"
    if core.launch.blocks > chip.cores:
        help += f", and launch at most {chip.cores} blocks"
    if first.verb == second.verb == "writes":
        exact = "DataCopyPad writes exact lengths" if "DataCopyPad" in chip.type_pairs else ""
        apart = exact or f"split at multiples of {BLOCK_BYTES} bytes"
        help = f"give each block its own bytes ({apart}), accumulate with SetAtomicAdd, or {help}"
    elif "reads" in (first.verb, second.verb):
        help += "; a flag may be polled, in a `while` loop"
    note = f"{first.name} in block {first_block} {first.verb} `{first.buffer}` on {first.pipe}"
    core.report(
        "core-overlap",
        message,
        help,
        second.site,
        (Related.at(first.site, note), *_callers(first, second)),
        names_blocks=True,
    )


def _callers(one: Act, other: Act) -> list[Related]:
    """Where the two accesses lie in helpers, it is between their calls that the order is missing."""
    sides = {act.caller: act for act in (other, one) if act.caller is not None}
    return [
        Related.at(caller, f"the {act.name} of line {act.site.line} is reached from here")
        for caller, act in sides.items()
    ]


def _by_line(side: tuple[int, Act]) -> tuple[Site, int]:
    return side[1].site, side[0]
