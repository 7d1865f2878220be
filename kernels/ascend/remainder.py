"""Remainder on the tile layer: one kernel for every rank, with a loop for each axis."""

from collections.abc import Iterator
from typing import Any

from ...emulator import Pointer
from ...isa.tiles import Assemble, Function, Loop, Remainder, SetVecTile, Tensor, View

Shape = tuple[int, ...]


def remainder(
    a: Any, a_shape: Shape, b: Any, b_shape: Shape, out: Pointer, shape: Shape, view: Shape, tile: Shape
) -> None:
    """`a` and `b` are pointers, with shapes of the output's rank, or numbers."""
    dividend = Tensor(a, a_shape) if isinstance(a, Pointer) else a
    divisor = Tensor(b, b_shape) if isinstance(b, Pointer) else b
    result = Tensor(out, shape)
    with Function("remainder"):
        SetVecTile(tile)
        for offsets in _corners(shape, view):
            Assemble(Remainder(_part(dividend, view, offsets), _part(divisor, view, offsets)), offsets, result)


def _corners(shape: Shape, view: Shape, outer: Shape = ()) -> Iterator[Shape]:
    axis = len(outer)
    if axis == len(shape):
        yield outer
        return
    for offset in Loop(f"axis{axis}", 0, shape[axis], view[axis]):
        yield from _corners(shape, view, (*outer, offset))


def _part(operand: Any, view: Shape, offsets: Shape) -> Any:
    """An operand's share of one view. Along an axis where it is broadcast, that is always its one element."""
    if not isinstance(operand, Tensor):
        return operand
    axes = zip(operand.shape, view, offsets, strict=True)
    extents, starts = zip(*((1, 0) if length == 1 else (extent, at) for length, extent, at in axes), strict=True)
    return View(operand, extents, starts)
