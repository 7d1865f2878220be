"""The measured RVV rows, predicted by running the loops in loops.S."""

import csv
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import jobs
import mca
import python_loops
from lanescope.emulator import Machine
from lanescope.isa.compiled import build
from rows import Row, Unusable

LOOPS = Path(__file__).with_name("loops.S")
FITTED = {"memcpy", "memset", "utf8_count", "LUT4"}
# Benchmarks of which only one chip or level led to a change in the model.
FITTED_IN_PART = {("ascii_to_utf16", "sifive-x280"), ("mergelines", "l2"), ("mergelines", "largest")}
MCA_LEVELS = {"l1_small", "l1"}  # It models no start of a loop, no cache, and no branch inside a loop.
_FEW_STRIPS_BYTES = 1024


@cache
def program():
    return build(LOOPS)


@cache
def machine(chip):
    return Machine(chip, record="none", step_limit=10**9)


def bytes_per_pass(chip, variant):
    if "_128_" in variant:
        return 16
    return machine(chip).vlen // 8 * int(variant[-1]) * (4 if "_4x_" in variant else 1)


def _shortening(chip, benchmark, variant):
    """The bytes after which everything repeats, and how many such periods are in the two runs that give a rate."""
    if benchmark == "mergelines":
        return jobs.TEXT_PERIOD, 1, 3
    return max(bytes_per_pass(chip, variant), 128), 4, 12


def is_long(chip, benchmark, variant, size):
    period, short, long = _shortening(chip, benchmark, variant)
    return size > (short + long + 2) * period


def cycles(kernel, chip, benchmark, case, variant, size, whole=False):
    """Unless `whole`, a long job runs twice over the start of its full arrays, and the rate between is carried on."""
    period, short, long = _shortening(chip, benchmark, variant)
    if not whole and "hybrid" in variant and size >= 256 * bytes_per_pass(chip, variant):
        # From this size on it is the loop that always aligns, and a short run must take that path too.
        kernel = program()[f"{benchmark}_{variant.replace('_hybrid', '')}"]

    def at(placing):
        def run(length):
            return machine(chip).run(kernel, *jobs.arguments(benchmark, case, size, length, placing)).cycles

        if whole or not is_long(chip, benchmark, variant, size):
            return run(size)
        first, second = (run(periods * period + size % period) for periods in (short, long))
        return second + (second - first) / (long - short) * (size // period - long)

    # Where exactly a misaligned job starts matters only to its first and last strip.
    placings = jobs.offsets(chip, benchmark, case)
    return fmean(map(at, placings if size < _FEW_STRIPS_BYTES else placings[:1]))


def _by_mca(path, chip, name, variant, size):
    return mca.cycles_per_pass(path, LOOPS, chip)[name] * size / bytes_per_pass(chip, variant)


def measurements(data):
    """Chip, benchmark, case, variant, level, size, and cycles without the timer's."""
    with (data / "rvv" / "kernels.csv").open(newline="", encoding="utf-8-sig") as file:
        for each in csv.DictReader(file):
            names = (each[column] for column in ("benchmark", "case", "implementation", "level"))
            net = float(each["cycles"]) - float(each["timer_cycles"])
            yield each["chip"].replace("_", "-"), *names, int(each["size"]), net


def _row(kernel, whole, chip, benchmark, case, variant, level, size, measured):
    whole = whole and level != "largest"
    predict = partial(cycles, kernel, chip, benchmark, case, variant, size, whole)
    fitted = benchmark in FITTED or bool({(benchmark, chip), (benchmark, level)} & FITTED_IN_PART)
    row = Row(chip, benchmark, case, variant, level, measured, predict, fitted)
    return row._replace(extrapolated=not whole and is_long(chip, benchmark, variant, size))


def rows(data, mca_path=None, whole=False):
    functions = set(program())
    for measurement in measurements(data):
        chip, benchmark, _, variant, level, size, _ = measurement
        if (name := f"{benchmark}_{variant}") not in functions:
            yield Unusable(chip, benchmark, level, "its time depends on a long routine that is not ours to include")
            continue
        has_rival = mca_path and chip in mca.CPUS and level in MCA_LEVELS and "skip" not in variant
        rival = partial(_by_mca, mca_path, chip, name, variant, size) if has_rival else None
        yield _row(program()[name], whole, *measurement)._replace(rival=rival)


def python_rows(data, whole=False):
    for measurement in measurements(data):
        _, benchmark, _, variant, *_ = measurement
        if kernel := python_loops.KERNELS.get(f"{benchmark}_{variant}"):
            yield _row(kernel, whole, *measurement)
