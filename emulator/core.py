"""A core running one block: all that an instruction needs from the machine."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import CodeType, FrameType
from typing import Any, ClassVar, NamedTuple, NoReturn, Protocol, TypeVar

import numpy as np

from .events import Lanes, Operation, Pending, Stretch
from .findings import Finding, Halt, Related, UsageError
from .journal.producer import Journal
from .launch import STEP_OF_A_STRETCH, Launch
from .sites import Site, is_at_debugger_prompt, is_machinery, user_frame

# Events are timed and packed this many at a time. It is also a core's longest turn, so that one which polls
# memory lets the others run.
BATCH = 4096

_current: ContextVar["Core | None"] = ContextVar("lanescope_core", default=None)


class Wait(NamedTuple):
    """What a blocked core is waiting for."""

    is_over: Callable[[], bool]
    describe: Callable[[], str]
    site: Site
    help: str


class Guest(Protocol):
    """Compiled code running on a core. It has no Python frames, so it says itself where it is."""

    def site_number(self) -> int:
        """That of the instruction now running, from `Launch.number_of_site`."""
        ...

    def call_stack(self) -> list[tuple[str, Site]]:
        """Each active function and the line that it has reached, innermost first."""
        ...

    def callers(self) -> tuple[Related, ...]:
        """The calls that led here, as notes for a finding."""
        ...


class ArchitecturalState:
    """The registers and buffers that one instruction set adds to a core. Made when its first instruction runs."""

    isa: ClassVar[str]
    example_chip: ClassVar[str]

    def __init__(self, core: "Core") -> None:
        self.core = core

    def finish(self) -> None:
        """Do what happens when the kernel returns."""


class Core:
    def __init__(self, launch: Launch, block: int, start: int, suspend: Callable[[], object]) -> None:
        self.launch = launch
        self.block = block
        self.index = block % launch.resident
        self.timing = launch.chip.timing_model(launch.options.vlen, launch.resident, start)
        self.keeps_events = launch.options.record != "none"
        self.keeps_lanes = launch.options.record == "values"
        self.state: ArchitecturalState | None = None
        self.guest: Guest | None = None
        self.scope = ""
        self.wait: Wait | None = None
        self._suspend = suspend
        self._pending: list[Pending] = []
        self._last_site = 0
        self._code: CodeType | None = None
        self._sites_in_code: dict[int, int] = {}
        self._sites_by_code = defaultdict[int, dict[int, int]](dict)
        self._issued = 0
        self._turn_ends = 0
        self.journal = launch.keeper and Journal(self, launch.keeper, _EXECUTE)

    def execute(self, kernel: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        token = _current.set(self)
        try:
            self._start_turn()
            if self.journal is not None:
                self.journal.open(args)
            # Overflow and NaN are results here, not accidents.
            with np.errstate(all="ignore"):
                result = kernel(*args)
                if self.state is not None:
                    self.state.finish()
            if self.journal is not None:
                self.journal.close(None)
            return result
        except BaseException as raised:
            if self.journal is not None:
                self.journal.close(raised)
            raise
        finally:
            _current.reset(token)
            self.drain()

    # Recording

    def emit(
        self,
        operation: Operation,
        work: Any,
        details: tuple[Any, ...],
        lanes: Lanes | None = None,
        site: int | None = None,
    ) -> int:
        """Record an instruction whose effects are complete, and give its number on this core.

        `work` goes to the timing model. `details` are plain Python values, one for each of the operation's fields.
        `site` is from `site_number`, if the caller has it already. Other cores may run before this returns.
        """
        if site is not None:
            self._last_site = site
        elif self.guest is not None:
            self._last_site = self.guest.site_number()
        elif (frame := user_frame(_EXECUTE)) is not None:
            self._last_site = self.launch.site_number(frame)
        if self.journal is not None:
            self.journal.seal()
        self._pending.append((operation, self._last_site, self.scope, work, details, lanes))
        number = self._issued
        self._issued = number + 1
        if self.journal is not None:
            self.journal.follow_up()
        if number >= self._turn_ends:
            self.end_turn()
        return number

    def emit_from(self, frame: FrameType, operation: Operation, work: Any, details: tuple[Any, ...]) -> int:
        """`emit` for a core with no journal, by a caller that knows which `frame` is likely to be the user's."""
        if frame.f_code is not self._code or (site := self._sites_in_code.get(frame.f_lasti)) is None:
            site = self.site_number_from(frame)
        self._pending.append((operation, site, self.scope, work, details, None))
        self._last_site, number = site, self._issued
        self._issued = number + 1
        if number >= self._turn_ends:
            self.end_turn()
        return number

    def emit_stretch(self, stretch: Stretch, work: Any) -> None:
        """`emit` for several instructions at once, which count as one step. Not for a core that `keeps_lanes`."""
        self._pending.append((stretch, 0, self.scope, work, (), None))
        self._issued += 1
        if self._issued > self._turn_ends:
            self.end_turn()

    @contextmanager
    def scoped(self, name: str) -> Iterator[None]:
        """Show the instructions issued inside as part of `name`: a function, a loop pass or a composite call."""
        outer = self.scope
        self.scope = f"{outer}/{name}" if outer else name
        try:
            yield
        finally:
            self.scope = outer

    def drain(self) -> None:
        """Time and record what has been emitted. Afterwards `timing` is up to date."""
        events, self._pending = self._pending, []
        if events:
            self.launch.record(self.index, self.block, events, self.timing.advance(events))
            self.launch.cycles = max(self.launch.cycles, self.timing.finish_time)

    # Findings

    def site(self) -> Site:
        """The user's line now running, or the last that issued an instruction if the kernel has returned."""
        return self.launch.recording.sites[self.site_number()]

    def site_number(self) -> int:
        if self.guest is not None:
            return self.guest.site_number()
        frame = user_frame(_EXECUTE)
        return self._last_site if frame is None else self.launch.site_number(frame)

    def site_number_from(self, frame: FrameType) -> int:
        """`site_number`, with no search if `frame` is the user's."""
        code = frame.f_code
        if is_machinery(code.co_filename):
            return self.site_number()
        self._code, self._sites_in_code = code, self._sites_by_code[id(code)]  # The launch keeps `code` alive.
        if (site := self._sites_in_code.get(frame.f_lasti)) is None:
            site = self._sites_in_code[frame.f_lasti] = self.launch.site_number(frame)
        return site

    def site_and_caller(self) -> tuple[Site, Site | None]:
        """`site`, and the user's line that called its function, if one did."""
        if self.guest is not None:
            return self.site(), next((site for _, site in self.guest.call_stack()[1:]), None)
        frame, sites = user_frame(_EXECUTE), self.launch.recording.sites
        if frame is None:
            return sites[self._last_site], None
        caller = user_frame(_EXECUTE, frame.f_back)
        return sites[self.launch.site_number(frame)], caller and sites[self.launch.site_number(caller)]

    def report(
        self,
        code: str,
        message: str,
        help: str = "",
        site: Site | None = None,
        related: tuple[Related, ...] = (),
        names_blocks: bool = False,
    ) -> None:
        """Note a fault that the kernel can run on from. A strict machine stops at an error all the same."""
        self._spare_the_run(code, message)
        finding = Finding.at(site or self.site(), code, message, help, related)
        self.launch.add_finding(finding, None if names_blocks else self.block, self._callers())
        if finding.severity == "error" and self.launch.options.strict:
            raise Halt

    def fail(
        self, code: str, message: str, help: str = "", site: Site | None = None, related: tuple[Related, ...] = ()
    ) -> NoReturn:
        """End the run with an error. Lines of `message` after the first are notes."""
        self._spare_the_run(code, message)
        finding = Finding.at(site or self.site(), code, message, help, related + self._callers())
        self.launch.add_last_finding(finding, self.block)
        raise Halt

    def _spare_the_run(self, code: str, message: str) -> None:
        """What is typed at pdb's prompt is no part of the kernel, so its faults are not the kernel's."""
        if self.is_being_inspected():
            raise UsageError(f"{code}: {message}")

    def is_being_inspected(self) -> bool:
        return is_at_debugger_prompt(_EXECUTE)

    def _callers(self) -> tuple[Related, ...]:
        return () if self.guest is None else self.guest.callers()

    # Taking turns

    def end_turn(self) -> None:
        """Let every other core that can run do so."""
        self.drain()
        limit, launch = self.launch.options.step_limit, self.launch
        if launch.steps > limit:
            ran = limit if launch.steps == launch.instructions else launch.instructions
            help = f"look for a loop that never ends, or raise `step_limit` (--step-limit), which is {limit}"
            if launch.steps != launch.instructions:
                help += f"; up to {STEP_OF_A_STRETCH} scalar instructions count as one step"
            self.fail("step-limit", f"the kernel is still running after {ran} instructions", help)
        if self.journal is not None:
            self.journal.pause()
        self._suspend()
        self._start_turn()

    def wait_until(self, is_over: Callable[[], bool], describe: Callable[[], str], help: str = "") -> None:
        """Block until other cores make `is_over` true. `describe` completes "block 3 waits ..." in a deadlock."""
        if not is_over():
            self.wait = Wait(is_over, describe, self.site(), help)
            self.end_turn()
            self.wait = None

    def _start_turn(self) -> None:
        self._turn_ends = self._issued + min(BATCH - 1, self.launch.options.step_limit - self.launch.steps)


_EXECUTE = Core.execute.__code__
State = TypeVar("State", bound=ArchitecturalState)


def current_state(kind: type[State], caller: str) -> State:
    """The running core's registers and buffers, for the instruction named `caller`."""
    core = _current.get()
    if core is None:
        help = f'put the call in a function and run that: Machine("{kind.example_chip}").run(kernel, ...)'
        raise UsageError.here("bad-argument", f"{caller} was called outside a run", help)
    state = core.state
    if isinstance(state, kind):
        return state
    if core.launch.chip.isa != kind.isa:
        message = f"{caller} belongs to {kind.isa}, but chip {core.launch.chip.name} runs {core.launch.chip.isa}"
        core.fail("unsupported", message, f'run this kernel on a chip such as Machine("{kind.example_chip}")')
    state = core.state = kind(core)
    return state


running_core: Callable[[], Core | None] = _current.get


def fail(code: str, message: str, help: str = "") -> NoReturn:
    """End the current run with an error; outside a run, raise `UsageError`."""
    core = _current.get()
    if core is None:
        raise UsageError.here(code, message, help)
    core.fail(code, message, help)
