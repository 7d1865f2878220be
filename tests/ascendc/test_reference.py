"""What the package says about itself: explain, help, the support table and the manual."""

import pydoc
import re
from enum import Enum
from pathlib import Path

import numpy as np
import pytest
from ascend_harness import local
from lanescope.emulator import Machine
from lanescope.emulator.chips import load_chip
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.core import support
from lanescope.isa.ascendc.core.table import CALLS, REQUIRED
from lanescope.isa.ascendc.explain import explain

DOCS = Path(__file__).parents[2] / "docs"


def test_the_80_most_used_calls_exist(shared):
    text = (shared / "reference" / "kernel-bugs.md").read_text("utf-8")
    names = re.findall(r"`(\w+)`", text[text.index("| rank |") : text.index("Share of files")])
    methods = {each for name in ac.__all__ if isinstance(kind := getattr(ac, name), type) for each in dir(kind)}
    assert len(names) == 80
    assert [name for name in names if name not in ac.__all__ and name not in methods] == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Add", ["Add(dst, src0, src1, count", "ascend910b, ascend910b3: f16 f32 s16 s32"]),
        ("AscendC::DataCopyPad<half>", ["ascend310p: no", "Inferred:"]),
        ("Compares", ["Old names: CompareScalar"]),
        ("WholeReduceSum", ["old name of ReduceRepeat"]),
        ("Cast", ["f32>f16: ODD NONE"]),
        ("EnQue", ["TQue.EnQue and TQueBind.EnQue", "EnQue(src, dst, tensor)"]),
        ("TPipe::InitBuffer", ["double buffering"]),
        ("SetFlag", ["SetFlag(event, eventID)", "TQueSync.SetFlag"]),
        ("TBuf", ["TBuf(pos=TPosition.VECCALC)", "GetWithOffset(dtype, size, bufOffset)"]),
        ("BinaryRepeatParams", ["dstRepStride=8"]),
        ("CAST_RINT", ["ties to even"]),
        ("Mmad", ["cube unit"]),
    ],
)
def test_explain(name, words):
    text = " ".join(explain(name).split())
    assert [each for each in words if each not in text] == []


def test_every_public_name_is_listed_and_explained():
    assert set(ac.__all__) <= set(dir(ac))
    assert [name for name in ac.__all__ if not explain(name).startswith(name)] == []
    assert "SyncAll(gmWorkspace, ubWorkspace" in pydoc.render_doc(ac)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Enque", "mean EnQue"),
        ("DataCopyPd", "mean DataCopyPad"),
        ("TQue.Deque", "mean TQue.DeQue"),
        ("\x1b", r"\\x1b"),
    ],
)
def test_an_unknown_name_gets_a_suggestion(name, words):
    with pytest.raises(LookupError, match=words):
        explain(name)


def test_the_support_table_is_current():
    command = f"python -m {support.__name__} > docs/ascendc-support.md"
    assert (DOCS / "ascendc-support.md").read_text("utf-8") == support.support_page(), f"run {command}"


def test_the_manual_names_every_call_with_an_inference():
    table = (DOCS / "ascendc.md").read_text("utf-8").partition("## What is inferred")[2]
    inferring = [call for call in CALLS.values() if call.inferred]
    assert [
        call.name for call in inferring if f"`{call.name}`" not in table and f"`{call.listed_as}`" not in table
    ] == []


def refuses_type(call, dtype):
    """Whether a call's first form objects to the type of its tensors, whatever it makes of the other arguments."""

    def argument(kind):
        if ac.LocalTensor in kind.accepts:
            return local(dtype)
        if np.dtype in kind.accepts:
            return dtype
        if issubclass(kind.accepts[0], Enum):
            return next(iter(kind.accepts[0]))
        return [1] if list in kind.accepts else 1 if int in kind.accepts else kind.accepts[0]()

    def kernel():
        call(*(argument(each.kind) for each in call.forms[0].parameters if each.default is REQUIRED))

    findings = Machine("ascend910b", strict=False).run(kernel).findings
    return any(f"does not offer it for {np.dtype(dtype)}" in each.message for each in findings)


def types_shown(name):
    return support.offer(CALLS[name], load_chip("ascend910b" if CALLS[name].only_on else "ascend310p"))


@pytest.mark.parametrize("name", sorted(name for name in support.high_level_calls() if ">" not in types_shown(name)))
def test_the_types_shown_for_a_high_level_call_are_those_it_takes(name):
    types = {"f16": np.float16, "f32": np.float32, "s32": np.int32, "s16": np.int16, "u16": np.uint16}
    types |= {"s8": np.int8, "u8": np.uint8}
    taken = [short for short, dtype in types.items() if not refuses_type(CALLS[name], dtype)]
    assert taken == types_shown(name).split()
