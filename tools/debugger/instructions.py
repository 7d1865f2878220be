"""Events in a few words, and the lanes that go in and out of them."""

from collections.abc import Mapping

import numpy as np

from ...emulator import Event
from ...emulator.journal import Replay, Writer
from .lines import brief_place
from .values import Elements


def instruction_text(event: Event, variables: Mapping[int, str] | None = None) -> str:
    """Such as `%7 = vfadd.vv vs2=%3 vs1=%5`, or the assembly of compiled code. `variables` name some of the values."""
    if (assembly := event.config.get("assembly")) is not None:
        return assembly
    named = {f"%{number}": name for number, name in (variables or {}).items()}
    operands = "".join(f" {name}={named.get(text, text)}" for name, text in event.operands.items())
    return f"{event.result} = {event.name}{operands}" if event.result else event.name + operands


def operands_of(replay: Replay, number: int) -> list[tuple[str, Elements]]:
    """What an event reads, by role, and then its result."""
    effects = replay.effects(number)
    operands = [(read.role, Elements.of(*effects.lanes_of(read))) for read in effects.reads]
    return operands + ([] if (result := result_of(effects.event)) is None else [("result", result)])


def result_of(event: Event) -> Elements | None:
    if (values := event.lanes) is None:
        return None
    return Elements(values, np.asarray(event.lane_states), np.asarray(event.lane_notes))


def writer_text(replay: Replay, writer: Writer) -> str:
    if writer.kind == "outside":
        return f"code outside the machine, such as NumPy, before event {writer.position}"
    if writer.kind != "instruction":
        what = "a scalar store" if writer.kind == "scalar" else "the call"
        return f"{what} at {brief_place(*replay.sites[writer.site][:2])}"
    event = replay.run.trace[writer.event]
    core = f" on core {event.core}" if replay.run.options.get("blocks", 1) != 1 else ""
    return f"{event.name}, event {event.number}{core}, at {brief_place(event.file, event.line)}"
