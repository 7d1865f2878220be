import pydoc

import numpy as np
import pytest
from ascend_harness import global_tensor, in_buffer, local, queued_add
from lanescope.emulator import Machine, Run
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.core import stub


def add(tiles, buffers, blocks=1, tile=4096, **options):
    x = np.ones(tiles * tile, np.float16)
    return Machine("ascend910b", **options).run(queued_add, x, x, x.copy(), x.size, tile, buffers, blocks=blocks)


def test_double_buffering_is_faster():
    assert add(16, buffers=2).cycles < 0.7 * add(16, buffers=1).cycles


def test_cycles_do_not_depend_on_recording():
    assert len({add(4, 2, record=record).cycles for record in ("none", "events", "values")}) == 1


@pytest.mark.parametrize("order", ["none", "flag", "barrier"])
def test_only_flags_and_barriers_order_pipes(order):
    def kernel(x):
        ac.DataCopy(local(np.float16), global_tensor(x), 256)
        if order == "flag":
            ac.SetFlag(ac.HardEvent.MTE2_V, ac.EVENT_ID0)
            ac.WaitFlag(ac.HardEvent.MTE2_V, ac.EVENT_ID0)
        elif order == "barrier":
            ac.PipeBarrier(ac.PIPE_ALL)
        ac.Duplicate(local(np.float16, 512), 0, 256)

    copy, *_, fill = Machine("ascend910b").run(kernel, np.zeros(256, np.float16)).trace
    assert (copy.pipe, fill.pipe) == ("MTE2", "V")
    assert (fill.start >= copy.end) == (order != "none")


def test_an_add_takes_its_measured_time_and_a_scalar_read_waits_for_it():
    def kernel():
        tensor = local(np.float32, 0, 4096)
        ac.Add(tensor, tensor, tensor, 4096)
        tensor.GetValue(0)

    vector, scalar = Machine("ascend910b").run(kernel).trace
    assert vector.end - vector.start == 86  # The vendor's example without bank conflicts.
    assert 0 <= scalar.start - vector.end < 5


def test_an_event_shows_mask_strides_places_and_lanes(tmp_path):
    def body(_):
        dst = local(np.int32, 0, 128)
        ac.Adds(dst, dst, 7, [0b101, 0], 2, ac.UnaryRepeatParams())

    in_buffer(body, np.zeros(128, np.int32), record="values").save(tmp_path / "run")
    [event] = (event for event in Run.load(tmp_path / "run").trace if event.name == "Adds")
    assert event.config == {"mask": "0x5", "repeats": 2, "blkStride": (1, 1), "repStride": (8, 8)}
    assert event.operands == {"dst": "ub@0[0]", "src": "ub@0[0]", "scalarValue": "7"}
    assert event.lanes[:, :4].tolist() == [[7, 0, 7, 0]] * 2
    assert "".join(event.lane_states[1, :4]) == "amam"


def test_buffers_go_by_the_users_names():
    [event] = (event for event in add(1, 2).trace if event.name == "Add")
    assert event.operands == {"dst": "out#0[0]", "src0": "in_x#0[0]", "src1": "in_y#0[0]"}


@pytest.mark.parametrize(
    ("name", "call", "steps"),
    [
        ("ReduceSum", lambda t, g: ac.ReduceSum(t, t[64], t[128], 64), {"wait"}),
        ("ReduceMax", lambda t, g: ac.ReduceMax(t, t[64], t[128], 64), {"wait"}),
        ("SyncAll", lambda t, g: ac.SyncAll(), {"drain", "signal"}),
        ("SyncAll", lambda t, g: ac.SyncAll(g, t.ReinterpretCast(np.int32)), {"drain", "signal", "poll"}),
        ("IBSet", lambda t, g: ac.IBSet(g, t.ReinterpretCast(np.int32), 0, 0), {"drain", "signal", "poll"}),
    ],
)
def test_a_call_is_one_event_of_its_name(name, call, steps):
    run = Machine("ascend910b").run(lambda x: call(local(np.float32), global_tensor(x)), np.zeros(8, np.int32))
    names = [event.name for event in run.trace]
    assert names.count(name) == 1 and set(names) == {name, *(f"{name}.{step}" for step in steps)}
    assert all(event.operands for event in run.trace)


def test_a_struct_shows_its_changed_fields_by_name():
    def kernel(x):
        padding = ac.DataCopyPadExtParams(True, 0, 2, 0)
        ac.DataCopyPad(local(np.float16), global_tensor(x), ac.DataCopyExtParams(1, 22, 0, 0, 0), padding)

    [event] = Machine("ascend910b").run(kernel, np.zeros(16, np.float16)).trace
    rows = {"blockCount": 1, "blockLen": 22, "srcStride": 0, "dstStride": 0}
    assert event.config == rows | {"isPad": "True", "rightPadding": 2}


def test_what_happens_at_exit_has_a_scope():
    assert {event.name for event in add(1, 2).trace if event.scope == "kernel exit"} == {"FreeAllEvent", "Destroy"}


def test_help_lists_every_form():
    text = pydoc.render_doc(ac.VectorPadding)
    assert "VectorPadding(dst, src, padMode, padSide, mask, repeatTime, repeatParams, *, isSetMask=True)" in text
    assert "Inferred: modes 1 and 2" in text


def test_the_editor_stub_is_up_to_date():
    assert stub.STUB.read_text(encoding="utf-8") == stub.stub_text(), f"run python -m {stub.__name__}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ub_bytes = 100", "ub_bytes must be a multiple of 32"),
        ("calls.Addd = []", "'Addd' is unknown; did you mean"),
        ('calls.Add = ["f17"]', "calls.Add: 'f17' is unknown"),
        ('casts."f32>f16" = ["UP"]', "'UP' is unknown"),
        ("timing.load.latency = -1", "timing.load: latency must be"),
        ("timing.banks.groups = 0", "timing.banks: groups must be"),
        ("timing.memory.l2_bytes = 1.5", "timing.memory.l2_bytes: expected int"),
        ("timing.vector.Div.passes = 0", "Div.*passes must be"),
        ("timing.vector.Expp = {narrow = 1, wide = 1, drain = 1}", "timing.vector: 'Expp' is unknown; did you mean"),
        ("timing.scalar.latency.flaot = 3", "timing.scalar.latency: 'flaot' is unknown"),
        ("timing.scalar.calls.EnQue = 0", "calls.EnQue must be above 0"),
    ],
)
def test_a_bad_chip_file_names_the_key(tmp_path, text, words):
    (tmp_path / "chip.toml").write_text(f'version = 1\nextends = "ascend910b"\n{text}')
    with pytest.raises(ValueError, match=words):
        Machine(tmp_path / "chip.toml")


def test_a_chip_file_can_add_a_call(tmp_path):
    (tmp_path / "chip.toml").write_text('version = 1\nextends = "ascend910b"\ncalls.VectorPadding = ["s32"]')
    dst, src = np.zeros(8, np.int32), np.arange(8, dtype=np.int32)
    in_buffer(lambda dst, src: ac.VectorPadding(dst, src, 0, True, 8), dst, src, chip=tmp_path / "chip.toml")
    assert dst.tolist() == [7] * 8
