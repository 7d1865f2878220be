/* A whole program, whose loop the compiler vectorises. Try `lanescope run examples/norm.c 100`. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) long sum_of_squares(int n, const int *x) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += (long)x[i] * x[i];
    return sum;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 100;
    int *x = malloc(n * sizeof *x);
    if (!x) return 1;
    for (int i = 0; i < n; i++) x[i] = i;
    printf("norm of 0..%d: %.3f\n", n - 1, sqrt(sum_of_squares(n, x)));
    free(x);
}
