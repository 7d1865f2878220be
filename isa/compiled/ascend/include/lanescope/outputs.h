// The calls whose results C++ takes by reference, or whose type follows from an argument's. Python returns them.
#pragma once
#pragma clang system_header

#include "arguments.h"

namespace AscendC {

constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
LANESCOPE_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                                 const LocalTensor<U>& src1Pattern, bool reduceMode, int64_t mask,
                                 const GatherMaskParams& params, uint64_t& rsvdCnt) {
    rsvdCnt = lanescope::call<uint64_t>("GatherMask mode", dst, src0, src1Pattern, reduceMode, mask, params, mode);
}

template <class T, GatherMaskMode mode = defaultGatherMaskMode>
LANESCOPE_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, int64_t src1Pattern,
                                 bool reduceMode, int64_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    rsvdCnt = lanescope::call<uint64_t>("GatherMask mode", dst, src0, src1Pattern, reduceMode, mask, params, mode);
}

// The 310P has no index.
#if __NPU_ARCH__ == 2002
template <class T>
LANESCOPE_INLINE void GetReduceRepeatMaxMinSpr(T& maxMinValue) {
    maxMinValue = lanescope::call<T>("GetReduceRepeatMaxMinSpr", lanescope::Type<T>{});
}

template <class T>
LANESCOPE_INLINE void GetReduceMaxMinCount(T& maxMinValue) {
    maxMinValue = lanescope::call<T>("GetReduceMaxMinCount", lanescope::Type<T>{});
}
#else
template <class T>
LANESCOPE_INLINE void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex) {
    auto both = lanescope::call<lanescope::List<T, 2>>("GetReduceRepeatMaxMinSpr", lanescope::Type<T>{});
    maxMinValue = both.items[0], maxMinIndex = both.items[1];
}

template <class T>
LANESCOPE_INLINE void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex) {
    auto both = lanescope::call<lanescope::List<T, 2>>("GetReduceMaxMinCount", lanescope::Type<T>{});
    maxMinValue = both.items[0], maxMinIndex = both.items[1];
}
#endif

template <int&...>
LANESCOPE_INLINE void GetMrgSortResult(uint16_t& list1, uint16_t& list2, uint16_t& list3, uint16_t& list4) {
    auto counts = lanescope::call<lanescope::List<uint16_t, 4>>("GetMrgSortResult");
    list1 = counts.items[0], list2 = counts.items[1], list3 = counts.items[2], list4 = counts.items[3];
}

template <class T, bool isExhaustedSuspension = false>
LANESCOPE_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                              const uint16_t elementCountList[4], uint32_t sortedNum[4], int64_t validBit,
                              int64_t repeatTime) {
    auto counts = lanescope::call<lanescope::List<uint32_t, 4>>(
        "MrgSort isExhaustedSuspension", dst, sortList, lanescope::Span<uint16_t, 4>{elementCountList, 4}, validBit,
        repeatTime, isExhaustedSuspension);
    if constexpr (isExhaustedSuspension)
        for (int i = 0; i < 4; ++i) sortedNum[i] = counts.items[i];
}

template <class T>
LANESCOPE_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
                             int64_t repeatTime) {
    lanescope::call("Concat", lanescope::changed(concat), src, tmp, repeatTime);
}

template <int&...>
LANESCOPE_INLINE bfloat16_t Cast(float fVal) {
    return lanescope::call<bfloat16_t>("Cast", fVal);
}

template <int&...>
LANESCOPE_INLINE float Cast(bfloat16_t bVal) {
    return lanescope::call<float>("Cast", bVal);
}

// The three positions that it allows all name the unified buffer.
template <class T, TPosition pos>
LANESCOPE_INLINE void SetPadValue(T paddingValue) {
    static_assert(pos == TPosition::VECIN || pos == TPosition::VECOUT || pos == TPosition::MAX);
    SetPadValue<T>(paddingValue);
}

// Kernels size arrays with it.
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

}  // namespace AscendC
