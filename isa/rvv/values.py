"""Vector values, as Python kernels hold them."""

from typing import Any, NoReturn

import numpy as np

from ...emulator.core import fail, running_core
from ...emulator.events import ACTIVE, MASKED, TAIL
from ...emulator.journal import Journal, Text, Value
from ...emulator.notebook import lanes_html
from ...emulator.text import lanes_text
from .recording import lane_notes
from .types import VectorType
from .undefined import MaskedOff, Tail, Undefined


class Vector:
    """An immutable vector, mask or tuple of vectors. `np.asarray(value)` shows all its lanes."""

    __slots__ = ("_event", "_lanes", "_run", "_type", "_undefined", "_value")
    __array_ufunc__ = None  # Otherwise `np.float32(2) * value` would quietly compute outside the machine.

    def __init__(
        self, type: VectorType, lanes: np.ndarray, undefined: Undefined | None, event: int, run: object
    ) -> None:
        self._type = type
        self._lanes = lanes
        self._undefined = undefined
        self._event = event
        self._value = event  # The event that filled its registers, which for a view such as vreinterpret is earlier.
        self._run = run

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._lanes, dtype)

    def __repr__(self) -> str:
        return f"<{self._type.c_name} %{self._event} {lanes_text(self._lanes, *self._letters())}>"

    def _repr_html_(self) -> str:
        return lanes_html(f"{self._type.c_name} %{self._event}", self._lanes, *self._letters())

    def _letters(self) -> tuple[str, str]:
        """The states and notes of the lanes. A value knows of its tail and mask only what they left undefined."""
        undefined, count = self._undefined, self._lanes.shape[-1]
        if type(undefined) is Tail:
            states = ACTIVE * undefined.first
        elif type(undefined) is MaskedOff:
            states = "".join(np.where(undefined.mask[: undefined.vl], ACTIVE, MASKED))
        else:
            states = ACTIVE * count
        return states.ljust(count, TAIL), lane_notes(self._lanes, undefined.planes(self._lanes) if undefined else {})

    def _recorded_as(self, _: Journal) -> Value | Text:
        core = running_core()
        if self._run is not getattr(core and core.state, "token", None):
            return Text(f"<{self._type.c_name} of another run>")
        return Value(self._event, self._type.c_name)

    def _refuse_operator(self, *_: Any) -> NoReturn:
        help = "compute with intrinsics, such as rvv.vadd or rvv.vfirst; look at the lanes with np.asarray(value)"
        fail("bad-argument", f"Python's operators, indexing and `if` do not apply to a {self._type.c_name}", help)

    def _differs(self, other: Any) -> bool:
        """pdb's `display` compares a value with the last one, and must not end the run by it."""
        core = running_core()
        return self is not other if core and core.is_being_inspected() else self._refuse_operator()

    __ne__ = _differs  # pyright: ignore[reportAssignmentType]
    __bool__ = __getitem__ = __neg__ = __invert__ = _refuse_operator
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse_operator
    __add__ = __sub__ = __mul__ = __truediv__ = __and__ = __or__ = __xor__ = _refuse_operator
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _refuse_operator
    __hash__ = object.__hash__
