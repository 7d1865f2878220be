"""Any position of a recorded run shows what held there while the kernel ran."""

import pickle
import signal
import sys
from random import Random

import numpy as np
import pytest
from lanescope.emulator import Machine, Run, pointer
from lanescope.emulator.capture import capture_runs
from lanescope.emulator.journal import Area, Place, Record, Replay, Rest, Text, Value, keeper
from lanescope.emulator.journal.store import GONE
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from random_rvv import BYTES, RandomKernel
from rvv_model.samples import EFFORT


def recorded(kernel, *args, chip="rvv", raises=None, blocks=1, **options):
    machine = Machine(chip, record="values", strict=False, **options)
    if raises is None:
        return Replay(machine.run(kernel, *args, blocks=blocks))
    with capture_runs() as runs, pytest.raises(raises):
        machine.run(kernel, *args, blocks=blocks)
    return Replay(runs[0])


def elements(replay, name, position, dtype="int32"):
    space = replay.space_named(name)
    return replay.read(Area(space.number, 0, space.size), position).lanes(dtype)[0].tolist()


def vtype_of(state):
    """Section 3.4 of the specification."""
    if state.get("vill"):
        return 1 << 63
    vlmul = {1: 0, 2: 1, 4: 2, 8: 3, "1/8": 5, "1/4": 6, "1/2": 7}[state["lmul"]]
    vsew = {8: 0, 16: 1, 32: 2, 64: 3}[state["sew"]]
    return ("ma" in state["policy"]) << 7 | ("ta" in state["policy"]) << 6 | vsew << 3 | vlmul


def check_moment(replay, position, true, rng):
    for space in (0, 1):
        start, size = rng.choice(((0, BYTES), (rng.randrange(BYTES - 99), rng.randrange(99))))
        contents = replay.read(Area(space, start, size), position)
        assert contents.data.tobytes() == true.memory[space][start : start + size]
        assert contents.undefined.tobytes() == true.undefined[space][start : start + size]
    if position == len(replay) and replay.stop.kind == "fault":
        return  # The instruction that failed has set vl and vtype.
    state = replay.state(position)
    assert {name: vtype_of(state) if name == "vtype" else state[name] for name in true.csrs} == true.csrs
    if position < len(replay):
        frame = replay.frames(position)[-1]
        assert (frame.function, frame.line) == ("kernel", true.line)
        assert {name: value for name, value in frame.locals.items() if type(value) is int} == true.numbers
        vectors = {name: value.event for name, value in frame.locals.items() if type(value) is Value}
        assert {name: replay.run.trace[event].lanes.tobytes() for name, event in vectors.items()} == true.vectors


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8 * EFFORT))
def test_any_position_in_any_order_is_as_it_was_in_a_run_without_a_journal(tmp_path, seed):
    length = 400 if seed % 8 == 0 else 40  # The long one passes several checkpoints.
    moments, run, rng = RandomKernel(seed, length, "none").moments, RandomKernel(seed, length, "values").run, Random(0)
    run.save(tmp_path / "trace")
    for replay in (Replay(run), Replay(Run.load(tmp_path / "trace"))):
        assert len(replay) + 1 == len(moments) > length
        for position in rng.sample(range(len(moments)), len(moments)):
            check_moment(replay, position, moments[position], rng)


def count_up(out):
    total = rvv.vid_v_u32m1(4)
    while True:
        total = rvv.vadd(total, 1, 4)
        rvv.vse32_v_u32m1(out, total, 4)


def test_a_kernel_that_never_ends_stops_where_the_limit_found_it():
    out = np.zeros(4, np.uint32)
    replay = recorded(count_up, out, step_limit=1000)
    assert (replay.stop.kind, replay.frames(len(replay))[0].function) == ("step-limit", "count_up")
    assert elements(replay, "out", 21) == [10, 11, 12, 13]
    assert elements(replay, "out", len(replay)) == out.tolist()


def test_a_recording_that_grows_too_large_stops_the_kernel(monkeypatch):
    monkeypatch.setattr(keeper, "LARGEST_RECORDING", 1 << 20)
    replay = recorded(count_up, np.zeros(4, np.uint32))
    assert replay.stop.kind == "step-limit" and "limit of 1 MiB" in replay.stop.message


def test_a_fault_keeps_its_frames_and_its_place():
    def kernel(x):
        for offset in (0, 2):
            rvv.vle32_v_i32m1(x + offset, 4)

    replay = recorded(kernel, np.zeros(4, np.int32))
    assert replay.stop.kind == "fault" and "2 elements past the end" in replay.stop.message
    assert replay.frames(1)[0].locals["offset"] == 2
    assert [finding.code for finding in replay.findings_at(1)] == ["out-of-bounds"]


def test_a_finding_belongs_to_the_event_that_drew_it():
    def kernel():
        rvv.vfmv_f(rvv.vundefined_f32m1())
        rvv.vid_v_u8m1(1)

    replay = recorded(kernel)
    assert [replay.run.trace[int(at)].name for [at] in replay.finding_positions()] == ["vfmv.f.s"]


def test_an_exception_keeps_the_frames_that_raised_it():
    def divide(by):
        return 1 / by

    def kernel(x):
        x[0] = 7
        divide(rvv.vsetvl_e8m1(0))

    replay = recorded(kernel, np.zeros(1, np.int32), raises=ZeroDivisionError)
    assert replay.stop[:2] == ("exception", "ZeroDivisionError: division by zero")
    assert [(each.function, next(iter(each.locals))) for each in replay.frames(1)] == [
        ("divide", "by"),
        ("kernel", "x"),
    ]
    assert elements(replay, "x", 1) == [7]


@pytest.mark.parametrize("room", range(60, 72))
def test_runaway_recursion_can_be_replayed_wherever_it_runs_out(tmp_path, room):
    def kernel(out, depth=0):
        rvv.vsse32_v_u32m1(out, 8, rvv.vmv_v_x_u32m1(depth, 2), 2)
        kernel(out, depth + 1)

    def cramped(out):
        frame, depth, limit = sys._getframe(), 0, sys.getrecursionlimit()
        while frame := frame.f_back:
            depth += 1
        sys.setrecursionlimit(depth + room)
        try:
            kernel(out)
        finally:
            sys.setrecursionlimit(limit)

    recorded(cramped, np.zeros(4, np.uint32), raises=RecursionError).run.save(tmp_path / "trace")
    replay = Replay(Run.load(tmp_path / "trace"))
    assert (replay.stop.kind, elements(replay, "out", 12)) == ("exception", [5, 0, 5, 0])


@pytest.mark.parametrize("inside", ["call", "write_back", "emit", "add_entry", "commit", "follow_up", "record"])
def test_ctrl_c_leaves_a_replayable_run_wherever_it_lands(inside):
    calls = []

    def interrupt(frame, event, _):
        if event == "call" and frame.f_code.co_name == inside:
            calls.append(frame.f_lineno)
            if len(calls) == (1 if inside == "record" else 30):
                signal.raise_signal(signal.SIGINT)

    def kernel(out):
        sys.setprofile(interrupt)
        try:
            count_up(out)
        finally:
            sys.setprofile(None)

    out, usual = np.zeros(4, np.uint32), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        replay = recorded(kernel, out, raises=KeyboardInterrupt)
    finally:
        assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler
    assert replay.stop.kind == "interrupt" and "count_up" in [each.function for each in replay.frames(len(replay))]
    assert elements(replay, "out", 21) == [10, 11, 12, 13]
    assert elements(replay, "out", len(replay)) == out.tolist()


def test_the_block_that_fails_is_the_one_that_stopped_the_run():
    def kernel(out):
        block = asc.GetBlockIdx()
        out[block] = block + 1
        asc.PipeBarrier(asc.PIPE_ALL)

    replay = recorded(kernel, np.zeros(2, np.int32), chip="ascend910b", blocks=3)
    assert (replay.stop.kind, replay.stop.block, replay.frames(len(replay))[0].locals["block"]) == ("fault", 2, 2)
    assert [elements(replay, "out", position) for position in (0, 1)] == [[1, 0], [1, 2]]


def test_locals_are_kept_as_plain_data_without_running_the_users_code():
    class Touchy:
        def __init__(self):
            self.tile = 8

        def __repr__(self):
            raise AssertionError

        __eq__ = __repr__

    def kernel(x):
        half, word, nothing, huge, touchy = np.float16(1.5), "é</script>", None, 1 << 999, Touchy()  # noqa: F841
        loop, moved, first = [], x + 1, rvv.vid_v_u8m1(2)  # noqa: F841
        loop.append(loop)
        rvv.vsetvl_e8m1(1)

    found = recorded(kernel, np.zeros(3, np.int32)).frames(1)[0].locals
    assert (found["half"], found["half"].dtype, found["word"], found["nothing"]) == (1.5, "f2", "é</script>", None)
    assert (found["huge"], found["touchy"]) == (Text("<integer of 1000 bits>"), Record("Touchy", {"tile": 8}))
    assert (found["moved"], found["first"]) == (Place(0, 4, 12, "int32", "x"), Value(0, "vuint8m1_t"))
    assert found["loop"] == [[[[Rest(1)]]]]


def test_the_changes_of_an_integer_are_listed():
    def inner(n):
        rvv.vsetvl_e8m1(n)

    def kernel():
        for size in (3, 3, 5):
            inner(size)
        rvv.vsetvl_e8m1(1)

    replay = recorded(kernel)
    assert [each.tolist() for each in replay.integers_of("n")] == [[0, 2, 3], [1, 1, 1], [3, 5, GONE]]
    assert {"n", "size", "vl"} <= replay.names()


def test_an_array_that_the_kernel_makes_is_followed_from_before_its_first_store():
    def kernel():
        rvv.vse32_v_i32m1(pointer(np.full(3, 9, np.int32)), rvv.vmv_v_x_i32m1(1, 2), 2)

    replay = recorded(kernel)
    assert [elements(replay, "array", position) for position in (1, 2)] == [[9, 9, 9], [1, 1, 9]]


def test_a_write_by_numpy_to_a_large_array_is_seen_when_it_is_read():
    x = np.zeros(1 << 20, np.int32)

    def kernel(place):
        rvv.vsetvl_e8m1(1)
        x[500_000] = 4
        rvv.vle32_v_i32m1(place + 500_000, 1)

    replay, area = recorded(kernel, x), Area(0, 2_000_000, 4)
    assert [replay.read(area, position).data[0] for position in (0, 1)] == [0, 4]
    assert replay.last_writer(area, 2).kind == "outside"


def test_a_run_with_values_survives_pickling():
    run = recorded(count_up, np.zeros(4, np.uint32), step_limit=50).run
    replay = Replay(pickle.loads(pickle.dumps(run)))
    assert (elements(replay, "out", 21), replay.state(21)["vl"]) == ([10, 11, 12, 13], 4)
