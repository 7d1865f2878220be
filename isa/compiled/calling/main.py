"""A whole program as a kernel for `Machine.run`."""

import io
import os
from typing import Any, ClassVar

from attrs import frozen

from ....emulator.arguments import ForeignKernel
from ..image import Image
from ..scalar.registers import A0
from ..system.calls import Exit
from ..system.files import Surroundings
from ..system.loading import MOST_ARGUMENT_BYTES
from ..system.process import new_process
from .arguments import ArgumentError


@frozen(eq=False, repr=False)
class Main(ForeignKernel):
    """A whole program. Its arguments are the words of its command line, and its result is its exit status."""

    isa: ClassVar[str] = "rvv"

    image: Image
    surroundings: Surroundings
    stdin: bytes | None = None

    @property
    def __name__(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.image.name

    def name_arguments(self, args: tuple[Any, ...]) -> list[str]:
        self._command_line(args)
        return [f"argv[{index}]" for index in range(1, len(args) + 1)]

    def __call__(self, *args: Any) -> int:
        surroundings = self._surroundings()
        with new_process("main", self.image, self.image.symbols.get("main", self.image.entry), surroundings) as process:
            try:
                hart = process.start(self._command_line(args), wants_main=True)
                process.call(hart, self.image.symbols["main"] if process.is_in_main else self.image.entry)
            except Exit as stop:
                return stop.status
            if not process.is_in_main:
                hart.core.fail(
                    "out-of-bounds", "`_start` returns, but nothing called it", "end it with the system call exit (93)"
                )
            return process.end(hart.use(A0, "are the exit status", 0xFF) & 0xFF)

    def __repr__(self) -> str:
        return f"<compiled program {self.image.name}>"

    def _surroundings(self) -> Surroundings:
        return self.surroundings if self.stdin is None else self.surroundings._replace(read=io.BytesIO(self.stdin).read)

    def _command_line(self, args: tuple[Any, ...]) -> list[bytes]:
        if not all(isinstance(each, str | bytes | os.PathLike) for each in args):
            raise ArgumentError("`main` takes the words of its command line, as strings")
        words = [os.fsencode(each) for each in (self.image.name, *args)]
        if sum(len(each) + 9 for each in words) > MOST_ARGUMENT_BYTES or any(b"\0" in each for each in words):
            raise ArgumentError(f"a command line may have {MOST_ARGUMENT_BYTES} bytes, none of them zero")
        return words
