// The AscendC examples of tools/faults/codes. `name<false>` is the faulty kernel, and "faulty" marks where it is found.
#include "kernel_operator.h"

using namespace AscendC;

template <class T>
__aicore__ inline GlobalTensor<T> global(__gm__ T* pointer) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(pointer);
    return tensor;
}

template <bool repaired>
__global__ __aicore__ void copy_rounding(int n, __gm__ float* out) {
    LocalTensor<float> ones(TPosition::VECCALC, 0, 16);
    Duplicate(ones, 1.0f, n);
    PipeBarrier<PIPE_ALL>();
    if (repaired) DataCopyPad(global(out), ones, DataCopyExtParams{1, n * 4u, 0, 0, 0});
    else DataCopy(global(out), ones, n);  // faulty
}

template <bool repaired>
__global__ __aicore__ void core_overlap(__gm__ half* out) {
    int block = GetBlockIdx();
    LocalTensor<half> row(TPosition::VECCALC, 0, 16);
    Duplicate(row, half(block + 1), 16);
    PipeBarrier<PIPE_ALL>();
    auto target = global(out + block * 11);
    if (repaired) DataCopyPad(target, row, DataCopyExtParams{1, 11 * 2, 0, 0, 0});
    else DataCopy(target, row, 16);  // faulty
}

template <bool repaired>
__global__ __aicore__ void flags(__gm__ float* out) {
    LocalTensor<float> row(TPosition::VECCALC, 0, 64);
    if (repaired) SetFlag<HardEvent::MTE3_V>(0);
    for (int number = 0; number < 2; ++number) {
        WaitFlag<HardEvent::MTE3_V>(0);  // faulty
        Duplicate(row, float(number), 64);
        SetFlag<HardEvent::V_MTE3>(0);
        WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(global(out + number * 64), row, 64);
        SetFlag<HardEvent::MTE3_V>(0);
    }
    if (repaired) WaitFlag<HardEvent::MTE3_V>(0);
}

template <bool repaired>
__global__ __aicore__ void operand_overlap(__gm__ half* x, __gm__ float* out) {
    LocalTensor<half> halves(TPosition::VECCALC, 0, 512);
    auto floats = repaired ? LocalTensor<float>(TPosition::VECCALC, 1024, 256) : halves.ReinterpretCast<float>();
    DataCopy(halves, global(x), 256);
    PipeBarrier<PIPE_ALL>();
    Cast(floats, halves, RoundMode::CAST_NONE, 256);  // faulty
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(out), floats, 256);
}

template <bool repaired>
__global__ __aicore__ void pipe_race(__gm__ float* out) {
    LocalTensor<float> row(TPosition::VECCALC, 0, 64);
    for (int number = 0; number < 2; ++number) {
        Duplicate(row, float(number), 64);  // faulty
        SetFlag<HardEvent::V_MTE3>(0);
        WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(global(out + number * 64), row, 64);
        if (repaired) SetFlag<HardEvent::MTE3_V>(0), WaitFlag<HardEvent::MTE3_V>(0);
    }
}

template <bool repaired>
__global__ __aicore__ void queue_misuse(int n, __gm__ float* out) {
    TPipe pipe;
    TQue<TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 2, 64 * 4);
    for (int start = 0; start < n; start += 64) {
        auto ones = queue.AllocTensor<float>();  // faulty
        Duplicate(ones, 1.0f, 64);
        queue.EnQue(ones);
        ones = queue.DeQue<float>();
        DataCopy(global(out + start), ones, 64);
        if (repaired) queue.FreeTensor(ones);
    }
}

template <bool repaired>
__global__ __aicore__ void repeat_range(int n, __gm__ float* out) {
    LocalTensor<float> ones(TPosition::VECCALC, 0, n);
    if (repaired) Duplicate(ones, 1.0f, n);
    else Duplicate(ones, 1.0f, 64, n / 64, 1, 8);  // faulty
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(out), ones, n);
}

template <bool repaired>
__global__ __aicore__ void scalar_cache(__gm__ int32_t* out) {
    int block = GetBlockIdx();
    if (!repaired) return global(out).SetValue(block, block + 1);  // faulty
    LocalTensor<int32_t> value(TPosition::VECCALC, 0, 8);
    value.SetValue(0, block + 1);
    DataCopyPad(global(out + block), value, DataCopyExtParams{1, 4, 0, 0, 0});
}

template <bool repaired>
__global__ __aicore__ void sort_misuse(__gm__ float* x, __gm__ float* out) {
    LocalTensor<float> scores(TPosition::VECCALC, 0, 96);
    LocalTensor<int32_t> indices(TPosition::VECCALC, 1024, 96);
    LocalTensor<float> groups(TPosition::VECCALC, 2048, 192);
    LocalTensor<float> merged(TPosition::VECCALC, 3072, 192);
    DataCopy(scores, global(x), 96);
    CreateVecIndex(indices, 0, 96);
    PipeBarrier<PIPE_ALL>();
    Sort32(groups, scores, indices.ReinterpretCast<uint32_t>(), 3);
    MrgSortSrcList<float> lists(groups, groups[repaired ? 64 : 128], groups[repaired ? 128 : 0], groups);
    uint16_t lengths[4] = {repaired ? 32 : 64, 32, repaired ? 32 : 0, 0};
    MrgSort(merged, lists, MrgSort4Info(lengths, false, repaired ? 0b111 : 0b11, 1));  // faulty
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(out), merged, 192);
}

template <bool repaired>
__global__ __aicore__ void sticky_state(__gm__ float* total) {
    LocalTensor<float> ones(TPosition::VECCALC, 0, 8);
    Duplicate(ones, 1.0f, 8);
    PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<float>();  // faulty
    DataCopy(global(total), ones, 8);
    if (repaired) SetAtomicNone();
}

template <bool repaired>
__global__ __aicore__ void tensor_overrun(int n, __gm__ float* out) {
    TPipe pipe;
    TBuf<> ones, other;
    pipe.InitBuffer(ones, repaired ? n * 4 : n);
    pipe.InitBuffer(other, 1024);
    Duplicate(ones.Get<float>(), 1.0f, n);  // faulty
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(out), ones.Get<float>(), n);  // faulty
}

template <bool repaired>
__global__ __aicore__ void trap(int n, __gm__ float* out) {
    if (!repaired) ascendc_assert(n % 8 == 0, "n = %d is not whole blocks", n);  // faulty
    LocalTensor<float> ones(TPosition::VECCALC, 0, 16);
    Duplicate(ones, 1.0f, n);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(global(out), ones, DataCopyExtParams{1, n * 4u, 0, 0, 0});
}

template <bool repaired>
__global__ __aicore__ void ub_alignment(__gm__ float* x, __gm__ float* out) {
    LocalTensor<float> tile(TPosition::VECCALC, 0, 16);
    LocalTensor<float> result(TPosition::VECCALC, 64, 8);
    DataCopy(tile, global(x + repaired), repaired ? 8 : 16);
    PipeBarrier<PIPE_ALL>();
    Muls(result, tile[!repaired], 2.0f, 8);  // faulty
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(out), result, 8);
}

template <bool repaired>
__global__ __aicore__ void ub_capacity(int n, __gm__ float* out) {
    int tile = repaired ? Std::min(n, 8192) : n;
    TPipe pipe;
    TQue<TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 2, tile * 4);  // faulty
    for (int start = 0; start < n; start += tile) {
        auto ones = queue.AllocTensor<float>();
        Duplicate(ones, 1.0f, tile);
        queue.EnQue(ones);
        ones = queue.DeQue<float>();
        DataCopy(global(out + start), ones, tile);
        queue.FreeTensor(ones);
    }
}

template <bool repaired>
__global__ __aicore__ void unset_size(int n, __gm__ int32_t* x) {
    GlobalTensor<int32_t> x_gm;
    if (repaired) x_gm.SetGlobalBuffer(x, n);
    else x_gm.SetGlobalBuffer(x);
    for (int i = 0, size = x_gm.GetSize(); i < size; ++i)  // faulty
        x_gm.SetValue(i, i);
}

template <bool repaired>
__global__ __aicore__ void unsupported(__gm__ float* out) {
    LocalTensor<float> ones(TPosition::VECCALC, 0, 8);
    Duplicate(ones, 1.0f, 8);
    PipeBarrier<PIPE_ALL>();
    if (repaired) DataCopy(global(out), ones, 8);
    else DataCopyPad(global(out), ones, DataCopyExtParams{1, 32, 0, 0, 0});  // faulty
}

template <bool repaired>
__global__ __aicore__ void unwritten_data(__gm__ int32_t* out) {
    LocalTensor<int32_t> counts(TPosition::VECCALC, 0, 8);
    Duplicate(counts, 0, repaired ? 8 : 5);
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(out), counts, 8);  // faulty
}

#define BOTH(name) __attribute__((used)) auto name##_faulty = name<false>, name##_repaired = name<true>;
BOTH(copy_rounding) BOTH(core_overlap) BOTH(flags) BOTH(operand_overlap) BOTH(pipe_race) BOTH(queue_misuse)
BOTH(repeat_range) BOTH(scalar_cache) BOTH(sort_misuse) BOTH(sticky_state) BOTH(tensor_overrun) BOTH(trap)
BOTH(ub_alignment) BOTH(ub_capacity) BOTH(unset_size) BOTH(unsupported) BOTH(unwritten_data)
