"""What the panes show, read from the screen's characters alone."""

import runpy
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from lanescope.emulator import Run
from lanescope.isa import rvv
from lanescope.isa.compiled import build
from tui_driver import LARGE, SMALL, doubled_run, driven, opened, record, relu_run
from view_kernels import add, largest, tiled_double

DOCS = Path(__file__).parents[2] / "docs"
SAXPY = """#include <riscv_vector.h>
void saxpy(size_t n, float a, const float *x, float *y) {
    size_t vl = __riscv_vsetvl_e32m2(n);
    vfloat32m2_t vx = __riscv_vle32_v_f32m2(x, vl);
    __riscv_vse32_v_f32m2(y, __riscv_vfmul_vf_f32m2(vx, a, vl), vl);
}
"""


@pytest.mark.parametrize("size", [SMALL, LARGE])
@driven
async def test_lane_states_differ_without_colour(size):
    async with opened(relu_run(), size) as user:
        await user.command("goto 5")
        assert "6 of 8 lanes will be active, and 2 tail" in user.screen
        await user.press("s s s")
        assert "▶ %8 = vfmul.vf negative, vx, vx, 0.25 vl=6 e32 m2 ta,mu" in user.screen
        assert "vm negative 0 1 0 1 1 0 ░" in user.screen
        assert "→scaled[9.0]-2.5[11.0]-3.0-3.5[15.0]░" in user.screen.replace(" ", "")
        assert user.line("→ scaled").count("░?") == 2
        await user.press("x x")
        assert "0xc0200000" in user.line("→ scaled")


def doubled_indices(x):
    indices = rvv.vid_v_u32m8(3)
    twice = rvv.vadd(indices, indices, 3)
    rvv.vse32(x, twice, 3)


@driven
async def test_undefined_lanes_take_no_room_and_bands_are_whole():
    async with opened(record(doubled_indices, np.zeros(3, np.uint32))) as user:
        await user.press("s")
        assert "lanes 0-15 of 32" in user.screen
        assert user.screen.count("vs2 indices") == user.screen.count("→ twice") == 1
        await user.press("x")
        assert "░4294967295?" in user.line("→ twice")


@driven
async def test_a_remark_in_an_explanation_is_wrapped_and_not_cut():
    async with opened(record(doubled_indices, np.zeros(3, np.uint32))) as user:
        await user.press("right right right w")
        *_, remark = user.debugger.why("%0[3]").walk()
        assert len(remark.text) > 80
        assert remark.text in " ".join(user.screen.replace("▐", "").split())


@driven
async def test_a_wait_does_not_hide_work_on_its_pipe():
    x = np.zeros(4096, np.float16)
    run = record(tiled_double, x, x.copy(), 1024, 4, chip="ascend910b")
    busy = {cycle for e in run.trace if (e.name, e.pipe) == ("DataCopy", "MTE2") for cycle in range(e.start, e.end)}
    async with opened(run, LARGE) as user:
        [bars] = [strip.crop(6, 159) for strip in user.strips if strip.text.startswith(" MTE2 ")]
        filled = sum(len(each.text) for each in bars if "▏" in each.text)
        assert filled / bars.cell_length == pytest.approx(len(busy) / run.cycles, abs=0.04)


@driven
async def test_memory_shows_the_array_last_touched_however_the_place_was_reached():
    async with opened(record(add, 4, *(np.full(4, value, np.float32) for value in (11, 22, 0)))) as user:
        await user.press("4")
        await user.command("goto 3")
        assert "y[0]: 22.0" in user.screen


@driven
async def test_memory_state_and_locals_follow_the_run():
    async with opened(relu_run(), LARGE) as user:
        await user.command("goto 6")
        assert "vl 6 *" in user.screen
        assert "« 9.0« -10.0" in user.screen
        assert "x &x[8] 9.0 -10.0" in user.screen
        await user.press("s s s")
        assert "» 9.0» -10.0" in user.screen
        await user.press("s")
        assert "* 9.0* -2.5" in user.screen
        await user.press("4 t space")
        assert "56 x uint8" in user.screen
        assert user.debugger.breakpoints[0].description.startswith("u8(::x)[32]")


@driven
async def test_a_call_in_several_parts_names_each_and_its_true_destination():
    async with opened(record(largest, np.arange(104, dtype=np.float32), chip="ascend910b")) as user:
        await user.command("break ReduceMax", "continue")
        assert "src values[0] 0.0 1.0" in user.screen
        assert "src values[64] 64.0 65.0" in user.screen
        assert "→ out[0] 103.0" in user.screen


def gather(x):
    rvv.vrgather(rvv.vle32_v_i32m1(x, 4), rvv.vrsub(rvv.vid_v_u32m1(4), 3, 4), 2)


@driven
async def test_the_sources_of_a_lane_are_underlined_even_beyond_vl():
    async with opened(record(gather, np.array([10, 20, 30, 40], np.int32))) as user:
        await user.press("s s s right")
        assert "vs2 %0 10 20 30 40\n" in user.screen
        underlined = [each.text.strip() for strip in user.strips for each in strip if each.style.underline]
        assert underlined == ["30", "2"]


@driven
async def test_ascend_shows_repeats_masks_queues_flags_and_pipes():
    async with opened(doubled_run(), LARGE) as user:
        await user.press("s s")
        assert "flags none → MTE2_V 0" in user.screen
        await user.press("v v")
        assert "src0 inputs[0] 100 · 102 ·" in user.screen
        assert "→ outputs[0] 200 [ 7] 204 [ 7]" in user.screen
        assert "queue inputs dequeued" in user.screen
        assert "DeQue waits" in user.line("core 0 V")
        await user.press("right " * 128 + "w")
        assert "repeat 1" in user.screen
        assert "lane 128: 456" in user.screen
        assert "input" in user.line("x[128] = 228")


@driven
async def test_compiled_code_shows_c_disassembly_and_registers(tmp_path):
    (tmp_path / "saxpy.c").write_text(SAXPY)
    x, y = np.arange(1, 7, dtype=np.float32), np.zeros(6, np.float32)
    async with opened(record(build(tmp_path / "saxpy.c")["saxpy"], 6, 3.0, x, y)) as user:
        await user.press("v v")
        assert "▶ __riscv_vse32_v_f32m2(y," in user.screen
        assert "3.0 6.0 9.0 12.0 15.0 18.0 ░" in user.line("→ v")
        await user.press("2")
        assert "4: vfloat32m2_t vx =" in user.line("vle32.v v")
        await user.press("5")
        assert "1.0 2.0 3.0 4.0 5.0 6.0" in user.line("v8 1.0")
        await user.press("3 right w")
        assert "input" in user.line("x[1] = 2.0")


def overrun(x):
    rvv.vle32_v_i32m1(x, 4)
    rvv.vle32_v_i32m1(x + 4, 4)


def endless(_):
    while True:
        rvv.vsetvl_e8m1(3)


@pytest.mark.parametrize(
    ("kernel", "line", "words"),
    [
        (overrun, "rvv.vle32_v_i32m1(x + 4, 4)", "error[out-of-bounds]"),
        (endless, "rvv.vsetvl_e8m1(3)", "at the step limit"),
    ],
)
@driven
async def test_a_failed_kernel_opens_where_it_stopped(kernel, line, words, tmp_path):
    record(kernel, np.zeros(6, np.int32), step_limit=50).save(tmp_path / "saved.trace")
    async with opened(Run.load(tmp_path / "saved.trace")) as user:
        assert f"▶ {line}" in user.screen
        assert words in user.screen
        await user.press("g 9 enter")
        assert user.debugger.event is None


@driven
async def test_users_text_stays_text(tmp_path):
    nasty = "[red]a[/] </script> \x1b[2J\x07\x9b"
    source = f"def kernel(x, note):\r\n\trvv.vle32_v_i32m1(x, 4)  # {nasty}\r\n\trvv.vle32_v_i32m1(x, note)\r\n"
    (script := tmp_path / "[bold] 核.py").write_bytes(source.encode())
    kernel = runpy.run_path(str(script), {"rvv": rvv})["kernel"]
    kernel.__name__ = kernel.__qualname__ = "[blink]k\x1b"
    async with opened(record(kernel, np.zeros(4, np.int32), nasty), LARGE) as user:
        await user.press("g 1 space 3 w")
        await user.command("list", "print note")
        spelled = r"[red]a[/] </script> \x1b[2J\x07\x9b"
        assert f"▶ rvv.vle32_v_i32m1(x, 4) # {spelled}" in user.screen
        assert f"note = {spelled}" in user.screen.replace("'", "")
        assert "[bold] 核.py:2" in user.screen
        assert user.screen.startswith(r"[blink]k\x1b")
        assert len(user.debugger.breakpoints) == 1
        for key in "123456789":
            await user.press(key)
            assert all(strip.text.isprintable() for strip in user.strips)


def test_the_screenshot_is_made_by_its_script_and_stands_alone(tmp_path):
    subprocess.run([sys.executable, DOCS / "screenshot.py", tmp_path / "new.svg"], check=True, capture_output=True)
    for picture in (tmp_path / "new.svg", DOCS / "screenshot.svg"):
        svg = picture.read_text("utf-8")
        assert "vfmul.vf" in "".join(ElementTree.fromstring(svg).itertext())
        assert svg.count("://") == 1  # The name of SVG's namespace.
        assert str(DOCS.parent) not in svg
