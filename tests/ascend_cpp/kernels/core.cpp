// Kernels for test_core_launch.py, which finds lines by the comments at their ends.
#include "kernel_operator.h"

using namespace AscendC;

#define KERNEL extern "C" __global__ __aicore__ void

template <class T>
__aicore__ inline GlobalTensor<T> global(__gm__ T* pointer) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(pointer);
    return tensor;
}

__aicore__ inline void put(__gm__ int32_t* to, int32_t value) { global(to).SetValue(GetBlockIdx() * 16, value); }

KERNEL architecture(__gm__ int32_t* out) {
    out[0] = __NPU_ARCH__;
    out[1] = __CCE_AICORE__;
}

struct Settings {
    int32_t count;
    int32_t table[8];
    float scale;
};

int32_t visits = 5;

KERNEL private_state(__gm__ int32_t* out, Settings settings) {
    volatile int32_t local = GetBlockIdx();
    visits += GetBlockIdx();
    *(volatile int32_t*)&settings.count += GetBlockIdx();
    SyncAll();
    put(out, visits * 10000 + settings.count * 100 + local);
}

KERNEL scalars(__gm__ float* out, half a, bfloat16_t b, int8_t c, bool d, __gm__ Settings* settings) {
    out[0] = a;
    out[1] = ToFloat(b);
    out[2] = c;
    out[3] = d;
    out[4] = settings->table[7] * settings->scale;
}

KERNEL through_ub(__gm__ int32_t* x, __gm__ int32_t* y, int32_t index) {
    LocalTensor<int32_t> tensor(TPosition::VECCALC, 0, 16);
    __ubuf__ int32_t* pointer = (__ubuf__ int32_t*)tensor.GetPhyAddr();
    if (pointer == nullptr) return;
    DataCopy(tensor, global(x), 8);
    PipeBarrier<PIPE_ALL>();
    pointer[0] = pointer[index] + 100;  // ub
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(y), tensor, 8);
}

KERNEL unordered_store(__gm__ int32_t* y) {
    LocalTensor<int32_t> tensor(TPosition::VECCALC, 0, 8);
    Duplicate(tensor, 1, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(y), tensor, 8);
    *(__ubuf__ int32_t*)tensor.GetPhyAddr() = 2;  // unordered
}

KERNEL store_at(__gm__ int32_t* x, __gm__ int32_t* y, int64_t index, int64_t step) {
    x[index + step * GetBlockIdx()] = 1;  // store
}

KERNEL idle_pointer(__gm__ int32_t* x, __gm__ int32_t* y, int64_t offset, bool reads) {
    GlobalTensor<int32_t> far = global(x + offset);
    y[0] = reads ? far.GetValue(0) : 7;  // far
}

KERNEL bare_number(__gm__ int32_t* y, uint32_t offset) { y[0] = *(__ubuf__ int32_t*)uintptr_t(offset); }

KERNEL stack_as_global(__gm__ int32_t* y) {
    int32_t local[8] = {};
    y[0] = global(local).GetValue(0);
}

__aicore__ inline int32_t fresh(GlobalTensor<int32_t> flag) {
    DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flag);
    return flag.GetValue(0);
}

// Block `writer` hands a number to the others, which wait in one of several ways.
KERNEL hand_over(__gm__ int32_t* flag, __gm__ int32_t* data, __gm__ int32_t* out, int32_t writer, int32_t way) {
    if (GetBlockIdx() == writer) {
        WriteGmByPassDCache(data, 42);
        DataSyncBarrier<MemDsbT::ALL>();
        WriteGmByPassDCache(flag, 1);
        return;
    }
    int32_t seen = 0;
    if (way == 0) {
        while (ReadGmByPassDCache(flag) == 0) {
        }
    } else if (way == 1) {
        do {
            seen = fresh(global(flag));
        } while (seen != 1);
    } else if (way == 2) {
        for (;;) {
            DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(global(flag));
            int32_t value = *(volatile __gm__ int32_t*)flag;
            bool is_set = value > 0;
            if (is_set) break;
        }
    } else {
        int32_t pass = 0;
        while (pass < way) {
            seen += ReadGmByPassDCache(flag);
            ++pass;
        }
    }
    put(out, ReadGmByPassDCache(data));
}

KERNEL spins(__gm__ int32_t* y) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    while (!queue.HasTensorInQue()) {}
}

KERNEL system_workspace(GM_ADDR out, GM_ADDR workspace) { *(__gm__ int64_t*)out = GetSysWorkSpacePtr() - workspace; }

KERNEL last_of_list(GM_ADDR list, __gm__ float* out) {
    __gm__ uint64_t* words = (__gm__ uint64_t*)list;
    __gm__ uint64_t* addresses = words + words[0] / 8;
    out[0] = ((__gm__ float*)addresses[1])[5];
    out[1] = words[4] * 10 + words[5];
}

class Doubler {
public:
    __aicore__ inline void Run(__gm__ float* x, int32_t count) {
        LocalTensor<float> values(TPosition::VECCALC, 0, 64);
        DataCopy(values, global(x), 64);  // in
        PipeBarrier<PIPE_ALL>();
        if (count > 8) {
            Add(values, values, values, count);  // many
        } else {
            Add(values, values, values, count);  // few
        }
        PipeBarrier<PIPE_ALL>();
        DataCopy(global(x), values, 64);  // out
    }
};

KERNEL doubled(__gm__ float* x, int32_t count) {
    Doubler().Run(x, count);  // call
}

template <class T, int value>
__global__ __aicore__ void fill(__gm__ T* out) {
    out[0] = T(value);
}
