"""The formats of `print/x` and its like. A letter shows an element's bits another way and converts nothing."""

from typing import NamedTuple

import numpy as np

from ...emulator.dtypes import dtype_named

LETTERS = {
    "x": "hexadecimal",
    "d": "signed",
    "u": "unsigned",
    "f": "floating point",
    "t": "binary",
    "o": "octal",
    "c": "characters",
}
_SHORT_TYPES = {
    f"{short}{bits}": f"{kind}{bits}" for short, kind in (("i", "int"), ("u", "uint")) for bits in (8, 16, 32, 64)
}
_SHORT_TYPES |= {"f16": "float16", "f32": "float32", "f64": "float64", "bf16": "bfloat16"}
ELEMENT_TYPES = _SHORT_TYPES | {name: name for name in _SHORT_TYPES.values()} | {"half": "float16"}


class Format(NamedTuple):
    letter: str = ""
    dtype: np.dtype | None = None

    @classmethod
    def parse(cls, text: str) -> "Format":
        """What follows the slash: `x`, `u8`, or both as `x/u8`."""
        letter, dtype = "", None
        for part in filter(None, text.lower().split("/")):
            if part in ELEMENT_TYPES:
                dtype = element_type(part)
            elif part in LETTERS:
                letter = part
            else:
                known = f"{', '.join(LETTERS)}, or an element type such as u8, i32 or f16"
                raise ValueError(f"there is no format /{part}; there are {known}")
        return cls(letter, dtype)


def element_type(name: str) -> np.dtype:
    return dtype_named(ELEMENT_TYPES[name])


def format_values(values: np.ndarray, letter: str = "") -> list[str]:
    """Each element as text. There is no float of one byte, so `f` leaves such elements as they are."""
    values = np.ascontiguousarray(values).reshape(-1)
    size = values.itemsize
    if values.dtype == np.bool_:
        return [str(int(value)) for value in values]
    is_float = "float" in values.dtype.name
    if not letter or values.dtype.names or values.dtype.hasobject or size not in (1, 2, 4, 8):
        return [str(value) for value in values]
    if letter == "f":
        return [str(value) for value in (values if is_float or size == 1 else values.view(f"f{size}"))]
    numbers = values.view(f"i{size}" if letter == "d" else f"u{size}").tolist()
    if letter == "c":
        return [ascii(chr(number & 0xFF)) for number in numbers]
    pattern = {"x": f"#0{2 + 2 * size}x", "t": f"0{8 * size}b", "o": "#o"}.get(letter, "d")
    return [format(number, pattern) for number in numbers]
