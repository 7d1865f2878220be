"""Races in the unified buffer. Each byte remembers its last read and its last write by each pipe."""

from collections import deque

import numpy as np

from ....emulator.timing.pipes import SCALAR, VECTOR
from ..core.global_writes import Footprint
from ..core.state import BLOCK_BYTES, VectorCore
from .clocks import Clocks
from .reports import Act, Overlap, report_pipe_race

# A mark is an instruction's stamp, with the number of its `Act` in the bits below.
_ACT_BITS = 24
_RECENT_MARKS = 8

# Of each act that an access races with: its number, and the first and the end of the bytes that they share.
_Races = list[tuple[int, int, int]]


class _Layer:
    """The marks of one pipe's reads, or of its writes. Once the last is complete, so are the earlier ones.

    Nearly every access covers whole blocks, so those are marked a block at a time. A byte's mark is the higher of its
    own and its block's.
    """

    def __init__(self, size: int) -> None:
        self._of_bytes = np.zeros(size, np.int64)
        self._of_blocks = np.zeros(size // BLOCK_BYTES, np.int64)
        self._highest_of_bytes = 0
        # Usually only the last few marks are unordered, and their extents tell at once that they lie elsewhere.
        self._recent = deque[tuple[int, int, int]](maxlen=_RECENT_MARKS)

    def put(self, footprint: Footprint, mark: int) -> None:
        first, end = footprint.first, footprint.end
        self._recent.appendleft((mark, first, end))
        if footprint.starts is None and not (first | end) % BLOCK_BYTES:
            self._of_blocks[first // BLOCK_BYTES : end // BLOCK_BYTES] = mark
            return
        self._highest_of_bytes = max(self._highest_of_bytes, mark)
        if footprint.starts is None:
            self._of_bytes[first:end] = mark
        else:
            self._pieces(footprint.size)[footprint.starts] = mark

    def after(self, stamp: int, footprint: Footprint) -> _Races:
        """Each act with a later stamp that has marked these bytes."""
        least, first, end = stamp + 1 << _ACT_BITS, footprint.first, footprint.end
        for mark, its_first, its_end in self._recent:
            if mark < least:
                return []
            if its_first < end and first < its_end:
                break
        in_blocks = self._of_blocks[first // BLOCK_BYTES : (end - 1) // BLOCK_BYTES + 1].max() >= least
        if not in_blocks and (self._highest_of_bytes < least or self._of_bytes[first:end].max() < least):
            return []
        step = 1
        if footprint.starts is None:
            if self._highest_of_bytes < least and not (first | end) % BLOCK_BYTES:
                step = BLOCK_BYTES  # Only whole blocks are marked, so one byte stands for each.
            addresses = np.arange(first, end, step)
        else:
            addresses = footprint.starts[:, None] + np.arange(footprint.size)
        marks = np.maximum(self._of_bytes[addresses], self._of_blocks[addresses // BLOCK_BYTES])
        addresses, acts = addresses[marks >= least], marks[marks >= least] % (1 << _ACT_BITS)
        shared = {act: addresses[acts == act] for act in set(acts.tolist())}
        return [(act, int(shared[act].min()), int(shared[act].max()) + step) for act in sorted(shared)]

    def _pieces(self, size: int) -> np.ndarray:
        """A view whose row i is the marks of the `size` bytes from byte i."""
        marks = self._of_bytes
        return np.ndarray((marks.size - size + 1, size), np.int64, marks, strides=marks.strides * 2)


class LocalRaces:
    def __init__(self, state: VectorCore) -> None:
        self._core, self._size = state.core, state.ub.size
        self._clocks = state.part(Clocks)
        self._auto_sync = state.core.launch.options.auto_sync
        self._layers: dict[tuple[str, bool], _Layer] = {}
        self._numbers: dict[Act, int] = {}
        # An instruction does not race with itself, so its marks are held back until the next one starts.
        self._held: list[tuple[tuple[str, bool], Footprint, int]] = []
        self._stamp = 0
        self._reported: set[tuple[str, int]] = set()
        state.at_exit.append(self._layers.clear)

    def check(self, act: Act, stamp: int, footprint: Footprint, origin: int, itemsize: int) -> None:
        """`origin` is the address at which the act's buffer starts."""
        if stamp != self._stamp:
            self._start(stamp)
        own, writing = act.pipe, act.verb == "writes"
        unordered, ordered, known = [], own if self._is_in_order(own) else None, self._clocks.known
        for (pipe, wrote), layer in self._layers.items():
            if (writing or wrote) and pipe != ordered and (races := layer.after(known(own, pipe), footprint)):
                unordered.append((pipe, races))
        if unordered:
            self._judge(act, unordered, origin, itemsize)
        number = self._numbers.setdefault(act, len(self._numbers))
        self._held.append(((own, writing), footprint, stamp << _ACT_BITS | number))

    def _judge(self, act: Act, unordered: list[tuple[str, _Races]], origin: int, itemsize: int) -> None:
        # The flag that orders another pipe's access usually orders this pipe's earlier one too, so it goes first.
        is_reported = False
        for pipe, races in sorted(unordered, key=lambda each: each[0] == act.pipe):
            if self._auto_sync and SCALAR in (pipe, act.pipe):
                # Inferred: the compiler puts its flag just before the later access, and only where bytes are shared.
                self._clocks.wait_for(act.pipe, pipe)
                continue
            if pipe != act.pipe or not is_reported:
                for number, first, end in races:
                    is_reported = True
                    self._report(number, act, Overlap(first - origin, end - origin, itemsize))

    def _is_in_order(self, pipe: str) -> bool:
        # Inferred: the 310P's compiler orders the vector pipe too. One page says so of the 910B, another of all chips.
        return pipe == SCALAR or (pipe == VECTOR and self._auto_sync)

    def _start(self, stamp: int) -> None:
        for key, footprint, mark in self._held:
            if key not in self._layers:
                self._layers[key] = _Layer(self._size)
            self._layers[key].put(footprint, mark)
        self._stamp = stamp
        self._held.clear()
        self._reported.clear()

    def _report(self, number: int, later: Act, overlap: Overlap) -> None:
        earlier = list(self._numbers)[number]
        if earlier.site[:2] not in self._reported:
            self._reported.add((earlier.site.file, earlier.site.line))
            report_pipe_race(self._core, earlier, later, overlap)
