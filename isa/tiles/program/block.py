"""One block's way through a tile program. Every block takes every step, and computes its share of the tiles."""

import math

import numpy as np

from ....emulator.core import current_state, fail
from ....emulator.pointers import resolve
from ...ascendc.core.state import VectorCore
from ..lowering import layout
from ..lowering.unit import Unit
from ..windows import Box, Shape, Window, five_axes
from .graph import Chain, Load, Node, in_order
from .ledger import SAME_PROGRAM, Ledger, Step


class Block:
    """`tile` is what SetVecTile last set, and `steps` the number of steps taken."""

    def __init__(self, state: VectorCore) -> None:
        self._unit = Unit(state)
        self.core = state.core
        self.tile: Shape | None = None
        self.steps = 0
        self._ledger = self.core.launch.shared(Ledger)
        self._ledger.blocks_started += 1
        self._first_line = self.core.site()
        self._workspaces = 0
        self._tiles_dealt = 0
        state.at_exit.append(self._check_all_steps_taken)

    @staticmethod
    def running(caller: str) -> "Block":
        return current_state(VectorCore, caller).part(Block)

    def tile_for(self, caller: str, rank: int) -> Shape:
        if self.tile is None:
            fail("bad-argument", f"{caller}: no tile shape is set", "call SetVecTile first")
        if len(self.tile) < rank:
            message = f"{caller}: the tensor has rank {rank}, but the tile shape is {self.tile}"
            fail("bad-argument", message, "give SetVecTile an extent for each axis")
        return self.tile

    def workspace(self, shape: Shape, dtype: np.dtype) -> Window:
        self._workspaces += 1
        start = self._ledger.workspace(self._workspaces - 1, shape, dtype)
        if self.core.journal is not None:
            self.core.journal.space_of(resolve(start)[0], undefined=True)
        return Window.dense(start, shape)

    def store(self, root: Node, tile: Shape, window: Window) -> None:
        """Compute `root` into `window`. Tiles go to the blocks in rotation, carrying on from the last step."""
        if 0 in root.shape:
            return
        self._unit.require_sole_use()
        loads = [node for node in in_order(root, set()) if isinstance(node, Load)]
        for load in loads:
            self._check_readable(load, window)
        self._ledger.enter(self.steps, Step([load.window for load in loads], window, tile))
        if self._ledger.waits[self.steps]:
            self._wait_for_all_blocks()
        self.steps += 1

        extents, blocks = five_axes(tile), self.core.launch.blocks_to_share_work()
        grid = [-(-length // extent) for length, extent in zip(root.shape, extents, strict=True)]
        own = range((self.core.block - self._tiles_dealt) % blocks, math.prod(grid), blocks)
        self._tiles_dealt += math.prod(grid)
        if own:
            self._unit.purpose = f"{root.name}: a tile of shape {tile}"
            chain = Chain(self.core, self._unit, root, extents)
            for number in own:
                self._store_tile(chain, _box_at(np.unravel_index(number, grid), extents, root.shape), window)

    def _store_tile(self, chain: Chain, box: Box, window: Window) -> None:
        tile = chain.compute(box)
        with self.core.scoped("Assemble"):
            layout.store(tile, window.part(box))

    def _check_readable(self, load: Load, written: Window) -> None:
        """An operation reads its operands only when its result is stored, so they must be intact until then."""
        source, help = load.window, "assemble into a tensor from Tensor.empty first, and go on from that"
        if any(source.overlaps(step.written) for step in self._ledger.steps[load.step : self.steps]):
            fail("bad-argument", f"this value is computed from `{source.name}`, which has since been overwritten", help)
        load.step = self.steps
        if source.overlaps(written) and not source.is_same_as(written):
            message = f"Assemble: it would overwrite elements of `{source.name}` that other tiles still have to read"
            fail("bad-argument", message, help)

    def _wait_for_all_blocks(self) -> None:
        launch = self.core.launch
        if launch.blocks > launch.resident:
            message = (
                f"this step depends on an earlier one, so all {launch.blocks} blocks must wait for each other, "
                f"but {launch.chip.name} runs only {launch.resident} at a time"
            )
            fail("flags", message, f"launch at most {launch.resident} blocks")
        self._unit.wait_for_all_cores()

    def _check_all_steps_taken(self) -> None:
        """A block that leaves out steps leaves out its share of their tiles."""
        ledger, resident = self._ledger, self.core.launch.resident
        if ledger.steps_at_exit not in (None, self.steps):
            message = "the blocks took different numbers of steps, so tiles are missing"
            self.core.fail("bad-argument", message, SAME_PROGRAM, self._first_line)
        ledger.steps_at_exit = self.steps
        if self.steps:
            what = "for the other blocks to compute their tiles"
            self.core.wait_until(lambda: ledger.blocks_started >= resident, lambda: what, SAME_PROGRAM)


def _box_at(position: tuple[np.intp, ...], tile: Shape, whole: Shape) -> Box:
    offsets = tuple(int(index) * extent for index, extent in zip(position, tile, strict=True))
    return Box(offsets, tuple(min(extent, n - at) for extent, n, at in zip(tile, whole, offsets, strict=True)))
