/* Kinds of scalar code, for scalar.py. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

uint64_t integer(long n) {
    uint64_t state = 1, sum = 0;
    while (n--) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        sum += (int32_t)state * 3 + state % 1000;
    }
    return sum;
}

long branches(long n) {
    long steps = 0;
    for (int start = 1; start < n; start++)
        for (int x = start; x > 1; steps++) {
            if (x & 1) {
                __asm__ volatile("");  /* Keeps this a branch. */
                x = 3 * x + 1;
            } else
                x /= 2;
        }
    return steps;
}

static int cells[2048];

long memory(long passes) {
    while (passes--)
        for (int i = 1; i < 2048; i++) cells[i] += cells[i - 1] + cells[i * 7 & 2047] + 1;
    return cells[2047];
}

long heap(long n) {
    long *block = malloc(n * sizeof *block), sum = 0;
    for (long i = 0; i < n; i++) block[i] = i * i;
    for (long i = 0; i < n; i++) sum += block[i * 31 % n];
    free(block);
    return sum;
}

static float a[24][24], b[24][24], c[24][24];

float singles(long passes) {
    for (int i = 0; i < 24; i++)
        for (int j = 0; j < 24; j++) a[i][j] = b[j][i] = 1.0f / (i + j + 1);
    while (passes--)
        for (int i = 0; i < 24; i++)
            for (int j = 0; j < 24; j++)
                for (int k = 0; k < 24; k++) c[i][j] += a[i][k] * b[k][j];
    return c[3][5];
}

double doubles(long n) {
    double position = 1, speed = 0;
    for (long i = 0; i < n; i++) {
        speed -= 0.01 * position / (1 + position * position);
        position += 0.01 * speed;
    }
    return position;
}

float halves(long n) {
    _Float16 level = 1;
    for (long i = 0; i < n; i++) level = level * (_Float16)0.75 + (_Float16)(i & 63);
    return level;
}

long calls(long n) { return n < 2 ? n : calls(n - 1) + calls(n - 2); }

static int compare(const void *left, const void *right) { return *(const int *)left - *(const int *)right; }

long library(long n) {
    char text[40];
    long length = 0;
    for (long i = 0; i < n; i++) {
        cells[i & 2047] = 1000 * sin(i);
        length += snprintf(text, sizeof text, "%ld: %x", i, cells[i & 2047]);
    }
    qsort(cells, 2048, sizeof *cells, compare);
    return length;
}

struct padded { int key; long value; };

long padding(long n) {
    struct padded *items = malloc(n * sizeof *items);
    for (long i = 0; i < n; i++) items[i].key = i * 7919 % 1009, items[i].value = i;
    qsort(items, n, sizeof *items, compare);
    return items[0].value;
}

void allocations(long n) {
    while (n--) {
        long *volatile block = malloc(24);
        free(block);
    }
}
