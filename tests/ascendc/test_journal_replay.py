"""Random kernels on one and several cores: any moment, visited in any order, is as it was seen during the run."""

import os
from collections import deque
from typing import NamedTuple

import numpy as np
import pytest
from ascend_harness import global_tensor, in_buffer, local, queued_add
from ascend_samples import ONLY_ON_310P, SAMPLES, SLOT, SLOTS, Draw, image, load
from lanescope.emulator import KernelError, Machine, Run
from lanescope.emulator.core import running_core
from lanescope.emulator.journal import Area, Place, Replay, Text
from lanescope.isa import ascendc as ac
from lanescope.isa import tiles
from lanescope.isa.ascendc.core.table import CALLS
from lanescope.isa.ascendc.undefined.shadow import Shadow

EFFORT = int(os.environ.get("LANESCOPE_EFFORT", "1"))
SIZE, TILE = SLOTS * SLOT, 1024
WATCHED = SIZE + 4 * TILE  # The slots, a queue's buffers, and the temporaries of high-level calls.
# All blocks must agree to make these calls, so they are not drawn like the others.
COLLECTIVE = {"SyncAll", "CrossCoreSetFlag", "CrossCoreWaitFlag", "InitDetermineComputeWorkspace", "WaitPreBlock"}
NAMES = sorted(
    {name for name, each in SAMPLES.items() if each} - ONLY_ON_310P - COLLECTIVE - {"NotifyNextBlock", "Trap"}
)


class Moment(NamedTuple):
    block: int
    ub: np.ndarray
    ub_undefined: np.ndarray
    memory: np.ndarray
    memory_undefined: np.ndarray
    state: dict


class Kernel:
    """One block's program. It keeps its own account of flags and of its queue, and marks each look with an event."""

    def __init__(self, seed, moments, slots, memory, workspace):
        self.moments, self.memory, self.block = moments, memory, ac.GetBlockIdx()
        self.draw = Draw([seed, self.block], memory, workspace)
        self.pipe, self.queue = ac.TPipe(), ac.TQue(ac.TPosition.VECIN, 2)
        self.pipe.InitBuffer(ac.TBuf(), SIZE)
        self.pipe.InitBuffer(self.queue, 2, TILE)
        self.stages, self.tensors, self.raised = ["free", "free"], {}, set()
        load(slots)

    def look(self):
        core = running_core()
        state, buffer = core.state, self.memory._buffer
        undefined = np.zeros(SIZE, bool)
        for marked in core.launch.marks.read(buffer, np.arange(SIZE), core).values():
            undefined |= marked
        expected = {
            "mask_mode": "counter" if state.counter_mode else "normal",
            "mask": state.mask % 2**64 if state.counter_mode else hex(state.mask).replace("0x" + "f" * 32, "all ones"),
            "atomic": f"{state.atomic} {state.atomic_type}" if state.atomic else "off",
            "queue queue": ", ".join(self.stages),
            "own flags": sorted(f"MTE3_S {number}" for number in self.raised),
        }
        marks = state.part(Shadow)._span(0, WATCHED) != 0
        self.moments.append(
            Moment(self.block, state.ub[:WATCHED].copy(), marks, buffer.bytes.copy(), undefined, expected)
        )
        ac.ICachePreLoad(1000 + len(self.moments))

    def call(self):
        name = self.draw.pick(*NAMES)
        self.draw.pick(*SAMPLES[name])(self.draw, CALLS[name])

    def flag(self):
        number = self.draw.upto(2)
        (ac.WaitFlag if number in self.raised else ac.SetFlag)(ac.HardEvent.MTE3_S, number)
        self.raised ^= {number}

    def modes(self):
        ac.SetMaskCount()
        ac.SetVectorMask(np.float16, ac.MaskMode.COUNTER, 77)
        ac.SetAtomicMax(np.int16)
        self.look()
        ac.DataCopy(self.draw.outside(np.int16), *self.draw.tensors(np.int16), 512)
        ac.InitSocState()

    def turn_the_queue(self):
        move = self.draw.pick(*self.stages)
        if move == "free":
            tensor = self.queue.AllocTensor(np.float16)
            number = (tensor.GetPhyAddr() - SIZE) // TILE
            self.tensors[number], self.stages[number] = tensor, "allocated"
            self.look()
            ac.DataCopy(tensor, self.draw.outside(np.float16), 16 * self.draw.upto(32))
            self.queue.EnQue(tensor)
            self.stages[number] = "in the queue"
        elif move == "in the queue":
            tensor = self.queue.DeQue(np.float16)
            self.stages[(tensor.GetPhyAddr() - SIZE) // TILE] = "dequeued"
            ac.Adds(*self.draw.tensors(np.float16), tensor, 1, 512)  # Part of it may be undefined.
        else:
            number = self.stages.index("dequeued")
            self.queue.FreeTensor(self.tensors[number])
            self.stages[number] = "free"

    def long_chain(self):
        """Each write is computed from the one before, for longer than a replay may have to go back."""
        [tensor] = self.draw.tensors(np.int32)
        for _ in range(60):
            ac.Adds(tensor, tensor, 1, 512)

    def scalar_store(self):
        self.memory[self.draw.upto(500)] = 9

    def run(self):
        steps = (
            [self.call] * 12 + [self.turn_the_queue] * 6 + [self.flag, self.modes, self.long_chain, self.scalar_store]
        )
        for _ in range(4):
            for _ in range(6):
                self.draw.pick(*steps)()
                self.look()
            ac.SyncAll()


def run_random(seed, blocks, record):
    moments, memory = deque(), image(seed + 1)  # A list among the locals would be recorded at every event.

    def kernel(*pointers):
        Kernel(seed, moments, *pointers).run()

    machine = Machine("ascend910b", record=record, strict=False)
    return machine.run(kernel, image(seed), memory, np.zeros(256, np.int32), blocks=blocks), moments, memory


def assert_is_at(replay, position, moment):
    replay.goto(position)
    assert replay.block_at() == moment.block
    ub, memory = replay.read(Area(replay.space_named("ub").number, 0, WATCHED)), replay.read(Area(1, 0, SIZE))
    assert np.array_equal(ub.data, moment.ub) and np.array_equal(ub.undefined, moment.ub_undefined)
    assert np.array_equal(memory.data, moment.memory) and np.array_equal(memory.undefined, moment.memory_undefined)
    state = replay.state()
    state["own flags"] = [flag for flag in state["flags"].split(", ") if flag.startswith("MTE3_S")]
    assert {name: state[name] for name in moment.state} == moment.state


@pytest.mark.parametrize("blocks", [1, 3])
@pytest.mark.parametrize("seed", range(6 * EFFORT))
def test_any_moment_in_any_order_is_as_it_was(seed, blocks, tmp_path):
    run, moments, memory = run_random(seed, blocks, "values")
    assert Replay(run).stop.kind == "finished", run.findings[-1].message
    positions = [e.number for e in run.trace if e.name == "ICachePreLoad" and int(e.operands["preFetchLen"]) > 1000]
    visits = list(zip(positions, moments, strict=True))
    run.save(tmp_path / "run")
    for replay in (Replay(run), Replay(Run.load(tmp_path / "run"))):
        for number in np.random.default_rng(seed).permutation(len(visits)):
            assert_is_at(replay, *visits[number])

    plain, _, plain_memory = run_random(seed, blocks, "events")
    assert np.array_equal(memory, plain_memory) and (run.findings, run.cycles) == (plain.findings, plain.cycles)


def test_sources_survive_a_trace_file(tmp_path):
    run, *_ = run_random(0, 1, "values")
    run.save(tmp_path / "run")
    replays = Replay(run), Replay(Run.load(tmp_path / "run"))
    for event in (each for each in run.trace if each.lanes is not None):
        live, loaded = (replay.effects(event.number).sources(event.lanes.size // 2) for replay in replays)
        assert live == loaded


def recorded_add(size, tile):
    arrays = [np.arange(size, dtype=np.float32), np.ones(size, np.float32), np.zeros(size, np.float32)]
    return Machine("ascend910b", record="values").run(queued_add, *arrays, size, tile, 2)


def test_large_writes_take_no_more_room_than_small_ones():
    def kept(tile):
        inputs = 2 * 40 * tile * 4
        return recorded_add(40 * tile, tile).trace._recording.journal.nbytes - inputs

    assert kept(8192) < 1.5 * kept(256)


def test_buffers_queues_and_tensors_have_their_names():
    replay = Replay(recorded_add(1024, 256))
    add = [event.number for event in replay.run.trace if event.name == "Add"][1]
    ub = replay.space_named("ub").number
    labels = {label.name: (label.start, label.size, label.dtype) for label in replay.labels(add, space=ub)}
    assert list(labels).count("in_y#1") == 1 and labels["in_y#1"] == (3072, 1024, "float32") and len(labels) == 6
    found = replay.frames(add)[0].locals
    assert found["b"] == Place(ub, 3072, 4096, "float32", "in_y#1") and found["z"] == Place(2, 0, 4096, "float32", "z")
    assert found["out"] == Text("<TQue VECOUT `out`: free, allocated>")
    assert replay.labels(len(replay), space=ub) == [] and "queue out" not in replay.state(len(replay))


def test_footprints_and_lane_states_follow_the_strides_and_the_mask():
    def kernel():
        src = local(np.float32, 0, 512)
        ac.Duplicate(src, 2, 70)
        ac.Abs(local(np.float32, 4096, 512), src, [0b1100_0001, 0], 2, ac.UnaryRepeatParams(2, 1, 16, 8))

    replay = Replay(Machine("ascend910b", record="values").run(kernel))
    fill, effects = replay.run.trace[0], replay.effects(1)
    assert "".join(fill.lane_states.flat) == "a" * 70 + "t" * 58
    assert [each[2:] for each in effects.footprints] == [(0, 2, 256, 8, 32, 32), (4096, 2, 512, 8, 64, 32)]
    assert "".join(effects.event.lane_states[1, :8]) == "ammmmmaa"
    assert ["".join(row[:8]) for row in effects.event.lane_notes] == [".uuuuu..", ".uuuuuuu"]


def test_an_accumulation_shows_the_one_repeat_that_it_leaves():
    def body(total, terms):
        ac.Add(total, terms, total, 64, 4, ac.BinaryRepeatParams(1, 1, 1, 0, 8, 0))

    effects = Replay(in_buffer(body, np.ones(64, "f"), np.ones(256, "f"), record="values")).effects(3)
    assert effects.event.lanes.tolist() == [[5] * 64]
    assert [(each.role, each.area.starts) for each in effects.sources(2)] == [
        *(("src0", 256 * n + 8) for n in range(1, 5)),
        ("src1", 8),
    ]


def test_a_subclass_may_fail_before_it_is_a_queue():
    class Inbox(ac.TQue):
        def __init__(self):
            super().__init__(ac.TPosition.VECIN, -1)

    replay = Replay(Machine("ascend910b", record="values", strict=False).run(Inbox))
    assert replay.frames(0)[0].locals["self"] == Text("<Inbox with no buffers>")


def test_a_call_that_is_stopped_halfway_shows_what_it_had_written():
    seen = []

    def kernel():
        tensor = local(np.int16, 0, 1024)
        ac.CreateVecIndex(tensor, 0, 1024)
        seen.append(tensor)
        rows = [tensor[16 * row] for row in range(32)]
        ac.TransDataTo5HD(rows[16:], rows[:16], ac.TransDataTo5HDParams(False, False, 2, 16, 16))

    with pytest.raises(KernelError, match="operand-overlap") as caught:
        Machine("ascend910b", record="values").run(kernel)
    replay = Replay(caught.value.run)
    left = replay.read(Area(0, 0, 2048), len(replay)).lanes("int16")[0]
    assert left[256:259].tolist() == [0, 16, 32] and np.array_equal(left, seen[0])


def test_a_tile_program_is_followed_through_its_workspace():
    def kernel(x, y):
        tiles.SetVecTile(4, 64)
        source, middle = tiles.Tensor(x, (8, 64)), tiles.Tensor.empty((8, 64), np.float32)
        tiles.Assemble(source * 2, (0, 0), middle)
        tiles.Assemble(middle + source, (0, 0), tiles.Tensor(y, (8, 64)))

    x, y = np.arange(512, dtype=np.float32), np.zeros(512, np.float32)
    replay = Replay(Machine("ascend910b", record="values").run(kernel, x, y, blocks=2))
    workspace = Area(replay.space_named("workspace0").number, 0, 2048)
    assert replay.read(workspace, 0).undefined.all()
    assert np.array_equal(replay.read(workspace, len(replay)).lanes("float32")[0], 2 * x)
    assert replay.frames(0)[0].locals["source"] == Place(0, 0, 2048, "float32", "x")

    def inputs(area, position):
        if (writer := replay.last_writer(area, position)) is None:
            return [area]
        effects = replay.effects(writer.event)
        sources = effects.sources(effects.lane_at(area.space, area.starts))
        return [each for source in sources for each in inputs(source.area, writer.event)]

    assert inputs(Area(1, 4 * 300, 4), len(replay)) == [Area(0, 4 * 300, 4)] * 2


@pytest.mark.parametrize("record", ["none", "values"])
def test_tensors_and_queues_print_legibly_and_looking_is_no_access(record):
    def kernel(x):
        pipe, inbox, spare = ac.TPipe(), ac.TQue(ac.TPosition.VECIN, 1), ac.TBuf()
        texts = [repr(inbox), repr(spare)]
        pipe.InitBuffer(inbox, 2, 64)
        pipe.InitBuffer(spare, 32)
        tensor = inbox.AllocTensor(np.float32)
        ac.Duplicate(tensor, 0.1, 3)
        texts += map(repr, (inbox, spare, tensor, global_tensor(x + 1), ac.LocalTensor(np.int8)))
        assert "0.1" in tensor._repr_html_()
        inbox.FreeTensor(tensor)
        return texts

    run = Machine("ascend910b", record=record).run(kernel, np.int16([5, 6, 7]))
    assert run.findings == []
    assert run.result == [
        "<TQue with no buffers>",
        "<TBuf with no memory>",
        "<TQue VECIN `inbox`: allocated, free>",
        "<TBuf `spare` (bytes 128 to 159)>",
        "<LocalTensor of 16 x float32 at byte 0, in `inbox#0`: [0.1, 0.1, 0.1, ?, ?, ?, ?, ?, ...]>",
        "<GlobalTensor of 2 x int16 at byte 2, in `x`: [6, 7]>",
        "<LocalTensor of int8 with no memory>",
    ]
