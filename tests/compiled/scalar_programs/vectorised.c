/* Loops that the compiler vectorises, whose results come back through scalar registers and spills. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
struct pixel { uint8_t red, green, blue; };
struct sample { int16_t level; double time; };

APART static unsigned flags_of(const int *x) {
    unsigned flags = 0;
    for (int i = 0; i < 12; i++) flags |= (unsigned)(x[i] > 0) << i;
    return flags;
}

APART static int any_equal(const int *x, int key) { return (x[0] == key) | (x[1] == key) | (x[2] == key) | (x[3] == key); }

APART static int count_above(const int *x, int n, int limit) {
    int count = 0;
    for (int i = 0; i < n; i++) count += x[i] > limit;
    return count;
}

APART static void keep_positive(int *restrict out, const int *x, int n) {
    for (int i = 0; i < n; i++)
        if (x[i] > 0) out[i] = x[i] / 3;
}

APART static void grey(uint8_t *restrict out, const struct pixel *in, int n) {
    for (int i = 0; i < n; i++) out[i] = (77 * in[i].red + 150 * in[i].green + 29 * in[i].blue) >> 8;
}

APART static long loudest(const struct sample *samples, int n) {
    long most = 0;
    for (int i = 0; i < n; i++) most = labs(samples[i].level) > most ? labs(samples[i].level) : most;
    return most;
}

APART static float energy(float *restrict y, const int *x, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) y[i] = 0.37f * x[n - 1 - i] + 1;
    for (int i = 0; i < n; i++) sum += y[i] * y[i];
    return sum;
}

int main(void) {
    for (int n = 13; n < 300; n = 2 * n + 5) {
        int *x = malloc(n * sizeof *x), *kept = malloc(n * sizeof *kept);
        struct pixel *pixels = malloc(n * sizeof *pixels);
        struct sample *samples = malloc(n * sizeof *samples);
        uint8_t *greys = malloc(n);
        float y[n];
        for (int i = 0; i < n; i++) {
            samples[i].level = x[i] = (i * 7919 + n) % 201 - 100;
            pixels[i] = (struct pixel){i, 3 * i, n - i};
        }
        keep_positive(kept, x, n);
        grey(greys, pixels, n);
        unsigned hash = 0;
        for (int i = 0; i < n; i++) hash = 31 * hash + greys[i] + (x[i] > 0 ? kept[i] : 0);
        printf("%x %d %d %ld %a %x\n", flags_of(x), any_equal(x, -87), count_above(x, n, 9), loudest(samples, n),
               energy(y, x, n), hash);
        free(x), free(kept), free(pixels), free(samples), free(greys);
    }
}
