"""One system call in progress, and the table of those that are answered."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from ....emulator import access
from ..scalar.arithmetic import signed
from ..scalar.registers import A0

if TYPE_CHECKING:
    from ..hart import Hart
    from .process import Process

HERE = -100  # AT_FDCWD
_LONGEST_PATH = 4096

Handler = Callable[["Request"], int]
HANDLERS: dict[str, Handler] = {}


def answers(*names: str) -> Callable[[Handler], Handler]:
    """A handler gives the call's result, or raises `OSError`."""

    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


class Request:
    def __init__(self, process: "Process", hart: "Hart", name: str) -> None:
        self.process = process
        self.files = process.files
        self.hart = hart
        self.name = name
        self._use = f"are an argument of the system call {name}"

    def word(self, index: int) -> int:
        """An argument that is an address or a size."""
        return self.hart.use(A0 + index, self._use)

    def integer(self, index: int) -> int:
        """An argument that is a C int."""
        return signed(self.hart.use(A0 + index, self._use, 0xFFFF_FFFF) & 0xFFFF_FFFF, 32)

    def text(self, index: int) -> str:
        return os.fsdecode(self.process.string_at(self.word(index), self.name, _LONGEST_PATH))

    def path(self, index: int) -> str:
        """From two arguments: a folder, and a name in it."""
        name = self.text(index + 1)
        if self.integer(index) != HERE and not name.startswith("/"):
            self.refuse("relative to an open folder")
        return name

    def get(self, address: int, size: int) -> bytes:
        return self.hart.memory.read(address, size, self.name)

    def put(self, address: int, data: bytes) -> int:
        self.hart.memory.write(address, data, self.name)
        return 0

    def room(self, address: int, size: int) -> int:
        """`size`, once it is known that so many bytes may be written at `address`."""
        if size:
            access.check_range(*self.hart.memory.locate(address, size, self.name, True), size, self.name, True)
        return size

    def refuse(self, how: str = "") -> NoReturn:
        help = "a program has one thread, memory, a clock, its standard streams, and files in the folders it is given"
        self.hart.core.fail("unsupported", f"the system call {self.name}{how and f', {how},'} is not modelled", help)
