"""One call of one intrinsic, on a machine and with a vl, mask and policy that are drawn at random."""

from copy import deepcopy
from fractions import Fraction
from random import Random
from typing import NamedTuple

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv

from . import samples
from .alu import VXRM
from .elements import BIT, Element
from .fpu import FRM

EVERY_POLICY = ("", "_m", "_tu", "_tum", "_mu", "_tumu")
MASK_RESULT = ("", "_m", "_mu")
UNMASKED = ("", "_tu")
NO_POLICY = ("",)

RATIOS = (1, 2, 4, 8, 16, 32, 64)  # SEW / LMUL, which the operands of one instruction share.
ANYTHING = None  # A lane that the specification leaves open.


def lmul_name(element, ratio):
    lmul = Fraction(element.width, ratio)
    return f"m{lmul}" if lmul >= 1 else f"mf{1 / lmul}"


def type_name(element, ratio):
    return f"b{ratio}" if element is BIT else f"{element}{lmul_name(element, ratio)}"


class Vector(NamedTuple):
    element: Element
    ratio: int
    lanes: list

    def __str__(self):
        return type_name(self.element, self.ratio)


class Tuple(list):
    """Vectors of one type."""

    def __str__(self):
        return f"{self[0]}x{len(self)}"


class Pointer(NamedTuple):
    array: np.ndarray
    index: int = 0


def trials(name, policies, count=18):
    """Seeded by `name`. The policies take turns, so that each is tried."""
    for number in range(count * samples.EFFORT):
        yield Trial(Random(f"{name} {number}"), policies[number % len(policies)])


class Trial:
    def __init__(self, rng, policy):
        self.rng, self.policy = rng, policy
        self.masked = "m" in policy
        self.keeps_tail, self.keeps_inactive = policy.startswith("_tu"), policy.endswith("mu")
        self.vlen = 64 << rng.randrange(7)
        self.vl_rule = rng.choice(("max", "balanced"))
        self.agnostic = rng.choice(("ones", "ones", "random", "undisturbed"))
        self.record = rng.choice(("none", "events", "values"))
        self.is_rehearsed = rng.random() < 0.7  # Only a second call of an intrinsic can take its short path.
        self.rounding_suffix, self.rounding_arguments = "", []

    def configure(self, *elements, fields=1):
        """Draw an LMUL at which all these elements fit in eight registers, then vl and the mask."""
        rng, widest = self.rng, max(element.width for element in elements)
        self.ratio = rng.choice([ratio for ratio in RATIOS if widest * fields <= 8 * ratio])
        self.vlmax = vlmax = self.vlen // self.ratio
        # Short vectors are common, because in a long one some lane raises every flag.
        usual = rng.choice((1, rng.randint(1, 4), rng.randint(1, vlmax), rng.randint(1, vlmax), vlmax))
        self.avl = usual if rng.random() < 0.8 else rng.choice((0, 0, rng.randint(vlmax, 2 * vlmax), 2**64 - 1))
        halved = self.vl_rule == "balanced" and vlmax < self.avl < 2 * vlmax
        self.vl = (self.avl + 1) // 2 if halved else min(self.avl, vlmax)
        self.mask = self.vector(BIT)
        self.active = [i for i in range(self.vl) if not self.masked or self.mask.lanes[i]]

    def draw_rounding(self, register):
        """The mode for "vxrm", which is always an argument, or for "frm", which is one only with `_rm`."""
        if register == "vxrm":
            self.rounding_arguments = [self.rng.choice(VXRM)]
        elif register == "frm" and self.rng.random() < 0.7:
            self.rounding_suffix, self.rounding_arguments = "_rm", [self.rng.choice(FRM)]
        return self.rounding_arguments

    def vector(self, element, ratio=None):
        ratio = ratio or self.ratio
        return Vector(element, ratio, samples.lanes(self.rng, element, self.vlen // ratio))

    def scalar_argument(self, element, value):
        """Floats go as NumPy scalars. Integers sometimes get high bits, which C would drop."""
        if element.is_float:
            return element.array([value])[0]
        spare = 64 - element.width
        return value + (self.rng.randrange(1 << spare) << element.width) * (self.rng.random() < 0.2)

    def expected(self, vd, written, length=None):
        """The destination's bits, given the lanes that were written and where the tail starts."""
        element, length = vd.element, self.vl if length is None else length
        agnostic = element.ones if self.agnostic == "ones" else ANYTHING

        def lane(i):
            if i in written:
                return ANYTHING if written[i] is ANYTHING else element.bits(written[i])
            kept = self.keeps_inactive if i < length else self.keeps_tail
            return element.bits(vd.lanes[i]) if kept else agnostic

        return [lane(i) for i in range(len(vd.lanes))]

    def call(self, stem, *operands, vd=None, reads_vd=False):
        """Call an intrinsic, with the suffixes and arguments that rounding, policy and vl add to it."""
        mask = [self.mask] * self.masked
        destination = [vd] * (reads_vd or self.keeps_tail or self.keeps_inactive)
        name = stem + self.rounding_suffix + self.policy
        return self.call_plain(name, *mask, *destination, *operands, *self.rounding_arguments, self.avl)

    def call_plain(self, name, *arguments):
        outcome = Outcome(f"{name} at VLEN {self.vlen}, vl_rule {self.vl_rule}", arguments)

        def call_on(memories):
            return getattr(rvv, name)(*(_build(*pair) for pair in zip(arguments, memories, strict=True)))

        def kernel(*memories):
            if self.is_rehearsed:
                call_on(memories[len(arguments) :])
                rvv.csrw("fflags", 0)
                rvv.csrw("vxsat", 0)
            result = call_on(memories[: len(arguments)])
            outcome.result = result if result is None or isinstance(result, int | np.generic) else np.array(result)
            outcome.flags = {csr: rvv.csrr(csr) for csr in ("fflags", "vxsat")}

        machine = Machine("rvv", vlen=self.vlen, vl_rule=self.vl_rule, agnostic=self.agnostic, record=self.record)
        memories = list(map(_in_memory, arguments))
        machine.run(kernel, *memories, *deepcopy(memories))
        return outcome


class Outcome:
    def __init__(self, call, arguments):
        self.call, self.arguments = call, arguments
        self.result = self.flags = None

    def require(self, holds, fault):
        assert holds, "\n".join([f"{self.call}: {fault}", *(repr(argument)[:600] for argument in self.arguments)])

    def check(self, element, wanted, **flags):
        """`wanted` holds bit patterns, one field after another for a tuple. Flags that are not named must be clear."""
        got = [element.bits(value) for value in element.values(self.result)]
        self.require(len(got) == len(wanted), f"{len(got)} lanes, not {len(wanted)}")
        for i, (lane, bits) in enumerate(zip(got, wanted, strict=True)):
            if bits is not ANYTHING and lane != bits:
                self.require(False, f"lane {i} is {lane:#x}, not {bits:#x}")
        self.require(self.flags == {"fflags": 0, "vxsat": 0} | flags, f"flags are {self.flags}, not {flags}")


def _in_memory(argument):
    match argument:
        case Vector(element, _, lanes) if element is BIT:
            return np.packbits(lanes, bitorder="little")
        case Vector(element, _, lanes):
            return element.array(lanes)
        case Tuple():
            return np.concatenate([_in_memory(field) for field in argument])
        case Pointer(array, _):
            return array
    return None


def _build(argument, memory):
    match argument:
        case Vector(element, _, lanes):
            load = "vlm" if element is BIT else f"vle{element.width}"
            return getattr(rvv, f"{load}_v_{argument}")(memory, len(lanes))
        case Tuple():
            fields = [_build(field, memory + i * len(field.lanes)) for i, field in enumerate(argument)]
            return getattr(rvv, f"vcreate_v_{argument}")(*fields)
        case Pointer(_, index):
            return memory + index
    return argument
