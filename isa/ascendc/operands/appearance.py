"""How a tensor looks in pdb, in Jupyter and among the locals of a recording. Looking is not an access."""

import numpy as np

from ....emulator.core import running_core
from ....emulator.journal import Journal, Place, Text
from ....emulator.memory import Buffer
from ....emulator.notebook import lanes_html
from ..core.storage import Tensor, element_bits, type_name
from ..undefined.data import notes_on
from ..undefined.shadow import Shadow

__all__ = []

_ELEMENTS_IN_TEXT = 8


class Appearance(Tensor):
    __slots__ = ()

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        """A copy of the elements as they are now. int4 shows as its packed bytes."""
        return np.array(self._elements(), dtype)

    def __repr__(self) -> str:
        """`?` stands for an undefined element."""
        if self._home is None:
            return self._title()
        elements = self._elements()
        first = elements[:_ELEMENTS_IN_TEXT]
        shown = ["?" if unknown else str(each) for each, unknown in zip(first, self._undefined(first), strict=True)]
        return f"{self._title()[:-1]}: [{', '.join(shown + ['...'] * (elements.size > first.size))}]>"

    def _repr_html_(self) -> str:
        elements = self._elements()
        return lanes_html(self._title()[1:-1], elements, notes=notes_on(self._undefined(elements)))

    def _recorded_as(self, journal: Journal) -> Place | Text:
        home, dtype = self._home, type_name(self.dtype)
        if isinstance(home, Buffer):
            end = home.bytes.size if self._end is None else min(self._end, home.bytes.size)
            return Place(journal.space_of(home), home.start + self._offset, home.start + end, dtype, home.name)
        if home is None or home.state.core.journal is not journal:
            return Text(self._title())
        return Place(home.state.recorder.display.ub, self._offset, self._end or 0, dtype, home.name)

    def _title(self) -> str:
        kind = type(self).__name__
        if self._home is None:
            return f"<{kind} of {self.dtype} with no memory>"
        count = self._elements().nbytes * 8 // element_bits(self.dtype)
        return f"<{kind} of {count} x {self.dtype} at byte {self._offset}, in `{self._home.name}`>"

    def _elements(self) -> np.ndarray:
        shown = self.dtype if element_bits(self.dtype) >= 8 else np.dtype(np.uint8)
        if self._home is None or self._offset < 0:
            return np.empty(0, shown)
        data = self._home.bytes[self._offset : self._end]
        return data[: data.size - data.size % shown.itemsize].view(shown)

    def _undefined(self, elements: np.ndarray) -> np.ndarray:
        """For each of the first elements."""
        home, core, addresses = self._home, running_core(), self._offset + np.arange(elements.nbytes)
        undefined = np.zeros(addresses.size, bool)
        if not isinstance(home, Buffer | None):
            undefined = home.state.part(Shadow).is_undefined(addresses)
        elif home is not None and core is not None:
            for marked in core.launch.marks.read(home, addresses, core).values():
                undefined |= marked
        return undefined.reshape(-1, elements.itemsize).max(axis=1)
