/* A dot product in RVV intrinsics. docs/testing-c.md tests it from pytest. */

#include <riscv_vector.h>

float dot(size_t n, const float *x, const float *y) {
    size_t lanes = __riscv_vsetvlmax_e32m2();
    vfloat32m2_t sums = __riscv_vfmv_v_f_f32m2(0, lanes);
    for (size_t vl; n > 0; n -= vl, x += vl, y += vl) {
        vl = __riscv_vsetvl_e32m2(n);
        vfloat32m2_t vx = __riscv_vle32_v_f32m2(x, vl);
        vfloat32m2_t vy = __riscv_vle32_v_f32m2(y, vl);
#ifdef FORGET_TAIL
        sums = __riscv_vfmacc_vv_f32m2(sums, vx, vy, vl);
#else
        sums = __riscv_vfmacc_vv_f32m2_tu(sums, vx, vy, vl); /* A short last strip must keep the other sums. */
#endif
    }
    vfloat32m1_t zero = __riscv_vfmv_s_f_f32m1(0, 1);
    return __riscv_vfmv_f_s_f32m1_f32(__riscv_vfredusum_vs_f32m2_f32m1(sums, zero, lanes));
}
