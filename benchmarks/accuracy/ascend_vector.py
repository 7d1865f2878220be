"""Single vector instructions: back to back, as the sweeps are read, and alone.

Neither source gives addresses. Its times for two sources show a bank conflict, so operands lie 64 KiB apart here.
"""

from functools import cache, partial

import ml_dtypes
import numpy as np
from ascend_parts import check_races_only, hand_over, local, table
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac
from rows import Row, Unusable

LEVEL = "vector pipe"
REGION_BYTES = 56 * 1024
LONE_REPEATS = (1, 8, 64)
TYPES = {"fp16": np.float16, "fp32": np.float32, "bf16": ml_dtypes.bfloat16, "int4": ml_dtypes.int4}
UNARY, BINARY = ac.UnaryRepeatParams(), ac.BinaryRepeatParams()

ONE_SOURCE = {
    "vabs": "Abs", "vexp": "Exp", "vln": "Ln", "vnot": "Not", "vrec": "Reciprocal", "vrelu": "Relu",
    "vrsqrt": "Rsqrt", "vsqrt": "Sqrt",
}  # fmt: skip
WITH_SCALAR = {
    "vadds": "Adds", "vaxpy": "Axpy", "vlrelu": "LeakyRelu", "vmaxs": "Maxs", "vmins": "Mins", "vmuls": "Muls",
    "vshl": "ShiftLeft", "vshr": "ShiftRight",
}  # fmt: skip
TWO_SOURCES = {
    "vadd": "Add", "vaddrelu": "AddRelu", "vaddreluconv": "AddReluCast", "vand": "And", "vdiv": "Div",
    "vmadd": "FusedMulAdd", "vmaddrelu": "MulAddRelu", "vmax": "Max", "vmin": "Min", "vmla": "MulAddDst",
    "vmul": "Mul", "vmulconv": "MulCast", "vor": "Or", "vsub": "Sub", "vsubrelu": "SubRelu",
    "vsubreluconv": "SubReluCast",
}  # fmt: skip
REDUCTIONS = {
    "vcadd": "WholeReduceSum", "vcmax": "WholeReduceMax", "vcmin": "WholeReduceMin", "vcgadd": "BlockReduceSum",
    "vcgmax": "BlockReduceMax", "vcgmin": "BlockReduceMin", "vcpadd": "PairReduceSum",
}  # fmt: skip
# The chip file takes these instructions' figures from the sweeps, and the other rates from the vendor's table.
FITTED = {
    "vcmpv", "vcmpvs", "vconvvdeq", "vdiv", "vgather", "vgatherb", "vmadd", "vmaddrelu", "vmla", "vmrgsort", "vreducev2"
}  # fmt: skip
SHORTEST = 3


def issue(name, dst, src0, src1, repeats):
    lanes = 256 // max(dst.dtype.itemsize, src0.dtype.itemsize)
    if name in ONE_SOURCE:
        getattr(ac, ONE_SOURCE[name])(dst, src0, lanes, repeats, UNARY)
    elif name in WITH_SCALAR:
        getattr(ac, WITH_SCALAR[name])(dst, src0, 1, lanes, repeats, UNARY)
    elif name in TWO_SOURCES:
        getattr(ac, TWO_SOURCES[name])(dst, src0, src1, lanes, repeats, BINARY)
    elif name in REDUCTIONS:
        sizes = (lanes, repeats) if REDUCTIONS[name].startswith("Whole") else (repeats, lanes)
        getattr(ac, REDUCTIONS[name])(dst, src0, *sizes, 1, 1, 8)
    else:
        issue_other(name, dst, src0, src1, lanes, repeats)


def issue_other(name, dst, src0, src1, lanes, repeats):
    bits, offsets = dst.ReinterpretCast(np.uint8), src1.ReinterpretCast(np.uint32)
    match name:
        case "vbrcb":
            ac.Brcb(dst, src0, repeats, ac.BrcbRepeatParams())
        case "vcmp":
            ac.Compare(src0, src1, ac.CMPMODE.LT, lanes, BINARY)
        case "vcmpv":
            ac.Compare(bits, src0, src1, ac.CMPMODE.LT, lanes, repeats, BINARY)
        case "vcmpvs":
            ac.Compares(bits, src0, 1, ac.CMPMODE.LT, lanes, repeats, UNARY)
        case "vconv":
            is_exact = src0.dtype.itemsize < dst.dtype.itemsize and not dst.dtype.name.startswith("int")
            ac.Cast(dst, src0, ac.RoundMode.CAST_NONE if is_exact else ac.RoundMode.CAST_RINT, lanes, repeats, UNARY)
        case "vconvdeq" | "vconvvdeq":
            ac.CastDequant(dst, src0, lanes, repeats, UNARY, isVecDeq=name == "vconvvdeq")
        case "vcopy":
            ac.Copy(dst, src0, lanes, repeats, ac.CopyRepeatParams(1, 1, 8, 8))
        case "vectordup":
            ac.Duplicate(dst, 1, lanes, repeats, 1, 8)
        case "vgather":
            ac.Gather(dst, src0, offsets, 0, lanes, repeats, 8)
        case "vgatherb":
            ac.Gatherb(dst, src0, offsets, repeats, ac.GatherRepeatParams())
        case "vmrgsort":  # The lists' lengths are not given. 32 records a repeat agrees with the vendor's rate.
            lists = ac.MrgSortSrcList(*(src0[number * lanes // 4] for number in range(4)))
            ac.MrgSort(dst, lists, ac.MrgSort4Info([8] * 4, False, 0b1111, repeats))
        case "vreducev2":
            ac.GatherMask(dst, src0, src1, False, 0, ac.GatherMaskParams(1, repeats, 8, 1))
        case "vsel":
            chooser = dst[REGION_BYTES // 2 // dst.dtype.itemsize].ReinterpretCast(np.uint8)
            ac.Select(dst, chooser, src0, src1, ac.SELMODE.VSEL_TENSOR_TENSOR_MODE, lanes, repeats, BINARY)
        case _:
            raise ValueError(f"no call is known for {name}")


def operands(name, dtypes):
    """dst and two sources, all zeros."""
    names = dtypes.split("/")
    source, destination = (np.dtype(TYPES.get(each, each)) for each in (names[0], names[-1]))
    regions = [local(np.int32, address, REGION_BYTES // 4) for address in (0x20000, 0, 0x10000)]
    for region in regions:
        ac.Duplicate(region, 0, REGION_BYTES // 4)
    if name == "vconvvdeq":
        ac.SetDeqScale(local(np.uint64, REGION_BYTES, 16), ac.VdeqInfo())
    elif name == "vconvdeq":
        ac.SetDeqScale(*((1,) if destination == np.float16 else (1, 0, True)))
    ac.PipeBarrier(ac.PIPE_ALL)
    return [region.ReinterpretCast(each) for region, each in zip(regions, (destination, source, source), strict=True)]


@cache
def back_to_back(name, dtypes, counts):
    """Cycles from one instruction's start to the next's, by repeat count, with no barrier between them."""

    def kernel():
        tensors = operands(name, dtypes)
        for repeats in counts:
            issue(name, *tensors, repeats)
            issue(name, *tensors, repeats)

    run = Machine("ascend910b", auto_sync=False, strict=False).run(kernel)
    check_races_only(run)
    starts = [event.start for event in run.trace][-2 * len(counts) :]
    return {repeats: second - first for repeats, first, second in zip(counts, starts[::2], starts[1::2], strict=True)}


def sweeps(data):
    series = {}
    for row in table(data / "vector_sweep.csv"):
        series.setdefault((row["instruction"], row["dtypes"]), {})[int(row["repeat"])] = float(row["cycles"])
    for (name, dtypes), points in series.items():
        most = {"vreduce": 0, "vcmp": 1}.get(name, 255)
        counts = tuple(repeats for repeats in points if repeats <= most)
        for repeats, cycles in points.items():
            if repeats not in counts:
                yield Unusable("ascend910b", name, LEVEL, "no AscendC call issues the instruction in this form")
                continue
            predict = partial(lambda *key, at: back_to_back(*key)[at], name, dtypes, counts, at=repeats)
            fitted = name in FITTED or repeats < SHORTEST
            yield Row("ascend910b", name, f"{dtypes} x{repeats}", "", LEVEL, cycles, predict, fitted)


def alone(name, dtype, repeats):
    """From an instruction's start until the scalar unit knows that it is done."""

    def kernel():
        issue(name, *operands(name, dtype), repeats)
        hand_over(ac.HardEvent.V_S)

    *_, instruction, _, wait = Machine("ascend910b3").run(kernel).trace
    return wait.end - instruction.start


def lone(data):
    level = "lone instruction"
    for row in table(data / "vector_startup.csv"):
        name = row["instruction"]
        if row["kind"] == "model":
            yield Unusable("ascend910b3", name, level, "it is a constant of another model, not a measurement")
        elif name == "vmrgsort4":
            yield Unusable("ascend910b3", name, level, "the lengths of the merged lists are not given")
        else:
            for repeats in LONE_REPEATS:
                cycles = float(row["fixed_cycles"]) + repeats * float(row["cycles_per_repeat"])
                predict = partial(alone, name, row["dtype"], repeats)
                yield Row("ascend910b3", name, f"{row['dtype']} x{repeats}", "", level, cycles, predict, fitted=True)
