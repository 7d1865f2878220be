// Layouts, and the TensorTrait that puts one in a tensor's type. All of it is worked out by the compiler.
#pragma once
#pragma clang system_header

#include "basics.h"

namespace lanescope {

namespace Std = AscendC::Std;

template <class T, class = void>
constexpr bool is_constant = false;
template <class T>
constexpr bool is_constant<T, std::void_t<decltype(T::value)>> = true;
template <class... T>
constexpr bool is_constant<Std::tuple<T...>> = (is_constant<T> && ...);

// The number of elements in a shape, whose dimensions may be shapes themselves.
template <class Shape>
constexpr size_t size_of(const Shape& shape) {
    if constexpr (!Std::is_tuple_v<Shape>) return shape;
    else if constexpr (Std::tuple_size_v<Shape> == 0) return 1;
    else return size_of(shape.first) * size_of(shape.rest);
}

// One number for several dimensions counts through them, the first one fastest.
template <class Coord, class Shape, class Stride>
constexpr size_t index_of(const Coord& coord, const Shape& shape, const Stride& stride) {
    if constexpr (!Std::is_tuple_v<Shape>) return size_t(coord) * size_t(stride);
    else if constexpr (Std::tuple_size_v<Shape> == 0) return 0;
    else if constexpr (Std::is_tuple_v<Coord>)
        return index_of(coord.first, shape.first, stride.first) + index_of(coord.rest, shape.rest, stride.rest);
    else if constexpr (Std::tuple_size_v<Shape> == 1) return index_of(coord, shape.first, stride.first);
    else {
        size_t first = size_of(shape.first);
        return index_of(coord % first, shape.first, stride.first) + index_of(coord / first, shape.rest, stride.rest);
    }
}

}  // namespace lanescope

namespace AscendC {

template <class... T>
using Shape = Std::tuple<T...>;
template <class... T>
using Stride = Std::tuple<T...>;
template <class... T>
using Coord = Std::tuple<T...>;

template <class... T>
constexpr Shape<T...> MakeShape(const T&... t) {
    return {t...};
}

template <class... T>
constexpr Stride<T...> MakeStride(const T&... t) {
    return {t...};
}

template <class... T>
constexpr Coord<T...> MakeCoord(const T&... t) {
    return {t...};
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
    if constexpr (lanescope::is_constant<Std::tuple<CoordType, ShapeType, StrideType>>)
        return Std::Int<lanescope::index_of(CoordType{}, ShapeType{}, StrideType{})>{};
    else return lanescope::index_of(coord, shape, stride);
}

template <class ShapeType, class StrideType>
struct Layout {
    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

    constexpr Layout& layout() { return *this; }
    constexpr const Layout& layout() const { return *this; }
    constexpr ShapeType& GetShape() { return shape_; }
    constexpr const ShapeType& GetShape() const { return shape_; }
    constexpr StrideType& GetStride() { return stride_; }
    constexpr const StrideType& GetStride() const { return stride_; }

    template <class CoordType>
    constexpr auto operator()(const CoordType& coord) const {
        return Crd2Idx(coord, shape_, stride_);
    }

    static constexpr size_t extent() {
        static_assert(lanescope::is_constant<ShapeType>, "a tensor's size must come from a shape of Std::Int");
        return lanescope::size_of(ShapeType{});
    }

  private:
    ShapeType shape_;
    StrideType stride_;
};

template <class ShapeType, class StrideType>
constexpr auto MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return Layout<ShapeType, StrideType>(shape, stride);
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
    return layout(coord);
}

template <class T, TPosition pos = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = pos;

    constexpr TensorTrait(const LayoutType& t = {}) : layout_(t) {}

    constexpr LayoutType& GetLayout() { return layout_; }
    constexpr const LayoutType& GetLayout() const { return layout_; }
    constexpr void SetLayout(const LayoutType& t) { layout_ = t; }

  private:
    LayoutType layout_;
};

template <class T, TPosition pos, class LayoutType>
constexpr auto MakeTensorTrait(const LayoutType& t) {
    return TensorTrait<T, pos, LayoutType>(t);
}

template <class T>
struct is_layout : Std::false_type {};
template <class ShapeType, class StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};
template <class T>
inline constexpr bool is_layout_v = is_layout<T>::value;

template <class T>
struct is_tensorTrait : Std::false_type {};
template <class T, TPosition pos, class LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> : Std::true_type {};
template <class T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

}  // namespace AscendC
