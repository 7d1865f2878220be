"""Gathers the public names. `python -m lanescope.isa.ascendc.core.stub` writes them out for editors."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

from ....emulator.dtypes import dtype_named
from ....emulator.text import did_you_mean

PUBLIC_FOLDERS = ("operands", "resources", "calls", "composites")
# These come from ml_dtypes, which is slow to import, so they are bound on first use.
LATE_TYPES = {"bfloat16_t": "bfloat16", "int4b_t": "int4"}

_NOT_MODELLED = {
    "belongs to the cube unit": "Mmad MmadWithSparse Fixpipe LoadData LoadDataWithTranspose Matmul Gemm Conv2D",
    "exists only on the Ascend 950": (
        "MicroAPI Reg RegTensor MaskReg Simt Subs Divs Neg Ands Ors Prelu Mull AbsSub ExpSub MulsCast Truncate "
        "Interleave DeInterleave AtomicAdd AtomicMax AtomicMin AtomicCas AtomicExch"
    ),
}


def public_modules() -> Iterator[ModuleType]:
    root = __name__.rsplit(".", 2)[0]
    for folder in PUBLIC_FOLDERS:
        package = importlib.import_module(f"{root}.{folder}")
        for found in pkgutil.iter_modules(package.__path__):
            yield importlib.import_module(f"{package.__name__}.{found.name}")


def public_names() -> dict[str, Any]:
    return {name: getattr(module, name) for module in public_modules() for name in module.__all__}


def missing(name: str, known: Iterable[str]) -> Any:
    if name in LATE_TYPES:
        return dtype_named(LATE_TYPES[name]).type
    for reason, names in _NOT_MODELLED.items():
        if name in names.split():
            raise AttributeError(f"AscendC's {name} {reason}, which Lanescope does not model")
    same_letters = [each for each in known if each.lower() == name.replace("_", "").lower()]
    hint = f"; did you mean {same_letters[0]}?" if same_letters else did_you_mean(name, known)
    raise AttributeError(f"lanescope.isa.ascendc has no {name!r}{hint}")
