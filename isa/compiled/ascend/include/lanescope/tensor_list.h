// An input that is a list of tensors. See tensor_lists.py.
#pragma once
#pragma clang system_header

#include "tensors.h"

namespace AscendC {

template <class T>
class TensorDesc {
  public:
    LANESCOPE_INLINE void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
    LANESCOPE_INLINE uint64_t GetDim() const { return ask<uint64_t>("TensorDesc.GetDim"); }
    LANESCOPE_INLINE uint64_t GetIndex() const { return ask<uint64_t>("TensorDesc.GetIndex"); }
    LANESCOPE_INLINE uint64_t GetShape(uint32_t offset) const { return ask<uint64_t>("TensorDesc.GetShape", offset); }
    LANESCOPE_INLINE T* GetDataPtr() const { return ask<T*>("TensorDesc.GetDataPtr"); }
    LANESCOPE_INLINE GlobalTensor<T> GetDataObj() const { return ask<GlobalTensor<T>>("TensorDesc.GetDataObj"); }

  private:
    friend class ListTensorDesc;

    template <class Result, class... Arguments>
    LANESCOPE_INLINE Result ask(const char* name, Arguments... arguments) const {
        return lanescope::call<Result>(name, lanescope::Type<T>{}, list_, index_, arguments...);
    }

    uintptr_t list_ = 0;
    uint32_t index_ = 0;
    uint64_t* shape_ = nullptr;
};

class ListTensorDesc {
  public:
    LANESCOPE_INLINE ListTensorDesc() {}

    LANESCOPE_INLINE ListTensorDesc(void* data, uint32_t length = 0xffffffff, uint32_t shapeSize = 0xffffffff) {
        Init(data, length, shapeSize);
    }

    LANESCOPE_INLINE void Init(void* data, uint32_t length = 0xffffffff, uint32_t shapeSize = 0xffffffff) {
        list_ = uintptr_t(data);
        lanescope::call("ListTensorDesc.Init", list_, length, shapeSize);
    }

    LANESCOPE_INLINE uint32_t GetSize() const { return lanescope::call<uint32_t>("ListTensorDesc.GetSize", list_); }

    template <class T>
    LANESCOPE_INLINE T* GetDataPtr(uint32_t index) const {
        return reinterpret_cast<T*>(lanescope::call<uintptr_t>("ListTensorDesc.GetDataPtr", list_, index));
    }

    template <class T>
    LANESCOPE_INLINE void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        desc.list_ = list_, desc.index_ = index;
        lanescope::call("ListTensorDesc.GetDesc", list_, index, uintptr_t(desc.shape_));
    }

  private:
    uintptr_t list_ = 0;
};

}  // namespace AscendC
