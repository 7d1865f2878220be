// Type traits, under the names that kernels know them by.
#pragma once
#pragma clang system_header

// Kernels use these two without including them.
#include <limits>
#include <type_traits>

#include "numbers.h"

namespace AscendC {

namespace Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_pointer, std::add_pointer_t, std::remove_pointer, std::remove_pointer_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::decay, std::decay_t, std::enable_if, std::enable_if_t, std::void_t;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const, std::is_const_v;
using std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v, std::is_same, std::is_same_v;
using std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v, std::is_void, std::is_void_v;
using std::is_signed, std::is_signed_v, std::is_unsigned, std::is_unsigned_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::remove_reference, std::remove_reference_t, std::remove_volatile, std::remove_volatile_t;

template <class T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;

template <size_t value>
using Int = integral_constant<size_t, value>;

template <class T, class... Choices>
inline constexpr bool is_one_of_v = (is_same_v<T, Choices> || ...);
template <class T, class... Choices>
struct is_one_of : bool_constant<is_one_of_v<T, Choices...>> {};

template <class T>
inline constexpr bool is_floating_point_v =
    std::is_floating_point_v<T> || is_one_of_v<remove_cv_t<T>, half, bfloat16_t>;
template <class T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <class T>
constexpr T&& forward(remove_reference_t<T>& value) {
    return static_cast<T&&>(value);
}

template <class T>
constexpr remove_reference_t<T>&& move(T&& value) {
    return static_cast<remove_reference_t<T>&&>(value);
}

template <class T>
add_rvalue_reference_t<T> declval();

}  // namespace Std

template <class T, class U>
struct IsSameType : Std::is_same<T, U> {};

template <bool condition, class Then, class Else>
struct Conditional : Std::conditional<condition, Then, Else> {};

template <class T, class... Choices>
constexpr bool SupportType() {
    return Std::is_one_of_v<T, Choices...>;
}

template <class T, int... sizes>
constexpr bool SupportBytes() {
    return ((sizeof(T) == sizes) || ...);
}

}  // namespace AscendC

namespace lanescope {

template <class T, class = void>
struct ElementOf {
    using type = T;
};

template <class T>
struct ElementOf<T, std::void_t<typename T::LiteType>> {
    using type = typename T::LiteType;
};

}  // namespace lanescope

namespace AscendC {

// The element type of a TensorTrait, or T itself.
template <class T>
using PrimT = typename lanescope::ElementOf<T>::type;

}  // namespace AscendC
