"""The arguments and options that commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from .status import reporting

if TYPE_CHECKING:
    from ..targets import Request

Target = Annotated[
    str,
    Argument(
        metavar="TARGET", help="A library kernel's name, a Python script, a source or ELF file, or a saved trace."
    ),
]
Words = Annotated[
    list[str] | None,
    Argument(
        metavar="ARGS",
        help="A kernel's .npy files and options (see `lanescope explain KERNEL`), or a program's arguments. "
        "Those after -- are never taken as Lanescope's own.",
    ),
]
Chip = Annotated[str | None, Option("--chip", metavar="CHIP", help="A chip from `lanescope list`, or a chip file.")]
Vlen = Annotated[int | None, Option(metavar="BITS", help="VLEN of the generic chip rvv.  [default: 128]")]
VlRule = Annotated[str | None, Option(metavar="RULE", help="How vsetvl splits the last strips: max or balanced.")]
Agnostic = Annotated[str | None, Option(metavar="FILL", help="What agnostic lanes hold: ones, undisturbed or random.")]
StepLimit = Annotated[int | None, Option(metavar="N", help="Stop a kernel after this many instructions.")]
Ignore = Annotated[list[str] | None, Option(metavar="CODE", help="Leave out warnings with this code. May be repeated.")]
NoAutoSync = Annotated[bool, Option("--no-auto-sync", help="Switch off the AscendC compiler's synchronisation.")]
Out = Annotated[list[Path] | None, Option("--out", "-o", metavar="FILE", help="Write the result as a .npy file.")]
Save = Annotated[Path | None, Option(metavar="FILE", help="Save the whole trace, to open later as a TARGET.")]
Json = Annotated[bool, Option("--json", help="Print the same facts as JSON.")]
Include = Annotated[list[str] | None, Option("-I", metavar="FOLDER", help="Where the compiler looks for headers.")]
Define = Annotated[list[str] | None, Option("-D", metavar="NAME=VALUE", help="Define a macro for the compiler.")]
Optimise = Annotated[str | None, Option("-O", metavar="LEVEL", help="The compiler's optimisation.  [default: 2]")]
Flag = Annotated[list[str] | None, Option("--cflag", metavar="FLAG", help="Any other compiler flag, or source file.")]
Compiler = Annotated[str | None, Option("--cc", metavar="PROGRAM", help="A clang or cross gcc of your own.")]
Folders = Annotated[list[Path] | None, Option("--folder", metavar="FOLDER", help="Let a program open files here.")]
Stdin = Annotated[Path | None, Option(metavar="FILE", help="What a program reads, in place of standard input.")]

Command = Callable[..., None]


def _request(
    target: Target,
    words: Words = None,
    chip: Chip = None,
    vlen: Vlen = None,
    vl_rule: VlRule = None,
    agnostic: Agnostic = None,
    step_limit: StepLimit = None,
    ignore: Ignore = None,
    no_auto_sync: NoAutoSync = False,
    include: Include = None,
    define: Define = None,
    optimise: Optimise = None,
    flag: Flag = None,
    compiler: Compiler = None,
    folders: Folders = None,
    stdin: Stdin = None,
    out: Out = None,
    save: Save = None,
    as_json: Json = False,
) -> "Request":
    from ..targets import Request

    options = {"chip": chip, "vlen": vlen, "vl_rule": vl_rule, "agnostic": agnostic, "step_limit": step_limit}
    options |= {"ignore": listed(ignore) or None, "auto_sync": False if no_auto_sync else None}
    machine = {name: value for name, value in options.items() if value is not None}
    flags = [*(f"-I{each}" for each in include or []), *(f"-D{each}" for each in define or [])]
    flags += [*([f"-O{optimise}"] if optimise else []), *(flag or [])]
    for_programs = flags, compiler, folders or [], stdin
    return Request(target, words or [], machine, "none", out or [], save, as_json, *for_programs)


def takes_target(*left_out: str) -> Callable[[Command], Command]:
    """Give a command the parameters of `_request`, but for those `left_out`. It gets the `Request` as its first."""
    shared = [each for name, each in inspect.signature(_request).parameters.items() if name not in left_out]

    def extend(command: Command) -> Command:
        @wraps(command)
        def extended(**given: Any) -> None:
            with reporting():
                command(_request(**{each.name: given.pop(each.name) for each in shared}), **given)

        _, *own = inspect.signature(command).parameters.values()
        parameters = [*shared[:2], *own, *shared[2:]]
        extended.__annotations__ = {each.name: each.annotation for each in parameters}
        vars(extended)["__signature__"] = inspect.Signature(parameters)
        return extended

    return extend


def listed(repeated: list[str] | None) -> tuple[str, ...]:
    """An option may be repeated, or list its values with commas."""
    return tuple(word.strip() for each in repeated or [] for word in each.split(","))
