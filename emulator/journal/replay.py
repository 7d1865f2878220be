"""Any moment of a recorded run."""

from typing import TYPE_CHECKING

import numpy as np

from ..events import Operation
from ..findings import Finding
from ..sites import Site
from .areas import Area
from .contents import replayer_named
from .effects import Effects
from .entries import Context
from .records import Columns, Contents, Frame, Label, Space, Stop, Writer
from .store import Store
from .values import decode

if TYPE_CHECKING:
    from ..run import Run


class Replay:
    """Every answer is worked out on demand, so moving costs nothing and any `position` can be asked about directly.

    `position=None` is the one last given to `goto`, and `block=None` the block that is running there.
    A run that was not recorded with `record="values"` has only events: no spaces, frames, state or lanes.
    Reading raises `ValueError` if a write that is computed again does not come out as it did in the run.
    """

    def __init__(self, run: "Run") -> None:
        recording = run.trace._recording
        self.run = run
        self.position = 0
        self.has_values = recording.journal is not None
        self._store = store = recording.journal or Store()
        self.operations: list[Operation] = recording.operations
        self.sites: list[Site] = recording.sites
        self.spaces: list[Space] = [log.space for log in store.spaces]
        self.files: dict[str, str] = store.files  # The text of each source file, by the name that sites give it.
        self.stop: Stop = store.stop
        stacks = np.array(store.stack_of_each, np.int32) if self.has_values else np.zeros(len(self), np.int32)
        depths = np.array([len(stack) for stack in store.stacks], np.int32)[stacks]
        self.columns = Columns._make([*recording.columns(), stacks, depths])
        for name in {name for name, _ in store.recipes}:
            replayer_named(name)  # Importing it takes longer than a step may.

    def __len__(self) -> int:
        """The number of events, which is also the last position."""
        return len(self.run.trace)

    def goto(self, position: int) -> None:
        self.position = self._checked(position)

    # Memory and registers

    def space_named(self, name: str, block: int | None = None) -> Space | None:
        """A block's own space, such as "ub" or "v", or else a global one."""
        block = self.block_at() if block is None else block
        named = [space for space in self.spaces if space.name == name and space.block in (block, None)]
        return min(named, key=lambda space: space.block is None, default=None)

    def read(self, area: Area, position: int | None = None) -> Contents:
        """The time taken follows the area, so ask for what is shown. Bytes outside the space are undefined."""
        return self._store.memory.at(area, self._checked(position))

    def labels(self, position: int | None = None, block: int | None = None, space: int | None = None) -> list[Label]:
        """Those of one space, or else of global memory and of a block's own spaces. The latest to be set is last."""
        position = self._checked(position)
        if space is not None:
            return self._store.spaces[space].labels_at(position)
        owners = (None, self.block_at(position) if block is None else block)
        return [label for log in self._store.spaces if log.space.block in owners for label in log.labels_at(position)]

    def label_at(self, space: int, offset: int, position: int | None = None) -> Label | None:
        """The smallest label that covers a byte."""
        covering = [each for each in self.labels(position, space=space) if 0 <= offset - each.start < each.size]
        return min(reversed(covering), key=lambda label: label.size, default=None)

    def last_writer(self, area: Area, position: int | None = None) -> Writer | None:
        """The last write to any of these bytes that shows at `position`. None if they are as they began."""
        return self._store.spaces[area.space].last_writer(area, self._checked(position))

    def write_positions(self, area: Area) -> np.ndarray:
        """Each position at which a write first shows whose extent meets the area's, in order."""
        positions = self._store.spaces[area.space].write_positions(*area.extent())
        return positions[positions <= len(self)]

    def writes_before(self, position: int | None = None) -> list[Writer]:
        """The writes that no instruction made, after the event before `position` and before the one at it."""
        return self._store.writes_before(self._checked(position))

    # Blocks

    def block_at(self, position: int | None = None, core: int | None = None) -> int:
        """The block that runs next, or at the end the one that stopped the run. Of one `core`, if that is given."""
        position = self._checked(position)
        if core is None:
            return int(self.columns.block[position]) if position < len(self) else self.stop.block
        events = np.flatnonzero(self.columns.core == core)
        if position == len(self) and self._store.core_of_block.get(self.stop.block) == core:
            return self.stop.block
        return (
            int(self.columns.block[events[min(events.searchsorted(position), events.size - 1)]])
            if events.size
            else core
        )

    def state(self, position: int | None = None, block: int | None = None) -> dict[str, int | str]:
        """vl, SEW and the like, as they are at the block's next event, or as it left them."""
        return dict(self._context(position, block).state)

    def frames(self, position: int | None = None, block: int | None = None) -> list[Frame]:
        """Innermost first, at the block's next event or else where it was stopped. None are left once it returns."""
        context = self._context(position, block)
        return [
            Frame(function, *self.sites[site], {name: decode(value) for name, value in found.items()})
            for (function, site), found in zip(self._store.stacks[context.stack], context.locals, strict=True)
        ][::-1]

    def changes_of(self, name: str) -> np.ndarray:
        """The positions at which a local or a piece of state with this name may differ from the position before."""
        return self._store.changes_of(name)

    def names(self) -> set[str]:
        """Of every local and piece of state in the run."""
        return self._store.names()

    def integers_of(self, name: str) -> list[np.ndarray]:
        """The position, depth and new value of each change of a name. Machine state has the depth `entries.STATE`.

        A value is `store.GONE` where the name ends, and `store.NO_INTEGER` if it is no integer of 64 bits.
        """
        return self._store.integers_of(name)

    # Events and findings

    def effects(self, event: int) -> Effects:
        """What an event read and wrote, and where each lane of its result came from."""
        return Effects(self._store, self.run.trace, range(len(self))[event])

    def finding_positions(self) -> list[np.ndarray]:
        """For each of `run.findings`, the events that drew it. The last position stands for the end of the run."""
        known = self._store.finding_positions or [[len(self)]] * len(self.run.findings)
        return [np.array(positions, np.int64) for positions in known]

    def findings_at(self, position: int | None = None) -> list[Finding]:
        position = self._checked(position)
        return [each for each, at in zip(self.run.findings, self.finding_positions(), strict=True) if position in at]

    def _context(self, position: int | None, block: int | None) -> Context:
        position = self._checked(position)
        return self._store.context(position, self.block_at(position) if block is None else block)

    def _checked(self, position: int | None) -> int:
        if position is None:
            return self.position
        if not 0 <= position <= len(self):
            raise IndexError(f"no position {position} in a run of {len(self)} events")
        return int(position)
