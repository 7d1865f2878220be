"""The events of a block that has vector instructions. They depend on the settings that it ran under."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ....emulator.events import Stretch
from ....emulator.launch import STEP_OF_A_STRETCH
from ....emulator.timing.rvv.work import JoinedWork, ScalarWork
from .steps import Report, VectorStep

if TYPE_CHECKING:
    from ..scalar.blocks import Step
    from . import VectorUnit

# A trace holds every stretch in full, so settings that follow the data must not each make one.
_PASSES_UNTIL_JOINED = 16
_MOST_REMEMBERED = 256


class _Joined(NamedTuple):
    """`more_steps` makes it count towards the step limit as its parts do."""

    stretch: Stretch
    work: JoinedWork
    more_steps: int


class _Pass:
    """The first so many steps of a block, under one series of settings."""

    def __init__(self, parts: list[Report | tuple[Stretch, ScalarWork]]) -> None:
        self.parts = parts
        self.count = 0
        self.joined: _Joined | None = None


class Passes:
    """Emits each vector instruction by itself, and the scalar ones between them as stretches.

    Once a pass has come round often, it is one stretch, unless the clock needs its addresses.
    """

    def __init__(self, unit: "VectorUnit", steps: Sequence["Step | VectorStep"]) -> None:
        self._unit, self._core, self._steps = unit, unit.hart.core, steps
        self._known: dict[tuple[object, ...], _Pass] = {}

    def emit(self, done: int) -> None:
        """For the first `done` steps, which have just run."""
        unit, core = self._unit, self._core
        key = (done, *unit.settings)
        known = self._known.get(key) or self._add(key, done)
        if known.joined is not None:
            stretch, work, more_steps = known.joined
            core.launch.steps += more_steps
            core.emit_stretch(stretch, work)
            return
        for part in known.parts:
            if isinstance(part, Report):
                unit.emit(part)
            else:
                core.emit_stretch(*part)
        known.count += 1
        if known.count == _PASSES_UNTIL_JOINED and not unit.heeds_addresses:
            known.joined = self._join(known.parts)

    def _add(self, key: tuple[object, ...], done: int) -> _Pass:
        if len(self._known) >= _MOST_REMEMBERED:
            self._known.clear()
        parts: list[Report | tuple[Stretch, ScalarWork]] = []
        settings = iter(self._unit.settings)
        after = next(settings)
        scalars: list[Step] = []
        for step in (*self._steps[:done], None):
            if isinstance(step, VectorStep) or step is None:
                if scalars:
                    parts.append(self._unit.hart.code.stretch_of(tuple(scalars)))
                    scalars = []
                if step is not None:
                    before, after = after, next(settings) if step.changes_setting else after
                    parts.append(step.report(before, after))
            else:
                scalars.append(step)
        return self._known.setdefault(key, _Pass(parts))

    def _join(self, parts: list[Report | tuple[Stretch, ScalarWork]]) -> _Joined:
        launch, image = self._core.launch, self._unit.hart.image
        stretches = [
            [(part.operation, launch.number_of_site(image.site_at(part.pc)), part.details)]
            if isinstance(part, Report)
            else part[0].steps
            for part in parts
        ]
        whole = Stretch(tuple(step for each in stretches for step in each))
        more_steps = sum(_steps_in(len(each)) for each in stretches) - _steps_in(len(whole.steps))
        return _Joined(whole, JoinedWork(tuple(part[1] for part in parts)), more_steps)


def _steps_in(length: int) -> int:
    return -(-length // STEP_OF_A_STRETCH)
