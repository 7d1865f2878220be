import subprocess
import sys

import pytest
from lanescope.tools.learn import NAMES, lesson_named
from lanescope.tools.learn.exercise_file import default_path, exercise_text

# Worked out by hand from the questions.
ANSWERS = {
    "strips": 37 - 2 * 16,
    "lmul": 7,
    "policies": 2,
    "addressing": 3 * 12 // 4,
    "reductions": 4,
    "buffer": 16,
    "repeats": 2 * 20 + 7 * 2,
    "masks": 3 * 10,
    "queues": 2,
    "both": 2048 // 64 * 5,
    "assembly": 3 * 9 + 1,
}
WHY_THE_STARTER_FAILS = {
    "strips": "out-of-bounds",
    "lmul": "need 48 registers",
    "policies": "agnostic-mask",
    "addressing": "misaligned-element",
    "reductions": "runs 75 reductions",
    "buffer": "pipe-race",
    "repeats": "calls Add 100 times",
    "masks": "element 0 is -1.0 and should be 1.0",
    "queues": "error[",
    "both": "the output is wrong",
    "assembly": "illegal-instruction",
}


@pytest.fixture(params=NAMES)
def name(request):
    if request.param == "assembly":
        pytest.importorskip("ziglang")
    return request.param


def test_the_list_names_every_lesson(lanescope):
    assert all(name in lanescope("learn") for name in ANSWERS)


def test_a_lesson_fits_a_narrow_terminal(lanescope, name):
    text = lanescope("learn", name)
    assert "Predict" in text and "Exercise" in text
    assert max(map(len, lesson_named(name).picture())) <= 80


def test_the_answer_comes_from_a_run(lanescope, name):
    assert lanescope("learn", name, "--answer", str(ANSWERS[name])).startswith("Right")
    assert f"the run gives {ANSWERS[name]}." in lanescope("learn", name, "--answer", "99", status=1)


def test_the_starter_fails_and_the_solution_passes(lanescope, name):
    exercise = lesson_named(name).exercise
    lanescope("learn", name, "--start")
    assert WHY_THE_STARTER_FAILS[name] in lanescope("learn", name, "--check", status=1)
    default_path(name, exercise).write_text(exercise_text(name, exercise, exercise.solution), newline="\r\n")
    assert lanescope("learn", name.upper(), "--check").startswith("Solved")


def test_an_exercise_file_runs_by_itself(lanescope):
    lanescope("learn", "reductions", "my work.py", "--start")
    assert subprocess.check_output([sys.executable, "my work.py"], text=True) == f"[{94 - 200}]\n"


def test_work_is_never_overwritten(lanescope, tmp_path):
    (tmp_path / "exercise_strips.py").write_text("mine")
    assert "already exists" in lanescope("learn", "1", "--start", status=2)
    assert (tmp_path / "exercise_strips.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("source", "message", "status"),
    [
        ("def kernel(:", "not valid Python", 2),
        ("x = 1", "no function called `kernel`", 2),
        ("1 / 0", "ZeroDivisionError", 2),
        ("def kernel(n, x, y):\n    return missing", "NameError", 1),
        ("def kernel(n):\n    pass", "too many positional arguments", 1),
        ("def kernel(n, x, y):\n    for i in range(n):\n        y[i] = x[i] ** 2", "uses 0 of 4 lanes", 1),
        ("from lanescope.isa import rvv\ndef kernel(n, x, y):\n    while rvv.vsetvl_e8m1(n): pass", "step-limit", 1),
    ],
)
def test_a_broken_exercise_file_is_explained(lanescope, tmp_path, source, message, status):
    (tmp_path / "exercise_strips.py").write_text(source)
    assert message in lanescope("learn", "strips", "--check", status=status)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["stripes"], "did you mean strips"),
        (["0"], "no lesson 0"),
        (["--check"], "name a lesson"),
        (["1", "--check"], "--start` writes it"),
        (["1", "--check", "--start"], "do not go together"),
        (["1", "work.py"], "needs --start or --check"),
    ],
)
def test_bad_calls(lanescope, words, message):
    assert message in lanescope("learn", *words, status=2)
