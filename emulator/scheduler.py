"""Runs the blocks of a launch, one core at a time and in a fixed order, whatever the timing."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import copy_context
from typing import Any, NoReturn

from .arguments import kernel_name
from .core import BATCH, Core
from .findings import Finding, Halt
from .journal.interruption import holding_interrupts
from .launch import Launch
from .progress import Progress
from .text import counted

_OBJECTS_OF_A_BATCH = 16 * BATCH


def run_blocks(launch: Launch, kernel: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """Run every block to its end, and give block 0's result."""
    recorders = (Core.emit.__code__, Core.drain.__code__)
    with (
        Progress(lambda: _how_far(launch, kernel)) as progress,
        nullcontext() if launch.keeper is None else holding_interrupts(launch.keeper, recorders),
    ):
        return (_take_turns if launch.blocks > 1 else _run_alone)(launch, kernel, args, progress)


def _how_far(launch: Launch, kernel: Callable[..., Any]) -> str:
    instructions = launch.instructions + sum(run.instructions for run in launch.launches)
    text = f"{kernel_name(kernel)}: {instructions:,} instructions"
    if launch.finished_blocks:
        text += f", {launch.finished_blocks} of {launch.blocks} blocks done"
    used = launch.steps / launch.options.step_limit
    return f"{text}, {used:.0%} of the step limit" if used >= 0.25 else text


def _run_alone(launch: Launch, kernel: Callable[..., Any], args: tuple[Any, ...], progress: Progress) -> Any:
    def nobody_else_to_run() -> None:
        progress.tick()
        if core.wait is not None:
            _deadlock(launch, [core])

    core = Core(launch, 0, 0, nobody_else_to_run)
    with _collecting_seldom():
        return core.execute(kernel, args)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A batch of events has no cycles, and searching it for them again and again would take a third of the run.

    Not for several blocks, since only the collector frees a finished block's buffers.
    """
    youngest, *older = gc.get_threshold()
    if not 0 < youngest < _OBJECTS_OF_A_BATCH:
        yield
        return
    gc.set_threshold(_OBJECTS_OF_A_BATCH, *older)
    try:
        yield
    finally:
        gc.set_threshold(youngest, *older)


def _take_turns(launch: Launch, kernel: Callable[..., Any], args: tuple[Any, ...], progress: Progress) -> Any:
    from greenlet import getcurrent, greenlet

    scheduler = getcurrent()
    cores: dict[int, Core] = {}
    results: list[Any] = []

    def run_core(index: int) -> None:
        # Inferred: surplus blocks are dealt to the cores in rotation, and each waits for its core to fall free.
        start = 0
        for block in range(index, launch.blocks, launch.resident):
            core = cores[index] = Core(launch, block, start, scheduler.switch)
            result = core.execute(kernel, args)
            start = core.timing.finish_time
            launch.finished_blocks += 1
            if block == 0:
                results.append(result)
            progress.tick()

    def can_run(index: int) -> bool:
        wait = cores[index].wait if index in cores else None
        return wait is None or wait.is_over()

    live = {index: greenlet(run_core) for index in range(launch.resident)}
    for task in live.values():
        task.gr_context = copy_context()
    try:
        while live:
            progressed = False
            for index, task in list(live.items()):
                if can_run(index):
                    progressed = True
                    task.switch(index)
                    progress.tick()
                    if task.dead:
                        del live[index]
            if not progressed:
                _deadlock(launch, [cores[index] for index in live])
    finally:
        for task in live.values():
            with suppress(Halt):
                task.throw()
    return results[0]


def _deadlock(launch: Launch, stuck: list[Core]) -> NoReturn:
    waits = [(core.block, core.wait) for core in stuck if core.wait is not None]
    blocks_by_wait: dict[str, list[int]] = {}
    for block, wait in waits:
        blocks_by_wait.setdefault(f"{wait.describe()} at {wait.site.file}:{wait.site.line}", []).append(block)
    lines = [f"deadlock: {counted(len(waits), 'block')} would wait for ever"]
    for what, blocks in blocks_by_wait.items():
        lines.append(f"{blocks_named(blocks)} {'waits' if len(blocks) == 1 else 'wait'} {what}")
    unstarted = sum(len(range(core.block + launch.resident, launch.blocks, launch.resident)) for core in stuck)
    if unstarted:
        lines.append(f"{counted(unstarted, 'block')} cannot start: {launch.chip.name} has {launch.chip.cores} cores")
    first = waits[0][1]
    launch.add_last_finding(Finding.at(first.site, "flags", "\n".join(lines), first.help))
    raise Halt


def blocks_named(numbers: list[int]) -> str:
    """0, 1, 2, 5 as "blocks 0-2, 5"."""
    present = set(numbers)
    firsts = sorted(number for number in present if number - 1 not in present)
    lasts = sorted(number for number in present if number + 1 not in present)
    return ("block " if len(present) == 1 else "blocks ") + ", ".join(
        str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)
    )
