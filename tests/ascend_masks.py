"""Random ways of telling an AscendC call which lanes to work on, with the lanes that each should give."""

from typing import NamedTuple

import numpy as np
from lanescope.isa import ascendc as ac

STYLES = ("length", "bits", "register", "counter", "counter register")


class Masking(NamedTuple):
    """`active` lists (repeat, lane). Call `prepare` in the kernel, then pass `mask`, `repeats` and `keywords`."""

    style: str
    mask: object
    repeats: int
    active: list
    register: int

    @property
    def keywords(self):
        return {"isSetMask": False} if "register" in self.style else {}

    def prepare(self):
        if "counter" in self.style:
            ac.SetMaskCount()
        if "register" in self.style:
            ac.SetVectorMask(np.float16, self.register >> 64, self.register % 2**64)


def random_masking(rng, lanes, styles=STYLES, most_repeats=5):
    style, repeats = str(rng.choice(styles)), int(rng.integers(most_repeats + 1))
    if "counter" in style:
        register = int(rng.integers(most_repeats * lanes + 1))
        active = [divmod(element, lanes) for element in range(register)]
    else:
        length = int(rng.integers(lanes + 1))
        density = rng.choice([0.03, 0.5, 1.0])
        chosen = range(length) if style == "length" else [lane for lane in range(lanes) if rng.random() < density]
        register = sum(1 << lane for lane in chosen)
        active = [(repeat, lane) for repeat in range(repeats) for lane in chosen]
    mask = register.bit_count() if style == "length" else [register % 2**64, register >> 64]
    return Masking(style, ac.MASK_PLACEHOLDER if "register" in style else mask, repeats, active, register)


def lanes_left_in_register(spare):
    """How many int16 lanes the mask register enables now. `spare` is a tensor of 128 zeros."""
    ac.Duplicate(spare, 1, ac.MASK_PLACEHOLDER, 1, 1, 8, isSetMask=False)
    return int(np.asarray(spare).sum())


def same_bits(a, b):
    np.testing.assert_array_equal(a.view(f"u{a.itemsize}"), b.view(f"u{b.itemsize}"))
