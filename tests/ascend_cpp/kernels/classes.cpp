// Kernels for test_classes.py.
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

// These must not clash with the builtins of the same names.
#include <algorithm>
#include <cmath>

using namespace AscendC;
using namespace std;

#define KERNEL extern "C" __global__ __aicore__ void

template <class... T>
__aicore__ inline void tell(__gm__ int64_t* out, T... values) {
    ((*out++ = int64_t(values)), ...);
}

static_assert(IsSameType<half, half>::value && !IsSameType<half, bfloat16_t>::value);
static_assert(Std::is_same_v<Conditional<false, int, half>::type, half> && SupportType<half, float, half>());
static_assert(Std::is_floating_point<half>::value && !Std::is_floating_point_v<int4b_t>);
static_assert(Std::is_same_v<PrimT<TensorTrait<float>>, float> && Std::is_same_v<PrimT<half>, half>);
static_assert(CeilDivision(7, 2) == 4 && CeilDivision(7, 0) == 0 && DivCeil(8, 4) == 2 && AlignUp(33, 32) == 64);
static_assert(Std::get<1>(Std::make_tuple(1, 2.5f)) == 2.5f && Std::tuple_size_v<Std::tuple<int, half>> == 2);
static_assert(Std::make_index_sequence<3>::size() == 3 && Std::max(1, 2.5) == 2.5 && Std::abs(-3) == 3);
static_assert(sizeof(half) == 2 && sizeof(bfloat16_t) == 2 && int4b_t(13) == -3 && g_coreType == AIV);
static_assert(Crd2Idx(MakeCoord(2, 1), MakeLayout(MakeShape(3, 4), MakeStride(4, 1))) == 9);
static_assert(Crd2Idx(MakeCoord(7), MakeShape(MakeShape(3, 4)), MakeStride(MakeStride(10, 100))) == 210);

KERNEL convert(int n, __gm__ double* x, __gm__ half* halves, __gm__ bfloat16_t* brains, __gm__ float* back) {
    for (int i = 0; i < n; ++i) halves[i] = x[i], back[i] = brains[i] = bfloat16_t(x[i]);
}

KERNEL roots(int n, __gm__ int64_t* x) {
    for (int i = 0; i < n; ++i) x[i] = Std::sqrt(x[i]);
}

KERNEL builtins(__gm__ int64_t* out) {
    set_flag(PIPE_V, PIPE_S, EVENT_ID1);
    wait_flag(PIPE_V, PIPE_S, EVENT_ID1);
    pipe_barrier(PIPE_ALL);
    tell(out + 8 * block_idx, block_idx, block_num, get_block_idx(), get_block_num());
}

template <void (*Operation)(const LocalTensor<float>&, const LocalTensor<float>&, const float&, const int32_t&)>
__aicore__ inline void apply(const LocalTensor<float>& tensor) {
    Operation(tensor, tensor, 3.0f, B32_DATA_NUM_PER_REPEAT);
}

// What operators use and the manual leaves out.
KERNEL idioms(int n, __gm__ int64_t* out) {
    ASSERT(n > 0 && "n must be positive");
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 512);
    auto tensor = buffer.AllocTensor<float>();
    AscendCUtils::SetMask<float>(64);
    Duplicate<float, false>(tensor, 2.0f, MASK_PLACEHOLDER, 1, 1, 8);
    apply<Muls>(tensor);
    apply<Adds<float, true>>(tensor);
    ReduceSum(tensor[64], tensor, tensor[96], 64);
    int64_t bits = GetAccVal();
    if (likely(n)) tell(out, *reinterpret_cast<float*>(&bits), sqrt(float(n)), min(n, 3u), max(n, 3L), abs(-n));
    buffer.template FreeTensor(tensor);
}

KERNEL transpose_by_pointers(__gm__ int64_t* out) {
    LocalTensor<int16_t> rows(TPosition::VECCALC, 0, 256), columns(TPosition::VECCALC, 512, 256);
    CreateVecIndex(rows, int16_t(0), 256);
    __ubuf__ int16_t *to[16], *from[16];
    for (int i = 0; i < 16; ++i) {
        to[i] = (__ubuf__ int16_t*)columns.GetPhyAddr() + 16 * i;
        from[i] = (__ubuf__ int16_t*)rows.GetPhyAddr() + 16 * i;
    }
    TransDataTo5HDImpl(to, from, TransDataTo5HDParams(false, false, 1, 0, 0));
    tell(out, columns(1), columns(16), columns(35));
}

KERNEL copies_are_independent(__gm__ float* x, __gm__ int64_t* out) {
    LocalTensor<float> first(TPosition::VECIN, 64, 32), second = first;
    second.SetSize(8);
    uint32_t shape[] = {4, 8};
    first.SetShapeInfo(ShapeInfo(2, shape, DataFormat::NZ));
    LocalTensor<float> third = first;
    first.SetAddrWithOffset(second, 4);
    GlobalTensor<float> whole, rest;
    whole.SetGlobalBuffer(x, 16);
    rest = whole;
    rest.SetGlobalBuffer(x + 4, 12);
    tell(out, third.GetSize(), second.GetSize(), uint32_t(third.GetPhyAddr()), uint32_t(first.GetPhyAddr()));
    tell(out + 4, whole.GetSize(), rest[2].GetSize(), whole.GetPhyAddr() - x, rest.GetPhyAddr(2) - x);
    tell(out + 8, GetShapeSize(third.GetShapeInfo()), third.GetShapeInfo().shape[1], third.GetShapeInfo().dataFormat);
}

KERNEL views(__gm__ int64_t* out) {
    LocalTensor<half> tensor(TPosition::VECOUT, 256, 64);
    auto nibbles = tensor.ReinterpretCast<int4b_t>()[64];
    tensor.SetUserTag(-5);
    tell(out, uint32_t(tensor[32][-16].GetPhyAddr()), tensor[16].ReinterpretCast<float>().GetSize());
    tell(out + 2, tensor.GetLength());
    tell(out + 3, uint32_t(nibbles.GetPhyAddr()), nibbles.GetSize(), tensor[16].GetUserTag(), tensor.GetPosition());
}

KERNEL elements(__gm__ int32_t* x) {
    GlobalTensor<int32_t> global;
    global.SetGlobalBuffer(x);
    LocalTensor<int32_t> local(TPosition::VECCALC, 0, 8);
    local(0) = global(1);
    auto before = local(0);
    local(0) += 10;
    global(0) = before;
    global(2) = local(0);
}

KERNEL element_past_the_end() {
    LocalTensor<float> small(TPosition::VECCALC, 0, 8);
    LocalTensor<float> next(TPosition::VECCALC, 32, 8);
    small(8) = 1;
}

KERNEL traits(__gm__ int64_t* out) {
    auto layout = MakeLayout(MakeShape(Std::Int<4>{}, Std::Int<16>{}), MakeStride(Std::Int<16>{}, Std::Int<1>{}));
    using Trait = decltype(MakeTensorTrait<float, TPosition::VECIN>(layout));
    static_assert(decltype(layout(MakeCoord(Std::Int<2>{}, Std::Int<3>{})))::value == 35);
    LocalMemAllocator<> allocator;
    auto first = allocator.Alloc<half, 16>();
    auto second = allocator.Alloc<Trait>();
    LocalTensor<Trait> placed(1024);
    Duplicate(placed, 3.0f, 64);
    tell(out, first.GetSize(), second.GetSize(), second.GetPosition(), allocator.GetCurAddr(), placed.GetValue(63));
}

static constexpr TQueConfig config{.bufferNumber = 2};

KERNEL queues(__gm__ int64_t* out) {
    TPipe pipe;
    TQue<QuePosition::VECIN, 1, &config> queue;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 0> in_place;
    GetTPipePtr()->InitBuffer(queue, 2, 64);
    pipe.InitBuffer(in_place, 1, 32);
    auto tensor = queue.AllocTensor<float>();
    queue.EnQue(tensor);
    tell(out, GetTPipePtr() == &pipe, queue.VacantInQue(), queue.GetTensorCountInQue(), queue.HasIdleBuffer());
    queue.DeQue();
    queue.FreeTensor(tensor);
    in_place.AllocTensor(tensor);
    LocalTensor<float> rest;
    PopStackBuffer<float, TPosition::LCM>(rest);
    auto taken = pipe.AllocEventID<HardEvent::V_S>();
    tell(out + 4, uint32_t(tensor.GetPhyAddr()), uint32_t(rest.GetPhyAddr()), taken, pipe.FetchEventID(HardEvent::V_S));
}

__aicore__ __attribute__((noinline)) TBuf<> buffer_of(uint32_t size) {
    TBuf<> made;
    GetTPipePtr()->InitBuffer(made, size);
    return made;
}

KERNEL copied_buffers(__gm__ int64_t* out) {
    {
        TPipe earlier;
        buffer_of(1024);
    }
    TPipe pipe;
    TBuf<> buffers[2];
    for (int i = 0; i < 2; ++i) buffers[i] = buffer_of(32 << i);
    TBuf<> copy = buffers[0];
    pipe.InitBuffer(copy, 128);
    tell(out, buffers[0].Get<uint8_t>().GetSize(), buffers[1].Get<uint8_t>().GetSize(), copy.Get<uint8_t>().GetSize());
    tell(out + 3, uint32_t(copy.GetWithOffset<float>(8, 32).GetPhyAddr()));
    pipe.Destroy();
}

// It hands out every other stretch.
class Spaced {
  public:
    template <class T>
    __aicore__ inline void InitBuffer(T& que, uint8_t num, uint32_t len) {
        auto handle = GetBufHandle(GetCurBufSize());
        que.InitStartBufHandle(handle, num, len);
        for (int i = 0; i < num; ++i) que.InitBufHandle(this, i, handle, GetCurAddr() + 2 * i * len, len);
        SetCurAddr(GetCurAddr() + 2 * num * len);
        SetCurBufSize(GetCurBufSize() + num);
    }

    EXTERN_IMPL_BUFPOOL(Spaced, TPosition::VECCALC, 4);
};

KERNEL pools(int size, __gm__ int64_t* out) {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> first, second;
    Spaced own;
    TBuf<> a, b, c;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBufPool(first, 256);
    pipe.InitBufPool(second, 256, first);
    pipe.InitBufPool(own, size);
    first.InitBuffer(a, 64);
    first.Reset();
    second.InitBuffer(b, 64);
    own.InitBuffer(queue, 2, 32);
    own.InitBuffer(c, 1, 32);
    tell(out, uint32_t(b.Get<float>().GetPhyAddr()), uint32_t(c.Get<float>().GetPhyAddr()), own.GetCurBufSize());
    for (int i = 0; i < 2; ++i) tell(out + 3 + i, uint32_t(queue.AllocTensor<float>().GetPhyAddr()));
    own.Reset();
    tell(out + 5, own.GetCurAddr());
}

KERNEL placed_queue(int address, __gm__ int64_t* out) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, Std::make_tuple(address, 64), Std::make_tuple(0, 32));
    auto first = queue.AllocTensor<half>(), second = queue.AllocTensor<half>();
    tell(out, uint32_t(first.GetPhyAddr()), first.GetSize(), uint32_t(second.GetPhyAddr()), second.GetSize());
}

KERNEL lists(GM_ADDR list, int index, __gm__ int64_t* out) {
    ListTensorDesc tensors(list);
    TensorDesc<float> desc;
    uint64_t shape[4];
    desc.SetShapeAddr(shape);
    tensors.GetDesc(desc, index);
    tell(out, tensors.GetSize(), desc.GetDim(), desc.GetIndex(), desc.GetShape(1), shape[0]);
    tell(out + 5, desc.GetDataObj().GetSize(), desc.GetDataPtr()[1], tensors.GetDataPtr<float>(0)[2]);
}

KERNEL group(GM_ADDR slots, __gm__ float* x, int arrivers) {
    GroupBarrier<PipeMode::MTE3_MODE> barrier(slots, arrivers, 1);
    GlobalTensor<float> global;
    global.SetGlobalBuffer(x);
    LocalTensor<float> local(TPosition::VECCALC, 0, 32);
    if (block_idx) {
        Duplicate(local, float(block_idx), 16);
        PipeBarrier<PIPE_ALL>();
        DataCopy(global[16 * block_idx], local, 16);
        barrier.Arrive(block_idx - 1);
    } else {
        barrier.Wait(0);
        global.SetValue(0, global.GetValue(16) + global.GetValue(32));
    }
}

KERNEL absent_input(GM_ADDR x, int is_used) {
    GlobalTensor<float> optional;
    optional.SetGlobalBuffer((__gm__ float*)x + 4096, 8);
    if (is_used) DataCopy(LocalTensor<float>(TPosition::VECIN, 0, 8), optional, 8);
}

KERNEL misuse(int how, uint64_t junk) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    TBuf<> buffer;
    LocalTensor<float> tensor;
    if (how == 0) Duplicate(tensor[8], 1.0f, 8);
    if (how == 1) tensor(0) = 1;
    if (how == 2) queue.AllocTensor<float>();
    if (how == 3) buffer.Get<float>();
    pipe.InitBuffer(queue, 1, 32);
    tensor = queue.AllocTensor<float>();
    if (how == 4) *reinterpret_cast<uint64_t*>(&tensor) = junk;
    if (how == 5) *reinterpret_cast<uint64_t*>(&queue) = junk;
    queue.FreeTensor(tensor);
}

KERNEL many_tensors(int n, __gm__ int64_t* out) {
    LocalTensor<float> first(TPosition::VECOUT, 0, 8);
    first.SetValue(7, 5);
    for (int i = 0; i < n; ++i) LocalTensor<float> passing(TPosition::VECIN, 0, 1 + i);
    tell(out, first.GetValue(7), first.GetSize(), first.GetPosition());
}

class Holder {
  public:
    __aicore__ inline void Run(__gm__ float* x) {
        source.SetGlobalBuffer(x, 8);
        pipe.InitBuffer(this->inbox, 2, 32);
        LocalTensor<float> tile = inbox.AllocTensor<float>();
        DataCopy(tile, source, 8);
        inbox.EnQue(tile);
        tile = inbox.DeQue<float>();
        inbox.FreeTensor(tile);
    }

  private:
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inbox;
    GlobalTensor<float> source;
};

KERNEL named(__gm__ float* x) { Holder().Run(x); }
