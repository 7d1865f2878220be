"""Keeps the journal of one run while it lasts: what the blocks share."""

import linecache
import marshal
import traceback
import zlib
from collections import deque
from typing import TYPE_CHECKING, Any

import numpy as np

from ..dtypes import name_of
from ..findings import Finding, Halt
from ..memory import Buffer
from ..sites import Site
from .areas import Area
from .contents import LONGEST_DERIVATION
from .entries import Change
from .mirror import Mirror, Write
from .patterns import Packed
from .records import Label, Recipe, Stop
from .spaces import INSTRUCTION
from .store import Stack, Store

if TYPE_CHECKING:
    from ..core import Core
    from ..trace import Recording

LARGEST_RECORDING = 1536 << 20
LARGEST_SOURCE_FILE = 4 << 20
MOST_SOURCE_TEXT = 32 << 20
# A smaller write takes no more room than the way to compute it.
_SMALLEST_DERIVED = 256
# This many bytes of global memory are compared with their mirrors at each event, to notice writes by NumPy.
_WATCHED_PER_EVENT = 64 << 10
_LEAST_WATCH = 8 << 10
_NOTHING = frozenset[int]()


class Keeper:
    def __init__(self, recording: "Recording") -> None:
        self.store = recording.journal = Store()
        self.mirrors: dict[int, Mirror] = {}
        self._recording = recording
        self._by_allocation: dict[int, Mirror] = {}
        self._labelled: set[tuple[int, str, int, int]] = set()
        self._private: dict[int, list[int]] = {}
        self._watched = deque[Mirror]()
        self._credit = 0
        self._unsettled: set[Mirror] = set()
        self._stacks: dict[Stack, int] = {(): 0}
        self._recipes: dict[bytes, int] = {}
        self._derived = 0
        self.was_interrupted = False
        self.owes_interrupt = False

    def add_private(self, name: str, size: int, block: int, live: np.ndarray | None, undefined: bool) -> int:
        log = self.store.add_space(name, size, block, 0 if live is None or not size else int(live[0]), undefined)
        self.mirrors[log.space.number] = Mirror(self.store, log, live)
        self._private.setdefault(block, []).append(log.space.number)
        return log.space.number

    def known_space(self, allocation: np.ndarray) -> int | None:
        mirror = self._by_allocation.get(id(allocation))
        return mirror.log.space.number if mirror is not None and mirror.mirrors(allocation) else None

    def space_of(self, buffer: Buffer, undefined: bool = False, address: int | None = None) -> int:
        space = self.known_space(buffer.allocation)
        if space is None:
            mirror = Mirror.of_allocation(self.store, buffer.name, buffer.allocation, undefined)
            space = mirror.log.space.number
            self.mirrors[space] = self._by_allocation[id(buffer.allocation)] = mirror
            self._watched.append(mirror)
        if address is not None:
            log = self.store.spaces[space]
            log.space = log.space._replace(address=address - buffer.start)
        if (key := (space, buffer.name, buffer.start, buffer.bytes.size)) not in self._labelled:
            self._labelled.add(key)
            label = Label(buffer.name, space, *key[2:], name_of(buffer.dtype), "array", buffer.shape or ())
            self.store.add_label(self.store.length, label)
        return space

    def stack_number(self, stack: Stack) -> int:
        number = self._stacks.get(stack)
        if number is None:
            number = self._stacks[stack] = len(self.store.stacks)
            self.store.add_stack(stack)
        return number

    def recipe_number(self, replayer: str, arguments: Any) -> int:
        key = marshal.dumps((replayer, arguments), 2)  # Unlike ==, it tells 0.0 from -0.0 and 1 from 1.0.
        number = self._recipes.get(key)
        if number is None:
            number = self._recipes[key] = len(self.store.recipes)
            self.store.add_recipe(replayer, arguments)
        return number

    def watch(self) -> None:
        """Look for writes by NumPy. Small arrays are looked at before every event, and large ones in their turn."""
        self._credit += _WATCHED_PER_EVENT
        for _ in range(len(self._watched)):
            mirror = self._watched[0]
            cost = max(mirror.log.space.size, _LEAST_WATCH)
            if cost > self._credit:
                return
            self._credit -= cost
            if mirror.is_gone():
                self._forget(self._watched.popleft())
            else:
                self._watched.rotate(-1)
                self.catch_up(mirror)
        self._credit = 0

    def catch_up(self, mirror: Mirror, area: Area | None = None) -> None:
        mirror.catch_up(area)
        if mirror.due:
            self._unsettled.add(mirror)

    def _forget(self, mirror: Mirror) -> None:
        del self.mirrors[mirror.log.space.number]
        if self._by_allocation.get(mirror.key) is mirror:
            del self._by_allocation[mirror.key]

    def apply(
        self, area: Area, starts: Packed, data: Any, undefined: Any, origin: Area | Recipe | None
    ) -> Write | None:
        """Bring a write to the mirror of its space, to be logged later."""
        if not area.nbytes:
            return None
        mirror = self.mirrors[area.space]
        data = mirror.live_bytes(area) if data is None else data if isinstance(data, bytes) else data.tobytes()
        if origin is not None and (len(data) < _SMALLEST_DERIVED or not self._gives(origin, data)):
            origin = None
        return mirror.apply(area, starts, data, undefined, origin)

    def _gives(self, origin: Area | Recipe, data: bytes) -> bool:
        inputs = origin.inputs if isinstance(origin, Recipe) else (origin,)
        if not all(self.mirrors[each.space].contains(each) for each in inputs):
            return False
        return isinstance(origin, Recipe) or self.mirrors[origin.space].holds(origin) == data

    def log(self, writes: list[Write], kind: str, site: int = 0) -> None:
        time = 2 * self.store.length + (kind == INSTRUCTION)
        for write in writes:
            content, depends = (write.data, _NOTHING) if write.origin is None else self._derive(write, write.origin)
            write.mirror.commit(write, kind, site, time, content, depends)
            if write.mirror.due:
                self._unsettled.add(write.mirror)

    def _derive(self, write: Write, origin: Area | Recipe) -> tuple[Any, frozenset[int]]:
        """How to keep a write, and the writes that must then be computed to know it, itself among them."""
        inputs = origin.inputs if isinstance(origin, Recipe) else (origin,)
        if not all(each.space in self.mirrors for each in inputs):
            return write.data, _NOTHING
        self._derived += 1
        depends = frozenset([self._derived]).union(*(self.mirrors[each.space].depends(each) for each in inputs))
        if len(depends) > LONGEST_DERIVATION:
            return write.data, _NOTHING
        recipe = self.recipe_number(origin.replayer, origin.arguments) if isinstance(origin, Recipe) else None
        packed = tuple((*self.store.patterns.pack_area(each), len(self.store.spaces[each.space])) for each in inputs)
        return (recipe, zlib.crc32(write.data), packed), depends

    def settle(self) -> None:
        while self._unsettled:
            self._unsettled.pop().settle()

    def check_size(self, core: "Core") -> None:
        if self._recording.nbytes + self.store.nbytes + self.store.patterns.nbytes > LARGEST_RECORDING:
            message = f"the recording has reached its limit of {LARGEST_RECORDING >> 20} MiB"
            help = 'look for a loop that never ends, give the kernel less data, or use record="events"'
            core.fail("step-limit", f"{message} after {self.store.length} instructions", help)

    def raise_held_interrupt(self) -> None:
        if self.owes_interrupt:
            self.owes_interrupt = False
            raise KeyboardInterrupt

    def end_block(self, core: "Core", error: BaseException | None, stack: int, changes: list[Change]) -> None:
        store = self.store
        store.end_block(core.block, core.index, stack, changes)
        self.settle()
        for space in self._private.pop(core.block, []):
            del self.mirrors[space]
        if store.stop.kind == "finished":  # The first block to fail stopped the run, and the others were cut off.
            store.stop = _stop(error, core.block)

    def finish(self, findings: list[Finding], positions: list[Any], sites: list[Site]) -> None:
        """The run is over."""
        store = self.store
        if store.length != self._recording.length:  # Events were lost, so entries would be taken for the wrong ones.
            self._recording.journal = None
            return
        for mirror in self._watched:
            mirror.catch_up()
        store.close_chunk()
        store.finding_positions = positions
        errors = [each for each in findings if each.severity == "error"]
        if store.stop.kind == "fault" and self.was_interrupted:  # Between two blocks' turns, which cut them all off.
            store.stop = _stop(KeyboardInterrupt(), store.stop.block)
        elif store.stop.kind == "fault" and errors:
            kind = "step-limit" if errors[-1].code == "step-limit" else "fault"
            store.stop = Stop(kind, errors[-1].message.partition("\n")[0], store.stop.block)
        room = MOST_SOURCE_TEXT
        for file in dict.fromkeys(site.file for site in sites):
            text = "".join(linecache.getlines(file))
            if 0 < len(text) <= min(room, LARGEST_SOURCE_FILE):
                store.files[file] = text
                room -= len(text)


def _stop(error: BaseException | None, block: int) -> Stop:
    if error is None:
        return Stop("finished", "", block)
    if isinstance(error, KeyboardInterrupt):
        return Stop("interrupt", "interrupted", block)
    if isinstance(error, Halt) or type(error).__name__ == "GreenletExit":  # That is how a deadlock ends its blocks.
        return Stop("fault", "", block)
    return Stop("exception", traceback.format_exception_only(error)[-1].strip()[:1000], block)
