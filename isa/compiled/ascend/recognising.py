"""Tells AscendC from other C++ by reading it and the headers that it includes. That needs no compiler."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..suffixes import ASCEND_SUFFIXES, language_of
from ..toolchain.compiling import header_folders

INCLUDE_FOLDER = Path(__file__).with_name("include")
_COMMENT_OR_TEXT = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')""", re.DOTALL)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)', re.MULTILINE)
_QUALIFIER = re.compile(r"\b__(aicore|gm|vector)__\b|\bGM_ADDR\b")
_VENDOR_HEADER = re.compile(r"(^|/)(kernel_operator\w*|kernel_basic_intf|acl/acl\w*)\.h$")
_MOST_BYTES = 16 << 20


def read_source(path: str) -> str:
    """Bytes that are not UTF-8 survive being written back with "surrogateescape"."""
    if os.path.getsize(path) > _MOST_BYTES:
        raise ValueError(f"{path} is too large: a source may have {_MOST_BYTES} bytes")
    return Path(path).read_text("utf-8-sig", "surrogateescape")


def without_comments(text: str) -> str:
    return _COMMENT_OR_TEXT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)


def included_names(text: str) -> list[str]:
    return _INCLUDE.findall(without_comments(text))


def user_files(sources: Iterable[str], flags: Sequence[str]) -> dict[str, str]:
    """The text of each C++ source, and of each header of the user's that it may include."""
    texts, folders = dict[str, str](), header_folders(flags)
    waiting = [each for each in sources if language_of(each) == "c++" or each.lower().endswith(".h")]
    seen = set(map(os.path.realpath, waiting))
    while waiting:
        path = waiting.pop()
        texts[path] = read_source(path)
        for name in included_names(texts[path]):
            places = (os.path.join(folder, name) for folder in (os.path.dirname(path), *folders))
            if (found := next(filter(os.path.isfile, places), None)) and os.path.realpath(found) not in seen:
                seen.add(os.path.realpath(found))
                waiting.append(found)
    return texts


def is_ascendc(sources: Sequence[str], flags: Sequence[str]) -> bool:
    if any(Path(each).suffix.lower() in ASCEND_SUFFIXES for each in sources):
        return True
    texts = map(without_comments, user_files(sources, flags).values())
    return any(_QUALIFIER.search(text) or any(map(_VENDOR_HEADER.search, _INCLUDE.findall(text))) for text in texts)
