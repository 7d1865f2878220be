"""`lanescope explain`: an RVV intrinsic, an AscendC call or a library kernel."""

from importlib import import_module

from ..emulator.text import did_you_mean
from ..kernels.catalogue import CATALOGUE, Entry
from .library_call import describe, option_for, usage
from .terminal import say, say_table, say_wrapped


def show_explanation(name: str) -> None:
    # Letter case tells the kernel `add` from the AscendC call `Add`.
    if name in CATALOGUE:
        _say_kernel(CATALOGUE[name])
        return
    isa = "rvv" if name.startswith(("v", "__riscv_")) else "ascendc"
    if name[:1].islower() and isa != "rvv" and (hint := did_you_mean(name, CATALOGUE)):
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
