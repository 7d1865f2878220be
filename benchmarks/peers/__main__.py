"""The same kernels on Lanescope and on its peers: time, ratios and peak memory. Exits with 1 if an output differs."""

import argparse
import importlib.util
import shutil
import sys

import ascend
from measuring import ascend_trials, rvv_trials, side_by_side
from on_emulators import PROGRAMS
from workloads import CONFIGURATIONS, KERNELS

ENGINES = ("NumPy", "Python", "C", "rvv", "QEMU", "Spike")
# The ratios of time that are shown, each with its target where it has one.
RATIOS = {
    ("Python", "NumPy"): lambda ratio, _: ratio <= 6,
    ("rvv", "Python"): lambda ratio, _: ratio >= 2,
    ("C", "Python"): lambda ratio, _: ratio <= 1.5,
    ("C", "QEMU"): lambda ratio, job: ratio < 1 or job != "avgpool 1024 m8",
    ("C", "Spike"): lambda *_: True,
}
ASCEND_TARGET = 8


def is_there(engine):
    if engine in PROGRAMS:
        return shutil.which(PROGRAMS[engine])
    return importlib.util.find_spec({"rvv": "rvv", "C": "ziglang"}.get(engine, "numpy"))


def show(name, cells):
    print(f"{name:22}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def cost(measured, count):
    return f"{1e6 * measured.seconds / count:.2f} ({measured.peak / 1e6:3.0f})" if measured.agrees else "DIFFERS"


def ratio_text(ratio, is_met):
    return f"{ratio:.2f}{' ' if is_met else '!'}"


def rvv_table(options):
    """Gives whether all outputs agree."""
    engines = [each for each in options.engines if is_there(each)]
    pairs = [pair for pair in RATIOS if set(pair) <= set(engines)]
    for absent in sorted(set(options.engines) - set(engines)):
        print(f"{absent} is not installed, and is left out.")
    show("RVV", [*engines, *map("/".join, pairs)])
    all_agree = True
    for kernel in KERNELS:
        for vlen, lmul in CONFIGURATIONS:
            if not is_chosen(job := f"{kernel} {vlen} m{lmul}", options):
                continue
            results = side_by_side(
                rvv_trials, engines, (kernel, vlen, lmul, options.scale, options.chip), options.trials
            )
            count = next((each.instructions for each in results.values() if each.instructions), 1)
            # The compiler may add moves and spills, so C's own count is the one that is fair beside Python.
            counts = {pair: (results["C"].instructions if pair == ("C", "Python") else count) for pair in pairs}
            ratios = {(a, b): results[a].seconds / results[b].seconds * count / counts[a, b] for a, b in pairs}
            cells = [cost(each, count) for each in results.values()]
            show(job, cells + [ratio_text(ratio, RATIOS[pair](ratio, job)) for pair, ratio in ratios.items()])
            all_agree &= all(each.agrees for each in results.values())
    return all_agree


def ascend_table(options):
    show("\nAscendC".ljust(23), ["NumPy", "Python", "Python/NumPy"])
    all_agree = True
    for name in ascend.CASES:
        if is_chosen(f"ascend {name}", options):
            floor, ours = side_by_side(ascend_trials, ENGINES[:2], (name, options.scale), options.trials).values()
            ratio = ours.seconds / floor.seconds
            cells = [cost(each, ours.instructions) for each in (floor, ours)]
            show(name, [*cells, ratio_text(ratio, ratio <= ASCEND_TARGET)])
            all_agree &= ours.agrees
    return all_agree


def is_chosen(job, options):
    return set(options.words) <= set(job.split())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs with all these words, such as: saxpy 128")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--chip", default="rvv", help="a chip with a fixed VLEN needs that VLEN among the words")
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--trials", type=int, default=7)
    options = parser.parse_args()
    print("CPU microseconds an instruction, (peak MB), and ratios of time. ! marks a missed target.\n")
    all_agree = rvv_table(options) & ascend_table(options)
    print("\nAll outputs agree." if all_agree else "\nSome outputs differ from NumPy's.")
    return not all_agree


if __name__ == "__main__":
    sys.exit(main())
