// The element types that C++ lacks.
#pragma once
#pragma clang system_header

#include <stdint.h>

using half = _Float16;

// The compiler's own __bf16 would need a library for its conversions. Rounding is to nearest, with ties to even.
struct bfloat16_t {
    uint16_t bits;

    bfloat16_t() = default;

    template <class T, class = decltype(T() * 1.0)>
    constexpr bfloat16_t(T value) : bits(rounded(double(value))) {}

    constexpr operator float() const { return __builtin_bit_cast(float, uint32_t(bits) << 16); }

  private:
    static constexpr uint16_t rounded(double value) {
        float near = float(value);
        uint32_t word = __builtin_bit_cast(uint32_t, near);
        if (value != value) return word >> 16 | 0x40;
        // Rounding to odd on the way keeps the second rounding from seeing a false tie.
        if (near != value) word = (word - (value < 0 ? near < value : near > value)) | 1;
        return (word + 0x7FFF + (word >> 16 & 1)) >> 16;
    }
};

namespace AscendC {

// Two share a byte in a tensor. Alone, one takes a byte.
struct int4b_t {
    uint8_t storage;

    int4b_t() = default;
    constexpr int4b_t(int value) : storage(value & 0xF) {}
    constexpr operator int() const { return (storage ^ 8) - 8; }
};

using ::bfloat16_t;
using ::half;

}  // namespace AscendC

using AscendC::int4b_t;
using float16_t = half;
using float32_t = float;
