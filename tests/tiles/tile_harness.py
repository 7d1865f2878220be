"""Runs a tile expression on arrays, and draws the arrays."""

import math

import ml_dtypes
import numpy as np
from hypothesis import strategies as st
from lanescope.emulator import Machine
from lanescope.isa import tiles

FLOATS = [np.dtype(each) for each in (np.float32, np.float16, ml_dtypes.bfloat16)]
NUMBERS = [*FLOATS, np.dtype(np.int32), np.dtype(np.int16)]
BOOL = np.dtype(bool)
MACHINE = Machine("ascend910b", record="none")
block_counts = st.sampled_from([1, 3, 8])


def evaluate(expression, values, like, tile, blocks=1, machine=MACHINE):
    """`expression` of arrays and numbers, in an array of the type and shape of `like`."""
    out = np.full(like.nbytes, 0x55, np.uint8).view(like.dtype).reshape(like.shape)

    def kernel(result, *operands):
        tiles.SetVecTile(tile)
        pairs = zip(operands, values, strict=True)
        tensors = [tiles.Tensor(x, value.shape) if isinstance(value, np.ndarray) else x for x, value in pairs]
        tiles.Assemble(expression(*tensors), [0] * out.ndim, tiles.Tensor(result, out.shape))

    assert machine.run(kernel, out, *values, blocks=blocks).findings == []
    return out


def assert_identical(actual, expected):
    """Bit for bit, except that any NaN is as good as another."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    with np.errstate(invalid="ignore"):
        actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    np.testing.assert_array_equal(actual, expected)
    np.testing.assert_array_equal(np.signbit(actual) & (actual == 0), np.signbit(expected) & (expected == 0))


def edge_values(dtype):
    if dtype == BOOL:
        return np.array([False, True])
    if dtype.kind == "i":
        most = np.iinfo(dtype).max
        sizes = [n for n in (0, 1, 2, 3, 7, 255, 2**24 - 1, 2**24 + 1, most // 2, most // 2 + 1, most - 1) if n < most]
        return np.array([*sizes, *(-n for n in sizes), most, -most, -most - 1], dtype)
    limits = ml_dtypes.finfo(dtype)
    tiny, normal, most = float(limits.smallest_subnormal), float(limits.smallest_normal), float(limits.max)
    sizes = [0.0, tiny, 3 * tiny, normal - tiny, normal, 0.1, 1, 1.5, 3, 7, 2049, most / 3, most, math.inf]
    return np.array([*sizes, *(-size for size in sizes), math.nan]).astype(dtype)


def any_values(random, dtype, shape):
    """A mixture of random bits, edge values and everyday numbers."""
    if dtype == BOOL:
        return random.random(shape) < 0.5
    bits = np.frombuffer(random.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape)
    kind = random.integers(0, 4, shape)
    others = np.where(kind == 0, random.choice(edge_values(dtype), shape), random.normal(0, 20, shape).astype(dtype))
    return np.where(kind < 2, others, bits)


@st.composite
def shapes(draw):
    outer = draw(st.lists(st.integers(1, 4), max_size=4))
    return (*outer, draw(st.sampled_from([1, 2, 7, 8, 9, 16, 33, 70])))


@st.composite
def broadcasting_shapes(draw, count):
    """`count` shapes that broadcast together."""
    whole, rarely = draw(shapes()), st.sampled_from([False, False, True])
    starts = [draw(st.integers(0, len(whole) - 1)) if draw(rarely) else 0 for _ in range(count)]
    return [tuple(1 if draw(rarely) else length for length in whole[start:]) for start in starts]


@st.composite
def extents(draw, shape, most_pieces=12):
    """A view or tile that cuts `shape` into a few pieces, and may overhang it."""
    result = [0] * len(shape)
    for axis in draw(st.permutations(range(len(shape)))):
        result[axis] = draw(st.integers(-(-shape[axis] // most_pieces), shape[axis] + 1))
        most_pieces //= -(-shape[axis] // result[axis])
    return tuple(result)
