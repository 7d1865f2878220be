// The kernel's side of an operator project. Tiling key 1 is for a slope of zero, and key 2 for any other.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T, bool hasSlope>
class KernelLeakyRelu {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const LeakyReluTilingData* data) {
        tiling = data;
        xGm.SetGlobalBuffer((__gm__ T*)x, tiling->length);
        yGm.SetGlobalBuffer((__gm__ T*)y, tiling->length);
        pipe.InitBuffer(inputs, 2, tiling->tileLength * sizeof(T));
        pipe.InitBuffer(outputs, 2, tiling->tileLength * sizeof(T));
    }

    __aicore__ inline void Process() {
        uint32_t tile = tiling->tileLength;
        for (uint32_t start = GetBlockIdx() * tile; start < tiling->length; start += GetBlockNum() * tile) {
            uint32_t count = tiling->length - start < tile ? tiling->length - start : tile;
            CopyIn(start, count);
            Compute(count);
            CopyOut(start, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t start, uint32_t count) {
        LocalTensor<T> values = inputs.AllocTensor<T>();
        DataCopyPad(values, xGm[start], Row(count), DataCopyPadExtParams<T>{false, 0, 0, 0});
        inputs.EnQue(values);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<T> values = inputs.DeQue<T>();
        LocalTensor<T> results = outputs.AllocTensor<T>();
        if constexpr (hasSlope) {
            LeakyRelu(results, values, static_cast<T>(tiling->slope), count);
        } else {
            Relu(results, values, count);
        }
        outputs.EnQue(results);
        inputs.FreeTensor(values);
    }

    __aicore__ inline void CopyOut(uint32_t start, uint32_t count) {
        LocalTensor<T> results = outputs.DeQue<T>();
        DataCopyPad(yGm[start], results, Row(count));
        outputs.FreeTensor(results);
    }

    __aicore__ inline DataCopyExtParams Row(uint32_t count) { return {1, uint32_t(count * sizeof(T)), 0, 0, 0}; }

    const LeakyReluTilingData* tiling;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    GlobalTensor<T> xGm, yGm;
};

extern "C" __global__ __aicore__ void leaky_relu(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    if (TILING_KEY_IS(1)) {
        KernelLeakyRelu<DTYPE_X, false> op;
        op.Init(x, y, &tilingData);
        op.Process();
    } else if (TILING_KEY_IS(2)) {
        KernelLeakyRelu<DTYPE_X, true> op;
        op.Init(x, y, &tilingData);
        op.Process();
    }
}
