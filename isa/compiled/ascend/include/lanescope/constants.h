// Sizes that kernels take from the vendor's headers, though its manual leaves them out. Inferred from names and use.
#pragma once
#pragma clang system_header

#include "wire.h"

namespace AscendC {

constexpr int32_t ONE_BYTE_BIT_SIZE = 8, B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;

constexpr int32_t DEFAULT_BLK_NUM = ONE_REPEAT_BYTE_SIZE / ONE_BLK_SIZE, BRCB_BROADCAST_NUMBER = DEFAULT_BLK_NUM;
constexpr int32_t DEFAULT_C0_SIZE = ONE_BLK_SIZE, BLOCK_CUBE = 16;
constexpr int32_t B8_DATA_NUM_PER_BLOCK = ONE_BLK_SIZE;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = ONE_BLK_SIZE / 2, ONE_BLK_HALF_NUM = B16_DATA_NUM_PER_BLOCK;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = ONE_BLK_SIZE / 4, ONE_BLK_FLOAT_NUM = B32_DATA_NUM_PER_BLOCK;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = ONE_REPEAT_BYTE_SIZE / 2, ONE_REPEAT_HALF_SIZE = B16_DATA_NUM_PER_REPEAT;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = ONE_REPEAT_BYTE_SIZE / 4, ONE_REPEAT_FLOAT_SIZE = B32_DATA_NUM_PER_REPEAT;

constexpr int32_t HALF_DEFAULT_REPEAT_STRIDE = DEFAULT_REPEAT_STRIDE / 2;
constexpr int32_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = DEFAULT_REPEAT_STRIDE / 4;
constexpr int32_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint64_t FULL_MASK = ~uint64_t(0);

// The whole unified buffer, and what lies below its scratch area.
#if __NPU_ARCH__ == 2002
constexpr uint32_t TOTAL_UB_SIZE = 256 << 10;
#else
constexpr uint32_t TOTAL_UB_SIZE = 192 << 10;
#endif
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - (8 << 10), TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;

}  // namespace AscendC
