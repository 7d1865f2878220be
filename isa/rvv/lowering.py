"""What the cycle model needs to know of an intrinsic, to work out the code that a compiler would make of it."""

from functools import cache

from ...emulator.memory import AddressSpace
from ...emulator.timing.rvv.allocation import Group, Operands
from ...emulator.timing.rvv.compilation import Call
from ...emulator.timing.rvv.work import Demand
from .prototypes import Prototype, rows_of
from .recording import demand_of
from .step import Touched
from .table import APART
from .types import VectorType, vector_type

_JOINING = ("vset", "vcreate", "vundefined")


def call_of(prototype: Prototype) -> Call:
    instruction, base = prototype.instruction, prototype.base
    if instruction.cost is None:
        return Call(None, _operands(prototype), 0, 0, "compute")
    if instruction.moves_memory:
        role = "memory"
    elif instruction.cost == "configure":
        role = "configure"
    else:
        role = "compute" if isinstance(prototype.result, VectorType) else "to_scalar"
    # A mask instruction runs under any SEW, and an access that is not indexed names its own.
    any_sew = base.is_mask or (role == "memory" and "ei" not in prototype.mnemonic)
    ratio = base.ratio if instruction.takes_vl or role == "configure" else 0
    return Call(demand_of(prototype), _operands(prototype), 0 if any_sew else base.sew, ratio, role)


def span_of(touched: Touched, addresses: AddressSpace) -> tuple[int, int] | None:
    """The lowest address touched, and one past the highest."""
    buffer, starts, size = touched
    base = addresses.of(buffer)
    if isinstance(starts, int):
        return (base + starts, base + starts + size) if size else None
    each = starts.tolist()
    return (base + min(each), base + max(each) + size) if each else None


def _operands(prototype: Prototype) -> Operands:
    sources = {name: each for name, each in prototype.parameters if isinstance(each, VectorType)}
    groups = tuple(_group(_registers(each)) for each in sources.values())
    result = prototype.result
    if not isinstance(result, VectorType):
        return Operands(groups, None)
    if prototype.instruction.cost is None:
        size = _registers(result) if sources else 0
        return Operands(groups, _group(size), is_view=prototype.mnemonic not in _JOINING)
    if "vd" in sources:
        return Operands(groups, _group(_registers(result)), tied=list(sources).index("vd"))
    return Operands(groups, _group(_registers(result)), apart=prototype.mnemonic in APART)


def _registers(of: VectorType) -> int:
    return max(1, int(of.lmul)) * of.fields


@cache
def _group(size: int) -> Group:
    parts = [count for count in (8, 4, 2, 1) if size & count]
    stems = ("vs{}r_v", "vl{}re8_v", "vmv{}r_v")
    return Group(size, *(tuple(_on_whole_registers(stem, count) for count in parts) for stem in stems))


def _on_whole_registers(stem: str, count: int) -> Demand:
    as_bytes = vector_type("u", 8, 8 // count)
    return demand_of(next(rows_of(stem.format(count), lambda each: each is as_bytes)))
