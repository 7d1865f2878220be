"""Which bits of a vector value are undefined, and why."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...emulator.findings import Related
from ...emulator.sites import Site
from ...emulator.text import counted
from ...emulator.undefined import Origin
from .flow import Planes, add_plane, whole_lanes
from .prototypes import Prototype, prototypes_like
from .shapes import reducing


class Tail(NamedTuple):
    """Just the lanes from `first` on. This is what every short last strip leaves, so it is kept cheap."""

    first: int
    name: str
    vl: int
    site: Site

    def planes(self, lanes: np.ndarray) -> Planes:
        vlmax = lanes.shape[-1]
        origin = tail_origin(self.name, self.site, self.vl, self.first, vlmax)
        return {origin: whole_lanes(np.arange(vlmax) >= self.first, lanes)}


class MaskedOff(NamedTuple):
    """Just the lanes that one instruction did not write. Code that stays under the same `mask` never meets them."""

    mask: np.ndarray
    name: str
    vl: int
    site: Site
    keeps_tail: bool
    first: int = 0

    def planes(self, lanes: np.ndarray) -> Planes:
        planes: Planes = {}
        if not self.keeps_tail and self.vl < self.mask.size:
            planes |= Tail(self.vl, self.name, self.vl, self.site).planes(lanes)
        masked_off = ~self.mask & (np.arange(self.mask.size) < self.vl)
        add_plane(planes, masked_origin(self.name, self.site), whole_lanes(masked_off, lanes))
        return planes


class Scattered(NamedTuple):
    """Any bits at all. The lanes before `first` are wholly defined."""

    first: int
    by_origin: Planes

    def planes(self, lanes: np.ndarray) -> Planes:
        return self.by_origin


Undefined = Tail | MaskedOff | Scattered


def scattered(planes: Planes) -> Scattered | None:
    """Each bit is blamed on the first origin that has it, so that planes do not pile up in a loop."""
    kept: Planes = {}
    covered = None
    for origin, bits in planes.items():
        fresh = bits if covered is None else bits & ~covered
        if np.count_nonzero(fresh):
            kept[origin] = fresh
            covered = fresh if covered is None else covered | fresh
    return None if covered is None else Scattered(int(np.nonzero(covered)[-1].min()), kept)


@lru_cache(maxsize=1024)
def tail_origin(name: str, site: Site, vl: int, first: int, vlmax: int) -> Origin:
    prototype = prototypes_like(name)[name]
    lanes = f"lane {first}" if first == vlmax - 1 else f"lanes {first}-{vlmax - 1}"
    fewer = "use these lanes with no larger a vl than made them"
    if not prototype.instruction.takes_vl:
        what, help = f"{name} left {lanes} undefined", "give those lanes a value before they are used"
    elif prototype.form.name in ("s_x", "s_f") and vl:
        what = f"{name} wrote only lane 0, which left {lanes} agnostic"
        help = f"to set every lane, use {name.replace('_s_', '_v_')}"
    elif prototype.instruction.shape is reducing and vl:
        what, help = f"{name} wrote only lane 0, which left {lanes} agnostic", "use only lane 0 of a reduction"
    else:
        cause = f"ran with vl = {vl} of {vlmax}" if first == vl else f"filled {counted(first, 'lane')}"
        what = f"{name} {cause}, which left {lanes} agnostic"
        repaired = _with_policy(prototype, keeps_tail=True, keeps_masked=prototype.policy.keeps_masked)
        help = f"keep the tail with {repaired}, or {fewer}" if repaired else fewer
    return Origin("agnostic-tail", (Related.at(site, what),), help)


@lru_cache(maxsize=1024)
def masked_origin(name: str, site: Site) -> Origin:
    prototype = prototypes_like(name)[name]
    repaired = _with_policy(prototype, keeps_tail=prototype.policy.keeps_tail, keeps_masked=True)
    history = (Related.at(site, f"{name} left its masked-off lanes agnostic"),)
    return Origin("agnostic-mask", history, f"keep them with {repaired}, or use the result under the same mask")


def other_origin(site: Site, what: str, help: str) -> Origin:
    return Origin("agnostic-tail", (Related.at(site, what),), help)


def _with_policy(prototype: Prototype, keeps_tail: bool, keeps_masked: bool) -> str:
    """The same intrinsic under another policy, if it has that one."""
    for policy in prototype.instruction.policies:
        if policy[1:] == (prototype.policy.masked, keeps_tail, keeps_masked):
            name = prototype.name.removesuffix(prototype.policy.suffix) + policy.suffix
            has_vd = "vd" in dict(prototype.parameters)
            return name if has_vd else f"{name}, passing the value to keep as `vd`"
    return ""
