"""The top and bottom rows of the screen."""

from collections import Counter

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from ...emulator.text import counted
from . import palette
from .pane import Pane
from .rows import Piece, fitted, row, spread
from .scene import Scene

_SHORTEST_SCRUBBER = 8
_ENDINGS = {"fault": "fault", "step-limit": "step limit", "exception": "exception", "interrupt": "interrupted"}


class Bar(Widget):
    ALLOW_SELECT = False
    _row = Strip.blank(0)

    def show(self, strip: Strip) -> None:
        if strip != self._row:
            self._row = strip
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return fitted(self._row, self.size.width).apply_style(self.rich_style)


class TitleBar(Bar):
    """What is being run, and a scrubber that shows how far."""

    _scrubber = range(0)
    _length = 0

    def describe(self, scene: Scene, width: int) -> None:
        run, length = scene.run, len(scene.replay)
        severities = Counter(finding.severity for finding in run.findings)
        verdict: list[Piece] = [
            (f" {counted(count, name)} ", palette.SEVERITIES[name]) for name, count in sorted(severities.items())
        ]
        if (ending := _ENDINGS.get(scene.replay.stop.kind)) and "error" not in severities:
            verdict.insert(0, (f" {ending} ", palette.SEVERITIES["error"]))
        right = row(
            (f" {scene.position:>{len(f'{length:,}')},}", f"bold {palette.AMBER}"),
            (f"/{length:,} ", palette.QUIET),
            *verdict,
        )
        vlen = f", VLEN {run.options['vlen']}" if "vlen" in run.options else ""
        following = "all cores" if scene.debugger.core is None else f"core {scene.core}"
        core = row((f"{following} ", palette.TEAL)) if len(scene.cores) > 1 else row()
        left = row(
            (f" {run.kernel} ", f"bold {palette.PAPER} on {palette.AMBER}"), (f" {run.chip}{vlen} ", palette.QUIET)
        )
        most = max(width - right.cell_length - core.cell_length - _SHORTEST_SCRUBBER, 0)
        left = fitted(left, min(left.cell_length, most)) + core
        self._scrubber, self._length = range(left.cell_length, width - right.cell_length), length
        self.show(left + row(*self._track(scene)) + right)

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        if event.x in self._scrubber:
            share = self._scrubber.index(event.x) / max(len(self._scrubber) - 1, 1)
            self.post_message(Pane.Jumped(round(share * self._length)))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self.on_mouse_down(event)

    def _track(self, scene: Scene) -> list[Piece]:
        last = len(self._scrubber) - 1
        if last < 0:
            return []
        now = scene.position * last // max(self._length, 1)
        track: list[Piece] = [("━", palette.AMBER) if x < now else ("─", palette.RULE) for x in range(last + 1)]
        for finding, positions in scene.findings:
            for position in positions[:1].tolist():
                track[position * last // max(self._length, 1)] = ("!", palette.SEVERITIES[finding.severity])
        track[now] = ("●", palette.AMBER)
        return track


def hints_row(hints: dict[str, str], always: dict[str, str], width: int) -> Strip:
    """As many of `hints` as fit beside those that are `always` shown."""
    left, right = row(), Strip.join(_hint(*each) for each in always.items())
    for each in hints.items():
        if left.cell_length + _hint(*each).cell_length + right.cell_length < width:
            left += _hint(*each)
    return spread(left, right, width)


def _hint(key: str, meaning: str) -> Strip:
    return row((f" {key}", f"bold {palette.AMBER}"), (f" {meaning} ", palette.QUIET))
