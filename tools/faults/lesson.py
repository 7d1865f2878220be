"""`lanescope explain CODE`. The report that it shows comes from running the example."""

import difflib
import inspect
import os
from collections.abc import Callable
from types import ModuleType

from ..library_call import describe
from ..terminal import say, say_diagnostic, say_wrapped
from . import fault_named


def show_lesson(code: str) -> None:
    fault = fault_named(code)
    headline, rule, hidden = (inspect.getdoc(fault) or "").split("\n\n")
    arguments = fault.EXAMPLE.arguments()
    setting = _setting(fault, arguments)
    findings = fault.EXAMPLE.run(fault.faulty, arguments).findings

    say_wrapped(f"{code}: {headline}", "bold")
    for paragraph in (rule, f"Why hardware hides it: {hidden}"):
        say()
        say_wrapped(paragraph)
    say()
    say_wrapped(f"This kernel has the fault. It runs {setting}.", "bold")
    if "global_tensor" in vars(fault):
        say("global_tensor(p) stands for a GlobalTensor after SetGlobalBuffer(p).")
    _say_kernel(fault.faulty, {finding.line for finding in findings}, ">", "red")
    say("Lanescope reports:\n", "bold")
    folder = os.path.dirname(inspect.getfile(fault)) + os.sep
    for finding in findings:
        say_diagnostic(f"{finding}\n".replace(folder, ""))
    say("Repaired, it draws no finding:", "bold")
    _say_kernel(fault.repaired, _new_lines(fault.faulty, fault.repaired), "+", "green")
    if findings[0].severity == "warning":
        say(f'This is a warning. Machine(..., ignore="{code}") leaves it out.')


def _setting(fault: ModuleType, arguments: tuple[object, ...]) -> str:
    example, names = fault.EXAMPLE, inspect.signature(fault.faulty).parameters
    options = "".join(f", {name}={value!r}" for name, value in example.options.items())
    blocks = f" in {example.blocks} blocks" if example.blocks > 1 else ""
    given = ", ".join(f"{name} = {describe(value)}" for name, value in zip(names, arguments, strict=True))
    return f'on Machine("{example.chip}"{options}){blocks}, with {given}'


def _say_kernel(kernel: Callable[..., None], marked: set[int], mark: str, style: str) -> None:
    lines, first = inspect.getsourcelines(kernel)
    say()
    for number, line in enumerate(lines, first):
        is_marked = number in marked
        say(f"{mark if is_marked else ' '} {number:2}  {line}".rstrip(), style if is_marked else "")
    say()


def _new_lines(old: Callable[..., None], new: Callable[..., None]) -> set[int]:
    """The numbers of the lines in the body of `new` that `old` lacks."""
    (before, _), (after, first) = inspect.getsourcelines(old), inspect.getsourcelines(new)
    changes = difflib.SequenceMatcher(None, before[1:], after[1:]).get_opcodes()
    return {first + 1 + index for kind, _, _, start, end in changes if kind != "equal" for index in range(start, end)}
