"""What `record="values"` keeps of an intrinsic: its lanes, the memory that it touched, and the CSRs."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np

from ...emulator.events import UNDEFINED, Lanes
from ...emulator.journal import Journal
from ...emulator.pointers import Pointer, resolve
from .csrs import read_csr
from .lane_sources import LaneSources, lanes_in_memory
from .prototypes import Prototype
from .state import VILL, VectorState
from .step import Step
from .types import ScalarType

MEMORY = "memory"
_CSRS = ("frm", "fflags", "vxrm", "vxsat")


def note_state(journal: Journal, state: VectorState, already: bool = False) -> None:
    """Show vl, the fields of vtype and the other CSRs as they are now. `already` is as for `Journal.set`."""
    csrs = {name: read_csr(state, name) for name in _CSRS}
    journal.update({"vl": state.vl, **_vtype_fields(state.vtype, state.vlen), **csrs}, already)


@cache
def _vtype_fields(vtype: int, vlen: int) -> dict[str, int | str | None]:
    if vtype & VILL:
        return {"vlmax": None, "sew": None, "lmul": None, "policy": None, "vill": 1}
    sew, power = 8 << (vtype >> 3 & 7), (vtype + 4) % 8 - 4
    policy = f"{'ta' if vtype & 0x40 else 'tu'},{'ma' if vtype & 0x80 else 'mu'}"
    lmul = 1 << power if power >= 0 else f"1/{1 << -power}"
    return {"vlmax": int(vlen * 2.0**power) // sew, "sew": sew, "lmul": lmul, "policy": policy, "vill": None}


def note_memory(journal: Journal, step: Step, writing: bool) -> None:
    """What a load or store has just touched. Memory must have its marks by now."""
    if (touched := step.touched) is None:
        return
    core, area = step.state.core, journal.area(*touched)
    dtype = "bit" if step.type.is_mask else step.dtype
    if not writing:
        journal.read(MEMORY, area, dtype, lanes_in_memory(step))
        return
    undefined = None
    if core.launch.marks.concern(touched.buffer):
        marked = core.launch.marks.read(touched.buffer, touched.bytes(), core)
        undefined = np.logical_or.reduce(list(marked.values())) if marked else None
    journal.wrote(MEMORY, area, dtype, undefined, lanes=lanes_in_memory(step))


class Scribe:
    """Writes the journal's entries for one intrinsic."""

    def __init__(self, prototype: Prototype) -> None:
        self._prototype = prototype
        self._sources = LaneSources(prototype)
        parameters = prototype.parameters
        self._scalars = [(index, name) for index, (name, kind) in enumerate(parameters) if isinstance(kind, ScalarType)]

    def before(self, journal: Journal, state: VectorState, args: tuple[Any, ...], values: list[Any]) -> None:
        note_state(journal, state, already=True)  # `csrw` is no event.
        if journal.on_close is None:
            journal.on_close = np.errstate(all="ignore")(lambda: note_state(journal, state, already=True))
        for index, name in self._scalars:
            journal.took(name, args[index])
        if self._prototype.instruction.moves_memory:
            for value in values:
                if isinstance(value, Pointer):
                    journal.space_of(resolve(value)[0])
            journal.look_around()

    def running(self, journal: Journal) -> AbstractContextManager[None]:
        return journal.storing_as("new_vl") if "new_vl" in self._prototype.form.operands else nullcontext()

    def after(self, journal: Journal, step: Step, operands: list[Any], active: np.ndarray | None, result: Any) -> None:
        note_state(journal, step.state)
        self._sources.note(journal, step, operands, active, result)
        note_memory(journal, step, writing=self._prototype.result is None)

    def scalar_lanes(self, journal: Journal, result: Any, is_undefined: bool) -> Lanes | None:
        """A scalar result as one lane. That of `vsetvl` is state, not data."""
        c_type = self._prototype.result
        if self._prototype.instruction.cost == "configure" or not isinstance(c_type, ScalarType):
            return None
        journal.gave(result)
        return Lanes.of(np.array([result], c_type.dtype), "", UNDEFINED * is_undefined)
