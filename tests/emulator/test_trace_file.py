import gzip
import json
import os
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lanescope.emulator import Machine, Run, trace_file
from lanescope.emulator.files import replacing
from lanescope.emulator.journal import Area, Replay
from lanescope.isa import rvv
from lanescope.kernels import add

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
    assert [(event.start, event.end) for event in run.trace] == [(0, 4), (4, 8), (8, 13)]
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
        (gzip.compress(VERSION_1.replace(b'["float32"', b'["object"')), "lanes of event 0 of the trace are damaged"),
        (gzip.compress(b"".join(VERSION_1.splitlines(True)[:1])), "should hold 3 events, but holds 0"),
        (gzip.compress(b"".join(VERSION_1.splitlines(True)[:-1])), "cut short"),
        (gzip.compress(VERSION_1.replace(b"[0,0,3]", b"[0,0,2]")), "events 0 to 2 of the trace are damaged"),
    ],
    ids=range(12),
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


def shuffle(x, scale):
    x[0] = scale
    rows = rvv.vlseg2e32_v_f32m1x2_m(rvv.vmset_m_b32(2), x, 2)
    order = rvv.vrsub(rvv.vid_v_u32m1(4), 3, 4)
    turned = rvv.vrgather(rvv.vget_v_f32m1x2_f32m1(rows, 1), rvv.vxor(order, 1, 4), 4)
    rvv.vsse32(x, 8, rvv.vfmul_tu(turned, turned, x[0], 3), 3)
    rvv.vse32(x + 9, turned, 1)


@cache
def saved_lines(isa, folder):
    if isa == "rvv":
        run = Machine("rvv", record="values", strict=False).run(shuffle, np.arange(8, dtype=np.float32), 2.5)
    else:
        run = add(Machine("ascend910b", record="values"), *np.arange(512, dtype=np.float16).reshape(2, -1))
    run.save(folder / isa)
    return gzip.decompress((folder / isa).read_bytes()).splitlines()


def load_lines(tmp_path, lines):
    return load(tmp_path, gzip.compress("\n".join(map(json.dumps, lines)).encode(), 1))


@pytest.fixture
def lines_of(tmp_path_factory):
    return lambda isa: [json.loads(line) for line in saved_lines(isa, tmp_path_factory.getbasetemp())]


def look_at_everything(run):
    replay = Replay(run)
    for position in range(len(replay) + 1):
        for look in (replay.frames, replay.state, replay.labels, replay.writes_before, replay.findings_at):
            look(position)
    for space in replay.spaces:
        area = Area(space.number, 0, min(space.size, 2048))
        assert replay.read(area, len(replay)).data.size == area.size
        replay.last_writer(area, len(replay))
    for effects in map(replay.effects, range(len(replay))):
        effects.sources(0)
        for access in effects.reads + effects.writes:
            effects.lanes_of(access)
            effects.links(access, 9)


@pytest.mark.parametrize("isa", ["rvv", "ascendc"])
def test_any_one_wrong_value_in_a_journal_is_refused_or_harmless(tmp_path, lines_of, isa):
    random, refused = Random(isa), 0
    look_at_everything(load_lines(tmp_path, lines_of(isa)))
    for _ in range(200 * int(os.environ.get("LANESCOPE_EFFORT", "1"))):
        lines = lines_of(isa)
        container, key = random.choice(list(slots_of(lines[1:])))
        container[key] = random.choice([None, -1, 0, 1, 3, 999, 1 << 31, 1 << 39, 10**30, 0.5, "x", [], {}, [[]], True])
        try:
            look_at_everything(load_lines(tmp_path, lines))
        except ValueError as error:
            assert "trace" in str(error) or "Lanescope" in str(error)
            refused += 1
    assert refused > 100


def first(lines, kind):
    return next(line for line in lines[1:] if type(line) is list and line[0] == kind)


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda lines: lines.pop(), "cut short"),
        (lambda lines: lines.append(lines[-1]), "line .* is damaged"),
        (lambda lines: lines.remove(first(lines, "entry")), "line .* is damaged"),
        (lambda lines: lines.insert(-1, ["import", "os"]), "line .* is damaged"),
        (lambda lines: first(lines, "space").__setitem__(2, 1 << 50), "line .* is damaged"),
        (lambda lines: first(lines, "write").__setitem__(5, [0, 1 << 30, 0, 1 << 30, 0]), "line .* is damaged"),
        (lambda lines: lines[0].update(batches=[10**12]), "each holds from 1 to 4194304 events"),
        (lambda lines: lines[0].update(journal=False), "but holds more"),
    ],
    ids=range(8),
)
def test_a_damaged_journal_gets_a_clear_message(tmp_path, lines_of, damage, complaint):
    damage(lines := lines_of("rvv"))
    with pytest.raises(ValueError, match=f"some.trace: .*{complaint}"):
        load_lines(tmp_path, lines)


def test_a_file_that_unpacks_to_too_much_is_refused(tmp_path, lines_of, monkeypatch):
    monkeypatch.setattr(trace_file, "MOST_MEMORY", 1 << 20)
    lines = lines_of("rvv")
    lines[-1:-1] = [["file", str(number), " " * 100_000] for number in range(11)]
    with pytest.raises(ValueError, match="more memory than the limit of 1 MiB"):
        load_lines(tmp_path, lines)


def test_a_write_that_comes_out_differently_is_reported_when_it_is_looked_at(tmp_path, lines_of):
    lines = lines_of("ascendc")
    for line in lines[1:]:
        if type(line) is list and line[0] == "write" and isinstance(line[7], list):
            line[7][1] ^= 1
    run = load_lines(tmp_path, lines)
    with pytest.raises(ValueError, match=r"cannot be computed again .* the trace is damaged"):
        look_at_everything(run)


def test_a_file_cannot_name_code_to_run(tmp_path, lines_of):
    lines = lines_of("rvv")
    lines.insert(-1, ["recipe", "os", ["getcwd"]])
    with pytest.raises(ValueError, match="nothing installed offers 'os'"):
        Replay(load_lines(tmp_path, lines))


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
