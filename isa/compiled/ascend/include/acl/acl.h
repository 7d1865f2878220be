// The part of the ACL runtime that a direct-launch program needs. The calls are answered in ascend/host.
#pragma once
#pragma clang system_header

#include <stdio.h>

#include "../lanescope/host.h"

typedef int aclError;
typedef void* aclrtContext;
typedef void* aclrtStream;
typedef void* aclrtEvent;
typedef uint16_t aclFloat16;

constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_RT_SUCCESS = 0;
constexpr aclError ACL_ERROR_INVALID_PARAM = 100000, ACL_ERROR_UNINITIALIZE = 100001;
constexpr aclError ACL_ERROR_REPEAT_INITIALIZE = 100002, ACL_ERROR_REPEAT_FINALIZE = 100037;
constexpr aclError ACL_ERROR_RT_PARAM_INVALID = 107000, ACL_ERROR_RT_INVALID_DEVICEID = 107001;
constexpr aclError ACL_ERROR_RT_CONTEXT_NULL = 107002, ACL_ERROR_BAD_ALLOC = 200000;
constexpr aclError ACL_ERROR_RT_FEATURE_NOT_SUPPORT = 207000, ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
constexpr aclError ACL_ERROR_INTERNAL_ERROR = 500000, ACL_ERROR_FAILURE = 500001;

constexpr uint32_t ACL_STREAM_FAST_LAUNCH = 1, ACL_STREAM_FAST_SYNC = 2;
constexpr uint32_t ACL_EVENT_SYNC = 1, ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2, ACL_EVENT_TIME_LINE = 8;

enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
enum aclrtStreamStatus { ACL_STREAM_STATUS_COMPLETE, ACL_STREAM_STATUS_NOT_READY };
enum aclrtEventRecordedStatus { ACL_EVENT_RECORDED_STATUS_NOT_READY, ACL_EVENT_RECORDED_STATUS_COMPLETE };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST, ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT,
};
enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY, ACL_MEM_MALLOC_HUGE_FIRST_P2P,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P, ACL_MEM_MALLOC_NORMAL_ONLY_P2P, ACL_MEM_MALLOC_HUGE1G_ONLY,
    ACL_MEM_MALLOC_HUGE1G_ONLY_P2P, ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100, ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000,
};
enum aclrtDevAttr {
    ACL_DEV_ATTR_AICORE_CORE_NUM = 101, ACL_DEV_ATTR_CUBE_CORE_NUM = 102, ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
    ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE = 204, ACL_DEV_ATTR_NPU_ARCH = 601,
};
enum aclDataType {
    ACL_DT_UNDEFINED = -1, ACL_FLOAT, ACL_FLOAT16, ACL_INT8, ACL_INT32, ACL_UINT8, ACL_INT16 = 6, ACL_UINT16, ACL_UINT32,
    ACL_INT64, ACL_UINT64, ACL_DOUBLE, ACL_BOOL, ACL_STRING, ACL_COMPLEX64 = 16, ACL_COMPLEX128, ACL_BF16 = 27,
};

#define LANESCOPE_ACL(name, parameters, ...) \
    inline aclError name parameters { return lanescope::ask_host(#name, ##__VA_ARGS__); }

LANESCOPE_ACL(aclInit, (const char*))
LANESCOPE_ACL(aclFinalize, ())
LANESCOPE_ACL(aclrtGetLastError, (aclrtLastErrLevel))
LANESCOPE_ACL(aclrtPeekAtLastError, (aclrtLastErrLevel))

LANESCOPE_ACL(aclrtSetDevice, (int32_t device), device)
LANESCOPE_ACL(aclrtResetDevice, (int32_t))
LANESCOPE_ACL(aclrtResetDeviceForce, (int32_t))
LANESCOPE_ACL(aclrtGetDevice, (int32_t* device), device)
LANESCOPE_ACL(aclrtGetDeviceCount, (uint32_t* count), count)
LANESCOPE_ACL(aclrtGetDeviceInfo, (uint32_t, aclrtDevAttr attribute, int64_t* value), attribute, value)
LANESCOPE_ACL(aclrtGetRunMode, (aclrtRunMode* mode), mode)
LANESCOPE_ACL(aclrtSynchronizeDevice, (int32_t = -1))
LANESCOPE_ACL(aclrtSynchronizeDeviceWithTimeout, (int32_t))

LANESCOPE_ACL(aclrtCreateContext, (aclrtContext* context, int32_t device), context, device)
LANESCOPE_ACL(aclrtDestroyContext, (aclrtContext context), context)
LANESCOPE_ACL(aclrtSetCurrentContext, (aclrtContext context), context)
LANESCOPE_ACL(aclrtGetCurrentContext, (aclrtContext* context), context)

LANESCOPE_ACL(aclrtCreateStream, (aclrtStream* stream, uint32_t = 0, uint32_t = 0), stream)
LANESCOPE_ACL(aclrtCreateStreamWithConfig, (aclrtStream* stream, uint32_t, uint32_t), stream)
LANESCOPE_ACL(aclrtDestroyStream, (aclrtStream stream), stream)
LANESCOPE_ACL(aclrtSynchronizeStream, (aclrtStream stream, int32_t = -1), stream)
LANESCOPE_ACL(aclrtSynchronizeStreamWithTimeout, (aclrtStream stream, int32_t), stream)
LANESCOPE_ACL(aclrtStreamQuery, (aclrtStream stream, aclrtStreamStatus* status), stream, status)
LANESCOPE_ACL(aclrtStreamWaitEvent, (aclrtStream stream, aclrtEvent event, int32_t = -1), stream, event)

LANESCOPE_ACL(aclrtCreateEvent, (aclrtEvent* event, uint32_t = 0), event)
LANESCOPE_ACL(aclrtCreateEventWithFlag, (aclrtEvent* event, uint32_t), event)
LANESCOPE_ACL(aclrtCreateEventExWithFlag, (aclrtEvent* event, uint32_t), event)
LANESCOPE_ACL(aclrtDestroyEvent, (aclrtEvent event), event)
LANESCOPE_ACL(aclrtRecordEvent, (aclrtEvent event, aclrtStream stream), event, stream)
LANESCOPE_ACL(aclrtResetEvent, (aclrtEvent event, aclrtStream stream), event, stream)
LANESCOPE_ACL(aclrtSynchronizeEvent, (aclrtEvent event, int32_t = -1), event)
LANESCOPE_ACL(aclrtSynchronizeEventWithTimeout, (aclrtEvent event, int32_t), event)
LANESCOPE_ACL(aclrtQueryEventStatus, (aclrtEvent event, aclrtEventRecordedStatus* status), event, status)
LANESCOPE_ACL(aclrtEventElapsedTime, (float* ms, aclrtEvent start, aclrtEvent end), ms, start, end)

LANESCOPE_ACL(aclrtMalloc, (void** result, size_t size, aclrtMemMallocPolicy = {}), result, size)
LANESCOPE_ACL(aclrtMallocAlign32, (void** result, size_t size, aclrtMemMallocPolicy), result, size)
LANESCOPE_ACL(aclrtMallocHost, (void** result, size_t size), result, size)
LANESCOPE_ACL(aclrtFree, (void* memory), memory)
LANESCOPE_ACL(aclrtFreeWithDevSync, (void* memory), memory)
LANESCOPE_ACL(aclrtFreeHost, (void* memory), memory)
LANESCOPE_ACL(aclrtFreeHostWithDevSync, (void* memory), memory)

LANESCOPE_ACL(aclrtMemset, (void* to, size_t room, int32_t value, size_t count), to, room, value, count)
LANESCOPE_ACL(aclrtMemsetAsync, (void* to, size_t room, int32_t value, size_t count, aclrtStream stream),
              to, room, value, count, stream)
LANESCOPE_ACL(aclrtMemcpy, (void* to, size_t room, const void* from, size_t count, aclrtMemcpyKind kind),
              to, room, from, count, kind)
LANESCOPE_ACL(aclrtMemcpyAsync,
              (void* to, size_t room, const void* from, size_t count, aclrtMemcpyKind kind, aclrtStream stream),
              to, room, from, count, kind, stream)
LANESCOPE_ACL(aclrtMemcpy2d,
              (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
               aclrtMemcpyKind kind),
              to, to_pitch, from, from_pitch, width, height, kind)
LANESCOPE_ACL(aclrtMemcpy2dAsync,
              (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
               aclrtMemcpyKind kind, aclrtStream stream),
              to, to_pitch, from, from_pitch, width, height, kind, stream)

#undef LANESCOPE_ACL

template <class T>
aclError aclrtMalloc(T** result, size_t size, aclrtMemMallocPolicy policy = {}) {
    return aclrtMalloc((void**)result, size, policy);
}

template <class T>
aclError aclrtMallocHost(T** result, size_t size) {
    return aclrtMallocHost((void**)result, size);
}

// Links the C library's printf, which host code then uses in place of the kernels'.
__attribute__((used)) static const auto lanescope_host_printf = &printf;

inline const char* aclrtGetSocName() { return (const char*)lanescope::ask_host("aclrtGetSocName"); }
inline const char* aclGetRecentErrMsg() { return (const char*)lanescope::ask_host("aclGetRecentErrMsg"); }
inline size_t aclDataTypeSize(aclDataType type) { return lanescope::ask_host("aclDataTypeSize", type); }

inline float aclFloat16ToFloat(aclFloat16 bits) { return __builtin_bit_cast(_Float16, bits); }
inline aclFloat16 aclFloatToFloat16(float value) { return __builtin_bit_cast(aclFloat16, _Float16(value)); }
