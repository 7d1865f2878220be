// Sums the columns of a matrix. Each block adds up some rows, and after a barrier block 0 adds up the blocks' sums.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t COLUMNS = 64;

class RowAdder {
public:
    __aicore__ inline explicit RowAdder(TPipe& pipe) {
        pipe.InitBuffer(inputs, 2, COLUMNS * sizeof(float));
        pipe.InitBuffer(outputs, 1, COLUMNS * sizeof(float));
    }

    __aicore__ inline void Sum(GlobalTensor<float> to, GlobalTensor<float> from, int first, int end, int step) {
        LocalTensor<float> sums = outputs.AllocTensor<float>();
        Duplicate(sums, 0.0f, COLUMNS);
        for (int index = first; index < end; index += step) {
            LocalTensor<float> row = inputs.AllocTensor<float>();
            DataCopy(row, from[index * COLUMNS], COLUMNS);
            inputs.EnQue(row);
            row = inputs.DeQue<float>();
            Add(sums, sums, row, COLUMNS);
            inputs.FreeTensor(row);
        }
        outputs.EnQue(sums);
        sums = outputs.DeQue<float>();
        DataCopy(to, sums, COLUMNS);
        outputs.FreeTensor(sums);
    }

private:
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
};

extern "C" __global__ __aicore__ void column_sums(GM_ADDR x, GM_ADDR sums, GM_ADDR workspace, int rows) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    GlobalTensor<float> xGm, sumsGm, partials;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    sumsGm.SetGlobalBuffer((__gm__ float*)sums);
    partials.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workspace));

    TPipe pipe;
    RowAdder adder(pipe);
    adder.Sum(partials[GetBlockIdx() * COLUMNS], xGm, GetBlockIdx(), rows, GetBlockNum());
    SyncAll();
    if (GetBlockIdx() == 0) adder.Sum(sumsGm, partials, 0, GetBlockNum(), 1);
}
