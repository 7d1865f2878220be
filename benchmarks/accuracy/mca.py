"""What llvm-mca makes of the main loops of an assembly file."""

import re
import subprocess
from functools import cache
from pathlib import Path

CPUS = {"spacemit-x60": "spacemit-x60", "sifive-x280": "sifive-x280"}  # LLVM 22 has no model of the other two.
PASSES = 200
TARGET = ["-mtriple=riscv64", "-mattr=+m,+v,+zba,+zbb"]


def _output(command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def _main_loop(lines):
    for end, line in enumerate(lines):
        if (label := line.split()[-1] + ":") in lines[:end]:
            return [each for each in lines[lines.index(label) : end + 1] if not each.endswith(":")]
    raise ValueError("a function has no loop")


@cache
def _regions(mca: Path, source: Path):
    """llvm-mca takes no macros, so the assembler that comes with it expands them."""
    assembler = mca.with_name(mca.name.replace("llvm-mca", "llvm-mc"))
    expanded = _output([assembler, "-triple=riscv64", TARGET[1], source])
    regions = []
    for function in expanded.split(".globl")[1:]:
        name, *lines = [line.strip() for line in function.splitlines() if line.strip()]
        settings = ["# LLVM-MCA-RISCV-SEW E8", f"# LLVM-MCA-RISCV-LMUL M{name[-1]}"]
        regions += [f"# LLVM-MCA-BEGIN {name}", *settings, *_main_loop(lines), "# LLVM-MCA-END"]
    return "\n".join(regions) + "\n"


@cache
def cycles_per_pass(mca: Path, source: Path, chip: str) -> dict[str, float]:
    """By function. Two lengths of run are compared, so that filling the pipeline is not held against it."""
    totals = []
    for passes in (PASSES, 2 * PASSES):
        options = [f"-mcpu={CPUS[chip]}", f"-iterations={passes}", "-all-views=false", "-summary-view"]
        report = _output([mca, *TARGET, *options], _regions(mca, source))
        totals.append(dict(re.findall(r"Code Region - (\S+).*?Total Cycles:\s+(\d+)", report, re.DOTALL)))
    return {name: (int(totals[1][name]) - int(total)) / PASSES for name, total in totals[0].items()}
