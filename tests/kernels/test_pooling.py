from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernel_strategies import assert_same, generators, lmuls, result_of, rvv_machines
from lanescope.emulator import KernelError, Machine, pointer
from lanescope.kernels import avgpool2d, maxpool2d
from lanescope.kernels.riscv.avgpool import PARAMS, avgpool_9x


def pairs(least, most):
    return st.tuples(st.integers(least, most), st.integers(least, most))


def taps_of(x, window, stride, padding, fill):
    padded = np.pad(x, [(0, 0), (padding[0],) * 2, (padding[1],) * 2, (0, 0)], constant_values=fill)
    height, width = padded.shape[1] - window[0] + 1, padded.shape[2] - window[1] + 1
    return [padded[:, i : i + height : stride[0], j : j + width : stride[1]] for i, j in np.ndindex(window)]


def tree_sum(taps):
    t = [*taps, *[np.zeros_like(taps[0])] * (9 - len(taps))]
    return ((t[2] + t[3]) + (t[4] + t[5])) + (((t[0] + t[1]) + t[8]) + (t[6] + t[7]))


def images(random, window):
    shape = (random.integers(1, 3), *(np.array(window) + random.integers(0, 3, 2)), random.integers(1, 12))
    return random.standard_normal(shape, np.float32)


@given(rvv_machines, generators, pairs(1, 5), pairs(1, 3), pairs(0, 1), lmuls)
def test_average_pool_is_the_mean_of_each_window(machine, random, window, stride, padding, lmul):
    x = images(random, window)
    mean = np.mean(taps_of(x.astype(np.float64), window, stride, padding, 0), axis=0)
    result = result_of(avgpool2d(machine, x, window, stride, padding, (-0.25, 0.5), lmul))
    assert result.shape == mean.shape
    np.testing.assert_allclose(result, np.clip(mean, -0.25, 0.5), atol=1e-6)


@pytest.mark.parametrize("window", [(2, 2), (3, 3), (2, 5), (3, 6), (5, 5)])
def test_average_pool_has_the_same_bits_at_every_vlen_and_lmul(window):
    x = np.random.default_rng(1).standard_normal((1, 5, 6, 37), np.float32) * 1000
    taps = taps_of(x, window, (2, 3), (1, 0), 0)
    total = tree_sum(taps[:9])
    for start in range(9, len(taps), 8):
        total = tree_sum([total, *taps[start : start + 8]])
    expected = total * (np.float32(1) / np.float32(len(taps)))
    for vlen in (128, 256, 512, 1024):
        for lmul in (1, 2, 4, 8):
            run = avgpool2d(Machine("rvv", vlen=vlen), x, window, (2, 3), (1, 0), lmul=lmul)
            assert run.result.tobytes() == expected.tobytes()


@given(rvv_machines, generators, st.integers(1, 9), st.integers(1, 40), st.integers(0, 3), lmuls)
def test_microkernel_honours_offsets_increments_and_the_zero_row(machine, random, taps, channels, gap, lmul):
    pixels, offset, step = 3, 5, taps + 2
    data = random.standard_normal(200, np.float32)
    zero = np.zeros(channels, np.float32)
    starts = random.integers(-40, 150, pixels * step)
    table = [zero if start < 0 else pointer(data) + start for start in starts]
    out = np.full((pixels, channels + gap), 7, np.float32)
    params = np.array([(0.3, -0.5, 0.75)], PARAMS)

    kernel = partial(avgpool_9x, lmul=lmul)
    machine.run(kernel, pixels, taps, channels, table, 4 * offset, zero, out, 8 * step, 4 * gap, params)

    for pixel in range(pixels):
        rows = [zero if start < 0 else data[start + offset :][:channels] for start in starts[pixel * step :][:taps]]
        assert_same(out[pixel, :channels], np.clip(tree_sum(rows) * np.float32(0.3), -0.5, 0.75))
    assert (out[:, channels:] == 7).all()


def test_microkernel_reads_the_whole_zero_row():
    x, out, params = np.ones(8, np.float32), np.zeros(8, np.float32), np.array([(1, 0, 9)], PARAMS)
    with pytest.raises(KernelError, match="past the end of `zero`"):
        Machine("rvv").run(avgpool_9x, 1, 1, 8, [x], 0, np.zeros(4, np.float32), out, 8, 0, params)


@pytest.mark.parametrize("window", [3, 4])
def test_average_pool_clamps_nan_to_the_lower_bound(window):
    x = np.ones((1, window, window, 2), np.float32)
    x[0, 0, 0, 0] = np.nan
    assert avgpool2d(Machine("rvv"), x, window, clamp=(-2, 2)).result.ravel().tolist() == [-2, 1]


@given(rvv_machines, generators, pairs(2, 4), pairs(1, 3), pairs(0, 1), lmuls)
def test_max_pool_ignores_padding(machine, random, window, stride, padding, lmul):
    x = images(random, window) - 5
    expected = np.max(taps_of(x, window, stride, padding, -np.inf), axis=0)
    assert_same(result_of(maxpool2d(machine, x, window, stride, padding, lmul)), expected)


@pytest.mark.parametrize("pool", [avgpool2d, maxpool2d])
@pytest.mark.parametrize(("shape", "pooled"), [((0, 4, 4, 2), (0, 1, 1, 2)), ((1, 4, 4, 0), (1, 1, 1, 0))])
def test_empty_images(pool, shape, pooled):
    assert pool(Machine("rvv"), np.zeros(shape, np.float32), 4).result.shape == pooled
