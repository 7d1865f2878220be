"""One run of a program: its memory, its hart, and the C library's start and end."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from random import Random
from typing import Any, NoReturn

import numpy as np
from attrs import evolve

from ....emulator.core import ArchitecturalState, Core, current_state, running_core
from ....emulator.findings import UsageError
from ....emulator.launch import Launch
from ....emulator.memory import Buffer
from ....emulator.sites import Site, user_frame
from ....emulator.undefined import Origin
from ...rvv.state import VectorState
from ..hart import RETURN_ADDRESS, Hart
from ..image import Image
from ..memory import GuestMemory
from ..scalar.registers import A0, GP, SP, TP
from ..variables import Variables
from . import loading, strings
from .calls import Exit, answer
from .files import Files, Surroundings
from .heap import Heap

_LONGEST_MESSAGE = 1000
_RANDOM_DEVICE = "_ZNSt3__113random_device"


class _ReachedMain(BaseException):
    pass


class _Aside(Launch):
    """For what the C library does before and after `main`: checked like the rest, but not timed or recorded."""

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch.chip, evolve(launch.options, record="none"), 1)
        self.marks = launch.marks
        self.add_finding = launch.add_finding
        self.add_last_finding = launch.add_last_finding


class Process:
    """`is_in_main` says that the start-up code has run, and that the registers are as `main` would find them."""

    def __init__(self, core: Core, image: Image, surroundings: Surroundings, memory: GuestMemory | None = None) -> None:
        self.core = core
        self.image = image
        self.memory = memory or GuestMemory(core.launch)
        self.static_memory: list[loading.Mapping] = []
        self.heap = Heap(self)
        self.files = Files(surroundings)
        self.random = Random(0)
        self.is_in_main = False
        self._own: dict[int, Buffer] = {}
        self._variables: list[loading.Mapping] = []
        self._registers = [0] * 32
        self._frm = 0

    def map(self, buffer: Buffer, address: int, is_stack: bool = False, unwritten: Origin | None = None) -> None:
        """Memory that ends with the program, so that undefined data left there is no result."""
        self._own[address] = buffer
        self.memory.map(buffer, address, is_stack, unwritten)

    def unmap(self, address: int) -> None:
        del self._own[address]
        self.memory.unmap(address)

    def string_at(self, address: int, what: str, most: int) -> bytes:
        buffer, offset = self.memory.locate(address, 1, what)
        length = len(buffer.bytes[max(offset, 0) :][:most].tobytes().partition(b"\0")[0])
        return self.memory.read(address, length + 1, what)[:-1]

    def load(self, arguments: Sequence[bytes], wants_main: bool) -> None:
        """Fill `static_memory`, and run the constructors of global objects."""
        self._aside(partial(self._load, arguments, wants_main))

    def start(self, arguments: Sequence[bytes], wants_main: bool) -> Hart:
        self.load(arguments, wants_main)
        if (journal := self.core.journal) is not None:
            for address, buffer in [*self._own.items(), *((address, each) for each, address in self._variables)]:
                journal.space_of(buffer, address=address)
        return self._new_hart(self.core)

    def call(self, hart: Hart, address: int) -> None:
        """Run the recorded part, once its arguments are in place."""
        if (journal := self.core.journal) is not None and self.image.debug.functions:
            variables = Variables(hart, journal)
            journal.guest_locals = variables.now
            hart.hooks |= {at: partial(_then, hook, variables.catch_up) for at, hook in hart.hooks.items()}
        hart.call(address)

    def end(self, status: int) -> int:
        """Run `exit`, which destroys global objects and flushes streams. Gives the program's final status."""

        def leave(core: Core) -> None:
            hart = self._new_hart(core)
            hart.write(A0, status)
            hart.call(self.image.symbols["exit"])

        try:
            if self.is_in_main:
                self._aside(leave)
        except Exit as stop:
            return stop.status
        return status & 0xFF

    def release(self) -> None:
        self.files.close_all()
        for buffer in self._own.values():
            self.core.launch.marks.forget(buffer)

    def _aside(self, action: Callable[[Core], Any]) -> Any:
        core = Core(_Aside(self.core.launch), 0, 0, lambda: None)
        return core.execute(action, (core,))

    def _load(self, arguments: Sequence[bytes], wants_main: bool, core: Core) -> None:
        image, registers = self.image, self._registers
        self.static_memory += loading.static_memory(image)
        for buffer, address in self.static_memory:
            self.map(buffer, address)
            self._variables += loading.variables_in(image, buffer, address)
        for buffer, address in self._variables:
            self.memory.map(buffer, address)
        stack, registers[SP] = loading.first_stack(image, arguments, self.random.randbytes(16))
        self.map(*stack, is_stack=True)
        # An unwinder looks at the code that each call returns to.
        self.memory.map(Buffer.of(np.frombuffer(bytes(8), np.uint8), "the caller"), RETURN_ADDRESS)
        registers[GP] = image.symbols.get("__global_pointer$", 0)
        if image.layout.thread_data is not None:
            thread_data, registers[TP] = loading.thread_memory(image)
            self.map(*thread_data)
        names = image.symbols.keys()
        has_work = wants_main or image.layout.sections.get(".init_array")
        if {"main", "exit"} <= names and ("__libc_start_main" in names or (has_work and "start_main" in names)):
            hart = self._new_hart(core)
            hart.hooks[image.symbols["main"]] = _stop_at_main
            with suppress(_ReachedMain):
                hart.call(image.entry)
            self._registers, self._frm, self.is_in_main = hart.x, hart.state.frm, True

    def _bare_hart(self, core: Core) -> Hart:
        return Hart(core, self.image, self.memory)

    def _new_hart(self, core: Core) -> Hart:
        hart = self._bare_hart(core)
        for number, value in enumerate(self._registers):
            if value and (number in (SP, GP, TP) or A0 <= number <= A0 + 2):
                hart.write(number, value)
        hart.state.set_frm(self._frm)
        hart.on_ecall = partial(answer, self)
        self.add_hooks(hart)
        return hart

    def add_hooks(self, hart: Hart) -> None:
        symbols = self.image.symbols
        hooks = self.heap.hooks() | self._stoppers() | (strings.HOOKS if strings.ONLY_IN_GLIBC in symbols else {})
        hooks |= self._random_device()
        # A program may bring an allocator of its own.
        for name, hook in hooks.items():
            if name in symbols and not self.image.is_user_code(symbols[name]):
                hart.hooks[symbols[name]] = hook
        for each in loading.missing_names(self.image):
            hart.hooks[each.address] = partial(_refuse_missing, each.name)

    def _random_device(self) -> dict[str, Callable[[Hart], None]]:
        """libc++'s would open /dev/urandom, which is in no folder of the program's."""
        return {
            f"{_RANDOM_DEVICE}C1ERKNS_12basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEE": lambda hart: None,
            f"{_RANDOM_DEVICE}D1Ev": lambda hart: None,
            f"{_RANDOM_DEVICE}clEv": lambda hart: hart.write(A0, self.random.randrange(-1 << 31, 1 << 31)),
        }

    def _stoppers(self) -> dict[str, Callable[[Hart], None]]:
        def failed(register: int, hart: Hart) -> NoReturn:
            text = self.string_at(hart.x[register], "assert", _LONGEST_MESSAGE).decode(errors="replace")
            hart.core.fail("trap", f"assertion `{text}` failed")

        return {
            "abort": lambda hart: hart.core.fail("trap", "the program calls abort"),
            "__assert_fail": partial(failed, A0),
            "__assert_func": partial(failed, A0 + 3),
            "__stack_chk_fail": lambda hart: hart.core.fail("out-of-bounds", "a local array was overrun"),
        }


def _then(hook: Callable[[Hart], None], after: Callable[[], None], hart: Hart) -> None:
    hook(hart)
    after()


def _stop_at_main(hart: Hart) -> NoReturn:
    raise _ReachedMain


def _refuse_missing(name: str, hart: Hart) -> NoReturn:
    help = "give `build` the file that defines it, as well"
    hart.core.fail("unsupported", f"the program calls `{name}`, which no source or library defines", help)


def require_machine(name: str, kind: type[ArchitecturalState], site: Site) -> None:
    """Refuse to start the kernel `name`, which begins at `site`, but from a machine that has this kind of core."""
    core, machine = running_core(), f'Machine("{kind.example_chip}")'
    if core is None:
        help = f'give it to a machine: {machine}.run(program["{name}"], ...)'
        raise UsageError.here("bad-argument", f"the compiled function `{name}` was called outside a run", help)
    if (chip := core.launch.chip).isa != kind.isa:
        message = f"the compiled function `{name}` belongs to {kind.isa}, but chip {chip.name} runs {chip.isa}"
        help = f"run it on a chip such as {machine}; a source is AscendC if it includes kernel_operator.h"
        core.fail("unsupported", message, help, site)
    caller: Any = user_frame(Core.execute.__code__)
    tools = __name__.partition(".")[0] + ".tools."
    if caller is not None and not caller.f_globals.get("__name__", "").startswith(tools):
        help = "give it to `machine.run` itself; functools.partial can fix some of its arguments"
        core.fail("unsupported", f"a Python kernel cannot call the compiled function `{name}`", help)


@contextmanager
def new_process(name: str, image: Image, entry: int, surroundings: Surroundings) -> Iterator[Process]:
    """For the kernel `name`, whose code starts at `entry`, on the running core."""
    require_machine(name, VectorState, image.site_at(entry))
    state = current_state(VectorState, name)
    core = state.core
    if (least := image.layout.least_vlen) > state.vlen:
        help = f"run it with VLEN {least} or more (for `check`, give --vlens), or build it with -march=rv64gcv"
        message = f"{image.name} is built for zvl{least}b, so its code counts on a VLEN of at least {least}"
        core.fail("unsupported", message, help, image.site_at(entry))
    process = Process(core, image, surroundings)
    try:
        yield process
    finally:
        process.release()
