"""AscendC C++ kernels launched from Python: arguments, blocks, raw pointers, polls and source lines."""

import pickle
import runpy
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled import BuildError, build

SOURCE = Path(__file__).with_name("kernels") / "core.cpp"
EXAMPLES = Path(__file__).parents[2] / "examples"
SETTINGS = {"count": 3, "table": list(range(8)), "scale": 0.5}


@pytest.fixture(scope="module")
def program():
    return build(SOURCE)


@pytest.fixture(scope="module", params=["-O0", "-O2"])
def at_each_level(request):
    return build(SOURCE, flags=request.param)


def run(kernel, *args, blocks=1, chip="ascend910b", **options):
    return Machine(chip, strict=False, **options).run(kernel, *args, blocks=blocks)


def line_of(comment):
    return next(
        number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if text.endswith(f"// {comment}")
    )


def faults(outcome):
    return [(finding.code, finding.line) for finding in outcome.findings]


def ints(count):
    return np.zeros(count, np.int32)


def test_the_examples_run(capsys):
    runpy.run_path(str(EXAMPLES / "ascendc" / "launch.py"), run_name="__main__")
    assert capsys.readouterr().out.count("findings=[]") == 4


def test_only_kernels_are_listed(program):
    assert {"doubled", "scalars"} <= set(program)
    assert not [name for name in program if "::" in name or name.startswith(("put", "global"))]


@pytest.mark.parametrize("chip, macros", [("ascend910b", [2201, 220]), ("ascend310p", [2002, 200])])
def test_macros_follow_the_chip(program, chip, macros):
    out = ints(2)
    assert not run(program["architecture"], out, chip=chip).findings
    assert out.tolist() == macros


def test_a_source_may_build_for_one_architecture_only(tmp_path):
    source = tmp_path / "old.asc"
    source.write_text("static_assert(__CCE_AICORE__ == 200);\n__global__ __aicore__ void k(__gm__ int* y) { *y = 4; }")
    kernel, y = build(source)["k"], ints(1)
    run(kernel, y, chip="ascend310p")
    assert y == 4
    with pytest.raises(BuildError, match="static assertion"):
        run(kernel, y)


def test_the_header_may_be_included_indirectly(tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers" / "common.h").write_bytes(b'\xef\xbb\xbf#include "kernel_operator.h"\r\n')
    (tmp_path / "op.CPP").write_bytes(b"#include <common.h>\r\nvoid k(int* y) { *y = AscendC::GetBlockNum(); }\r\n")
    y = ints(1)
    run(build(tmp_path / "op.CPP", flags=["-I", tmp_path / "my headers"])["k"], y)
    assert y == 1


def test_a_comment_does_not_make_a_source_ascendc(tmp_path):
    (tmp_path / "k.cpp").write_text('// #include "kernel_operator.h" and __aicore__\nint k() { return 3; }')
    assert Machine("rvv").run(build(tmp_path / "k.cpp")["k"]).result == 3


def test_a_kernel_on_the_wrong_kind_of_machine(program):
    [finding] = run(program["architecture"], ints(2), chip="rvv").findings
    assert (finding.code, finding.file) == ("unsupported", str(SOURCE))
    assert 'Machine("ascend910b")' in finding.help
    x = np.ones(4, np.float32)
    [finding] = run(build(EXAMPLES / "dot.c")["dot"], 4, x, x).findings
    assert 'Machine("rvv")' in finding.help


def test_each_block_has_its_own_globals_stack_and_arguments(at_each_level):
    out = ints(48 * 16)
    assert not run(at_each_level["private_state"], out, SETTINGS, blocks=48).findings
    assert out[::16].tolist() == [(5 + block) * 10000 + (3 + block) * 100 + block for block in range(48)]


def test_scalars_and_structs(program):
    out = np.zeros(5, np.float32)
    assert not run(program["scalars"], out, 1.5, ml_dtypes.bfloat16(-2.5), -3, True, SETTINGS).findings
    assert out.tolist() == [1.5, -2.5, -3, 1, 3.5]


@pytest.mark.parametrize("name, dtype", [("half", np.float16), ("bfloat16_t", ml_dtypes.bfloat16)])
def test_templates_are_instantiated_by_name(program, name, dtype):
    out, kernel = np.zeros(1, dtype), program[f"fill<{name}, 6>"]
    run(pickle.loads(pickle.dumps(kernel)), out)
    assert out == 6
    with pytest.raises(TypeError, match="array of float32"):
        run(kernel, np.zeros(1, np.float32))


def test_a_list_is_laid_out_as_on_the_chip(program):
    out, second = np.zeros(2, np.float32), np.arange(6, dtype=np.float32).reshape(2, 3)
    assert not run(program["last_of_list"], [np.zeros(4, np.float32), second], out).findings
    assert out.tolist() == [5, 23]


def test_the_workspace_argument_is_the_systems(program):
    distance = np.ones(1, np.int64)
    assert not run(program["system_workspace"], distance, np.zeros(64, np.uint8)).findings
    assert distance == 0


def test_a_pointer_to_the_start_of_the_unified_buffer_is_not_null(at_each_level):
    x, y = np.arange(8, dtype=np.int32), ints(8)
    outcome = run(at_each_level["through_ub"], x, y, 3, record="values")
    assert not outcome.findings
    assert y.tolist() == [103, *range(1, 8)]
    accesses = [(event.name, event.lanes.tolist()) for event in outcome.trace if event.name.startswith("Pointer")]
    assert accesses == [("PointerLoad", [3]), ("PointerStore", [103])]


@pytest.mark.parametrize("index, code", [(9, "unwritten-data"), (-1, "out-of-bounds"), (1 << 20, "out-of-bounds")])
def test_pointers_into_the_unified_buffer_are_checked(program, index, code):
    assert faults(run(program["through_ub"], ints(8), ints(8), index)) == [(code, line_of("ub"))]


def test_a_store_through_a_pointer_can_race(program):
    assert faults(run(program["unordered_store"], ints(8), auto_sync=False)) == [("pipe-race", line_of("unordered"))]


@pytest.mark.parametrize(
    "index, step, codes",
    [(0, 16, set()), (0, 1, {"scalar-cache"}), (32, 0, {"out-of-bounds"}), (-1, 0, {"out-of-bounds"})],
)
def test_pointers_into_global_memory_are_checked(program, index, step, codes):
    outcome = run(program["store_at"], ints(32), ints(32), index, step, blocks=2)
    assert set(faults(outcome)) == {(code, line_of("store")) for code in codes}


@pytest.mark.parametrize("offset", [2048, 1 << 28, -(1 << 28)])
def test_a_pointer_far_outside_its_array_is_a_fault_only_if_used(program, offset):
    assert not run(program["idle_pointer"], ints(8), ints(4096), offset, False).findings
    [finding] = run(program["idle_pointer"], ints(8), ints(4096), offset, True).findings
    assert (finding.code, finding.line) == ("out-of-bounds", line_of("far")) and "`x`" in finding.message


def test_an_offset_from_null_is_a_fault_only_if_used(program):
    assert not run(program["idle_pointer"], None, ints(1), 1 << 16, False).findings
    assert [line for _, line in faults(run(program["idle_pointer"], None, ints(1), 1 << 16, True))] == [line_of("far")]


@pytest.mark.parametrize("offset", [0, 0x10100, 0x2F000])
def test_a_bare_offset_is_no_pointer(program, offset):
    assert [finding.code for finding in run(program["bare_number"], ints(1), offset).findings] == ["out-of-bounds"]


def test_a_local_array_is_not_global_memory(program):
    [finding] = run(program["stack_as_global"], ints(1)).findings
    assert "leads to `stack`" in finding.message


@pytest.mark.parametrize("writer", [0, 2])
@pytest.mark.parametrize("way", [0, 1, 2])
def test_a_poll_is_no_race(at_each_level, way, writer):
    out = ints(48)
    assert not run(at_each_level["hand_over"], ints(16), ints(16), out, writer, way, blocks=3).findings
    assert np.delete(out[::16], writer).tolist() == [42, 42]


def test_a_loop_that_only_counts_is_no_poll(program):
    outcome = run(program["hand_over"], ints(16), ints(16), ints(48), 0, 3, blocks=2)
    assert {finding.code for finding in outcome.findings} == {"core-overlap"}


def test_a_poll_that_nobody_answers_is_a_deadlock(program, monkeypatch):
    monkeypatch.setattr("lanescope.isa.ascendc.ordering.stalls.MOST_FUTILE_READS", 100)
    [finding] = run(program["hand_over"], ints(16), ints(16), ints(48), -1, 0, blocks=2).findings
    assert finding.code == "flags" and "deadlock" in finding.message


def test_a_loop_inside_the_headers_meets_the_step_limit(program):
    assert [finding.code for finding in run(program["spins"], ints(1), step_limit=2000).findings] == ["step-limit"]


@pytest.mark.parametrize("count, branch", [(64, "many"), (8, "few")])
@pytest.mark.parametrize("record", ["events", "values"])
def test_events_are_on_the_users_lines(at_each_level, count, branch, record):
    x = np.ones(64, np.float32)
    trace = run(at_each_level["doubled"], x, count, record=record).trace
    assert x.tolist() == [2] * count + [1] * (64 - count)
    assert {event.file for event in trace} == {str(SOURCE)}
    assert "ecall" not in {event.name for event in trace}
    calls = [(event.name, event.line) for event in trace if event.pipe != "S" and event.name != "PipeBarrier"]
    assert calls == [("DataCopy", line_of("in")), ("Add", line_of(branch)), ("DataCopy", line_of("out"))]


def test_recording_values_changes_neither_events_nor_cycles(at_each_level):
    runs = [run(at_each_level["doubled"], np.ones(64, np.float32), 64, record=each) for each in ("events", "values")]
    assert [event.name for event in runs[0].trace] == [event.name for event in runs[1].trace]
    assert runs[0].cycles == runs[1].cycles


def test_a_finding_names_the_users_callers(at_each_level):
    finding = run(at_each_level["doubled"], np.ones(8, np.float32), 8).findings[0]
    assert (finding.code, finding.line) == ("out-of-bounds", line_of("in"))
    assert [(note.file, note.line) for note in finding.related] == [(str(SOURCE), line_of("call"))]
