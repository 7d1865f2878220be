"""The warning sticky-state: modes left on, and masks inherited by accident."""

import numpy as np
import pytest
from ascend_harness import global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

F32 = np.float32


def findings(body):
    def kernel(y):
        a, b = local(F32, 0), local(F32, 1024)
        ac.Duplicate(a, 1, 256)
        body(global_tensor(y), a, b)

    return Machine("ascend910b").run(kernel, np.zeros(8, F32)).findings


def inherit(a, b, mask=ac.MASK_PLACEHOLDER):
    ac.Abs(b, a, mask, 1, ac.UnaryRepeatParams(), isSetMask=False)


def tail(a, b, lanes=5):
    ac.Exp(b, a, lanes, 1, ac.UnaryRepeatParams())


def lines_of(finding):
    assert (finding.code, finding.severity) == ("sticky-state", "warning")
    return [each.source.partition("(")[0] for each in (finding, *finding.related)]


@pytest.mark.parametrize("restores", [False, True])
def test_counter_mode_left_on(restores):
    def body(y, a, b):
        ac.SetMaskCount()
        ac.SetVectorMask(F32, ac.MaskMode.COUNTER, 100)
        inherit(a, b)
        if restores:
            ac.SetMaskNorm()

    assert [*map(lines_of, findings(body))] == ([] if restores else [["ac.SetMaskCount", "ac.Abs"]])


@pytest.mark.parametrize("restores", [False, True])
def test_atomic_mode_left_on(restores):
    def body(y, a, b):
        ac.SetAtomicAdd(F32)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.DataCopy(y, a, 8)
        if restores:
            ac.SetAtomicNone()

    assert [*map(lines_of, findings(body))] == ([] if restores else [["ac.SetAtomicAdd", "ac.DataCopy"]])


def after_a_tail(y, a, b):
    tail(a, b)
    inherit(a, b)


def naming_another_mask(y, a, b):
    tail(a, b)
    inherit(a, b, 64)


def after_the_chosen_mask_is_overwritten(y, a, b):
    ac.SetVectorMask(F32, 20)
    ac.ReduceMax(b, a, b[64], 70)
    inherit(a, b)


def after_counter_mode(y, a, b):
    ac.SetMaskCount()
    ac.SetVectorMask(F32, ac.MaskMode.COUNTER, 100)
    inherit(a, b)
    ac.SetMaskNorm()
    inherit(a, b)


@pytest.mark.parametrize(
    ("body", "setter"),
    [
        (after_a_tail, "ac.Exp"),
        (naming_another_mask, "ac.Exp"),
        (after_the_chosen_mask_is_overwritten, "ac.ReduceMax"),
        (after_counter_mode, "ac.SetVectorMask"),
    ],
)
def test_a_mask_inherited_by_accident(body, setter):
    assert [*map(lines_of, findings(body))] == [["ac.Abs", setter]]


def chosen(y, a, b):
    tail(a, b)
    ac.SetVectorMask(F32, 20)
    inherit(a, b)
    inherit(a, b, 64)


def reset(y, a, b):
    tail(a, b)
    ac.ResetMask()
    inherit(a, b)


def naming_the_same_mask(y, a, b):
    tail(a, b)
    inherit(a, b, 5)


def after_whole_repeats(y, a, b):
    tail(a, b, 64)
    inherit(a, b)


def left_at_the_end(y, a, b):
    tail(a, b)


def select_after_compare(y, a, b):
    ac.Compare(a, a, ac.CMPMODE.LT, 5, ac.BinaryRepeatParams())
    ac.Select(ac.SELMODE.VSEL_CMPMASK_SPR, b, a, a, 1, ac.BinaryRepeatParams())


@pytest.mark.parametrize(
    "body", [chosen, reset, naming_the_same_mask, after_whole_repeats, left_at_the_end, select_after_compare]
)
def test_a_mask_that_is_meant(body):
    assert findings(body) == []
