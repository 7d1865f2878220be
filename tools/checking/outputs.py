"""Which outputs count, and how each rerun's compare with the reference and with the baseline's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...emulator.text import did_you_mean
from .compare import Judge, Tolerance
from .matrix import is_scratch
from .report import Difference
from .rerun import Rerun
from .values import RESULT, is_within, results_in, root_of


def references_in(expect: Any) -> dict[str, Any]:
    """`expect` maps names to values, or is the expected result."""
    named = dict(expect) if isinstance(expect, Mapping) else {} if expect is None else {RESULT: expect}
    for name, value in named.items():
        if not isinstance(name, str) or value is None:
            raise ValueError(f"expect must map the names of outputs to their values, not {name!r} to {value!r}")
    return named


def require_known(option: str, names: Any, known: list[str]) -> None:
    for name in names:
        if root_of(name) != RESULT and not any(is_within(each, name) for each in known):
            choices = [*dict.fromkeys(map(root_of, known)), RESULT]
            hint = did_you_mean(name, choices) or f"; there are {', '.join(choices)}"
            raise ValueError(f"{option} names `{name}`, which is no array argument{hint}")


class Outputs:
    """`inputs` are the operands as they were before any run. `notes` says what was left out unasked."""

    def __init__(
        self,
        inputs: dict[str, np.ndarray],
        reruns: list[Rerun],
        references: dict[str, Any],
        tolerance: Tolerance,
        skip: tuple[str, ...],
        compare: tuple[str, ...],
    ) -> None:
        self._inputs, self._judge = inputs, Judge(tolerance, inputs.values())
        self.notes: list[str] = []
        given = list(dict.fromkeys(name for each in reruns for name in each.outputs))
        self._references = _matched(references, inputs, given)
        self._skip, self._wanted = skip, (*compare, *references)
        self._names = []
        for name in given:
            if name in self._references or self._is_named(name, skip):
                continue
            if self.is_left_out(name):
                self.notes.append(f"`{name}` is taken for scratch by its name, and is not compared")
            elif not self._is_named(name, self._wanted) and self._describes_machine(name, reruns):
                self.notes.append(f"`{name}` differs only where it holds vl or VLEN, and is not compared")
            else:
                self._names.append(name)
        if reruns and not given and not references:
            self.notes.append("no array changed and nothing was returned, so there was no output to compare")

    def is_left_out(self, name: str) -> bool:
        return self._is_named(name, self._skip) or (is_scratch(name) and not self._is_named(name, self._wanted))

    def against_reference(self, rerun: Rerun) -> list[Difference]:
        pairs = self._references.items()
        found = (self._judge.first_difference(name, self._value(rerun, name), value, True) for name, value in pairs)
        return [each for each in found if each]

    def against(self, baseline: Rerun, rerun: Rerun) -> list[Difference]:
        values = [(name, self._value(rerun, name), self._value(baseline, name)) for name in self._names]
        given = [each for each in values if each[1] is not None or each[2] is not None]
        return [each for each in (self._judge.first_difference(*each, False) for each in given) if each]

    def flat_index(self, rerun: Rerun, difference: Difference) -> int:
        shape = np.shape(self._value(rerun, difference.name))
        return int(np.ravel_multi_index(difference.index, shape)) if difference.index else 0

    def _value(self, rerun: Rerun, name: str) -> Any:
        return rerun.outputs.get(name, self._inputs.get(name))

    @staticmethod
    def _is_named(name: str, names: tuple[str, ...]) -> bool:
        return any(is_within(name, each) for each in names)

    def _describes_machine(self, name: str, reruns: list[Rerun]) -> bool:
        """Whether the output varies, but only in integers that no vector computed and that are each machine's own."""
        values = [np.asarray(self._value(each, name)) for each in reruns]
        if any(value.dtype.kind not in "iu" or value.shape != values[0].shape for value in values):
            return False
        if any(name in each.vector_stored for each in reruns):
            return False
        # A kernel that leaves input unread may be giving vl only because it stopped after one strip.
        if any(gap.kind == "never read" for each in reruns for gap in each.gaps):
            return False
        varies = np.zeros(values[0].shape, bool)
        for value in values:
            varies |= value != values[0]
        pairs = zip(values, reruns, strict=True)
        return bool(varies.any()) and all(set(value[varies].tolist()) <= each.figures for value, each in pairs)


def _matched(references: dict[str, Any], inputs: dict[str, np.ndarray], given: list[str]) -> dict[str, Any]:
    """A reference for a tuple or a table is one for each of its parts."""
    matched = {}
    for name, value in references.items():
        if name in inputs or name in given:
            matched[name] = np.asarray(value)
            if name in inputs and matched[name].size != inputs[name].size:
                raise ValueError(
                    f"expect has {matched[name].size} elements for `{name}`, which has {inputs[name].size}"
                )
        else:
            parts = list(value) if isinstance(value, np.ndarray) and f"{name}[0]" in [*given, *inputs] else value
            matched |= {name + part.removeprefix(RESULT): each for part, each in results_in(parts).items()}
    return matched
