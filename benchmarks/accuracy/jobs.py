"""Each benchmark's arrays, placed as they were when it was measured."""

from functools import cache

import numpy as np

TABLE = np.arange(16, dtype=np.uint8)[::-1] * np.uint8(17)
FILL = 0x5A
TEXT_PERIOD = 1024
# Some chips' runs had only malloc's alignment.
MALLOC_OFFSET = {"xuantie-c908": 16, "sifive-x280": 16}
# Stand-ins for the benchmark's random offsets of input and output. As with most of those, none is aligned.
SCATTERED = [(37, 203), (150, 85), (235, 138)]


@cache
def _memory(which):
    """Untouched pages of zeros cost nothing, and only mergelines' time depends on its data."""
    return np.zeros(2**27 + 4096, np.uint8)


@cache
def _text(case):
    """As many pairs as random text has on average, if the case's share of its characters is backslash or newline."""
    pairs = round(TEXT_PERIOD / int(case.removeprefix("2/")) ** 2)
    text = np.full(TEXT_PERIOD, ord("a"), np.uint8)
    starts = 3 * np.random.default_rng(0).choice(TEXT_PERIOD // 3, pairs, replace=False)
    text[starts], text[starts + 1] = b"\\\n"
    return text


def offsets(chip, benchmark, case):
    """The placings of input and output whose times are averaged, in bytes from the start of a page."""
    base = MALLOC_OFFSET.get(chip, 0)
    placings = []
    for source, target in [(0, 0)] if case == "aligned" or benchmark == "LUT4" else SCATTERED:
        if benchmark == "memcpy":
            source += target + 9
        elif benchmark == "ascii_to_utf16":
            target &= ~1
            source += target + 102
        placings.append((base + source, base + target))
    return placings


def arguments(benchmark, case, size, length, placing):
    """Those of a loop that works on the first `length` of `size` bytes."""
    source, target = placing
    if benchmark == "mergelines":
        _memory("input")[source : source + length] = np.resize(_text(case), length)
    written = {"memcpy": size, "memset": size, "ascii_to_utf16": 2 * size}.get(benchmark)
    return (
        length,
        None if benchmark == "memset" else _memory("input")[source : source + size],
        written and _memory("output")[target : target + written],
        TABLE if benchmark == "LUT4" else FILL,
    )
