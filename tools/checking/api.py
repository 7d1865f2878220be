"""`check`, from Python."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

from ...emulator import Machine
from ...emulator.arguments import bind_arguments
from ...emulator.capture import Call
from ...emulator.machine import checked_blocks, setup_of
from ...emulator.memory import AddressSpace
from .compare import Tolerance
from .matrix import require_options_of
from .outputs import references_in, require_known
from .report import Report
from .sweep import Case, Plan, sweep
from .workers import Workers


def check(
    machine: Machine | str | os.PathLike[str],
    kernel: Callable[..., Any],
    *args: Any,
    blocks: int = 1,
    vlens: Iterable[int] | None = None,
    block_counts: Iterable[int] | None = None,
    expect: Any = None,
    rtol: float | None = None,
    atol: float | None = None,
    skip: str | Iterable[str] = (),
    compare: str | Iterable[str] = (),
    executor: Executor | None = None,
    jobs: int | None = None,
) -> Report:
    """Rerun `machine.run(kernel, *args, blocks=blocks)` on other machines, and compare the outputs.

    Every run works on a copy, so the arguments are left untouched. A function whose first parameter is `machine`, such
    as a library operator, is called as `kernel(machine, *args)` with each machine.

    machine: a `Machine`, or a chip's name.
    vlens: the VLENs to try on RVV, each with both vl rules and every agnostic fill.
    block_counts: the numbers of blocks to try on Ascend.
    expect: the right result, or a dictionary of right values by parameter name, with "result" for the result.
    rtol, atol: a float may lie `atol + rtol * abs(expected)` from the expected one. Defaults depend on the type.
    skip: names of outputs that may differ between machines.
    compare: names of outputs to compare although they look like scratch, or like vl.
    executor: where the reruns are made. By default, in `jobs` local processes: one for each core.
    """
    chip, options = setup_of(machine if isinstance(machine, Machine) else Machine(machine))
    require_options_of(chip, vlens, block_counts)
    names = _names(skip), _names(compare)
    plan = Plan(vlens, block_counts, references_in(expect), Tolerance(rtol, atol), *names, Workers(executor, jobs))
    case = Case.of(Call(chip, options, kernel, args, checked_blocks(chip, blocks)), may_be_host=True)
    if not case.is_host:
        bind_arguments(kernel, args, AddressSpace())  # Refuses what `run` would.
    elif blocks != 1:
        raise ValueError(f"{case.name} takes a machine and picks its own blocks; use block_counts")
    require_names(plan, case.operands)
    return sweep(case, plan)


def require_names(plan: Plan, operands: list[str]) -> None:
    for option, names in (("expect", plan.references), ("skip", plan.skip), ("compare", plan.compare)):
        require_known(option, names, operands)


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) else tuple(names)
    if not all(isinstance(name, str) for name in listed):
        raise ValueError('skip and compare take names, such as "y" for the parameter y, or "result"')
    return listed
