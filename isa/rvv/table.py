"""The table of instructions. Names, signatures, help, type stubs and `explain` all derive from it."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar, Unpack

from attrs import frozen

from .flow import Flow
from .forms import Form
from .shapes import Definition, Shape, on_active_lanes
from .types import VectorType


class Policy(NamedTuple):
    """Whether a mask applies, and which lanes keep the destination's old value instead of becoming agnostic."""

    suffix: str
    masked: bool
    keeps_tail: bool
    keeps_masked: bool


PLAIN = Policy("", masked=False, keeps_tail=False, keeps_masked=False)
M = Policy("_m", masked=True, keeps_tail=False, keeps_masked=False)
TU = Policy("_tu", masked=False, keeps_tail=True, keeps_masked=False)
TUM = Policy("_tum", masked=True, keeps_tail=True, keeps_masked=False)
TUMU = Policy("_tumu", masked=True, keeps_tail=True, keeps_masked=True)
MU = Policy("_mu", masked=True, keeps_tail=False, keeps_masked=True)

UNMASKED = (PLAIN, TU)
MASK_RESULT = (PLAIN, M, MU)  # A mask's tail is always agnostic (3.4.3).
NO_DESTINATION = (PLAIN, M)
NO_POLICY = (PLAIN,)

# These may not write over a source, whatever its width. Each has its section of the specification.
APART = {
    "vslideup": "16.3.1",
    "vslide1up": "16.3.3",
    "vfslide1up": "16.3.3",
    "vrgather": "16.4",
    "vrgatherei16": "16.4",
    "vcompress": "16.5",
    "vmsbf": "15.4",
    "vmsif": "15.5",
    "vmsof": "15.6",
    "viota": "15.8",
}


@frozen(eq=False)
class Instruction:
    """One mnemonic, in all its forms and types.

    `compute` is the lane arithmetic, and its docstring the instruction's meaning. It takes the form's operands, after
    a `Step` if its first parameter is called `step`. `cost` names an entry of a chip's costs, and is None for an
    intrinsic that only changes a type. `rounding` is the CSR by which it rounds, and `flow` says how undefined bits
    pass through it. `mnemonic` may mention types, as "vle{base.sew}" does. A row that only compiled code can use
    has no intrinsic.
    """

    mnemonic: str
    types: tuple[VectorType, ...]
    forms: tuple[Form, ...]
    compute: Callable[..., Any]
    chapter: str
    cost: str | None
    shape: Shape = on_active_lanes
    flow: Flow = Flow.LANE
    policies: tuple[Policy, ...] = (PLAIN, M, TU, TUM, TUMU, MU)
    rounding: Literal["frm", "vxrm"] | None = None
    takes_vl: bool = True
    extension: str | None = None
    has_intrinsic: bool = True

    @property
    def definition(self) -> Definition:
        """`compute`, taking a `Step` whether or not it wants one."""
        compute = self.compute
        return compute if self.takes_step else lambda _, *operands: compute(*operands)

    @property
    def takes_step(self) -> bool:
        return self.compute.__code__.co_varnames[0] == "step"

    @property
    def moves_memory(self) -> bool:
        return (self.cost or "").endswith(("load", "store"))

    @property
    def meaning(self) -> str:
        return " ".join((self.compute.__doc__ or "").split())


class Traits(TypedDict, total=False):
    cost: str | None
    shape: Shape
    flow: Flow
    policies: tuple[Policy, ...]
    rounding: Literal["frm", "vxrm"] | None
    takes_vl: bool
    extension: str
    has_intrinsic: bool


ON_WHOLE_REGISTERS: Traits = {"policies": NO_POLICY, "takes_vl": False, "has_intrinsic": False}

Compute = TypeVar("Compute", bound=Callable[..., Any])


class Chapter:
    """A chapter of the specification. Calling it gives a decorator that enters a definition in the table."""

    def __init__(self, title: str, **usual: Unpack[Traits]) -> None:
        self.instructions: list[Instruction] = []
        self._title = title
        self._usual = usual

    def __call__(
        self, mnemonic: str, types: tuple[VectorType, ...], *forms: Form, **traits: Unpack[Traits]
    ) -> Callable[[Compute], Compute]:
        def enter(compute: Compute) -> Compute:
            given: dict[str, Any] = {**self._usual, **traits}
            self.instructions.append(Instruction(mnemonic, types, forms, compute, self._title, **given))
            return compute

        return enter
