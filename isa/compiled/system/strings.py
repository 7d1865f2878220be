"""Stand-ins for those of glibc's string functions that look past a string's end, and so would draw false alarms."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..scalar.registers import A0

if TYPE_CHECKING:
    from ..hart import Hart

ONLY_IN_GLIBC = "__libc_setup_tls"


def _read_until(hart: "Hart", what: str, argument: int, stops: bytes) -> bytes:
    """The string in an argument, through the first byte that the pattern `stops` matches."""
    address = hart.use(A0 + argument, f"are an argument of {what}")
    buffer, offset = hart.memory.locate(address, 1, what)
    found = re.compile(stops).search(buffer.bytes.data, max(offset, 0))
    end = found.end() if found else buffer.bytes.size + 1  # The read then reports the overrun.
    return hart.memory.read(address, max(end - offset, 1), what)


def _find(hart: "Hart", what: str) -> int:
    wanted = hart.use(A0 + 1, f"are an argument of {what}", 0xFF) & 0xFF
    text = _read_until(hart, what, 0, b"[\\x00\\x%02x]" % wanted)
    return hart.x[A0] + len(text) - 1 if text[-1] == wanted or what == "strchrnul" else 0


def _span(hart: "Hart", what: str) -> int:
    listed = re.escape(_read_until(hart, what, 1, b"\0")[:-1])
    stops = b"[\0%b]" % listed if what == "strcspn" else b"[^%b]" % listed if listed else b"(?s)."
    return len(_read_until(hart, what, 0, stops)) - 1


def _hook(function: Callable[["Hart", str], int], name: str) -> Callable[["Hart"], None]:
    return lambda hart: hart.write(A0, function(hart, name))


HOOKS = {
    name: _hook(function, name)
    for name, function in {"strchr": _find, "strchrnul": _find, "strspn": _span, "strcspn": _span}.items()
}
