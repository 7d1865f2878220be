"""Tests a learner's kernel on several sizes and machines."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...emulator import Machine
from ...emulator.text import spans
from ..exceptions import describe_exception
from .lesson import Exercise

_RVV_MACHINES: list[dict[str, Any]] = [
    {"vlen": 128},
    {"vlen": 256, "vl_rule": "balanced", "agnostic": "random"},
    {"vlen": 1024, "agnostic": "undisturbed"},
]
_STEP_LIMIT = 50_000


def trials(exercise: Exercise) -> list[tuple[dict[str, Any], int]]:
    return [(options, n) for options in (_RVV_MACHINES if exercise.chip == "rvv" else [{}]) for n in exercise.sizes]


def first_fault(exercise: Exercise, kernel: Callable[..., Any]) -> str | None:
    """What is wrong with the kernel, if anything. Wrong results come before a wrong method."""
    objections = []
    for options, n in trials(exercise):
        machine = Machine(exercise.chip, record="values", strict=False, step_limit=_STEP_LIMIT, **options)
        setting = ", ".join([f"n = {n}", *(f"{name} = {value}" for name, value in options.items())])
        *inputs, output = exercise.arguments(n)
        expected = exercise.expected(*inputs)
        try:
            run = machine.run(kernel, *inputs, output)
        except (Exception, SystemExit) as error:
            return f"With {setting}, the kernel raised {describe_exception(error)}"
        if run.findings:
            return "\n".join([f"With {setting}:", *map(str, run.findings)])
        if (wrong := np.flatnonzero(output != expected)).size:
            first = f"element {wrong[0]} is {output.flat[wrong[0]]} and should be {expected.flat[wrong[0]]}"
            return f"With {setting}, the output is wrong in {spans('element', wrong)}: {first}."
        if n == exercise.sizes[-1] and (objection := exercise.objection(run)):
            objections.append(f"The results are right. But with {setting}, {objection}")
    return next(iter(objections), None)
