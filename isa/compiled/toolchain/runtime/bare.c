/* What a program gets in place of the C library when it needs no more than this. Its own definitions win. */

typedef __SIZE_TYPE__ size_t;
typedef unsigned long __attribute__((may_alias)) word;
typedef void (*action)(void);

#define WEAK __attribute__((weak))
#define ALIGNED(bits) (((size_t)(bits) & (sizeof(word) - 1)) == 0)

/* Lanescope runs these itself, in place of their code. */
#define HOOKED(name) __asm__(".text\n.weak " #name "\n.type " #name ", @function\n" #name ": unimp");
HOOKED(malloc)
HOOKED(calloc)
HOOKED(realloc)
HOOKED(aligned_alloc)
HOOKED(posix_memalign)
HOOKED(free)
HOOKED(abort)
HOOKED(__assert_fail)

WEAK void *memmove(void *to, const void *from, size_t n) {
    char *d = to;
    const char *s = from;
    if ((size_t)(d - s) < n) {
        while (n--) d[n] = s[n];
        return to;
    }
    if (ALIGNED((size_t)d | (size_t)s))
        for (; n >= sizeof(word); n -= sizeof(word), d += sizeof(word), s += sizeof(word)) *(word *)d = *(word *)s;
    while (n--) *d++ = *s++;
    return to;
}

WEAK void *memcpy(void *to, const void *from, size_t n) { return memmove(to, from, n); }

WEAK void *memset(void *to, int value, size_t n) {
    char *d = to;
    word pattern = (unsigned char)value * 0x0101010101010101;
    if (ALIGNED(d))
        for (; n >= sizeof(word); n -= sizeof(word), d += sizeof(word)) *(word *)d = pattern;
    while (n--) *d++ = value;
    return to;
}

WEAK int memcmp(const void *left, const void *right, size_t n) {
    const unsigned char *a = left, *b = right;
    for (; n; n--, a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

WEAK int bcmp(const void *left, const void *right, size_t n) { return memcmp(left, right, n); }

WEAK size_t strlen(const char *text) {
    size_t n = 0;
    while (text[n]) n++;
    return n;
}

/* The destructors of global objects, last made first. */
static struct farewell {
    void (*function)(void *), *argument;
    struct farewell *next;
} *farewells;

WEAK void *__dso_handle;
void *malloc(size_t);

WEAK int __cxa_atexit(void (*function)(void *), void *argument, void *library) {
    struct farewell *added = malloc(sizeof *added);
    *added = (struct farewell){function, argument, farewells};
    farewells = added;
    return 0;
}

extern action __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];

WEAK void exit(int status) {
    for (struct farewell *each; (each = farewells);) {
        farewells = each->next;
        each->function(each->argument);
    }
    for (action *each = __fini_array_end; each != __fini_array_start;) (*--each)();
    __asm__ volatile("mv a0, %0\nli a7, 93\necall" : : "r"(status) : "a0", "a7");
    __builtin_unreachable();
}

int main(int argc, char **argv, char **environment);

__attribute__((used)) static void start_main(long *stack) {
    char **argv = (char **)(stack + 1);
    for (action *each = __init_array_start; each != __init_array_end; each++) (*each)();
    exit(main(stack[0], argv, argv + stack[0] + 1));
}

__asm__(".text\n.weak _start\n.type _start, @function\n_start: mv a0, sp\ncall start_main");
