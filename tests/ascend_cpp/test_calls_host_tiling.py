"""The host's size functions give enough for the calls that they are named after."""

import numpy as np
import pytest
from ascend_harness import local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.composites import sizes
from lanescope.isa.ascendc.composites.lanewise import BUFFERS
from lanescope.isa.compiled import build

pytestmark = pytest.mark.slow

ROWS, LENGTH = 3, 160
SHAPE, INFO = [ROWS, LENGTH], ac.SoftMaxShapeInfo(ROWS, LENGTH, ROWS, LENGTH)
COUNT = ROWS * LENGTH
PROGRAM = r"""
#include "kernel_operator.h"
#include "tiling/tiling_api.h"

int main() {
    uint32_t most = 0, least = 0;
    AscendC::TensorShape shape({2, 3, 30});
    optiling::RmsNormTiling norm;
    AscendC::tiling::SoftMaxTiling softmax;
    AscendC::GetSigmoidMaxMinTmpSize(shape, 2, false, most, least);
    AscendC::SoftMaxTilingFunc(shape, 4, AscendC::GetSoftMaxMinTmpSize(shape, 4, false), softmax);
    AscendC::GetRmsNormTilingInfo(shape, shape, 4096, 2, norm);
    auto& platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    printf("%d %u %u %u %u %.4f %u\n", 0 < least && least < most, softmax.srcM, softmax.get_srcK(), norm.sLength,
           norm.hLength, norm.reciprocalOfHLength, AscendC::GetSortTmpSize(platform, 64, 4));
}
"""


def lanewise(name):
    def use(t, tmp):
        form = max(getattr(ac, name).forms, key=tensors_and_all)
        tensors = iter(t)
        given = {"LocalTensor": tensors.__next__, "T": lambda: 2, "uint32_t": lambda: COUNT}
        own = [each for each in form.parameters if not each.is_template]
        getattr(ac, name)(*(tmp if each.name == "sharedTmpBuffer" else given[each.kind.cpp]() for each in own))

    return lambda dtype: sizes.of_lanewise(name, SHAPE, dtype), use


def tensors_and_all(form):
    return len(form.parameters), sum(each.kind.cpp == "LocalTensor" for each in form.parameters)


def as_type(tensor, dtype):
    return tensor.ReinterpretCast(dtype)


USES = {name: lanewise(name) for name in BUFFERS if name != "Xor"} | {
    "Exp": (lambda d: sizes.of_exp_or_axpy(SHAPE, d.itemsize), lambda t, tmp: ac.Exp(9, *t[:2], tmp, COUNT)),
    "Axpy": (lambda d: sizes.of_exp_or_axpy(SHAPE, d.itemsize), lambda t, tmp: ac.Axpy(*t[:2], 2, tmp, COUNT)),
    "SoftmaxFlashV2": (
        lambda d: sizes.of_rows(SHAPE, d.itemsize, 4),
        lambda t, tmp: ac.SoftmaxFlashV2(*t, tmp, ac.SoftMaxTiling(), INFO, isUpdate=True),
    ),
    "LayerNorm": (
        lambda d: sizes.of_rows(SHAPE, d.itemsize, 1),
        lambda t, tmp: ac.LayerNorm(*t[:6], tmp, 0.1, ac.LayerNormTiling(1, ROWS, LENGTH)),
    ),
    "Mean": (
        lambda d: sizes.of_sum(LENGTH, d.itemsize, 4),
        lambda t, tmp: ac.Mean(*t[:2], tmp, ac.MeanParams(ROWS, LENGTH, LENGTH), accType=np.float32),
    ),
    "CumSum": (
        lambda d: sizes.of_running_sum(SHAPE, d.itemsize, True),
        lambda t, tmp: ac.CumSum(*t[:3], tmp, ac.CumSumInfo(*SHAPE)),
    ),
    "Broadcast": (
        lambda d: sizes.of_broadcast([ROWS, 1], SHAPE, d.itemsize),
        lambda t, tmp: ac.Broadcast(*t[:2], SHAPE, [ROWS, 1], tmp),
    ),
    "AscendQuant": (
        lambda d: sizes.of_quantising(SHAPE),
        lambda t, tmp: ac.AscendQuant(as_type(t[0], np.int8), t[1], tmp, *t[2:4], LENGTH, LENGTH, COUNT),
    ),
    "TopK": (
        lambda d: sizes.of_top_k(LENGTH, 1, d.itemsize),
        lambda t, tmp: ac.TopK(
            t[0], as_type(t[1], np.int32), t[2], as_type(t[3], np.int32), as_type(t[4], np.bool_), tmp, 5,
            ac.TopkTiling(), ac.TopKInfo(ROWS, LENGTH, LENGTH),
        ),
    ),
}  # fmt: skip


@pytest.mark.parametrize("dtype", [np.dtype(np.float16), np.dtype(np.float32)], ids=str)
@pytest.mark.parametrize("name", USES)
def test_the_least_size_is_enough(name, dtype):
    size_for, use = USES[name]

    def kernel():
        tensors = [local(dtype, 2048 * slot, COUNT) for slot in range(7)]
        for each in tensors:
            ac.Duplicate(each, 1, COUNT)
        ac.PipeBarrier(ac.PIPE_ALL)
        most, least = size_for(dtype)
        use(tensors, local(np.uint8, 16384, least))
        return least <= most

    assert Machine("ascend910b").run(kernel).result


def test_a_program_asks_for_sizes_and_tilings(tmp_path, capsys):
    (tmp_path / "sizes.asc").write_text(PROGRAM)
    Machine("ascend910b").run(build(tmp_path / "sizes.asc").main())
    assert capsys.readouterr().out == "1 6 32 3 32 0.0333 512\n"


SAVING = r"""
#include "kernel_operator.h"
#include "tiling/tiling_api.h"

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, sides);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint8_t, mode);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint32_t, count);
TILING_DATA_FIELD_DEF_STRUCT(TopkTiling, plan);
TILING_DATA_FIELD_DEF(bool, last);
END_TILING_DATA_DEF;

struct Plain { uint8_t mode; alignas(8) uint16_t sides[3]; uint32_t count; alignas(8) TopkTiling plan; bool last; };

int main() {
    Outer tiling;
    uint16_t sides[] = {2, 3, 4};
    tiling.set_mode(1), tiling.inner.set_sides(sides), tiling.set_count(5), tiling.set_last(true);
    tiling.plan.set_allDataSize(6);
    Plain seen;
    tiling.SaveToBuffer(&seen, sizeof seen);
    printf("%d %d %u %d %d, ", seen.mode, seen.sides[2], seen.count, seen.plan.allDataSize, seen.last);
    printf("%d %d\n", tiling.GetDataSize() == sizeof seen, sizeof tiling > sizeof seen);
}
"""
READING = "__global__ __aicore__ void read(GM_ADDR tiling) { GET_TILING_DATA(data, tiling); }"


@pytest.mark.parametrize(("kernel", "is_larger"), [("", 1), (READING, 0)])
def test_the_hosts_class_saves_its_fields_alone(kernel, is_larger, tmp_path, capsys):
    (tmp_path / "saving.asc").write_text(SAVING + kernel)
    Machine("ascend910b").run(build(tmp_path / "saving.asc").main())
    assert capsys.readouterr().out == f"1 4 5 6 1, 1 {is_larger}\n"
