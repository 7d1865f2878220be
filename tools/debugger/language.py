"""The commands' names, abbreviations and help."""

from collections.abc import Collection
from typing import NamedTuple

from rich.text import Text

from ...emulator.text import did_you_mean
from .evaluator import FUNCTIONS
from .formats import LETTERS
from .lines import line, paragraph


class Command(NamedTuple):
    arguments: str
    other_names: tuple[str, ...]
    summary: str
    more: str = ""


TOPICS = {
    "breakpoints": "breakpoints and watchpoints",
    "locals": "the variables of the chosen frame",
    "state": "vl, SEW, LMUL and policy; or the mask, queues and flags",
    "registers": "the state, and the registers of compiled code",
    "memory": "the arrays and buffers that can be printed by name",
    "event": "the next instruction with its operands and result",
    "frame": "the line and the instruction that are about to run",
    "cores": "where each core is",
    "findings": "what was wrong, and at which events",
}

_BREAK = """\
  break 14, break add.py:14   on entering a line
  break vfadd, break Add      an instruction; vfadd stands for vfadd.vv and vfadd.vf, and vle* is a pattern
  break copy_in               on entering a function or a high-level call
  break *0x10234              an address of compiled code
  break finding [CODE]        an instruction that draws a finding
  break vfadd if vl < 8       any of these, only where the condition holds
  break if n == 3             wherever the condition turns true"""
_WATCH = """\
  watch y[3], watch y[0:8]    these bytes, whichever core writes them and wherever `y` points later
  watch tile, watch v8        a local tensor, a register
  watch n, watch vl           any other expression, on the core in view
Going forwards it stops after the write, and going backwards before it."""
_PRINT = f"""\
Formats: {", ".join(f"/{letter} {meaning}" for letter, meaning in LETTERS.items())}.
An element type reads the same bytes another way: print/u8 x, print/x/i16 %7.
[x] is masked off, | starts the tail, x*4 is four alike, x? is undefined, x! did not fit.
See also `help expressions`."""
_EXAMINE = """\
  x/8 p, x/4fw $a1, x/16xb &y[3], x/s $a0, x/i $pc
A count, a format as for print or s for a string, and a size: b, h, w or g for 1, 2, 4 or 8 bytes."""
_WHY = """\
  why y[3], why vx[0], why %7[2], why v8[1]
Given several elements, it follows the first that is undefined, or else the first.
Loops and wide reductions are folded. why/200 allows 200 lines and folds only what does not fit."""
_EXPRESSIONS = f"""\
  n, vx, self.tile      variables of the chosen frame; a dictionary's items too: tiling["rows"]
  x, ::x                an array or a buffer; with :: the whole of it, though a variable has its name
  %7                    the result of event 7
  vl, a0, v8, $vl       machine state and registers; with $ even if a variable has the name
  $event, $core, $block, $line, $cycle
  x[3], x[0:8], x[1, 2], *p, *p@8, p + 4, &x[3]; in compiled code an address is a pointer too: *$a0@8
  + - * / // % ** << >> & | ^ ~ == != < <= > >= and or not && || !     as in Python
  {", ".join(FUNCTIONS)}
  u32(vx), f16(tile)    the same bytes as another element type
A condition on lanes holds if it does in any active lane."""

COMMANDS = {
    "step": Command("[N]", ("s", "stepi", "si"), "Run one instruction, or N."),
    "back": Command("[N]", ("reverse-step", "rs", "reverse-stepi", "rsi"), "Undo one instruction, or N."),
    "next": Command("[N]", ("n",), "Run to the next line, over calls."),
    "nexti": Command("[N]", ("ni",), "Run one instruction, over calls."),
    "reverse-next": Command("[N]", ("rn",), "Go back to the start of the line before."),
    "finish": Command("", ("fin",), "Run until the chosen frame returns."),
    "reverse-finish": Command("", (), "Go back to where the chosen frame was called."),
    "continue": Command("[N]", ("c", "cont", "fg"), "Run to the next breakpoint, or the Nth."),
    "reverse-continue": Command("[N]", ("rc",), "Go back to the last breakpoint, or the Nth."),
    "advance": Command("WHERE", ("until", "u"), "Run to a line or an instruction.", _BREAK),
    "run": Command("", ("r",), "Go to the start, and continue."),
    "start": Command("", ("starti",), "Go to the start."),
    "goto": Command("N|start|end", ("g", "jump"), "Go to where event N is about to run."),
    "core": Command("[N|all]", ("thread",), "Keep steps and breakpoints to one core."),
    "break": Command("[WHERE] [if COND]", ("b", "br"), "Stop at a line, instruction, condition or finding.", _BREAK),
    "tbreak": Command("[WHERE] [if COND]", ("tb",), "The same, once.", _BREAK),
    "watch": Command("EXPR [if COND]", ("wa",), "Stop when memory, a register or a value changes.", _WATCH),
    "delete": Command("[N...]", ("d", "del"), "Remove these breakpoints, or all."),
    "clear": Command("[WHERE]", (), "Remove the breakpoints at a line or an instruction, or at this line."),
    "disable": Command("[N...]", ("dis",), "Switch these breakpoints off, or all."),
    "enable": Command("[N...]", ("en",), "Switch them on again."),
    "print": Command("[/FORMAT] EXPR", ("p", "inspect"), "Show a variable, lanes, memory or a register.", _PRINT),
    "x": Command("[/FORMAT] ADDRESS", (), "Show the memory at a pointer or an address.", _EXAMINE),
    "display": Command("[/FORMAT] EXPR", ("disp",), "Print it after every move."),
    "undisplay": Command("[N...]", (), "Stop printing these, or all."),
    "why": Command("[/LINES] EXPR", (), "Follow a lane or an element back to the inputs.", _WHY),
    "info": Command(
        "TOPIC",
        ("i",),
        "Show locals, state, breakpoints and more.",
        "\n".join(f"  {name:13}{text}" for name, text in TOPICS.items()),
    ),
    "list": Command("[[FILE:]LINE|FUNCTION]", ("l",), "Show the source."),
    "disassemble": Command("[N]", ("disas", "events"), "Show the instructions around here, or around event N."),
    "backtrace": Command("", ("bt", "where"), "Show the call stack."),
    "up": Command("[N]", (), "Choose the caller's frame."),
    "down": Command("[N]", (), "Choose the called frame."),
    "frame": Command("[N]", ("f",), "Choose frame N, or show where the run is."),
    "echo": Command("[TEXT]", (), "Print the text, to label a script's output."),
    "help": Command("[COMMAND]", ("h", "?"), "Explain a command, or `expressions`."),
    "quit": Command("", ("q", "exit"), "Leave."),
}
_REFUSED = {
    **dict.fromkeys(("set", "call", "return"), "a recorded run can be looked at but not changed"),
    **dict.fromkeys(("rwatch", "awatch"), "`watch` stops at writes, and `break vle* if ...` at loads"),
    "condition": "give it when setting the breakpoint, as in `break vfadd if vl < 8`",
    **dict.fromkeys(("whatis", "ptype"), "`print` gives the type after the value"),
    "printf": "`print` shows a value, and `echo` a text",
    "ignore": "`continue N` passes over N - 1 stops",
    "record": "the whole run has been recorded already, so `back` just works",
}
_NAMED = {other: name for name, command in COMMANDS.items() for other in (name, *command.other_names)}


def command_named(word: str) -> str:
    word = word.lower()
    if word in _REFUSED:
        raise ValueError(f"there is no `{word}`: {_REFUSED[word]}")
    return _NAMED.get(word) or completed(word, COMMANDS, "command")


def completed(word: str, names: Collection[str], noun: str) -> str:
    """As in gdb, any beginning of a name will do if no other shares it."""
    match [name for name in names if name.startswith(word)]:
        case [name]:
            return name
        case []:
            raise ValueError(f"there is no {noun} `{word}`{did_you_mean(word, names) or '; `help` lists them'}")
        case several:
            raise ValueError(f"`{word}` could be {' or '.join(several)}")


def help_on(word: str) -> list[Text]:
    word = word.lower()
    if not word:
        usages = {f"{name} {command.arguments}": command.summary for name, command in COMMANDS.items()}
        room = max(map(len, usages)) + 2
        return [line((usage.ljust(room), "bold"), summary) for usage, summary in usages.items()]
    if len(word) > len("ex") and "expressions".startswith(word) and word not in _NAMED:
        return paragraph(_EXPRESSIONS)
    name = command_named(word)
    arguments, other_names, summary, more = COMMANDS[name]
    also = f"  (also {', '.join(other_names)})" if other_names else ""
    return [line((f"{name} {arguments}".strip(), "bold"), also), *paragraph(f"{summary}\n{more}".rstrip())]
