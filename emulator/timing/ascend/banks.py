"""Bank conflicts in the unified buffer: what they cost an instruction, and what would remove them.

In one cycle a group of banks gives one block and takes one, and a single bank does only one of the two.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..pipes import Stream

BLOCK_BYTES = 32
_PATTERNS_REMEMBERED = 4096


class Pace(NamedTuple):
    """How an instruction goes through its streams, and the banks that they lie in.

    It makes `steps` steps. Each is cut into `passes`, which take their share of the blocks and at least `cycles`.
    Its first result is written `write_lag` cycles after it starts.
    Successive blocks go round the `groups`, and after `layer_blocks` move on to the next of a group's `layers`.
    """

    steps: int
    passes: int
    cycles: float
    write_lag: int
    groups: int
    layers: int
    layer_blocks: int


class _Remedy(NamedTuple):
    """A sentence in which {} stands for the tensor of the stream numbered `stream`."""

    stream: int
    sentence: str


def conflicts(streams: tuple[Stream, ...], pace: Pace) -> tuple[float, str]:
    """The cycles that an instruction loses, and advice. Inferred: a block that two sources share is read once."""
    starts = sorted({each.start for each in streams})
    originals = {_in_banks(each, starts.index(each.start), pace): each for each in streams}
    pattern = tuple(originals)
    lost = _lost(pattern, pace)
    # Within one layer the groups come round again, so the first steps stand for all of them.
    is_periodic = all(_stays_in_layer(each, pace) for each in pattern)
    sample = pace._replace(steps=min(pace.steps, pace.write_lag + pace.groups + 1)) if is_periodic else pace
    if not lost or (remedy := _remedy(pattern, sample)) is None:
        return lost, ""
    moved = originals[pattern[remedy.stream]]
    is_part = any(each.tensor == moved.tensor and each.start != moved.start for each in streams)
    return lost, remedy.sentence.format(f"the {moved.role} part of " * is_part + f"`{moved.tensor}`")


def _in_banks(stream: Stream, place: int, pace: Pace) -> Stream:
    """The stream at the lowest address that has the same banks, so that a loop's rows and tiles share one study.

    It is named for its `place` in order of address.
    """
    start = stream.start
    if _stays_in_layer(stream, pace):
        start -= start % pace.layer_blocks - start % pace.groups
    return Stream(start, stream.step, stream.blocks, stream.is_written, str(place))


def _reach(stream: Stream, pace: Pace) -> int:
    return (pace.steps - 1) * stream.step + max(stream.blocks)


def _stays_in_layer(stream: Stream, pace: Pace) -> bool:
    return stream.start % pace.layer_blocks + _reach(stream, pace) < pace.layer_blocks


@lru_cache(_PATTERNS_REMEMBERED)
def _remedy(streams: tuple[Stream, ...], pace: Pace) -> _Remedy | None:
    least, best = _lost(streams, pace) / 2, None  # A remedy must remove at least half.
    for changed, remedy in _changes(streams, pace):
        left = _lost(changed, pace)
        if left < least or (left == least and best is None):
            least, best = left, remedy
        if not left:
            break
    return best


def _changes(streams: tuple[Stream, ...], pace: Pace) -> Iterator[tuple[tuple[Stream, ...], _Remedy]]:
    """The simplest first. Streams that start at one address are one tensor, and change together.

    Of two sources the higher is moved: padding before the lower one would push both along.
    """
    sources_first = sorted(range(len(streams)), key=lambda at: (streams[at].is_written, -int(streams[at].tensor)))
    by_tensor: dict[str, int] = {}
    for number in sources_first:
        by_tensor.setdefault(streams[number].tensor, number)

    def change(number: int, sentence: str, shift: int = 0, **fields: object) -> tuple[tuple[Stream, ...], _Remedy]:
        changed = [
            each._replace(start=each.start + shift, **fields) if each.tensor == streams[number].tensor else each
            for each in streams
        ]
        return tuple(changed), _Remedy(number, sentence)

    for number in by_tensor.values():
        blocks = streams[number].blocks
        stride = blocks[1] - blocks[0] if len(blocks) > 1 else 0
        if stride > 1 and stride % 2 == 0 and not any(each % stride for each in blocks):
            sentence = f"pad the rows of {{}} by {BLOCK_BYTES} bytes, for a block stride of {stride + 1}"
            yield change(number, sentence, blocks=tuple(each + each // stride for each in blocks))
    half = pace.groups // 2
    for shift in (half, *range(1, half), *range(half + 1, pace.groups)):
        for number in by_tensor.values():
            yield change(number, f"move {{}} by {shift * BLOCK_BYTES} bytes", shift)
    layers = {each.start // pace.layer_blocks for each in streams}
    free = next(layer for layer in range(len(layers) + 1) if layer not in layers)
    for number in by_tensor.values():
        if streams[number].is_written and free < pace.layers:
            start = free * pace.layer_blocks
            sentence = f"place {{}} at byte {start * BLOCK_BYTES}, in banks of its own"
            yield change(number, sentence, start - streams[number].start)


@lru_cache(_PATTERNS_REMEMBERED)
def _lost(streams: tuple[Stream, ...], pace: Pace) -> float:
    layers = 1 + max(each.start + _reach(each, pace) for each in streams) // pace.layer_blocks
    reads, writes = (_uses([each for each in streams if each.is_written == way], pace, layers) for way in (False, True))
    in_groups = np.maximum(reads.sum(axis=1).max(axis=1), writes.sum(axis=1).max(axis=1))
    cycles = np.maximum(in_groups, pace.cycles)
    if reads.any() and writes.any():
        # The hardware holds writes back by up to a repeat if that keeps them clear of the reads.
        meet = np.cumsum(cycles) > pace.write_lag
        slipped = (_in_one_bank(reads, writes, slip) * meet for slip in range(pace.passes + 1))
        cycles = min((np.maximum(cycles, each) for each in slipped), key=np.sum)
    return float(cycles.sum() - cycles.size * pace.cycles)


def _uses(streams: list[Stream], pace: Pace, layers: int) -> np.ndarray:
    """How many blocks each pass has in each bank, by layer and group."""
    uses = np.zeros(pace.steps * pace.passes * layers * pace.groups, np.int64)
    steps = np.arange(pace.steps)[:, None]
    for stream in streams:
        count = len(stream.blocks)
        distinct = sorted({(number * pace.passes // count, block) for number, block in enumerate(stream.blocks)})
        passes, offsets = np.array(distinct).T
        blocks = stream.start + steps * stream.step + offsets
        banks = ((steps * pace.passes + passes) * layers + blocks // pace.layer_blocks) * pace.groups
        uses += np.bincount((banks + blocks % pace.groups).reshape(-1), minlength=uses.size)
    return uses.reshape(-1, layers, pace.groups)


def _in_one_bank(reads: np.ndarray, writes: np.ndarray, slip: int) -> np.ndarray:
    """The most accesses that each pass makes to one bank, if it writes the results of the pass `slip` before."""
    both = reads.copy()
    both[slip:] += writes[: max(0, len(writes) - slip)]
    return both.max(axis=(1, 2))
