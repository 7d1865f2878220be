// What the generated functions are made with.
#pragma once
#pragma clang system_header

#include "wire.h"

namespace lanescope {

template <bool>
struct Only;
template <>
struct Only<true> {
    using type = int;
};

template <class T>
using IfNumber = typename Only<__is_constructible(float, T) || __is_constructible(int, T)>::type;

// A scalar operand keeps its own type, and Python converts it. A user's enumerator is an integer.
template <class T>
LANESCOPE_INLINE auto number(T value) {
    if constexpr (__is_enum(T)) return int64_t(value);
    else return value;
}

// A bit mask. An array of one word has no second one to read.
struct Mask {
    Word words[2];

    template <class Words, typename Only<__is_convertible(const Words&, const Word*)>::type = 0>
    LANESCOPE_INLINE Mask(const Words& mask) : words{mask[0], __array_extent(Words, 0) == 1 ? 0 : mask[1]} {}

    LANESCOPE_INLINE Span<Word, 2> span() const { return {words, 2}; }
};

// Takes any argument, but less readily than a user's function of the same name would.
struct Anything {
    template <class... T>
    constexpr Anything(const T&...) {}
};

struct Result {
    template <class T>
    operator T() const;
};

}  // namespace lanescope

// Lets a function pointer with the manual's signature be taken. A call never deduces a reference, so never comes here.
#define LANESCOPE_ADDRESSABLE(name)                                              \
    template <class T, auto... options, class... Rest,                           \
              typename lanescope::Only<(__is_reference(Rest) || ...)>::type = 0> \
    void name(const LocalTensor<T>& dst, Rest... rest) {                         \
        if constexpr (sizeof...(options) == 0) name(dst, rest...);               \
        else name<T, options...>(dst, rest...);                                  \
    }

// The compiler reports the error only for a call that is left in the program, and that cannot throw past a destructor.
#define LANESCOPE_REFUSED_FORM(name, reason, ...) \
    template <__VA_ARGS__>                        \
    __attribute__((error(reason))) lanescope::Result name(LANESCOPE_SIX, LANESCOPE_SIX, LANESCOPE_SIX) noexcept;

#define LANESCOPE_TWO lanescope::Anything = {}, lanescope::Anything = {}
#define LANESCOPE_SIX LANESCOPE_TWO, LANESCOPE_TWO, LANESCOPE_TWO

#define LANESCOPE_REFUSE(name, reason)                               \
    LANESCOPE_REFUSED_FORM(name, reason, class...)                   \
    LANESCOPE_REFUSED_FORM(name, reason, auto, auto...)              \
    LANESCOPE_REFUSED_FORM(name, reason, class, auto, auto...)       \
    LANESCOPE_REFUSED_FORM(name, reason, class, class, auto, auto...)
