"""A call run again with trails on its data, which tell where each byte of its results came from."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.registers import Register
from ..core.storage import Region
from ..undefined.data import Data
from ..undefined.trails import Trail
from .recipes import Recipe
from .rerun import Rerun, bytes_of


class Found(NamedTuple):
    """Bytes of one input, counted through its pieces, or one `bit` of each. They only chose if it `steers`."""

    input: int
    offsets: np.ndarray
    steers: bool
    bit: int | None


class _Write(NamedTuple):
    """Its bytes have the numbers from `first` to before `end`."""

    first: int
    end: int
    trails: tuple[Trail, ...]


class Tracer(Rerun):
    """The bytes of the inputs are numbered from 1, and those that are written after them.

    A trail leads from a written byte to fetched ones. Each of those is an input's, or was written earlier in the call.
    """

    def __init__(self, recipe: Recipe, inputs: Sequence[np.ndarray]) -> None:
        super().__init__(recipe, inputs)
        self._input_starts = np.cumsum([1, *(each.size for each in inputs)])
        self._next_written = int(self._input_starts[-1])
        self._steps: list[_Write] = []
        self._origins_of_fetches = [np.zeros(1, np.int64)]
        self._next_fetched = 1
        self.roles: list[str] = []
        self._last_fetched: dict[str, Data] = {}
        self._in_buffer: dict[str | None, np.ndarray] = {}
        self._numbers: list[np.ndarray] = []
        self.run()
        for data in self.kept.values():
            if data is not None:
                self.written.append(bytes_of(data.values))
                self._numbers.append(self._numbered(data))
        self._origins = np.concatenate(self._origins_of_fetches)
        followed = {trail.role for step in self._steps for trail in step.trails}
        self._unfollowed = [number for number, role in enumerate(self.roles) if role not in followed]

    def sources(self, write: int, first: int, end: int) -> list[Found]:
        """Of some bytes of one of `written`, which here ends with the registers."""
        wanted = defaultdict[tuple[bool, int | None], set[int]](set)  # By whether they steer, and by bit.
        wanted[False, None].update(self._numbers[write][first:end].tolist())
        for step in reversed(self._steps):
            for (steers, _), numbers in list(wanted.items()):
                if own := [each for each in numbers if step.first <= each < step.end]:
                    numbers.difference_update(own)
                    for trail in step.trails:
                        reached = self._origins[trail.leads_from(np.array(own) - step.first)]
                        wanted[steers or trail.steers, trail.bit].update(reached.tolist())
        found = [each for how, numbers in wanted.items() if numbers for each in self._among_inputs(numbers, *how)]
        # An operand that no trail leads to has had its effect in some other way, as a list of addresses does.
        return found + [Found(each, np.arange(self._inputs[each].size), True, None) for each in self._unfollowed]

    def fetch(self, region: Region) -> Data:
        values = super().fetch(region).values
        if not values.size:
            return Data(values)
        if self._buffer is None:
            data = self._from_input(region.name, values)
        else:
            written = self._numbers_in_buffer(None)[region.addresses()]
            given = self._numbers_in_buffer(region.name)[region.addresses()]
            data = self._with_trail(region.name, values, np.where(written > 0, written, given))
        self._last_fetched[region.name] = data
        return self._steered(data, region)

    def write(self, region: Region, written: np.ndarray | Data) -> None:
        if region.nbytes:
            numbers = self._numbered(self._steered(written if isinstance(written, Data) else Data(written), region))
            if self._buffer is None:
                self._numbers.append(numbers)
            else:
                np.put(self._numbers_in_buffer(None), region.addresses(), numbers)
        super().write(region, written)

    def leave(self, region: Region, raw: np.ndarray) -> None:
        if self._buffer is not None:
            self._numbers.append(self._numbers_in_buffer(None)[region.addresses()])
        super().leave(region, raw)

    def recall(self, register: Register) -> Data | None:
        data = super().recall(register)
        return data if data is None or register.name in self.kept else self._from_input(register.name, data.values)

    def _from_input(self, role: str, values: np.ndarray) -> Data:
        self.roles.append(role)
        return self._with_trail(role, values, self._input_starts[len(self.roles) - 1] + np.arange(values.nbytes))

    def _with_trail(self, role: str, values: np.ndarray, origins: np.ndarray) -> Data:
        first, self._next_fetched = self._next_fetched, self._next_fetched + origins.size
        self._origins_of_fetches.append(origins)
        return Data(values, None, (Trail.fresh(role, first, values),))

    def _numbered(self, data: Data) -> np.ndarray:
        first, self._next_written = self._next_written, self._next_written + data.values.nbytes
        trails = tuple(each._replace(items=np.ascontiguousarray(each.items)) for each in data.trails)
        self._steps.append(_Write(first, self._next_written, trails))
        return np.arange(first, self._next_written)

    def _steered(self, data: Data, region: Region) -> Data:
        if region.listed_in is None:
            return data
        table = self._last_fetched[region.listed_in.name].reshape(-1, 1)
        return data.reshape(table.values.size, -1).following(table, steers=True).reshape(-1)

    def _numbers_in_buffer(self, role: str | None) -> np.ndarray:
        """For each address, the number of an operand's byte or else of the last that was written there; or 0."""
        assert self._buffer is not None
        if role not in self._in_buffer:
            numbers = self._in_buffer[role] = np.zeros(self._buffer.size, np.int64)
            for region, start in zip(self._regions_read, self._input_starts, strict=False):
                if region is not None and region.name == role:
                    numbers[region.addresses()] = start + np.arange(region.nbytes)
        return self._in_buffer[role]

    def _among_inputs(self, numbers: set[int], steers: bool, bit: int | None) -> list[Found]:
        ordered = np.array(sorted(numbers - {0}), np.int64)
        parts = enumerate(np.split(ordered, ordered.searchsorted(self._input_starts[1:-1])))
        return [Found(n, part - self._input_starts[n], steers, bit) for n, part in parts if part.size]
