/* The kernels of twins.py, call for call. Build with -DLMUL=1, 2, 4 or 8. */
#include <riscv_vector.h>

#define PASTE(a, b, c) a##b##c
#define JOIN(a, b, c) PASTE(a, b, c)
#define TYPED(name) JOIN(__riscv_##name, m, LMUL)
typedef JOIN(vfloat32m, LMUL, _t) floats;
#define setvl TYPED(vsetvl_e32)
#define setvlmax TYPED(vsetvlmax_e32)
#define load TYPED(vle32_v_f32)
#define splat TYPED(vfmv_v_f_f32)
#define store __riscv_vse32

void saxpy(size_t n, float a, const float *x, float *y) {
  for (size_t vl; n; n -= vl, x += vl, y += vl) {
    vl = setvl(n);
    store(y, __riscv_vfmacc(load(y, vl), a, load(x, vl), vl), vl);
  }
}

float dot(size_t n, const float *x, const float *y) {
  size_t most = setvlmax();
  floats sums = splat(0, most);
  for (size_t vl; n; n -= vl, x += vl, y += vl) {
    vl = setvl(n);
    sums = __riscv_vfmacc_tu(sums, load(x, vl), load(y, vl), vl);
  }
  return __riscv_vfmv_f(__riscv_vfredusum(sums, __riscv_vfmv_s_f_f32m1(0, 1), most));
}

static inline floats exponential(floats x, size_t vl) {
  __auto_type whole = __riscv_vfcvt_x(__riscv_vfmul(x, 1.442695f, vl), vl);
  floats rest = __riscv_vfnmsac(x, 0.6931472f, __riscv_vfcvt_f(whole, vl), vl);
  floats series = __riscv_vfadd(__riscv_vfmul(rest, 1.f / 24, vl), 1.f / 6, vl);
  series = __riscv_vfadd(__riscv_vfmul(series, rest, vl), 0.5f, vl);
  series = __riscv_vfadd(__riscv_vfmul(series, rest, vl), 1, vl);
  series = __riscv_vfadd(__riscv_vfmul(series, rest, vl), 1, vl);
  return __riscv_vfmul(series, TYPED(vreinterpret_f32)(__riscv_vsll(__riscv_vadd(whole, 127, vl), 23, vl)), vl);
}

void softmax(size_t n, const float *x, float *y) {
  vfloat32m1_t top = __riscv_vfmv_s_f_f32m1(-__builtin_inff(), 1);
  for (size_t i = 0, vl; i < n; i += vl) {
    vl = setvl(n - i);
    top = __riscv_vfredmax(load(x + i, vl), top, vl);
  }
  float largest = __riscv_vfmv_f(top);
  vfloat32m1_t sum = __riscv_vfmv_s_f_f32m1(0, 1);
  for (size_t i = 0, vl; i < n; i += vl) {
    vl = setvl(n - i);
    floats power = exponential(__riscv_vfsub(load(x + i, vl), largest, vl), vl);
    store(y + i, power, vl);
    sum = __riscv_vfredusum(power, sum, vl);
  }
  float scale = 1 / __riscv_vfmv_f(sum);
  for (size_t i = 0, vl; i < n; i += vl) {
    vl = setvl(n - i);
    store(y + i, __riscv_vfmul(load(y + i, vl), scale, vl), vl);
  }
}

void sgemm(size_t n, size_t depth, const float *a, const float *b, float *c) {
  for (size_t j = 0, vl; j < n; j += vl) {
    vl = setvl(n - j);
    floats c0 = load(c + j, vl), c1 = load(c + n + j, vl), c2 = load(c + 2 * n + j, vl), c3 = load(c + 3 * n + j, vl);
    for (size_t k = 0; k < depth; k++) {
      floats row = load(b + k * n + j, vl);
      c0 = __riscv_vfmacc(c0, a[4 * k], row, vl);
      c1 = __riscv_vfmacc(c1, a[4 * k + 1], row, vl);
      c2 = __riscv_vfmacc(c2, a[4 * k + 2], row, vl);
      c3 = __riscv_vfmacc(c3, a[4 * k + 3], row, vl);
    }
    store(c + j, c0, vl);
    store(c + n + j, c1, vl);
    store(c + 2 * n + j, c2, vl);
    store(c + 3 * n + j, c3, vl);
  }
}

void moments(size_t n, const float *x, float *y) {
  size_t most = setvlmax();
  floats s1 = load(y, most), s2 = load(y + most, most), s3 = load(y + 2 * most, most), s4 = load(y + 3 * most, most);
  for (size_t vl; n; n -= vl, x += vl) {
    vl = setvl(n);
    floats value = load(x, vl), square = __riscv_vfmul(value, value, vl);
    s1 = __riscv_vfadd_tu(s1, s1, value, vl);
    s2 = __riscv_vfadd_tu(s2, s2, square, vl);
    s3 = __riscv_vfmacc_tu(s3, square, value, vl);
    s4 = __riscv_vfmacc_tu(s4, square, square, vl);
  }
  store(y, s1, most);
  store(y + most, s2, most);
  store(y + 2 * most, s3, most);
  store(y + 3 * most, s4, most);
}
