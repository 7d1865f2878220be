"""Writes a result to its register group, and marks the lanes that this leaves agnostic (3.4.3)."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from ....emulator.findings import Related
from ....emulator.text import counted
from ....emulator.undefined import Origin
from ...rvv.flow import Planes
from ...rvv.shapes import reducing, write_back
from ...rvv.step import Step
from .decoded import Decoded
from .registers import DEFINED, Bits, Group, Marks

LENGTHS_REMEMBERED = 64


class _Split(NamedTuple):
    """For one vl: each register's bits before the tail, and the marks of an agnostic tail."""

    body: Bits
    tails: list[Marks]


class Destination:
    def __init__(self, decoded: Decoded, group: Group) -> None:
        self.group = group
        self._decoded = decoded
        self.keeps_tail, self.keeps_masked = decoded.keeps_tail, decoded.keeps_masked
        self._marks = group.file.marks
        self.numbers = slice(group.numbers.start, group.numbers.stop)
        self._site, self._in_assembly = decoded.site, decoded.in_assembly
        self._split = lru_cache(LENGTHS_REMEMBERED)(self._split_at)

    def write(self, step: Step, result: np.ndarray, planes: Planes) -> None:
        """`planes` has the undefined bits of the lanes that were written."""
        self._write_lanes(step, result)
        self._marks[self.numbers] = self.marks_after(step, result.shape[-1], planes)

    def writer(self, step: Step, length: int) -> Callable[[np.ndarray], None]:
        """For writing many unmasked results of this length. It leaves the marks alone."""
        group = self.group
        if not group.type.is_mask and (self.keeps_tail or length == step.vlmax):
            return partial(group.whole_lanes()[..., :length].__setitem__, ...)
        if step.state.core.launch.options.agnostic != "ones":
            return partial(self._write_lanes, step)
        lanes = step.state.agnostic_lanes(step.type)
        body = lanes[..., :length]

        def write(result: np.ndarray) -> None:
            body[...] = result
            group.write(lanes)

        return write

    def marks_after(self, step: Step, length: int, planes: Planes) -> list[Marks]:
        """What the registers' marks become when a result of this length is written."""
        group, active = self.group, step.active
        body, tails = self._split(step.vl, length if active is None else active.size)
        if active is None and not planes and not self.keeps_tail:
            return tails
        written = body if active is None else group.bits_of_lanes(active)
        masked_off = [bits ^ some for bits, some in zip(body, written, strict=True)]
        if not (planes or self.keeps_tail or self.keeps_masked):
            return [
                Marks(bits | tail.bits, ((self._masked_origin, bits), *tail.parts)) if bits else tail
                for bits, tail in zip(masked_off, tails, strict=True)
            ]
        arriving = [(origin, group.bits_of_plane(plane)) for origin, plane in planes.items()]
        if active is not None and not self.keeps_masked:
            arriving.append((self._masked_origin, masked_off))
        marks = list(tails)
        for index, old in enumerate(self._marks[self.numbers]):
            kept = (~body[index] if self.keeps_tail else 0) | (masked_off[index] if self.keeps_masked else 0)
            if arriving or old.bits & kept:
                parts = [(origin, bits[index]) for origin, bits in arriving]
                parts += [(origin, bits & kept) for origin, bits in old.parts]
                marks[index] = Marks.of([*parts, *tails[index].parts])
        return marks

    def _write_lanes(self, step: Step, result: np.ndarray) -> None:
        self.group.write(write_back(step, result, self.group.whole_lanes(), self.keeps_tail, self.keeps_masked))

    def _split_at(self, vl: int, first: int) -> _Split:
        body, every_bit = self.group.bits_below(first), (1 << self.group.file.vlen) - 1
        if self.keeps_tail or body[-1] == every_bit:
            return _Split(body, [DEFINED] * len(body))
        origin = self._tail_origin(vl, first)
        return _Split(body, [Marks.of([(origin, every_bit & ~bits)]) for bits in body])

    def _tail_origin(self, vl: int, first: int) -> Origin:
        name, vlmax, prototype = self._decoded.word.name, self.group.vlmax, self._decoded.prototype
        lanes = f"lane {first}" if first == vlmax - 1 else f"lanes {first}-{vlmax - 1}"
        help = "use these lanes with no larger a vl than made them"
        if first >= vlmax:
            what = f"{name} wrote {counted(vlmax, 'lane')}, which left the rest of {self._register} agnostic"
            help = "use only the part of the register that was written"
        elif prototype.instruction.shape is reducing:
            what, help = f"{name} wrote only lane 0, which left {lanes} agnostic", "use only lane 0 of a reduction"
        elif self._decoded.writes_one_lane:
            what = f"{name} wrote only lane 0, which left {lanes} agnostic"
            help = f"to set every lane, use {self._spelled(name.replace('.s.', '.v.'))}"
        else:
            cause = f"ran with vl = {vl} of {vlmax}" if first == vl else f"filled {counted(first, 'lane')}"
            what = f"{name} {cause}, which left {lanes} of {self._register} agnostic"
            if not self.group.type.is_mask:
                help = f"keep the tail {self._by_policy('tu')}, or {help}"
        return Origin("agnostic-tail", (Related.at(self._site, what),), help)

    @cached_property
    def _masked_origin(self) -> Origin:
        what = f"{self._decoded.word.name} left the masked-off lanes of {self._register} agnostic"
        help = f"keep them {self._by_policy('mu')}, or use the result under the same mask"
        return Origin("agnostic-mask", (Related.at(self._site, what),), help)

    @property
    def _register(self) -> str:
        return f"v{self.group.first}" if self._in_assembly else f"its result (v{self.group.first})"

    def _spelled(self, name: str) -> str:
        return name if self._in_assembly else f"__riscv_{name.replace('.', '_')}"

    def _by_policy(self, policy: str) -> str:
        if self._decoded.mixes_widths and self._in_assembly:
            return f"with `{policy}` and a destination that overlaps no source of another width"
        if self._in_assembly:
            return f"with `{policy}` in the vsetvli before it"
        if self._decoded.loses_policy(policy):
            return f"by passing a `vd` that is no part of a source (`{policy}` is void where widths overlap, 5.2)"
        suffixes = "_mu or _tumu" if policy == "mu" else "_tum or _tumu" if self._decoded.mask else "_tu"
        return f"with the intrinsic's {suffixes} form, passing the value to keep as `vd`"
