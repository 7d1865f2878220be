"""Whole kernels, against the profiler's time on the vector cores, which leaves out the launch.

A long kernel is run on a part of its rows, on a chip whose L2 cache is smaller by the same factor, and scaled up.
"""

import tempfile
from functools import cache, partial
from pathlib import Path

import ascend_recipes as recipes
import numpy as np
from ascend_parts import check_races_only, chip_of, table
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac
from lanescope.isa.compiled import build
from rows import Row

L2_BYTES = 192 << 20
TICKS_A_MICROSECOND = 50
CHAIN_STEPS = 1_000_000
PIPE_COLUMNS = {"vec_us": "V", "mte2_us": "MTE2", "mte3_us": "MTE3"}
# A pipe's time below this is the cost of launching, which is not modelled.
LEAST_PIPE_US = 1
SHRUNK_BY = {
    "add_case0": 8192, "add_case1": 32, "add_case3": 4, "add_case4": 4, "add_case5": 4, "load_case1": 64,
    "load_case6": 4, "load_case7": 8, "load_case8": 8, "scalar_chain": 50, "stream_copy": 16,
}  # fmt: skip
# The rows that the chip files name as a parameter's source, or that a mechanism was chosen to explain.
FITTED = {
    "add_case0", "add_case1", "add_case4", "bank_case1", "bank_case5", "load_case1", "load_case3", "load_case4",
    "load_case7", "load_case8", "small_add", "scalar_chain", "reduce30000_halving", "reduce30000_repeat",
}  # fmt: skip
ROUNDS = {
    "reduce256_repeat_repeat": ("repeat", "repeat"),
    "reduce256_block_x3": ("block",) * 3,
    "reduce256_block_repeat": ("block", "repeat"),
    "reduce30000_halving": ("half",) * 9 + ("repeat",),
    "reduce30000_repeat": ("repeat",) * 3,
}


def machine(chip, shrunk_by, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shrunk.toml")
        path.write_text(f'version = 1\nextends = "{chip}"\ntiming.memory.l2_bytes = {L2_BYTES // shrunk_by}')
        return Machine(path, **options)


def sizes(text):
    return [int(each) for each in text.split("x")]


def layouts(row):
    sets = [[each.split("=") for each in part.split()] for part in row["ub_layout"].split("|")]
    return [{name: int(address, 0) for name, address in each} for each in sets]


def launch(row, shrunk_by):
    name, blocks = row["id"], int(row["cores"])
    # The recipes that only copy leave their copies unordered on purpose.
    is_unordered = row["kernel"].startswith("gm_to_ub")
    run = machine(chip_of(row), shrunk_by, strict=not is_unordered).run
    if name == "scalar_chain":
        chain = build(Path(__file__).with_name("ascend_chain.cpp"))["chain"]
        return run(chain, np.zeros(8, np.float32), 0.5, 1.0, CHAIN_STEPS // shrunk_by)
    shape, tile = sizes(row["shape"]), sizes(row["tile_elements"])
    if row["kernel"] == "gm_to_ub" and row["l2_bypass"]:
        how = shape, tile, name == "load_case8", shrunk_by
        return run(recipes.load_everything, np.zeros(shape, np.float16), *how, blocks=blocks)
    shape[0] //= shrunk_by
    x, y, z = (np.zeros(shape, np.float16) for _ in range(3))
    if row["kernel"] == "add":
        how = tile[0], layouts(row), row["l2_bypass"].split(), name == "add_case0"
        return run(recipes.add, x, y, z, shape, *how, blocks=blocks)
    if row["kernel"] == "gm_to_ub":
        return run(recipes.load_own_rows, x, shape, tile, 4 if name == "load_case6" else 1, blocks=blocks)
    if row["kernel"] == "gm_to_ub_to_gm":
        return run(recipes.stream, x, z, tile[0], shape[0] // tile[0])
    return run(recipes.small, x, y, z, getattr(ac, name.removeprefix("small_").title()), shape[0], 10000)


@cache
def microseconds(items):
    """The kernel's time, and the mean time for which each pipe has an instruction under way."""
    row = dict(items)
    shrunk_by = SHRUNK_BY.get(row["id"], 1)
    run = launch(row, shrunk_by)
    check_races_only(run)
    cycles, reached = dict.fromkeys(PIPE_COLUMNS.values(), 0), {}
    for event in run.trace:
        if event.pipe in cycles and not event.name.endswith(("Flag", "Barrier", "Que", "Tensor", "Event")):
            lane = event.core, event.pipe
            cycles[event.pipe] += (event.end - max(event.start, reached.get(lane, 0))) / int(row["cores"])
            reached[lane] = event.end
    return {name: each * shrunk_by / float(row["clock_mhz"]) for name, each in (cycles | {"": run.cycles}).items()}


def profiled(row):
    def predict(pipe):
        return microseconds(tuple(row.items()))[pipe]

    name = row["id"]
    # Variants are ranked where they do one job: load_case6 reads its matrix four times.
    case = f"{row['shape']} {row['dtype']}".replace("12287", "12288") + " x4" * (name == "load_case6")
    make = partial(Row, chip_of(row), row["kernel"], fitted=name in FITTED, unit="us", extrapolated=name in SHRUNK_BY)
    yield make(case, name, "whole kernel", float(row["aiv_us"]), partial(predict, ""))
    for column, pipe in PIPE_COLUMNS.items():
        if float(row[column] or 0) >= LEAST_PIPE_US:
            level = "vector pipe in a kernel" if pipe == "V" else "copy pipe in a kernel"
            yield make(f"{case} {pipe}", name, level, float(row[column]), partial(predict, pipe))


def ticks(chip, kernel, *args):
    return Machine(chip, record="none").run(kernel, *args).result


def rows(data):
    for row in table(data / "kernels.csv"):
        name, case = row["id"], f"{row['shape']} {row['dtype']}"
        if name in ROUNDS:
            measured = float(row["timed_ticks_50mhz"] or float(row["task_us"]) * TICKS_A_MICROSECOND)
            how = int(row["shape"]), ROUNDS[name], 100 if row["task_us"] else 1
            predict = partial(ticks, "ascend910b", recipes.sum_in_rounds, *how)
            yield Row(
                "ascend910b", row["kernel"], case, name, "ranking only", measured, predict, name in FITTED, "ticks"
            )
        elif row["timed_ticks_50mhz"]:  # These give no clock, and come out as whole cycles at the 910B3's.
            predict, measured = (
                partial(ticks, "ascend910b3", recipes.add_in_buffer, *layouts(row)),
                row["timed_ticks_50mhz"],
            )
            level = "vector pipe in a kernel"
            yield Row(
                "ascend910b3", row["kernel"], case, name, level, float(measured), predict, name in FITTED, "ticks"
            )
        else:
            yield from profiled(row)
