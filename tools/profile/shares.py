"""Which instruction each of a core's cycles belongs to. Instructions overlap, but the shares add up."""

from typing import NamedTuple

import numpy as np

from ...emulator.timing.accounts import Account
from ...emulator.timing.pipes import LOAD, STORE, VECTOR
from ...emulator.trace import Recording

QUEUED_PIPES = (VECTOR, LOAD, STORE)


class Shares(NamedTuple):
    """For each event: its cycles, those of them that passed before it started, and whether the run waited for it."""

    cycles: np.ndarray
    delay: np.ndarray
    is_critical: np.ndarray


def held(account: Account) -> float:
    """The cycles for which an instruction keeps its pipe from other work. A copy that is merely under way does not."""
    return max(account.busy - dict(account.stalls).get("latency", 0), 0)


def in_order(starts: np.ndarray, ends: np.ndarray, now: int) -> Shares:
    """Each cycle from `now` on belongs to the oldest instruction that is not finished."""
    finished = np.maximum.accumulate(np.append(now, ends))
    cycles = np.diff(finished)
    return Shares(cycles, np.clip(starts - finished[:-1], 0, cycles), cycles > 0)


def on_critical_path(recording: Recording, numbers: np.ndarray) -> Shares:
    """Walk back from the last event to end, always to the one that held it up. `numbers` are all of one core's.

    With queues, the oldest unfinished instruction would blame the last stage for what the slowest stage costs.
    """
    ends = numbers[3]
    causes, handovers, begins = (each.tolist() for each in _causes(recording, numbers))
    sending, sent, last_scalar = (each.tolist() for each in _sendings(recording, numbers))
    cycles, delay, is_critical = [0] * len(ends), [0] * len(ends), [False] * len(ends)
    event, now = int(ends.argmax()), int(ends.max())
    while event >= 0:
        awaits_calls = handovers[event] < sent[event] <= begins[event]
        began = min(now, begins[event])
        handed_over = min(began, sent[event] if awaits_calls else handovers[event])
        cycles[event], delay[event], is_critical[event] = now - handed_over, began - handed_over, True
        now = handed_over
        if not awaits_calls:
            event = causes[event]
            continue
        # The scalar unit was the hold-up, so each call since its last own instruction costs what it took to send.
        for call in range(event, last_scalar[event], -1):
            took = min(sending[call], now)
            cycles[call], delay[call], now = cycles[call] + took, delay[call] + took, now - took
        event = last_scalar[event]
    return Shares(np.array(cycles), np.array(delay), np.array(is_critical))


def _sendings(recording: Recording, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each event: its cycles of sending, when all calls up to it were sent, and the scalar event before those."""
    operations, _, _, ends, accounts = numbers
    sending = np.array([each.sending for each in recording.accounts])[accounts]
    is_scalar = np.array([each.pipe not in QUEUED_PIPES for each in recording.operations])[operations]
    last_scalar = _latest_before(np.arange(len(ends)), is_scalar)
    total = np.cumsum(sending)
    since = total - np.where(last_scalar >= 0, total[last_scalar], 0)
    resumed = np.append(0, np.maximum.accumulate(np.where(is_scalar, ends, 0))[:-1])
    return sending, np.where(since > 0, resumed + since, 0), last_scalar


def _causes(recording: Recording, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each event: the earlier one that held it up or -1, when that let go, and when its own time began."""
    operations, _, starts, ends, accounts = numbers
    pipes = np.array([(*QUEUED_PIPES, each.pipe).index(each.pipe) for each in recording.operations])[operations]
    busy, holds = np.array([(int(each.busy), int(held(each))) for each in recording.accounts])[accounts].T
    signal = np.array([each.signal for each in recording.accounts])[accounts]
    drains = np.array([bool({"barrier", "flag"} & dict(each.stalls).keys()) for each in recording.accounts])[accounts]
    positions, is_scalar = np.arange(len(ends)), pipes == len(QUEUED_PIPES)
    released = np.where(busy > 0, np.minimum(starts + holds, ends), ends)

    last_to_end, last_to_hold = np.full((2, len(ends)), -1)
    for pipe in np.unique(pipes):
        mine = pipes == pipe
        last_to_end[mine] = _latest_before(ends, mine)[mine]
        last_to_hold[mine] = _latest_before(positions, mine & (ends > starts))[mine]
    last_of_all = _latest_before(ends, np.ones_like(is_scalar))

    causes, handovers = np.full(len(ends), -1), np.zeros_like(ends)
    # Of two that let go at once, the later in this list is the cause. Compiled scalar instructions overlap,
    # so the start of one may be what lets the next go.
    last_scalar = _latest_before(positions, is_scalar)
    candidates = [(last_scalar, starts), (last_of_all, ends), (last_scalar, ends)]
    for candidate, times in [*candidates, (last_to_hold, released), (last_to_end, ends)]:
        is_nearer = (candidate >= 0) & (times[candidate] <= starts) & (times[candidate] >= handovers)
        causes[is_nearer], handovers[is_nearer] = candidate[is_nearer], times[candidate[is_nearer]]

    # A wait's time belongs to what it waited for.
    awaited = np.where(signal > 0, np.maximum(positions - signal, -1), np.where(is_scalar, last_of_all, last_to_end))
    # So does that of a copy which follows on the heels of another, up to when that one ends.
    follows = np.array([each.moved > 0 for each in recording.accounts])[accounts] & (ends - busy > starts)
    waited = (drains | follows | (signal > 0)) & (awaited >= 0) & (ends[awaited] > starts) & (ends[awaited] <= ends)
    over = ends[awaited]
    return np.where(waited, awaited, causes), np.where(waited, over, handovers), np.where(waited, over, starts)


def _latest_before(times: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each event, the earlier one `among` some whose time is the greatest, or -1. The first of equals wins."""
    best = np.maximum.accumulate(np.where(among, times, -1))
    leaders = np.where(np.diff(best, prepend=-1) > 0, np.arange(len(times)), -1)
    return np.append(-1, np.maximum.accumulate(leaders)[:-1])
