"""What the keys do. The application and its help both read this table."""

from typing import NamedTuple


class Key(NamedTuple):
    """`actions` maps a character, or the name of a key, to an action of the application."""

    shown: str
    meaning: str
    actions: dict[str, str]


def _commands(commands: dict[str, str]) -> dict[str, str]:
    return {key: f"command({command!r})" for key, command in commands.items()}


_ARROWS = {"left": "move(-1, 0)", "right": "move(1, 0)", "up": "move(0, -1)", "down": "move(0, 1)"}
_PAGES = {"pageup": "page(-1)", "pagedown": "page(1)", "home": "page(-1000000000)", "end": "page(1000000000)"}

KEYS = {
    "Moving through the run": [
        Key("s b", "step, or go back, one instruction", _commands({"s": "step", "b": "back"})),
        Key("n N", "to the next line, or the one before", _commands({"n": "next", "N": "reverse-next"})),
        Key("v V", "to the next vector instruction, or the one before", {"v": "to_vector(1)", "V": "to_vector(-1)"}),
        Key("c r", "continue, or reverse-continue", _commands({"c": "continue", "r": "reverse-continue"})),
        Key("f", "finish the function", _commands({"f": "finish"})),
        Key("g G", "to the start, or the end", _commands({"g": "goto start", "G": "goto end"})),
        Key("k", "follow the next core; after the last, all cores", {"k": "next_core"}),
        Key("u d", "up or down the call stack", _commands({"u": "up", "d": "down"})),
    ],
    "At the cursor": [
        Key("arrows", "move the cursor; also PgUp, PgDn, Home and End", _ARROWS | _PAGES),
        Key("enter", "go to this line, instruction, cause or finding; print a variable", {"enter": "choose"}),
        Key("space", "set or clear a breakpoint; on memory or a variable, a watchpoint", {" ": "stop_here"}),
        Key("w", "why is this lane, element or variable what it is?", {"w": "why"}),
        Key(".", "bring the cursor back to the running instruction", {".": "recentre"}),
    ],
    "Looking": [
        Key(
            "1-9 tab",
            "choose a pane",
            {"tab": "cycle(1)", "shift+tab": "cycle(-1)"} | {f"{n}": f"pane('{n}')" for n in range(1, 10)},
        ),
        Key("z", "give the pane the whole screen, or take it back", {"z": "zoom"}),
        Key("x", "show values short, exact, hexadecimal, signed, unsigned or binary", {"x": "format"}),
        Key("t", "read memory as another element type", {"t": "retype"}),
        Key(
            "+ -",
            "the next array, or the one before; zoom the pipes",
            {"+": "turn(1)", "=": "turn(1)", "-": "turn(-1)"},
        ),
    ],
    "The rest": [
        Key(":", "type commands; Enter alone repeats, ↑ recalls, Tab completes", {":": "prompt"}),
        Key("esc", "stop a search; close the command line, a long answer or the help", {"escape": "dismiss"}),
        Key("?", "this help", {"?": "help", "h": "help", "f1": "help"}),
        Key("q", "quit", {"q": "quit"}),
    ],
}
ACTIONS = {key: action for keys in KEYS.values() for each in keys for key, action in each.actions.items()}
