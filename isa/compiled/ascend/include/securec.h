// The bounds-checked copies that host code gets along with the tiling API.
#pragma once
#pragma clang system_header

#include <errno.h>
#include <string.h>

#define EOK 0
using errno_t = int;

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t count) {
    if (!to || !from) return EINVAL;
    if (count > room) return ERANGE;
    memcpy(to, from, count);
    return EOK;
}

inline errno_t memset_s(void* to, size_t room, int value, size_t count) {
    if (!to) return EINVAL;
    memset(to, value, count < room ? count : room);
    return count > room ? ERANGE : EOK;
}
