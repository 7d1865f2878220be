"""A TARGET (a library kernel, a script, a program or a saved trace) and the runs that come of it."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import define, field, frozen

from ..emulator import Machine, Run
from ..emulator.batch_lines import Spool
from ..emulator.capture import capture_runs
from ..emulator.files import check_destination, paths_for
from ..emulator.launch import Record
from ..emulator.text import counted, did_you_mean
from ..kernels.catalogue import CATALOGUE, Entry
from .array_files import save_array
from .library_call import LibraryCall, option_for, outputs_of
from .programs import is_program, main_of, refuse_program_options
from .script import run_script

if TYPE_CHECKING:
    from ..isa.compiled.calling.main import Main

_FOR_SCRIPTS = ("step_limit", "ignore", "auto_sync")


@frozen
class Request:
    """What a command asks for. `machine` holds the machine options that were given, and `record` is a minimum."""

    target: str
    words: list[str]
    machine: dict[str, Any]
    record: Record
    out: list[Path]
    save: Path | None
    quiet: bool
    flags: list[str] = field(factory=list)
    compiler: str | None = None
    folders: list[Path] = field(factory=list)
    stdin: Path | None = None


@define
class Outcome:
    """`call` is set for a library kernel, `is_program` for compiled code, and `failure` for a bad end."""

    runs: list[Run]
    call: LibraryCall | None = None
    failure: str | None = None
    written: list[Path] = field(factory=list)
    is_program: bool = False
    exit_status: int | None = None

    def numbered(self, number: int) -> Run:
        """The run that `--run` means, counting from 1."""
        if not 1 <= number <= len(self.runs):
            raise ValueError(f"there is no run {number}: the target made {counted(len(self.runs), 'run')}")
        return self.runs[number - 1]

    def keep_only(self, number: int) -> None:
        """Drop the other runs. An error in one of them still counts, and is named."""
        kept = self.numbered(number)
        for at, run in enumerate(self.runs, 1):
            if run is not kept and not Outcome([run]).is_clean:
                self.failure = self.failure or f"error: run {at} drew an error; --run {at} shows it"
        self.runs = [kept]

    @property
    def is_clean(self) -> bool:
        return not self.failure and all(each.severity != "error" for run in self.runs for each in run.findings)


def open_target(request: Request) -> Outcome:
    """Run or load the target, and write the files asked for. Raises `ValueError` or `OSError` for a bad call."""
    _check_destinations(request)
    record = "events" if request.save and request.record == "none" else request.record
    spool = Spool(request.save).check() if request.save else None
    # A saved trace may be profiled later.
    with capture_runs(options={"finds_gaps": True} if request.save else None, spool=spool):
        if entry := kernel_named(request.target):
            refuse_program_options(request)
            outcome = _call_library(entry, request, record)
        else:
            outcome = _open_file(Path(request.target), request, record)
    if request.save:
        _save_runs(outcome, request.save)
    return outcome


def kernel_named(name: str) -> Entry | None:
    return CATALOGUE.get(name.lower().replace("-", "_"))


def _check_destinations(request: Request) -> None:
    destinations = [*request.out, *([request.save] if request.save else [])]
    for path in destinations:
        check_destination(path)
    if len({path.resolve() for path in destinations}) < len(destinations):
        raise ValueError("--out and --save must each name a file of their own")
    if request.save and (request.save.suffix.lower() in (".py", ".npy") or is_program(request.save)):
        kind = request.save.suffix or "program"
        raise ValueError(f"--save writes a trace, not a {kind} file; give a name such as run.trace")


def _call_library(entry: Entry, request: Request, record: Record) -> Outcome:
    call = LibraryCall.parse(entry, request.words)
    options: dict[str, Any] = {"chip": entry.chips.get("rvv") or entry.chips["ascendc"]} | request.machine
    run = call.run(Machine(**options, record=record, strict=False))
    if not request.out or run.result is None:
        return Outcome([run], call)
    arrays = outputs_of(run.result)
    if len(arrays) != len(request.out):
        raise ValueError(f"{entry.name} gives {counted(len(arrays), 'array')}; pass --out once for each")
    for path, array in zip(request.out, arrays, strict=True):
        save_array(path, array)
    return Outcome([run], call, written=list(request.out))


def _open_file(path: Path, request: Request, record: Record) -> Outcome:
    check_runnable(path)
    if is_program(path):
        return _run_program(request, record)
    refuse_program_options(request)
    is_script = path.suffix.lower() == ".py"
    given = request.machine | ({"out": request.out} if request.out else {})
    if is_script:
        runs, failure = run_script(path, request.words, record, request.quiet, script_options(given))
        return Outcome(runs, failure=failure)
    for name in given:
        raise ValueError(f"{_option_named(name)} is for library kernels: a trace has run")
    run = Run.load(path)
    if request.words:
        raise ValueError(f"a saved trace takes no arguments, and {request.words[0]} is not an option of this command")
    if record == "values" and run.options.get("record") != "values":
        raise ValueError(f"{path} holds no lane values; save it again with `lanescope trace --lanes --save`")
    return Outcome([run])


def _run_program(request: Request, record: Record) -> Outcome:
    if request.out:
        raise ValueError("--out is for library kernels: a program writes its own files, in a --folder")
    main = main_of(request)
    machine = program_machine(request, record, main)
    with redirect_stdout(sys.stderr if request.quiet else sys.stdout), capture_runs() as runs:
        run = machine.run(main, *request.words)
    failure = f"error: {request.target} exited with status {run.result}" if run.result else None
    if run.result is None and run.launches:
        failure = f"error: the program was stopped there, after starting {counted(len(run.launches), 'kernel')}"
    return Outcome(runs, failure=failure, is_program=True, exit_status=run.result)


def program_machine(request: Request, record: Record, main: "Main") -> Machine:
    is_ascendc = main.isa == "ascendc"
    options: dict[str, Any] = {"chip": "ascend910b" if is_ascendc else "rvv"} | request.machine
    machine = Machine(**options, record=record, strict=False)
    if machine.isa != main.isa:
        kind = "AscendC" if is_ascendc else "RISC-V"
        raise ValueError(f"{request.target} is {kind} code, which {machine.chip} cannot run")
    return machine


def script_options(given: dict[str, Any]) -> dict[str, Any]:
    """The options to set on every machine that a script makes. Others are refused."""
    for name in [name for name in given if name not in _FOR_SCRIPTS]:
        reason = "a script makes its own machines and output. To pass it to the script, put it after --"
        raise ValueError(f"{_option_named(name)} is for library kernels: {reason}")
    Machine("rvv", **given)  # Refuses a bad value.
    return given


def _option_named(name: str) -> str:
    return "--no-auto-sync" if name == "auto_sync" else option_for(name)


def check_runnable(path: Path) -> None:
    suffix = path.suffix.lower()
    if str(path).startswith("-"):
        raise ValueError(f"{path} is not an option of this command; a kernel's or a script's options go after its name")
    if suffix == ".npy":
        raise ValueError(f"name a kernel before its input, as in `lanescope run softmax {path}`")
    if not path.exists():
        hint = did_you_mean(str(path), CATALOGUE) or "; `lanescope list` shows the kernels"
        raise ValueError(f"{path}: no such file" if suffix else f"{path} is neither a library kernel nor a file{hint}")
    if not path.is_file():
        raise ValueError(f"{path} is not a file; a target is a library kernel, a script, a program or a saved trace")


def _save_runs(outcome: Outcome, path: Path) -> None:
    for run, numbered in zip(outcome.runs, paths_for(path, len(outcome.runs)), strict=True):
        run.save(numbered)
        outcome.written.append(numbered)
