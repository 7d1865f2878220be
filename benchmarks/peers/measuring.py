"""Times engines side by side. Each has a process of its own, so that peak memory is its alone."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import on_emulators
import on_numpy
from workloads import job


class Measured(NamedTuple):
    """`instructions` is what the time is divided by, where this engine can count it."""

    seconds: float
    peak: int
    agrees: bool = True
    instructions: int = 0


def side_by_side(trials_of, engines, arguments, rounds):
    """Each engine's best trial. They take turns, since a shared machine's speed changes from one second to the next."""
    with ExitStack() as stack:
        context = multiprocessing.get_context("spawn")
        pools = {engine: stack.enter_context(ProcessPoolExecutor(1, context)) for engine in engines}
        results = {engine: [] for engine in engines}
        for _ in range(rounds):
            for engine, pool in pools.items():
                results[engine].append(pool.submit(_next_trial, trials_of, engine, *arguments).result())
    return {engine: min(trials) for engine, trials in results.items()}


def _next_trial(*call):
    return next(_started(*call))


@cache
def _started(trials_of, *arguments):
    return trials_of(*arguments)


def _timed(work):
    work()
    peak = on_emulators.peak_memory("self")
    while True:
        started = time.process_time()
        work()
        yield time.process_time() - started, peak


def rvv_trials(engine, kernel, vlen, lmul, scale, chip):
    lanes = vlen * lmul // 32
    given, count = job(kernel, lanes, scale), None
    if engine in on_emulators.PROGRAMS:
        trials = on_emulators.trials(engine, kernel, vlen, lmul, given)
    else:
        work, count = _prepared(engine, kernel, vlen, lmul, given, chip)
        trials = _timed(work)
    first = next(trials)
    expected = np.zeros_like(given.out)
    getattr(on_numpy, kernel)(*given._replace(out=expected), lanes)
    if engine == "rvv" and kernel != "strlen":
        agrees = np.allclose(given.out, expected, rtol=1e-4, atol=1e-4 * abs(expected).mean())
    else:
        agrees = given.out.tobytes() == expected.tobytes()
    instructions = count() if count else 0
    for seconds, peak in chain([first], trials):
        yield Measured(seconds, peak, bool(agrees), instructions)


def _prepared(engine, kernel, vlen, lmul, given, chip):
    """A function that does the job, and one that counts its vector instructions."""
    if engine == "NumPy":
        return lambda: getattr(on_numpy, kernel)(*given, vlen * lmul // 32), None
    if engine == "rvv":
        import on_rvv_package
        from rvv import RVV

        return lambda: getattr(on_rvv_package, kernel)(*given, RVV(vlen), lmul), None

    from lanescope.emulator import Machine

    if engine == "Python":
        import on_intrinsics

        call = (getattr(on_intrinsics, kernel), *given, lmul)
    else:
        from lanescope.isa.compiled import build

        program = build(Path(__file__).with_name("kernels.c"), flags=[f"-DLMUL={lmul}"])
        call = (program[kernel.replace("strlen", "length_of")], *given)

    def count():
        trace = Machine(chip, vlen=vlen).run(*call).trace
        return sum(event.name[0] == "v" and event.pipe != "scalar" for event in trace)

    machine = Machine(chip, vlen=vlen, record="none")
    return lambda: machine.run(*call), count


def ascend_trials(engine, name, scale):
    from ascend import CASES

    case = CASES[name](scale)
    first = next(trials := _timed(case.floor if engine == "NumPy" else case.lanescope))
    agrees, instructions = True, 0
    if engine != "NumPy":
        given, expected = case.lanescope().astype(np.float64), case.floor().astype(np.float64)
        agrees, instructions = np.allclose(given, expected, rtol=case.tolerance, atol=0), case.instructions()
    for seconds, peak in chain([first], trials):
        yield Measured(seconds, peak, bool(agrees), instructions)
