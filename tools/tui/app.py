"""The application: keys become commands, which run beside the drawing so that a long search can be stopped."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait

from textual import events
from textual.app import App

from ..debugger.breakpoints import Breakpoint
from ..debugger.causes import Cause, tree_lines
from ..debugger.commands import Commands
from ..debugger.debugger import Debugger, cursor_of
from ..debugger.lines import line, paragraph
from . import cells, palette
from .collector import IDLE_SECONDS, IdleCollector
from .desk import Desk
from .keys import ACTIONS
from .pane import Pane
from .reading import Entry
from .scene import Scene

_PATIENCE = 0.1  # Seconds for which a command is simply waited for.
_TICK = 0.05
_STOPPING_KEYS = ("escape", "ctrl+c")


class DebuggerApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    TITLE = "lanescope debug"

    def __init__(self, debugger: Debugger) -> None:
        super().__init__()
        self.debugger = debugger
        self._commands = Commands(debugger, shows_place=False)
        self.desk = Desk(Scene(debugger))
        self._job: Future[list[Entry]] | None = None
        self._job_name, self._job_start, self._is_stopping = "", 0.0, False
        self._set_by_key: dict[str, Breakpoint] = {}
        self._typed_ahead = deque[events.Key]()
        self._collector = IdleCollector()
        self.register_theme(palette.THEME)
        self.theme, self.ansi_theme_dark = palette.THEME.name, palette.NAMED_COLOURS

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def get_default_screen(self) -> Desk:
        return self.desk

    def on_mount(self) -> None:
        self._ticker = self.set_interval(_TICK, lambda: self.call_later(self._tick), pause=True)
        opening = self._commands.opening() or [line(("Press s to step, b to go back, and ? for help.", "dim"))]
        self.desk.output.add(map(Entry, opening))
        self.desk.resize_to(self.size)
        self._collector.start()
        self.set_interval(IDLE_SECONDS, self._collector.collect_if_idle)

    def on_unmount(self) -> None:
        self._collector.stop()

    def on_resize(self, event: events.Resize) -> None:
        self.desk.resize_to(event.size)

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, in order. Left to bubble up from the widgets, a quick one could overtake another."""
        if isinstance(event, events.Key):
            await self._press(event)
        elif isinstance(event, events.Paste):
            if self.desk.is_prompting:
                self.desk.prompt.paste(" ".join(event.text.splitlines()))
        else:
            await super().on_event(event)

    def on_pane_picked(self, message: Pane.Picked) -> None:
        if not self.is_busy:
            self.desk.is_prompting = False
            self.desk.choose(message.pane)
            self.desk.tidy()

    def on_pane_jumped(self, message: Pane.Jumped) -> None:
        if not self.is_busy:
            self.action_command(f"goto {message.position}")
            self.desk.tidy()

    async def _press(self, event: events.Key) -> None:
        desk = self.desk
        if event.key == "ctrl+q" or (
            self.is_busy and event.key == "q" and not self._typed_ahead and not desk.is_prompting
        ):
            await self.action_quit()
        elif self.is_busy and event.key in _STOPPING_KEYS:
            self._is_stopping = True
            self._typed_ahead.clear()
        elif self.is_busy:
            self._typed_ahead.append(event)
        elif event.key in _STOPPING_KEYS:
            self.action_dismiss()
        elif desk.is_prompting and event.key == "enter":
            self.action_command(desk.prompt.take(), is_typed=True)
        elif desk.is_prompting:
            await desk.prompt.press(event)
        elif action := ACTIONS.get(event.character or "") or ACTIONS.get(event.key):
            desk.current.settle()
            await self.run_action(action)
        desk.tidy()

    # Commands

    def action_command(self, text: str, is_typed: bool = False) -> None:
        self._commands.width = self.size.width - 2
        echo = [Entry(line((f"> {text}", palette.AMBER)))] if is_typed and text else []
        self._start(text, lambda: [*map(Entry, self._commands.execute(text))], echo)

    def action_why(self) -> None:
        if (question := self.desk.current.question()) is None:
            self._remark("Put the cursor on a lane (pane 3), an element (4) or a variable (6), and ask again.")
        else:
            self._start("why", lambda: _entries_of(question(), self.size.width - 2), [])

    def action_choose(self) -> None:
        pane = self.desk.current
        if (command := pane.command()) is not None:
            self.action_command(command)
        elif (position := pane.target()) is not None:
            self.action_command(f"goto {position}")

    def action_stop_here(self) -> None:
        """Asked for twice, a breakpoint or a watchpoint is cleared."""
        if (command := self.desk.current.breakpoint()) is None:
            return
        known = self.debugger.breakpoints
        if (earlier := self._set_by_key.pop(command, None)) and earlier in known:
            command = f"delete {earlier.number}"

        def work() -> list[Entry]:
            answer = self._commands.execute(command)
            if len(self.debugger.breakpoints) > len(known):
                self._set_by_key[command] = self.debugger.breakpoints[-1]
            return [*map(Entry, answer or [line("Cleared.")])]

        self._start(command, work, [])

    def action_to_vector(self, direction: int) -> None:
        if (position := self.desk.scene.vector_instruction(direction)) is None:
            self._remark(f"There is no vector instruction {'after' if direction > 0 else 'before'} this one.")
        else:
            self.action_command(f"goto {position}")

    def action_next_core(self) -> None:
        choices = [None, *self.desk.scene.cores]
        core = choices[(choices.index(self.debugger.core) + 1) % len(choices)]
        self.action_command(f"core {'all' if core is None else core}")

    async def action_quit(self) -> None:
        cursor_of(self.debugger).interrupt()
        self.exit()

    # Looking

    def action_move(self, across: int, down: int) -> None:
        self.desk.current.move(across, down)
        self.desk.current.redraw()

    def action_page(self, count: int) -> None:
        self.action_move(0, count * self.desk.current.page)

    def action_turn(self, by: int) -> None:
        self.desk.current.turn(by)
        self.desk.current.redraw()

    def action_retype(self) -> None:
        self.desk.current.retype()
        self.desk.current.redraw()

    def action_recentre(self) -> None:
        self.desk.current.recentre()
        self.desk.current.redraw()

    def action_format(self) -> None:
        letters = list(cells.FORMATS)
        self.desk.show(Scene(self.debugger, letters[(letters.index(self.desk.scene.letter) + 1) % len(letters)]))

    def action_pane(self, key: str) -> None:
        self.desk.choose(self.desk.panes[int(key) - 1])

    def action_cycle(self, by: int) -> None:
        panes, current = self.desk.panes, self.desk.current
        self.desk.choose(panes[(panes.index(current) + by) % len(panes) if current in panes else 0])

    def action_zoom(self) -> None:
        self.desk.is_zoomed, self.desk.is_reading = not self.desk.is_zoomed, False

    def action_prompt(self) -> None:
        self.desk.is_prompting = True

    def action_help(self) -> None:
        if self.desk.current is self.desk.help:
            self.desk.leave()
        else:
            self.desk.choose(self.desk.help)

    def action_dismiss(self) -> None:
        desk = self.desk
        if desk.is_prompting:
            desk.is_prompting, desk.prompt.value = False, ""
        elif desk.current is desk.help:
            desk.leave()
        elif desk.is_reading or desk.current in desk.panes[-2:]:
            desk.is_reading = False
            desk.leave_output()
        else:
            desk.is_zoomed = False

    # Running a command

    def _start(self, name: str, work: Callable[[], list[Entry]], echo: list[Entry]) -> None:
        job = self._job = Future[list[Entry]]()
        self._job_name, self._job_start, self._is_stopping = name, time.monotonic(), False
        self.desk.scene.is_changing = True

        def run() -> None:
            try:
                job.set_result(echo + work())
            except ValueError as error:
                job.set_result([*echo, *map(Entry, paragraph(f"error: {error}", "red"))])
            except BaseException as error:
                job.set_exception(error)

        # A daemon, unlike a pool's thread, does not keep the program from quitting.
        threading.Thread(target=run, daemon=True).start()
        if wait([job], _PATIENCE).done:
            self._finish(job)
        else:
            self._ticker.resume()

    async def _tick(self) -> None:
        if (job := self._job) is None:
            return
        if not job.done():
            if self._is_stopping:  # Again and again, since each search of a command starts afresh.
                cursor_of(self.debugger).interrupt()
            doing = "Stopping" if self._is_stopping else "Running"
            self.desk.say_busy(f"{doing} `{self._job_name}`: {time.monotonic() - self._job_start:.0f} s")
            return
        self._ticker.pause()
        self._finish(job)
        self.desk.tidy()
        while self._typed_ahead and not self.is_busy:
            await self._press(self._typed_ahead.popleft())

    def _finish(self, job: Future[list[Entry]]) -> None:
        self._job, desk = None, self.desk
        self._collector.note_move()
        answer = job.result()
        desk.show(Scene(self.debugger, desk.scene.letter))
        desk.tell(answer)
        if self._commands.has_quit:
            self.exit()

    def _remark(self, text: str) -> None:
        self.desk.tell([Entry(line(text))])


def _entries_of(cause: Cause, width: int) -> list[Entry]:
    return [
        Entry(text, each.event, is_drawing=each.value is not None or bool(each.how))
        for text, each in zip(tree_lines(cause, width), cause.walk(), strict=True)
    ]
