"""The machine that the pytest fixture gives a test. It remembers its runs, to explain a failure."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from ...emulator import Machine, Run
from ...emulator.capture import Call
from ...emulator.machine import checked_blocks, setup_of
from .matrix import ascend_settings, require_options_of, rvv_settings
from .report import Setting
from .sweep import Case, Plan, sweep
from .workers import Workers

_RUNS_REMEMBERED = 4


class Recipe(NamedTuple):
    """One cell of a test's matrix. `vlens` are those of the whole matrix."""

    chip: Any
    options: dict[str, Any]
    setting: Setting
    vlens: list[int] | None

    def fresh(self) -> "MachineUnderTest":
        return MachineUnderTest(self)


def machines_for(
    chip: Any = "rvv", *, usual_vlens: list[int] | None, vlens: Any = None, block_counts: Any = None, **options: Any
) -> list[Recipe]:
    if varied := options.keys() & {"vlen", "vl_rule", "agnostic"}:
        raise ValueError(f"{min(varied)} is what the matrix varies; choose VLENs with vlens=[...]")
    if not options.get("strict", True):
        raise ValueError("strict=False would let a test pass although its kernel drew an error")
    machine = Machine(chip, **options)
    require_options_of(setup_of(machine)[0], vlens, block_counts)
    if machine.isa != "rvv":
        settings = ascend_settings(setup_of(machine)[0], machine.cores, block_counts)
        return [Recipe(chip, options, each, None) for each in settings]
    settings = rvv_settings(machine.vlen, usual_vlens if vlens is None else vlens)
    tried = sorted({each.vlen for each in settings if each.vlen})
    return [Recipe(chip if each.vlen == machine.vlen else "rvv", options, each, tried) for each in settings]


class MachineUnderTest(Machine):
    def __init__(self, recipe: Recipe) -> None:
        setting = recipe.setting
        varied: dict[str, Any] = {"vlen": setting.vlen, "vl_rule": setting.vl_rule, "agnostic": setting.agnostic}
        super().__init__(recipe.chip, **recipe.options, **(varied if setting.vlen else {}))
        self._recipe = recipe
        self._cases = deque[Case](maxlen=_RUNS_REMEMBERED)

    @property
    def cores(self) -> int:
        """The test takes its number of blocks from this."""
        return self._recipe.setting.blocks or super().cores

    def run(self, kernel: Callable[..., Any], *args: Any, blocks: int = 1) -> Run:
        self._cases.append(Case.of(Call(self._chip, self._options, kernel, args, checked_blocks(self._chip, blocks))))
        return super().run(kernel, *args, blocks=blocks)

    def account(self) -> str:
        """The reports on the last runs, where they have something to say."""
        plan = Plan(self._recipe.vlens, workers=Workers(jobs=1), doubts_own=True)
        reports = [sweep(case, plan) for case in self._cases]
        return "\n\n".join(str(report) for report in reports if not report or report.gaps)

    def forget(self) -> None:
        self._cases.clear()
