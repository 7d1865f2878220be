// Each block squares its share of an array, a tile at a time, through double-buffered queues.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t TILE = 256;

extern "C" __global__ __aicore__ void square(GM_ADDR x, GM_ADDR y, uint32_t tiles) {
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    pipe.InitBuffer(inputs, 2, TILE * sizeof(float));
    pipe.InitBuffer(outputs, 2, TILE * sizeof(float));

    for (uint32_t tile = GetBlockIdx(); tile < tiles; tile += GetBlockNum()) {
        LocalTensor<float> values = inputs.AllocTensor<float>();
        DataCopy(values, xGm[tile * TILE], TILE);
        inputs.EnQue(values);

        values = inputs.DeQue<float>();
        LocalTensor<float> squares = outputs.AllocTensor<float>();
        Mul(squares, values, values, TILE);
        outputs.EnQue(squares);
        inputs.FreeTensor(values);

        squares = outputs.DeQue<float>();
        DataCopy(yGm[tile * TILE], squares, TILE);
        outputs.FreeTensor(squares);
    }
}
