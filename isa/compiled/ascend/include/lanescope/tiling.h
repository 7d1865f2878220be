// What an operator project's build gives a kernel: its tiling data, its tiling key and the numbers of its types.
// operator_project.py sets the macros that differ from operator to operator.
#pragma once
#pragma clang system_header

#include "wire.h"

#include "data_types.h"

#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

namespace lanescope {

constexpr bool has_vector_cores_only(KernelMetaType type) {
#if __NPU_ARCH__ != 2002
    // Inferred: operators for both chips ask for the 310P's separate vector cores, and the 910B ignores that.
    if (type == KERNEL_TYPE_MIX_VECTOR_CORE) return true;
#endif
    return type == KERNEL_TYPE_AIV_ONLY || type == KERNEL_TYPE_MIX_AIV_1_0 || type == KERNEL_TYPE_AICORE;
}

__attribute__((error(LANESCOPE_OTHER_CORES))) void kernel_type() noexcept;

// Its instances stay in the program, where tiling_keys.py reads which keys the compiler saw tested.
template <Word key, bool is_given>
__attribute__((used, retain)) inline constexpr bool key_test = is_given;

template <class T>
LANESCOPE_INLINE void read_tiling(T& data, const volatile void* from, Word offset = 0) {
    call<void>("GET_TILING_DATA", Word(&data), Word(sizeof data), Word(from), offset);
}

}  // namespace lanescope

// A kernel's type says how many cores a block has. It counts only where the build's tiling key reaches it.
#define KERNEL_TASK_TYPE_DEFAULT(type) \
    if (!lanescope::has_vector_cores_only(type) && !LANESCOPE_HAS_OWN_TASK_TYPE) lanescope::kernel_type()
#define KERNEL_TASK_TYPE(key, type) \
    if (TILING_KEY_VAR == (key) && !lanescope::has_vector_cores_only(type)) lanescope::kernel_type()

#ifdef LANESCOPE_LIST_KEY_TESTS
#define TILING_KEY_IS(key) (lanescope::key_test<(key), TILING_KEY_VAR == (key)>)
#else
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#endif
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

#define REGISTER_TILING_DEFAULT(...) using LanescopeDefaultTiling [[maybe_unused]] = __VA_ARGS__
#define REGISTER_TILING_FOR_TILINGKEY(...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)

#ifdef LANESCOPE_TILING_HEADER
#include LANESCOPE_TILING_HEADER
#endif
#ifndef LANESCOPE_TILING_STRUCT
#define LANESCOPE_TILING_STRUCT LanescopeDefaultTiling
#endif

#define __tiling_data_ptr__ __gm__

// A source that is also built without the operator project may bring its own.
#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, argument) GET_TILING_DATA_WITH_STRUCT(LANESCOPE_TILING_STRUCT, name, argument)
#endif
#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, argument) \
    Struct name;                                            \
    lanescope::read_tiling(name, argument)
#endif
#ifndef GET_TILING_DATA_MEMBER
#define GET_TILING_DATA_MEMBER(Struct, member, name, argument)            \
    [[maybe_unused]] Struct* name##_whole = nullptr;                      \
    decltype(name##_whole->member) name;                                  \
    lanescope::read_tiling(name, argument, __builtin_offsetof(Struct, member))
#endif
#ifndef GET_TILING_DATA_PTR_WITH_STRUCT
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, argument) Struct* name = (Struct*)(argument)
#endif
#define COPY_TILING_WITH_STRUCT(Struct, source, name) \
    Struct name##_copy;                               \
    lanescope::read_tiling(name##_copy, &(source));   \
    Struct* name = &name##_copy
#define COPY_TILING_WITH_ARRAY(Element, count, source, name) \
    Element name##_copy[count];                              \
    lanescope::read_tiling(name##_copy, source);             \
    Element(*name)[count] = &name##_copy
