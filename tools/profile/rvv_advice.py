"""What holds an RVV kernel up."""

import re
from collections.abc import Iterator
from functools import cached_property
from statistics import median_high

from ...emulator.events import Operation
from ...emulator.timing.rvv.allocation import REGISTERS
from .adviser import SATURATED, Adviser, Tip, at, percent, tip
from .groups import Group, Timeline, lane_use, totals
from .registers import NARROWS, WIDENS, is_compiled, lmul_of
from .report import Advice, Registers

_FEWEST_PASSES = 4
_LONG_RUN = 1000
_NOTABLE_WAIT = 0.05
_SHORT_INSTRUCTION = 10  # Cycles. A longer one hides its own latency, and the loop around it.
_REDUCTION = re.compile(r"vf?w?red")
# Instructions that cost many times what a plain one does: their names, the kind of advice, and what to do.
_DEAR = (
    (r"vfr?div", "avoid-division", "where the divisor repeats, multiply by its reciprocal"),
    (r"v(div|rem)", "avoid-division", "where the divisor repeats, multiply and shift"),
    (r"vfw?redosum", "unordered-sum", "if the order of additions may change, use the unordered sum"),
    (r"v[ls](se\d|sseg|[ou]x)", "unit-stride", "lay the data out so that neighbouring lanes are neighbours in memory"),
)

_LIMITS = {
    "vector": ("compute-bound", "do less arithmetic or use a narrower type"),
    "memory": ("memory-bound", "move fewer bytes: fuse loops or use a narrower type"),
}


class RvvAdviser(Adviser):
    def __init__(self, timeline: Timeline, registers: Registers | None) -> None:
        super().__init__(timeline)
        self._registers = registers
        self._vlen = vlen if isinstance(vlen := timeline.run.options["vlen"], int) else 0
        self._vectors = [each for each in timeline.groups if each.pipe != "scalar"]
        self._idle = 1 - max(self.busy("vector"), self.busy("memory"))
        # A pipe of two units looks half idle while work that only one of them can do queues for that one.
        queued = [each for each in self._vectors if each.stalled("unit")]
        self._queueing = timeline.share(lambda each: each.stalled("unit") + each.times, queued)
        self._is_short_of_bandwidth = timeline.stalled("bandwidth") >= _NOTABLE_WAIT

    def tips(self) -> Iterator[Tip]:
        yield from self._memory()
        if (scalar := self._scalar_code()) is not None:
            yield scalar
        if self._vectors:
            yield from self._too_wide()
            yield from self._dear_instructions()
            if self._passes >= _FEWEST_PASSES and not (scalar and scalar.gain > SATURATED):
                yield from self._idle_pipes()

    def limit(self) -> Tip:
        timeline = self.timeline
        pipe = max(("vector", "memory"), key=self.busy)
        long = [each for each in self._vectors if each.pipe == "vector" and each.account.busy > _SHORT_INSTRUCTION]
        state = ""
        if self.busy(pipe) >= SATURATED:
            state = f"the {pipe} pipe is busy for {percent(self.busy(pipe))} of the run"
        elif self._is_short_of_bandwidth and self._passes >= _FEWEST_PASSES:
            pipe, state = "memory", "loads and stores take all the bandwidth that the cache has"
        elif (share := timeline.share(_own_cycles, long)) >= SATURATED and self._passes >= _FEWEST_PASSES:
            pipe, state = "vector", f"long vector instructions take {percent(share)} of the run"
        elif self._queueing >= SATURATED:
            state = f"instructions queue for a busy unit for {percent(self._queueing)} of the run"
        if state:
            own = [each for each in timeline.groups if each.pipe == pipe] or timeline.groups
            worst, (kind, remedy) = timeline.worst(lambda each: each.busy, own), _LIMITS[pipe]
            return tip(0, kind, f"{state}, most of all {at(worst)}", f"to go faster, {remedy}", worst)
        if self._passes >= _FEWEST_PASSES or timeline.total > _LONG_RUN:
            return self.mixed()
        problem = "no loop runs for long enough to settle, so the time goes on filling the pipes"
        return tip(0, "short-run", problem, "profile a larger input")

    @cached_property
    def _hottest(self) -> Group:
        return self.timeline.worst(lambda each: each.cycles, self._vectors)

    @cached_property
    def _passes(self) -> int:
        return median_high({_key(each): self._times_run(each) for each in self._loop}.values()) if self._vectors else 0

    def _times_run(self, group: Group) -> int:
        return int(self._counts[_key(group)])

    @cached_property
    def _counts(self) -> dict[tuple[int, Operation], float]:
        return totals(self._vectors, _key, lambda each: each.times)

    @cached_property
    def _loop(self) -> list[Group]:
        """The vector instructions that matter: those of lines that take some of the time."""
        lines = totals(self._vectors, lambda each: each.site, lambda each: each.cycles)
        return [each for each in self._vectors if lines[each.site] >= lines[self._hottest.site] / 10]

    @cached_property
    def _lmul(self) -> float:
        """That of the hot loop's widest operand."""
        return max(
            lmul_of(each) * (2 if WIDENS.match(each.name) or NARROWS.match(each.name) else 1) for each in self._loop
        )

    @cached_property
    def _has_more_strips(self) -> bool:
        """Whether the hot loop fills its registers and has elements left over, which longer registers would take."""
        sized = [each for each in self._loop if each.account.lanes]
        bits = sum(each.times * each.account.lanes * _sew_of(each) for each in sized)
        if bits < 0.75 * self._vlen * sum(each.times * lmul_of(each) for each in sized):
            return False
        return self._strips is None or self._strips > 1

    @cached_property
    def _strips(self) -> int | None:
        """How many the hot loop makes of its elements. Compiled code, and a kernel that asks for VLMAX, do not say."""
        requests = [
            (each.operands.get("avl", ""), each.config.get("vl")) for each in self.timeline.leading_to(self._hottest)
        ]
        return max(
            (-(-int(avl) // vl) for avl, vl in requests if avl.isdecimal() and isinstance(vl, int) and vl > 0),
            default=None,
        )

    def _memory(self) -> Iterator[Tip]:
        timeline = self.timeline
        if (share := timeline.stalled("cache-miss")) >= 0.25:
            worst = timeline.worst(lambda each: each.stalled("cache-miss"))
            problem = f"cache misses cost {percent(share)} of the run, most of all {at(worst)}"
            remedy = (
                "if the data is used more than once, work in blocks that fit the cache; if not, use a narrower type"
            )
            yield tip(share, "block-for-cache", problem, remedy, worst)
        # Where bandwidth is short too, aligned accesses would only wait for that instead.
        if (share := timeline.stalled("misaligned")) > timeline.stalled("bandwidth"):
            worst = timeline.worst(lambda each: each.stalled("misaligned"))
            problem = f"misaligned accesses cost {percent(share)} of the run, most of all {at(worst)}"
            yield tip(share, "align", problem, worst.account.advice or "start each access on a boundary", worst)

    def _scalar_code(self) -> Tip | None:
        """Lines that run no vector instruction at all. A vector loop's own scalar work is not among them."""
        timeline = self.timeline
        if not is_compiled(timeline):
            return None
        vector_work = sum(each.times for each in self._vectors)
        scalars = [each for each in timeline.groups if each.pipe == "scalar"]
        share = timeline.share(lambda each: each.cycles, scalars)
        if share < 0.5 or sum(each.times for each in scalars) < 8 * vector_work:
            return None
        worst = timeline.worst(lambda each: each.cycles, scalars)
        problem = f"scalar instructions take {percent(share)} of the run, most of all {at(worst)}"
        if not worst.site.line:
            remedy = "call the C library less, or if it is only starting up or printing, give the kernel more to do"
            return tip(share, "library-code", problem, remedy, worst)
        return tip(share, "vectorise", problem, "vectorise that work, or take it out of the inner loop", worst)

    def _too_wide(self) -> Iterator[Tip]:
        timeline, registers, lmul = self.timeline, self._registers, self._lmul
        if registers and registers.spill_cycles:
            share = registers.spill_cycles / timeline.total
            need = f"{registers.live} of {REGISTERS} vector registers are needed at once, so " * (
                registers.spills is None
            )
            problem = f"{need}likely spills cost {percent(share)} of the run"
            # A few spills cost less than twice as many instructions would.
            kind, remedy = (
                "fewer-live-vectors",
                "use each vector soon after it is made, so that fewer are alive at once",
            )
            if lmul > 1 and share >= 0.3:
                kind, remedy = "lower-lmul", "lower LMUL, or keep fewer vectors alive"
            yield Tip(share, Advice(kind, problem, remedy, registers.file, registers.line))
        used = lane_use(self._loop)
        if used is not None and used <= 0.55:
            problem = f"the hottest instructions use only {percent(used)} of the lanes that they pay for"
            gain = (1 - used) * max(1 - self._idle, 0.25)
            # Some chips charge only for the registers that vl reaches.
            if any(lmul_of(each) > 1 and each.account.lane_slots * _sew_of(each) > self._vlen for each in self._loop):
                yield tip(gain, "lower-lmul", problem, "lower LMUL", self._hottest)
            elif self._passes >= _FEWEST_PASSES:
                remedy = "vectorise along a longer axis, or take several rows at once"
                yield tip(gain, "longer-vectors", problem, remedy, self._hottest)
        if gathers := [each for each in self._vectors if each.name.startswith("vrgather") and lmul_of(each) > 1]:
            share, worst = timeline.share(_own_cycles, gathers), timeline.worst(_own_cycles, gathers)
            problem = f"{worst.name} {at(worst)} takes {percent(share)} of the run, as each lane may read any other"
            if share > 0.5:
                yield tip(share / 2, "lower-lmul", problem, "lower LMUL, if the indexes allow", worst)

    def _dear_instructions(self) -> Iterator[Tip]:
        timeline = self.timeline
        for pattern, kind, remedy in _DEAR:
            if dear := [each for each in self._vectors if re.match(pattern, each.name)]:
                share, worst = timeline.share(_own_cycles, dear), timeline.worst(_own_cycles, dear)
                if share >= 0.3:
                    yield tip(share, kind, f"{worst.name} {at(worst)} takes {percent(share)} of the run", remedy, worst)
        if reductions := [each for each in self._vectors if _REDUCTION.match(each.name)]:
            share, worst = timeline.share(_own_cycles, reductions), timeline.worst(_own_cycles, reductions)
            in_every_pass = self._times_run(worst) >= max(_FEWEST_PASSES, self._passes / 2)
            if share >= 0.3 and in_every_pass and self._has_more_strips:
                problem = f"{worst.name} {at(worst)} runs for every strip, and takes {percent(share)} of the run"
                remedy = "accumulate in a vector, and reduce once after the loop"
                yield tip(share, "reduce-once", problem, remedy, worst)

    def _idle_pipes(self) -> Iterator[Tip]:
        timeline, registers = self.timeline, self._registers
        gain = min(self._idle, 1 - self._queueing) - timeline.stalled("cache-miss")
        inner = [each for each in self._vectors if 2 * self._times_run(each) >= self._passes]
        pace = sum(each.cycles - each.delay for each in inner) / sum(each.times for each in inner)
        if self._is_short_of_bandwidth:
            return
        if gain < 0.2 or pace > _SHORT_INSTRUCTION or registers is None or registers.spill_cycles:
            return
        # What runs once for many strips, such as the last reduction, costs more at a higher LMUL.
        outer = timeline.share(_own_cycles, self._vectors) - timeline.share(_own_cycles, inner)
        can_grow = self._lmul < 8 and 2 * registers.live < REGISTERS and self._passes >= 2 * _FEWEST_PASSES
        # An odd strip left over is paid for twice at twice the LMUL, which a short loop does not win back.
        can_grow &= self._strips is None or self._strips % 2 == 0 or self._strips > 2 * _FEWEST_PASSES
        if can_grow and gain > 2 * outer and self._has_more_strips:
            idle = f"neither the vector nor the memory pipe is busy for more than {percent(1 - self._idle)} of the run"
            problem = f"at LMUL {_spelled(self._lmul)} each instruction does so little that {idle}"
            remedy = "raise LMUL" + ", if the loop has more elements to take" * is_compiled(timeline)
            yield tip(gain, "raise-lmul", problem, remedy, self._hottest)
        if (share := timeline.stalled("dependency")) >= 0.25:
            worst = timeline.worst(lambda each: each.stalled("dependency"))
            problem = f"instructions wait for earlier results for {percent(share)} of the run, most of all {at(worst)}"
            remedy = "unroll the loop and interleave its passes, each with an accumulator of its own if it has one"
            yield tip(0.9 * min(share, gain), "unroll", problem, remedy, worst)


def _key(group: Group) -> tuple[int, Operation]:
    """One instruction of the kernel's text. Two calls on one line have sites that are equal, but not the same."""
    return id(group.site), group.operation


def _own_cycles(group: Group) -> float:
    return max(group.cycles - group.delay - group.stalled("cache-miss"), 0)


def _sew_of(group: Group) -> int:
    sew = group.operation.settings.get("sew")
    return sew if isinstance(sew, int) else 0


def _spelled(lmul: float) -> str:
    return f"{lmul:g}" if lmul >= 1 else f"1/{1 / lmul:g}"
