"""Operand forms: the types that an instruction takes and gives, relative to its base type.

The base type has the SEW and LMUL in vtype. A form exists for a base type when all its operand types do, which is
how `vwadd_vv_i16m8` comes to exist and a widening of LMUL 8 does not.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction

from attrs import frozen

from .types import SIZE, CType, Kind, ScalarType, VectorType, mask_type, pointer_type, vector_type

Relation = Callable[[VectorType], CType | None]
VectorRelation = Callable[[VectorType], VectorType | None]


@frozen(eq=False)
class Form:
    """`result` is None for a store. `suffix` spells the types at the end of the intrinsic's name."""

    name: str
    result: Relation | None
    operands: Mapping[str, Relation]
    suffix: str


def form(name: str, result: Relation | None, suffix: str = "{result}", **operands: Relation) -> Form:
    return Form(name, result, operands, suffix)


def like(kind: Kind | None = None, *, times: Fraction | int = 1, sew: int = 0) -> VectorRelation:
    """As many lanes as the base type, of another kind or width."""
    return lambda base: vector_type(kind or base.kind, sew or int(base.sew * times), base.ratio)


def scalar(relation: VectorRelation) -> Relation:
    def element(base: VectorType) -> ScalarType | None:
        vector = relation(base)
        return vector and vector.element

    return element


def always(c_type: CType) -> Relation:
    return lambda _: c_type


def same(base: VectorType) -> VectorType:
    return base


def mask(base: VectorType) -> VectorType:
    return mask_type(base.ratio)


def source_address(base: VectorType) -> CType:
    return pointer_type(base.element, True)


def target_address(base: VectorType) -> CType:
    return pointer_type(base.element, False)


wide = like(times=2)
unsigned = like("u")
element = scalar(same)
size = always(SIZE)

BOTH_TYPES = "{base}_{result}"

V = form("v", same, vs2=same)
VV = form("vv", same, vs2=same, vs1=same)
VX = form("vx", same, vs2=same, rs1=element)
VF = form("vf", same, vs2=same, rs1=element)

WIDENING_VV = form("vv", wide, vs2=same, vs1=same)
WIDENING_VX = form("vx", wide, vs2=same, rs1=element)
WIDENING_VF = form("vf", wide, vs2=same, rs1=element)
WIDENING_WV = form("wv", wide, vs2=wide, vs1=same)
WIDENING_WX = form("wx", wide, vs2=wide, rs1=element)
WIDENING_WF = form("wf", wide, vs2=wide, rs1=element)

SHIFTS = (form("vv", same, vs2=same, vs1=unsigned), form("vx", same, vs2=same, rs1=size))
NARROWING_SHIFTS = (form("wv", same, vs2=wide, vs1=unsigned), form("wx", same, vs2=wide, rs1=size))

COMPARE_VV = form("vv", mask, BOTH_TYPES, vs2=same, vs1=same)
COMPARE_VX = form("vx", mask, BOTH_TYPES, vs2=same, rs1=element)
COMPARE_VF = form("vf", mask, BOTH_TYPES, vs2=same, rs1=element)

ACCUMULATE_VV = form("vv", same, vd=same, vs1=same, vs2=same)
WIDENING_ACCUMULATE_VV = form("vv", wide, vd=wide, vs1=same, vs2=same)
