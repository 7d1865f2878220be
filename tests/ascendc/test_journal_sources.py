"""Every call is recorded and replayed, and what it says of a lane's sources is borne out by changing its inputs."""

import os
from functools import cache

import numpy as np
import pytest
from ascend_harness import global_tensor, in_buffer, local
from ascend_samples import ONLY_ON_310P, PURE, SAMPLES, SLOT, SLOTS, Draw, image, load
from lanescope.emulator import Machine
from lanescope.emulator.journal import Area, Replay, keeper
from lanescope.emulator.journal.areas import element_bits
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.core.table import CALLS
from lanescope.isa.ascendc.journal import recorder, replayer

EFFORT = int(os.environ.get("LANESCOPE_EFFORT", "1"))
CASES = [(name, number) for name, samples in SAMPLES.items() for number in range(len(samples))]
SIZE = SLOTS * SLOT
SLOTS_SPACE, MEMORY_SPACE = 0, 1


def run_sample(name, number, seed, inputs, record="values"):
    """`inputs` is the first contents of the slots and then of global memory. Gives the run, and the last contents."""
    slots, memory = inputs[:SIZE].copy(), inputs[SIZE:].copy()
    left = []

    def kernel(slots, memory, workspace):
        load(slots)
        whole = local(np.uint8, 0, SIZE)
        try:
            SAMPLES[name][number](Draw([seed, *name.encode()], memory, workspace), CALLS[name])
        finally:
            left.append(np.asarray(whole))

    machine = Machine("ascend310p" if name in ONLY_ON_310P else "ascend910b", record=record, strict=False)
    run = machine.run(kernel, slots, memory, np.zeros(256, np.int32))
    return run, np.concatenate([*left, memory])


def inputs_for(seed):
    return np.concatenate([image(seed), image(seed + 1000)])


def test_every_call_has_a_sample():
    assert sorted(name for name, samples in SAMPLES.items() if not samples) == sorted(PURE)
    assert {form.pipe for name in PURE for form in CALLS[name].forms} == {"S"}


@pytest.mark.parametrize(("name", "number"), CASES)
def test_every_call_is_replayed(name, number, monkeypatch):
    monkeypatch.setattr(recorder, "_SMALLEST_RECIPE", 1)
    monkeypatch.setattr(keeper, "_SMALLEST_DERIVED", 1)
    for seed in range(EFFORT):
        run, left = run_sample(name, number, seed, inputs_for(seed))
        assert (Replay(run).stop.kind == "finished") == (name != "Trap"), run.findings[-1].message
        replay = Replay(run)
        for event in range(len(replay)):
            effects = replay.effects(event)
            assert not effects.is_rough or "Next" in effects.event.name
            for write in effects.writes:
                effects.lanes_of(write)  # Its checksum is compared.
        spaces = replay.space_named("ub").number, MEMORY_SPACE
        assert np.array_equal(np.concatenate([replay.read(Area(n, 0, SIZE), len(replay)).data for n in spaces]), left)

        plain, plainly_left = run_sample(name, number, seed, inputs_for(seed), "none")
        assert np.array_equal(left, plainly_left) and (run.findings, run.cycles) == (plain.findings, plain.cycles)


class Ancestry:
    """Follows sources back to the inputs, as `why` does. An input is given as its bytes' numbers in `inputs_for`."""

    def __init__(self, replay):
        self.replay, self.effects, self.of_lane = replay, cache(replay.effects), cache(self._of_lane)

    def of_bytes(self, space, start, size, position, bit=None):
        """Pairs of an input, and whether it only steers."""
        lanes, unwritten = set(), []
        for offset in range(start, start + size):
            writer = self.replay.last_writer(Area(space, offset, 1), position)
            while writer is not None and writer.kind == "spoiled":
                writer = self.replay.last_writer(Area(space, offset, 1), writer.position - 1)
            if writer is None and space == MEMORY_SPACE:
                unwritten.append(SIZE + offset)
            elif writer is not None and writer.event == 0:
                unwritten.append(offset)
            elif writer is not None and (lane := self.effects(writer.event).lane_at(space, offset)) is not None:
                dtype = [each.dtype for each in self.effects(writer.event).writes if each.area.space == space][-1]
                steps = [0] if dtype != "bit" else range(8) if bit is None else [bit]
                lanes |= {(writer.event, lane + step) for step in steps}
        return {(tuple(unwritten), False)} | {each for lane in lanes for each in self.of_lane(*lane)}

    def _of_lane(self, event, lane):
        found = set()
        for source in self.effects(event).sources(lane):
            if source.area is None:
                inputs = self.of_lane(source.value, source.lane)
            else:
                bit = source.lane % 8 if source.dtype == "bit" else None
                inputs = self.of_bytes(*source.area, event, bit)
            found |= {(each, steers or source.steers) for each, steers in inputs if each}
        return found


def some_results(replay, rng):
    """Of the last write with lanes that the sample made: a few elements, each with its place in the last contents."""
    for event in range(len(replay) - 1, 1, -1):
        for write in reversed(replay.effects(event).writes):
            is_shown = write.area.space == MEMORY_SPACE or replay.spaces[write.area.space].name == "ub"
            if is_shown and write.area.extent()[1] <= SIZE and (write.lanes is None or write.lanes[0] >= 0):
                size = max(element_bits(write.dtype) // 8, 1)
                for start in rng.choice(write.area.offsets()[::size], 2).tolist():
                    first = start + SIZE * (write.area.space == MEMORY_SPACE)
                    if not replay.read(Area(write.area.space, start, size), len(replay)).undefined.any():
                        yield Area(write.area.space, start, size), slice(first, first + size)
                return


# As the upper byte of a float, these make it NaN, huge, hugely negative and tiny.
EXTREMES = (0xFF, 0x7B, 0xFB, 0x00)


@pytest.mark.parametrize(("name", "number"), [case for case in CASES if CALLS[case[0]].pipe != "S" or "Get" in case[0]])
def test_a_result_depends_on_its_sources_and_on_nothing_else(name, number):
    for seed in range(EFFORT):
        inputs, rng = inputs_for(seed), np.random.default_rng(seed)
        run, left = run_sample(name, number, seed, inputs)
        ancestry = Ancestry(Replay(run))
        for area, place in some_results(ancestry.replay, rng):
            found = ancestry.of_bytes(*area, len(ancestry.replay))

            def result_with(changed, place=place, seed=seed):
                return run_sample(name, number, seed, changed, "none")[1][place].tobytes()

            others, needed = inputs_for(seed + 77), [byte for each, _ in found for byte in each]
            others[needed] = inputs[needed]
            assert result_with(others) == left[place].tobytes()

            values = sorted(each for each, steers in found if each and not steers)
            if values and not run.trace[-1].scope:  # A high-level call may work out what it then discards.
                chosen = np.isin(np.arange(inputs.size), values[rng.integers(len(values))])
                trials = (result_with(np.where(chosen, np.uint8(byte), inputs)) for byte in EXTREMES)
                assert any(each != left[place].tobytes() for each in trials), f"bytes {np.flatnonzero(chosen)}"


def sources_in(body, *arrays, chip="ascend910b"):
    """For the last call of `body` that wrote: a function from a lane to its sources, as role, lane and how."""
    replay = Replay(in_buffer(body, *arrays, chip=chip, record="values"))
    effects = next(each for each in map(replay.effects, reversed(range(len(replay)))) if each.writes)
    return lambda lane: [(s.role, s.lane, *["steers"] * s.steers, *["kept"] * s.kept) for s in effects.sources(lane)]


def test_a_gathered_lane_names_its_element_and_its_offset():
    numbers = np.arange(8, dtype=np.float32)
    sources = sources_in(lambda *t: ac.Gather(*t, 0, 8), numbers * 0, numbers, np.uint32([28, 4, 4, 0] * 2))
    assert sources(2) == [("src", 2), ("srcOffset", 2, "steers")]


def test_a_selected_lane_names_one_source_and_one_bit():
    def body(dst, bits, a, b):
        ac.Select(dst, bits, a, b, ac.SELMODE.VSEL_TENSOR_TENSOR_MODE, 64)

    sources = sources_in(body, np.zeros(64, "f"), np.uint8([0, 4] * 4), np.ones(64, "f"), np.ones(64, "f"))
    assert sources(10) == [("src0", 10), ("selMask", 10, "steers")]
    assert sources(11) == [("src1", 11), ("selMask", 11, "steers")]


def test_only_the_scores_steer_a_sort_of_proposals():
    proposals = np.zeros((16, 8), np.float32)
    proposals[:, 4] = np.arange(16)
    sources = sources_in(lambda *t: ac.RpSort16(*t, 1), np.zeros(128, "f"), proposals.ravel(), chip="ascend310p")
    assert sources(1) == [("src", 15 * 8 + 1), *(("src", 8 * n + 4, "steers") for n in range(16))]


def test_masked_lanes_are_kept_and_left_out_of_sums():
    arrays = np.zeros(128, "f"), np.ones(128, "f")
    sources = sources_in(lambda *t: ac.Abs(*t, [0b101, 0], 2, ac.UnaryRepeatParams()), *arrays)
    assert [sources(64 + lane) for lane in range(3)] == [[("src", 64)], [("dst", 65, "kept")], [("src", 66)]]
    sources = sources_in(lambda *t: ac.WholeReduceSum(*t, [0b101, 0], 2, 1, 1, 8), *arrays)
    assert sources(1) == [("src", 64), ("src", 66)]


@pytest.mark.parametrize("value", [np.int32(1000), np.float32(3)])
def test_a_scalar_is_followed_to_the_call_that_read_it_but_a_literal_is_not(value):
    def adding(scalar_of):
        return sources_in(lambda x: ac.Adds(x, x, scalar_of(x.GetValue(0)), 8), np.full(8, value))(5)

    assert adding(lambda scalar: scalar) == [("scalarValue", 0), ("src", 5)]
    assert adding(lambda _: value.item()) == [("src", 5)]


def test_a_scalar_that_was_loaded_through_a_pointer_is_a_source():
    def kernel(x):
        bits, tensor = local(np.uint8, 1024, 32), local(np.float32)
        ac.Duplicate(bits.ReinterpretCast(np.uint16), 1, 16)
        ac.Duplicate(tensor, 1, 64)
        ac.Select(tensor, bits, tensor, x[1], ac.SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)

    effects = Replay(Machine("ascend910b", record="values").run(kernel, np.float32([5, 6]))).effects(2)
    assert [effects.sources(lane)[0].area for lane in (0, 1)] == [Area(1, 0, 4), Area(0, 4, 4)]


def test_a_changed_definition_is_refused_rather_than_believed(monkeypatch):
    def kernel(x):
        tensor = local(np.float32, 0, 512)
        ac.DataCopy(tensor, global_tensor(x), 512)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.Muls(tensor, tensor, 3, 512)
        ac.WholeReduceSum(local(np.float32, 2048), tensor, 64, 8, 1, 1, 8)

    def recorded():
        return Replay(Machine("ascend910b", record="values").run(kernel, np.ones(512, np.float32)))

    replays = recorded(), recorded()
    with monkeypatch.context() as patch, pytest.raises(ValueError, match=r"event 2 .* another version"):
        patch.setattr("lanescope.isa.ascendc.core.alu.Alu.multiply", lambda self, a, b: a + b)
        replays[0].effects(2).event.lanes  # noqa: B018
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="another version"):
        patch.setattr("lanescope.isa.ascendc.core.alu.Alu.add", lambda self, a, b: a - b)
        replays[1].effects(3).sources(0)


@pytest.mark.parametrize(
    "text",
    [
        '["DumpTensor",0,2201,[],["ub","float32",0],0,8]',
        '["Sigmoid",0,2201,[],["ub","float32",0],["ub","float32",0],0]',
        '["Duplicate",0,2201,[],["ub","float32",0],["struct","TPipe"],8]',
        '["Duplicate",0,2201,[],["ub","float32",0],["enum","TPipe","Init"],8]',
        '["Duplicate",0,2201,[["atomic","__init__"]],["ub","float32",0],1,8]',
        '["Duplicate",0,2201,[],["ub","object",0],1,8]',
        '["Brcb",0,2201,[],["ub","float32",0],["ub","float32",0],99999999999,["struct","BrcbRepeatParams",1,8]]',
    ],
)
def test_a_recipe_can_only_compute_lanes_with_valid_arguments(text, capsys):
    assert replayer.result(('["Duplicate",0,2201,[],["ub","int16",0],1,2]', 0), []).tolist() == [1, 0, 1, 0]
    with pytest.raises(Exception):  # noqa: B017  The journal turns any into "the trace is damaged".
        replayer.result((text, 0), [])
    assert not capsys.readouterr().out
