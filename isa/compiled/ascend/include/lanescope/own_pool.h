// A pool whose InitBuffer is the user's own. See own_pools.py.
#pragma once
#pragma clang system_header

#include "pipe.h"

namespace lanescope {

template <AscendC::TPosition pos, uint32_t size>
class OwnPool : public Resource {
  public:
    LANESCOPE_INLINE Handle object() const { return made_as("OwnPool", pos, size); }
    LANESCOPE_INLINE int64_t slot_of(AscendC::TBufHandle handle) const { return handle - slots_; }
    LANESCOPE_INLINE AscendC::TBufHandle slot(uint8_t offset) { return slots_ + offset; }

    template <class Result = void, class... Arguments>
    LANESCOPE_INLINE Result ask(const char* name, Arguments... arguments) {
        return call<Result>(name, object(), arguments...);
    }

  private:
    uint8_t slots_[size];  // Only their addresses are used.
};

}  // namespace lanescope

#define EXTERN_IMPL_BUFPOOL(EXT_BUFPOOL, POSITION, BUFID_SIZE)                                               \
  private:                                                                                                   \
    lanescope::OwnPool<POSITION, BUFID_SIZE> own_pool_;                                                      \
                                                                                                             \
  public:                                                                                                    \
    auto& as_pool() { return own_pool_; }                                                                    \
    void Init() { own_pool_.ask("OwnPool.Init"); }                                                           \
    void Reset() { own_pool_.ask("OwnPool.Reset"); }                                                         \
    AscendC::TBufHandle GetBufHandle(uint8_t offset) { return own_pool_.slot(offset); }                      \
    void SetCurAddr(uint32_t curAddr) { own_pool_.ask("OwnPool.SetCurAddr", curAddr); }                      \
    uint32_t GetCurAddr() { return own_pool_.template ask<uint32_t>("OwnPool.GetCurAddr"); }                 \
    void SetCurBufSize(uint8_t curBufSize) { own_pool_.ask("OwnPool.SetCurBufSize", curBufSize); }           \
    uint8_t GetCurBufSize() { return own_pool_.template ask<uint8_t>("OwnPool.GetCurBufSize"); }             \
    static constexpr AscendC::TPosition poolPos = POSITION;
