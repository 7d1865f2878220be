import numpy as np
import pytest
from ascend_harness import error_of, global_tensor, local
from lanescope.emulator import Machine, UsageError
from lanescope.isa import ascendc as ac

UNARY, BINARY = ac.UnaryRepeatParams, ac.BinaryRepeatParams
NONE, MTE2_V = ac.RoundMode.CAST_NONE, ac.HardEvent.MTE2_V


def on_tensors(call):
    return lambda x: call(local(np.float16, 0), local(np.float16, 512), global_tensor(x))


CALL_FAULTS = [
    (lambda a, b, g: ac.DataCopy(a, g[16], 64), "out-of-bounds", "16 elements past the end of `x`"),
    (lambda a, b, g: g.SetValue(64, 1), "out-of-bounds", "1 element past the end"),
    (lambda a, b, g: ac.Duplicate(a, 0, 100_000), "out-of-bounds", "196608 bytes"),
    (lambda a, b, g: (ac.SetMaskCount(), ac.Abs(a, b, 64, 1, UNARY())), "out-of-bounds", "in counter mode"),
    (lambda a, b, g: ac.Abs(a[2], b, 16), "ub-alignment", "element 0 or 16"),
    (lambda a, b, g: ac.DataCopy(g, a[1], 16), "ub-alignment", "src must start"),
    (lambda a, b, g: local(np.float16, 4), "ub-alignment", "addr is 4"),
    (lambda a, b, g: local(np.float16, 196608 - 32), "ub-capacity", "196608"),
    (lambda a, b, g: ac.Abs(a, b, 128, 256, UNARY()), "repeat-range", "would run 0 repeats"),
    (lambda a, b, g: ac.Abs(a, b, 257), "tensor-overrun", "1 element past the end of src"),
    (lambda a, b, g: ac.Duplicate(a, 0, 300), "tensor-overrun", "runs into"),
    (lambda a, b, g: a.GetValue(256), "tensor-overrun", "GetValue"),
    (lambda a, b, g: ac.Abs(a[16], a, 64), "operand-overlap", "in part within repeat 0"),
    (lambda a, b, g: ac.Add(a, a, b, 128, 2, BINARY(1, 1, 1, 0, 0, 8)), "operand-overlap", "repeat 1 reads"),
    (lambda a, b, g: ac.Cast(a.ReinterpretCast(np.float32), a, NONE, 64), "operand-overlap", "dst and src"),
    (lambda a, b, g: ac.DataCopy(a[16], a, 32), "operand-overlap", "share memory"),
    (lambda a, b, g: ac.Add(a, b, b), "bad-argument", "Add(dst, src0, src1, count)"),
    (lambda a, b, g: ac.Add(a, b, 1.0, 16), "bad-argument", "Add (count form): src1 must be LocalTensor"),
    (lambda a, b, g: ac.Add(a, b, b, 16.0), "bad-argument", "count must be int, not float"),
    (lambda a, b, g: ac.Add(a, b, b, 16, isSetMask=False), "bad-argument", "isSetMask"),
    (lambda a, b, g: ac.Abs(a, b, -1), "bad-argument", "count is -1"),
    (lambda a, b, g: ac.Abs(a, b, [1, 2, 3], 1, UNARY()), "bad-argument", "(bit-mask form): mask must be [low"),
    (lambda a, b, g: ac.Abs(a, b, 1, 1, UNARY(1, 1, 256)), "bad-argument", "repeatParams.dstRepStride is 256"),
    (lambda a, b, g: ac.Abs(a, b, 128, 1, UNARY(0)), "bad-argument", "block stride of dst is 0"),
    (lambda a, b, g: ac.Abs(a.ReinterpretCast(np.float32), b, 8), "bad-argument", "dst is float32"),
    (lambda a, b, g: ac.Abs(ac.LocalTensor(np.float16), b, 8), "bad-argument", "no memory"),
    (lambda a, b, g: ac.Adds(a, b, "1", 8), "bad-argument", "scalarValue"),
    (lambda a, b, g: ac.GlobalTensor(float), "bad-argument", "element type"),
    (lambda a, b, g: ac.DataCopy(g, g, 16), "bad-argument", "must be LocalTensor"),
    (lambda a, b, g: ac.DataCopyPad(g, a, ac.DataCopyExtParams(1, 3)), "bad-argument", "blockLen is in bytes"),
    (lambda a, b, g: ac.Cast(a, b.ReinterpretCast(np.int32), NONE, 8), "bad-argument", "SetDeqScale"),
    (lambda a, b, g: ac.PipeBarrier(ac.PIPE_S), "bad-argument", "PIPE_S"),
    (lambda a, b, g: ac.SetFlag(MTE2_V, 8), "bad-argument", "ids 0 to 7"),
    (lambda a, b, g: ac.Not(a, b, 8), "unsupported", "does not offer it for float16"),
    (lambda a, b, g: ac.Cast(a.ReinterpretCast(np.int32), b, NONE, 8), "unsupported", "CAST_RINT"),
    (lambda a, b, g: ac.VectorPadding(a, b, 0, False, 16), "unsupported", "exists on ascend310p"),
    (lambda a, b, g: ac.TBuf(ac.TPosition.A1), "unsupported", "cube"),
    (lambda a, b, g: g.GetSize(), "unset-size", "no size"),
    (lambda a, b, g: ac.WaitFlag(MTE2_V, 0), "flags", "would hang"),
    (lambda a, b, g: ac.SetFlag(MTE2_V, 0), "flags", "still set"),
    (lambda a, b, g: [ac.SetFlag(MTE2_V, 0) for _ in range(2)], "flags", "set twice"),
]


@pytest.mark.parametrize(("call", "code", "words"), CALL_FAULTS)
def test_a_faulty_call_is_named_at_its_line(call, code, words):
    finding = error_of(on_tensors(call), np.zeros(64, np.float16))
    assert (finding.code, words in str(finding)) == (code, True), str(finding)
    if "local(" not in str(finding) and finding.file == __file__:
        assert finding.line == call.__code__.co_firstlineno
    else:
        assert code in ("ub-alignment", "ub-capacity")  # Made by the harness's own line.


@pytest.mark.parametrize(
    ("rest", "form"), [((16,), "count"), ((16, 1, UNARY()), "continuous-mask"), (([1, 0], 1, UNARY()), "bit-mask")]
)
def test_vector_padding_names_its_form(rest, form):
    kernel = on_tensors(lambda a, b, g: ac.VectorPadding(a, b, 3, False, *rest))
    assert f"({form} form): padMode is 3" in error_of(kernel, np.zeros(1, np.float16), chip="ascend310p").message


def test_the_310p_has_no_data_copy_pad():
    kernel = on_tensors(lambda a, b, g: ac.DataCopyPad(g, a, ac.DataCopyExtParams(1, 2)))
    assert error_of(kernel, np.zeros(1, np.float16), chip="ascend310p").code == "unsupported"


def test_a_copy_rounds_down_with_a_warning():
    def body(a, b, g):
        ac.Duplicate(a, 1, 64)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.DataCopy(g, a, 20)

    x = np.zeros(64, np.float16)
    run = Machine("ascend910b").run(on_tensors(body), x)
    assert [(finding.code, finding.severity) for finding in run.findings] == [("copy-rounding", "warning")]
    assert x.sum() == 16


def on_queue(steps):
    def kernel():
        pipe, queue = ac.TPipe(), ac.TQue(ac.TPosition.VECIN, 1)
        pipe.InitBuffer(queue, 2, 64)
        steps(pipe, queue, queue.AllocTensor(np.float16))

    return kernel


def hold_nine(pipe, queue, tensor):
    many = ac.TQue(ac.TPosition.VECIN, 1)
    pipe.InitBuffer(many, 8, 32)
    for _ in range(8):
        many.AllocTensor(np.float16)


@pytest.mark.parametrize(
    ("steps", "code", "words"),
    [
        (lambda p, q, t: q.DeQue(np.float16), "queue-misuse", "empty"),
        (lambda p, q, t: [q.AllocTensor(np.float16) for _ in range(2)], "queue-misuse", "`queue#1` is allocated since"),
        (lambda p, q, t: (q.EnQue(t), q.EnQue(q.AllocTensor(np.float16))), "queue-misuse", "depth is 1"),
        (lambda p, q, t: (q.EnQue(t), ac.Abs(t, t, 8)), "queue-misuse", "call DeQue"),
        (lambda p, q, t: (q.FreeTensor(t), ac.Abs(t, t, 8)), "queue-misuse", "after FreeTensor"),
        (lambda p, q, t: (q.FreeTensor(t), q.FreeTensor(t)), "queue-misuse", "twice"),
        (lambda p, q, t: q.EnQue(t), "queue-misuse", "never dequeued"),
        (lambda p, q, t: q.EnQue(local(np.float16)), "queue-misuse", "not from this queue"),
        (lambda p, q, t: ac.TQue(ac.TPosition.VECOUT, 1).AllocTensor(np.float16), "queue-misuse", "InitBuffer"),
        (lambda p, q, t: ac.TPipe(), "queue-misuse", "still alive"),
        (hold_nine, "queue-misuse", "8 buffers at VECIN"),
        (lambda p, q, t: p.InitBuffer(ac.TBuf(), 196608 - 127), "ub-capacity", "`queue#1` (bytes 64 to 127)"),
        (lambda p, q, t: [p.AllocEventID(MTE2_V) for _ in range(9)], "flags", "all 8 ids"),
    ],
)
def test_queue_faults(steps, code, words):
    finding = error_of(on_queue(steps))
    assert (finding.code, finding.file, words in str(finding)) == (code, __file__, True), str(finding)


def test_select_needs_the_scratch_area():
    def kernel():
        top = local(np.float16, 184 * 1024)
        ac.Select(top, local(np.uint8), top, 0, ac.SELMODE.VSEL_TENSOR_SCALAR_MODE, 16)

    assert "scratch area" in error_of(kernel).message


def test_calls_outside_a_run_and_on_the_other_machine():
    with pytest.raises(UsageError, match="GetBlockIdx was called outside a run"):
        ac.GetBlockIdx()
    assert error_of(lambda: ac.GetBlockIdx(), chip="rvv").code == "unsupported"


@pytest.mark.parametrize(
    ("name", "words"), [("Dupicate", "did you mean Duplicate"), ("data_copy", "mean DataCopy"), ("Mmad", "cube unit")]
)
def test_unknown_names(name, words):
    with pytest.raises(AttributeError, match=words):
        getattr(ac, name)
