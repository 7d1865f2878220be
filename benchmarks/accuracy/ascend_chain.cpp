#include "kernel_operator.h"

// Dependent steps on the scalar unit, and then one block stored.
extern "C" __global__ __aicore__ void chain(GM_ADDR out, float factor, float term, uint32_t steps)
{
    float value = 1;
    for (uint32_t step = 0; step < steps; ++step) {
        value = value * factor + term;
    }
    AscendC::LocalTensor<float> held(AscendC::TPosition::VECOUT, 0, 8);
    AscendC::Duplicate(held, value, 8);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::GlobalTensor<float> result;
    result.SetGlobalBuffer((__gm__ float*)out);
    AscendC::DataCopy(result, held, 8);
}
