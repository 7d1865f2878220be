// What the generated structs are made with.
#pragma once
#pragma clang system_header

#include "wire.h"

namespace lanescope {

template <class... T>
struct Members {
    static constexpr Word words = words_in<T...>;
    static constexpr const Code* const* list = codes<T...>;

    template <class Struct>
    static LANESCOPE_INLINE Struct get(const Word* words) {
        return Struct{Wire<T>::get((words += Wire<T>::code.words) - Wire<T>::code.words)...};
    }
};

struct ListMembers {
    template <class... T>
    Members<T...> operator()(const T&...) const {
        return {};
    }
};

struct PutMembers {
    Word* words;
    template <class... T>
    LANESCOPE_INLINE void operator()(const T&... members) const {
        put_all(words, members...);
    }
};

// A template, so that a struct costs the compiler little unless it is used.
#define LANESCOPE_MEMBERS(Name, ...)                    \
    static constexpr const char* wire_name_ = #Name;    \
    template <class Visitor>                            \
    LANESCOPE_INLINE auto visit_(Visitor visit) const { \
        return visit(__VA_ARGS__);                      \
    }

template <class T>
struct Wire<T, decltype(void(T::wire_name_))> {
    using Own = decltype(static_cast<const T*>(nullptr)->visit_(ListMembers{}));
    static constexpr Code code{T::wire_name_, Own::words, nullptr, Own::list};
    static LANESCOPE_INLINE void put(Word* words, const T& value) { value.visit_(PutMembers{words}); }
    static LANESCOPE_INLINE T get(const Word* words) { return Own::template get<T>(words); }
};

// What a narrow member was `given` at construction, unless it has been assigned since.
template <class T>
LANESCOPE_INLINE int32_t unwrapped(T member, int32_t given) {
    return T(given) == member ? given : member;
}

// An argument for an array member: a pointer, or values in braces.
template <class T, Word length>
struct Array {
    T items[length] = {};

    LANESCOPE_INLINE constexpr Array(const T* from) {
        for (Word i = 0; i < length; ++i) items[i] = from[i];
    }

    template <class... More>
    LANESCOPE_INLINE constexpr Array(T first, T second, More... more) : items{first, second, T(more)...} {}
};

}  // namespace lanescope

#define LANESCOPE_TILING(Name)                                                                    \
    size_t GetDataSize() const { return sizeof(Name); }                                           \
    void SaveToBuffer(void* buffer, size_t capacity) const {                                      \
        if (capacity >= sizeof(Name)) __builtin_memcpy(buffer, this, sizeof(Name));               \
    }
