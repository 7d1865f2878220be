// Queues and TBuf.
#pragma once
#pragma clang system_header

#include "resource.h"
#include "tensors.h"

namespace AscendC {

using TBufHandle = uint8_t*;

// Only the conversions of layout change a result. The sizes are hints to the vendor's compiler.
struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

}  // namespace AscendC

namespace lanescope {

constexpr int32_t conversions_in(int32_t mask) { return mask; }
constexpr int32_t conversions_in(const AscendC::TQueConfig* config) { return config->nd2nz | config->nz2nd << 1; }

// What a user-defined pool calls on a queue or a TBuf.
template <class Owner>
class Placeable : public Resource {
  public:
    LANESCOPE_INLINE void InitStartBufHandle(AscendC::TBufHandle startBufhandle, uint8_t num, uint32_t len) {
        part_from_original();
        call("InitStartBufHandle", static_cast<Owner*>(this)->object(), num);
    }

    template <class T>
    LANESCOPE_INLINE void InitBufHandle(T* bufPool, uint32_t index, AscendC::TBufHandle bufhandle, uint32_t curPoolAddr,
                                        uint32_t len) {
        auto& pool = bufPool->as_pool();
        call("InitBufHandle", static_cast<Owner*>(this)->object(), pool.object(), index, pool.slot_of(bufhandle),
             curPoolAddr, len);
    }
};

// The methods of `Queue`, which says how its Python object is made.
template <class Queue>
class QueueMethods : public Placeable<Queue> {
    template <class T>
    using Tensor = AscendC::LocalTensor<T>;
    template <class T>
    using Element = Type<AscendC::PrimT<T>>;

  public:
    template <class T>
    LANESCOPE_INLINE Tensor<T> AllocTensor() {
        return ask<Tensor<T>>("TQue.AllocTensor", Element<T>{});
    }

    template <class T>
    LANESCOPE_INLINE void AllocTensor(Tensor<T>& tensor) {
        ask("TQue.AllocTensor", changed(tensor));
    }

    template <class T>
    LANESCOPE_INLINE bool EnQue(const Tensor<T>& tensor) {
        return ask<bool>("TQue.EnQue", tensor);
    }

    template <AscendC::TPosition srcUserPos, AscendC::TPosition dstUserPos, class T>
    LANESCOPE_INLINE bool EnQue(const Tensor<T>& tensor) {
        return ask<bool>("TQue.EnQue", srcUserPos, dstUserPos, tensor);
    }

    template <class T>
    LANESCOPE_INLINE Tensor<T> DeQue() {
        return ask<Tensor<T>>("TQue.DeQue", Element<T>{});
    }

    template <AscendC::TPosition srcUserPos, AscendC::TPosition dstUserPos, class T>
    LANESCOPE_INLINE Tensor<T> DeQue() {
        return ask<Tensor<T>>("TQue.DeQue", srcUserPos, dstUserPos, Element<T>{});
    }

    // The manual leaves this out. Operators use it to wait, and go on with the tensor that they enqueued.
    LANESCOPE_INLINE void DeQue() { DeQue<uint8_t>(); }

    template <class T>
    LANESCOPE_INLINE void DeQue(Tensor<T>& tensor) {
        ask("TQue.DeQue", changed(tensor));
    }

    template <class T>
    LANESCOPE_INLINE void FreeTensor(const Tensor<T>& tensor) {
        ask("TQue.FreeTensor", tensor);
    }

    LANESCOPE_INLINE void FreeAllEvent() { ask("TQue.FreeAllEvent"); }
    LANESCOPE_INLINE bool VacantInQue() { return ask<bool>("TQue.VacantInQue"); }
    LANESCOPE_INLINE bool HasTensorInQue() { return ask<bool>("TQue.HasTensorInQue"); }
    LANESCOPE_INLINE int32_t GetTensorCountInQue() { return ask<int32_t>("TQue.GetTensorCountInQue"); }
    LANESCOPE_INLINE bool HasIdleBuffer() { return ask<bool>("TQue.HasIdleBuffer"); }

  private:
    template <class Result = void, class... Arguments>
    LANESCOPE_INLINE Result ask(const char* name, const Arguments&... arguments) {
        return call<Result>(name, static_cast<Queue*>(this)->object(), arguments...);
    }
};

}  // namespace lanescope

namespace AscendC {

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind : public lanescope::QueueMethods<TQueBind<src, dst, depth, mask>> {
  public:
    LANESCOPE_INLINE lanescope::Handle object() const {
        return this->made_as("TQueBind", src, dst, depth, lanescope::conversions_in(mask));
    }
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<pos == TPosition::VECIN ? TPosition::GM : pos,
                             pos == TPosition::VECOUT ? TPosition::GM : pos, depth, mask> {};

template <TPosition pos = TPosition::LCM>
class TBuf : public lanescope::Placeable<TBuf<pos>> {
  public:
    LANESCOPE_INLINE lanescope::Handle object() const { return this->made_as("TBuf", pos); }

    template <class T>
    LANESCOPE_INLINE LocalTensor<T> Get() const {
        return tensor<T>("TBuf.Get");
    }

    template <class T>
    LANESCOPE_INLINE LocalTensor<T> Get(uint32_t len) const {
        return tensor<T>("TBuf.Get", len);
    }

    template <class T>
    LANESCOPE_INLINE LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) const {
        return tensor<T>("TBuf.GetWithOffset", size, bufOffset);
    }

    template <class T>
    LANESCOPE_INLINE LocalTensor<T> AllocTensor() const {
        return tensor<T>("TBuf.AllocTensor");
    }

    template <class T>
    LANESCOPE_INLINE void FreeTensor(const LocalTensor<T>& tensor) const {
        lanescope::call("TBuf.FreeTensor", object(), tensor);
    }

  private:
    template <class T, class... Arguments>
    LANESCOPE_INLINE LocalTensor<T> tensor(const char* name, Arguments... arguments) const {
        return lanescope::call<LocalTensor<T>>(name, object(), lanescope::Type<PrimT<T>>{}, arguments...);
    }
};

template <pipe_t src, pipe_t dst>
class TQueSync : lanescope::Resource {
  public:
    LANESCOPE_INLINE void SetFlag(TEventID id) { lanescope::call("TQueSync.SetFlag", object(), id); }
    LANESCOPE_INLINE void WaitFlag(TEventID id) { lanescope::call("TQueSync.WaitFlag", object(), id); }

  private:
    LANESCOPE_INLINE lanescope::Handle object() const { return made_as("TQueSync", src, dst); }
};

}  // namespace AscendC
