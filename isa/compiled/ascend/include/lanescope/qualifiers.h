// The words that the vendor's compiler adds to C++. Every source gets these before its first line.
#pragma once
#pragma clang system_header

#include <stddef.h>
#include <stdint.h>

// Kernels are found by their section, and a launch is caught as a call. In a build for the host alone, a kernel may
// seem empty, and the call must stay all the same.
#ifdef __NPU_ARCH__
#define __global__ __attribute__((used, noinline, section(".kernels")))
#else
#define __global__ __attribute__((used, noinline, optnone, section(".kernels")))
#endif

// Where a function runs. Host and device share one instruction set here.
#define __aicore__
#define __host__
#define __host_aicore__
#define __vector__
#define __schedmode__(...)
#define __forceinline__ inline
#define __inline__ inline
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __sync_alias__
#define __check_sync_alias__

#define LANESCOPE_OTHER_CORES "this type of kernel launches cores that are not modelled: a block is one vector core"
#define LANESCOPE_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define LANESCOPE_ERROR(message) LANESCOPE_PRAGMA(GCC error message)
#define __cube__ LANESCOPE_ERROR(LANESCOPE_OTHER_CORES)
#define __mix__(cubes, vectors) LANESCOPE_CUBES_##cubes
#define LANESCOPE_CUBES_0
#define LANESCOPE_CUBES_1 __cube__

// Where data lives. An address tells that by itself here, and each block has its own copy of every global variable.
#define __gm__
#define __ubuf__
#define __local_mem__
#define __BLOCK_LOCAL__
#define __WORKGROUP_LOCAL__

#define GM_ADDR __gm__ uint8_t*

#include "numbers.h"
