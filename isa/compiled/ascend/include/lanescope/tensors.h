// LocalTensor and GlobalTensor. They are plain values, so a copy is independent of its original. See tensors.py.
#pragma once
#pragma clang system_header

#include "basics.h"
#include "shape_info.h"

namespace lanescope {

// `home` and `shape` mean something only to Python, and are 0 for none. `start` and `end` are in bytes.
struct Extent {
    Word home = 0, shape = 0;
    int64_t start = 0, end = 0;
};

template <class Tensor>
struct AsExtent {
    static LANESCOPE_INLINE void put(Word* words, const Tensor& tensor) {
        const Extent& extent = tensor.extent_;
        words[0] = extent.home, words[1] = extent.shape, words[2] = extent.start, words[3] = extent.end;
    }
    static LANESCOPE_INLINE Tensor get(const Word* words) {
        Tensor tensor;
        tensor.extent_ = {words[0], words[1], int64_t(words[2]), int64_t(words[3])};
        return tensor;
    }
};

// What both kinds of tensor have. An offset wraps at the width of `Index`, so that -8 leads back.
template <template <class> class Kind, class T, class Index>
class Elements {
  public:
    using PrimType = AscendC::PrimT<T>;

    LANESCOPE_INLINE Kind<T> operator[](const Index offset) const {
        if constexpr (__is_same(PrimType, int4b_t)) return call<Kind<T>>("Tensor.__getitem__", self(), offset);
        else return view<T>(std::make_signed_t<Index>(offset * Index(sizeof(PrimType))));
    }

    template <class CAST_T>
    LANESCOPE_INLINE Kind<CAST_T> ReinterpretCast() const {
        return view<CAST_T>(0);
    }

    LANESCOPE_INLINE PrimType GetValue(const Index index) const {
        return call<std::remove_cv_t<PrimType>>("Tensor.GetValue", self(), index);
    }

    template <class Value = PrimType>
    LANESCOPE_INLINE void SetValue(const Index index, const Value value) const {
        call("Tensor.SetValue", self(), index, static_cast<PrimType>(value));
    }

    // A load through the reference is a GetValue, and a store a SetValue.
    LANESCOPE_INLINE PrimType& operator()(const Index index) const {
        return *reinterpret_cast<PrimType*>(call<Word>("Tensor.reference", self(), index));
    }

    LANESCOPE_INLINE Index GetSize() const { return call<Index>("Tensor.GetSize", self()); }

    LANESCOPE_INLINE void SetShapeInfo(const AscendC::ShapeInfo& shapeInfo) {
        call("Tensor.SetShapeInfo", changed(self()), shapeInfo);
    }

    LANESCOPE_INLINE AscendC::ShapeInfo GetShapeInfo() const {
        return call<AscendC::ShapeInfo>("Tensor.GetShapeInfo", self());
    }

    Extent extent_;
    PrimType* element_[0] = {};  // It takes no room, and tells the debugger the type. See variables.py.

  protected:
    LANESCOPE_INLINE Kind<T>& self() { return static_cast<Kind<T>&>(*this); }
    LANESCOPE_INLINE const Kind<T>& self() const { return static_cast<const Kind<T>&>(*this); }

  private:
    template <class U>
    LANESCOPE_INLINE Kind<U> view(int64_t skipped) const {
        Kind<U> tensor;
        tensor.extent_ = {extent_.home, 0, extent_.start + skipped, extent_.end};
        return tensor;
    }
};

// An operator between two tensors, which runs when it is assigned to a third. See operators.h.
template <class Call>
struct Pending {
    Call into;
};
template <class Call>
Pending(Call) -> Pending<Call>;

}  // namespace lanescope

namespace AscendC {

using TTagType = int32_t;

template <class T>
class LocalTensor : public lanescope::Elements<LocalTensor, T, uint32_t> {
  public:
    LANESCOPE_INLINE constexpr LocalTensor() {}

    LANESCOPE_INLINE LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize) {
        *this = lanescope::call<LocalTensor>("LocalTensor", lanescope::Type<PrimT<T>>{}, pos, addr, tileSize);
    }

    // For a TensorTrait, whose type holds the position and the size.
    template <class Trait = T, class = typename Trait::LiteLayoutType>
    LANESCOPE_INLINE LocalTensor(uint32_t addr) : LocalTensor(Trait::tPos, addr, Trait::LiteLayoutType::extent()) {}

    template <class Call>
    LANESCOPE_INLINE void operator=(const lanescope::Pending<Call>& operation) const {
        operation.into(*this);
    }

    LANESCOPE_INLINE void SetSize(const uint32_t size) { change("LocalTensor.SetSize", size); }
    LANESCOPE_INLINE void SetBufferLen(uint32_t dataLen) { change("LocalTensor.SetBufferLen", dataLen); }
    LANESCOPE_INLINE uint32_t GetLength() const { return lanescope::call<uint32_t>("LocalTensor.GetLength", *this); }
    LANESCOPE_INLINE int32_t GetPosition() const { return lanescope::call<int32_t>("LocalTensor.GetPosition", *this); }
    LANESCOPE_INLINE void SetUserTag(const TTagType tag) { lanescope::call("LocalTensor.SetUserTag", *this, tag); }
    LANESCOPE_INLINE TTagType GetUserTag() const { return lanescope::call<TTagType>("LocalTensor.GetUserTag", *this); }

    LANESCOPE_INLINE uint64_t GetPhyAddr(const uint32_t offset = 0) const {
        return lanescope::call<uint64_t>("LocalTensor.GetPhyAddr", (*this)[offset]);
    }

    template <class S>
    LANESCOPE_INLINE void SetAddrWithOffset(const LocalTensor<S>& src, uint32_t offset) {
        change("LocalTensor.SetAddrWithOffset", src, offset);
    }

  private:
    template <class... Arguments>
    LANESCOPE_INLINE void change(const char* name, const Arguments&... arguments) {
        lanescope::call(name, lanescope::changed(*this), arguments...);
    }
};

template <class T>
class GlobalTensor : public lanescope::Elements<GlobalTensor, T, uint64_t> {
  public:
    using PrimType = PrimT<T>;

    LANESCOPE_INLINE constexpr GlobalTensor() {}

    LANESCOPE_INLINE void SetGlobalBuffer(PrimType* buffer, uint64_t bufferSize) {
        lanescope::call("GlobalTensor.SetGlobalBuffer", lanescope::changed(*this), uintptr_t(buffer), bufferSize);
    }

    LANESCOPE_INLINE void SetGlobalBuffer(PrimType* buffer) {
        lanescope::call("GlobalTensor.SetGlobalBuffer", lanescope::changed(*this), uintptr_t(buffer));
    }

    LANESCOPE_INLINE const PrimType* GetPhyAddr() const { return GetPhyAddr(0); }

    LANESCOPE_INLINE PrimType* GetPhyAddr(const uint64_t offset) const {
        return lanescope::call<PrimType*>("GlobalTensor.GetPhyAddr", (*this)[offset]);
    }

    template <CacheRwMode rwMode = CacheRwMode::RW>
    LANESCOPE_INLINE void SetL2CacheHint(CacheMode mode) {
        lanescope::call("GlobalTensor.SetL2CacheHint rwMode", lanescope::changed(*this), mode, rwMode);
    }

  private:
    char is_global_[0] = {};  // For the debugger.
};

}  // namespace AscendC

template <class T>
struct lanescope::Wire<AscendC::LocalTensor<T>> : AsExtent<AscendC::LocalTensor<T>> {
    static constexpr Code code{"LocalTensor", 4, code_of_target<__remove_cv(AscendC::PrimT<T>)>};
};

template <class T>
struct lanescope::Wire<AscendC::GlobalTensor<T>> : AsExtent<AscendC::GlobalTensor<T>> {
    static constexpr Code code{"GlobalTensor", 4, code_of_target<__remove_cv(AscendC::PrimT<T>)>};
};
