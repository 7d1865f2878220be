/* void scale(size_t n, float factor, float *x): x *= factor. docs/compiled.md calls it from Python. */

    .text
    .globl scale
scale:                                  /* a0 = n, fa0 = factor, a1 = x */
    vsetvli t0, a0, e32, m4, ta, ma     /* t0 = the elements of this strip */
    vle32.v v8, (a1)
    vfmul.vf v8, v8, fa0
    vse32.v v8, (a1)
    sub a0, a0, t0
    sh2add a1, t0, a1                   /* x += t0 */
    bnez a0, scale
    ret
