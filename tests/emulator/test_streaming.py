"""A trace that goes to the disk as it is made. Batches are made small here, so that short runs take that way."""

import errno
import gc
import gzip
import json
import os
import pickle
import signal
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine, Run, core, recorder
from lanescope.isa import ascendc, rvv
from lanescope.isa.compiled import build
from lanescope.kernels import add
from lanescope.tools import profile_of

FACTS = ["number", "name", "core", "block", "pipe", "line", "scope", "start", "end", "config", "operands"]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(core, "BATCH", 32)
    monkeypatch.setattr(recorder, "_ROWS", 32)


def count(passes, x, ending=lambda x: None):
    for number in range(passes):
        rvv.vse32_v_i32m1(x, rvv.vmv_v_x_i32m1(number, 4), 4)
    ending(x)


def run_count(passes, ending=lambda x: None, **options):
    return Machine("rvv", **options).run(count, passes, np.zeros(4, np.int32), ending)


def facts_of(run):
    return [[getattr(event, fact) for fact in FACTS] for event in run.trace]


def add_on_many_cores(**options):
    x = np.ones(48 * 256, np.float16)
    return add(Machine("ascend910b", **options), x, x, tile=128)


@pytest.mark.parametrize("record", ["none", "events", "values"])
@pytest.mark.parametrize(
    "make", [lambda **options: run_count(600, **options), add_on_many_cores], ids=["rvv", "ascend"]
)
def test_a_streamed_trace_is_the_one_that_would_be_saved(tmp_path, make, record):
    kept, streamed = make(record=record), make(record=record, save=tmp_path / "my run.trace")
    kept.save(tmp_path / "kept")
    assert (tmp_path / "my run.trace").read_bytes() == (tmp_path / "kept").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["kept", "my run.trace"]
    loaded = Run.load(tmp_path / "my run.trace")
    assert facts_of(streamed) == facts_of(loaded) == facts_of(kept)
    if record == "events":
        assert profile_of(streamed).as_dict() == profile_of(loaded).as_dict() == profile_of(kept).as_dict()


def test_stretches_of_compiled_code_unfold_as_if_each_instruction_had_run_alone(tmp_path):
    (source := tmp_path / "mix.c").write_text("long mix(long n) { long s = 1; while (n--) s = s * s + n; return s; }")
    kernel, path = build(source)["mix"], tmp_path / "run.trace"
    Machine("spacemit-x60", save=path).run(kernel, 1000)
    one_by_one = Machine("spacemit-x60", record="values").run(kernel, 1000)
    assert facts_of(Run.load(path)) == facts_of(one_by_one)

    header, stretch, *rest = gzip.decompress(path.read_bytes()).splitlines()
    for column, wrong in ((0, 999), (1, -1), (2, 0.5), (4, 999), (5, [None])):
        damaged = json.loads(stretch)
        damaged[0][column] = wrong
        path.write_bytes(gzip.compress(b"\n".join([header, json.dumps(damaged).encode(), *rest])))
        with pytest.raises(ValueError, match="stretch 0 of the trace is damaged"):
            Run.load(path)


def test_a_trace_outlives_its_file_and_can_go_to_another_process(tmp_path):
    machine = Machine("rvv", save=tmp_path / "run.trace")
    first = machine.run(count, 600, np.zeros(4, np.int32))
    loaded = Run.load(tmp_path / "run.trace")
    machine.run(count, 1, np.zeros(4, np.int32))
    assert len(Run.load(tmp_path / "run.trace").trace) == 2
    for run in (first, loaded, pickle.loads(pickle.dumps(first))):
        assert [event.operands["rs1"] for event in run.trace[::2]] == [str(number) for number in range(600)]


def test_memory_holds_little_of_a_long_trace(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "_ROWS", 256)
    monkeypatch.setattr(recorder, "BATCHES_IN_MEMORY", 0)

    def noise(x):
        for value in np.random.default_rng(0).integers(1 << 62, size=4000).tolist():  # It cannot be compressed.
            rvv.vmv_v_x_i64m1(value, 1)

    def bytes_held(**options):
        tracemalloc.start()
        run = Machine("rvv", **options).run(noise, None)
        gc.collect()
        before = tracemalloc.get_traced_memory()[0]
        del run
        gc.collect()
        after = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return before - after

    assert 8 * 4000 < bytes_held() < 100 * 4000
    assert bytes_held(save=tmp_path / "run.trace") < 4 * 4000


def test_short_turns_share_a_batch_and_keep_their_cores(tmp_path):
    def in_step():
        for _ in range(200):
            ascendc.SyncAll()

    run = Machine("ascend910b", save=tmp_path / "run.trace").run(in_step, blocks=3)
    with gzip.open(tmp_path / "run.trace") as file:
        assert min(json.loads(file.readline())["batches"][:-1]) >= 32
    share = len(run.trace) // 3
    assert np.bincount([event.core for event in run.trace]).tolist() == [share] * 3
    assert {event.core for event in run.trace[:12]} == {0, 1, 2}


@pytest.mark.parametrize(
    ("ending", "error"), [(lambda x: rvv.vle32_v_i32m1(x + 1, 4), KernelError), (lambda x: 1 / 0, ZeroDivisionError)]
)
def test_a_run_that_fails_is_saved_as_far_as_it_went(tmp_path, ending, error):
    with pytest.raises(error):
        run_count(600, ending, save=tmp_path / "run.trace")
    run = Run.load(tmp_path / "run.trace")
    assert (len(run.trace), run.trace[-2].operands["rs1"]) == (1200, "599")
    assert [each.code for each in run.findings] == ["out-of-bounds"] * (error is KernelError)


def test_an_interrupt_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "run.trace").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        run_count(600, lambda _: signal.raise_signal(signal.SIGINT), save=tmp_path / "run.trace")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@contextmanager
def files_of_at_most(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("passes", [200, 2000], ids=["at the end", "on the way"])
def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, passes):
    (path := tmp_path / "run.trace").write_text("old")
    ended = []
    with pytest.raises(OSError) as raised, files_of_at_most(1000):
        run_count(passes, ended.append, save=path)
    assert (raised.value.errno, raised.value.filename, bool(ended)) == (errno.EFBIG, str(path), passes == 200)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("save", "complaint"), [(True, "must be the path"), (".", "a folder"), ("no/run", "no folder")]
)
def test_a_bad_destination_is_refused_before_anything_runs(save, complaint):
    with pytest.raises(ValueError, match=complaint):
        Machine("rvv", save=save)


def test_a_late_batch_is_checked_when_it_is_reached(tmp_path):
    run_count(600, save=(path := tmp_path / "run.trace"))
    *lines, last = gzip.decompress(path.read_bytes()).splitlines()
    path.write_bytes(gzip.compress(b"\n".join([*lines, last.replace(b'"sites":[', b'"sites":[9')])))
    run = Run.load(path)
    assert run.trace[1000].name == "vmv.v.x"
    with pytest.raises(ValueError, match=r"events \d+ to 1199 of the trace are damaged"):
        run.trace[-1]
