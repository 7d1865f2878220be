"""What the library holds, for the tools that list, run and show it.

An operator enters the catalogue by its `@catalogued` decorator, once `kernels/__init__.py` imports it.
"""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec

import numpy as np
from attrs import frozen

from ..emulator import Machine, Run

P = ParamSpec("P")
Operator = Callable[Concatenate[Machine, P], Run]
Sample = Callable[[np.random.Generator], dict[str, Any]]


@frozen
class Entry:
    """One operator. `chips` gives, for each instruction set that has it, a chip on which its sample runs."""

    operator: Callable[..., Run]
    chips: dict[str, str]
    tolerance: float
    _sample: Sample
    _reference: Callable[..., Any]

    @property
    def name(self) -> str:
        return self.operator.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.operator) or ""

    @property
    def meaning(self) -> str:
        return self.description.partition("\n")[0]

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """The operands and options, in order."""
        parameters = inspect.signature(self.operator).parameters
        return {name: each for name, each in parameters.items() if name not in ("machine", "out")}

    def sample(self) -> dict[str, Any]:
        """Arguments for a small run, the same every time."""
        return self._sample(np.random.default_rng(0))

    def expected(self, arguments: dict[str, Any]) -> Any:
        """What NumPy makes of arguments that the operator accepts."""
        wanted = inspect.signature(self._reference).parameters
        with np.errstate(all="ignore"):
            return self._reference(**{name: arguments.get(name, self.parameters[name].default) for name in wanted})


CATALOGUE: dict[str, Entry] = {}


def catalogued(
    isas: Iterable[str],
    *,
    sample: Sample,
    reference: Callable[..., Any],
    tolerance: float = 0.0,
    ascend_chip: str = "ascend910b",
) -> Callable[[Operator[P]], Operator[P]]:
    """List an operator, and make it refuse a machine whose instruction set is not among `isas`.

    The first line of the operator's docstring is its meaning in `lanescope list`.
    sample: makes its arguments, by name, from a random generator.
    reference: computes its result with NumPy, from those of its parameters that the reference names.
    tolerance: how far the sample's result may lie from the reference, both relative and absolute.
    """
    chips = {isa: {"rvv": "rvv", "ascendc": ascend_chip}[isa] for isa in isas}

    def enter(operator: Operator[P]) -> Operator[P]:
        @functools.wraps(operator)
        def guarded(machine: Machine, *args: P.args, **kwargs: P.kwargs) -> Run:
            _check_machine(machine, operator.__name__, chips)
            return operator(machine, *args, **kwargs)

        CATALOGUE[operator.__name__] = Entry(guarded, chips, tolerance, sample, reference)
        return guarded

    return enter


def _check_machine(machine: Any, name: str, chips: dict[str, str]) -> None:
    example = next(iter(chips.values()))
    if not isinstance(machine, Machine):
        raise ValueError(f'`machine` must be a Machine, such as Machine("{example}"), not {type(machine).__name__}')
    if machine.isa not in chips:
        raise ValueError(f"{name} has no kernel for chip {machine.chip} ({machine.isa}); use a chip such as {example}")
