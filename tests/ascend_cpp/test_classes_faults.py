"""Each faulty AscendC kernel of `lanescope explain` draws the same finding when it is written in C++."""

import importlib
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest
from lanescope.isa.compiled import build
from lanescope.tools.faults import codes

SOURCE = Path(__file__).with_name("kernels") / "faults.cpp"
LESSONS = {
    each.name: importlib.import_module(f"{codes.__name__}.{each.name}") for each in pkgutil.iter_modules(codes.__path__)
}
ON_ASCEND = [name for name, lesson in LESSONS.items() if hasattr(lesson, "asc")]


@pytest.fixture(scope="module")
def program():
    return build(SOURCE)


def without_sites(message):
    return re.sub(r"\S+\.(py|cpp):\d+|line \d+", "SITE", message)


@pytest.mark.parametrize("name", ON_ASCEND)
def test_the_faulty_kernel_draws_the_same_finding_at_its_own_line(program, name):
    lesson = LESSONS[name]
    expected = lesson.EXAMPLE.run(lesson.faulty, lesson.EXAMPLE.arguments()).findings
    found = lesson.EXAMPLE.run(program[f"{name}<false>"], lesson.EXAMPLE.arguments()).findings

    assert {each.code for each in found} == {name.replace("_", "-")}
    assert [without_sites(each.message) for each in found] == [without_sites(each.message) for each in expected]
    assert all(Path(each.file) == SOURCE and each.source.endswith("// faulty") for each in found)


def test_help_spells_calls_as_cpp_does(program):
    example = LESSONS["pipe_race"].EXAMPLE
    finding, *_ = example.run(program["pipe_race<false>"], example.arguments()).findings
    assert re.search(r"SetFlag<HardEvent::\w+>\(id\) and WaitFlag<", finding.help)


@pytest.mark.parametrize("name", ON_ASCEND)
def test_the_repaired_kernel_is_clean_and_gives_the_same_result(program, name):
    lesson = LESSONS[name]
    expected, given = lesson.EXAMPLE.arguments(), lesson.EXAMPLE.arguments()
    lesson.EXAMPLE.run(lesson.repaired, expected)

    assert not lesson.EXAMPLE.run(program[f"{name}<true>"], given).findings
    assert all(np.array_equal(ours, theirs) for ours, theirs in zip(given, expected, strict=True))
