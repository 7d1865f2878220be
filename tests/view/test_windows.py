"""The size of a page, and what it says it has left out."""

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import rvv
from lanescope.tools import write_page
from lanescope.tools.view.page import page_of
from view_kernels import add, leaky_relu, overrun, record


@pytest.mark.slow
def test_twenty_thousand_wide_instructions_fit_in_ten_megabytes(open_file, tmp_path):
    count = 4000 * 256
    x, y = np.random.default_rng(4).standard_normal((2, count), np.float32)
    run = record(add, count, x, y, np.zeros(count, np.float32), vlen=2048)
    assert write_page(run, tmp_path / "run.html") == range(20_000)
    assert (tmp_path / "run.html").stat().st_size < 10_000_000
    page = open_file(tmp_path / "run.html", "at=19998&format=exact")
    shown = page.result()
    assert np.array(shown, np.float32).tolist() == (x + y)[-256:][: max(4, len(shown))].tolist()
    assert not page.tab.is_visible("#window")
    page.press(".")
    page.tab.click(".strip", position={"x": 900, "y": 5})
    assert set(page.result()) == {"⋯"}
    assert "left out" in page.text("#lanes")


def test_a_write_that_was_left_out_hides_what_it_replaced(open_file, tmp_path):
    x = -np.random.default_rng(5).uniform(1, 2, 100 * 512).astype(np.float32)
    expected = x * np.float32(0.5)
    text, window = page_of(record(leaky_relu, x.size, 0.5, x, vlen=8192), most_bytes=250_000)
    assert len(text.encode()) <= 250_000
    (tmp_path / "run.html").write_text(text, "utf-8")
    page = open_file(tmp_path / "run.html", f"at={window.stop}&format=exact")
    shown = {}
    for place in range(0, 600, 25):
        page.tab.click(".bar", position={"x": place + 1, "y": 3})
        shown |= page.array("x")
    known = {index: np.float32(text) for index, text in shown.items() if text != "⋯"}
    assert 0 < len(known) < len(shown)
    assert known == {index: expected[index] for index in known}


def test_a_longer_run_is_windowed_and_says_so(show):
    page = show(Machine("rvv").run(lambda: [rvv.vsetvl_e8m1(1) for _ in range(20_001)] and None))
    assert "instructions 0 to 19,999 of 20,001" in page.text("#window")
    page.press("End")
    assert "End of this page" in page.text("#instruction")


def test_a_window_starts_from_the_memory_of_its_time(show):
    page = show(record(overrun, 16, np.arange(16, dtype=np.int32)), window=range(5, 9))
    assert "instructions 5 to 8 of 13" in page.text("#window")
    assert page.lanes("vs2") == ["4", "5", "6", "7"]
    assert list(page.array("x").values()) == [str(2 * each if each < 4 else each) for each in range(16)]


def test_the_window_holds_the_failure():
    run = record(overrun, 400, np.arange(398, dtype=np.int32))
    assert page_of(run, most_instructions=100)[1] == range(len(run.trace) - 100, len(run.trace))


@pytest.mark.parametrize("window", [range(13, 20), range(-1, 4), range(3, 3), range(0, 8, 2)])
def test_a_bad_window_leaves_the_old_file(tmp_path, window):
    (tmp_path / "run.html").write_text("old")
    with pytest.raises(ValueError, match="range"):
        write_page(record(overrun, 16, np.arange(16, dtype=np.int32)), tmp_path / "run.html", window)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
