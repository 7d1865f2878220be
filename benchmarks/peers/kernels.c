// The kernels of on_intrinsics.py, call for call. Build with -DLMUL=1, 4 or 8.
#include <riscv_vector.h>

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define AT_LMUL(name) JOIN(name, LMUL)
typedef JOIN(AT_LMUL(vfloat32m), _t) floats;
typedef JOIN(AT_LMUL(vint32m), _t) integers;
#define load AT_LMUL(__riscv_vle32_v_f32m)
#define splat AT_LMUL(__riscv_vfmv_v_f_f32m)
#define set_length AT_LMUL(__riscv_vsetvl_e32m)
#define set_greatest_length AT_LMUL(__riscv_vsetvlmax_e32m)

enum { WIDTH = 4, DEPTH = 32 };

void avgpool(size_t rows, size_t n, const float *x, const float *w, float *out) {
  for (size_t row = 0; row < rows; row++)
    for (size_t column = 0; column < WIDTH; column++) {
      const float *at = x + (row * (WIDTH + 2) + column) * n;
      for (size_t left = n, vl; left; at += vl, out += vl, left -= vl) {
        vl = set_length(left);
        floats total = load(at, vl);
        for (int tap = 1; tap < 9; tap++)
          total = __riscv_vfadd(total, load(at + (tap / 3 * (WIDTH + 2) + tap % 3) * n, vl), vl);
        total = __riscv_vfmul(total, 1.0f / 9, vl);
        __riscv_vse32(out, __riscv_vfmin(__riscv_vfmax(total, -0.5f, vl), 0.5f, vl), vl);
      }
    }
}

void saxpy(size_t rows, size_t n, const float *x, const float *w, float *out) {
  for (size_t vl; n; x += vl, w += vl, out += vl, n -= vl) {
    vl = set_length(n);
    __riscv_vse32(out, __riscv_vfmacc(load(w, vl), 1.7f, load(x, vl), vl), vl);
  }
}

void softmax(size_t rows, size_t n, const float *x, const float *w, float *out) {
  static const float terms[] = {1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1};
  const double ln2 = 0.6931471805599453, high = 355.0 / 512;
  size_t vl = set_greatest_length();
  for (; rows; rows--, x += n, out += n) {
    vfloat32m1_t most = __riscv_vfmv_s_f_f32m1(-__builtin_inff(), 1), total = __riscv_vfmv_s_f_f32m1(0, 1);
    for (size_t at = 0; at < n; at += vl) most = __riscv_vfredmax(load(x + at, vl), most, vl);
    float peak = __riscv_vfmv_f(most);
    for (size_t at = 0; at < n; at += vl) {
      floats r = __riscv_vfsub(load(x + at, vl), peak, vl);
      integers k = __riscv_vfcvt_x(__riscv_vfmul(r, (float)(1 / ln2), vl), vl);
      floats whole = __riscv_vfcvt_f(k, vl);
      r = __riscv_vfnmsac(__riscv_vfnmsac(r, (float)high, whole, vl), (float)(ln2 - high), whole, vl);
      floats series = splat(terms[0], vl);
      for (int term = 1; term < 7; term++) series = __riscv_vfadd(__riscv_vfmul(series, r, vl), terms[term], vl);
      integers exponent = __riscv_vsll(__riscv_vadd(k, 127, vl), 23, vl);
      floats power = __riscv_vfmul(series, AT_LMUL(__riscv_vreinterpret_f32m)(exponent), vl);
      __riscv_vse32(out + at, power, vl);
      total = __riscv_vfredosum(power, total, vl);
    }
    float divisor = __riscv_vfmv_f(total);
    for (size_t at = 0; at < n; at += vl) __riscv_vse32(out + at, __riscv_vfdiv(load(out + at, vl), divisor, vl), vl);
  }
}

void sgemm(size_t rows, size_t n, const float *x, const float *w, float *out) {
  size_t vl = set_greatest_length();
  for (; rows; rows -= 3, x += 3 * DEPTH, out += 3 * n)
    for (size_t column = 0; column < n; column += vl) {
      floats first = splat(0, vl), second = splat(0, vl), third = splat(0, vl);
      for (size_t k = 0; k < DEPTH; k++) {
        floats b = load(w + k * n + column, vl);
        first = __riscv_vfmacc(first, x[k], b, vl);
        second = __riscv_vfmacc(second, x[DEPTH + k], b, vl);
        third = __riscv_vfmacc(third, x[2 * DEPTH + k], b, vl);
      }
      __riscv_vse32(out + column, first, vl);
      __riscv_vse32(out + n + column, second, vl);
      __riscv_vse32(out + 2 * n + column, third, vl);
    }
}

void length_of(size_t rows, size_t n, const uint8_t *x, const float *w, uint64_t *out) {
  size_t most = AT_LMUL(__riscv_vsetvlmax_e8m)();
  for (size_t length = 0, vl;; length += vl) {
    JOIN(AT_LMUL(vuint8m), _t) characters = AT_LMUL(__riscv_vle8ff_v_u8m)(x + length, &vl, most);
    long zero = __riscv_vfirst(__riscv_vmseq(characters, 0, vl), vl);
    if (zero >= 0) {
      *out = length + zero;
      return;
    }
  }
}
