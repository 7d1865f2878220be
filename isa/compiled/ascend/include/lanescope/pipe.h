// What hands out the unified buffer: TPipe, pools and LocalMemAllocator.
#pragma once
#pragma clang system_header

#include "queues.h"

namespace lanescope {

// What a TPipe and a TBufPool have in common.
template <class Source>
class Divisible : public Resource {
  public:
    template <class T>
    LANESCOPE_INLINE bool InitBuffer(T& que, uint8_t num, uint32_t len) {
        return call<bool>("TPipe.InitBuffer", source(), fresh(que), num, len);
    }

    template <AscendC::TPosition pos>
    LANESCOPE_INLINE bool InitBuffer(AscendC::TBuf<pos>& buf, uint32_t len) {
        return call<bool>("TPipe.InitBuffer", source(), fresh(buf), len);
    }

    template <class T>
    LANESCOPE_INLINE bool InitBufPool(T& bufPool, uint32_t len) {
        return call<bool>("TPipe.InitBufPool", source(), fresh(bufPool.as_pool()), len);
    }

    template <class T, class U>
    LANESCOPE_INLINE bool InitBufPool(T& bufPool, uint32_t len, U& shareBuf) {
        return call<bool>("TPipe.InitBufPool", source(), fresh(bufPool.as_pool()), len, shareBuf.as_pool().object());
    }

    LANESCOPE_INLINE void Reset() { call("TPipe.Reset", source()); }

  private:
    LANESCOPE_INLINE Handle source() { return static_cast<Source*>(this)->object(); }

    template <class T>
    static LANESCOPE_INLINE Handle fresh(T& receiver) {
        receiver.part_from_original();
        return receiver.object();
    }
};

}  // namespace lanescope

namespace AscendC {

class TPipe : public lanescope::Divisible<TPipe> {
  public:
    LANESCOPE_INLINE TPipe() { object(); }
    LANESCOPE_INLINE ~TPipe() { lanescope::call("~TPipe", object()); }

    LANESCOPE_INLINE lanescope::Handle object() const { return made_as("TPipe"); }

    using Divisible::InitBuffer;

    // Each tuple is one buffer's address and length.
    template <class T, class U, class V, class... Addrs>
    LANESCOPE_INLINE bool InitBuffer(T& que, const Std::tuple<U, V>& addr0, const Addrs&... addrs) {
        que.part_from_original();
        uint32_t starts[] = {uint32_t(Std::get<0>(addr0)), uint32_t(Std::get<0>(addrs))...};
        uint32_t sizes[] = {uint32_t(Std::get<1>(addr0)), uint32_t(Std::get<1>(addrs))...};
        constexpr size_t count = 1 + sizeof...(addrs);
        using Numbers = lanescope::Span<uint32_t, count>;
        lanescope::call("InitBuffer.placed", object(), que.object(), Numbers{starts, count}, Numbers{sizes, count});
        return true;
    }

    LANESCOPE_INLINE void Init() { lanescope::call("TPipe.Init", object()); }
    LANESCOPE_INLINE void Destroy() { lanescope::call("TPipe.Destroy", object()); }
    LANESCOPE_INLINE void DestroyWithoutPipeAll() { lanescope::call("TPipe.DestroyWithoutPipeAll", object()); }

    template <HardEvent evt>
    LANESCOPE_INLINE TEventID AllocEventID() {
        return lanescope::call<TEventID>("TPipe.AllocEventID", object(), evt);
    }

    template <HardEvent evt>
    LANESCOPE_INLINE TEventID FetchEventID() {
        return FetchEventID(evt);
    }

    LANESCOPE_INLINE TEventID FetchEventID(HardEvent evt) {
        return lanescope::call<TEventID>("TPipe.FetchEventID", object(), evt);
    }

    template <HardEvent evt>
    LANESCOPE_INLINE void ReleaseEventID(TEventID id) {
        lanescope::call("TPipe.ReleaseEventID", object(), evt, id);
    }
};

LANESCOPE_INLINE TPipe* GetTPipePtr() {
    return reinterpret_cast<TPipe*>(lanescope::call<lanescope::Word>("GetTPipePtr"));
}

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public lanescope::Divisible<TBufPool<pos, bufIDSize>> {
  public:
    static constexpr TPosition poolPos = pos;

    LANESCOPE_INLINE lanescope::Handle object() const { return this->made_as("TBufPool", pos, bufIDSize); }
    LANESCOPE_INLINE TBufPool& as_pool() { return *this; }
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator : lanescope::Resource {
  public:
    LANESCOPE_INLINE LocalMemAllocator() { object(); }

    LANESCOPE_INLINE uint32_t GetCurAddr() const {
        return lanescope::call<uint32_t>("LocalMemAllocator.GetCurAddr", object());
    }

    template <TPosition pos, class DataType>
    LANESCOPE_INLINE LocalTensor<DataType> Alloc(uint32_t tileSize) {
        lanescope::Type<PrimT<DataType>> element;
        return lanescope::call<LocalTensor<DataType>>("LocalMemAllocator.Alloc", object(), pos, element, tileSize);
    }

    template <class DataType>
    LANESCOPE_INLINE LocalTensor<DataType> Alloc(uint32_t tileSize) {
        return Alloc<TPosition::VECCALC, DataType>(tileSize);
    }

    template <TPosition pos, class DataType, uint32_t tileSize>
    LANESCOPE_INLINE LocalTensor<DataType> Alloc() {
        return Alloc<pos, DataType>(tileSize);
    }

    template <class DataType, uint32_t tileSize>
    LANESCOPE_INLINE LocalTensor<DataType> Alloc() {
        return Alloc<DataType>(tileSize);
    }

    // For a TensorTrait, whose type holds the position and the size.
    template <class DataType>
    LANESCOPE_INLINE LocalTensor<DataType> Alloc() {
        return Alloc<DataType::tPos, DataType>(DataType::LiteLayoutType::extent());
    }

  private:
    LANESCOPE_INLINE lanescope::Handle object() const { return made_as("LocalMemAllocator", hard); }
};

template <class T, TPosition pos>
LANESCOPE_INLINE bool PopStackBuffer(LocalTensor<T>& popLocal) {
    return lanescope::call<bool>("PopStackBuffer", pos, lanescope::changed(popLocal));
}

}  // namespace AscendC

using AscendC::GetTPipePtr;
