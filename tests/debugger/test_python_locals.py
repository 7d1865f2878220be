"""The recording keeps only part of a large Python object. No answer may take that part for the whole."""

import numpy as np
import pytest
from lanescope.emulator import Machine, Run
from lanescope.isa import rvv
from lanescope.tools import Debugger


def kernel(many, ramp, tiling, wide, empty, story, matrix):
    rvv.vsetvl_e8m1(1)


@pytest.fixture(scope="module", params=["live", "saved"])
def debugger(request, tmp_path_factory):
    tiling, wide = {"rows": 4, "name": "wide", 3: [1, 2]}, {f"key{number}": number for number in range(70)}
    run = Machine("rvv", record="values").run(
        lambda: kernel(list(range(100)), np.arange(50.0), tiling, wide, {}, "a" * 300, np.eye(2))
    )
    run.save(path := tmp_path_factory.mktemp("saved") / "run.trace")
    return Debugger(Run.load(path) if request.param == "saved" else run)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("len(many)", 100),
        ("len(ramp)", 50),
        ("many[15]", 15),
        ("many[-98]", 2),
        ("ramp[1:3]", [1.0, 2.0]),
        ("many", [*range(16), ...]),
        ("tiling['rows'] + tiling.rows", 8),
        ("tiling[3][-1]", 2),
        ("tiling['name'] == 'wide'", True),
        ("tiling == None", False),
        ("not empty", True),
        ("not tiling", False),
    ],
)
def test_answers(debugger, expression, value):
    assert debugger.evaluate(expression) == value


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("many[16]", "only the first 16 of the 100 items of `many` were recorded"),
        ("many[-1]", "only the first 16"),
        ("many[10:]", "only the first 16"),
        ("many[100]", "out of bounds"),
        ("tiling['row']", "did you mean rows"),
        ("tiling == wide", "compare its items"),
        ("ramp == ramp", "compare its items"),
        (f"story == '{'a' * 200}'", "compare its items"),
        ("matrix[0, 1]", "the recording holds no more of it"),
    ],
)
def test_refusals(debugger, expression, message):
    with pytest.raises(ValueError, match=message):
        debugger.evaluate(expression)


def test_what_was_left_out_is_counted(debugger, ask):
    assert ask(debugger, "print many").endswith("14, 15, ... 84 more]")
    assert ask(debugger, "print wide").endswith(".key63 = 63\n... 6 more")
    assert debugger.locals()["tiling"] == "<dict>  rows=4 name=wide ..."
    assert debugger.locals()["story"].startswith("<300 characters: aaa")
