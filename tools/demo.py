"""`lanescope demo`: a kernel of each kind on each machine that has it, checked against NumPy as it runs."""

from typing import Any

from rich.text import Text

from ..emulator import Machine
from ..kernels.catalogue import CATALOGUE, Entry
from .library_call import LibraryCall
from .listing import say_events
from .selection import Selection
from .summary import say_caveats
from .terminal import say, say_json, say_table, width

KERNELS = ("avgpool2d", "logical_not", "reduce_all", "pad_blocks", "remainder")
GLIMPSE, GLIMPSE_SELECTION = "logical_not", Selection(limit=3)
NEXT_STEPS = {
    "lanescope list": "every kernel and chip",
    "lanescope trace saxpy --lanes": "every instruction and lane",
    "lanescope explain vslideup": "what an instruction does",
    "lanescope run my_script.py": "a kernel of your own",
    "lanescope check my_script.py": "the same on every other machine",
}


def show_demo(as_json: bool) -> bool:
    """Whether every run was clean and agreed with NumPy."""
    entries = [CATALOGUE[name] for name in KERNELS if name in CATALOGUE]
    rows = [_try(entry, chip) for entry in entries for chip in entry.chips.values()]
    if as_json:
        say_json({"runs": rows})
    else:
        _say_demo(rows)
    return all(row["agrees"] and not row["findings"] for row in rows)


def _try(entry: Entry, chip: str) -> dict[str, Any]:
    call = LibraryCall.parse(entry, [])
    run = call.run(Machine(chip, record="none", strict=False))
    agrees, difference = (False, None) if run.result is None else call.compare(run.result)
    return {
        "kernel": entry.name,
        "chip": chip,
        "arguments": call.describe_arguments(),
        "instructions": run.instructions,
        "cycles": run.cycles,
        "caveat": run.caveat,
        "findings": [str(finding) for finding in run.findings],
        "agrees": agrees,
        "difference_from_numpy": difference,
    }


def _say_demo(rows: list[dict[str, Any]]) -> None:
    say("Each kernel runs on emulated vector instructions, and is compared with NumPy.\n")
    say_table(
        ("kernel", "chip", "instructions", "cycles", "against NumPy"),
        [(row["kernel"], row["chip"], row["instructions"], row["cycles"], _verdict(row)) for row in rows],
    )
    say_caveats(row["caveat"] and f"on {row['chip']}, {row['caveat']}" for row in rows)
    for row in rows:
        for finding in row["findings"]:
            say(finding)
    say(f"\nEvery instruction is recorded. These are the first of {GLIMPSE} on rvv:\n")
    run = LibraryCall.parse(CATALOGUE[GLIMPSE], []).run(Machine("rvv"))
    say_events(run, GLIMPSE_SELECTION, with_lanes=False, room=width())
    say("\nTry next:")
    for command, purpose in NEXT_STEPS.items():
        say(f"  {command:32}{purpose}")


def _verdict(row: dict[str, Any]) -> Text:
    if not row["agrees"]:
        return Text("DIFFERS", "bold red")
    difference = row["difference_from_numpy"]
    return Text(f"matches to {difference:.1e}" if difference else "matches exactly", "green")
