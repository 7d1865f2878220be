"""What the trace and the timing model are told about a vector instruction of compiled code."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ....emulator.events import Field, Operation
from ....emulator.timing.rvv.work import FIRST_V, VectorWork
from ...rvv.recording import demand_of
from .decoded import Decoded
from .steps import Report
from .words import Word

_demand_of = lru_cache(maxsize=1024)(demand_of)


def operation_of(word: Word, pipe: str, settings: Mapping[str, int | str], *varying: str) -> Operation:
    """Its details are those of `fixed_details`, and then the settings named in `varying`."""
    fields = [Field("pc", "bits"), Field("assembly", "setting")]
    fields += [Field(name.strip("()"), "scalar") for name in word.operands]
    return Operation(word.name, pipe, (*fields, *(Field(name, "setting") for name in varying)), settings)


def fixed_details(word: Word, pc: int) -> tuple[Any, ...]:
    return pc, str(word), *(text.strip("()") for text in word.operands.values())


class Recorder:
    def __init__(self, decoded: Decoded, pc: int) -> None:
        prototype, destination, vtype = decoded.prototype, decoded.destination, decoded.vtype
        settings: dict[str, int | str] = {}
        if vtype is not None and not decoded.on_whole_registers:
            settings = {"sew": vtype.sew, "lmul": int(vtype.lmul) if vtype.lmul >= 1 else str(vtype.lmul)}
            if destination is not None:
                settings["policy"] = ",".join(vtype.policies[: 1 + (decoded.mask is not None)])
        self._takes_vl = prototype.instruction.takes_vl
        pipe = "memory" if prototype.instruction.moves_memory else "vector"
        self._operation = operation_of(decoded.word, pipe, settings, *["vl"] * self._takes_vl)
        self._details = fixed_details(decoded.word, pc)
        self._demand = _demand_of(prototype)
        self._pc, self._is_access = pc, prototype.instruction.moves_memory

        groups = [each.group for each in decoded.inputs] + [decoded.mask]
        if decoded.keeps_tail or (decoded.keeps_masked and decoded.mask):
            groups.append(destination)
        scalars = [each.scalar.number for each in decoded.inputs if each.scalar and each.scalar.number]
        self._reads = (*scalars, *(FIRST_V + number for group in groups if group for number in group.numbers))
        if destination is not None:
            self._writes = tuple(FIRST_V + number for number in destination.numbers)
        else:
            self._writes = (decoded.scalar_destination,) if decoded.scalar_destination else ()

    def report(self, vl: int) -> Report:
        work = VectorWork(self._demand, vl, self._reads, self._writes)
        details = (*self._details, vl) if self._takes_vl else self._details
        return Report(self._operation, work, details, self._pc, self._is_access)
