"""What the vendor has and Lanescope lacks is refused by name, and classes check their arguments as calls do."""

import subprocess
import sys

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.emulator import Machine, UsageError
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.core import support
from lanescope.isa.ascendc.core.refusals import refusal, refused_names
from lanescope.isa.ascendc.explain import explain

VECIN = ac.TPosition.VECIN
LACKING = """DataCopyEnhancedParams Pad UnPad DropOut SoftmaxFlashV3 GET_TILING_DATA GetDropOutMaxMinTmpSize
    GetSoftMaxFlashMaxTmpSize GetLgammaTmpBufferFactorSize GetDeepNormTilingInfo PadTilingFunc"""


@pytest.mark.parametrize("name", LACKING.split())
def test_a_lacking_name_is_unsupported(name):
    finding = error_of(lambda: getattr(ac, name))
    assert (finding.code, finding.file) == ("unsupported", __file__)
    assert finding.message.startswith(f"AscendC's {name} ")
    assert finding.message.splitlines()[0] in " ".join(explain(f"AscendC::{name}").split())
    assert not hasattr(ac, name)


def test_a_lacking_member_is_unsupported():
    assert error_of(lambda: ac.TPipe().InitSpmBuffer(1024)).code == "unsupported"
    assert error_of(lambda: setattr(ac.BinaryRepeatParams(), "strideSizeMode", True)).code == "unsupported"
    assert "not modelled" in explain("ReadSpmBuffer") and "not modelled" in explain("TPipe::WriteSpmBuffer")


def test_a_defined_name_is_not_refused():
    assert refusal("Pad", []) and not refusal("Pad", ["Pad"]) and "Pad" not in refused_names(["Pad"])
    refused = support.support_page().partition("## Refused by name")[2]
    assert [name for name in ac.__all__ if f"`{name}`" in refused or "unsupported" in explain(name)] == []


def test_a_misspelt_size_function_gets_a_suggestion():
    with pytest.raises(LookupError, match="mean GetSortTmpSize"):
        explain("GetSrotTmpSize")


def test_an_import_keeps_the_reason():
    with pytest.raises(ImportError, match="cube unit"):
        from lanescope.isa.ascendc import Mmad  # noqa: F401


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda t: ac.Select(t, t, 0, t, t, None), "a byte for each lane"),
        (lambda t: ac.Transpose(t, t, 1), "transposeType"),
    ],
)
def test_a_lacking_form_is_named(call, words):
    note = error_of(lambda: call(local(np.float32))).message.splitlines()[-2]
    assert words in note and "not modelled" in note


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda: ac.DataCopyExtParams(1, 2, 3, 4, 5, 6), "call it as DataCopyExtParams(blockCount=1, blockLen=0"),
        (lambda: ac.UnaryRepeatParams(dstStride=1), "dstStride"),
        (lambda: ac.TQue(VECIN), "TQue: missing a required argument: 'depth'"),
        (lambda: ac.GlobalTensor(), "GlobalTensor(dtype)"),
        (lambda: ac.TBuf().Get(), "Get(dtype, len=None)"),
        (lambda: local(np.float32).SetValue(0), "SetValue(index, value)"),
    ],
)
def test_wrong_arguments_to_a_class(kernel, words):
    finding = error_of(kernel)
    assert (finding.code, finding.file, words in str(finding)) == ("bad-argument", __file__, True), str(finding)


def test_wrong_arguments_outside_a_run():
    with pytest.raises(UsageError, match="too many positional arguments"):
        ac.CopyRepeatParams(1, 1, 8, 8, 8)


def test_a_queue_takes_a_mask_of_0():
    def kernel(mask):
        return ac.TQue(VECIN, 1, mask).VacantInQue()

    assert Machine("ascend910b").run(kernel, 0).result is True
    assert error_of(kernel, 1).code == "unsupported"


def test_small_names():
    def body(tensor):
        ac.Abs(tensor, tensor, 64, 1, ac.UnaryRepeatParams(1, 1, 8, 8, True))
        ac.SetFlag(ac.HardEvent.V_S, ac.TEventID(1))
        ac.WaitFlag(ac.HardEvent.V_S, 1)
        view = tensor[8]
        view.SetBufferLen(64)
        return view.GetSize(), len(ac.ShapeInfo().shape) == ac.K_MAX_DIM == 8

    x = np.full(64, -2, np.float32)
    assert in_buffer(body, x).result == (16, True) and (x == 2).all()


def test_int4_is_bound_in_a_fresh_process():
    script = """
import sys
from lanescope.emulator import Machine
from lanescope.isa.ascendc import *
assert "ml_dtypes" not in sys.modules
from lanescope.isa.ascendc import int4b_t
print(Machine("ascend910b").run(lambda: LocalTensor(int4b_t, TPosition.VECCALC, 0, 64).GetLength()).result)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "32\n"
