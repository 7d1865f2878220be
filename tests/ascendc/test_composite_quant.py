"""AscendQuant, AscendDequant and AscendAntiQuant against NumPy, with the least temporaries that the vendor allows."""

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.isa import ascendc as ac
from ml_dtypes import bfloat16

from .test_composite_sizes import CHIPS, FLOATS, normal, with_least


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("vectors", [0, 1, 2])
def test_quant_rounds_in_half_and_saturates(vectors, dtype, chip):
    x, y, terms = normal((2, 160), dtype) * 20, np.zeros((2, 160), np.int8), normal((2, 160), dtype, 1)
    scale, offset = [*terms[:vectors], *(2.3, 0.5)[vectors:]]
    counts = [(320,), (160, 320), ()][vectors]

    def body(y, x, *others):
        ac.AscendQuant(y, x, others[-1], *others[:-1], *(scale, offset)[vectors:], *counts)

    with_least(512, body, y, x, *terms[:vectors], chip=chip)
    assert (y == np.rint(np.float16(x) * np.float16(scale) + np.float16(offset)).clip(-128, 127)).all()


@pytest.mark.parametrize(("dtype", "findings"), [(np.float16, 0), (np.float32, 1)])
def test_quant_without_a_buffer_uses_up_float_scales(dtype, findings):
    def body(y, z, x, first, second, offset):
        ac.AscendQuant(y, x, first, 1, 32, 64)
        ac.AscendQuant(z, x, second, offset, 32, 32, 64)
        first.GetValue(0)

    (y, z), x = np.zeros((2, 64), np.int8), np.arange(64, dtype=dtype)
    run = in_buffer(body, y, z, x, *(np.full(32, each, dtype) for each in (2, -1, 5)))
    assert (y == 2 * x + 1).all() and (z == 5 - x).all()
    assert ["float32 scaleTensor undefined" in str(each) for each in run.findings] == [True] * findings


def test_quant_in_place():
    x = np.arange(-64, 64, dtype=np.float32)
    assert in_buffer(lambda x: ac.AscendQuant(x.ReinterpretCast(np.int8), x, 0.5, 0), x).findings == []
    assert (x.view(np.int8)[:128] == np.rint(np.arange(-64, 64) / 2)).all()


@pytest.mark.parametrize(
    ("chip", "dtype", "scale_type"),
    [
        *((chip, *types) for chip in CHIPS for types in [(np.float16, np.uint64), (np.float32, np.float32)]),
        *((CHIPS[0], *types) for types in [(np.float32, bfloat16), (bfloat16, np.float32), (bfloat16, None)]),
    ],
)
@pytest.mark.parametrize(("params", "rows", "pitch"), [((3, 88, 83), 3, 88), ((1, 64, 16), 4, 16)])
def test_dequant(params, rows, pitch, chip, dtype, scale_type):
    count, per_block = params[2], 32 // np.dtype(dtype).itemsize
    x = np.random.default_rng(0).integers(-9999, 9999, (rows, pitch), np.int32)
    y, factors = np.zeros((rows, -(-pitch // per_block) * per_block), dtype), np.float32(normal(count, bfloat16))
    scale = factors.view(np.uint32) + np.uint64(5 << 32) if scale_type == np.uint64 else factors.astype(scale_type)

    def body(y, x, scale, shared):
        ac.AscendDequant(y, x, scale if scale_type else 0.3, shared, ac.DequantParams(*params))

    with_least((64 + 2 * params[1] + 8) * 4, body, y, x, scale, chip=chip)
    exact = np.float32(x[:, :count]) * (factors if scale_type else np.float32(0.3))
    assert (y[:, :count] == exact.astype(dtype)).all()


def test_dequant_without_params_and_its_padding():
    def body(y, x, scale):
        ac.AscendDequant(y, x, scale)
        assert y.GetValue(15) == 15 * 7
        ac.AscendDequant(y, x, scale, ac.DequantParams(1, 16, 8), mode=ac.DeQuantMode.DEQUANT_WITH_MULTI_ROW)
        y.GetValue(15)

    run = in_buffer(body, np.zeros(16, np.float32), np.arange(16, dtype=np.int32), np.arange(8, dtype=np.float32))
    assert ["padding of its rows" in str(each) for each in run.findings] == [True]


@pytest.mark.parametrize(
    ("chip", "dtype", "bits"), [(0, np.float16, 4), (1, np.float16, 8), (0, bfloat16, 8), (0, bfloat16, 4)]
)
@pytest.mark.parametrize(("transposed", "shape"), [(False, None), (False, (2, 128)), (True, (4, 2))])
@pytest.mark.parametrize("has_offset", [False, True])
def test_anti_quant(has_offset, transposed, shape, chip, dtype, bits):
    x = np.random.default_rng(0).integers(-(1 << bits - 1), 1 << bits - 1, (4, 128), np.int8)
    stored = x if bits == 8 else x[:, ::2] & 15 | x[:, 1::2] << 4
    y, terms = np.zeros(x.shape, dtype), normal((2, *(shape or (1, 1))), dtype)

    def body(y, x, offset, scale, shared):
        given = (offset, scale) if shape else terms.ravel()
        source, info = x if bits == 8 else x.ReinterpretCast(ac.int4b_t), ac.AntiQuantShapeInfo(*(shape or ()) * 2)
        ac.AscendAntiQuant(
            transposed, y, source, *given[not has_offset :], shared, y.GetSize() // 4 if transposed else 4, info
        )

    with_least(1024 * (dtype == bfloat16), body, y, stored, *terms, chip=CHIPS[chip])
    work = np.float16 if dtype == np.float16 else np.float32
    offset, scale = terms.repeat(4 // terms.shape[1], 1).repeat(128 // terms.shape[2], 2).astype(work)
    assert (y == ((x.astype(work) + offset * has_offset) * scale).astype(dtype)).all()


def test_a_scale_with_no_shape_has_that_of_the_offset():
    x, y, terms = np.ones(128, np.int8), np.zeros(128, np.float16), np.arange(64, dtype=np.float16)

    def body(y, x, offset, scale):
        offset.SetShapeInfo(ac.ShapeInfo(2, [1, 64]))
        ac.AscendAntiQuant(False, y, x, offset, scale, 2)

    in_buffer(body, y, x, terms, terms.copy())
    assert y.tolist() == ((1 + terms) * terms).tolist() * 2


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda h, s, b, i: ac.AscendQuant(b, h, s, 0, 48, 96), "scaleCount is 48"),
        (lambda h, s, b, i: ac.AscendQuant(b, h, s, s, 32, 64, 64), "offsetCount is 64"),
        (lambda h, s, b, i: ac.AscendQuant(b, h, 1, 0, 64, config=ac.AscendQuantConfig(32)), "config.calcCount is 32"),
        (lambda h, s, b, i: ac.AscendDequant(h, i, 0.5, ac.DequantParams(1, 8, 8)), "deqScale must be uint64"),
        (lambda h, s, b, i: ac.AscendAntiQuant(False, h, b, s, s, 4), "offset has the shape [0, 0]"),
        (lambda h, s, b, i: ac.AscendAntiQuant(False, h, b, 0, 1, 5), "k is 5"),
    ],
)
def test_mistakes_are_named(body, words):
    types = np.float16, np.float16, np.int8, np.int32
    assert words in error_of(lambda: body(*(local(each, 1024 * n) for n, each in enumerate(types)))).message
