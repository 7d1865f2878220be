// Plain loops of many kinds, for the compiler to vectorise. Each writes to `out` from `n` elements of `a` and `b`.
#include <stddef.h>
#include <stdint.h>

#define LOOP(name, Out, In, ...) \
  void name(Out *restrict out, const In *restrict a, const In *restrict b, size_t n) { __VA_ARGS__; }
#define EACH for (size_t i = 0; i < n; i++)
#define MAP(name, Out, In, value) LOOP(name, Out, In, EACH out[i] = value)
#define FOLD(name, Out, In, start, next) LOOP(name, Out, In, Out s = start; EACH s = next; *out = s)
#define FIXED(name, Out, In, count, value) LOOP(name, Out, In, for (int i = 0; i < count; i++) out[i] = value)
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

MAP(add, int32_t, int32_t, a[i] + b[i])
MAP(widen, int64_t, int8_t, a[i] * b[i])
MAP(narrow, uint8_t, uint64_t, (a[i] + b[i]) >> 7)
MAP(saturate, uint8_t, int16_t, MIN(MAX(a[i] + b[i], 0), 255))
MAP(average, uint8_t, uint8_t, (a[i] + b[i] + 1) >> 1)
MAP(divide, int32_t, int32_t, b[i] > 0 ? a[i] / b[i] : a[i] % 7)
MAP(to_bool, uint8_t, int32_t, a[i] < b[i] && a[i] & 1)
MAP(reverse, int16_t, int16_t, a[n - 1 - i] - b[i])
MAP(gather, int32_t, int32_t, a[b[i] & 63])
MAP(strided, int32_t, int32_t, a[3 * i] + b[5 * i + 1])
MAP(pairs, int16_t, int16_t, a[2 * i] - a[2 * i + 1])
MAP(gaps, uint8_t, uint8_t, a[4 * i] + a[4 * i + 2])
MAP(stencil, int32_t, int32_t, a[i] + 2 * a[i + 1] + a[i + 2])
MAP(indices, int64_t, int8_t, i * i + a[i])
MAP(population, uint32_t, uint32_t, __builtin_popcount(a[i]))
MAP(leading_zeros, uint32_t, uint32_t, __builtin_clz(a[i] | 1))
MAP(trailing_zeros, uint16_t, uint16_t, __builtin_ctz(a[i] | 0x100))
MAP(swap_bytes, uint64_t, uint64_t, __builtin_bswap64(a[i]))
MAP(rotate, uint32_t, uint32_t, a[i] << (b[i] & 31) | a[i] >> (-b[i] & 31))
MAP(high_product, int32_t, int32_t, (int64_t)a[i] * b[i] >> 32)
MAP(multiply_add, float, float, __builtin_fmaf(a[i], b[i], 1.5f))
MAP(leaky, float, float, a[i] > 0 ? a[i] : b[i] * 0.25f)
MAP(round_down, float, float, __builtin_floorf(a[i]))
MAP(round_away, double, double, __builtin_round(a[i]))
MAP(smaller, double, double, __builtin_fmin(a[i], b[i]))
MAP(to_double, double, int16_t, a[i] / 3.0)
MAP(halves, _Float16, _Float16, a[i] * b[i])
MAP(is_nan, uint8_t, float, a[i] != a[i] || __builtin_isinf(b[i]))

FOLD(sum, int64_t, int32_t, 0, s + a[i])
FOLD(dot, int32_t, int8_t, 0, s + a[i] * b[i])
FOLD(distance, uint32_t, uint8_t, 0, s + __builtin_abs(a[i] - b[i]))
FOLD(largest, int16_t, int16_t, -32768, MAX(s, a[i]))
FOLD(parity, uint8_t, uint8_t, 0, s ^ a[i])
FOLD(product, uint32_t, uint32_t, 1, s * (a[i] | 1))
FOLD(count, int32_t, int8_t, 0, s + (a[i] > b[i]))
FOLD(sum_some, int32_t, int32_t, 0, a[i] > 0 ? s + b[i] : s)
FOLD(any, int32_t, int32_t, 3, a[i] > b[i] ? 7 : s)
FOLD(last_index, int64_t, int32_t, -1, a[i] > b[i] ? (int64_t)i : s)
FOLD(float_sum, float, float, 0, s + a[i] * b[i])

LOOP(store_some, int32_t, int32_t, EACH if (a[i] > 0) out[i] = b[i])
LOOP(branches, int16_t, int16_t, EACH { if (a[i] > 99) out[i] = b[i]; else if (b[i] < 0) out[i] += a[i]; })
LOOP(scatter, int32_t, int32_t, EACH out[b[i] & 63] = a[i])
LOOP(interleave, uint8_t, uint8_t, EACH { out[2 * i] = a[i]; out[2 * i + 1] = b[i]; })
LOOP(pixels, uint8_t, uint8_t, EACH for (int c = 0; c < 3; c++) out[3 * i + c] = a[3 * i + 2 - c] + b[i])
LOOP(store_gaps, int32_t, int32_t, EACH { out[4 * i] = a[i]; out[4 * i + 1] = b[i]; })
LOOP(previous, int32_t, int32_t, int32_t last = 5; EACH { out[i] = a[i] - last; last = a[i]; })
LOOP(last_value, int32_t, int32_t, int32_t x = 0; EACH out[i + 1] = x = a[i] ^ b[i]; *out = x > 0 ? x : 1)
LOOP(complex_product, float, float, EACH {
  out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
  out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
})
LOOP(through_the_stack, int32_t, int32_t, int32_t t[80]; EACH t[i] = a[i] * 3; EACH out[i] = t[n - 1 - i] + b[i])
LOOP(transpose, int16_t, int16_t, for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) out[8 * i + j] = a[8 * j + i])
LOOP(matrices, float, float, for (int i = 0; i < 16; i++) {
  float s = 0;
  for (int k = 0; k < 4; k++) s += a[i / 4 * 4 + k] * b[4 * k + i % 4];
  out[i] = s;
})
LOOP(bit_set, uint16_t, int8_t, uint16_t s = 0; for (int i = 0; i < 16; i++) s |= (a[i] > b[i]) << i; *out = s)
LOOP(all_of_four, int32_t, int32_t, if ((a[0] > b[0]) & (a[1] > b[1]) & (a[2] > b[2]) & (a[3] > b[3])) *out = 1)
LOOP(equal_bytes, int32_t, uint8_t, *out = !__builtin_memcmp(a, b, 24) ? 5 : n)
LOOP(padded_structs, int32_t, int32_t, struct { char c; int32_t x; short y; } s[8], t[8];
     for (int i = 0; i < 8; i++) { s[i].c = a[i]; s[i].x = b[i]; s[i].y = i; }
     for (int i = 0; i < 8; i++) t[i] = s[(i + n) % 8];
     for (int i = 0; i < 8; i++) out[i] = t[i].c + t[i].x + t[i].y)

// Memory of which only some parts were written. The compiler may load and compute with the rest.
#define FRESH(...) __VA_ARGS__ *t = __builtin_malloc(80 * sizeof *t); OPAQUE
#define OPAQUE __asm__ volatile("" ::"r"(t) : "memory")
#define ALL for (int i = 0; i < 80; i++)
LOOP(written_where_used, int32_t, int32_t, FRESH(int32_t); ALL if (a[i] > 0) t[i] = b[i];
     OPAQUE; ALL if (a[i] > 0 && t[i] > 5) out[i] = t[i] / 3)
LOOP(unwritten_member, int32_t, int32_t, FRESH(struct { int32_t x, y, z; }); EACH { t[i].x = a[i]; t[i].z = b[i]; }
     OPAQUE; EACH out[i] = t[i].x * t[i].z)
LOOP(bit_fields, int32_t, int32_t, FRESH(struct { unsigned x : 3, y : 9, z : 7; });
     EACH { t[i].x = a[i]; t[i].z = b[i]; } OPAQUE; EACH t[i].z += t[i].x; OPAQUE; EACH out[i] = t[i].z == 4 || t[i].x)
LOOP(leave_early, int32_t, int32_t, FRESH(int32_t); EACH t[i] = a[i] & 0xFFFF; t[n] = -1; OPAQUE;
     int k = 0; while (k < 80 && t[k] >= 0) k++; *out = k)

FIXED(three, float, float, 3, a[i] * b[2 - i])
FIXED(seven, int16_t, int16_t, 7, MAX(a[i], b[i]))
FIXED(alternate, int32_t, int32_t, 8, i % 2 ? a[i] + b[i] : a[i] - b[i])
FIXED(shuffle, uint8_t, uint8_t, 16, i % 3 ? a[i * 7 % 16] : b[i * 5 % 16])
FIXED(spread, uint16_t, uint16_t, 12, a[i / 2] + b[i / 3])

// Generic vectors, with lanes that the compiler may leave as anything.
typedef uint16_t Eight __attribute__((vector_size(16), aligned(2)));
typedef uint16_t Four __attribute__((vector_size(8), aligned(2)));
#define SHUFFLE(...) __builtin_shufflevector(*(Four *)a, *(Four *)b, __VA_ARGS__)
LOOP(zip_partly, uint16_t, uint16_t, volatile Eight v = SHUFFLE(0, 4, 1, -1, -1, 6, 3, 7); *out = v[2] + v[5])
LOOP(pick_partly, uint16_t, uint16_t, volatile Eight v = SHUFFLE(3, -1, 5, 0, -1, -1, 7, 2); *out = v[0] + v[6])
LOOP(zip_unequal, uint16_t, uint16_t, Eight x, y; __builtin_memcpy(&x, a, 4); __builtin_memcpy(&y, b, 12);
     volatile Eight v = __builtin_shufflevector(x + x, y * y, 0, 8, 1, 9, 2, 10, 3, 11); *out = v[2] + v[5] + v[7])
