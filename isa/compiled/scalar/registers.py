"""The scalar registers, numbered x 0-31 and f 32-63."""

from ....emulator.timing.rvv.work import FIRST_F

RA, SP, GP, TP, A0, A7 = 1, 2, 3, 4, 10, 17
FA0 = FIRST_F + 10


def _numbered(prefix: str, first: int, last: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(first, last + 1)]


NAMES = (
    *("zero", "ra", "sp", "gp", "tp"),
    *_numbered("t", 0, 2),
    *_numbered("s", 0, 1),
    *_numbered("a", 0, 7),
    *_numbered("s", 2, 11),
    *_numbered("t", 3, 6),
    *_numbered("ft", 0, 7),
    *_numbered("fs", 0, 1),
    *_numbered("fa", 0, 7),
    *_numbered("fs", 2, 11),
    *_numbered("ft", 8, 11),
)

CSR_NAMES = {
    0x001: "fflags",
    0x002: "frm",
    0x003: "fcsr",
    0xC00: "cycle",
    0xC01: "time",
    0xC02: "instret",
}
