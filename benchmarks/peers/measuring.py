"""One measurement each. They run in processes of their own, so that peak memory is theirs alone."""

import time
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


def least_seconds(work, trials):
    def once():
        started = time.process_time()
        work()
        return time.process_time() - started

    return min(once() for _ in range(trials))


def measure_rvv(engine, kernel, vlen, lmul, scale, trials, chip):
    lanes = vlen * lmul // 32
    given, count = job(kernel, lanes, scale), None
    if engine in on_emulators.PROGRAMS:
        seconds, peak = on_emulators.measure(engine, kernel, vlen, lmul, given, trials)
    else:
        work, count = _prepared(engine, kernel, vlen, lmul, given, chip)
        seconds, peak = least_seconds(work, trials), on_emulators.peak_memory("self")
    expected = np.zeros_like(given.out)
    getattr(on_numpy, kernel)(*given._replace(out=expected), lanes)
    if engine == "rvv" and kernel != "strlen":
        agrees = np.allclose(given.out, expected, rtol=1e-4, atol=1e-4 * abs(expected).mean())
    else:
        agrees = given.out.tobytes() == expected.tobytes()
    return Measured(seconds, peak, bool(agrees), count() if count else 0)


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


def measure_ascend(engine, name, scale, trials):
    from ascend import CASES

    case = CASES[name](scale)
    if engine == "NumPy":
        return Measured(least_seconds(case.floor, trials), on_emulators.peak_memory("self"))
    seconds, peak = least_seconds(case.lanescope, trials), on_emulators.peak_memory("self")
    given, expected = case.lanescope().astype(np.float64), case.floor().astype(np.float64)
    return Measured(seconds, peak, np.allclose(given, expected, rtol=case.tolerance, atol=0), case.instructions())
