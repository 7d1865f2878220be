"""Keys, commands and the mouse."""

import threading
from random import Random

import numpy as np
import pytest
from lanescope.isa import rvv
from lanescope.tools.debugger import debugger as stepping
from lanescope.tools.tui.keys import ACTIONS
from tui_driver import LARGE, SMALL, doubled_run, driven, opened, record, relu_run


@driven
async def test_keys_move_both_ways():
    async with opened(relu_run()) as user:
        for keys, position in [("s s s", 3), ("b", 2), ("n", 3), ("N", 2), ("G", 10), ("g", 0), ("v", 1), ("c", 10)]:
            await user.press(keys)
            assert user.debugger.position == position
            assert user.line("leaky_relu rvv").endswith(f" {position}/10")
        await user.press("V V r")
        assert "▶ vl = rvv.vsetvl_e32m2(n)" in user.screen


@pytest.mark.parametrize("make", [relu_run, doubled_run])
@driven
async def test_going_back_shows_the_lanes_and_state_that_going_forward_did(make):
    async with opened(make(), LARGE) as user:
        panes, seen = [user.app.desk.panes[key - 1] for key in (3, 5)], []
        for _ in range(9):
            seen.append([[row.text for row in pane.settle()] for pane in panes])
            await user.press("s")
        assert len({str(each) for each in seen}) == 9
        for expected in reversed(seen):
            await user.press("b")
            assert [[row.text for row in pane.settle()] for pane in panes] == expected


@driven
async def test_space_sets_and_clears_breakpoints_and_watchpoints():
    async with opened(relu_run()) as user:
        await user.press("1 down down down space c c")
        assert user.debugger.position == 8
        assert user.line("▶ scaled =").startswith("●")
        await user.press("r")
        assert user.debugger.position == 3
        await user.press("space g 2 down space c c")
        assert (user.debugger.position, "●" in user.screen.partition("\n")[2]) == (6, False)
        await user.press("space 4 right space c")
        assert user.debugger.position == 10
        assert "Old value = -10.0\nNew value = -2.5" in user.screen
        await user.press("6 r space space")
        assert [each.kind for each in user.debugger.breakpoints] == ["watchpoint"]


@driven
async def test_the_command_line_edits_repeats_recalls_and_completes():
    async with opened(relu_run()) as user:
        await user.press(": s t e x backspace p enter enter up space 2 enter")
        assert user.debugger.position == 4
        await user.press("i n f o space l tab enter")
        assert "slope = 0.25" in user.screen
        await user.press("escape")
        await user.command("prnt vx")
        assert "error: there is no command `prnt`; did you mean print" in user.screen
        await user.command("break vfmul if vl < 8", "continue", "print/x vx[0]")
        assert (user.debugger.position, "0x41100000" in user.screen) == (8, True)
        await user.press(": q u i t enter")
    assert user.app.return_code == 0


@driven
async def test_why_follows_the_lane_under_the_cursor_and_enter_goes_to_a_cause():
    async with opened(relu_run()) as user:
        await user.press("G b b right w")
        assert "%8[1] = -2.5" in user.screen
        assert "input" in user.line("x[9] = -10.0")
        await user.press("8 down enter")
        assert user.debugger.event.name == "vmflt.vf"
        assert "%8[1] = -2.5" in user.screen
        await user.press("escape G 4 right w")
        assert "vse32.v" in user.line("x[9] = -2.5")


@driven
async def test_choosing_a_core_keeps_steps_to_it():
    async with opened(doubled_run(), LARGE) as user:
        await user.press("k k v v v")
        assert (user.debugger.event.core, user.debugger.event.name) == (1, "Add")
        assert "core 1" in user.line("ascend910b")
        assert "→ outputs[0] 712 [ 7] 716 [ 7]" in user.screen
        await user.press("k")
        assert "all cores" in user.line("ascend910b")


@driven
async def test_the_mouse_chooses_tabs_lanes_and_positions():
    async with opened(relu_run()) as user:
        await user.click("Instructions")
        await user.click("vfmul.vf", times=2)
        assert user.debugger.position == 3
        await user.click("-2.0")
        assert "lane 7: -2.0 0xc0000000" in user.screen
        await user.click("─ ")
        assert user.debugger.position == 10


@driven
async def test_help_lists_keys_and_commands_and_closes():
    async with opened(relu_run()) as user:
        await user.press("s ?")
        assert "s b step, or go back" in user.screen
        await user.press("end")
        assert "backtrace Show the call stack" in user.screen
        await user.press("escape")
        assert "▶ %1 = vle32.v" in user.screen


def endless():
    while True:
        rvv.vsetvl_e8m1(3)


@pytest.fixture
def slow_search(monkeypatch):
    """Each stretch of a search lasts until the test lets it go."""
    may_go_on, nearest = threading.Event(), stepping._nearest
    monkeypatch.setattr(stepping, "_nearest", lambda *args: may_go_on.wait(60) and nearest(*args))
    yield may_go_on
    may_go_on.set()


@driven
async def test_a_long_search_can_be_stopped_and_keys_typed_meanwhile_are_kept(slow_search):
    async with opened(record(endless, step_limit=2000)) as user:
        await user.command("goto 0", "break if vl == 5")
        user.send("c")
        while "Running `continue`" not in user.screen:
            await user.pilot.pause(0.02)
        await user.pilot.resize_terminal(*LARGE)
        user.send("G", "escape", "s")
        while "Stopping `continue`" not in user.screen:
            await user.pilot.pause(0.02)
        slow_search.set()
        await user.wait()
        assert "Interrupted." in user.screen
        assert (user.debugger.stop.reason, user.debugger.position < 1000) == ("moved", True)


@driven
async def test_q_quits_during_a_search(slow_search):
    async with opened(relu_run()) as user:
        await user.command("break vse32")
        user.send("c", "q")
        while user.app.return_code is None:
            await user.pilot.pause(0.02)
        assert user.app.is_busy


def failing(x):
    rvv.vle32_v_i32m1(x, 4)


RUNS = {
    "rvv": relu_run,
    "ascend": doubled_run,
    "empty": lambda: record(lambda: None),
    "fault": lambda: record(failing, np.zeros(0, np.int32)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
@driven
async def test_any_keys_on_any_screen_leave_it_whole(name):
    random, keys = Random(name), [key.replace(" ", "space") for key in ACTIONS if key not in "q:"] + ["s"] * 6
    async with opened(RUNS[name]()) as user:
        for size in [SMALL, LARGE, (120, 30), (90, 50), (30, 8), (4, 2)]:
            await user.pilot.resize_terminal(*size)
            for _ in range(3):
                await user.press(" ".join(random.choices(keys, k=12)))
                assert [strip.cell_length for strip in user.strips] == [size[0]] * size[1]
                assert "Cannot show this" not in user.screen
