"""The plain records in which the journal is written and read."""

from typing import Any, Literal, NamedTuple

import numpy as np

from ..dtypes import dtype_named
from .areas import Area, element_bits


class Space(NamedTuple):
    """`block` owns it, or is None for global memory. `address` is where compiled code sees its first byte."""

    number: int
    name: str
    size: int
    block: int | None
    address: int | None


class Label(NamedTuple):
    """A name for `size` bytes of a space. `dtype` is "" where no type is known.

    `kind` is "array" for a buffer in global memory, which may have a `shape`, or a word of the instruction set's.
    """

    name: str
    space: int
    start: int
    size: int
    dtype: str
    kind: str = ""
    shape: tuple[int, ...] = ()


class Contents(NamedTuple):
    """Some bytes, and for each whether it is undefined."""

    data: np.ndarray
    undefined: np.ndarray

    def lanes(self, dtype: str) -> tuple[np.ndarray, np.ndarray]:
        """The whole elements of this type, and for each whether it is undefined. "bit" gives booleans."""
        bits = element_bits(dtype)
        if bits == 1:
            return np.unpackbits(self.data, bitorder="little").view(bool), np.repeat(self.undefined, 8)
        if bits == 4:
            nibbles = np.stack([self.data << 4, self.data], axis=-1).view(np.int8) >> 4
            return nibbles.ravel(), np.repeat(self.undefined, 2)
        whole = self.data.size - self.data.size % (bits // 8)
        undefined = np.asarray(self.undefined[:whole].reshape(-1, bits // 8).any(axis=1))
        return self.data[:whole].view(dtype_named(dtype or "uint8")), undefined


class Recipe(NamedTuple):
    """How to compute a write again: `replayer.result(arguments, [the bytes of each input])` gives it as an array.

    `replayer` names a module among the entry points of the group "lanescope.replayers". `arguments` is nested tuples
    of numbers, strings and None. It may come from a file, so the replayer must not trust it.
    """

    replayer: str
    arguments: Any
    inputs: tuple[Area, ...]


class Access(NamedTuple):
    """An operand or a destination: an `area` of memory or registers, or else the `value` that an event made.

    Element k of the area is lane k, or lane `lanes[k]` if that is given. Lanes are counted in row-major order.
    """

    role: str
    dtype: str
    area: Area | None = None
    value: int | None = None
    lanes: np.ndarray | None = None


class Source(NamedTuple):
    """Lane `lane` of the operand `role`: of the `value` that an event made, or else the bytes of `area`.

    `kept` says that the instruction left the lane undisturbed, and `steers` that it chose among values, as a mask does.
    """

    role: str
    lane: int
    dtype: str
    value: int | None
    area: Area | None
    kept: bool = False
    steers: bool = False


class Footprint(NamedTuple):
    """Block b of repeat r of an operand is `block_bytes` from byte `start + r * repeat_stride + b * block_stride`."""

    role: str
    space: int
    start: int
    repeats: int
    repeat_stride: int
    blocks: int
    block_stride: int
    block_bytes: int


class Writer(NamedTuple):
    """What wrote some bytes. They show from `position` on.

    instruction: event `event`, which is `position - 1`.
    scalar: a store such as `p[i] = v` at the line `site`, just before event `event`, which is `position`.
    outside: something that the machine did not see, such as NumPy. It was noticed at `position`.
    spoiled: the machine made them undefined, just before event `event`.
    """

    kind: Literal["instruction", "scalar", "outside", "spoiled"]
    event: int
    position: int
    site: int
    area: Area


class Value(NamedTuple):
    """A local that holds the vector which event `event` made."""

    event: int
    type: str


class Place(NamedTuple):
    """A local that points at byte `offset` of a space, and may reach up to byte `end`. `name` is its buffer's."""

    space: int
    offset: int
    end: int
    dtype: str
    name: str


class Record(NamedTuple):
    """A local that is an object or a dictionary, with its first attributes or items."""

    type: str
    fields: dict[str, Any]


class Text(NamedTuple):
    """A local of which only a description is kept."""

    text: str


class Rest(NamedTuple):
    """Ends a list or a record that was cut short, and stands for the `size` items that were left out."""

    size: int


Local = int | float | str | None | np.generic | Value | Place | Record | Text | Rest | list[Any]


class Frame(NamedTuple):
    """A function of the user's, and the line that it has reached."""

    function: str
    file: str
    line: int
    source: str
    locals: dict[str, Local]


class Stop(NamedTuple):
    """How a run ended, and in which block. `message` is the last finding's headline, or the exception."""

    kind: Literal["finished", "fault", "step-limit", "exception", "interrupt"]
    message: str = ""
    block: int = 0


class Columns(NamedTuple):
    """One number for each event. `operation` and `site` index `Replay.operations` and `Replay.sites`.

    `depth` is the number of frames. Events with the same `stack` have the same functions at the same lines.
    """

    operation: np.ndarray
    site: np.ndarray
    core: np.ndarray
    block: np.ndarray
    start: np.ndarray
    end: np.ndarray
    stack: np.ndarray
    depth: np.ndarray
