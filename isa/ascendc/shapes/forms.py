"""The three forms in which most vector calls come: count, continuous mask and bit mask."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from ..core.instruction import Instruction
from ..core.kinds import U64, BitMask, Count, RepeatTime, kind_of
from ..core.table import REQUIRED, Body, Call, Form, Parameter, parameters_of
from .sweep import Request, Strides, first_lanes

COUNT, CONTINUOUS_MASK, BIT_MASK = ALL_FORMS = ("count", "continuous-mask", "bit-mask")
MASK_FORMS = (CONTINUOUS_MASK, BIT_MASK)

_IS_SET_MASK = Parameter("isSetMask", kind_of(bool), True, is_template=True)


def strides_in(*fields: Any) -> tuple[Strides, ...]:
    """Every operand's block stride and then every repeat stride, as one struct or as plain numbers."""
    numbers = attrs.astuple(fields[0]) if len(fields) == 1 else fields
    operands = len(numbers) // 2
    return tuple(map(Strides, numbers[:operands], numbers[operands:]))


def add_vector_forms(
    call: Call,
    body: Callable[..., Any],
    own: Sequence[Parameter],
    strides: dict[str, Any],
    *,
    forms: Sequence[str] = ALL_FORMS,
    count_has_is_set_mask: bool = False,
    has_repeats: bool = True,
) -> None:
    """Give `call` forms that all lead to `body(op, request, **own)`.

    Of `own`, required parameters come first in each form. Those with defaults come last, in the mask forms only;
    template arguments are in all. `strides` annotates the parameters that follow `repeatTime`.
    """

    def enter(op: Instruction, request: Request, arguments: dict[str, Any]) -> Any:
        op.operands = {name: value for name, value in op.operands.items() if name in arguments}
        return body(op, request, **(defaults | arguments))

    def by_count(op: Instruction, count: int, isSetMask: bool = True, **arguments: Any) -> Any:
        return enter(op, Request(count=count, is_set_mask=isSetMask), arguments)

    def by_bits(op: Instruction, mask: int, isSetMask: bool, repeatTime: int = 1, **arguments: Any) -> Any:
        given = strides_in(*(arguments.pop(name) for name in strides))
        return enter(op, Request(None, mask, repeatTime, given, isSetMask), arguments)

    def by_length(op: Instruction, mask: int, **arguments: Any) -> Any:
        return by_bits(op, first_lanes(mask), **arguments)

    defaults = {each.name: each.default for each in own if each.default is not REQUIRED}
    leading = [each for each in own if each.name not in defaults]
    optional = [each for each in own if each.name in defaults and not each.is_template]
    templates = [each for each in own if each.is_template]
    after_mask = [Parameter("repeatTime", kind_of(RepeatTime))] if has_repeats else []
    after_mask += [*(Parameter(name, kind_of(each)) for name, each in strides.items()), *optional, _IS_SET_MASK]
    middles = {
        COUNT: ([Parameter("count", kind_of(Count)), *[_IS_SET_MASK] * count_has_is_set_mask], by_count),
        CONTINUOUS_MASK: ([Parameter("mask", kind_of(U64)), *after_mask], by_length),
        BIT_MASK: ([Parameter("mask", kind_of(BitMask)), *after_mask], by_bits),
    }
    for label in forms:
        middle, entry = middles[label]
        call.add(Form(label, [*leading, *middle, *templates], entry, call.pipe))


def vector_forms(call: Call, strides: dict[str, Any], **options: Any) -> Callable[[Body], Body]:
    """`add_vector_forms` as a decorator, for a function `(op, request, parameters...)`."""

    def add(body: Body) -> Body:
        add_vector_forms(call, body, parameters_of(body, 2), strides, **options)
        return body

    return add


def mask_forms(call: Call) -> Callable[[Body], Body]:
    """For a call with an argument order of its own: both mask forms of a function `(op, ..., mask: BitMask, ...)`."""

    def add(body: Body) -> Body:
        def by_length(op: Instruction, mask: int, **arguments: Any) -> Any:
            return body(op, mask=first_lanes(mask), **arguments)

        own = parameters_of(body, 1)
        continuous = [each._replace(kind=kind_of(U64)) if each.name == "mask" else each for each in own]
        call.add(Form(CONTINUOUS_MASK, continuous, by_length, call.pipe))
        call.add(Form(BIT_MASK, own, body, call.pipe))
        return body

    return add
