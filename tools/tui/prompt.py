"""The command line."""

from textual import events
from textual.binding import Binding
from textual.widgets import Input

from ...emulator.text import printable
from ..debugger.language import COMMANDS, TOPICS

_LONGEST = 2000
_PHRASES = [*(f"{name} " for name in COMMANDS), *(f"info {topic}" for topic in TOPICS), "break finding"]
_EDITS = {key: each.action for each in Binding.make_bindings(Input.BINDINGS) for key in each.key.split(",")}


class Prompt(Input):
    """It is handed its keys, and acts on each at once, so that they keep their order with the application's own."""

    def __init__(self) -> None:
        hint = "a command, such as: break vfadd if vl < 8   watch y[3]   help"
        super().__init__(placeholder=hint, compact=True, select_on_focus=False, max_length=_LONGEST)
        self.cursor_blink = False
        self._history: list[str] = []
        self._recalled = 0

    async def press(self, event: events.Key) -> None:
        if event.key in ("up", "down"):
            self._recalled = min(max(self._recalled + (1 if event.key == "down" else -1), 0), len(self._history))
            self._set([*self._history, ""][self._recalled])
        elif event.key == "tab":
            self._set(next((each for each in _PHRASES if each.startswith(self.value)), self.value))
        elif event.is_printable and event.character:
            self.paste(event.character)
        elif event.key in _EDITS:
            await self.run_action(_EDITS[event.key])

    def paste(self, text: str) -> None:
        self.replace(printable(text), *self.selection)

    def take(self) -> str:
        """What was typed; or as in gdb, if nothing was, the last command."""
        text, self.value = self.value.strip(), ""
        if text and [text] != self._history[-1:]:
            self._history.append(text)
        self._recalled = len(self._history)
        return self._history[-1] if self._history else ""

    def _set(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)
