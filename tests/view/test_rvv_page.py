"""What the page shows of Python RVV kernels, against NumPy."""

import runpy

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.emulator.capture import capture_runs
from lanescope.isa import rvv
from view_kernels import add, leaky_relu, overrun, record, shuffle

pytestmark = pytest.mark.slow

ORDER = [3, 1, 7, 0, 0, 5, 9, 2]


def floats(texts):
    return np.array(texts, np.float32).tolist()


def shuffled():
    return record(shuffle, np.arange(100, 132, dtype=np.int32), np.array(ORDER, np.uint32), np.zeros(16, np.int32))


def test_lanes_and_memory_are_numpys_in_both_directions(show):
    x, y = np.random.default_rng(1).integers(-99, 99, (2, 40)).astype(np.float32) / 4
    page = show(record(add, 40, x, y, np.zeros(40, np.float32)), "format=exact")
    forwards = []
    for position in range(16):
        assert page.position == position
        forwards.append(page.tab.inner_html("#stage") + page.text("#locals"))
        first = position // 5 * 16
        if position % 5 == 3:
            count = min(16, 40 - first)
            assert floats(page.lanes("vs2")[:count]) == x[first : first + 16].tolist()
            assert floats(page.result()[:count]) == (x + y)[first : first + 16].tolist()
            assert page.text('#locals [data-name="n"]') == f"n {40 - first}"
            assert "rvv.vfadd(vx, vy, vl)" in page.text(".line.current")
            assert page.text(".work.current") == "vfadd.vv"
        z = np.where(np.arange(40) < (position + 1) // 5 * 16, x + y, 0)
        shown = page.array("z")
        assert floats(list(shown.values())) == z[list(shown)].tolist()
        page.press("ArrowRight")
    for position in [*range(15, -1, -1), 9, 2, 14]:
        page.scrub(position)
        assert page.tab.inner_html("#stage") + page.text("#locals") == forwards[position]


def test_states_differ_by_more_than_colour(show):
    def kernel(x):
        partial = rvv.vle32_v_i32m2(x, 3)
        rvv.vadd_vx_i32m2_tumu(rvv.vmsne(rvv.vid_v_u32m2(8), 1, 8), rvv.vmv_v_x_i32m2(7, 8), partial, 10, 5)

    page = show(record(kernel, np.arange(3, dtype=np.int32)), "at=4")
    assert page.result() == ["10", "7", "12", "?", "?", "7", "7", "7"]
    looks = page.result(expression="(s => [s.borderStyle, s.backgroundImage != 'none'].join())(getComputedStyle(e))")
    active, masked, _, undefined, _, tail, _, _ = looks
    assert len({active, masked, undefined, tail}) == 4
    kept = page.lanes("vd", "e.classList.contains('active')")
    assert kept == [False, True, False, False, False, True, True, True]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int8, np.int64, np.uint64])
def test_exact_text_gives_the_same_bits(show, dtype):
    size = np.dtype(dtype).itemsize
    x = np.random.default_rng(2).integers(0, 256, 64 * size, np.uint8).view(dtype)
    if x.dtype.kind == "f":
        x[:6] = -0.0, np.inf, np.nan, np.finfo(dtype).smallest_subnormal, np.finfo(dtype).max, 0.1
    load = getattr(rvv, f"vle{8 * size}_v_{x.dtype.kind}{8 * size}m1")
    page = show(record(lambda x: load(x, 64), x, vlen=512 * size), "format=exact")
    shown = {}
    while len(shown) < 64:
        shown |= dict(page.result(expression="[+e.dataset.lane, e.textContent]"))
        page.press(">")
    parse = float if x.dtype.kind == "f" else int
    parsed = np.array([parse(shown[lane]) for lane in range(64)], dtype)
    np.testing.assert_array_equal(parsed, x)
    assert parsed[:2].tobytes() == x[:2].tobytes()
    page.press("Escape", "v")
    assert page.result()[1] == x[1:2].tobytes()[::-1].hex()


def test_arrows_join_each_lane_to_where_it_came_from(show):
    page = show(shuffled(), "at=1")
    strided = [str(100 + 2 * lane) for lane in range(8)]
    assert page.arrows() == [[each, each] for each in strided]
    page.scrub(3)
    assert page.arrows() == [[strided[lane]] * 2 for lane in ORDER if lane < 8]
    page.tab.click('.written [data-lane="2"]')
    assert "vs2 lane 7 = 114" in page.text(".inspector")
    page.scrub(5)
    total = sum(100 + 2 * lane for lane in ORDER[:6])
    assert {target for _, target in page.arrows()} == {str(total)}
    page.scrub(6)
    assert page.result("vd.1")[:6] == [str(101 + 2 * lane) for lane in range(6)]
    assert sorted(page.arrows()) == [[str(each)] * 2 for each in range(100, 112)]


def test_a_scalar_store_shows_in_memory(show):
    page = show(shuffled(), "at=8")
    assert page.array("out")[0] == "100"
    page.press("End")
    assert page.array("out")[0] == "99"


def test_register_groups_are_aligned_and_called_illustrative(show):
    def kernel(x):
        values = [rvv.vle32_v_i32m8(x + 32 * index, 32) for index in range(5)]
        for value in values:
            rvv.vse32(x, value, 32)

    page = show(record(kernel, np.arange(160, dtype=np.int32)), "at=3")
    assert "illustrative" in page.text("#registers h2")
    spans = page.each(".groups .buffer", "e.title.split(' in ')[1]")
    assert sorted(spans) == sorted(f"v{first}\N{EN DASH}v{first + 7}" for first in range(0, 32, 8))
    assert "spill" not in page.text("#registers")
    page.press("ArrowRight")
    assert "spill" in page.text("#registers")
    assert page.each(".names span") == [f"register {number} of 8" for number in range(1, 9)]


def test_keys_and_clicks_move_one_scrubber(show):
    page = show(record(leaky_relu, 24, 0.5, np.arange(-12, 12, dtype=np.float32)))
    moves = [("End", 15), ("ArrowLeft", 14), ("p", 9), ("ArrowUp", 8), ("n", 13), ("Home", 0), ("PageDown", 1)]
    for key, position in moves:
        page.press(key)
        assert (page.position, page.tab.input_value("#scrubber")) == (position, str(position))
    page.tab.click(".line:has-text('vfmul')")
    assert page.position == 3
    page.tab.click('[data-role="vm"] button')
    assert page.position == 2
    page.tab.click('.work[title^="11 "]')
    page.tab.wait_for_url("**#at=11")
    page.tab.reload()
    page.tab.wait_for_selector('body[data-position="11"]')
    page.press(" ")
    page.tab.wait_for_selector('body[data-position="15"]')


def test_a_failed_run_opens_where_it_stopped(show):
    page = show(record(overrun, 10, np.arange(10, dtype=np.int32)))
    assert page.position == 7
    assert "error[out-of-bounds]" in page.text("#alerts")
    assert "vle32_v_i32m1(x + i, vl)" in page.text(".line.current")
    assert page.text('#locals [data-name="i"]') == "i 8"
    assert list(page.array("x").values()) == [str(2 * each if each < 8 else each) for each in range(10)]
    page.press("Home", "f")
    assert page.position == 7


def test_a_run_of_no_instructions_and_one_without_values_open(show):
    assert show(record(lambda: None)).text("#instruction") == "End of the run"
    page = show(Machine("rvv").run(leaky_relu, 8, 0.5, np.ones(8, np.float32)), "at=3")
    assert 'record="values"' in page.text("#lanes")
    assert "vfmul_vf_f32m2_mu" in page.text(".line.current")


def test_the_users_text_stays_text(show, tmp_path):
    text = "</script><img src=x onerror=alert(1)> [red]$run[/red] &amp; <!-- é"
    source = f"def kernel(rvv):\n    note = {text!r}\n    rvv.vsetvl_e8m1(1)  # {text}\n    raise ValueError(note)\n"
    (tmp_path / "a & b.py").write_bytes(source.replace("\n", "\r\n").encode())
    kernel = runpy.run_path(str(tmp_path / "a & b.py"))["kernel"]
    kernel.__name__ = kernel.__qualname__ = text
    with capture_runs() as runs, pytest.raises(ValueError, match="red"):
        record(kernel, rvv)
    page = show(runs[0])
    assert page.each(".line") == source.splitlines()
    for selector in ("#kernel", "#locals", "#instruction"):
        assert text in page.text(selector)
    assert page.each("img") == []


@pytest.mark.parametrize("width", [360, 800, 1280])
def test_nothing_sticks_out(show, width):
    page = show(shuffled())
    page.tab.set_viewport_size({"width": width, "height": 720})
    for position in range(12):
        page.scrub(position)
        assert page.each("html, #stage", "e.scrollWidth - e.clientWidth") == [0, 0]
        assert not any(page.each(".lane-line .cell", "e.scrollWidth > e.clientWidth + 2"))


def test_arrows_leave_the_data_and_not_the_mask_that_chose_it(show):
    def evens():
        values = rvv.vadd(rvv.vid_v_u32m1(4), 10, 4)
        rvv.vcompress(values, rvv.vmseq(rvv.vand(values, 1, 4), 0, 4), 4)

    assert show(record(evens), "at=4").each("#lanes .cells", "e.dataset.role") == ["vs1", "vs2", "vd"]


def test_of_many_locals_those_of_the_line_are_in_view(show):
    def crowded(first, second, third, fourth, fifth, sixth, count):
        rvv.vsetvl_e8m1(count)

    page = show(record(crowded, *["a long word " * 4] * 6, 3))
    pair, box = (page.tab.locator(each).bounding_box() for each in ('[data-name="count"]', "#locals"))
    assert box["y"] < pair["y"] < pair["y"] + pair["height"] <= box["y"] + box["height"]
