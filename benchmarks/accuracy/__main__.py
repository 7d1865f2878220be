"""Predicted against measured cycles, for every usable row of the published timing data."""

import argparse
import json
import random
import shutil
from pathlib import Path

import report
import rvv
import twins
from rows import Row

DATA = Path(__file__).resolve().parents[3] / "shared" / "timing"
FILTERS = ("family", "chip", "benchmark", "level")


def options_from(words):
    parser = argparse.ArgumentParser(prog="python benchmarks/accuracy", description=__doc__)
    for name in FILTERS:
        parser.add_argument(f"--{name}", action="append", help=f"only this {name}; may be repeated")
    parser.add_argument("--sample", type=int, metavar="N", help="only N of the rows, the same each time")
    parser.add_argument("--whole", action="store_true", help="extrapolate only the largest RVV rows; takes an hour")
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
    found = {
        "assembly": rvv.rows(options.data, mca, options.whole),
        "python": rvv.python_rows(options.data, options.whole),
        "python-vs-c": twins.rows(),
    }
    try:
        import ascend

        found["ascend"] = ascend.rows(options.data)
    except ImportError:
        pass
    return found


def chosen_rows(parser, options, mca):
    every = [
        (family, row)
        for family, rows in families(options, mca).items()
        if not options.family or family in options.family
        for row in rows
    ]
    for name in FILTERS:
        if wanted := getattr(options, name):
            values = [family if name == "family" else getattr(row, name) for family, row in every]
            if unknown := set(wanted) - set(values):
                known = set(families(options, mca) if name == "family" else values)
                parser.error(f"no row has {name} {', '.join(sorted(unknown))}; choose from {', '.join(sorted(known))}")
            every = [each for each, value in zip(every, values, strict=True) if value in wanted]
    return every


def main(words=None):
    parser, options = options_from(words)
    mca = shutil.which(options.llvm_mca)
    chosen = chosen_rows(parser, options, mca and Path(mca))
    usable = [(family, row) for family, row in chosen if isinstance(row, Row)]
    if options.sample is not None and options.sample < len(usable):
        usable = [usable[i] for i in sorted(random.Random(0).sample(range(len(usable)), options.sample))]
    results = [report.result_of(family, row) for family, row in usable]
    notes = [] if mca else [f"{options.llvm_mca} was not found, so it is not compared; give its path with --llvm-mca."]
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
