from pathlib import Path

import pytest

TWO_RUNS = """
def first(): rvv.vsetvl_e8m1(1)
def second(x): rvv.vle8_v_u8m1(x + rvv.vsetvl_e8m1(2) + rvv.vsetvl_e8m1(2), 16)
Machine("rvv").run(first)
Machine("rvv").run(second, np.zeros(4, np.uint8))
"""


def test_a_saved_trace_gives_the_same_page(lanescope):
    assert "wrote run.html" in lanescope("view", "saxpy", "--save", "saxpy.trace")
    lanescope("view", "saxpy.trace", "-o", "My Page.HTML")
    assert Path("My Page.HTML").read_bytes() == Path("run.html").read_bytes()


def test_a_range_is_reported(lanescope):
    assert "instructions 2 to 4 of" in lanescope("view", "saxpy", "--range", "2-4")


def test_a_script_that_fails_still_gets_its_page(lanescope, script):
    printed = lanescope("view", script(TWO_RUNS), status=1)
    assert "out-of-bounds" in printed
    assert "wrote run.html (2 instructions)" in printed
    assert "wrote run.html (1 instruction)" in lanescope("view", "script.py", "--run", "1", status=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["saxpi"], "saxpy"),
        (["cut.trace"], "cut.trace"),
        (["foreign.trace"], "foreign.trace"),
        (["saxpy", "--range", "900000-"], "holds none"),
        (["saxpy", "--range", "1,5"], "one span"),
        (["saxpy", "--run", "2"], "no run 2"),
        (["saxpy", "-o", "nowhere/run.html"], "no folder"),
        (["saxpy", "-o", "."], "is a folder"),
        (["saxpy", "-o", "cut.trace"], "not a web page"),
    ],
)
def test_bad_calls_write_nothing(lanescope, tmp_path, words, message):
    lanescope("run", "saxpy", "--save", "cut.trace")
    Path("cut.trace").write_bytes(Path("cut.trace").read_bytes()[:-40])
    Path("foreign.trace").write_bytes(b"\x89PNG\r\n" + bytes(99))
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    assert message in " ".join(lanescope("view", *words, status=2).split())
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before
