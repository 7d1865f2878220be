/* The little of the C++ library that classes need: new, delete and local statics. */

typedef __SIZE_TYPE__ size_t;

void *malloc(size_t), *aligned_alloc(size_t, size_t), free(void *), abort(void);

#define WEAK __attribute__((weak))

static void *or_abort(void *block) {
    if (!block) abort();
    return block;
}

WEAK void *_Znwm(size_t size) { return or_abort(malloc(size)); }
WEAK void *_Znam(size_t size) { return _Znwm(size); }
WEAK void *_ZnwmSt11align_val_t(size_t size, size_t alignment) { return or_abort(aligned_alloc(alignment, size)); }
WEAK void *_ZnamSt11align_val_t(size_t size, size_t alignment) { return _ZnwmSt11align_val_t(size, alignment); }

#define DELETE(name) WEAK void name(void *block) { free(block); }
DELETE(_ZdlPv)
DELETE(_ZdaPv)
DELETE(_ZdlPvm)
DELETE(_ZdaPvm)
DELETE(_ZdlPvSt11align_val_t)
DELETE(_ZdaPvSt11align_val_t)
DELETE(_ZdlPvmSt11align_val_t)
DELETE(_ZdaPvmSt11align_val_t)

WEAK int __cxa_guard_acquire(char *done) { return !*done; }
WEAK void __cxa_guard_release(char *done) { *done = 1; }
WEAK void __cxa_guard_abort(char *done) {}
WEAK void __cxa_pure_virtual(void) { abort(); }
