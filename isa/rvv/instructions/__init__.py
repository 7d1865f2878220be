"""The instructions, a module for each chapter of the specification. Numbers in brackets are its sections."""

from . import (
    configuration,
    conversion,
    fixed_point,
    floating_point,
    integer,
    mask,
    memory,
    permutation,
    reduction,
    utility,
)

INSTRUCTIONS = [
    instruction
    for module in (
        configuration,
        memory,
        integer,
        fixed_point,
        floating_point,
        conversion,
        reduction,
        mask,
        permutation,
        utility,
    )
    for instruction in module.define.instructions
]
