"""`lanescope list`: the kernels and the chips."""

from typing import Any

from ..emulator import Machine
from ..emulator.chips import builtin_chips, load_chip
from ..kernels.catalogue import CATALOGUE
from .terminal import say, say_json, say_table


def _kernels() -> list[dict[str, Any]]:
    return [
        {"name": name, "machines": list(entry.chips), "meaning": entry.meaning}
        for name, entry in sorted(CATALOGUE.items())
    ]


def _chips() -> list[dict[str, Any]]:
    return [
        {
            "name": chip.name,
            "machine": chip.isa,
            "cores": chip.cores,
            "vlen": Machine(chip.name).vlen,
            "description": chip.description,
        }
        for chip in map(load_chip, builtin_chips())
    ]


def show_inventory(what: str | None, as_json: bool) -> None:
    makers = {"kernels": _kernels, "chips": _chips}
    if what not in (None, *makers):
        raise ValueError(f"there are `kernels` and `chips` to list, not {what!r}; for one kernel use `explain`")
    facts = {name: make() for name, make in makers.items() if what in (None, name)}
    if as_json:
        say_json(facts)
        return
    if "kernels" in facts:
        rows = [(each["name"], ", ".join(each["machines"]), each["meaning"]) for each in facts["kernels"]]
        say_table(("kernel", "machines", "meaning"), rows)
    if what is None:
        say()
    if "chips" in facts:
        rows = [
            (each["name"], each["machine"], each["cores"], str(each["vlen"] or "-"), each["description"])
            for each in facts["chips"]
        ]
        say_table(("chip", "machine", "cores", "VLEN", "description"), rows)
