"""What holds an AscendC kernel up. Shares are of the critical path, so hidden time is not blamed."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from statistics import fmean

from ...emulator import Event
from ...emulator.text import counted
from ...emulator.timing.pipes import LOAD, STORE, VECTOR
from .adviser import WORTH_SAYING, Adviser, Tip, at, percent, tip
from .groups import Group, Timeline, lane_use, places_in
from .report import Advice, Cores
from .shares import QUEUED_PIPES

_SMALL_COPY = 16 << 10  # Twice this in each of a few queues, double buffered, still fits in the unified buffer.
_TINY_COPY = 1 << 10
_MANY = 8
_LONG_RUN = 3000  # Cycles, well above what one tile's copies take to start.
_MOSTLY = 0.6
# A cause of stalls and the pipes that it hits; then the kind of advice, what to blame and what to do.
_STALLS = (
    ("bank-conflict", (VECTOR,), "move-tensor", "bank conflicts", "start the operands in different banks"),
    (
        "short-rows",
        (LOAD, STORE),
        "longer-rows",
        "copies in short rows",
        "copy longer rows, or rows that adjoin as one",
    ),
    ("misaligned", (LOAD, STORE), "align", "misaligned copies", "start each row in global memory on a cache line"),
    ("same-address", (LOAD,), "stagger", "loads of one cache line by many cores", "let each block start elsewhere"),
    (
        "same-address",
        (STORE,),
        "own-lines",
        "stores to one cache line by many cores",
        "let each block fill whole lines",
    ),
)


class AscendAdviser(Adviser):
    def __init__(self, timeline: Timeline, cores: Cores) -> None:
        super().__init__(timeline)
        self._cores = cores
        self._copies = [each for each in timeline.groups if each.pipe in (LOAD, STORE) and each.account.moved]
        self._vectors = [each for each in timeline.groups if each.pipe == VECTOR and each.account.busy]
        self._on_path = {
            pipe: timeline.share(lambda each, pipe=pipe: each.cycles * (each.pipe == pipe)) for pipe in QUEUED_PIPES
        }
        # What overlapping the pipes could win. It hides the latency of copies, but not that of vector calls.
        computing = 1 - self._on_path[LOAD] - self._on_path[STORE]
        self._overlap = 1 - max(computing, *map(self.busy, timeline.busy))

    def advice(self) -> list[Advice]:
        """More cores would head nearly every list, and hide what is wrong on each of them, so it comes last."""
        advice, used, available = super().advice(), len(self._cores.cycles), self._cores.available
        can_split = advice[0].kind != "short-run" and (self._tiles > 1 or self.timeline.total > _LONG_RUN)
        if 1.25 * used <= available and can_split and self.timeline.stalled("bandwidth") < 0.1:
            problem = f"only {used} of the chip's {available} cores {'is' if used == 1 else 'are'} used"
            advice.append(Advice("more-cores", problem, "share the work among more blocks"))
        return advice

    def tips(self) -> Iterator[Tip]:
        yield from self._between_cores()
        yield from self._serial_pipes()
        yield from self._small_pieces()
        yield from self._slow_instructions()
        yield from self._scalar_unit()

    def limit(self) -> Tip:
        timeline, pipe = self.timeline, max((LOAD, STORE), key=self.busy)
        fewer_bytes = "to go faster, move fewer bytes: fuse kernels or use a narrower type"
        if self._on_path[VECTOR] >= _MOSTLY and self._vectors:
            worst = timeline.worst(_cycles, self._vectors)
            problem = f"vector calls take {percent(self._on_path[VECTOR])} of the run, most of all {at(worst)}"
            return tip(0, "compute-bound", problem, "to go faster, make fewer passes or use a narrower type", worst)
        if (shared := timeline.share(lambda each: _unhidden(each, "bandwidth"))) >= 0.25:
            problem = f"the cores ask more of memory than it can give, which costs {percent(shared)} of the run"
            return tip(0, "memory-bound", problem, fewer_bytes, timeline.worst(lambda each: each.stalled("bandwidth")))
        if self.busy(pipe) >= _MOSTLY:
            worst = timeline.worst(lambda each: each.busy * (each.pipe == pipe))
            what = f"copying {'in' if pipe == LOAD else 'out'} keeps {pipe}"
            problem = f"{what} busy for {percent(self.busy(pipe))} of the run, most of all {at(worst)}"
            return tip(0, "memory-bound", problem, fewer_bytes, worst)
        if (starting := timeline.share(lambda each: each.latency)) >= 0.3 and self._tiles <= 2:
            problem = (
                f"a core has so little to do that the fixed latency of its calls is {percent(starting)} of the run"
            )
            return tip(0, "short-run", problem, "give each launch more data")
        return self.mixed()

    @cached_property
    def _latest(self) -> list[Event]:
        """One block's last copy, and what came before it."""
        return self.timeline.leading_to(max(self._copies, key=lambda each: each.last)) if self._copies else []

    @cached_property
    def _streams(self) -> dict[tuple[str, str], list[tuple[str, int]]]:
        """For each pipe and global array, where in the unified buffer its copies went or came from."""
        streams = defaultdict[tuple[str, str], list[tuple[str, int]]](list)
        for event in self._latest:
            if event.pipe in (LOAD, STORE) and {"dst", "src"} <= (places := places_in(event)).keys():
                local, remote = (places[each] for each in (("dst", "src") if event.pipe == LOAD else ("src", "dst")))
                streams[event.pipe, remote[0]].append(local[:2])
        return streams

    @cached_property
    def _tiles(self) -> int:
        """The most copies of one array by one block, as far as the sample shows."""
        return max(map(len, self._streams.values()), default=0)

    @cached_property
    def _lone_buffers(self) -> list[str]:
        """Those that take tile after tile by themselves. A queue numbers its buffers if it has several."""
        names = {places[0][0] for places in self._streams.values() if len(places) > len(set(places)) == 1}
        reused = [each for each in self._latest if each.name == "AllocTensor" and "event" in each.operands]
        names.update(name for each in reused for name, _, _ in places_in(each).values())
        return sorted(name for name in names if "#" not in name)

    def _between_cores(self) -> Iterator[Tip]:
        timeline, cores = self.timeline, self._cores
        hardest = max(timeline.working, key=timeline.working.__getitem__)
        if cores.imbalance > 1.2:
            problem = (
                f"core {hardest} works {cores.imbalance:.1f} times as long as the mean of {len(cores.cycles)} cores"
            )
            yield tip(1 - 1 / cores.imbalance, "balance", problem, "share the work more evenly among the blocks")
        waits = [each for each in timeline.groups if each.stalled("other-core")]
        if sum(each.times for each in waits) >= 3:
            share, worst = timeline.share(_cycles, waits), timeline.worst(_cycles, waits)
            problem = f"waiting for other cores takes {percent(share)} of the run, most of all {at(worst)}"
            yield tip(share, "synchronise-less", problem, "synchronise the cores less often", worst)

    def _serial_pipes(self) -> Iterator[Tip]:
        timeline, gain, idle, loading = self.timeline, self._overlap, self.idleness(), self._on_path[LOAD]
        if gain < 0.15:
            return
        waits = [each for each in timeline.groups if _waiting(each) and each.name != "Destroy"]
        stops = [each for each in waits if each.pipe not in QUEUED_PIPES]
        stops = stops if sum(each.times for each in stops) > 1 else []
        hidden = min(gain, loading, 1 - loading)
        if worst := self._for_each_tile([each for each in stops if each.name.startswith("SyncAll")]):
            problem = f"SyncAll {at(worst)} empties the pipes each time, so {idle}"
            yield tip(gain, "synchronise-less", problem, "synchronise the cores less often", worst)
        elif worst := self._for_each_tile([each for each in stops if each.name == "PipeBarrier"]):
            problem = f"PipeBarrier(PIPE_ALL) {at(worst)} makes the pipes take turns, so {idle}"
            remedy = "order them with queues or flags instead" + ", and double buffer" * bool(self._lone_buffers)
            yield tip(gain, "fewer-barriers", problem, remedy, worst)
        elif (worst := self._for_each_tile(stops)) and hidden >= WORTH_SAYING and not self._copies_ahead_of(worst):
            problem = (
                f"the scalar unit waits in {worst.name.partition('.')[0]} {at(worst)}, and cannot send the next copy"
            )
            remedy = "start the next tile's copy before that call, into a second buffer"
            yield tip(hidden, "copy-ahead", problem, remedy, worst)
        elif worst := self._for_each_tile(
            [each for each in waits if each.critical and self._waits_for_a_lone_buffer(each)]
        ):
            problem = f"each tile waits for the last one's buffer, so {idle}"
            yield tip(gain, "double-buffer", problem, f"double buffer {_listed(self._lone_buffers)}", worst)
        elif self._tiles == 1:
            # Each further tile adds its own latency to the vector calls.
            copying = timeline.share(lambda each: each.work, self._copies)
            hidden = min(copying, self.busy(VECTOR)) - timeline.share(lambda each: each.latency, self._vectors)
            problem = f"a block copies all its data in, computes and copies out in turn, so {idle}"
            yield tip(0.75 * hidden, "smaller-tiles", problem, "split it into a few tiles, and double buffer them")

    def _for_each_tile(self, waits: list[Group]) -> Group | None:
        """The worst of some waits, if they hold up a good part of the tiles."""
        is_common = self._tiles > 1 and 2 * sum(each.times for each in waits) >= self._tiles
        return self.timeline.worst(_waiting, waits) if is_common else None

    def _copies_ahead_of(self, stop: Group) -> bool:
        """Whether the scalar unit mostly stops there with a load sent whose tile it has not used yet."""
        unused, ahead = None, []
        for event in reversed(self._latest):
            places = {role: place[:2] for role, place in places_in(event).items()}
            if event.pipe == LOAD and "src" in places:
                unused = places.get("dst")
            elif unused in places.values() and not event.name.endswith(("Que", "Tensor")):
                unused = None
            if event._operation is stop.operation:
                ahead.append(unused is not None)
        return 2 * sum(ahead) > len(ahead)

    def _waits_for_a_lone_buffer(self, wait: Group) -> bool:
        """Data passes from MTE2 to V to MTE3. A wait in the other direction is for a buffer to come free."""
        signal = self.timeline.signal_of(wait) if self._lone_buffers else None
        if signal is None or not (wait.pipe == LOAD or (wait.pipe, signal.pipe) == (VECTOR, STORE)):
            return False
        return all(name in self._lone_buffers for name, _, _ in places_in(self.timeline.example(wait)).values())

    def _small_pieces(self) -> Iterator[Tip]:
        timeline = self.timeline
        small = [each for each in self._copies if each.account.moved <= _SMALL_COPY]
        # Where a pipe is mostly busy all the same, larger tiles only take longer to fill and drain it.
        if small and self._tiles > 2 and max(self.busy(LOAD), self.busy(STORE)) < _MOSTLY:
            share, worst = timeline.share(_overhead, small), timeline.worst(_overhead, small)
            size = fmean([each.account.moved for each in small], [each.times for each in small])
            problem = (
                f"copies average {counted(round(size), 'byte')}, so starting them takes {percent(share)} of the run"
            )
            if share >= 0.25 and size < _SMALL_COPY:
                yield tip(0.75 * share, "larger-tiles", problem, "use larger tiles", worst)
        calls = sum(each.times for each in self._vectors)
        share = timeline.share(lambda each: each.latency + each.delay, self._vectors)
        if share >= 0.25 and calls >= _MANY * 2:
            worst = timeline.worst(lambda each: each.latency + each.delay, self._vectors)
            problem = f"vector calls are so short that starting and draining them takes {percent(share)} of the run"
            remedy = "give each call more elements, with larger tiles or a repeat for each row"
            yield tip(0.75 * share, "longer-calls", problem, remedy, worst)

    def _slow_instructions(self) -> Iterator[Tip]:
        timeline = self.timeline
        for cause, pipes, kind, subject, remedy in _STALLS:
            groups = [each for each in timeline.groups if each.pipe in pipes and each.stalled(cause)]
            if share := timeline.share(lost := partial(_unhidden, cause=cause), groups):
                worst = timeline.worst(lost, groups)
                problem = f"{subject} cost {percent(share)} of the run, most of all in {worst.name} {at(worst)}"
                # A model's advice is about the largest stall, and for copies of one address it has loads in mind.
                is_apt = max(worst.account.stalls, key=lambda each: each[1])[0] == cause or pipes == (VECTOR,)
                yield tip(
                    share, kind, problem, (is_apt and pipes != (STORE,) and worst.account.advice) or remedy, worst
                )
        # A call of one repeat costs the same however full it is.
        repeating = [each for each in self._vectors if each.account.lane_slots > 256]
        if share := timeline.share(_wasted, repeating):
            worst = timeline.worst(_wasted, repeating)
            problem = f"{worst.name} {at(worst)} uses only {percent(lane_use([worst]) or 0)} of each repeat's lanes"
            yield tip(share, "fill-repeats", problem, "pack the data so that fewer, fuller repeats cover it", worst)

    def _scalar_unit(self) -> Iterator[Tip]:
        timeline = self.timeline
        scalars = [each for each in timeline.groups if each.pipe not in QUEUED_PIPES and not each.stalled("other-core")]
        accesses = [each for each in scalars if each.name in ("GetValue", "SetValue")]
        count, share = sum(each.times for each in accesses), timeline.share(_cycles, accesses)
        if count >= _MANY and share >= 0.15:
            worst = timeline.worst(_cycles, accesses)
            problem = f"{count:,} scalar accesses take {percent(share)} of the run, most of all {at(worst)}"
            yield tip(share, "fewer-scalar-accesses", problem, "do that work with vector calls and copies", worst)
        elif (share := timeline.share(_cycles, scalars)) >= 0.4:
            worst = timeline.worst(_cycles, scalars)
            problem = f"the scalar unit takes {percent(share)} of the run, most of all {at(worst)}"
            yield tip(share, "less-scalar-work", problem, "take that work out of the loop, or use larger tiles", worst)


def _waiting(group: Group) -> float:
    return group.stalled("flag") + group.stalled("barrier")


def _cycles(group: Group) -> float:
    return group.cycles


def _unhidden(group: Group, cause: str) -> float:
    """The part of a stall that no other pipe's work hides."""
    return group.work * min(group.stalled(cause) / group.busy, 1) if group.busy else 0


def _overhead(copy: Group) -> float:
    return copy.cycles if copy.account.moved < _TINY_COPY else copy.latency + copy.delay


def _wasted(call: Group) -> float:
    return call.work * max(1 - call.account.lanes / call.account.lane_slots, 0)


def _listed(names: list[str]) -> str:
    *others, last = [f"`{name}`" for name in names]
    return f"{', '.join(others)} and {last}" if others else last
