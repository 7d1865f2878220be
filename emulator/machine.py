"""The entry point: a chip, its options, and `run`."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import numpy as np

from .access_log import AccessLog
from .arguments import arrays_among, bind_arguments, kernel_name
from .batch_lines import Spool
from .capture import Call, announce, announce_call, parts_of, wanted_options, wanted_spool
from .chips import Chip, load_chip
from .files import check_destination, paths_for
from .findings import WARNING_CODES, Halt
from .interrupts import note_where
from .launch import Agnostic, Launch, Options, Record, VlRule
from .run import KernelError, Run
from .scheduler import run_blocks
from .trace import Trace

DEFAULT_STEP_LIMIT = (
    12_000_000  # Ten million instructions pass. Any more only keeps an endless kernel going for longer.
)


class Machine:
    """An emulated chip. It keeps nothing from one run to the next.

    chip: a built-in chip's name, or the path of a chip file.
    vlen: bits in an RVV register. Only the generic chip "rvv" leaves it open.
    vl_rule: what vl a request between VLMAX and twice that is granted: "max", or "balanced" for half of it.
    agnostic: what agnostic RVV lanes hold: "ones", "undisturbed" or "random" (seeded).
    record: "none", "events", or "values" to keep the lanes that each instruction wrote as well.
    strict: whether an error raises `KernelError`, or is only listed in the run's findings.
    step_limit: the number of instructions after which a kernel is taken to be running away. As many scalar
        loads and stores with no instruction between them count too.
    ignore: codes of warnings to leave out of the findings.
    auto_sync: whether the AscendC compiler's automatic synchronisation is on, as it is by default.
    save: a trace file, which each run replaces. The events go to the disk as they come, so memory stays flat.
    """

    def __init__(
        self,
        chip: str | os.PathLike[str],
        *,
        vlen: int | None = None,
        vl_rule: VlRule = "max",
        agnostic: Agnostic = "ones",
        record: Record = "events",
        strict: bool = True,
        step_limit: int = DEFAULT_STEP_LIMIT,
        ignore: str | Iterable[str] = (),
        auto_sync: bool = True,
        save: str | os.PathLike[str] | None = None,
    ) -> None:
        _check_choice("vl_rule", vl_rule, get_args(VlRule))
        _check_choice("agnostic", agnostic, get_args(Agnostic))
        _check_choice("record", record, get_args(Record))
        self._chip = load_chip(chip)
        vlen = self._chip.choose_vlen(None if vlen is None else _positive("vlen", vlen))
        step_limit = _positive("step_limit", step_limit)
        ignored = frozenset([ignore] if isinstance(ignore, str) else ignore)
        for code in sorted(ignored, key=str):
            _check_choice("a code to ignore", code, tuple(sorted(WARNING_CODES)))
        self._options = Options(vlen, vl_rule, agnostic, record, bool(strict), step_limit, ignored, bool(auto_sync))
        self._save = None if save is None else _destination(save)

    @property
    def chip(self) -> str:
        return self._chip.name

    @property
    def isa(self) -> str:
        """The instruction set: "rvv" or "ascendc"."""
        return self._chip.isa

    @property
    def cores(self) -> int:
        return self._chip.cores

    @property
    def vlen(self) -> int | None:
        return self._options.vlen

    def offers(self, feature: str) -> bool:
        """Whether the chip file lists an AscendC call, such as "DataCopyPad", or an RVV extension, such as "zvfh"."""
        return feature in self._chip.features

    def run(self, kernel: Callable[..., Any], *args: Any, blocks: int = 1) -> Run:
        """Call `kernel(*args)` once for each block, with arrays passed as pointers into their own memory."""
        spool = Spool(self._save).check() if self._save else wanted_spool()
        launch = Launch(self._chip, wanted_options(self._options), checked_blocks(self._chip, blocks), spool)
        bound = bind_arguments(kernel, args, launch.addresses)
        announce_call(Call(launch.chip, launch.options, kernel, args, launch.blocks))
        run = (
            _execute_and_save(launch, kernel, bound, self._save)
            if self._save
            else execute(launch, kernel, bound, announce)
        )
        if self._options.strict and any(finding.severity == "error" for finding in run.findings):
            raise KernelError(run)
        return run

    def __repr__(self) -> str:
        return f"Machine({self.chip!r})" if self.vlen is None else f"Machine({self.chip!r}, vlen={self.vlen})"


def setup_of(machine: Machine) -> tuple[Chip, Options]:
    """What a tool needs in order to make other machines like this one."""
    return machine._chip, machine._options


def checked_blocks(chip: Chip, blocks: Any) -> int:
    blocks = _positive("blocks", blocks)
    if blocks > chip.most_blocks:
        raise ValueError(f"blocks is {blocks}, but a launch on {chip.name} has at most {chip.most_blocks}")
    return blocks


def execute(launch: Launch, kernel: Callable[..., Any], bound: tuple[Any, ...], keep: Callable[[Run], None]) -> Run:
    """Run a launch to its end. `keep` gets the run even if the kernel raises."""
    result = None
    launch.array_bytes = sum(each.bytes.size for each in arrays_among(bound))
    log, arrays = AccessLog(keeps_stores=False), arrays_among(bound) if launch.options.finds_gaps else []
    for buffer in arrays:
        launch.access_log = log
        log.follow(buffer)
    try:
        with suppress(Halt):
            result = run_blocks(launch, kernel, bound)
            for finding in launch.marks.left_at_exit():
                launch.add_finding(finding)
            if launch.options.finds_gaps:
                launch.recording.gaps = [gap for each in arrays if (gap := log.gap_in(each, each.name))]
    except KeyboardInterrupt as interrupt:
        note_where(interrupt, launch, kernel_name(kernel))
        raise
    finally:
        run = _outcome(launch, kernel_name(kernel), result)
        keep(run)
    return run


def _execute_and_save(launch: Launch, kernel: Callable[..., Any], bound: tuple[Any, ...], path: Path) -> Run:
    """A run that raises is saved as far as it went. One that is interrupted, or has filled the disk, is not."""
    runs: list[Run] = []

    def keep(run: Run) -> None:
        announce(run)
        runs.extend(parts_of(run))

    def save() -> None:
        for part, numbered in zip(runs, paths_for(path, len(runs)), strict=True):
            part.save(numbered)

    try:
        run = execute(launch, kernel, bound, keep)
    except Exception as error:
        if not isinstance(error, OSError) or error.filename != os.fspath(path):
            save()
        raise
    save()
    return run


def _outcome(launch: Launch, kernel: str, result: Any) -> Run:
    launch.close_recording()
    given = launch.options
    options: dict[str, int | str] = {"blocks": launch.blocks, "record": given.record}
    if given.vlen is not None:
        options |= {"vlen": given.vlen, "vl_rule": given.vl_rule, "agnostic": given.agnostic}
    if launch.is_host:
        options |= {"side": "host"}
    inner, trace = tuple(launch.launches), Trace(launch.recording)
    findings = [finding for run in inner for finding in run.findings] + launch.findings()
    cycles = launch.cycles + sum(run.cycles for run in inner)
    instructions = launch.instructions + sum(run.instructions for run in inner)
    return Run(result, cycles, findings, trace, kernel, launch.chip.name, instructions, options, inner)


def _destination(save: Any) -> Path:
    if not isinstance(save, str | os.PathLike):
        raise ValueError(f"save must be the path of a trace file, not {save!r}")
    check_destination(Path(save))
    return Path(save).absolute()


def _check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def _positive(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{name} must be a positive integer, not {value!r}")
    return int(value)
