"""Whether two values of an output are the same, but for the order in which floats were added."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from attrs import frozen

from .report import Difference

# The gap between 1 and the next number, and the default relative tolerance.
_FLOATS = {
    "bfloat16": (2.0**-7, 4e-2),
    "float16": (2.0**-10, 5e-3),
    "float32": (2.0**-23, 1e-4),
    "complex64": (2.0**-23, 1e-4),
    "float64": (2.0**-52, 1e-11),
    "complex128": (2.0**-52, 1e-11),
}
_ROUNDINGS_IN_A_SUM = 8
NOTHING = "nothing"


@frozen
class Tolerance:
    """`rtol` and `atol` are the user's, if given. The defaults are no smaller than `least`."""

    rtol: float | None = None
    atol: float | None = None
    least: float = 0.0

    def __attrs_post_init__(self) -> None:
        for name, value in (("rtol", self.rtol), ("atol", self.atol)):
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) < math.inf):
                raise ValueError(f"{name} must be a number that is not negative, not {value!r}")


class Judge:
    """Compares the outputs of one call, whose `inputs` say how large the terms of its sums may be."""

    def __init__(self, tolerance: Tolerance, inputs: Iterable[np.ndarray]) -> None:
        self._tolerance = tolerance
        floats = [each for each in inputs if each.dtype.name in _FLOATS]
        self._terms = [(each.size, _typical(_wide(each))) for each in floats]
        self._coarsest = max((each.dtype.name for each in floats), key=_FLOATS.__getitem__, default="float32")

    def first_difference(self, name: str, value: Any, expected: Any, is_reference: bool) -> Difference | None:
        """None stands for an output that a run did not give."""
        ours, theirs = np.asarray(value), np.asarray(expected)
        if is_reference and ours.size == theirs.size:
            theirs = theirs.reshape(ours.shape)
        if value is None or expected is None or ours.shape != theirs.shape:
            return Difference(name, (), _outline(value), _outline(expected), 1, 1, 0.0, is_reference)
        if ours.dtype == theirs.dtype and ours.tobytes() == theirs.tobytes():
            return None
        # A Python float says nothing of the precision in which it was worked out.
        differs, allowed = self._compare(ours, theirs, self._coarsest if type(value) is float else ours.dtype.name)
        if not differs.any():
            return None
        index = tuple(map(int, np.unravel_index(differs.argmax(), differs.shape)))
        values = _plain(ours[index]), _plain(theirs[index])
        return Difference(name, index, *values, int(differs.sum()), ours.size, float(allowed[index]), is_reference)

    def _compare(self, ours: np.ndarray, theirs: np.ndarray, type_name: str) -> tuple[np.ndarray, np.ndarray]:
        """Which elements differ, and by how much each may."""
        exact = np.zeros(ours.shape)
        if ours.dtype.names != theirs.dtype.names or (ours.dtype.kind in "SU") != (theirs.dtype.kind in "SU"):
            return np.ones(ours.shape, bool), exact
        if ours.dtype.names:
            fields = [self._compare(ours[name], theirs[name], ours[name].dtype.name)[0] for name in ours.dtype.names]
            return np.asarray(np.any([each.reshape(*ours.shape, -1).any(axis=-1) for each in fields], axis=0)), exact
        if type_name not in _FLOATS:
            return np.asarray(ours != theirs), exact
        with np.errstate(all="ignore"):
            ours, theirs = _wide(ours), _wide(theirs.astype(ours.dtype))
            allowed = np.asarray(np.where(np.isfinite(theirs), self._allowed(theirs, type_name), 0))
            same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs)) | (abs(ours - theirs) <= allowed)
        return np.asarray(~same), allowed

    def _allowed(self, expected: np.ndarray, type_name: str) -> np.ndarray:
        tolerance, (epsilon, usual) = self._tolerance, _FLOATS[type_name]
        rtol = max(usual, tolerance.least) if tolerance.rtol is None else tolerance.rtol
        atol = tolerance.atol
        if atol is None:
            # An element may be small because large terms cancelled, and then it has the error of a large one.
            sums = [math.sqrt(size / expected.size) * typical for size, typical in self._terms if size > expected.size]
            cancelled = _ROUNDINGS_IN_A_SUM * epsilon * max(sums, default=0) * min(1, rtol / usual)
            atol = max(rtol * _typical(expected) + cancelled, tolerance.least)
        return atol + rtol * abs(expected)


def _wide(array: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def _typical(values: np.ndarray) -> float:
    """The median size, which a few huge elements do not sway."""
    sizes = np.abs(values).ravel()
    sizes = sizes[np.isfinite(sizes)]
    return float(np.quantile(sizes, 0.5, method="lower")) if sizes.size else 0.0


def _plain(element: Any) -> Any:
    """A Python value that prints as the element does."""
    if isinstance(element, np.generic) and element.dtype.name in ("float16", "bfloat16", "float32"):
        return float(str(element))
    return element.item() if isinstance(element, np.generic) and not element.dtype.names else str(element)


def _outline(value: Any) -> str:
    return NOTHING if value is None else f"of shape {np.shape(value)}" if np.ndim(value) else str(value)
