// Reductions along an axis, which C++ chooses by a type and Python by an enum.
#pragma once
#pragma clang system_header

#include "arguments.h"

namespace AscendC::Pattern::Reduce {

struct AR {
    static constexpr ReducePattern value = ReducePattern::AR;
};

struct RA {
    static constexpr ReducePattern value = ReducePattern::RA;
};

}  // namespace AscendC::Pattern::Reduce

#define LANESCOPE_ALONG_AN_AXIS(name)                                                                             \
    template <class T, class pattern, bool isReuseSource = false>                                                 \
    LANESCOPE_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
                               const LocalTensor<uint8_t>& tmp, const uint32_t srcShape[], bool srcInnerPad) {    \
        lanescope::call(#name " isReuseSource", pattern::value, dst, src, tmp,                                    \
                        lanescope::Span<uint32_t, 2>{srcShape, 2}, srcInnerPad, isReuseSource);                   \
    }                                                                                                             \
    template <class T, class pattern, bool isReuseSource = false>                                                 \
    LANESCOPE_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t srcShape[],   \
                               bool srcInnerPad) {                                                                \
        lanescope::call(#name " isReuseSource", pattern::value, dst, src,                                         \
                        lanescope::Span<uint32_t, 2>{srcShape, 2}, srcInnerPad, isReuseSource);                   \
    }

namespace AscendC {
LANESCOPE_ALONG_AN_AXIS(ReduceSum)
LANESCOPE_ALONG_AN_AXIS(ReduceMean)
LANESCOPE_ALONG_AN_AXIS(ReduceMax)
LANESCOPE_ALONG_AN_AXIS(ReduceMin)
}  // namespace AscendC
