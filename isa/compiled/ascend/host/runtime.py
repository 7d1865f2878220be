"""The state of the ACL runtime in one run of a program, and the table of its calls."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .....emulator.chips.ascend import AscendChip
from .....emulator.core import Core, running_core
from .....emulator.findings import Related
from .....emulator.launch import Launch
from .....emulator.memory import Buffer
from .....emulator.sites import Site
from .memory import Allocation, HostMemory
from .streams import Bytes, Ordering, Stream

PARAMETER_INVALID = 107000
_HANDLES, _TEXTS = 1 << 41, 3 << 40  # No memory lies at a handle.

Answer = TypeVar("Answer", bound=Callable[..., int | None])
ANSWERS: dict[str, Callable[..., int | None]] = {}


def answers(names: str) -> Callable[[Answer], Answer]:
    """Decorates `(runtime, words...)`, which gives the call's result, or None for success."""

    def register(answer: Answer) -> Answer:
        ANSWERS.update(dict.fromkeys(names.split(), answer))
        return answer

    return register


class Configuration(NamedTuple):
    """What stands between `<<<` and `>>>`."""

    blocks: int
    stream: Stream


class Runtime:
    """`call` names the call being answered. `configurations` has None for a launch whose kernel has started."""

    def __init__(self, launch: Launch, chip: AscendChip) -> None:
        self.launch = launch
        self.chip = chip
        self.memory = HostMemory(launch, self._note_host_access)
        self.ordering = Ordering(self._stop_watching)
        self.call = ""
        self.device: int | None = None
        self.context = 0
        self.error: tuple[int, str] = (0, "")
        self.configurations: list[Configuration | None] = []
        self.streams = [Stream()]
        self._numbers = count(_HANDLES, 64)
        self._handles: dict[int, tuple[str, Any]] = {}
        self._destroyed: dict[int, Site] = {}
        self._texts: dict[str, int] = {}
        self._watched: dict[Buffer, Allocation] = {}

    @property
    def core(self) -> Core:
        core = running_core()
        assert core is not None
        return core

    def answer(self, name: str, words: tuple[int, ...]) -> int:
        self.call = name
        return ANSWERS[name](self, *words) or 0

    def give(self, address: int, value: float, dtype: str = "uint64") -> None:
        """Store a result through one of the call's pointers."""
        self.memory.write(address, np.array(value, dtype).tobytes(), self.call)

    def text(self, text: str) -> int:
        """The address of a constant C string."""
        if text not in self._texts:
            self._texts[text] = _TEXTS + (len(self._texts) << 20)
            self.memory.map(Buffer.of(np.frombuffer(text.encode() + b"\0", np.uint8), "text"), self._texts[text])
        return self._texts[text]

    def decline(self, reason: str) -> int:
        """For a call that fails on the chip too, and does no harm there. The program gets the error."""
        self.error = PARAMETER_INVALID, f"{self.call}: {reason}"
        return PARAMETER_INVALID

    def require_device(self) -> None:
        if self.device is None:
            self.core.fail("bad-argument", f"{self.call} needs a device, and none is set", "call aclrtSetDevice first")

    def new_handle(self, kind: str, value: Any) -> int:
        self.require_device()
        handle = next(self._numbers)
        self._handles[handle] = kind, value
        return handle

    def find(self, kind: str, handle: int) -> Any:
        found, value = self._handles.get(handle, ("", None))
        if site := self._destroyed.get(handle):
            related = (Related.at(site, "it was destroyed here"),)
            message = f"{self.call} is given a destroyed {found}"
            self.core.fail("bad-argument", message, "destroy it once, after its last use", related=related)
        if found != kind:
            help = f"pass what aclrtCreate{kind.title()} gave"
            self.core.fail("bad-argument", f"{self.call} is given {handle:#x}, which is no {kind}", help)
        return value

    def destroy(self, kind: str, handle: int) -> Any:
        value = self.find(kind, handle)
        self._destroyed[handle] = self.core.site()
        return value

    def stream(self, handle: int) -> Stream:
        """A null pointer is the default stream."""
        return self.find("stream", handle) if handle else self.streams[0]

    def synchronise(self, *streams: Stream) -> None:
        """The host's clocks then read the time at which the streams' work was done."""
        for stream in streams:
            self.ordering.synchronise(stream)
        self.core.timing = self.chip.timing_model(None, 1, self.ordering.host.cycles)

    def note_access(self, by: Stream, allocation: Allocation, touched: Bytes, what: str, writing: bool) -> None:
        if touched.starts.size:
            self.ordering.access(self.core, by, allocation.buffer, touched, what, writing)
            if by is not self.ordering.host:
                self._watched[allocation.buffer] = allocation
                self.memory.watch(allocation, True)

    def _stop_watching(self, buffer: Buffer) -> None:
        self.memory.watch(self._watched.pop(buffer), False)

    def _note_host_access(self, buffer: Buffer, offset: int, size: int, what: str, writing: bool) -> None:
        self.ordering.access(self.core, self.ordering.host, buffer, Bytes.rows(offset, size), what, writing)
