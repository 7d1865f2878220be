"""A machine that watches its runs: what they ask for and are granted, what they round, and what memory they touch."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import Any

import numpy as np

from ...emulator import Event, Machine, Run
from ...emulator.access_log import AccessLog
from ...emulator.arguments import ForeignKernel, bind_arguments, kernel_name
from ...emulator.chips import Chip
from ...emulator.chips.rvv import LARGEST_VLEN
from ...emulator.core import Core, running_core
from ...emulator.events import CLAMPED, Operation, Pending, Timed
from ...emulator.launch import Launch, Options
from ...emulator.machine import checked_blocks, execute
from ...emulator.memory import Buffer
from ...emulator.polling import ScalarAccesses
from ...isa.numerics.fixed_unit import FixedRounding
from ...isa.numerics.rounding import Rounding
from ...isa.rvv.state import VectorState
from .report import Place, Rounded, Step
from .values import arrays_in

MOST_STEPS_KEPT = 100_000
_RVV_MODES: dict[str, tuple[type[Enum], tuple[str, ...]]] = {
    "vxrm": (FixedRounding, ("rnu", "rne", "rdn", "rod")),
    "frm": (Rounding, ("rne", "rtz", "rdn", "rup", "rmm")),
}
_CONVERSIONS = ("vfcvt.x", "vfwcvt.x", "vfncvt.x", "vfncvt.f", "vfncvtbf16")


class WatchedMachine(Machine):
    """Its runs are no tool's to capture. With `record="values"` it keeps `steps` and `rounded`.

    `lengths` are the values of vl that vsetvl gave, `extracted` the small integers that were taken out of vectors, and
    `vector_stored` the names of the arrays that vector instructions wrote to. `passed` has the id of each allocation
    that was an argument of a run.
    """

    def __init__(self, chip: Chip, options: Options, cores: int, log: AccessLog | None) -> None:
        self._chip, self._options, self._cores = chip, options, cores
        self.log = log
        self.runs: list[Run] = []
        self.passed: set[int] = set()
        self.instructions = 0
        self.accesses = 0
        self.asks_block_count = False
        self.runs_compiled_code = False
        self.lengths: set[int] = set()
        self.extracted: set[int] = set()
        self.vector_stored: set[str] = set()
        self.steps: list[Step] = []
        self.rounded: list[Rounded] = []
        self.is_detailed = options.record == "values"
        self.request: tuple[int, int, int] = (-1, 0, 0)

    @property
    def cores(self) -> int:
        """Host code takes its number of blocks from this."""
        return self._cores

    def run(self, kernel: Callable[..., Any], *args: Any, blocks: int = 1) -> Run:
        launch = _WatchedLaunch(self, self._chip, self._options, checked_blocks(self._chip, blocks))
        launch.access_log = self.log
        self.runs_compiled_code |= isinstance(getattr(kernel, "func", kernel), ForeignKernel)
        bound = bind_arguments(kernel, args, launch.addresses)
        if self.log is not None:
            self.log.earlier = self.instructions
            self.passed.update(self.follow(arrays_in({"args": bound}).values()))

        def watched(*arguments: Any) -> Any:
            core = running_core()
            assert core is not None
            core.state = _WatchedVectors(core, self)
            return kernel(*arguments)

        watched.__name__ = kernel_name(kernel)
        try:
            return execute(
                launch, watched if self.isa == "rvv" and self.is_detailed else kernel, bound, self.runs.append
            )
        finally:
            self.accesses += launch.shared(ScalarAccesses).total
            self.asks_block_count |= launch.block_count_was_read

    def follow(self, arrays: Iterable[np.ndarray]) -> list[int]:
        """Log the accesses to these arrays, if there is a log, and give the ids of their allocations."""
        if self.log is None:
            return []
        buffers = list(filter(None, map(buffer_of, arrays)))
        for buffer in buffers:
            self.log.follow(buffer)
        return [id(buffer.allocation) for buffer in buffers]

    def note_figures(self, events: list[Pending]) -> None:
        for operation, _, _, _, details, _ in events:
            if not isinstance(operation, Operation) or operation.makes_value or not details:
                continue
            if operation.pipe == "memory":
                self.vector_stored.update(detail[0] for detail in details if type(detail) is tuple)
            elif type(value := details[-1]) is int and 0 <= value <= LARGEST_VLEN:
                (self.lengths if operation.name.startswith("vsetvl") else self.extracted).add(value)

    def note_event(self, event: Event) -> None:
        config, place = event.config, Place(event.file, event.line, event.source)
        number, requested, frm = self.request
        if len(self.steps) < MOST_STEPS_KEPT and event.block == 0:
            if self.isa == "rvv":
                step = Step(
                    event.number, event.name, place, requested if number == event.number else None, config.get("vl")
                )
            else:
                operands = " ".join(f"{name}={value}" for name, value in (event.operands | config).items())
                step = Step(event.number, event.name, place, operands=operands)
            self.steps.append(step)
        notes = event.lane_notes if CLAMPED in getattr(event._lanes, "notes", "") else None
        lanes = () if notes is None else tuple(np.flatnonzero(notes == CLAMPED).tolist())
        mode = _rounding_mode(event.name, config | event.operands, frm)
        if mode or lanes:
            self.rounded.append(Rounded(event.number, event.name, place, mode, lanes))


def buffer_of(array: np.ndarray) -> Buffer | None:
    """None for an array that no kernel could be given, or that is empty."""
    try:
        return Buffer.of(array, "array") if array.nbytes else None
    except ValueError:
        return None


def _rounding_mode(name: str, details: dict[str, Any], frm: int) -> str | None:
    if ".rtz." in name:
        details = {"frm": Rounding.TOWARD_ZERO}
    elif name.startswith(_CONVERSIONS):
        details = {"frm": frm} | details
    for register, (modes, abbreviations) in _RVV_MODES.items():
        if register in details:
            meaning = modes(details[register]).name.lower().replace("_", " ")
            return f"{register}={abbreviations[details[register]]} ({meaning})"
    return next((f"{key}={value}" for key, value in details.items() if key.lower().startswith("round")), None)


class _WatchedLaunch(Launch):
    def __init__(self, machine: WatchedMachine, chip: Chip, options: Options, blocks: int) -> None:
        self._machine = machine
        super().__init__(chip, options, blocks)

    def record(self, core: int, block: int, events: list[Pending], times: Sequence[Timed]) -> None:
        machine, before = self._machine, self.instructions
        super().record(core, block, events, times)
        if machine.isa == "rvv" and not machine.runs_compiled_code:
            machine.note_figures(events)
        if machine.is_detailed:
            for number, (what, site, scope, _, details, lanes) in enumerate(events, machine.instructions):
                assert isinstance(what, Operation)  # Stretches are not made while values are recorded.
                where = self.recording.sites[site]
                machine.note_event(
                    Event(number, core, block, *where, scope, 0, 0, what, details, lambda _, kept=lanes: kept)
                )
        machine.instructions += self.instructions - before


class _WatchedVectors(VectorState):
    """An event has only the vl that was granted."""

    def __init__(self, core: Core, machine: WatchedMachine) -> None:
        super().__init__(core)
        self._machine = machine

    def grant(self, avl: int, vlmax: int) -> int:
        self.core.drain()
        self._machine.request = (self._machine.instructions, int(avl), int(self.floats.rounding))
        return super().grant(avl, vlmax)
