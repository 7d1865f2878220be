// The shape that a tensor can be labelled with.
#pragma once
#pragma clang system_header

#include "wire.h"

namespace AscendC {

struct ShapeInfo {
    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {};
    uint32_t originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;

    LANESCOPE_INLINE constexpr ShapeInfo() {}

    LANESCOPE_INLINE ShapeInfo(uint8_t dim, const uint32_t extents[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dim, extents, dim, extents, format) {}

    ShapeInfo(uint8_t dim, const uint32_t extents[], uint8_t originalDim, const uint32_t original[], DataFormat format);
};

}  // namespace AscendC

template <>
struct lanescope::Wire<AscendC::ShapeInfo> {
    static constexpr Word most = AscendC::K_MAX_DIM;
    static constexpr Code code{"ShapeInfo", 3 + 2 * most, nullptr};

    static LANESCOPE_INLINE void put(Word* words, const AscendC::ShapeInfo& info) {
        words[0] = info.shapeDim, words[1] = info.originalShapeDim, words[2] = Word(info.dataFormat);
        for (Word i = 0; i < most; ++i) words[3 + i] = info.shape[i], words[3 + most + i] = info.originalShape[i];
    }

    static LANESCOPE_INLINE AscendC::ShapeInfo get(const Word* words) {
        AscendC::ShapeInfo info;
        info.shapeDim = words[0], info.originalShapeDim = words[1], info.dataFormat = AscendC::DataFormat(words[2]);
        for (Word i = 0; i < most; ++i) info.shape[i] = words[3 + i], info.originalShape[i] = words[3 + most + i];
        return info;
    }
};

namespace AscendC {

LANESCOPE_INLINE ShapeInfo::ShapeInfo(uint8_t dim, const uint32_t extents[], uint8_t originalDim,
                                      const uint32_t original[], DataFormat format) {
    using Extents = lanescope::Span<uint32_t, K_MAX_DIM>;
    *this = lanescope::call<ShapeInfo>("ShapeInfo", dim, Extents{extents, dim}, originalDim,
                                       Extents{original, originalDim}, format);
}

LANESCOPE_INLINE int GetShapeSize(const ShapeInfo& shapeInfo) {
    return lanescope::call<int>("GetShapeSize", shapeInfo);
}

}  // namespace AscendC
