"""`lanescope learn`: short lessons. Every picture and every answer in them comes from running a kernel."""

from importlib import import_module

from ...emulator.text import did_you_mean
from .lesson import Lesson

NAMES = (
    "strips",
    "lmul",
    "policies",
    "addressing",
    "reductions",
    "buffer",
    "repeats",
    "masks",
    "queues",
    "both",
    "assembly",
)


def name_of(choice: str) -> str:
    """A lesson is chosen by its name or its number."""
    known = {name: name for name in NAMES} | {str(number): name for number, name in enumerate(NAMES, 1)}
    if choice.lower() not in known:
        hint = did_you_mean(choice.lower(), NAMES) or "; `lanescope learn` lists them"
        raise ValueError(f"there is no lesson {choice}{hint}")
    return known[choice.lower()]


def lesson_named(name: str) -> Lesson:
    return import_module(f".lessons.{name}", __name__).LESSON
