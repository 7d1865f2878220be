"""The command for the lessons."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Json
from .status import finish, reporting


def learn(
    lesson: Annotated[str | None, Argument(metavar="LESSON", help="A number or a name. If none, list them.")] = None,
    file: Annotated[Path | None, Argument(metavar="FILE", help="The exercise.  [default: exercise_LESSON.py]")] = None,
    answer: Annotated[str | None, Option(metavar="NUMBER", help="Answer the lesson's question.")] = None,
    start: Annotated[bool, Option("--start", help="Write the exercise's file.")] = False,
    check: Annotated[bool, Option("--check", help="Test the exercise's file.")] = False,
    solution: Annotated[bool, Option("--solution", help="Show a solution.")] = False,
    as_json: Json = False,
) -> None:
    """Take short lessons on both machines, with exercises."""
    with reporting():
        from ..learn import command

        chosen = {"--answer": answer is not None, "--start": start, "--check": check, "--solution": solution}
        finish(command.learn(lesson, [name for name in chosen if chosen[name]], answer or "", file, as_json))
