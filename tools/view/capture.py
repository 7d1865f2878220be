"""A window of a run as the plain data that the page draws: a step for each instruction, and one for the end."""

import re

import numpy as np

from ...emulator import Event, Finding, Run
from ...emulator.events import Field
from ...emulator.journal import Frame, Local, Place, Record, Replay, Text, Value
from ...emulator.journal.areas import element_bits
from ..pictures import only_waits
from .effects import Data, effects_of
from .links import Linker
from .packing import Blobs, Table
from .spaces import label_start, spaces_of

# Bounds on what is held while capturing. Packing cuts further.
_BYTES_FOR_LANES, _MOST_KEPT = 16 << 20, 1 << 17
_MOST_LINKS = 1 << 15
_LONGEST_LINE = 500
_ENDINGS = {
    "finished": "End of the run",
    "fault": "Stopped by an error",
    "step-limit": "Stopped at the step limit",
    "exception": "Stopped by an exception",
    "interrupt": "Interrupted",
}


def facts_of(run: Run) -> list[str]:
    blocks = run.options.get("blocks", 1)
    facts = [run.chip, f"VLEN {run.options['vlen']}" if "vlen" in run.options else ""]
    facts += [f"{blocks} blocks" if blocks != 1 else "", _grouped(run.instructions, "instruction")]
    facts += [_grouped(run.cycles, "estimated cycle") + " (chip not measured)" * bool(run.caveat)]
    if (ending := Replay(run).stop.kind if run.trace else None) in ("exception", "interrupt"):  # No finding says so.
        facts.append(_ENDINGS[ending].lower())
    return [fact for fact in facts if fact]


def _grouped(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def opening_of(replay: Replay) -> int:
    """A run opens where it failed, or else at its first error, or else at its start."""
    if replay.stop.kind != "finished":
        return len(replay)
    found = zip(replay.run.findings, replay.finding_positions(), strict=True)
    return min((int(at[0]) for finding, at in found if finding.severity == "error" and at.size), default=0)


class Capture:
    def __init__(self, replay: Replay, window: range) -> None:
        self.blobs = Blobs(min(_MOST_KEPT, _BYTES_FOR_LANES // (len(window) + 1)))
        self._replay = replay
        self._window = window
        self._linker = Linker(replay, window, min(_MOST_LINKS, self.blobs.kept))
        self._files = Table[str]()
        self._sites = Table[tuple[str, int, str]]()
        self._pairs = Table[tuple[str, str, int | None]]()

    def facts(self) -> Data:
        replay, window, run = self._replay, self._window, self._replay.run
        steps = [self._step(run.trace[number]) for number in window] + [self._last_step()]
        opening, vlen = opening_of(replay), run.options.get("vlen")
        found = zip(run.findings, replay.finding_positions(), strict=True)
        return {
            "kernel": run.kernel,
            "facts": facts_of(run),
            "vlen": vlen if isinstance(vlen, int) else None,
            "hasValues": replay.has_values,
            "first": window.start,
            "stop": window.stop,
            "length": len(replay),
            "opening": opening if opening in window or opening == window.stop == len(replay) else window.start,
            "ending": self._ending(),
            "steps": steps,
            "findings": [self._finding(finding, positions) for finding, positions in found],
            **spaces_of(replay, self.blobs, window, steps),
            "pairs": self._pairs.items(),
            "sites": [
                {"file": self._files.number(file), "line": line, "text": text[:_LONGEST_LINE]}
                for file, line, text in self._sites.items()
            ],
            "files": [{"name": name, "lines": _lines_of(replay.files.get(name))} for name in self._files.items()],
        }

    def _step(self, event: Event) -> Data:
        config = event.config
        text = " ".join(f"{name}={operand}" for name, operand in event.operands.items())
        step: Data = {"name": event.name, "pipe": event.pipe, "scope": event.scope, "text": text}
        step |= {"core": event.core, "block": event.block, "start": event.start, "end": event.end}
        step["site"] = self._sites.number((event.file, event.line, event.source))
        if "assembly" in config:
            name, _, text = str(config.pop("assembly")).partition(" ")  # A compressed form has operands of its own.
            step |= {"pc": str(config.pop("pc", "")), "name": name, "text": text}
        if only_waits(event._operation):
            step["waits"] = True
        if isinstance(config.get("vl"), int):
            step["vl"] = config["vl"]
        step["config"] = [self._pairs.number((name, str(value), None)) for name, value in config.items()]
        step |= self._context(event.number, event.block)
        if self._replay.has_values:
            effects = self._replay.effects(event.number)
            step |= effects_of(self._replay, self.blobs, effects, self._linker.links(effects))
        return {name: value for name, value in step.items() if value != []}

    def _last_step(self) -> Data:
        """Where the run stopped, or where the window does."""
        replay, position = self._replay, self._window.stop
        block = replay.block_at(position)
        cores = replay.columns.core[replay.columns.block == block]
        step = {"block": block, "core": int(cores[0]) if cores.size else block} | self._context(position, block)
        places = [*replay.frames(position, block), *(replay.findings_at(position) if position == len(replay) else [])]
        places += replay.run.trace[max(0, position - 1) : position]
        if places:
            step["site"] = self._sites.number((places[0].file, places[0].line, places[0].source))
        return step

    def _context(self, position: int, block: int) -> Data:
        replay = self._replay
        state = replay.state(position, block)
        return {
            "state": [self._pairs.number((name, str(value), None)) for name, value in state.items()],
            "frames": [self._frame(frame, position) for frame in replay.frames(position, block)],
        }

    def _frame(self, frame: Frame, position: int) -> Data:
        pairs = [
            (name, _text_of(local, self._replay, position), local.event if isinstance(local, Value) else None)
            for name, local in _flattened(frame.locals)
        ]
        site = self._sites.number((frame.file, frame.line, frame.source))
        return {"name": frame.function, "site": site, "locals": [self._pairs.number(pair) for pair in pairs]}

    def _ending(self) -> Data:
        if self._window.stop < len(self._replay):
            return {"title": "End of this page", "text": "The run goes on."}
        stop = self._replay.stop
        has_raised = stop.kind == "exception"
        return {"title": _ENDINGS[stop.kind], "text": stop.message if has_raised else "", "isError": has_raised}

    def _finding(self, finding: Finding, positions: np.ndarray) -> Data:
        """Of a finding outside the window, only the first position is told."""
        inside = positions[(positions >= self._window.start) & (positions <= self._window.stop)]
        site, *others = (self._sites.number((at.file, at.line, at.source)) for at in (finding, *finding.related))
        related = [{"message": each.message, "site": at} for each, at in zip(finding.related, others, strict=True)]
        words = {name: getattr(finding, name) for name in ("code", "severity", "message", "help", "count")}
        return words | {
            "site": site,
            "related": related,
            "positions": (inside if inside.size else positions[:1]).tolist(),
        }


def _lines_of(text: str | None) -> list[str] | None:
    if text is None:
        return None
    lines = re.split(r"\r\n|\r|\n", text.rstrip())
    return [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines]


def _flattened(found: dict[str, Local]) -> list[tuple[str, Local]]:
    """The attributes of `self` count as locals, since AscendC kernels are classes."""
    own = found.get("self")
    if not isinstance(own, Record):
        return list(found.items())
    attributes = [(f"self.{name}", value) for name, value in own.fields.items()]
    return [(name, value) for name, value in found.items() if name != "self"] + attributes


def _text_of(local: Local, replay: Replay, position: int) -> str:
    match local:
        case Value():
            return f"%{local.event}"
        case Place():
            start = label_start(replay, local.space, local.name, position)
            if start is None:
                return f"{local.name} at byte {local.offset}"
            place = (local.name, local.offset - start, max(1, element_bits(local.dtype or "uint8") // 8))
            return "&" + Field("", "place").show(place)
        case Record():
            fields = (f"{name}={_text_of(value, replay, position)}" for name, value in local.fields.items())
            return f"{local.type}({', '.join(fields)})"
        case Text():
            return local.text
        case list():
            return f"[{', '.join(_text_of(item, replay, position) for item in local)}]"
        case _:
            return repr(local) if type(local) is str else str(local)
