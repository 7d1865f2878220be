// Std::tuple and index sequences. The standard library's would double the time that a small kernel takes to compile.
#pragma once
#pragma clang system_header

#include "traits.h"

namespace AscendC::Std {

template <class T, T... values>
struct IntegerSequence {
    using value_type = T;
    static constexpr size_t size() { return sizeof...(values); }
};

template <size_t... indices>
using index_sequence = IntegerSequence<size_t, indices...>;
template <size_t count>
using make_index_sequence = __make_integer_seq<IntegerSequence, size_t, count>;
template <class... T>
using index_sequence_for = make_index_sequence<sizeof...(T)>;

template <class... T>
struct tuple {};

template <class First, class... Rest>
struct tuple<First, Rest...> {
    First first{};
    [[no_unique_address]] tuple<Rest...> rest;

    constexpr tuple() = default;
    constexpr tuple(const First& first, const Rest&... rest) : first(first), rest(rest...) {}

    template <class... Others, class = enable_if_t<sizeof...(Others) == 1 + sizeof...(Rest)>>
    constexpr tuple(const tuple<Others...>& other) : first(other.first), rest(other.rest) {}
};

template <class... T>
tuple(T...) -> tuple<T...>;

template <class T>
struct is_tuple : false_type {};
template <class... T>
struct is_tuple<tuple<T...>> : true_type {};
template <class T>
inline constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;

template <class T>
struct tuple_size : tuple_size<remove_cvref_t<T>> {};
template <class... T>
struct tuple_size<tuple<T...>> : Int<sizeof...(T)> {};
template <class T>
inline constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, class T>
struct tuple_element : tuple_element<index, remove_cvref_t<T>> {};
template <size_t index, class... T>
struct tuple_element<index, tuple<T...>> {
    using type = __type_pack_element<index, T...>;
};

template <size_t index, class Tuple, class = enable_if_t<is_tuple_v<Tuple>>>
constexpr decltype(auto) get(Tuple&& items) {
    static_assert(index < tuple_size_v<Tuple>, "the tuple has no such element");
    if constexpr (index == 0) return (static_cast<Tuple&&>(items).first);
    else return get<index - 1>(static_cast<Tuple&&>(items).rest);
}

template <class... T>
constexpr tuple<decay_t<T>...> make_tuple(T&&... items) {
    return {items...};
}

}  // namespace AscendC::Std
