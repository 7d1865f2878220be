"""`lanescope explain`: an RVV intrinsic, an AscendC call, a library kernel or a finding code."""

from importlib import import_module

from ..emulator.text import did_you_mean
from ..kernels.catalogue import CATALOGUE, Entry
from .faults import CODES
from .faults.lesson import show_lesson
from .library_call import describe, option_for, usage
from .terminal import say, say_table, say_wrapped


def show_explanation(name: str) -> None:
    # Letter case tells the kernel `add` from the AscendC call `Add`.
    if name in CATALOGUE:
        _say_kernel(CATALOGUE[name])
        return
    if name in CODES:
        show_lesson(name)
        return
    if "-" in name.strip("-"):
        hint = did_you_mean(name.lower(), CODES) or f"; the codes are {', '.join(CODES)}"
        raise ValueError(f"there is no finding code {name}{hint}")
    isa = "rvv" if name.startswith(("v", "__riscv_")) else "ascendc"
    if name[:1].islower() and isa != "rvv" and (hint := did_you_mean(name, [*CATALOGUE, *CODES])):
        raise ValueError(f"there is no kernel or instruction {name}{hint}")
    try:
        say(import_module(f"..isa.{isa}.explain", __package__).explain(name).rstrip("\n"))
    except LookupError as error:
        raise ValueError(*error.args) from None


def _say_kernel(entry: Entry) -> None:
    say(f"{entry.name}: {entry.meaning}", "bold")
    for paragraph in entry.description.split("\n\n")[1:]:
        say()
        say_wrapped(paragraph)
    say()
    say_wrapped(f"usage: {usage(entry)}", indent=" " * 7)
    say(f"chips: {', '.join(entry.chips.values())}, and others like {'them' if len(entry.chips) > 1 else 'it'}\n")
    sample = entry.sample()
    rows = [
        (
            option_for(name),
            "required" if each.default is each.empty else describe(each.default),
            describe(sample.get(name, "")),
        )
        for name, each in entry.parameters.items()
    ]
    say_table(("parameter", "default", "in the sample"), rows)
