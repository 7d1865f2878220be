"""Printing the list of lessons, a lesson, and the answer to its question."""

import inspect
import sys

from ..terminal import say, say_json, say_table, say_wrapped
from . import NAMES, lesson_named
from .lesson import Code, Question


def show_contents(as_json: bool) -> None:
    rows = [(number, name, lesson_named(name).title) for number, name in enumerate(NAMES, 1)]
    if as_json:
        say_json([dict(zip(("number", "name", "title"), row, strict=True)) for row in rows])
        return
    say_table(("", "lesson", "subject"), rows)
    say("\nStart with `lanescope learn 1`.")


def show_lesson(name: str) -> None:
    lesson, number = lesson_named(name), NAMES.index(name) + 1
    picture = lesson.picture()
    say(f"Lesson {number} of {len(NAMES)}: {lesson.title}", "bold")
    for paragraph in lesson.paragraphs:
        say()
        say_wrapped(paragraph)
    for example in lesson.examples:
        say_code(example)
    print("", *picture, "", sep="\n")

    say("Predict", "bold")
    say_wrapped(lesson.question.text)
    if sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty():
        _ask(lesson.question)
    else:
        say(f"  lanescope learn {name} --answer NUMBER")

    say("\nExercise", "bold")
    say_wrapped(lesson.exercise.task)
    for option, effect in (("start", "writes a file to edit"), ("check", "tests it"), ("solution", "shows one way")):
        say(f"  lanescope learn {name} --{option:10}{effect}")
    if number < len(NAMES):
        say(f"\nNext: lanescope learn {NAMES[number]}", "dim")


def say_code(code: Code) -> None:
    say()
    for line in (code if isinstance(code, str) else inspect.getsource(code)).splitlines():
        say(f"  {line}".rstrip(), "cyan")


def _ask(question: Question) -> None:
    print("Your answer (Enter skips it): ", end="", flush=True)
    if reply := sys.stdin.readline().strip():
        judge_answer(question, reply)


def judge_answer(question: Question, reply: str) -> bool:
    answer = question.answer()
    is_right = reply.strip() == str(answer)
    verdict = f"Right: the run gives {answer}." if is_right else f"Not {reply}: the run gives {answer}."
    say_wrapped(f"{verdict} {question.reason}", "green" if is_right else "yellow")
    return is_right
