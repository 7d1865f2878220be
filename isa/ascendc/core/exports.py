"""Gathers the public names. `python -m lanescope.isa.ascendc.core.stub` writes them out for editors."""

import importlib
import pkgutil
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import Any

from ....emulator.core import running_core
from ....emulator.dtypes import dtype_named
from ....emulator.text import did_you_mean

PUBLIC_FOLDERS = ("operands", "resources", "calls", "composites")
# These come from ml_dtypes, which is slow to import, so they are bound on first use.
LATE_TYPES = {"bfloat16_t": "bfloat16", "int4b_t": "int4"}

NOT_MODELLED = {
    "belongs to the cube unit, which Lanescope does not model": (
        "Mmad MmadWithSparse MmadParams Fixpipe FixpipeParamsV220 SetFixPipeConfig SetFixpipeNz2ndFlag "
        "SetFixpipePreQuantFlag LoadData LoadDataWithTranspose LoadDataWithSparse LoadDataUnzip LoadData2DParams "
        "LoadData3DParamsV1 LoadData3DParamsV2 LoadImageToLocal InitConstValue SetFmatrix SetLoadDataBoundary "
        "SetLoadDataRepeat SetLoadDataPaddingValue SetHF32Mode SetHF32TransMode SetMMLayoutTransform Matmul MatmulType "
        "REGIST_MATMUL_OBJ Gemm Conv2D Conv3D TSCM PIPE_M PIPE_MTE1 PIPE_FIX"
    ),
    "exists only on the Ascend 950, which Lanescope does not model": (
        "MicroAPI Reg RegTensor MaskReg AddrReg UnalignReg CreateMask UpdateMask LoadAlign StoreAlign LoadUnAlign "
        "StoreUnAlign LocalMemBar VF_CALL asc_vf_call GetVecLen Simt Subs Divs Neg Ands Ors Prelu Mull AbsSub ExpSub "
        "MulsCast Truncate Interleave DeInterleave AtomicAdd AtomicMax AtomicMin AtomicCas AtomicExch Mutex "
        "AllocMutexID ReleaseMutexID Nop GetUBSizeInBytes GetRuntimeUBSize GetSsbufBaseAddr NdDmaDci"
    ),
    "is not modelled by Lanescope": (
        "GetArchVersion GetProgramCounter InitGlobalMemory Fill GetICachePreloadStatus ResetCtrlSpr "
        "SetStoreAtomicConfig GetStoreAtomicConfig CheckLocalMemoryIA PrintTimeStamp MetricsProfStart MetricsProfStop "
        "SetNextTaskStart WaitPreTaskEnd"
    ),
}
REFUSED = {name: f"AscendC's {name} {reason}" for reason, names in NOT_MODELLED.items() for name in names.split()}


def public_modules() -> Iterator[ModuleType]:
    root = __name__.rsplit(".", 2)[0]
    for folder in PUBLIC_FOLDERS:
        package = importlib.import_module(f"{root}.{folder}")
        for found in pkgutil.iter_modules(package.__path__):
            yield importlib.import_module(f"{package.__name__}.{found.name}")


def public_names() -> dict[str, Any]:
    return {name: getattr(module, name) for module in public_modules() for name in module.__all__}


def missing(name: str, known: Collection[str]) -> Any:
    if name in LATE_TYPES:
        return dtype_named(LATE_TYPES[name]).type
    if name in REFUSED and (core := running_core()) is not None:
        core.fail("unsupported", REFUSED[name])
    raise AttributeError(REFUSED.get(name) or f"lanescope.isa.ascendc has no {name!r}{suggestion(name, known)}")


def suggestion(name: str, known: Collection[str]) -> str:
    same_letters = [each for each in known if each.lower() == name.replace("_", "").lower()]
    return f"; did you mean {same_letters[0]}?" if same_letters else did_you_mean(name, known)
