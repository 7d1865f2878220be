// What the vendor's compiler knows without a header, and kernels use beside the API. Each is a call of the API here.
#pragma once
#pragma clang system_header

#include "basics.h"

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
