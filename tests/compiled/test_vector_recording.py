"""Events, cycles and the journal of compiled vector code."""

import numpy as np
import pytest
from lanescope.emulator import Machine, Run, pointer
from lanescope.emulator.journal import Area, Replay
from lanescope.isa import rvv

SETUP = "vsetivli zero, 3, e32, m1, {policy}; vle32.v v8, (a0); vid.v v9; vrsub.vi v9, v9, 2; vmsne.vi v0, v9, 1"
# An instruction, and the same on a pointer `p`, data `x` (v8), indices `i` (v9) and a mask `m` (v0).
TWINS = {
    "vfadd.vv v10, v8, v8, v0.t": lambda p, x, i, m: rvv.vfadd_vv_f32m1_m(m, x, x, 3),
    "vrgather.vv v10, v8, v9": lambda p, x, i, m: rvv.vrgather_vv_f32m1(x, i, 3),
    "vslidedown.vi v10, v8, 1": lambda p, x, i, m: rvv.vslidedown_vx_f32m1(x, 1, 3),
    "vcompress.vm v10, v8, v0": lambda p, x, i, m: rvv.vcompress_vm_f32m1(x, m, 3),
    "vfredosum.vs v10, v8, v8, v0.t": lambda p, x, i, m: rvv.vfredosum_vs_f32m1_f32m1_m(m, x, x, 3),
    "vmflt.vv v10, v8, v8": lambda p, x, i, m: rvv.vmflt_vv_f32m1_b32(x, x, 3),
    "viota.m v10, v0": lambda p, x, i, m: rvv.viota_m_u32m1(m, 3),
    "vlseg2e32.v v10, (a0), v0.t": lambda p, x, i, m: rvv.vlseg2e32_v_f32m1x2_m(m, p, 3),
    "vlseg2e16.v v10, (a0), v0.t": lambda p, x, i, m: rvv.vlseg2e16_v_i16mf2x2_m(m, p.cast(np.int16), 3),
    "vse32.v v8, (a0), v0.t": lambda p, x, i, m: rvv.vse32_v_f32m1_m(m, p, x, 3),
    "vcpop.m t0, v0": lambda p, x, i, m: rvv.vcpop_m_b32(m, 3),
}


def run(kernel, record="values", chip="rvv"):
    return Machine(chip, record=record).run(kernel, np.arange(1, 9, dtype=np.float32))


def seen(done, name):
    """The last such event, with each of its lanes that is defined, and where they come from."""
    event = [each for each in done.trace if each.name.split(".")[0] == name][-1]
    effects, notes = Replay(done).effects(event.number), event.lane_notes.ravel()
    lanes = [None if note == "u" else lane for lane, note in zip(event.lanes.ravel().tolist(), notes, strict=True)]
    sources = [sorted((each.role, each.lane, each.steers) for each in effects.sources(n)) for n in range(len(lanes))]
    return event.pipe, lanes, event.lane_states.tolist(), sources


@pytest.mark.parametrize("text", TWINS)
def test_lanes_states_and_sources_are_those_of_the_intrinsic(assemble, text, tmp_path):
    def twin(p):
        i = rvv.vrsub_vx_u32m1(rvv.vid_v_u32m1(3), 2, 3)
        TWINS[text](p, rvv.vle32_v_f32m1(p, 3), i, rvv.vmsne_vx_u32m1_b32(i, 1, 3))

    name, program = text.split(".")[0], assemble(f"{SETUP.format(policy='ta, ma')}; {text}; li a0, 0")
    run(program["f"]).save(tmp_path / "trace")
    assert seen(Run.load(tmp_path / "trace"), name) == seen(run(twin), name)


def test_an_event_has_its_disassembly_and_settings(assemble):
    event = run(assemble(f"{SETUP.format(policy='tu, ma')}\nvfneg.v v8, v8, v0.t")["f"], "events").trace[-2]
    assert (event.name, event.line, event.pipe) == ("vfsgnjn.vv", 2, "vector")
    assert event.operands == {"vd": "v8", "vs2": "v8", "vs1": "v8", "vm": "v0.t"}
    wanted = {"assembly": "vfsgnjn.vv v8, v8, v8, v0.t", "vl": 3, "sew": 32, "lmul": 1, "policy": "tu,ma"}
    assert event.config.items() >= wanted.items()


def test_the_register_file_can_be_seen_at_any_moment(assemble):
    done = run(assemble(f"{SETUP.format(policy='ta, ma')}; vmv1r.v v20, v8; vfadd.vv v8, v8, v8")["f"])
    replay = Replay(done)

    def register(name, position):
        [label] = [each for each in replay.labels(position) if each.name == name]
        values, undefined = replay.read(Area(label.space, label.start, label.size), position).lanes(label.dtype)
        return label.dtype, values[~undefined].tolist()

    assert register("v8", 1) == ("uint8", [])
    assert register("v8", 2) == register("v20", 6) == ("float32", [1, 2, 3])
    assert register("v8", 7) == ("float32", [2, 4, 6])
    assert replay.state(0)["vill"] == 1
    assert replay.state(1).items() >= {"vl": 3, "vlmax": 4, "sew": 32, "lmul": 1}.items()


def test_an_undisturbed_lane_comes_from_the_old_destination(assemble):
    done = run(assemble(f"{SETUP.format(policy='tu, mu')}; vadd.vv v8, v9, v9, v0.t")["f"])
    effects = Replay(done).effects(5)
    for lane in (1, 3):
        assert [(each.role, each.lane) for each in effects.sources(lane) if each.kept] == [("vd", lane)]


def test_a_load_into_slack_is_recorded(assemble):
    kernel = assemble("vsetivli zero, 4, e32, m1, ta, ma; vle32.v v8, (a0)")["f"]
    done = Machine("rvv", record="values").run(kernel, pointer(np.ones(3, np.float32), slack=16))
    effects = Replay(done).effects(1)
    assert done.trace[1].lane_notes.tolist() == [".", ".", ".", "u"]
    assert effects.lanes_of(effects.reads[-1])[0][:3].tolist() == [1, 1, 1]


@pytest.mark.parametrize("record", ["events", "values"])
def test_an_instruction_waits_only_for_the_registers_that_it_reads(assemble, record):
    def wait(policy, second, chip="sifive-x280"):
        first = f"vsetivli zero, 8, e32, m2, {policy}, ma; vfdiv.vv v8, v2, v4"
        program = assemble(f"{first}; vsetivli zero, 4, e32, m1, {policy}, ma; {second}")
        divide, _, later = run(program["f"], record, chip).trace[1:4]
        return later.start - divide.start

    free = wait("ta", "vle32.v v9, (a0)")
    assert wait("tu", "vle32.v v10, (a0)") == free < wait("tu", "vle32.v v9, (a0)")
    # The X60 reads its destination under any policy.
    assert wait("ta", "vle32.v v10, (a0)", "spacemit-x60") < wait("ta", "vle32.v v9, (a0)", "spacemit-x60")


def test_the_random_fill_is_the_same_at_every_level_of_recording(assemble):
    kernel = assemble("""
        li t0, 8
        1: vsetivli zero, 3, e32, m1, tu, mu; vmv.v.i v8, 1; vadd.vv v8, v8, v8
        vmsgt.vi v0, v8, 3; vsm.v v0, (a0)
        addi a0, a0, 1; addi t0, t0, -1; bnez t0, 1b
    """)["f"]
    stored = {record: np.zeros(8, np.uint8) for record in ("none", "events", "values")}
    for record, padded in stored.items():
        Machine("rvv", agnostic="random", record=record).run(kernel, padded)
    assert stored["none"].any() and len({each.tobytes() for each in stored.values()}) == 1
