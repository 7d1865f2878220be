"""Operations are noted, not run, until their result is stored. Then a whole chain of them runs on each tile."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from attrs import define

from ....emulator.core import Core
from ...ascendc.core.state import BLOCK_BYTES
from ..lowering import folds, layout
from ..lowering.lanes import Lanes
from ..lowering.layout import Tile
from ..lowering.unit import Unit
from ..windows import Box, Shape, Window


@define(eq=False)
class Node:
    """`shape` is the valid shape. `depth` counts the operations on the longest way from global memory."""

    name: str
    dtype: np.dtype
    shape: Shape
    operands: list[Any]
    depth: int

    def inputs(self) -> list["Node"]:
        return [each for each in self.operands if isinstance(each, Node)]


@define(eq=False)
class Load(Node):
    """Stands for what `window` held before step number `step`."""

    window: Window
    step: int


@define(eq=False)
class Map(Node):
    """`formula` takes the operands, which are lanes and numbers."""

    formula: Callable[..., Lanes]


@define(eq=False)
class Reduce(Node):
    fold: folds.Fold
    axis: int


def in_order(node: Node, seen: set[Node]) -> Iterator[Node]:
    """Each node once, after its inputs. The deepest go first, which keeps the fewest tiles waiting in the buffer."""
    if node not in seen:
        seen.add(node)
        for each in sorted(node.inputs(), key=lambda each: -each.depth):
            yield from in_order(each, seen)
        yield node


class Chain:
    """Computes `root` one tile at a time. Only `root` may reduce an axis that is longer than the tile."""

    def __init__(self, core: Core, unit: Unit, root: Node, tile: Shape) -> None:
        self._core, self._unit, self._root, self._tile = core, unit, root, tile
        self._nodes = list(in_order(root, set()))
        self._align = BLOCK_BYTES // min(node.dtype.itemsize for node in self._nodes)

    def compute(self, box: Box) -> Tile:
        root = self._root
        if not isinstance(root, Reduce):
            return self._run(self._nodes, box)
        axis, length, step = root.axis, root.inputs()[0].shape[root.axis], self._tile[root.axis]

        def partial_result(start: int) -> Lanes:
            piece = Box(_with(box.offsets, axis, start), _with(box.shape, axis, min(step, length - start)))
            source = self._run(self._nodes[:-1], piece)
            with self._core.scoped(root.name):
                return folds.fold_tile(root.fold, source, axis)

        total = partial_result(0)
        for start in range(step, length, step):
            more = partial_result(start)
            with self._core.scoped(root.name):
                total = root.fold.combine(total, more)
            del more
        with self._core.scoped(root.name):
            return Tile(folds.finish(total, root.dtype), box.shape, self._align)

    def _run(self, nodes: list[Node], box: Box) -> Tile:
        tiles: dict[Node, Tile] = {}
        uses = Counter(each for node in nodes for each in node.inputs())
        for node in nodes:
            with self._core.scoped(node.name):
                tiles[node] = self._tile_of(node, self._part_of(node, box), tiles)
            uses.subtract(node.inputs())
            tiles = {each: tile for each, tile in tiles.items() if uses[each] or each is node}
        return tiles[nodes[-1]]

    def _part_of(self, node: Node, box: Box) -> Box:
        """An axis that fits in a tile is taken whole. That covers those which are broadcast or reduced."""
        axes = zip(node.shape, self._tile, *box, strict=True)
        parts = [(0, length) if length <= tile else (offset, size) for length, tile, offset, size in axes]
        return Box(*zip(*parts, strict=True))

    def _tile_of(self, node: Node, box: Box, tiles: dict[Node, Tile]) -> Tile:
        if isinstance(node, Load):
            return layout.load(self._unit, node.window.part(box), self._align)
        if isinstance(node, Reduce):
            lanes = folds.finish(folds.fold_tile(node.fold, tiles[node.inputs()[0]], node.axis), node.dtype)
        else:
            assert isinstance(node, Map)
            lanes = node.formula(
                *(layout.broadcast(tiles[x], box.shape) if isinstance(x, Node) else x for x in node.operands)
            )
        return Tile(lanes, box.shape, self._align)


def _with(numbers: Shape, axis: int, value: int) -> Shape:
    return (*numbers[:axis], value, *numbers[axis + 1 :])
