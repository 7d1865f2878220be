"""Predictions beside measurements, and what they add up to."""

from collections import defaultdict
from itertools import combinations
from statistics import median

DISTINCT = 1.10  # Two measurements this far apart should be predicted in the same order.
IN_ORDER = {"spacemit-x60", "xuantie-c908", "sifive-x280"}
IN_L1 = {"tiny", "l1_small", "l1"}
BEYOND_L1 = {"l2", "largest"}
ON_VECTOR_PIPE = {"vector pipe", "lone instruction", "vector pipe in a kernel"}
RANKING_ONLY = "ranking only"  # What these times cover is not stated, so their errors mean nothing.


def result_of(family, row):
    predicted, rival = row.predict(), row.rival and row.rival()
    facts = {name: value for name, value in row._asdict().items() if name not in ("predict", "rival")}
    facts["measured"] = row.measured() if callable(row.measured) else row.measured
    return {"family": family, **facts, "predicted": predicted, "llvm_mca": rival}


def error_pct(result, column="predicted"):
    return 100 * (result[column] / result["measured"] - 1)


def _errors(results, column="predicted"):
    errors = [abs(error_pct(each, column)) for each in results if each["level"] != RANKING_ONLY]
    return {"rows": len(errors), "median_pct": median(errors), "worst_pct": max(errors)} if errors else None


def _ordering(results, column="predicted"):
    """A tie in the prediction counts as wrong."""
    verdicts = []
    for rivals in _grouped(
        results, lambda each: (each["chip"], each["benchmark"], each["case"], each["level"])
    ).values():
        for fast, slow in combinations(sorted(rivals, key=lambda each: each["measured"]), 2):
            if slow["measured"] > DISTINCT * fast["measured"]:
                verdicts.append(slow[column] > fast[column])
    return {"pairs": len(verdicts), "right_pct": 100 * sum(verdicts) / len(verdicts)} if verdicts else None


def _grouped(results, key):
    groups = defaultdict(list)
    for each in results:
        groups[key(each)].append(each)
    return groups


def _class_of(result):
    """The groups for which the project states its accuracy."""
    if result["level"] in BEYOND_L1:
        return "all RVV", "beyond L1"
    if result["level"] in IN_L1:
        return "in-order" if result["chip"] in IN_ORDER else result["chip"], "in L1"
    return "all", "vector pipe" if result["level"] in ON_VECTOR_PIPE else result["level"]


def _summary(results):
    rivalled = [each for each in results if each["llvm_mca"] is not None]
    return {
        "all": _errors(results),
        "fitted": _errors([each for each in results if each["fitted"]]),
        "left_out": _errors([each for each in results if not each["fitted"]]),
        "ordering": _ordering(results),
        "llvm_mca": _errors(rivalled, "llvm_mca"),
        "on_llvm_mca_rows": _errors(rivalled),
    }


def summaries(results, key):
    return [
        {"family": family, "chip": chip, "level": level, **_summary(group)}
        for (family, chip, level), group in _grouped(results, lambda each: (each["family"], *key(each))).items()
    ]


def report(results, unusable, notes):
    reasons = _grouped(unusable, lambda each: each.reason)
    return {
        "version": 1,
        "rows": [{**each, "error_pct": error_pct(each)} for each in results],
        "by_chip_and_level": summaries(results, lambda each: (each["chip"], each["level"])),
        "by_class": summaries(results, _class_of),
        "overall": summaries(results, lambda _: ("all", "all")),
        "unusable": [
            {"reason": why, "rows": len(rows), "benchmarks": sorted({each.benchmark for each in rows})}
            for why, rows in reasons.items()
        ],
        "notes": notes,
    }


def _table(header, lines, left):
    """The first `left` columns are words, and the rest numbers."""
    widths = [max(map(len, column)) for column in zip(header, *lines, strict=True)]
    for line in (header, *lines):
        cells = zip(line, widths, strict=True)
        print("  ".join(f"{cell:{'<' if i < left else '>'}{width}}" for i, (cell, width) in enumerate(cells)).rstrip())
    print()


def print_rows(facts):
    names = ["family", "chip", "benchmark", "case", "variant", "level", "unit"]
    lines = [
        [
            *(each[name] for name in names),
            "fit" if each["fitted"] else "left out",
            f"{each['measured']:.7g}",
            f"{'~' if each['extrapolated'] else ''}{each['predicted']:.7g}",
            f"{each['error_pct']:+.1f}%",
            "" if each["llvm_mca"] is None else f"{error_pct(each, 'llvm_mca'):+.1f}%",
        ]
        for each in facts["rows"]
    ]
    _table([*names, "use", "measured", "predicted", "error", "llvm-mca"], lines, len(names) + 1)


def print_summary(facts):
    def errors(of):
        return f"{of['median_pct']:.1f} / {of['worst_pct']:.0f} ({of['rows']})" if of else "-"

    def line(each):
        order = each["ordering"]
        return [
            *(each[name] for name in ("family", "chip", "level")),
            *(errors(each[name]) for name in ("all", "fitted", "left_out", "llvm_mca", "on_llvm_mca_rows")),
            f"{order['right_pct']:.1f} ({order['pairs']})" if order else "-",
        ]

    print("Errors in per cent: median / worst (rows). Order: per cent right (pairs measured over 10% apart).")
    header = ["family", "chip", "level", "all", "in the fit", "left out", "llvm-mca", "ours there", "order"]
    for part in ("by_chip_and_level", "by_class", "overall"):
        _table(header, [line(each) for each in facts[part]], 3)
    for each in facts["unusable"]:
        print(f"Not used: {each['rows']} of {', '.join(each['benchmarks'])}. For each, {each['reason']}.")
    for note in facts["notes"]:
        print(note)
