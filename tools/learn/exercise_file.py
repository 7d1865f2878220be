"""The file in which a learner does an exercise. A Python one also runs by itself, so it can be debugged."""

import inspect
import runpy
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...emulator.files import replacing
from ..exceptions import describe_exception
from .lesson import Code, Exercise


def default_path(name: str, exercise: Exercise) -> Path:
    return Path(f"exercise_{name}{'.S' if isinstance(exercise.starter, str) else '.py'}")


def write_exercise(name: str, exercise: Exercise, path: Path) -> None:
    suffix = default_path(name, exercise).suffix
    if path.suffix.lower() != suffix.lower():
        raise ValueError(f"this exercise is a {suffix} file, and {path} is not")
    if path.exists():
        raise ValueError(f"{path} already exists; remove it to start again, or name another file")
    with replacing(path) as file:
        file.write(exercise_text(name, exercise, exercise.starter).encode())


def exercise_text(name: str, exercise: Exercise, code: Code) -> str:
    task = f"{textwrap.fill(exercise.task, 100)}\n\nTest it with: lanescope learn {name} --check"
    if isinstance(code, str):
        return f"/*\n{task}\n*/\n{code}"
    module = "rvv" if exercise.chip == "rvv" else "ascendc as asc"
    parts = [
        f'"""{task}\nStep through it with: lanescope debug THIS_FILE\n"""\n\n'
        f"import numpy as np\nfrom lanescope.emulator import Machine, Pointer\nfrom lanescope.isa import {module}\n",
        kernel_text(code),
        *map(inspect.getsource, (*exercise.helpers, exercise.arguments)),
        f'if __name__ == "__main__":\n    given = arguments({exercise.sizes[len(exercise.sizes) // 2]})\n'
        f'    Machine("{exercise.chip}").run(kernel, *given)\n    print(given[-1])\n',
    ]
    return "\n\n".join(parts)


def kernel_text(code: Code) -> str:
    return code if isinstance(code, str) else inspect.getsource(code).replace(code.__name__, "kernel", 1)


def load_kernel(name: str, exercise: Exercise, path: Path) -> Callable[..., Any]:
    if not path.is_file():
        raise ValueError(f"{path}: no such file; `lanescope learn {name} --start` writes it")
    if isinstance(exercise.starter, str):
        from ...isa.compiled import build

        return build(path)["kernel"]
    try:
        names = runpy.run_path(str(path.absolute()))
    except SyntaxError as error:
        raise ValueError(f"{path} is not valid Python: {error.msg}, on line {error.lineno}") from None
    except (Exception, SystemExit) as error:
        raise ValueError(f"{path} raised {describe_exception(error)}") from None
    if not callable(names.get("kernel")):
        raise ValueError(f"{path} has no function called `kernel`")
    return names["kernel"]
