"""Turns `kernel<<<blocks, size, stream>>>(arguments)` into C++, leaving every line where it was."""

import re
from collections.abc import Iterator

# Comments, strings and numbers are matched so that no bracket is seen inside them.
_TOKEN = re.compile(
    r"""
      //(?:\\\r?\n|[^\r\n])*
    | /\*.*?(?:\*/|\Z)
    | (?:u8|[uUL])?R"(?P<mark>[^\s()\\]{0,16})\(.*?(?:\)(?P=mark)"|\Z)
    | "(?:\\\r?\n|\\.|[^"\\\r\n])*"?
    | '(?:\\.|[^'\\\r\n])*'?
    | \.?\d(?:[eEpP][+-]|'\w|[\w.])*
    | \w+ | :: | -> | \#\# | <<< | <<=? | <= | >= | >>>(?!>) | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_UNSEEN = ("//", "/*", "\\")
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ANGLES = {"<": 1, ">": -1, ">>>": -3}
_JOINERS = ("::", ".", "->", "##")
_KEYWORDS = ("if", "for", "while", "switch", "constexpr", "else", "do", "return", "operator", "define")
_MOST_TOKENS = 4096  # In a kernel's name, between <<< and >>>, or in the arguments.

Token = re.Match[str]
Edit = tuple[int, int, str]


def rewrite_launches(text: str) -> str:
    """`k<<<a>>>(b)` becomes `(::lanescope::Launch(a), k(b))`. What is no whole launch is left to the compiler."""
    tokens = [token for token in _TOKEN.finditer(text) if not token[0].startswith(_UNSEEN)]
    pieces, done = [], 0
    for start, end, replacement in sorted(_edits(tokens)):
        pieces += [text[done:start], replacement]
        done = end
    return "".join([*pieces, text[done:]])


def _edits(tokens: list[Token]) -> Iterator[Edit]:
    words = [token[0] for token in tokens]
    for opening in (index for index, word in enumerate(words) if word == "<<<"):
        first, closing = _start_of_name(tokens, words, opening), _end_of_configuration(words, opening)
        if first == opening or closing is None or words[closing + 1 : closing + 2] != ["("]:
            continue
        if (last := _partner(words, closing + 1)) is None:
            continue
        name = tokens[first:opening]
        yield from ((*token.span(), "") for token in name)
        yield *tokens[opening].span(), "(::lanescope::Launch("
        yield *tokens[closing].span(), f"), {_on_one_line(name)}"
        yield *tokens[last].span(), "))"


def _on_one_line(name: list[Token]) -> str:
    gaps = (before.end() < token.start() for before, token in zip([name[0], *name], name, strict=False))
    return "".join(" " * has_gap + token[0] for has_gap, token in zip(gaps, name, strict=True))


def _partner(words: list[str], index: int) -> int | None:
    """The bracket that matches the one at `index`, on whichever side that lies."""
    step, depth = _DEPTH[words[index]], 0
    for at in range(index, len(words) if step > 0 else -1, step)[:_MOST_TOKENS]:
        depth += _DEPTH.get(words[at], 0)
        if not depth:
            return at
    return None


def _end_of_configuration(words: list[str], opening: int) -> int | None:
    """A `>>>` that closes templates, as in `size<a<b<int>>>()`, is told by the `<` that are still open before it."""
    depth, angles, found = 0, 0, None
    for at in range(opening + 1, len(words))[:_MOST_TOKENS]:
        depth += _DEPTH.get(words[at], 0)
        if depth < 0 or words[at] == "<<<" or (not depth and words[at] == ";"):
            break
        if not depth and words[at] == ">>>":
            found = at
            if angles < 3:
                break
        angles += 0 if depth else _ANGLES.get(words[at], 0)
    return found


def _start_of_name(tokens: list[Token], words: list[str], end: int) -> int:
    """Of the expression before `end`, such as `ops::add<half, 8>`, `table[i]` or `NAME(x)`. `end` if there is none."""
    start = end
    while start and end - start < _MOST_TOKENS:
        word = words[start - 1]
        if word in (">", ">>>", "]", ")"):
            before = _partner(words, start - 1) if word in _DEPTH else _start_of_template_arguments(words, start - 1)
            if not before:
                return end
            start = before
            if word == ")" and not _is_name(words, start - 1):
                break
        elif _is_name(words, start - 1):
            start -= 1 + (words[start - 2] == "template")
            if words[start - 1] not in _JOINERS:
                break
            start -= 1
            if words[start] == "::" and not (words[start - 1] in (">", ">>>") or _is_name(words, start - 1)):
                break
            if words[start] == "::" and tokens[start - 1].end() < tokens[start].start() and _starts_line(tokens[start]):
                break  # The line before may be a directive, such as #endif.
        else:
            break
    return start


def _starts_line(token: Token) -> bool:
    return token.string[token.string.rfind("\n", 0, token.start()) + 1 : token.start()].strip() == ""


def _is_name(words: list[str], index: int) -> bool:
    return words[index].isidentifier() and words[index] not in _KEYWORDS and words[index - 1] != "define"


def _start_of_template_arguments(words: list[str], last: int) -> int | None:
    depth = angles = 0
    for at in range(last, -1, -1)[:_MOST_TOKENS]:
        depth += _DEPTH.get(words[at], 0)
        if depth > 0 or (not depth and words[at] == ";"):
            break
        angles += 0 if depth else _ANGLES.get(words[at], 0)
        if not angles:
            return at
    return None
