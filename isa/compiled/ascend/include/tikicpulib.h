// The older way to launch a kernel in a CPU build, on memory that host and kernel share.
#pragma once
#pragma clang system_header

#include "kernel_operator.h"
#include "lanescope/host.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t size) { return (void*)lanescope::ask_host("GmAlloc", size); }
inline void GmFree(void* memory) { lanescope::ask_host("GmFree", memory); }

// Every block runs on a vector core.
inline void SetKernelMode(KernelMode) {}

}  // namespace AscendC

#define ICPU_RUN_KF(kernel, blocks, ...) \
    ((::lanescope::Launch(blocks), kernel(__VA_ARGS__)), (void)::lanescope::ask_host("aclrtSynchronizeDevice"))
