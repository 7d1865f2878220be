"""How marks pass from sources to a result that is worked out from them. Where two origins meet, one is kept."""

from collections.abc import Callable
from functools import reduce
from itertools import product

import numpy as np

from .data import ALL_BITS, MARK, Data

Compute = Callable[..., np.ndarray]
# Takes the arithmetic and its sources.
Flow = Callable[..., Data]


def any_of(*marks: np.ndarray | None) -> np.ndarray | None:
    """A mark wherever one of these has one. They broadcast."""
    present = [each for each in marks if each is not None]
    return reduce(np.maximum, present) if present else None


def row_marks(rows: Data) -> np.ndarray | None:
    """A mark for each row that has an undefined bit: what a sum or a maximum of it gets."""
    marks = rows.lane_marks()
    return None if marks is None else marks.max(axis=-1, initial=0)


def spoiled(data: Data, marks: np.ndarray | None) -> Data:
    """`data`, wholly undefined in the elements that `marks` has a mark for."""
    if marks is None:
        return data
    whole = np.asarray(marks)[..., None]
    return Data.by_byte(data.values, np.where(whole != 0, whole, data.byte_marks()))


def lane_by_lane(compute: Compute, *sources: Data) -> Data:
    """One undefined bit spoils its lane. Even a float times 0 is undefined, since it may be NaN."""
    values = compute(*(source.values for source in sources))
    return Data.by_lane(values, any_of(*(source.lane_marks() for source in sources)))


def as_move(arrange: Compute, source: Data) -> Data:
    return source.moved(arrange)


def as_product(compute: Compute, *sources: Data) -> Data:
    """As `lane_by_lane`, except that an integer times a defined 0 is defined."""
    result = lane_by_lane(compute, *sources)
    if result.marks is None or result.values.dtype.kind not in "iu":
        return result
    with_ones = compute(*(np.where(each.byte_marks().any(axis=-1), 1, each.values) for each in sources))
    return Data.by_byte(result.values, result.byte_marks() * (with_ones != 0)[..., None])


def bit_by_bit(compute: Compute, *sources: Data) -> Data:
    """For logic and shifts: a bit is undefined if it differs as each source's undefined bits are all 0 or all 1."""
    result = lane_by_lane(compute, *sources)
    if result.marks is None:
        return result
    trials = [compute(*chosen).view(np.uint8) for chosen in product(*map(_extremes, sources))]
    bits = reduce(np.bitwise_or, (trial ^ trials[0] for trial in trials))
    return _with_bits(result.values, result.byte_marks().reshape(-1), bits)


def packed(truths: Data) -> Data:
    """Booleans as bits, lowest first."""
    values, marks = np.packbits(truths.values, bitorder="little"), truths.lane_marks()
    if marks is None:
        return Data(values)
    return _with_bits(values, marks.reshape(-1, 8).max(axis=1), np.packbits(marks != 0, bitorder="little"))


def unpacked(data: Data) -> Data:
    """The bits of some bytes as booleans, lowest first."""
    values = np.unpackbits(data.values, bitorder="little").view(bool)
    if data.marks is None:
        return Data(values)
    marks = data.byte_marks().reshape(-1)
    is_undefined = np.unpackbits(marks.astype(np.uint8), bitorder="little")
    return Data.by_byte(values, np.repeat(marks | ALL_BITS, 8) * is_undefined)


def _extremes(source: Data) -> list[np.ndarray]:
    raw, bits = np.ascontiguousarray(source.values).view(np.uint8), source.byte_marks().reshape(-1).astype(np.uint8)
    return [each.view(source.values.dtype) for each in (raw & ~bits, raw | bits)]


def _with_bits(values: np.ndarray, origins: np.ndarray, bits: np.ndarray) -> Data:
    return Data.by_byte(values, (origins & ~ALL_BITS | bits.astype(MARK)) * (bits != 0))
