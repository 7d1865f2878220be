"""The profile's figures, against what the kernel plainly does."""

import gzip
import json

import numpy as np
import profile_kernels as k
import pytest
from lanescope.emulator import Machine, Run
from lanescope.emulator.chips import builtin_chips
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from lanescope.isa.compiled import build
from lanescope.kernels import saxpy
from lanescope.kernels.catalogue import CATALOGUE
from lanescope.tools import compare, profile_of, tabulate, write_perfetto
from lanescope.tools.profile import groups
from lanescope.tools.view.capture import facts_of
from profile_kernels import ones


@pytest.mark.parametrize("chip", builtin_chips())
def test_every_library_kernel_adds_up_and_profiles_the_same_when_saved(chip, tmp_path):
    machine = Machine(chip)
    for entry in CATALOGUE.values():
        if machine.isa not in entry.chips or entry.name == ("remainder" if chip == "ascend310p" else "pad_blocks"):
            continue
        run = entry.operator(machine, **entry.sample())
        profile = profile_of(run)
        assert sum(line.cycles for line in profile.lines) == sum(pipe.cycles for pipe in profile.pipes) == run.cycles
        assert min(line.cycles for line in profile.lines) >= 0
        assert all(pipe.busy <= run.cycles for pipe in profile.pipes), str(profile)
        assert profile.bottleneck and (profile.roofline is None or profile.roofline.attained <= 1), str(profile)
        assert max(map(len, str(profile).splitlines())) <= 80
        run.save(tmp_path / "run.trace")
        assert profile_of(Run.load(tmp_path / "run.trace")).as_dict() == profile.as_dict()


def test_compiled_code_profiles_the_same_when_saved_or_taken_in_pieces(tmp_path, monkeypatch):
    (tmp_path / "sum.c").write_text(
        "long sum(long n, int *x) { long s = 0;\nfor (long i = 0; i < n; i++) s = s * x[i] + 1;\n"
        "for (long i = 0; i < n; i++) x[i] += s;\nreturn s; }"
    )
    run = Machine("spacemit-x60").run(build(tmp_path / "sum.c")["sum"], 5000, ones(5000, np.int32))
    profile = profile_of(run)
    assert [line.line for line in profile.lines[:2]] == [2, 3]
    assert sum(line.cycles for line in profile.lines) == run.cycles
    assert {line.line: line.instructions for line in profile.lines}[2] == sum(each.line == 2 for each in run.trace)
    run.save(tmp_path / "run.trace")
    monkeypatch.setattr(groups, "_CHUNK", 1)
    assert profile_of(Run.load(tmp_path / "run.trace")).as_dict() == profile.as_dict()


def test_the_roofline_counts_what_saxpy_does():
    profile = profile_of(saxpy(Machine("spacemit-x60"), 2.0, ones(1000), ones(1000), lmul=8))
    assert (profile.roofline.operations, profile.roofline.bytes) == (2000, 12000)
    assert (profile.roofline.bound, profile.roofline.level) == ("memory", "L1")
    assert profile.lanes == 1000 / 1024
    assert profile.registers.live == 16
    assert profile.microseconds == profile.cycles / 1600


def test_the_slowest_stage_is_blamed_and_not_the_last():
    def hottest(passes):
        run = Machine("ascend910b").run(k.exp_tiles, (0, 1 << 18), ones(1 << 18), ones(1 << 18), 8192, 2, passes)
        return profile_of(run).lines[0]

    assert "x_gm[start]" in hottest(passes=1).source
    assert "asc.Exp" in hottest(passes=8).source


def test_the_slowest_core_and_the_imbalance():
    edges = (0, 8192, 16384, 16384 + 30 * 8192, 16384 + 30 * 8192)
    run = Machine("ascend910b").run(k.exp_tiles, edges, ones(edges[-1]), ones(edges[-1]), 8192, 2, blocks=4)
    cores = profile_of(run).cores
    ends = [max((event.end for event in run.trace if event.core == core), default=0) for core in range(4)]
    assert (cores.slowest, cores.cycles, cores.available) == (2, ends, 48)
    assert cores.imbalance == pytest.approx(max(ends) / np.mean(ends))


def test_blocks_that_follow_one_another_on_a_core():
    edges = tuple(range(0, 100 * 1024 + 1, 1024))
    run = Machine("ascend310p").run(k.exp_tiles, edges, ones(edges[-1]), ones(edges[-1]), 512, 2, blocks=100)
    profile = profile_of(run)
    assert len(profile.cores.cycles) == 8 and sum(line.cycles for line in profile.lines) == run.cycles
    assert sum(pipe.instructions for pipe in profile.pipes) == sum(e.core == profile.cores.slowest for e in run.trace)
    assert "DataCopy" in profile.lines[0].source


@pytest.mark.parametrize("chip", ["rvv", "ascend910b"])
def test_a_kernel_that_does_nothing(chip, tmp_path):
    run = Machine(chip).run(lambda: None)
    assert profile_of(run).bottleneck is None and "0 cycles" in str(profile_of(run))
    assert "<lambda>" in str(compare([run, run]))
    write_perfetto(run, tmp_path / "empty")


def test_a_faulty_run_gets_figures_but_no_advice():
    profile = profile_of(Machine("rvv", strict=False).run(k.scale, 100, ones(50), 1))
    assert profile.lines and not profile.advice and "the run drew out-of-bounds" in str(profile)


def test_nothing_is_kept_without_a_recording():
    run = Machine("rvv", record="none").run(k.scale, 100, ones(100), 1)
    assert len(run.trace._recording.accounts) == 1
    with pytest.raises(ValueError, match='record="none"'):
        profile_of(run)
    with pytest.raises(TypeError, match="made of a Run"):
        profile_of(k.scale)


def test_each_account_is_kept_once():
    short, long = (Machine("rvv").run(k.scale, n, ones(n), 1).trace._recording.accounts for n in (400, 4000))
    assert short == long and len(set(long)) == len(long) > 1


def halves(n, x, y):
    rvv.vse32(y, rvv.vle32_v_f32m8(x, n), n)


def test_tabulating_finds_untouched_elements_refusals_and_errors():
    def run(n):
        if n < 0:
            raise ValueError("n is negative")
        Machine("rvv").run(halves, n, ones(10), ones(12))

    table = tabulate(run, n=[-1, 8, 10, 11])
    assert (table.refused, table.profiles["n=11"].errors) == ({"n=-1": "n is negative"}, ["out-of-bounds"])
    assert table.best != "n=11"
    assert [(gap.name, gap.kind, gap.count) for gap in table.profiles["n=8"].gaps] == [
        ("x", "never read", 2),
        ("y", "never written", 4),
    ]
    assert "elements 10-11 of `y` (12 elements) are never written" in str(table.profiles["n=10"])


@pytest.mark.parametrize("values", [{}, {"n": []}, {"n": 4}, {"n": "1,2"}, {"n": range(1 << 60)}])
def test_tabulating_refuses_what_is_no_short_list(values):
    with pytest.raises(ValueError, match=r"values to try|limit of 256"):
        tabulate(pytest.fail, **values)


def test_chips_are_ranked_by_time():
    runs = [saxpy(Machine(chip), 2.0, ones(500), ones(500)) for chip in ("spacemit-x60", "spacemit-x100", "rvv")]
    table = compare(runs)
    assert list(table.profiles) == ["spacemit-x60", "spacemit-x100", "rvv VLEN 128"]
    assert table.best == min(table.profiles, key=lambda label: table.profiles[label].microseconds)
    assert max(map(len, str(table).splitlines())) <= 80


def saved_lines(tmp_path, run):
    run.save(tmp_path / "run.trace")
    return [json.loads(line) for line in gzip.decompress((tmp_path / "run.trace").read_bytes()).splitlines()]


def load_lines(tmp_path, lines):
    (tmp_path / "run.trace").write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode(), 1))
    return Run.load(tmp_path / "run.trace")


@pytest.mark.parametrize(
    ("line", "path", "wrong", "complaint"),
    [
        (0, ["accounts", 1, 0], -1, r"accounts\[1\]"),
        (0, ["accounts", 1, 0], float("nan"), r"accounts\[1\]"),
        (0, ["accounts", 1, 1], [["weather", 1]], "no cause of a stall"),
        (0, ["accounts", 1, 2], "x", "accounts"),
        (0, ["accounts", 1, 7], 5, "events 0 to"),
        (0, ["peaks", 1], float("inf"), "peaks"),
        (0, ["cores"], 0, "cores"),
        (1, ["accounts", 0], 1000, "events 0 to"),
    ],
)
def test_a_damaged_account_is_refused(tmp_path, line, path, wrong, complaint):
    lines = saved_lines(tmp_path, Machine("rvv").run(k.scale, 8, ones(8), 1))
    container = lines[line]
    for key in path[:-1]:
        container = container[key]
    container[path[-1]] = wrong
    with pytest.raises(ValueError, match=complaint):
        load_lines(tmp_path, lines)


def slots_in(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield from slots_in(tree[key]) if isinstance(tree[key], list | dict) else [(tree, key)]


@pytest.mark.parametrize("chip", ["spacemit-x60", "ascend910b"])
def test_a_trace_that_loads_can_be_profiled(chip, tmp_path):
    machine, random = Machine(chip), np.random.default_rng(0)
    if machine.vlen:
        run = machine.run(k.scale, 80, ones(80), 1)
    else:
        run = machine.run(k.exp_tiles, (0, 768), ones(768), ones(768), 256, 1)
    lines = saved_lines(tmp_path, run)
    slots, wrongs = list(slots_in(lines)), [0, 1, 7, 1 << 61, "", "x"]
    for index in random.choice(len(slots), 150):
        container, key = slots[index]
        right, container[key] = container[key], wrongs[random.integers(len(wrongs))]
        try:
            loaded = load_lines(tmp_path, lines)
        except ValueError:
            continue
        finally:
            container[key] = right
        assert str(profile_of(loaded))
        write_perfetto(loaded, tmp_path / "run.pftrace")


def test_only_an_unmeasured_chip_has_a_caveat():
    def kernel():
        asc.Duplicate(k.local(0, 64), 1.0, 64)

    assert not Machine("ascend910b").run(kernel).caveat
    run = Machine("ascend310p").run(kernel)
    assert "no measurements" in run.caveat
    assert "not measured" in " ".join(facts_of(run))
    for text in (run._repr_html_(), str(profile_of(run)), str(compare([run, run]))):
        assert run.caveat.replace("'", "") in " ".join(text.replace("&#x27;", "").replace("'", "").split())
