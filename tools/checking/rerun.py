"""One rerun, from a fresh copy of the call. This is all that a worker does."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from attrs import asdict, evolve, field, frozen

from ...emulator import Finding, KernelError, UsageError
from ...emulator.access_log import AccessLog, Store
from ...emulator.chips import Chip, load_chip
from ...emulator.launch import Options
from ...emulator.memory import Buffer
from ...isa.compiled.calling.main import Main
from ..exceptions import describe_exception
from .probes import WatchedMachine, buffer_of
from .report import Gap, Rounded, Setting, Step
from .snapshot import Snapshot
from .values import results_in

MOST_ROUNDINGS = 4


class Subject(NamedTuple):
    """What a snapshot holds. `operands` are the arrays that the function can reach, by name."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    operands: dict[str, np.ndarray]
    is_host: bool


@frozen
class Job:
    """`finds_gaps` asks which elements were never touched, and `element` for the story of one (name, flat index)."""

    snapshot: Snapshot
    chip: Chip
    options: Options
    setting: Setting
    finds_gaps: bool = False
    element: tuple[str, int] | None = None


@frozen
class Story:
    """`is_followed` says whether stores to the element would have been seen."""

    is_followed: bool
    store: Store | None
    steps: list[Step]
    rounded: tuple[Rounded, ...]


@frozen
class Rerun:
    """`outputs` has the operands that changed, and the results. `figures` are numbers that describe the machine."""

    outputs: dict[str, Any] = field(factory=dict)
    findings: tuple[Finding, ...] = ()
    problem: str | None = None
    has_died: bool = False
    instructions: int = 0
    accesses: int = 0
    asks_block_count: bool = False
    figures: frozenset[int] = frozenset()
    vector_stored: frozenset[str] = frozenset()
    gaps: tuple[Gap, ...] = ()
    story: Story | None = None

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def is_clean(self) -> bool:
        return self.problem is None and not self.errors


def rerun(job: Job) -> Rerun:
    function, args, operands, is_host = job.snapshot.thaw()
    before = {name: array.tobytes() for name, array in operands.items() if array.flags.writeable}
    machine = _machine_for(job)
    machine.follow(operands.values())
    result, problem, other_findings = None, None, []
    try:
        if isinstance(function, Main):
            result, problem = _run_program(machine, function, args)
        else:
            result = (
                function(machine, *args) if is_host else machine.run(function, *args, blocks=job.setting.blocks or 1)
            )
    except KernelError as error:  # From a machine of the host code's own.
        other_findings = error.run.findings
    except UsageError as error:
        problem = str(error).removeprefix("error")
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        problem = describe_exception(error)
    results = results_in(result)
    arrays = {name: each for name, each in results.items() if isinstance(each, np.ndarray)} | operands
    vlen = job.setting.vlen or 0
    figures = (machine.lengths | {vlen >> shift for shift in range(7)}) - machine.extracted
    return Rerun(
        outputs={name: operands[name] for name in before if operands[name].tobytes() != before[name]} | results,
        findings=(*(finding for run in machine.runs for finding in run.findings), *other_findings),
        problem=problem,
        instructions=machine.instructions,
        accesses=machine.accesses,
        asks_block_count=machine.asks_block_count,
        # Events of compiled code do not say which integers came out of vectors, so all are compared.
        figures=frozenset(() if machine.runs_compiled_code else figures),
        vector_stored=frozenset(machine.vector_stored),
        gaps=_gaps(machine, arrays, job.setting),
        story=_story(machine, arrays.get(job.element[0]), job.element[1]) if job.element else None,
    )


def _run_program(machine: WatchedMachine, main: Main, args: tuple[Any, ...]) -> tuple[np.ndarray, str | None]:
    """Its result is the lines that it prints."""
    printed = bytearray()
    surroundings = main.surroundings._replace(write=printed.extend)
    status = machine.run(evolve(main, surroundings=surroundings, stdin=main.stdin or b""), *args).result
    lines = printed.decode(errors="backslashreplace").splitlines()
    return np.array(lines, object), f"exit status {status}" if status else None


def _machine_for(job: Job) -> WatchedMachine:
    setting, chip = job.setting, job.chip
    options = evolve(job.options, strict=False, record="values" if job.element else "none")
    if setting.vlen is not None:
        chip = chip if setting.vlen == options.vlen else load_chip("rvv")
        options = evolve(options, vlen=setting.vlen, vl_rule=setting.vl_rule, agnostic=setting.agnostic)
    log = AccessLog(keeps_stores=job.element is not None) if job.finds_gaps or job.element else None
    return WatchedMachine(chip, options, setting.blocks or chip.cores, log)


def _followed(log: AccessLog | None, array: np.ndarray | None) -> Buffer | None:
    buffer = None if array is None else buffer_of(array)
    return buffer if log is not None and buffer is not None and log.follows(buffer) else None


def _gaps(machine: WatchedMachine, arrays: dict[str, np.ndarray], setting: Setting) -> tuple[Gap, ...]:
    gaps: dict[tuple[int, int], Gap] = {}
    log = machine.log
    for name, array in arrays.items():
        if log is None or array.dtype.names or (buffer := _followed(log, array)) is None:
            continue
        read, written = log.bytes_read(buffer), log.bytes_written(buffer)
        if not (read.any() or written.any() or id(buffer.allocation) in machine.passed):
            continue  # Only Python has used it.
        if gap := log.gap_in(buffer, name):
            gaps[array.ctypes.data, array.nbytes] = Gap(**asdict(gap), setting=setting)
    return tuple(gaps.values())


def _story(machine: WatchedMachine, array: np.ndarray | None, index: int) -> Story:
    buffer, store = _followed(machine.log, array), None
    if machine.log is not None and buffer is not None:
        size = buffer.dtype.itemsize
        store = machine.log.last_store(buffer, slice(index * size, (index + 1) * size))
    return Story(buffer is not None, store, machine.steps, _on_the_way(machine.rounded, store))


def _on_the_way(rounded: list[Rounded], store: Store | None) -> tuple[Rounded, ...]:
    """For each line, its last instruction before the store that clamped a lane, or else its last that rounded."""
    latest: dict[tuple[Any, ...], Rounded] = {}
    for each in rounded:
        if store is not None and each.number > store.number:
            break
        key = (each.place, each.name)
        if each.lanes or key not in latest or not latest[key].lanes:
            latest[key] = each
    chosen = sorted(latest.values(), key=lambda each: (bool(each.lanes), each.number))[-MOST_ROUNDINGS:]
    return tuple(sorted(chosen, key=lambda each: each.number))
