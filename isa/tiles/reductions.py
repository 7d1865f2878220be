"""Reductions along one axis, over its valid elements."""

from collections.abc import Sequence

import numpy as np

from .arguments import NUMBERS, TYPES, element_type, is_integer, refuse
from .lowering import folds
from .program.block import Block
from .program.graph import Reduce
from .tensors import Tensor, node_of, require_tensor, stored, tensor_of
from .windows import MOST_AXES, Window, five_axes


def Sum(a: Tensor, axis: int, keep_dims: bool = False) -> Tensor:
    """The sum along `axis`, in the type of a. Floats are added in float32 and rounded once; integers wrap around."""
    return _reduce("Sum", NUMBERS, folds.SUM, a, axis, keep_dims)


def Amax(a: Tensor, axis: int, keep_dims: bool = False) -> Tensor:
    """The largest element along `axis`, or NaN if any is. For bool, whether any is true."""
    return _reduce("Amax", TYPES, folds.MAX, a, axis, keep_dims)


def Amin(a: Tensor, axis: int, keep_dims: bool = False) -> Tensor:
    """The smallest element along `axis`, or NaN if any is. For bool, whether all are true."""
    return _reduce("Amin", TYPES, folds.MIN, a, axis, keep_dims)


def _reduce(name: str, types: Sequence[str], fold: folds.Fold, a: Tensor, axis: int, keep_dims: bool) -> Tensor:
    block = Block.running(name)
    element_type(name, require_tensor(name, "the operand", a).dtype, types)
    rank = len(a.shape)
    if not is_integer(axis) or not -rank <= axis < rank:
        refuse(name, f"axis must be an integer from {-rank} to {rank - 1}, not {axis!r}")
    if not isinstance(keep_dims, bool | np.bool_):
        refuse(name, f"keep_dims must be True or False, not {keep_dims!r}")
    axis = int(axis) % rank
    if not a.valid_shape[axis]:
        refuse(name, f"axis {axis} has no valid element: the valid shape is {a.valid_shape}")

    tile = block.tile_for(name, rank)
    source = node_of(block, a, tile)
    shape, valid = ((*each[:axis], 1, *each[axis + 1 :]) for each in (a.shape, a.valid_shape))
    node = Reduce(name, a.dtype, five_axes(valid), [source], source.depth + 1, fold, MOST_AXES - rank + axis)
    result = tensor_of(node, shape, tile)
    if not keep_dims and rank > 1:
        shape, valid = ((*each[:axis], *each[axis + 1 :]) for each in (shape, valid))
        return tensor_of(Window.dense(stored(block, result).start, valid), shape, tile)
    if a.valid_shape[axis] > tile[axis - rank]:
        # Left in a chain, it would go through the whole axis again for every tile that uses it.
        stored(block, result)
    return result
