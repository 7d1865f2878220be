"""A, the atomic instructions. The `order` bits (acquire and release) change nothing on a single hart."""

from ..definition import Definition
from ..flow import bitwise, carried, chosen
from ..memory_forms import Atomic, LoadReserved, StoreConditional

# fmt: off
_UPDATES = [
    ("amoswap", "00001", "rs2", bitwise, "Swap with memory, atomically."),
    ("amoadd",  "00000", "old + rs2", carried, "Add to memory, atomically."),
    ("amoxor",  "00100", "old ^ rs2", bitwise, "Exclusive or into memory, atomically."),
    ("amoand",  "01100", "old & rs2", bitwise, "And into memory, atomically."),
    ("amoor",   "01000", "old | rs2", bitwise, "Or into memory, atomically."),
    ("amomin",  "10000", "min(signed(old), signed(rs2))", chosen, "Leave the lesser in memory, atomically."),
    ("amomax",  "10100", "max(signed(old), signed(rs2))", chosen, "Leave the greater in memory, atomically."),
    ("amominu", "11000", "min(old, rs2)", chosen, "Leave the lesser in memory, unsigned, atomically."),
    ("amomaxu", "11100", "max(old, rs2)", chosen, "Leave the greater in memory, unsigned, atomically."),
]
# fmt: on


def _of_width(letter: str, width: str, dtype: str) -> list[Definition]:
    rest = f"rs1 {width} rd 0101111"
    return [
        LoadReserved(f"lr.{letter}", f"00010 order 00000 {rest}", dtype, "Load, and reserve the address."),
        StoreConditional(f"sc.{letter}", f"00011 order rs2 {rest}", dtype, "Store if the address is still reserved."),
        *(
            Atomic(f"{name}.{letter}", f"{function} order rs2 {rest}", dtype, meaning, rule, summary)
            for name, function, meaning, rule, summary in _UPDATES
        ),
    ]


ROWS = _of_width("w", "010", "int32") + _of_width("d", "011", "int64")
