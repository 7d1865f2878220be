"""What the high-level calls do besides their arithmetic: temporaries, bounds, masks, trace and findings."""

from itertools import pairwise

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

CHIPS = ["ascend910b", "ascend310p"]
# The least sharedTmpBuffer that the vendor's host functions allow, for half and for float.
LEAST = {
    "Sigmoid": (256, 256), "Tanh": (1024, 256), "Erf": (2048, 768), "Gelu": (768, 768), "FasterGelu": (768, 768),
    "Sin": (2048, 512), "Cos": (2048, 512), "Log2": (256, 0), "Trunc": (512, 256), "Round": (256, 0),
    "Power": (2048, 1280), "SwiGLU": (1536, 0), "Floor": (512, 0), "Ceil": (512, 256),
}  # fmt: skip


def arguments(name, x):
    return {"Power": (x, x), "SwiGLU": (x, x, 1.5)}.get(name, (x,))


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("name", LEAST)
def test_chunks_give_the_same_bits_and_touch_nothing_else(name, dtype, chip):
    count, call = 203, getattr(ac, name)
    size = LEAST[name][dtype == np.float32] + 256 * (name == "Round" and chip == "ascend310p")
    x = np.random.default_rng(0).uniform(0.1, 3, 256).astype(dtype)
    whole, chunked, original, shared = (
        np.full(256, 7, dtype),
        np.full(256, 7, dtype),
        x.copy(),
        np.zeros(4096, np.uint8),
    )

    def body(whole, chunked, x, shared):
        shared.SetSize(size)
        call(whole, *arguments(name, x), count)
        call(chunked, *arguments(name, x), shared, count)
        shared.SetSize(4096)

    assert in_buffer(body, whole, chunked, x, shared, chip=chip).findings == []
    assert np.array_equal(whole, chunked) and np.array_equal(x, original)
    assert (whole[count:] == 7).all() and (whole[:count] != 7).all() and not shared[size:].any()


@pytest.mark.parametrize(("count", "changed"), [((), 48), ((0,), 0), ((1,), 1), ((17,), 17)])
def test_without_a_count_the_whole_source_is_taken(count, changed):
    y = np.zeros(64, np.float32)
    in_buffer(lambda y, x: ac.Sigmoid(y, x, *count), y, np.zeros(48, np.float32))
    assert y.tolist() == [0.5] * changed + [0] * (64 - changed)


def test_in_place_where_the_manual_allows_it():
    x = np.float32([-0.7, 2.5, 10, -30] * 20)
    in_buffer(lambda x: (ac.Round(x, x, 40), ac.Trunc(x, x), ac.Gelu(x[40], x[40], 1)), x)
    assert x[:4].tolist() == [-1, 2, 10, -30] and x[40:44].tolist() == [0, 2, 10, -30]


def on_a_full_buffer(body):
    def kernel():
        pipe, everything = ac.TPipe(), ac.TBuf(ac.TPosition.VECCALC)
        pipe.InitBuffer(everything, 192 * 1024)
        x = everything.Get(np.float16)
        ac.Duplicate(x, 1, 128)
        body(x[128], x)
        assert x.GetValue(128) == pytest.approx(1 / (1 + np.exp(-1)), abs=1e-3)

    return kernel


def test_temporaries_need_a_free_end_but_silu_takes_none():
    assert Machine("ascend910b").run(on_a_full_buffer(lambda y, x: ac.Silu(y, x, 128))).findings == []
    finding = error_of(on_a_full_buffer(lambda y, x: ac.Sigmoid(y, x, 128)))
    assert finding.code == "ub-capacity" and "Sigmoid: it needs at least 128 bytes" in finding.message


def softmax(y, x):
    ac.SoftMax(y, x, ac.SoftMaxTiling(), ac.SoftMaxShapeInfo(2, 16, 2, 9))


def broadcast(y, x):
    ac.Broadcast(y, x, [8, 8], [8, 1])


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("body", [ac.Tanh, softmax, broadcast])
def test_any_mask_state_is_accepted_and_the_default_is_left(body, chip):
    def kernel(y, z, x, probe):
        body(y, x)
        ac.SetMaskCount()
        ac.SetVectorMask(np.float32, 3, mode=ac.MaskMode.COUNTER)
        body(z, x)
        ac.Adds(probe, probe, 1, ac.MASK_PLACEHOLDER, 1, ac.UnaryRepeatParams(), isSetMask=False)

    y, z, probe = (np.zeros(size, np.float32) for size in (64, 64, 128))
    in_buffer(kernel, y, z, np.linspace(-1, 1, 64, dtype=np.float32), probe, chip=chip)
    assert y.any() and np.array_equal(y, z) and probe.tolist() == [1] * 64 + [0] * 64


def test_steps_show_under_the_call_and_the_users_line_and_wait_for_each_other():
    run = in_buffer(lambda y, x: ac.Sigmoid(y, x), np.zeros(64, np.float16), np.zeros(64, np.float16))
    events = [event for event in run.trace if event.scope == "Sigmoid"]
    assert [event.name for event in events[::2]] == ["Cast", "Muls", "Exp", "Adds", "Duplicate", "Div", "Cast"]
    assert {event.name for event in events[1::2]} == {"PipeBarrier"}
    assert all("ac.Sigmoid(y, x)" in event.source for event in events)
    assert all(earlier.end <= later.start for earlier, later in pairwise(events[::2]))


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (lambda y, x, t: ac.Tanh(y, x, 300), "tensor-overrun", "Tanh: reads 44 elements past the end of srcTensor"),
        (lambda y, x, t: ac.Tanh(y[8], x), "tensor-overrun", "Tanh: writes 8 elements past the end of dstTensor"),
        (lambda y, x, t: ac.Erf(y, x[1], 8), "ub-alignment", "Erf: srcTensor must start on a multiple of 32"),
        (lambda y, x, t: ac.Sin(x, x), "operand-overlap", "Sin: dstTensor and srcTensor share memory"),
        (lambda y, x, t: ac.Gelu(x[8], x, 64), "operand-overlap", "Gelu: dstLocal and srcLocal share memory"),
        (lambda y, x, t: ac.Cos(y, x, x.ReinterpretCast(np.uint8)), "operand-overlap", "Cos: sharedTmpBuffer and src"),
        (lambda y, x, t: ac.Cos(y, x, t[224]), "bad-argument", "but sharedTmpBuffer has 32"),
        (lambda y, x, t: ac.Cos(y, x, x), "bad-argument", "Cos: sharedTmpBuffer must hold uint8"),
        (lambda y, x, t: ac.Cos(y, x, t[1]), "ub-alignment", "Cos: sharedTmpBuffer must start"),
        (lambda y, x, t: ac.Log(y, x.ReinterpretCast(np.float16)), "bad-argument", "Log: the operands must have one"),
        (lambda y, x, t: ac.Floor(t, t, 8), "unsupported", "Floor: ascend910b does not offer it for uint8"),
        (lambda y, x, t: ac.Floor(y, x), "bad-argument", "Floor: no form takes 2 arguments"),
        (lambda y, x, t: ac.Power(y, 2, 3), "bad-argument", "must be LocalTensor"),
        (
            lambda y, x, t: ac.Tanh(y, ac.LocalTensor(np.float32), 8),
            "bad-argument",
            "Tanh: srcTensor has been given no",
        ),
    ],
)
def test_findings_name_the_call_and_the_users_line(body, code, words):
    finding = error_of(lambda: body(local(np.float32), local(np.float32, 1024), local(np.uint8, 2048)))
    assert (finding.code, finding.file, finding.line) == (code, __file__, body.__code__.co_firstlineno)
    assert words in finding.message
