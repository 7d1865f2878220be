// printf and assert. A kernel's text is formatted in Python, so it needs no C library.
#pragma once
#pragma clang system_header

// Their own declarations must come before the macros below.
#include <assert.h>
#include <stdio.h>

#include "arguments.h"

namespace lanescope {

// Null unless the program links the C library's.
static int c_printf(const char*, ...) __attribute__((weakref("printf")));

template <class T>
LANESCOPE_INLINE auto printed(T value) {
    if constexpr (__is_same(T, const char*) || __is_same(T, char*)) return Text{value};
    else if constexpr (__is_pointer(T) || __is_same(T, decltype(nullptr))) return Word(value);
    else if constexpr (__is_same(T, long double)) return double(value);
    else return number(value);
}

template <class T>
LANESCOPE_INLINE auto promoted(T value) {
    if constexpr (__is_same(T, half) || __is_same(T, bfloat16_t)) return double(float(value));
    else return value;
}

// One name serves the host and the device.
template <class... T>
LANESCOPE_INLINE int lanescope_printf(const char* fmt, T... values) {
    if (c_printf && call<bool>("is_on_host")) return c_printf(fmt, promoted(values)...);
    call("printf", Text{fmt}, printed(values)...);
    return 0;
}

template <class... T>
LANESCOPE_INLINE constexpr void check(bool holds, const char* fmt = "", T... values) {
    if (!holds) call("ascendc_assert", false, Text{fmt}, printed(values)...);
}

}  // namespace lanescope

using lanescope::lanescope_printf;
namespace std {
using lanescope::lanescope_printf;
}
namespace AscendC {
using lanescope::lanescope_printf;
}

#define printf(...) lanescope_printf(__VA_ARGS__)
#define PRINTF(...) lanescope_printf(__VA_ARGS__)
#define ascendc_assert(expr, ...) lanescope::check(bool(expr), ##__VA_ARGS__)

#ifndef NDEBUG
#undef assert
#define assert(expr, ...) ascendc_assert(expr, ##__VA_ARGS__)
#endif
