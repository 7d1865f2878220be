"""Follows undefined bits through one executed instruction, and reports those that reach a result."""

import numpy as np

from ...emulator.findings import Related
from ...emulator.text import spans
from ...emulator.undefined import Origin
from .flow import Evaluate, Flow, Planes, add_plane, as_lanes, propagate, raw, whole_lanes
from .interleaving import interleaved_planes, note_sum
from .memory_marks import loaded_planes, mark_stored
from .partly_defined import PartlyDefined
from .prototypes import Prototype
from .step import Lanes, Step
from .undefined import Scattered, masked_origin, other_origin, scattered, tail_origin


class Tracker:
    """Made before the instruction runs, with the planes of its mask and of each operand."""

    def __init__(
        self, prototype: Prototype, step: Step, mask: Planes, operands: list[Lanes], sources: list[Planes]
    ) -> None:
        self._prototype = prototype
        self._step = step
        self._operands = operands
        self._sources = sources
        self._core = step.state.core
        self._site = self._core.site()
        self._vl, self._active = step.vl, step.active  # As asked for: running the instruction may change them.
        self._mask = {origin: bits[: step.vl] for origin, bits in mask.items() if bits[: step.vl].any()}

    def check_addresses(self) -> None:
        step = self._step
        for origin, bits in self._mask.items():
            lanes = spans("lane", np.flatnonzero(bits))
            origin.report(self._core, f"{step.name} accesses memory under a mask that is undefined in {lanes}")
        for (name, _), source in zip(self._prototype.operands, self._sources, strict=True):
            for origin, bits in source.items() if name != "vs3" else ():
                if (lanes := step.lane_numbers()[step.active_part(bits) != 0]).size:
                    origin.report(self._core, f"{step.name} takes an address from undefined {spans('lane', lanes)}")

    def after_store(self) -> None:
        mark_stored(self._step, self._sources[-1])

    def of_scalar(self, evaluate: Evaluate, result: Lanes) -> Planes:
        """The planes of a scalar result, as one lane."""
        lane = as_lanes(result)
        planes = propagate(Flow.BITS, evaluate, self._step, self._operands, self._sources, lane)
        if planes and self._prototype.base.is_mask:
            planes = self._of_count(planes, int(lane[0]))
        return planes | {origin: whole_lanes(np.ones(1, bool), lane) for origin in self._mask}

    def _of_count(self, planes: Planes, count: int) -> Planes:
        """A count or a position may be anything between the extremes, so all bits below one in doubt are in doubt."""
        doubts = {origin: (1 << int(bits[0]).bit_length()) - 1 for origin, bits in planes.items()}
        [mask], [source] = self._operands, self._sources
        surely_set = self._step.active_part(mask & ~np.logical_or.reduce(list(source.values())))
        # A loop that leaves early asks only whether vcpop gave 0. Bits can say that it did not only by one defined 1.
        is_positive = self._prototype.mnemonic == "vcpop" and surely_set.any()
        kept = count & -count if is_positive and count <= max(doubts.values()) else 0
        return {origin: np.array([bits & ~kept], np.uint64) for origin, bits in doubts.items() if bits & ~kept}

    def after_scalar(self, evaluate: Evaluate, result: Lanes) -> Lanes:
        """The scalar to hand to Python."""
        step = self._step
        planes = self.of_scalar(evaluate, result)
        if planes and step.type.kind in ("i", "u"):
            undefined, every_bit = int(np.bitwise_or.reduce(list(planes.values()))[0]), (1 << step.type.sew) - 1
            if undefined & every_bit != every_bit:
                bits = spans("bit", [bit for bit in range(step.type.sew) if undefined >> bit & 1])
                origin = next(iter(planes))._replace(help="clear those bits with & before using the number")
                finding = origin.finding(self._site, f"{step.name} gives a scalar that is undefined in {bits}")
                return PartlyDefined.of(result, undefined, step.state, finding)
        for origin in planes:
            origin.report(self._core, f"{step.name} gives a scalar that depends on undefined lanes")
        return result

    def after_vector(self, evaluate: Evaluate, result: np.ndarray, lanes: np.ndarray, old: Planes) -> Scattered | None:
        """`result` is what the shape gave, `lanes` the destination, and `old` the planes of `vd`."""
        step, policy, name = self._step, self._prototype.policy, self._prototype.name
        tail, masked = self._unwritten(result, lanes)
        planes = self.in_place(self.of_result(evaluate, result), result, lanes)
        for origin, bits in old.items() if policy.keeps_tail or policy.keeps_masked else ():
            kept = tail & policy.keeps_tail | masked & policy.keeps_masked
            add_plane(planes, origin, bits & whole_lanes(kept, lanes))
        if not policy.keeps_masked and masked.any():
            add_plane(planes, masked_origin(name, self._site), whole_lanes(masked, lanes))
        if not policy.keeps_tail and tail.any():
            origin = tail_origin(name, self._site, step.vl, int(tail.argmax()), tail.size)
            add_plane(planes, origin, whole_lanes(tail, lanes))
        return scattered(planes)

    def in_place(self, of_result: Planes, result: np.ndarray, lanes: np.ndarray) -> Planes:
        """The planes of those among the destination's `lanes` that were written, or may have been."""
        tail, masked = self._unwritten(result, lanes)
        planes: Planes = {}
        for origin, bits in self._in_doubt(lanes).items():
            add_plane(planes, origin, whole_lanes(bits, lanes))
        for origin, bits in of_result.items():
            placed = np.zeros_like(raw(lanes))
            placed[..., ~(tail | masked)] = bits
            add_plane(planes, origin, placed)
        return planes

    def _unwritten(self, result: np.ndarray, lanes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which lanes are tail, and which are masked off."""
        active = self._step.active
        tail = np.arange(lanes.shape[-1]) >= (result.shape[-1] if active is None else active.size)
        masked = np.zeros_like(tail)
        if active is not None:
            masked[: active.size] = ~active
        return tail, masked

    def _in_doubt(self, lanes: np.ndarray) -> Planes:
        """The lanes of which it is not certain whether they are written."""
        step, flow = self._step, self._prototype.instruction.flow
        doubts: Planes = {}
        number = np.arange(lanes.shape[-1])
        for origin, bits in self._mask.items():
            spread = np.logical_or.accumulate(bits) if flow in (Flow.RUNNING, Flow.FIRST) else bits
            doubts[origin] = number == 0 if flow is Flow.FOLDED else np.isin(number, np.flatnonzero(spread))
        for origin, bits in self._sources[-1].items() if flow is Flow.PACKED else ():
            if bits[: step.vl].any():
                doubts[origin] = (number >= np.count_nonzero(self._operands[-1][: bits.argmax()])) & (number < step.vl)
        if step.vl < self._vl:
            what = f"{step.name} stopped at lane {step.vl}, and may write anything from there to lane {self._vl - 1}"
            skipped = np.arange(self._vl) if self._active is None else np.flatnonzero(self._active)
            origin = other_origin(self._site, what, "use only as many lanes as `new_vl` says")
            doubts[origin] = np.isin(number, skipped[skipped >= step.vl])
        return doubts

    def of_result(self, evaluate: Evaluate, result: np.ndarray) -> Planes:
        """The planes of what the shape gave."""
        instruction = self._prototype.instruction
        if not result.size:
            return {}
        if instruction.moves_memory:
            return loaded_planes(self._step, result)
        if instruction.flow is Flow.FOLDED:
            return self._folded(result)
        if instruction.cost is None and self._prototype.base.is_mask:
            return self._mask_as_integers(result)
        step, operands, sources, stem = self._step, self._operands, self._sources, self._prototype.stem
        if stem == "vwaddu_vv":
            note_sum(step, operands, sources, result)
        elif stem == "vwmaccu_vx" and (planes := interleaved_planes(step, operands, sources)) is not None:
            return planes
        return propagate(instruction.flow, evaluate, step, operands, sources, result)

    def _folded(self, result: np.ndarray) -> Planes:
        of_vs2, of_vs1 = self._sources
        planes = {origin: self._spoiled(bits[:1], result) for origin, bits in of_vs1.items() if bits[0]}
        for origin, bits in of_vs2.items():
            lanes = np.flatnonzero((bits[: self._vl] != 0) & (True if self._active is None else self._active))
            if lanes.size:
                what = f"took in {spans('lane', lanes)}, with vl = {self._vl}"
                add_plane(planes, self._passed_through(origin, what), self._spoiled(bits[lanes], result))
        return planes

    def _spoiled(self, taken_in: np.ndarray, result: np.ndarray) -> np.ndarray:
        """The bits of a reduction that depend on these undefined bits of its lanes."""
        bits, mnemonic = np.bitwise_or.reduce(taken_in, keepdims=True), self._prototype.mnemonic
        if mnemonic in ("vredand", "vredor", "vredxor"):
            return bits
        return bits | -bits if mnemonic == "vredsum" else whole_lanes(np.ones(1, bool), result)

    def _passed_through(self, origin: Origin, what: str) -> Origin:
        """The first reduction is the one worth naming."""
        if len(origin.history) > 1:
            return origin
        return origin._replace(history=(*origin.history, Related.at(self._site, f"{self._step.name} {what}")))

    def _mask_as_integers(self, result: np.ndarray) -> Planes:
        [mask], [source] = self._operands, self._sources
        beyond = 8 * result.nbytes - mask.size
        what = f"{self._step.name} left the bits past the mask's {mask.size} undefined"
        bits_by_origin = {origin: np.pad(bits, (0, beyond)) for origin, bits in source.items()}
        origin = other_origin(self._site, what, "clear the other bits with vand before using them")
        bits_by_origin[origin] = np.pad(np.zeros_like(mask), (0, beyond), constant_values=True)
        dtype = raw(result).dtype
        return {origin: np.packbits(bits, bitorder="little").view(dtype) for origin, bits in bits_by_origin.items()}
