"""How marks and trails pass from sources to a result that is worked out from them. Of two origins, one is kept."""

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


def whole_rows(rows: Data) -> Data:
    """An element to stand for each row, with the marks and the trails that a sum or a maximum of it gets."""
    values, marks = np.zeros(rows.values.shape[:-1], np.uint8), rows.lane_marks()
    result = Data.by_lane(values, None if marks is None else marks.max(axis=-1, initial=0))
    return result._replace(trails=tuple(each.into_rows(values) for each in rows.trails)) if rows.trails else result


def made_from(values: np.ndarray, *sources: Data) -> Data:
    """`values`, each of which was worked out from the elements of `sources` that broadcast to it."""
    if not any(source.trails or source.marks is not None for source in sources):
        return Data(values)
    result = Data.by_lane(values, any_of(*(source.lane_marks() for source in sources)))
    return reduce(Data.following, sources, result)


def steered(data: Data, choices: Data) -> Data:
    """`data`, whose elements were picked by those of `choices`."""
    return spoiled(data, choices.lane_marks()).following(choices, steers=True)


def spoiled(data: Data, marks: np.ndarray | None) -> Data:
    """`data`, wholly undefined in the elements that `marks` has a mark for."""
    if marks is None:
        return data
    whole = np.asarray(marks)[..., None]
    return _with_marks(data, np.where(whole != 0, whole, data.byte_marks()))


def lane_by_lane(compute: Compute, *sources: Data) -> Data:
    """One undefined bit spoils its lane. Even a float times 0 is undefined, since it may be NaN."""
    return made_from(compute(*(source.values for source in sources)), *sources)


def as_move(arrange: Compute, source: Data) -> Data:
    return source.moved(arrange)


def as_product(compute: Compute, *sources: Data) -> Data:
    """As `lane_by_lane`, except that an integer times a defined 0 is defined."""
    result = lane_by_lane(compute, *sources)
    if result.marks is None or result.values.dtype.kind not in "iu":
        return result
    with_ones = compute(*(np.where(each.byte_marks().any(axis=-1), 1, each.values) for each in sources))
    return _with_marks(result, result.byte_marks() * (with_ones != 0)[..., None])


def bit_by_bit(compute: Compute, *sources: Data) -> Data:
    """For logic and shifts: a bit is undefined if it differs as each source's undefined bits are all 0 or all 1."""
    result = lane_by_lane(compute, *sources)
    if result.marks is None:
        return result
    trials = [compute(*chosen).view(np.uint8) for chosen in product(*map(_extremes, sources))]
    bits = reduce(np.bitwise_or, (trial ^ trials[0] for trial in trials))
    return _with_bits(result, result.byte_marks().reshape(-1), bits)


def packed(truths: Data) -> Data:
    """Booleans as bits, lowest first."""
    result, marks = Data(np.packbits(truths.values, bitorder="little")), truths.lane_marks()
    if truths.trails:
        result = result.following(whole_rows(truths.reshape(-1, 8)))
    if marks is None:
        return result
    return _with_bits(result, marks.reshape(-1, 8).max(axis=1), np.packbits(marks != 0, bitorder="little"))


def unpacked(data: Data) -> Data:
    """The bits of some bytes as booleans, lowest first."""
    result = Data(np.unpackbits(data.values, bitorder="little").view(bool))
    if data.trails:
        result = result._replace(trails=tuple(each for trail in data.trails for each in trail.into_bits()))
    if data.marks is None:
        return result
    marks = data.byte_marks().reshape(-1)
    is_undefined = np.unpackbits(marks.astype(np.uint8), bitorder="little")
    return _with_marks(result, np.repeat(marks | ALL_BITS, 8) * is_undefined)


def _extremes(source: Data) -> list[np.ndarray]:
    raw, bits = np.ascontiguousarray(source.values).view(np.uint8), source.byte_marks().reshape(-1).astype(np.uint8)
    return [each.view(source.values.dtype) for each in (raw & ~bits, raw | bits)]


def _with_bits(data: Data, origins: np.ndarray, bits: np.ndarray) -> Data:
    return _with_marks(data, (origins & ~ALL_BITS | bits.astype(MARK)) * (bits != 0))


def _with_marks(data: Data, byte_marks: np.ndarray) -> Data:
    return Data.by_byte(data.values, byte_marks)._replace(trails=data.trails)
