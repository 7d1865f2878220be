"""The mechanisms of the RVV model, each shown by a small assembly loop."""

import csv

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.emulator.chips import load_chip
from lanescope.emulator.timing.accounts import CAUSES
from lanescope.emulator.timing.rvv.scoreboard import Scoreboard
from lanescope.isa.compiled import build

X60, C908, X280, X100 = CHIPS = ["spacemit-x60", "xuantie-c908", "sifive-x280", "spacemit-x100"]
PASSES = 40


def repeated(text, times=8):
    return f".rept {times}\n{text}\n.endr"


# Each has its vtype and its body. a0 counts passes, a1 is an array, and a2 a number.
LOOPS = {
    **{f"chain_{m}": (f"e32, {m}", repeated("vadd.vv v8, v8, v16")) for m in ("mf2", "m1", "m2", "m4", "m8")},
    **{f"move_{m}": ("e32, m1", repeated(f"vmv{m}r.v v8, v16; vmv{m}r.v v16, v8", 4)) for m in (2, 4, 8)},
    "adds": ("e32, m4", "vadd.vv v8, v0, v0; vadd.vv v12, v0, v0"),
    "adds_and_scalars": ("e32, m4", "vadd.vv v8, v0, v0; vadd.vv v12, v0, v0; addi t0, a0, 1; addi t1, a0, 1"),
    "shifts": ("e32, m4", "vsll.vi v8, v0, 1; vsll.vi v12, v0, 1"),
    "add_and_shift": ("e32, m4", "vadd.vv v8, v0, v0; vsll.vi v12, v0, 1"),
    "one_lane": ("e32, m8", "vsetivli zero, 1, e32, m8, tu, ma; " + repeated("vadd.vv v8, v0, v0", 4)),
    "every_lane": ("e32, m8", repeated("vadd.vv v8, v0, v0", 4)),
    "products": ("e8, m1", repeated("mul t0, a2, a2; add t1, t0, t0")),
    "store": ("e8, m1", "vse8.v v0, (a1)"),
    "stream": ("e8, m8", "vle8.v v8, (a1); add a1, a1, a2"),
    "in_place": ("e8, m8", "vle8.v v8, (a1); vse8.v v8, (a1); add a1, a1, a2"),
    "strided": ("e8, m1", "vlse8.v v8, (a1), a2; addi a1, a1, 1"),
    "walk": ("e8, m1", "lbu t0, (a1); add a1, a1, a2"),
    "mixed": (
        "e8, m2",
        "vsetvli t0, a0, e8, m2, tu, ma; vle8.v v8, (a1); vmseq.vi v0, v8, 0; vcpop.m t1, v0; lbu t2, 900(a1);"
        "mul t2, t2, t1; sb t2, 300(a1); vdivu.vx v8, v8, a2; vse8.v v8, (a1); add a1, a1, a2",
    ),
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("loops") / "loops.S"
    zeros = "vsetvli t0, zero, e8, m8, ta, ma; vmv.v.i v0, 0; vmv.v.i v8, 0; vmv.v.i v16, 0"
    path.write_text(
        "".join(
            f".globl {name}\n{name}: {zeros}; vsetvli t0, zero, {vtype}, tu, ma\n"
            f"1: {body.replace(';', chr(10))}\naddi a0, a0, -1; bnez a0, 1b; ret\n"
            for name, (vtype, body) in LOOPS.items()
        )
    )
    return build(path)


@pytest.fixture(scope="module")
def per_pass(program):
    def measure(chip, name, size=4096, step=0, offset=0):
        data, machine = np.zeros(size, np.uint8)[offset:], Machine(chip, record="none")
        short, long = (machine.run(program[name], passes, data, step).cycles for passes in (PASSES, 2 * PASSES))
        return (long - short) / PASSES

    return measure


def test_dependent_chains_take_their_measured_time(per_pass, shared):
    with (shared / "timing" / "rvv" / "spacemit_x60_latency.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    names = [f"chain_{row['lmul']}" if "add" in row["instruction"] else f"move_{row['lmul'][1:]}" for row in rows]
    pairs = [(name, float(row["latency"])) for name, row in zip(names, rows, strict=True) if name in LOOPS]
    assert len(pairs) == 8
    for name, measured in pairs:
        assert per_pass(X60, name) / 8 == pytest.approx(measured, abs=1), name


def test_shifts_have_one_of_the_two_units(per_pass):
    assert [per_pass(X60, name) for name in ("adds", "add_and_shift", "shifts")] == [8, 8, 16]


@pytest.mark.parametrize("chip", CHIPS)
def test_scalar_work_hides_behind_vector_work(per_pass, chip):
    assert per_pass(chip, "adds_and_scalars") == per_pass(chip, "adds")


def test_only_the_x280_gains_from_a_short_vl(per_pass):
    assert per_pass(X60, "one_lane") == per_pass(X60, "every_lane")
    assert per_pass(X280, "one_lane") < per_pass(X280, "every_lane") / 3


def test_only_the_x100_issues_past_a_waiting_instruction(per_pass):
    assert per_pass(X100, "products") == 8
    assert per_pass(X280, "products") >= 8 * 3


def test_a_misaligned_store_costs_more(per_pass):
    assert per_pass(X280, "store", offset=16) == per_pass(X280, "store") < per_pass(X280, "store", offset=1) / 3


@pytest.mark.parametrize("chip", CHIPS)
def test_a_stream_runs_at_the_rate_of_the_level_that_holds_its_array(per_pass, chip):
    figures = load_chip(chip)
    step = figures.vlen
    assert per_pass(chip, "stream", 1 << 24, step) == pytest.approx(step / figures.memory.main.read, rel=0.05)
    assert per_pass(chip, "in_place", 1 << 24, step) > 1.1 * per_pass(chip, "stream", 1 << 24, step)


@pytest.mark.parametrize("chip", [X60, C908, X100])
def test_lines_that_are_used_again_hit(per_pass, chip):
    assert per_pass(chip, "stream", 1 << 24) == per_pass(chip, "stream")


def test_a_strided_load_fetches_only_the_lines_of_its_lanes(program):
    def cycles(stride):
        return Machine(X60).run(program["strided"], PASSES, np.zeros(1 << 24, np.uint8), stride).cycles

    assert cycles(1) < cycles(1 << 12) == cycles(1 << 18)


def test_scalar_loads_wait_for_scattered_lines_and_not_for_a_stream(per_pass):
    latency = load_chip(X60).memory.main.latency
    assert per_pass(X60, "walk", 1 << 24, 4096) == pytest.approx(latency, rel=0.05)
    assert per_pass(X60, "walk", 1 << 24, 8) < 4
    assert per_pass("rvv", "walk", 1 << 24, 4096) == per_pass("rvv", "walk")


@pytest.mark.parametrize("chip", [*CHIPS, "rvv"])
def test_cycles_do_not_depend_on_what_is_recorded(program, chip):
    def cycles(name, passes, record):
        return Machine(chip, record=record).run(program[name], passes, np.zeros(1 << 23, np.uint8), 777).cycles

    assert cycles("mixed", 30, "none") == cycles("mixed", 30, "events") == cycles("mixed", 30, "values")
    assert cycles("walk", 700, "none") == cycles("walk", 700, "values")


@pytest.mark.parametrize("chip", [*CHIPS, "rvv"])
def test_each_cycle_is_a_start_or_one_stall(program, chip, monkeypatch):
    seen, advance = [], Scoreboard.advance

    def watch(self, events):
        times = advance(self, events)
        for start, end, account in times:
            steps = [(0, end, account)] if isinstance(end, int) else end.times
            seen.extend((start + after, each) for after, _, each in steps)
        return times

    monkeypatch.setattr(Scoreboard, "advance", watch)
    run = Machine(chip).run(program["mixed"], PASSES, np.zeros(1 << 23, np.uint8), 777)
    stalls = [stall for _, account in seen for stall in account.stalls]
    assert len(seen) == run.instructions
    assert all(cause in CAUSES and lost > 0 for cause, lost in stalls)
    assert ("cache-miss" in dict(stalls)) == (chip != "rvv")
    stalled, starting = sum(lost for _, lost in stalls), len({start for start, _ in seen})
    assert stalled < run.cycles <= 1.05 * (stalled + starting)
    lanes = sum(min(left, (Machine(chip).vlen or 128) // 4) for left in range(1, PASSES + 1))
    assert sum(account.moved for _, account in seen) == 2 * lanes + 2 * PASSES
    assert sum(account.operations for _, account in seen) == 2 * lanes


def test_peaks():
    peaks = load_chip(X60).peaks(None, 1)
    assert peaks.operations == 2 * 256 / 32  # The table has one vfmacc a cycle at LMUL 1.
    assert [name for name, _ in peaks.bandwidths] == ["L1", "L2", "memory"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[memory.l2]\nread = 0", "memory.l2.*read"),
        ("[memory.main]\ncopy = 1e-320", "memory.main.*copy"),
        ("[memory.l3]\nread = 1\nwrite = 1", "memory.l3.kib"),
        ("[memory.l1]\nways = 4", "memory.l1.*ways"),
        ("[memory]\nline_bytes = 48", "memory.line_bytes"),
        ("[costs]\nshift = { units = 3 }", "costs.shift.units"),
        ("[scalar]\nalu = { latency = 0.5 }", "scalar.alu.latency"),
        ("[vector]\nqueue = 100000", "vector.*queue"),
        ("[vector]\nmisaligned_load = { fixed = -1 }", "vector.misaligned_load.*fixed"),
    ],
)
def test_a_bad_key_is_named(tmp_path, text, named):
    path = tmp_path / "mine.toml"
    path.write_text(f'version = 1\nextends = "{X60}"\n{text}\n')
    with pytest.raises(ValueError, match=named):
        Machine(path)
