"""Named functions and loops, and the tile shape."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .arguments import integers, is_integer, refuse
from .program.block import Block


@contextmanager
def Function(name: str) -> Iterator[None]:
    """`with Function("main"):` shows its instructions under that name. A tile shape set inside ends with it."""
    block = Block.running("Function")
    outer_tile = block.tile
    with block.core.scoped(_name("Function", name)):
        try:
            yield
        finally:
            block.tile = outer_tile


def Loop(name: str, *bounds: int) -> Iterator[int]:
    """`for i in Loop("rows", start, stop, step):` counts as `range` does, and shows each pass as `rows[i]`."""
    core, name = Block.running("Loop").core, _name("Loop", name)
    if not 1 <= len(bounds) <= 3 or not all(map(is_integer, bounds)) or 0 in bounds[2:]:
        refuse("Loop", f"the bounds must be integers, [start,] stop[, step], with a step other than 0, not {bounds}")

    def passes() -> Iterator[int]:
        for index in range(*bounds):
            with core.scoped(f"{name}[{index}]"):
                yield index

    return passes()


def SetVecTile(*shape: int | Sequence[int]) -> None:
    """Later operations cut their tensors into tiles of this shape, given as numbers or as one list."""
    extents = shape[0] if len(shape) == 1 and not is_integer(shape[0]) else shape
    Block.running("SetVecTile").tile = integers("SetVecTile", "the tile shape", extents, 1)


def _name(caller: str, name: Any) -> str:
    if not isinstance(name, str) or not name:
        refuse(caller, f"the first argument must be a name for the trace, not {name!r}")
    return name
