// Defines a tiling struct as the host's side of an operator does. Host and kernel share the one plain struct here.
#pragma once
#pragma clang system_header

#include <stddef.h>
#include <stdint.h>

#define BEGIN_TILING_DATA_DEF(Name)                                                                   \
    struct Name {                                                                                     \
        size_t GetDataSize() const { return sizeof(Name); }                                           \
        void SaveToBuffer(void* to, size_t capacity) const {                                          \
            __builtin_memcpy(to, this, capacity < sizeof(Name) ? capacity : sizeof(Name));            \
        }

#define TILING_DATA_FIELD_DEF(Type, name)          \
    Type name{};                                   \
    void set_##name(Type value) { name = value; }  \
    Type get_##name() const { return name; }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                  \
    Type name[count]{};                                                               \
    void set_##name(const Type* values) { __builtin_memcpy(name, values, sizeof name); } \
    Type* get_##name() { return name; }

#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) alignas(8) Struct name{};

#define END_TILING_DATA_DEF };

#define REGISTER_TILING_DATA_CLASS(Operator, Name)
