// How a call reaches Python. Its arguments are laid out as 64-bit words, which a constant list of codes describes.
// wire.py reads the words, and dispatch.py makes the call.
#pragma once
#pragma clang system_header

#include <stddef.h>
#include <stdint.h>

#define LANESCOPE_INLINE inline __attribute__((always_inline))

namespace lanescope {

using Word = uint64_t;

// `name` picks the codec in Python. `item` is the type that this one holds or points to. A struct has a list
// of `members`, which ends with null.
struct Code {
    const char* name;
    Word words;
    const Code* item;
    const Code* const* members = nullptr;
};

// A specialisation has `code`, `put(Word*, const T&)` and, if T can come back from Python, `T get(const Word*)`.
template <class T, class = void>
struct Wire;

template <>
struct Wire<void> {
    static constexpr Code code{"void", 0, nullptr};
};

// For a type that travels as the bits of the unsigned integer `Bits`.
template <class T, class Bits>
struct AsBits {
    static LANESCOPE_INLINE void put(Word* words, const T& value) { *words = __builtin_bit_cast(Bits, value); }
    static LANESCOPE_INLINE T get(const Word* words) { return __builtin_bit_cast(T, Bits(*words)); }
};

// For integers and enums.
template <class T>
struct AsInteger {
    static LANESCOPE_INLINE void put(Word* words, T value) { *words = Word(value); }
    static LANESCOPE_INLINE T get(const Word* words) { return T(*words); }
};

// Gives a type of one word its code. Use it outside any namespace.
#define LANESCOPE_WORD(Type, name, ...)                \
    template <>                                        \
    struct lanescope::Wire<Type> : __VA_ARGS__ {       \
        static constexpr Code code{name, 1, nullptr};  \
    }

// An element type as an argument.
template <class T>
struct Type {};

template <class T>
struct Wire<Type<T>> {
    static constexpr Code code{"type", 0, &Wire<T>::code};
    static LANESCOPE_INLINE void put(Word*, Type<T>) {}
};

// A pointer to what has no code of its own, such as a user's struct, is one to bytes.
template <class T, class = const Code>
constexpr const Code* code_of_target = nullptr;
template <class T>
constexpr const Code* code_of_target<T, decltype(Wire<T>::code)> = &Wire<T>::code;

template <class T>
struct Wire<T*> : AsBits<T*, Word> {
    static constexpr Code code{"pointer", 1, code_of_target<__remove_cv(T)>};
};

// A C string.
struct Text {
    const char* start;
};

// At most `most` items. It is a list in Python.
template <class T, Word most>
struct List {
    Word count;
    T items[most];
};

// Items that stay where they are.
template <class T, Word most>
struct Span {
    const T* items;
    Word count;
};

template <class T, Word most>
struct Wire<Span<T, most>> {
    static constexpr Word each = Wire<T>::code.words;
    static constexpr Code code{"list", 1 + most * each, &Wire<T>::code};
    static LANESCOPE_INLINE void put(Word* words, Span<T, most> span) {
        *words = span.count < most ? span.count : most;
        for (Word i = 0; i < span.count && i < most; ++i) Wire<T>::put(words + 1 + i * each, span.items[i]);
    }
};

template <class T, Word most>
struct Wire<List<T, most>> : Wire<Span<T, most>> {
    static LANESCOPE_INLINE List<T, most> get(const Word* words) {
        List<T, most> list{*words, {}};
        for (Word i = 0; i < list.count; ++i) list.items[i] = Wire<T>::get(words + 1 + i * Wire<T>::code.words);
        return list;
    }
};

// An argument that Python changes in place, and that is then copied back.
template <class T>
struct Changed {
    T& value;
};

template <class T>
LANESCOPE_INLINE Changed<T> changed(T& value) {
    return {value};
}

template <class T>
struct Wire<Changed<T>> {
    static constexpr Code code{"changed", Wire<T>::code.words, &Wire<T>::code};
    static LANESCOPE_INLINE void put(Word* words, Changed<T> argument) { Wire<T>::put(words, argument.value); }
};

template <class T>
LANESCOPE_INLINE void copy_back(const Word*, const T&) {}

template <class T>
LANESCOPE_INLINE void copy_back(const Word* words, const Changed<T>& argument) {
    argument.value = Wire<T>::get(words);
}

template <class... T>
inline constexpr const Code* codes[] = {&Wire<T>::code..., nullptr};

template <class... T>
constexpr Word words_in = (Wire<T>::code.words + ... + 0);

template <class... T>
LANESCOPE_INLINE void put_all(Word* words, const T&... values) {
    ((Wire<T>::put(words, values), words += Wire<T>::code.words), ...);
}

// `name` is a string literal: the function, then the keywords of its last arguments, as in "Add isSetMask".
template <class Result = void, class... T>
LANESCOPE_INLINE Result call(const char* name, const T&... arguments) {
    Word words[words_in<T..., Result> + 1];
    put_all(words, arguments...);
    register Word number asm("a7") = 0x4C53;
    register const char* function asm("a0") = name;
    register const Code* const* signature asm("a1") = codes<Result, T...>;
    register Word* values asm("a2") = words;
    // Two calls that the optimiser merged would share one source line.
    [[clang::nomerge]] asm volatile("ecall" : : "r"(number), "r"(function), "r"(signature), "r"(values) : "memory");
    const Word* next = words;
    ((copy_back(next, arguments), next += Wire<T>::code.words), ...);
    if constexpr (!__is_same(Result, void)) return Wire<Result>::get(next);
}

}  // namespace lanescope

LANESCOPE_WORD(bool, "bool", AsInteger<bool>);
LANESCOPE_WORD(char, "int8", AsInteger<char>);
LANESCOPE_WORD(signed char, "int8", AsInteger<signed char>);
LANESCOPE_WORD(short, "int16", AsInteger<short>);
LANESCOPE_WORD(int, "int32", AsInteger<int>);
LANESCOPE_WORD(long, "int64", AsInteger<long>);
LANESCOPE_WORD(long long, "int64", AsInteger<long long>);
LANESCOPE_WORD(unsigned char, "uint8", AsInteger<unsigned char>);
LANESCOPE_WORD(unsigned short, "uint16", AsInteger<unsigned short>);
LANESCOPE_WORD(unsigned, "uint32", AsInteger<unsigned>);
LANESCOPE_WORD(unsigned long, "uint64", AsInteger<unsigned long>);
LANESCOPE_WORD(unsigned long long, "uint64", AsInteger<unsigned long long>);
LANESCOPE_WORD(float, "float32", AsBits<float, uint32_t>);
LANESCOPE_WORD(double, "float64", AsBits<double, uint64_t>);
LANESCOPE_WORD(lanescope::Text, "text", AsBits<lanescope::Text, uint64_t>);
