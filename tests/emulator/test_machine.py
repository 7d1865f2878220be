import inspect
import pickle

import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine, UsageError
from lanescope.emulator.capture import capture_runs
from lanescope.emulator.core import running_core
from lanescope.isa import rvv


def copy(n, x, y):
    while n:
        vl = rvv.vsetvl_e8m1(n)
        rvv.vse8_v_u8m1(y, rvv.vle8_v_u8m1(x, vl), vl)
        x, y, n = x + vl, y + vl, n - vl


def run_copy(n, size=None, **options):
    return Machine("rvv", **options).run(copy, n, np.ones(size or n, np.uint8), np.zeros(n, np.uint8))


@pytest.mark.parametrize(
    ("chip", "options", "complaint"),
    [
        ("rvv", {"vlen": 100}, "power of two"),
        ("rvv", {"vlen": "128"}, "vlen must be a positive integer"),
        ("rvv", {"vl_rule": "half"}, "vl_rule must be one of"),
        ("rvv", {"agnostic": "zeros"}, "agnostic must be one of"),
        ("rvv", {"record": True}, "record must be one of"),
        ("rvv", {"step_limit": 0}, "step_limit"),
        ("spacemit-x60", {"vlen": 128}, "has VLEN 256"),
        ("ascend910b", {"vlen": 128}, "vlen is an RVV option"),
        ("spacemit-x6", {}, "did you mean spacemit-x60"),
    ],
)
def test_bad_options_are_refused(chip, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        Machine(chip, **options)


@pytest.mark.parametrize(("rule", "strips"), [("max", [16, 16, 3]), ("balanced", [16, 10, 9])])
def test_vl_rules(rule, strips):
    assert [event.config["vl"] for event in run_copy(35, vl_rule=rule).trace if event.name == "vle8.v"] == strips


def test_recording_changes_neither_cycles_nor_count():
    none, events, values = (run_copy(40, record=record) for record in ("none", "events", "values"))
    assert (none.cycles, none.instructions) == (events.cycles, 9) == (values.cycles, len(values.trace))
    assert len(none.trace) == 0
    assert events.trace[1].lanes is None
    assert "".join(values.trace[-2].lane_states) == "a" * 8 + "t" * 8


def test_an_event_knows_its_line_and_its_operands():
    store = run_copy(20).trace[-1]
    assert (store.file, store.line) == (__file__, inspect.getsourcelines(copy)[1] + 3)
    assert store.source.startswith("rvv.vse8_v_u8m1(")
    assert list(store.operands.values()) == ["y[16]", "%4"]
    assert store.start < store.end


def test_a_trace_is_a_sequence_across_batches():
    trace = run_copy(16 * 1500).trace
    assert [event.number for event in trace] == list(range(4500))
    assert [event.number for event in trace[4094:4098]] == [4094, 4095, 4096, 4097]
    with pytest.raises(IndexError):
        trace[4500]


def test_a_strict_machine_raises_with_the_run_so_far():
    with pytest.raises(KernelError, match=r"error\[out-of-bounds\]") as caught:
        run_copy(40, size=20)
    listed = run_copy(40, size=20, strict=False)
    assert caught.value.run.findings == listed.findings
    assert len(caught.value.run.trace) == 4
    assert pickle.loads(pickle.dumps(caught.value)).run.findings == listed.findings


def test_a_repeated_finding_is_listed_once_with_a_count():
    def kernel():
        for _ in range(3):
            running_core().report("sticky-state", "left \x1b[31m set", "reset it")
        return "done"

    run = Machine("rvv").run(kernel)
    (finding,) = run.findings
    assert (run.result, finding.severity, finding.count) == ("done", "warning", 3)
    assert str(finding).startswith(r"warning[sticky-state]: left \x1b[31m set (3 times)")


def test_a_kernel_cannot_swallow_the_step_limit():
    def endless():
        while True:
            try:  # noqa: SIM105
                rvv.vsetvl_e8m1(1)
            except Exception:
                pass

    run = Machine("rvv", step_limit=100, strict=False).run(endless)
    assert [finding.code for finding in run.findings] == ["step-limit"]
    assert run.instructions == 101


def test_a_kernel_of_exactly_the_step_limit_finishes():
    assert run_copy(32, step_limit=6).findings == []


def test_an_exception_leaves_nothing_to_clean_up():
    machine = Machine("rvv")
    with pytest.raises(ZeroDivisionError):
        machine.run(lambda: rvv.vsetvl_e8m1(4) / 0)
    with pytest.raises(UsageError, match="outside a run"):
        rvv.vsetvl_e8m1(4)
    assert machine.run(lambda: rvv.vsetvl_e8m1(4)).instructions == 1


def test_machines_share_nothing():
    def outer():
        inner = Machine("rvv", vlen=512).run(lambda: rvv.vsetvlmax_e8m1())
        return inner.result, rvv.vsetvlmax_e8m1()

    assert Machine("rvv").run(outer).result == (64, 16)


def test_an_instruction_of_the_other_machine_is_unsupported():
    with pytest.raises(KernelError, match=r"unsupported.*belongs to rvv"):
        Machine("ascend910b").run(lambda: rvv.vsetvlmax_e8m1())


def test_blocks_all_run_and_block_zero_gives_the_result():
    def kernel(seen):
        seen[running_core().block] = running_core().index
        return running_core().block

    machine, seen = Machine("ascend910b"), np.full(50, -1)
    assert machine.run(kernel, seen, blocks=50).result == 0
    assert seen.tolist() == [*range(48), 0, 1]
    with pytest.raises(ValueError, match="at most 1"):
        Machine("rvv").run(kernel, seen, blocks=2)


def test_a_deadlock_says_who_waits():
    def kernel():
        running_core().wait_until(lambda: False, lambda: "for a flag")

    with pytest.raises(KernelError, match="blocks 0-2 wait for a flag"):
        Machine("ascend910b").run(kernel, blocks=3)


@pytest.mark.parametrize(
    ("kernel", "complaint"), [(7, "must be a function"), (lambda: (yield), "generator"), (copy, "cannot call kernel")]
)
def test_what_cannot_be_run_is_refused(kernel, complaint):
    with pytest.raises(TypeError, match=complaint):
        Machine("rvv").run(kernel)


def test_a_capture_sees_failed_runs_and_can_ask_for_more_detail():
    with capture_runs("values") as runs:
        run_copy(4, record="none")
        run_copy(4, size=2, strict=False)
    run_copy(4)
    assert [len(run.findings) for run in runs] == [0, 1]
    assert runs[0].trace[1].lanes[:4].tolist() == [1] * 4
