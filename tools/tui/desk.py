"""The screen: which panes are in view, and which has the cursor."""

from collections.abc import Iterator

from textual.geometry import Region, Size
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Label

from .bars import Bar, TitleBar, hints_row
from .instructions import InstructionPane
from .lanes import LanesPane
from .layout import Place, arrange
from .memory import MemoryPane
from .pane import Pane
from .prompt import Prompt
from .reading import Entry, FindingsPane, HelpPane, OutputPane
from .scene import Scene
from .source import SourcePane
from .timeline import TimelinePane
from .variables import LocalsPane, StatePane

_PROMPT = "(lanescope) "
_STEPPING = {"s": "step", "b": "back", "c": "continue"}
_IF_ROOM = {"n": "next line", "v": "next vector", "r": "reverse", "1-9": "panes", "z": "zoom"}
_ALWAYS = {":": "command", "?": "help", "q": "quit"}


class Desk(Screen[None], inherit_bindings=False):
    """`current` is the pane that keys go to. While `is_reading`, the output has the room that its last answer needs."""

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    Desk { overflow: hidden hidden; background: $panel; }
    Desk > * { position: absolute; background: $background; }
    Desk > Label { color: $accent; }
    Desk > Prompt, Desk > Prompt:focus { background: $background; background-tint: transparent; }
    """

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene
        self._pipes, self._findings = TimelinePane("7", scene), FindingsPane("9", scene)
        self.output, self.help = OutputPane("8", scene), HelpPane("?", scene)
        kinds = SourcePane, InstructionPane, LanesPane, MemoryPane, StatePane, LocalsPane
        numbered = [kind(str(key), scene) for key, kind in enumerate(kinds, 1)]
        self.panes: list[Pane] = [*numbered, self._pipes, self.output, self._findings]
        self.prompt = Prompt()
        self.is_zoomed = self.is_prompting = False
        self.is_reading = True
        self._room = Size(80, 24)
        self._title, self._hints, self._label = TitleBar(), Bar(), Label(_PROMPT)
        self._named = {each.TITLE.lower(): each for each in [*self.panes, self.help]}
        self._recent: list[Pane] = [self._named["lanes"]]
        self._placed: dict[Widget, Region | None] = {}

    @property
    def current(self) -> Pane:
        return self._recent[-1]

    def compose(self) -> Iterator[Widget]:
        yield from (self._title, *self.panes, self.help, self._hints, self._label, self.prompt)

    def choose(self, pane: Pane) -> None:
        self._recent = [*(each for each in self._recent if each not in (pane, self.help)), pane]
        self.is_reading = pane is self.output or (self.is_reading and pane.display)

    def leave(self) -> None:
        """Go back to the pane that had the cursor before."""
        self._recent = self._recent[:-1] or self._recent

    def leave_output(self) -> None:
        self._recent = [each for each in self._recent if each not in (self.output, self._findings)]

    def tell(self, answer: list[Entry]) -> None:
        """Show what a command said. A silent move leaves the tree that is being walked through as it is."""
        if not answer and self.current is self.output:
            return
        self.output.add(answer)
        self.output.redraw()
        self.is_reading = bool(answer)
        if self.current is self.help:
            self.leave()
        if answer and self.current is not self._findings:
            self._recent = [each for each in self._recent if each is not self._findings]
        elif answer and self.is_prompting:
            self.choose(self.output)

    def resize_to(self, room: Size) -> None:
        self._room = room
        self.tidy()

    def show(self, scene: Scene) -> None:
        self.scene = scene
        for pane in self._named.values():
            pane.show(scene)

    def say_busy(self, text: str) -> None:
        self._hints.show(hints_row({text: ""}, {"esc": "stop", "q": "quit"}, self._room.width))

    def tidy(self) -> None:
        """Put everything where it now belongs."""
        width, height = self._room
        regions: dict[Widget, Region] = {self._title: Region(0, 0, width, 1)}
        for tabs, region in self._places(Region(0, 1, width, max(height - 2, 1))):
            panes = [self._named[name] for name in tabs]
            front = next((each for each in reversed(self._recent) if each in panes), panes[0])
            front.tabs, front.room = panes, region.size
            if region.area:
                regions[front] = region
        if self.is_prompting and not self.scene.is_changing:
            regions[self._label] = Region(0, height - 1, len(_PROMPT), 1)
            regions[self.prompt] = Region(len(_PROMPT), height - 1, max(width - len(_PROMPT), 1), 1)
        else:
            regions[self._hints] = Region(0, height - 1, width, 1)
        for widget in self.children:
            self._place(widget, regions.get(widget))
        self.set_focus(self.prompt if self.prompt in regions else None, scroll_visible=False)
        for pane in self._named.values():
            pane.has_cursor = pane is self.current
            pane.redraw_if_changed()
        if not self.scene.is_changing:
            self._title.describe(self.scene, width)
            own = dict(self.current.HINTS)
            hints = own if self.current is self.help else _STEPPING | own | _IF_ROOM
            self._hints.show(hints_row(hints, _ALWAYS, width))

    def _places(self, room: Region) -> list[Place]:
        if self.current is self.help:
            return [Place(["help"], room)]
        front = next((each for each in reversed(self._recent) if each in (self.output, self._findings)), self.output)
        is_open = self.is_reading or self.current is self._findings
        wanted = (self._findings if front is self._findings else self.output).wanted_height(room.width) * is_open
        if self.is_zoomed:
            name, below = self.current.TITLE.lower(), min(wanted, room.height // 2) * (wanted > 2 or self.is_prompting)
            if self.current is front:
                return [Place([name], room)]
            top, bottom = room.split_horizontal(room.height - below)
            return [Place([name], top), Place(["output", "findings"], bottom)]
        return arrange(room, self.current.TITLE.lower(), self._pipes.wanted_height, wanted)

    def _place(self, widget: Widget, region: Region | None) -> None:
        if self._placed.get(widget, False) != region:
            self._placed[widget] = region
            widget.display = region is not None
            if region is not None:
                widget.styles.offset = region.x, region.y
                widget.styles.width, widget.styles.height = region.size
