// Scalar helpers. They are constexpr, since kernels size their arrays and template arguments with them.
#pragma once
#pragma clang system_header

#include "traits.h"

namespace AscendC {

// The manual gives 0 for a divisor of 0. Inferred: so do the three that it leaves out, and they work in 32 bits.
constexpr int32_t CeilDivision(int32_t num1, int32_t num2) { return num2 ? (num1 + num2 - 1) / num2 : 0; }
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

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
