"""What a lesson is made of."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen

from ...emulator import Run

# A Python function, or the text of an assembly file.
Code = Callable[..., Any] | str


@frozen
class Question:
    """`answer` runs the kernel that the question is about."""

    text: str
    answer: Callable[[], int]
    reason: str


@frozen
class Exercise:
    """A kernel to finish. It takes `arguments(n)`, of which the last is its output, for each n of `sizes`.

    `expected` takes the others. `objection` looks at a run of the last size, and says what is amiss with its method.
    `helpers` are functions that the kernel calls.
    """

    task: str
    chip: str
    starter: Code
    solution: Code
    arguments: Callable[[int], tuple[Any, ...]]
    expected: Callable[..., np.ndarray]
    sizes: tuple[int, ...] = (1, 4, 10, 67, 300)
    objection: Callable[[Run], str | None] = lambda _: None
    helpers: tuple[Callable[..., Any], ...] = ()


@frozen
class Lesson:
    """`text` is a title and some paragraphs. `picture` runs the `examples`, and gives lines to print."""

    text: str
    examples: tuple[Code, ...]
    picture: Callable[[], list[str]]
    question: Question
    exercise: Exercise

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].rstrip(".")

    @property
    def paragraphs(self) -> list[str]:
        return self.text.strip().split("\n\n")[1:]
