// `dst = src0 + src1` and its kin, which are the count form over all of dst.
#pragma once
#pragma clang system_header

#include "tensors.h"

#define LANESCOPE_OPERATOR(symbol, name, ...)                                                           \
    template <class T>                                                                                  \
    LANESCOPE_INLINE auto operator symbol(const LocalTensor<T>& src0, const LocalTensor<T>& src1) {     \
        return lanescope::Pending{[src0, src1](const auto& dst) __attribute__((always_inline)) {        \
            name(dst, src0, src1, __VA_ARGS__);                                                         \
        }};                                                                                             \
    }

namespace AscendC {
LANESCOPE_OPERATOR(+, Add, dst.GetSize())
LANESCOPE_OPERATOR(-, Sub, dst.GetSize())
LANESCOPE_OPERATOR(*, Mul, dst.GetSize())
LANESCOPE_OPERATOR(/, Div, dst.GetSize())
LANESCOPE_OPERATOR(&, And, dst.GetSize())
LANESCOPE_OPERATOR(|, Or, dst.GetSize())
// Inferred: a comparison, whose dst holds bits, covers all of src0.
LANESCOPE_OPERATOR(<, Compare, CMPMODE::LT, src0.GetSize())
LANESCOPE_OPERATOR(>, Compare, CMPMODE::GT, src0.GetSize())
LANESCOPE_OPERATOR(<=, Compare, CMPMODE::LE, src0.GetSize())
LANESCOPE_OPERATOR(>=, Compare, CMPMODE::GE, src0.GetSize())
LANESCOPE_OPERATOR(==, Compare, CMPMODE::EQ, src0.GetSize())
LANESCOPE_OPERATOR(!=, Compare, CMPMODE::NE, src0.GetSize())
}  // namespace AscendC
