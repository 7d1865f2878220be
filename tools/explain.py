"""`lanescope explain`: an RVV intrinsic, a scalar instruction, an AscendC call, a library kernel or a finding code."""

import inspect
from importlib import import_module

from ..emulator.text import did_you_mean
from ..isa import rvv
from ..isa.compiled.scalar import explain as scalar
from ..kernels.catalogue import CATALOGUE, Entry
from .faults import CODES
from .faults.lesson import show_lesson
from .library_call import describe, option_for, usage
from .terminal import say, say_table, say_wrapped

_SEEN_BY_CHECK = {
    "differs": "An output has other values on another legal machine, or than the reference has.",
    "vl-choice": "The kernel assumes that VLMAX is granted, but a machine may grant as little as half the request.",
    "vlen-assumption": "The kernel works only for some register lengths, as with a constant vl or tile width.",
    "lane-order": "The result depends on which lane held an element, and so on VLEN.",
    "narrow-index": "8-bit lane numbers wrap once a vector has more than 256 lanes.",
    "dropped-remainder": "The loop covers whole chunks only, so the last elements are never read or written.",
}


def show_explanation(name: str) -> None:
    # Letter case tells the kernel `add` from the AscendC call `Add`.
    instruction = None if name.istitle() else scalar.explain(name)
    if name in CATALOGUE:
        _say_kernel(CATALOGUE[name])
        if instruction:
            say(f"\nA scalar RISC-V instruction has the same name.\n{instruction}")
        return
    if name in CODES or (name.isupper() and name.lower() in CODES):
        show_lesson(name.lower())
        return
    if name in _SEEN_BY_CHECK:
        say(f"{name}: {_SEEN_BY_CHECK[name]}", "bold")
        say_wrapped("A single run cannot show this. `lanescope check` does, by rerunning the kernel on other machines.")
        return
    if "-" in name.strip("-"):
        hint = did_you_mean(name.lower(), CODES) or f"; the codes are {', '.join(CODES)}"
        raise ValueError(f"there is no finding code {name}{hint}")
    if name in rvv.__all__:
        helper = getattr(rvv, name)
        say(f"rvv.{name}: {inspect.getdoc(helper)}" if callable(helper) else f"rvv.{name} is {helper}, a rounding mode")
        return
    if instruction:
        say(instruction)
        return
    is_rvv = name.startswith(("v", "__riscv_")) or (name.isupper() and name.startswith("V"))
    isa = "rvv" if is_rvv else "ascendc"
    if name[:1].islower() and isa != "rvv" and (hint := did_you_mean(name, [*CATALOGUE, *CODES, *scalar.names()])):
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
    say(f"chips: {', '.join(entry.chips.values())} by default\n")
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
