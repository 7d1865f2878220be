"""Why each instruction took the time that it did. The cycle models write these, and the profile adds them up."""

from typing import NamedTuple

# What an instruction can wait for, or lose time to. Each text completes "stalled by ...".
CAUSES = {
    "dependency": "waiting for an earlier instruction's result",
    "unit": "waiting for a busy unit",
    "branch": "a taken or mispredicted branch",
    "cache-miss": "data that is not in the nearest cache",
    "misaligned": "an access that does not start on a boundary",
    "loop": "the scalar work of a Python kernel's loop (estimated)",
    "spill": "saving and restoring registers (estimated)",
    "flag": "waiting for another pipe, at a flag or a queue",
    "barrier": "waiting for a pipe to drain",
    "other-core": "waiting for another core",
    "bank-conflict": "operands in the same bank of the unified buffer",
    "bandwidth": "memory bandwidth that other copies and cores take",
    "counter-mode": "entering and leaving counter mode, in a call that takes a count",
    "latency": "the fixed time of each copy, before its bytes move",
    "same-address": "other cores that copy to or from the same cache line",
    "short-rows": "a copy in rows too short to fill the bus",
}


class Account(NamedTuple):
    """A loop's passes give equal accounts, so a trace holds each once. Nothing here may grow with the run.

    busy: the cycles for which it held its pipe, or its share of them if the pipe has several units.
    stalls: the cycles lost to each of `CAUSES`, before it started or while it ran.
    lanes, lane_slots: the lanes that it was asked to work on, and those that it was paid for.
    operations, moved: its arithmetic operations, and its bytes to or from memory, for the roofline.
    live_registers: the vector registers that a Python RVV kernel needs at this point.
    signal: for a wait, how many of this block's events ago the signal that ended it came. Otherwise 0.
    sending: the cycles that an Ascend core's scalar unit took to send it to its pipe.
    advice: what would remove its largest stall, where the model knows, such as "move `y` by 32 bytes".
    """

    busy: float = 0
    stalls: tuple[tuple[str, float], ...] = ()
    lanes: int = 0
    lane_slots: int = 0
    operations: int = 0
    moved: int = 0
    live_registers: int = 0
    signal: int = 0
    sending: int = 0
    advice: str = ""


NO_ACCOUNT = Account()


class Peaks(NamedTuple):
    """The most that the cores of one run can do in a cycle, and how far to trust the chip's figures.

    operations: on 32-bit lanes. bandwidths: bytes from each level of memory by name, the nearest first.
    caveat: what must be said wherever this chip's cycles are shown, if anything.
    """

    clock_mhz: float
    operations: float
    bandwidths: tuple[tuple[str, float], ...]
    caveat: str = ""
