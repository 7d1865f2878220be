"""Vector values, as Python kernels hold them."""

from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ...emulator.core import fail
from .types import VectorType

if TYPE_CHECKING:
    from .undefined import Undefined


class Vector:
    """An immutable vector, mask or tuple of vectors. `np.asarray(value)` shows all its lanes."""

    __slots__ = ("_event", "_lanes", "_run", "_type", "_undefined")
    __array_ufunc__ = None  # Otherwise `np.float32(2) * value` would quietly compute outside the machine.

    def __init__(
        self, type: VectorType, lanes: np.ndarray, undefined: "Undefined | None", event: int, run: object
    ) -> None:
        self._type = type
        self._lanes = lanes
        self._undefined = undefined
        self._event = event
        self._run = run

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._lanes, dtype)

    def __repr__(self) -> str:
        return f"<{self._type.c_name} %{self._event} {self._lanes}>"

    def _refuse_operator(self, *_: Any) -> NoReturn:
        help = "compute with intrinsics, such as rvv.vadd or rvv.vfirst; look at the lanes with np.asarray(value)"
        fail("bad-argument", f"Python's operators, indexing and `if` do not apply to a {self._type.c_name}", help)

    __bool__ = __getitem__ = __neg__ = __invert__ = _refuse_operator
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse_operator
    __add__ = __sub__ = __mul__ = __truediv__ = __and__ = __or__ = __xor__ = _refuse_operator
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _refuse_operator
    __hash__ = object.__hash__
