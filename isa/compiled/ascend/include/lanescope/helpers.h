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

}  // namespace Std

}  // namespace AscendC
