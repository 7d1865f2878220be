// What the vendor's compiler knows without a header, and kernels use beside the API. Each is a call of the API here.
#pragma once
#pragma clang system_header

#include "helpers.h"
#include "wire.h"

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// The chip's build leaves these out, and the vendor's debug build checks them. So does Lanescope.
#ifndef ASSERT
#define ASSERT(...) ascendc_assert((__VA_ARGS__))
#endif
#define ASCENDC_ASSERT(condition, ...) ascendc_assert(condition)

// Lanescope sets these before a block starts.
inline int64_t block_idx asm("lanescope_block_idx"), block_num asm("lanescope_block_num");

namespace AscendC {

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

}  // namespace AscendC

constexpr int32_t g_coreType = AscendC::AIV;

LANESCOPE_INLINE int64_t get_block_idx() { return lanescope::call<int64_t>("GetBlockIdx"); }
LANESCOPE_INLINE int64_t get_block_num() { return lanescope::call<int64_t>("GetBlockNum"); }
LANESCOPE_INLINE int64_t get_subblockid() { return lanescope::call<int64_t>("GetSubBlockIdx"); }
LANESCOPE_INLINE int64_t get_subblockdim() { return lanescope::call<int64_t>("GetSubBlockNum"); }

LANESCOPE_INLINE void pipe_barrier(pipe_t pipe) { lanescope::call("PipeBarrier", pipe); }
LANESCOPE_INLINE void set_flag(pipe_t src, pipe_t dst, int32_t id) { lanescope::call("set_flag", src, dst, id); }
LANESCOPE_INLINE void wait_flag(pipe_t src, pipe_t dst, int32_t id) { lanescope::call("wait_flag", src, dst, id); }

LANESCOPE_INLINE void set_mask_norm() { lanescope::call("SetMaskNorm"); }
LANESCOPE_INLINE void set_mask_count() { lanescope::call("SetMaskCount"); }
LANESCOPE_INLINE void set_atomic_none() { lanescope::call("SetAtomicNone"); }

// Each ends in an empty pack, so that the user's or the C library's function of the same name is preferred.
template <class T, class... None, class = std::enable_if_t<std::is_arithmetic_v<T>>>
constexpr auto sqrt(T value, None...) {
    if constexpr (__is_same(T, float) || __is_same(T, int64_t)) return AscendC::Std::sqrt(value);
    else return __builtin_sqrt(value);
}

template <class T, class... None, class = std::enable_if_t<std::is_signed_v<T>>>
constexpr T abs(T value, None...) {
    return AscendC::Std::abs(value);
}

template <class T, class U, class... None, class = std::enable_if_t<!sizeof...(None)>, class = decltype(T() * U())>
constexpr auto min(T a, U b, None...) {
    return AscendC::Std::min(a, b);
}

template <class T, class U, class... None, class = std::enable_if_t<!sizeof...(None)>, class = decltype(T() * U())>
constexpr auto max(T a, U b, None...) {
    return AscendC::Std::max(a, b);
}
