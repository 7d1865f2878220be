// Scalar helpers. Most are constexpr, since kernels size their arrays and template arguments with them.
#pragma once
#pragma clang system_header

#include "basics.h"

namespace AscendC {

// The manual gives 0 for a divisor of 0. Inferred: so do the three that it leaves out, and they work in 32 bits.
constexpr int32_t CeilDivision(int32_t num1, int32_t num2) { return num2 ? (num1 + num2 - 1) / num2 : 0; }
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

// The manual leaves these out too. Inferred from how kernels use them.
struct AscendCUtils {
    static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * 8; }
    static constexpr int32_t GetC0Size() { return ONE_BLK_SIZE; }
    static constexpr int32_t GetC0Count(int32_t bytes) { return ONE_BLK_SIZE / bytes; }
    static LANESCOPE_INLINE void ResetMask() { lanescope::call("ResetMask"); }

    template <class T>
    static LANESCOPE_INLINE void SetMask(int32_t len) {
        lanescope::call("SetVectorMask", lanescope::Type<T>{}, len);
    }

    template <class T>
    static LANESCOPE_INLINE void SetMask(uint64_t maskHigh, uint64_t maskLow) {
        lanescope::call("SetVectorMask", lanescope::Type<T>{}, maskHigh, maskLow);
    }
};

// TransDataTo5HD on pointers into the unified buffer.
template <class T>
LANESCOPE_INLINE void TransDataTo5HDImpl(T* const dstList[], T* const srcList[], const TransDataTo5HDParams& params) {
    using Addresses = lanescope::Span<uint64_t, NCHW_CONV_ADDR_LIST_SIZE>;
    Addresses to{reinterpret_cast<const uint64_t*>(dstList), NCHW_CONV_ADDR_LIST_SIZE};
    Addresses from{reinterpret_cast<const uint64_t*>(srcList), NCHW_CONV_ADDR_LIST_SIZE};
    lanescope::call("TransDataTo5HD", lanescope::Type<T>{}, to, from, params);
}

// The oldest form gives the bits of a float sum.
LANESCOPE_INLINE int64_t GetAccVal() {
    return __builtin_bit_cast(uint32_t, lanescope::call<float>("GetAccVal", lanescope::Type<float>{}));
}

namespace Std {

template <class T, class U>
constexpr auto min(const T& src0, const U& src1) {
    return src0 < src1 ? src0 : src1;
}

template <class T, class U>
constexpr auto max(const T& src0, const U& src1) {
    return src0 > src1 ? src0 : src1;
}

template <class T>
constexpr T abs(const T src) {
    return src == 0 ? T(0) : src < 0 ? T(-src) : src;
}

template <class T>
constexpr T sqrt(const T src) {
    if constexpr (!is_integral_v<T>) return __builtin_sqrtf(src);
    else {
        // A double holds the root to within one.
        uint64_t root = __builtin_sqrt(src < 0 ? 0.0 : double(src));
        return root - (root * root > uint64_t(src)) + ((root + 1) * (root + 1) <= uint64_t(src));
    }
}

}  // namespace Std

}  // namespace AscendC
