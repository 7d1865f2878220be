"""Each benchmark's arrays, placed as they were when it was measured."""

from functools import cache

import numpy as np

TABLE = np.arange(16, dtype=np.uint8)[::-1] * np.uint8(17)
FILL = 0x5A
# Some chips' runs had only malloc's alignment.
MALLOC_OFFSET = {"xuantie-c908": 16, "sifive-x280": 16}
# Stand-ins for the benchmark's random offsets of input and output. As with most of those, none is aligned.
SCATTERED = [(37, 203), (150, 85), (235, 138)]


@cache
def _memory(which):
    """Untouched pages of zeros cost nothing, and no loop's time depends on its data."""
    return np.zeros(2**27 + 4096, np.uint8)


def offsets(chip, benchmark, case):
    """The placings of input and output whose times are averaged, in bytes from the start of a page."""
    base = MALLOC_OFFSET.get(chip, 0)
    placings = []
    for source, target in SCATTERED if case == "base" and benchmark != "LUT4" else [(0, 0)]:
        if benchmark == "memcpy":
            source += target + 9
        elif benchmark == "ascii_to_utf16":
            target &= ~1
            source += target + 102
        placings.append((base + source, base + target))
    return placings


def arguments(benchmark, size, placing=(0, 0)):
    """The input, the output, and the fill byte or table."""
    source, target = placing
    written = {"memcpy": size, "memset": size, "ascii_to_utf16": 2 * size}.get(benchmark)
    return (
        None if benchmark == "memset" else _memory("input")[source : source + size],
        written and _memory("output")[target : target + written],
        TABLE if benchmark == "LUT4" else FILL,
    )
