"""Some thousands of events in columns, and the small form in which memory holds them."""

import marshal
import struct
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    from .trace import Recording

Turn = tuple[int, int, int]  # Core, block, and how many events of theirs follow one another.


class Batch(NamedTuple):
    """`numbers` has five arrays: each row's operation, site, start, end and account, the tables' by index.

    A row is one event, unless its operation is negative: `~n` stands for all the events of stretch n.
    """

    turns: Sequence[Turn]
    numbers: np.ndarray
    scopes: Sequence[str] = ()
    details: Sequence[tuple[Any, ...]] = ()


class Stored(Protocol):
    @property
    def nbytes(self) -> int:
        """The memory that it takes."""
        ...

    def open(self, recording: "Recording", index: int, is_whole: bool) -> Batch:
        """Unless `is_whole`, the scopes and details may be left out."""
        ...


class Packed(NamedTuple):
    """marshal is the quickest packer of plain tuples. These bytes never come from a file."""

    outline: bytes
    words: bytes

    @classmethod
    def of(cls, batch: Batch) -> "Packed":
        numbers = as_differences(batch.numbers)
        numbers = numbers.astype(np.min_scalar_type(min(numbers.min(), ~numbers.max())))
        parts: Any = (batch.turns, numbers.dtype.char, numbers.tobytes()), (batch.scopes, batch.details)
        return cls(*(zlib.compress(marshal.dumps(each), 1) for each in parts))

    @property
    def nbytes(self) -> int:
        return 200 + len(self.outline) + len(self.words)

    def open(self, recording: "Recording", index: int, is_whole: bool) -> Batch:
        turns, dtype, data = marshal.loads(zlib.decompress(self.outline))
        numbers = from_differences(np.frombuffer(data, dtype).reshape(5, -1))
        return Batch(turns, numbers, *(marshal.loads(zlib.decompress(self.words)) if is_whole else ()))


def table_of(*columns: Sequence[int]) -> np.ndarray:
    """As `np.array(columns)`, in a third of the time."""
    pack = struct.Struct(f"{len(columns[0])}q").pack
    return np.frombuffer(b"".join([pack(*each) for each in columns]), np.int64).reshape(len(columns), -1)


def as_differences(numbers: np.ndarray) -> np.ndarray:
    """Each start from the start before, and each end from its own start: a loop's passes then compress to little."""
    differences = numbers.copy()
    differences[2, 1:] -= numbers[2, :-1]
    differences[3] -= numbers[2]
    return differences


def from_differences(differences: np.ndarray) -> np.ndarray:
    numbers = differences.astype(np.int64)
    numbers[2] = numbers[2].cumsum()
    numbers[3] += numbers[2]
    return numbers
