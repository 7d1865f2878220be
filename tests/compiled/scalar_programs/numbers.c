/* libm, printf's conversions, wide arithmetic and the floating-point environment. */
#include <complex.h>
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static volatile double samples[] = {0.0, -0.0, 0.5, -2.5, 3.0, 1e-310, 709.5, 1e22, INFINITY, NAN};
static double (*const functions[])(double) = {sin, tan, exp, log, sqrt, cbrt, tanh, erf, lgamma, floor, round, rint};
#define COUNT(array) (sizeof(array) / sizeof *(array))

int main(void) {
    for (size_t i = 0; i < COUNT(samples); i++) {
        double x = samples[i];
        for (size_t k = 0; k < COUNT(functions); k++) printf("%a ", functions[k](x));
        printf("%.9g %g %g %g\n", expf(x), powf(x, 1.5f), fmod(x, 0.3), (double)((_Float16)x * (_Float16)0.1));
    }
    int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t i = 0; i < COUNT(modes); i++) {
        fesetround(modes[i]);
        feclearexcept(FE_ALL_EXCEPT);
        volatile double third = 1 / samples[4], tiny = samples[5] / 7;
        volatile int flags = fetestexcept(FE_ALL_EXCEPT);
        printf("%a %a %ld %#x\n", third, tiny, lrint(samples[3]), flags);
    }
    long double wide = strtold("3.14159265358979323846264338327", NULL) / samples[4];
    double complex z = cexp(samples[2] + samples[3] * I) / (samples[4] + I);
    printf("%.30Lf %e %+08.3f %.17g\n", wide, creal(z), cimag(z), strtod("2.2250738585072011e-308", NULL));

    unsigned __int128 factorial = 1;
    for (int i = 2; i < 11 * samples[4]; i++) factorial *= i;
    uint64_t low = factorial % 1000000007, high = factorial / (low | 1) >> 40;
    printf("%" PRIu64 " %" PRIx64 " %d %d %d\n", low, high, __builtin_clzl(low), __builtin_ctzl(high),
           __builtin_popcountl(__builtin_bswap64(high)));

    static _Atomic long counter;
    static _Atomic char small = 3;
    long expected = 5;
    atomic_fetch_add(&counter, 5);
    atomic_compare_exchange_strong(&counter, &expected, -9);
    atomic_fetch_xor(&small, 6);
    printf("%ld %d\n", counter, small);
    return low % 100;
}
