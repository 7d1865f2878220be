"""Tensors, views of them, and storing a result."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from ...emulator.core import fail
from ...emulator.journal import Journal, Place, Text
from ...emulator.pointers import Pointer, as_pointer, resolve
from .arguments import element_type, integers, refuse
from .program.block import Block
from .program.graph import Load, Node
from .windows import MOST_AXES, Box, Shape, Window, five_axes

# Longer chains of operations are cut, so that a value built up in a loop does not cost more with every pass.
_DEEPEST_CHAIN = 24


def _operator(name: str, *options: str, reflected: bool = False) -> Callable[..., "Tensor"]:
    def method(*operands: Any) -> "Tensor":
        from . import elementwise  # It imports this module.

        return getattr(elementwise, name)(*(operands[::-1] if reflected else operands), *options)

    return method


class Tensor:
    """`Tensor(pointer, shape)` is a row-major array in global memory. Operations and views give further tensors.

    Only the first `valid_shape` elements along each axis exist; the rest of `shape` is never read or written.
    """

    __slots__ = ("_place", "_shape", "_tile")
    __array_ufunc__ = None  # Makes `np.float32(2) * tensor` come here instead of building an array.

    _place: Window | Node
    _shape: Shape
    _tile: Shape

    def __init__(self, pointer: Pointer, shape: Sequence[int]) -> None:
        Block.running("Tensor")
        start, shape = as_pointer(pointer, "Tensor: the first argument"), integers("Tensor", "shape", shape, 0)
        size = math.prod(shape) * element_type("Tensor", start.dtype).itemsize
        buffer, offset = resolve(start)
        if offset < 0 or offset + size > buffer.bytes.size:
            message = f"Tensor: shape {shape} takes {size} bytes from byte {offset} of {buffer.describe()}"
            fail("out-of-bounds", message, "pass the shape of the array")
        self._place, self._shape, self._tile = Window.dense(start, shape), shape, ()

    @staticmethod
    def empty(shape: Sequence[int], dtype: DTypeLike) -> "Tensor":
        """Unwritten global memory that all blocks share, to assemble an intermediate result in."""
        caller = "Tensor.empty"
        shape = integers(caller, "shape", shape, 0)
        return tensor_of(Block.running(caller).workspace(shape, element_type(caller, dtype)), shape)

    @property
    def dtype(self) -> np.dtype:
        return self._place.dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def valid_shape(self) -> Shape:
        return self._place.shape[MOST_AXES - len(self._shape) :]

    def __repr__(self) -> str:
        place = self._place
        where = f"in `{place.name}`" if isinstance(place, Window) else f"from {place.name}, not yet computed"
        return f"<Tensor of {self.dtype}, shape {self.shape}, valid {self.valid_shape}, {where}>"

    def _recorded_as(self, journal: Journal) -> Place | Text:
        """Its elements can be shown if they lie end to end in global memory."""
        window = self._place
        if not isinstance(window, Window) or not window.is_dense():
            return Text(repr(self))
        place = window.start._recorded_as(journal)
        return place._replace(end=place.offset + math.prod(window.shape) * self.dtype.itemsize)

    def __bool__(self) -> NoReturn:
        refuse("Tensor", "a tensor cannot decide a branch", "use Where, and join conditions with &, | and ~")

    __add__, __radd__ = _operator("Add"), _operator("Add", reflected=True)
    __sub__, __rsub__ = _operator("Sub"), _operator("Sub", reflected=True)
    __mul__, __rmul__ = _operator("Mul"), _operator("Mul", reflected=True)
    __truediv__, __rtruediv__ = _operator("Div"), _operator("Div", reflected=True)
    __mod__, __rmod__ = _operator("Remainder"), _operator("Remainder", reflected=True)
    __and__, __rand__ = _operator("LogicalAnd"), _operator("LogicalAnd", reflected=True)
    __or__, __ror__ = _operator("LogicalOr"), _operator("LogicalOr", reflected=True)
    __invert__ = _operator("LogicalNot")
    __neg__, __abs__ = _operator("Neg"), _operator("Abs")
    __lt__, __le__ = _operator("Compare", "<"), _operator("Compare", "<=")
    __gt__, __ge__ = _operator("Compare", ">"), _operator("Compare", ">=")
    __eq__: Callable[..., Any] = _operator("Compare", "==")
    __ne__: Callable[..., Any] = _operator("Compare", "!=")


def View(
    source: Tensor, shape: Sequence[int], offsets: Sequence[int], *, valid_shape: Sequence[int] | None = None
) -> Tensor:
    """The part of `source` that starts at `offsets`. `shape` may overhang it; by default, what does not is valid."""
    rank = len(require_tensor("View", "source", source).shape)
    shape, offsets = integers("View", "shape", shape, 1, rank), integers("View", "offsets", offsets, 0, rank)
    if any(offset >= length for offset, length in zip(offsets, source.shape, strict=True)):
        fail("out-of-bounds", f"View: offsets {offsets} lie outside the source, of shape {source.shape}")
    axes = zip(shape, offsets, source.valid_shape, strict=True)
    most = tuple(min(extent, max(length - offset, 0)) for extent, offset, length in axes)
    valid = most if valid_shape is None else integers("View", "valid_shape", valid_shape, 0, rank)
    if _exceeds(valid, shape):
        refuse("View", f"valid_shape {valid} is larger than shape {shape}")
    if _exceeds(valid, most):
        message = f"View: valid_shape {valid} at offsets {offsets} reaches past the source's {source.valid_shape}"
        fail("out-of-bounds", message, f"at most {most} is valid here, which is the default")
    window = stored(Block.running("View"), source)
    return tensor_of(window.part(Box(five_axes(offsets, 0), five_axes(valid))), shape)


def Assemble(source: Tensor, offsets: Sequence[int], destination: Tensor) -> None:
    """Compute the valid part of `source`, and store it in `destination` from `offsets` on."""
    block = Block.running("Assemble")
    rank = len(require_tensor("Assemble", "source", source).shape)
    window = require_tensor("Assemble", "destination", destination)._place
    if not isinstance(window, Window) or destination._tile:
        refuse("Assemble", "destination is the result of an operation", "assemble into an argument or Tensor.empty")
    if source.dtype != destination.dtype:
        refuse("Assemble", f"source is {source.dtype}, but destination is {destination.dtype}", "use Cast")
    if rank != len(destination.shape):
        refuse("Assemble", f"source has shape {source.shape}, but destination has {destination.shape}, another rank")
    offsets = integers("Assemble", "offsets", offsets, 0, rank)
    if _exceeds(tuple(map(sum, zip(offsets, source.valid_shape, strict=True))), destination.valid_shape):
        message = f"Assemble: {source.valid_shape} elements at offsets {offsets} reach past {destination.valid_shape}"
        fail("out-of-bounds", message, "check the offsets, and the valid shape of the view that was read")
    tile = source._tile or block.tile_for("Assemble", rank)
    root = node_of(block, source, tile)
    block.store(root, tile, window.part(Box(five_axes(offsets, 0), root.shape)))


def tensor_of(place: Window | Node, shape: Shape, tile: Shape = ()) -> Tensor:
    """Only an operation's result has a `tile`."""
    tensor = object.__new__(Tensor)
    tensor._place, tensor._shape, tensor._tile = place, shape, tile
    return tensor


def require_tensor(caller: str, name: str, value: Any) -> Tensor:
    if not isinstance(value, Tensor):
        refuse(caller, f"{name} must be a Tensor, not {type(value).__name__}", "wrap an array: Tensor(pointer, shape)")
    return value


def stored(block: Block, tensor: Tensor) -> Window:
    """Where the tensor lies in global memory. A result that is not there yet is computed into a workspace."""
    if isinstance(node := tensor._place, Node):
        window = block.workspace(node.shape, node.dtype)
        block.store(node, tensor._tile, window)
        tensor._place = window
        return window
    return node


def node_of(block: Block, tensor: Tensor, tile: Shape) -> Node:
    """The tensor as an operand. It joins the chain if it is cut into the same tiles, and is loaded otherwise."""
    place = tensor._place
    if isinstance(place, Node) and tensor._tile == tile and place.depth < _DEEPEST_CHAIN:
        return place
    window = stored(block, tensor)
    return Load("View", window.dtype, window.shape, [], 0, window, block.steps)


def _exceeds(shape: Shape, limit: Shape) -> bool:
    return any(extent > most for extent, most in zip(shape, limit, strict=True))
