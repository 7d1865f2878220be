"""Predicted against measured cycles, for every usable row of the published timing data."""

import argparse
import json
import random
import shutil
import subprocess
from pathlib import Path

import ascend
import report
import rvv_rows
import twins
from rows import Row

DATA = Path(__file__).resolve().parents[3] / "shared" / "timing"
FILTERS = ("family", "chip", "benchmark", "level")


def options_from(words):
    parser = argparse.ArgumentParser(prog="python benchmarks/accuracy", description=__doc__)
    for name in FILTERS:
        parser.add_argument(f"--{name}", action="append", help=f"only this {name}; may be repeated")
    parser.add_argument("--sample", type=int, metavar="N", help="only N of the rows, the same each time")
    parser.add_argument("--whole", action="store_true", help="extrapolate only the largest RVV rows; slow")
    parser.add_argument("--summary", action="store_true", help="leave out the table of rows")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of measurements")
    parser.add_argument("--llvm-mca", default="llvm-mca-22", metavar="PROGRAM", help="version 22, with llvm-mc by it")
    options = parser.parse_args(words)
    if not (options.data / "rvv" / "kernels.csv").is_file():
        parser.error(f"there are no measurements in {options.data}; give their folder with --data")
    if options.sample is not None and options.sample < 1:
        parser.error("--sample must be at least 1")
    return parser, options


def families(options, mca):
    return {
        "assembly": rvv_rows.rows(options.data, mca, options.whole),
        "python": rvv_rows.python_rows(options.data, options.whole),
        "python-vs-c": twins.rows(),
        "ascend": ascend.rows(options.data),
    }


def chosen_rows(parser, options, mca):
    known = families(options, mca)
    if unknown := set(options.family or ()) - set(known):
        parser.error(f"no row has family {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    every = [
        (family, row)
        for family, rows in known.items()
        if not options.family or family in options.family
        for row in rows
    ]
    for name in FILTERS[1:]:
        if wanted := getattr(options, name):
            values = [getattr(row, name) for _, row in every]
            if unknown := set(wanted) - set(values):
                choices = ", ".join(sorted(set(values)))
                parser.error(f"no row has {name} {', '.join(sorted(unknown))}; choose from {choices}")
            every = [each for each, value in zip(every, values, strict=True) if value in wanted]
    return every


def main(words=None):
    parser, options = options_from(words)
    mca = shutil.which(options.llvm_mca)
    chosen = chosen_rows(parser, options, mca and Path(mca))
    usable = [(family, row) for family, row in chosen if isinstance(row, Row)]
    if options.sample is not None and options.sample < len(usable):
        usable = [usable[i] for i in sorted(random.Random(0).sample(range(len(usable)), options.sample))]
    try:
        results = [report.result_of(family, row) for family, row in usable]
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        parser.error(f"--llvm-mca needs version 22, with llvm-mc beside it: {error}")
    notes = [] if mca else [f"{options.llvm_mca} was not found, so it is not compared; give its path with --llvm-mca."]
    if any(family == "python-vs-c" for family, _ in usable):
        notes.append(
            'In python-vs-c, "measured" is the estimate for the same kernel compiled from C, not a chip\'s time.'
        )
    if count := sum(each["extrapolated"] for each in results):
        notes.append(
            f"{count} of {len(results)} predictions (~) are extrapolated from the steady state of shorter runs."
        )
    facts = report.report(results, [row for _, row in chosen if not isinstance(row, Row)], notes)
    if options.json:
        print(json.dumps(facts, indent=1))
        return
    if not options.summary:
        report.print_rows(facts)
    report.print_summary(facts)


if __name__ == "__main__":
    main()
