import gzip
import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lanescope.emulator import Machine, Run
from lanescope.emulator.files import replacing
from lanescope.isa import rvv

# Kept unpacked, so that it can be read. It must never be changed: files like it are on users' disks.
VERSION_1 = Path(__file__).with_name("version-1.jsonl").read_bytes()
FACTS = ["number", "name", "core", "block", "pipe", "file", "line", "source", "start", "end", "config", "operands"]


def overrun(x):
    vx = rvv.vle32_v_f32m1(x, 3)
    rvv.vfmul_vf_f32m1_m(rvv.vmflt_vf_f32m1_b32(vx, 0.0, 3), vx, np.inf, 3)
    rvv.vse32_v_f32m1(x + 1, vx, 3)


def load(tmp_path, content):
    path = tmp_path / "some.trace"
    path.write_bytes(content)
    return Run.load(path)


@pytest.mark.parametrize("record", ["none", "events", "values"])
def test_a_run_survives_saving(tmp_path, record):
    run = Machine("rvv", record=record, strict=False).run(overrun, np.array([1, -2, np.nan], np.float32))
    run.save(tmp_path / "first")
    loaded = Run.load(tmp_path / "first")
    for fact in ("cycles", "findings", "kernel", "chip", "instructions", "options"):
        assert getattr(loaded, fact) == getattr(run, fact)
    for before, after in zip(run.trace, loaded.trace, strict=True):
        assert [getattr(after, fact) for fact in FACTS] == [getattr(before, fact) for fact in FACTS]
        np.testing.assert_equal((after.lanes, after.lane_states), (before.lanes, before.lane_states))
    loaded.save(tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


def test_a_version_1_trace_still_opens(tmp_path):
    run = load(tmp_path, gzip.compress(VERSION_1))
    assert (run.kernel, run.chip, run.options["vlen"]) == ("overrun", "rvv", 128)
    assert [event.name for event in run.trace] == ["vle32.v", "vmflt.vf", "vfmul.vf"]
    assert run.trace[0].lanes[:3].tolist() == [1, -2, 3]
    assert "".join(run.trace[2].lane_states) == "mamt"
    assert [(finding.code, finding.line) for finding in run.findings] == [("out-of-bounds", 8)]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "not a Lanescope trace"),
        (b"some text", "not a Lanescope trace"),
        (gzip.compress(b'{"format": "other"}\n'), "not a Lanescope trace"),
        (gzip.compress(b"[" * 100_000), "damaged"),
        (gzip.compress(VERSION_1)[:-30], "cut short"),
        (gzip.compress(VERSION_1)[:-8] + bytes(8), "damaged"),
        (gzip.compress(VERSION_1.replace(b'"version":1', b'"version":2')), "needs a newer Lanescope"),
        (gzip.compress(VERSION_1.replace(b'"cycles"', b'"cycle"')), "header is damaged.*cycles"),
        (gzip.compress(VERSION_1.replace(b'["float32"', b'["object"')), "event 0 of the trace is damaged"),
        (gzip.compress(b"".join(VERSION_1.splitlines(True)[:-1])), "should hold 3 events, but holds 2"),
    ],
    ids=range(10),
)
def test_a_damaged_file_gets_a_clear_message(tmp_path, content, complaint):
    with pytest.raises(ValueError, match=f"some.trace: .*{complaint}"):
        load(tmp_path, content)


def slots_of(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], list | dict):
            yield from slots_of(tree[key])


@given(st.randoms(use_true_random=False), st.sampled_from([None, -1, 10**30, 0.5, "x", [], {}, [[]], True]))
def test_any_one_wrong_value_is_refused_or_harmless(tmp_path, random, wrong):
    for _ in range(8):
        lines = [json.loads(line) for line in VERSION_1.splitlines()]
        container, key = random.choice(list(slots_of(lines)))
        container[key] = wrong
        try:
            run = load(tmp_path, gzip.compress("\n".join(map(json.dumps, lines)).encode()))
        except ValueError as error:
            assert "some.trace: " in str(error)
            continue
        for event in run.trace:
            assert len([getattr(event, fact) for fact in (*FACTS, "lanes", "lane_states")]) == len(FACTS) + 2
        assert all(finding.code in str(finding) for finding in run.findings)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(KeyError), replacing(path) as file:
        file.write(b"half")
        raise KeyError
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(path) as file:
            file.write(b"through")
        assert reader.read() == b"through"
    assert path.is_fifo()
