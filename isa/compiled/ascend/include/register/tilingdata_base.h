// Defines a tiling struct as the host's side of an operator does.
#pragma once
#pragma clang system_header

#include <stddef.h>
#include <stdint.h>

// The vendor's class holds more than its fields, and programs count on that when they size a buffer with sizeof.
// Where a kernel reads the same struct, it must be the fields alone.
#ifdef LANESCOPE_TILING_IS_THE_HOSTS
#define LANESCOPE_TILING_SPARE char spare_[128]{};
#else
#define LANESCOPE_TILING_SPARE
#endif

namespace lanescope {

template <int Index>
struct TilingField {};

// Lays fields out as a plain struct would. With no buffer it only measures them.
struct TilingWriter {
    char* buffer = nullptr;
    size_t size = 0, alignment = 1;

    void align(size_t to) {
        size = (size + to - 1) / to * to;
        if (to > alignment) alignment = to;
    }

    template <class T>
    void put(const T& value) {
        align(alignof(T));
        if (buffer) __builtin_memcpy(buffer + size, &value, sizeof value);
        size += sizeof value;
    }

    template <class T>
    void nest(const T& inner) {
        align(8);
        put_inner(inner, 0);
    }

    template <class T, int = T::first_>
    void put_inner(const T& inner, int) {
        size += inner.write_all_(buffer ? buffer + size : nullptr);
    }

    template <class T>
    void put_inner(const T& plain, long) {
        put(plain);
    }

    template <int Count, class T>
    void put_fields(const T& tiling) {
        if constexpr (Count > 0) {
            put_fields<Count - 1>(tiling);
            tiling.write_(TilingField<Count>(), *this);
        }
    }
};

}  // namespace lanescope

#define LANESCOPE_TILING_FIELD(how, name) \
    void write_(lanescope::TilingField<__COUNTER__ - first_>, lanescope::TilingWriter& to) const { to.how(name); }

#define BEGIN_TILING_DATA_DEF(Name)                                \
    struct Name {                                                  \
        enum { first_ = __COUNTER__ };                             \
        size_t GetDataSize() const { return write_all_(nullptr); } \
        void SaveToBuffer(void* to, size_t capacity) const {       \
            if (capacity >= GetDataSize()) write_all_((char*)to);  \
        }

#define TILING_DATA_FIELD_DEF(Type, name)         \
    Type name{};                                  \
    void set_##name(Type value) { name = value; } \
    Type get_##name() const { return name; }      \
    LANESCOPE_TILING_FIELD(put, name)

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                     \
    Type name[count]{};                                                                  \
    void set_##name(const Type* values) { __builtin_memcpy(name, values, sizeof name); } \
    Type* get_##name() { return name; }                                                  \
    LANESCOPE_TILING_FIELD(put, name)

#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) \
    alignas(8) Struct name{};                      \
    LANESCOPE_TILING_FIELD(nest, name)

#define END_TILING_DATA_DEF                                 \
    size_t write_all_(char* buffer) const {                 \
        lanescope::TilingWriter writer{buffer};             \
        writer.put_fields<__COUNTER__ - first_ - 1>(*this); \
        writer.align(writer.alignment);                     \
        return writer.size;                                 \
    }                                                       \
    LANESCOPE_TILING_SPARE                                  \
    }                                                       \
    ;

#define REGISTER_TILING_DATA_CLASS(Operator, Name)
