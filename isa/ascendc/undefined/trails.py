"""Which fetched bytes each byte of some data was made from. Only a call that is run again for `why` has trails.

The bytes that a call fetches are numbered from 1. A trail gives each byte a span of those numbers, or (0, 0) for none.
Like marks, the spans of one element make one opaque item, so whatever rearranges the values can rearrange them too.
"""

from typing import NamedTuple

import numpy as np

NUMBER = np.dtype(np.uint32)
_SPAN_BYTES = 2 * NUMBER.itemsize


class Trail(NamedTuple):
    """Leads back to the operand `role`, which `steers` if it only chose among values.

    If `among` is given, only the numbers that it is true for count. If `bit` is, only that bit of each byte does.
    """

    items: np.ndarray
    role: str
    steers: bool = False
    among: np.ndarray | None = None
    bit: int | None = None

    @classmethod
    def fresh(cls, role: str, first: int, values: np.ndarray) -> "Trail":
        """Each byte of `values` comes from itself, and the first has the number `first`."""
        starts = np.arange(first, first + values.nbytes, dtype=NUMBER)
        return cls(_as_items(np.stack([starts, starts + 1], axis=1), values), role)

    def spans(self) -> np.ndarray:
        """The items with two more axes: the bytes of an element, and the start and end of a span."""
        numbers = np.ascontiguousarray(self.items).reshape(-1).view(NUMBER)
        return numbers.reshape(*self.items.shape, self.items.itemsize // _SPAN_BYTES, 2)

    def leads_from(self, offsets: np.ndarray) -> np.ndarray:
        """The numbers of the fetched bytes that these bytes of the data were made from."""
        spans = {*map(tuple, self.spans().reshape(-1, 2)[offsets].tolist())}
        numbers = np.concatenate([np.arange(start, end) for start, end in spans])
        return numbers if self.among is None else numbers[self.among[numbers]]

    def into_bits(self) -> list["Trail"]:
        """For the bits of these bytes as booleans, lowest first."""
        rows = np.zeros((8, self.items.size, 8), self.items.dtype)
        rows[np.arange(8), :, np.arange(8)] = self.items.reshape(-1)
        return [self._replace(items=row.reshape(-1), bit=bit) for bit, row in enumerate(rows)]

    def retyped(self, values: np.ndarray) -> "Trail":
        """For the same bytes, seen as `values`."""
        return self._replace(items=_as_items(self.spans(), values))

    def into_lanes(self, values: np.ndarray, steers: bool) -> "Trail":
        """For `values`, each of which is worked out from the whole element that broadcasts to it."""
        return self._merged(self.spans(), values)._replace(steers=self.steers or steers)

    def into_rows(self, values: np.ndarray) -> "Trail":
        """For `values`, each of which is worked out from a whole row."""
        spans = self.spans()
        return self._merged(spans.reshape(*values.shape, spans.shape[-3] * spans.shape[-2], 2), values)

    def _merged(self, groups: np.ndarray, values: np.ndarray) -> "Trail":
        """Each group of spans becomes one. What lay in the gaps between them is left out by `among`."""
        if not groups.size:
            return self._replace(items=no_items(values))
        whole, among = groups, self.among
        if groups.shape[-2] > 1:
            starts, ends = groups[..., 0], groups[..., 1]
            end = ends.max(axis=-1, keepdims=True)
            whole = np.stack([np.where(starts > 0, starts, end).min(axis=-1, keepdims=True), end], axis=-1)
            opened, closed = (np.bincount(each.ravel(), minlength=int(end.max()) + 1) for each in (starts, ends))
            covered = np.cumsum(opened - closed) > 0
            among = covered if among is None else covered & among[: covered.size]
        spans = np.broadcast_to(whole, (*values.shape, values.itemsize, 2))
        return self._replace(items=_as_items(spans, values), among=among)


def no_items(values: np.ndarray) -> np.ndarray:
    """Those of a trail that none of `values` lies on."""
    return np.zeros(values.shape, f"V{_SPAN_BYTES * values.itemsize}")


def _as_items(spans: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(spans).reshape(-1).view(f"V{_SPAN_BYTES * values.itemsize}").reshape(values.shape)
