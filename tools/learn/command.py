"""What each way of calling `lanescope learn` does."""

from pathlib import Path

from ..terminal import say, say_diagnostic
from . import lesson_named, name_of
from .exercise_file import default_path, kernel_text, load_kernel, write_exercise
from .marking import first_fault, trials
from .show import judge_answer, say_code, show_contents, show_lesson


def learn(choice: str | None, actions: list[str], reply: str, file: Path | None, as_json: bool) -> bool:
    """`actions` are the options given. The result is false for a wrong answer or a failed exercise."""
    if len(actions) > 1:
        raise ValueError(f"{' and '.join(actions)} do not go together")
    action = next(iter(actions), None)
    if choice is None:
        if action:
            raise ValueError(f"name a lesson before {action}; `lanescope learn` lists them")
        show_contents(as_json)
        return True
    name = name_of(choice)
    if as_json:
        raise ValueError("--json is for the list of lessons")
    if file and action not in ("--start", "--check"):
        raise ValueError(f"{file} needs --start or --check")
    lesson = lesson_named(name)
    path = file or default_path(name, lesson.exercise)
    match action:
        case "--answer":
            return judge_answer(lesson.question, reply)
        case "--check":
            return _check(name, path)
        case "--start":
            write_exercise(name, lesson.exercise, path)
            say(f"Wrote {path}. Edit its `kernel`, then test it with --check.")
        case "--solution":
            say_code(kernel_text(lesson.exercise.solution))
        case _:
            show_lesson(name)
    return True


def _check(name: str, path: Path) -> bool:
    exercise = lesson_named(name).exercise
    if fault := first_fault(exercise, load_kernel(name, exercise, path)):
        say("Not yet.", "bold yellow")
        say_diagnostic(fault)
    else:
        say(f"Solved: {path} is right in all {len(trials(exercise))} runs, with no finding.", "bold green")
    return fault is None
