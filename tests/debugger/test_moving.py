"""Moving by instruction, line and call; breakpoints, watchpoints and cores."""

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from lanescope.tools import Debugger


def doubled(values, vl):
    twice = rvv.vadd(values, values, vl)
    return rvv.vor(twice, 0, vl)


def double(n, x, y):
    while n:
        vl = rvv.vsetvl_e32m1(n)
        total = rvv.vmax(rvv.vle32_v_i32m1(x, vl), rvv.vle32_v_i32m1(x, vl), vl)
        total = doubled(total, vl)
        rvv.vse32(y, total, vl)
        x, y, n = x + vl, y + vl, n - vl


SETS, LOADS, CALLS, STORES, ADVANCES = (double.__code__.co_firstlineno + each for each in range(2, 7))


@pytest.fixture
def debugger(debug):
    """Three strips of seven events."""
    return debug(double, 10, np.arange(1, 11, dtype=np.int32), np.zeros(10, np.int32))


def stops(move):
    found = []
    while (stop := move()).breakpoint:
        found.append(stop.position)
    return found


def test_steps_end_at_both_ends(debugger):
    assert (debugger.position, debugger.back().reason) == (0, "start")
    assert debugger.step(3).position == 3
    assert (debugger.step(10**20).reason, debugger.position, debugger.event, debugger.frames) == ("end", 21, None, [])
    assert debugger.back(2).position == 19
    for bad in (lambda: debugger.step(-1), lambda: debugger.goto(22), lambda: debugger.goto(-1)):
        with pytest.raises(ValueError, match=r"negative|no position"):
            bad()


def test_next_goes_by_lines_and_over_calls(debugger):
    assert [debugger.next().position for _ in range(5)] == [1, 4, 5, 6, 7]
    debugger.goto(4)
    debugger.frame = 1
    assert debugger.next().position == 6
    assert [debugger.reverse_next().position for _ in range(2)] == [4, 1]


def test_finish_leaves_the_chosen_frame(debugger):
    debugger.goto(5)
    assert [frame.function for frame in debugger.frames] == ["doubled", "double"]
    assert debugger.reverse_finish().position == 4
    assert debugger.finish().position == 6
    assert debugger.finish().reason == "end"
    debugger.goto(3)
    assert debugger.step(over_calls=True).position == 6


def test_each_pass_of_a_one_line_loop_is_a_visit(debug):
    def kernel():
        value = rvv.vmv_v_x_i32m1(0, 4)
        for _ in range(3):
            value = rvv.vadd(rvv.vadd(value, 1, 4), 1, 4)

    debugger = debug(kernel)
    assert [debugger.next().position for _ in range(4)] == [1, 3, 5, 7]


@pytest.mark.parametrize(
    ("where", "positions"),
    [
        (LOADS, [1, 8, 15]),
        (f"test_moving.py:{CALLS}", [4, 11, 18]),
        (f"TEST_MOVING.PY:{STORES} IF vl < 4", [20]),
        (SETS - 1, [0, 7, 14]),
        ("doubled", [4, 11, 18]),
        ("DOUBLE", [0]),
        ("vle*", [1, 2, 8, 9, 15, 16]),
        ("VMAX", [3, 10, 17]),
        ("vor.vx", [5, 12, 19]),
        ("__riscv_vadd_vv_i32m1", [4, 11, 18]),
        ("vse32 if total > 15", [13, 20]),
        ("if n == 6", [7]),
        ("if N == 6 AND $SEW == 32", [7]),
        ("if $vl == 2", [15]),
        ("if $event == 9", [9]),
        ("finding", []),
    ],
)
def test_breakpoints(debugger, where, positions):
    debugger.break_at(where)
    assert stops(debugger.resume) == positions
    assert stops(debugger.reverse) == positions[::-1]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("vmux", "did you mean vmax"),
        ("other.py:3", "no code of other.py ran"),
        (9999, "no instruction was issued"),
        ("if totl == 1", "did you mean total"),
        ("vadd vl < 4", "a condition goes after `if`"),
        ("vadd if", "an expression is missing"),
        ("*0x100", "only compiled code"),
        ("finding pipe-race", "no finding `pipe-race`"),
    ],
)
def test_bad_breakpoints(debugger, where, message):
    with pytest.raises(ValueError, match=message):
        debugger.break_at(where)
    assert debugger.breakpoints == []


@pytest.mark.parametrize(
    ("watched", "positions"),
    [("y[5]", [14]), ("y", [7, 14, 21]), ("x", []), ("n", [7, 14]), ("y if ::y[4] != 0", [14, 21]), ("$vl", [1, 15])],
)
def test_watchpoints(debugger, watched, positions):
    debugger.watch(watched)
    assert stops(debugger.resume) == positions
    assert stops(debugger.reverse) == [each - 1 for each in reversed(positions)]


def test_a_watchpoint_sees_scalar_stores_and_numpy(debug):
    x = np.zeros(4, np.int32)

    def kernel(p):
        rvv.vsetvl_e32m1(4)
        p[1] = 5
        rvv.vsetvl_e32m1(4)
        x[1] = 6
        rvv.vsetvl_e32m1(4)

    debugger = debug(kernel, x)
    debugger.watch("p[1]")
    assert "New value = 5\nWritten by a scalar store" in debugger.resume().message
    assert "New value = 6\nWritten by code outside the machine" in debugger.resume().message


def test_breakpoints_can_be_switched_off_and_deleted(debugger):
    first, second = debugger.break_at("vmax"), debugger.break_at("vse32")
    first.enabled = False
    assert debugger.resume().breakpoint is second
    debugger.delete(second.number)
    assert debugger.resume().reason == "end"


def test_a_run_opens_at_its_first_error(debug):
    def kernel(x):
        short = rvv.vle32_v_i32m1(x, 2)
        total = rvv.vmv_x(rvv.vredsum(short, short, 4))
        rvv.vsetvl_e32m1(4)
        return total

    debugger = debug(kernel, np.ones(4, np.int32))
    assert (debugger.stop.reason, debugger.position) == ("finding", 2)
    assert [each.code for each in debugger.stop.findings] == ["agnostic-tail"]
    assert "in the tail of vle32.v" in str(debugger.why("%1[0]"))
    debugger.goto(0)
    debugger.break_at("finding AGNOSTIC-TAIL")
    assert stops(debugger.resume) == [2]


def test_a_run_without_values_is_refused():
    with pytest.raises(ValueError, match='record="values"'):
        Debugger(Machine("rvv").run(lambda: rvv.vsetvl_e8m1(1)))


def test_a_kernel_without_instructions_opens(debug, ask):
    debugger = debug(lambda x: 7, np.arange(3))
    for command in ("step", "back", "next", "finish", "continue", "rc", "rn", "ni", "run"):
        assert "has returned 7" in ask(debugger, command)
    assert ask(debugger, "print x") == "x = 0 1 2 (3 x int64)"


def fill(z):
    block = asc.GetBlockIdx()
    z_gm = asc.GlobalTensor(np.int32)
    z_gm.SetGlobalBuffer(z + 8 * block, 8)
    tile = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 0, 8)
    asc.Duplicate(tile, block + 1, 8)
    asc.SyncAll()
    asc.DataCopy(z_gm, tile, 8)


def test_steps_and_breakpoints_keep_to_the_chosen_core(debug):
    debugger = debug(fill, np.zeros(24, np.int32), chip="ascend910b", blocks=3)
    trace = debugger.run.trace
    assert debugger.cores == [0, 1, 2]
    debugger.core = 1
    visited = []
    while debugger.event:
        visited.append(debugger.position)
        assert debugger.evaluate("$core") == 1
        debugger.step()
    assert visited == [event.number for event in trace if event.core == 1]
    debugger.break_at("datacopy")
    assert stops(debugger.reverse) == [event.number for event in trace if event.core == 1 and event.name == "DataCopy"]
    debugger.resume()
    assert debugger.evaluate("tile").tolist() == [2] * 8
    with pytest.raises(ValueError, match="this run has cores 0-2"):
        debugger.core = 3


def test_a_watchpoint_stops_for_any_core(debug):
    debugger = debug(fill, np.zeros(24, np.int32), chip="ascend910b", blocks=3)
    debugger.core = 0
    debugger.watch("::z[17]")
    assert "on core 2" in debugger.resume().message
    assert debugger.evaluate("::z[17]") == 3


def test_choosing_a_core_that_has_finished_says_that_it_goes_back(debug, ask):
    debugger = debug(lambda: [asc.PipeBarrier(asc.PIPE_ALL) for _ in range(2)], chip="ascend910b", blocks=2)
    assert "back at" not in ask(debugger, "core 1")
    assert "this is back at its last event" in ask(debugger, "core 0")
    assert debugger.position == 1
