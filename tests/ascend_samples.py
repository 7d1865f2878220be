"""A random, valid use of every AscendC call, on slots of the unified buffer."""

from contextlib import contextmanager

import ml_dtypes
import numpy as np
from ascend_harness import global_tensor, local
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.core.table import CALLS

SLOTS, SLOT = 8, 2048
F16, F32, I8, I16, I32 = np.float16, np.float32, np.int8, np.int16, np.int32
U8, U16, U32, U64, INT4 = np.uint8, np.uint16, np.uint32, np.uint64, ml_dtypes.int4

# By name of call: functions of a `Draw` and the call.
SAMPLES = {name: [] for name in CALLS}


def image(seed):
    """Bytes for all slots, which are modest numbers whether seen as float16 or as float32."""
    rng = np.random.default_rng(seed)
    size = SLOTS * SLOT // 2
    return (rng.uniform(1.5, 2.5, size) * rng.choice([1, 1, -1], size)).astype(F16).view(U8)


def load(pointer):
    """Fill the slots."""
    ac.DataCopy(local(U8, 0, SLOTS * SLOT), global_tensor(pointer), SLOTS * SLOT)
    ac.PipeBarrier(ac.PIPE_ALL)


class Draw:
    """`memory` points at bytes that are the block's own, and `workspace` at int32 zeros."""

    def __init__(self, seed, memory, workspace):
        self.rng, self.memory, self.workspace = np.random.default_rng(seed), memory, workspace

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def upto(self, most, least=1):
        return int(self.rng.integers(least, most + 1))

    def flip(self):
        return self.pick(True, False)

    def tensors(self, *dtypes, size=SLOT):
        """Each in a slot of its own."""
        slots = self.rng.permutation(SLOTS).tolist()
        return [local(t, n * SLOT, size // np.dtype(t).itemsize) for t, n in zip(dtypes, slots, strict=False)]

    def floats(self, count, size=SLOT):
        return self.tensors(*[self.pick(F16, F32)] * count, size=size)

    def outside(self, dtype):
        return global_tensor((self.memory + 32 * self.upto(9, 0)).cast(dtype))

    def mask(self):
        return self.pick(self.upto(64), [self.upto(2**62), 0])

    def strides(self, operands):
        """The destination's repeats may coincide."""
        blocks = [self.upto(2) for _ in range(operands)]
        return [*blocks, *(self.pick(0, 8 * each, 8 * each, 16) for each in blocks)]

    def extent(self, struct, operands):
        """The last arguments of a count form or a mask form."""
        return self.pick([self.upto(300)], [self.mask(), self.upto(3), struct(*self.strides(operands))])

    def fill(self, tensor, values):
        for index, value in enumerate(values):
            tensor.SetValue(index, int(value))


def sample(names):
    def add(body):
        for name in names.split():
            SAMPLES[name].append(body)

    return add


@contextmanager
def counter_mode(count):
    ac.SetMaskCount()
    ac.SetVectorMask(F32, ac.MaskMode.COUNTER, count)
    yield
    ac.SetMaskNorm()
    ac.ResetMask()


def binary(names, *types):
    sample(names)(lambda s, call: call(*s.tensors(*s.pick(*types)), *s.extent(ac.BinaryRepeatParams, 3)))


def unary(names, types, *scalars):
    sample(names)(lambda s, call: call(*s.tensors(*s.pick(*types)), *scalars, *s.extent(ac.UnaryRepeatParams, 2)))


def fixed(names, *arguments):
    sample(names)(lambda s, call: call(*arguments))


binary("Add Sub Mul Max Min", [F16] * 3, [F32] * 3, [I32] * 3)
binary("Div AddRelu SubRelu MulAddDst FusedMulAdd MulAddRelu FusedMulAddRelu", [F16] * 3, [F32] * 3)
binary("AddReluCast SubReluCast", [F16, F32, F32])
binary("MulCast", [I8, F16, F16])
binary("And Or", [U16] * 3)
unary("Adds Muls Maxs Mins LeakyRelu Axpy", [[F16] * 2, [F32] * 2], 1.75)
unary("Abs Relu Exp Ln Sqrt Reciprocal Rsqrt", [[F16] * 2, [F32] * 2])
unary("Not", [[U16] * 2])
unary("ShiftLeft ShiftRight", [[I32] * 2], 3)
unary("Cast", [[F16, F32], [I32, F32], [I8, F16]], ac.RoundMode.CAST_RINT)
sample("Cast")(lambda s, call: call(*s.tensors(INT4, F16), ac.RoundMode.CAST_RINT, 2 * s.upto(99)))
sample("Cast")(lambda s, call: call(*s.tensors(F16, INT4), ac.RoundMode.CAST_NONE, 2 * s.upto(99)))
sample("Duplicate")(lambda s, call: call(*s.floats(1), -0.0, s.mask(), s.upto(3), *s.strides(1)))
sample("Duplicate CreateVecIndex")(lambda s, call: call(*s.floats(1), 3, s.upto(500)))
sample("Copy")(lambda s, call: call(*s.floats(2), s.mask(), s.upto(3), ac.CopyRepeatParams(*s.strides(2))))
sample("Brcb")(lambda s, call: call(*s.floats(2), s.upto(3), ac.BrcbRepeatParams(*s.strides(1))))


@sample("Add Max")
def accumulate(s, call):
    total, terms = s.floats(2)
    call(total, terms, total, s.mask(), 4, ac.BinaryRepeatParams(1, 1, 1, 0, 8, 0))


@sample("SetMaskCount SetMaskNorm SetVectorMask ResetMask")
def inherited_masks(s, call):
    with counter_mode(s.upto(300)):
        ac.Abs(*s.floats(2), 0, 1, ac.UnaryRepeatParams(), isSetMask=False)
    ac.SetVectorMask(F16, s.upto(2**62), s.upto(2**62))
    ac.Abs(*s.floats(2), 0, 3, ac.UnaryRepeatParams(), isSetMask=False)


@sample("SetSaturationFlag GetSaturationFlag SetCtrlSpr GetCtrlSpr")
def saturation(s, call):
    ac.SetSaturationFlag(ac.SaturationMode.FLOAT, True)
    ac.Muls(*s.tensors(F16, F16), 3e4, 400)
    ac.SetCtrlSpr(48, 48, ac.GetCtrlSpr(48, 48) or ac.GetSaturationFlag(ac.SaturationMode.FLOAT))


@sample("AddDeqRelu SetDeqScale")
def half_scale(s, call):
    ac.SetDeqScale(2**-20)
    ac.AddDeqRelu(*s.tensors(F16, I32, I32), s.upto(300))


@sample("CastDequant CastDeq")
def scale_table(s, call):
    dst, src, table = s.tensors(I8, I16, U64)
    ac.SetDeqScale(table, ac.VdeqInfo(list(np.linspace(0.001, 0.003, 16)), [1] * 16, [True] * 16))
    call(dst, src, s.upto(600), halfBlock=s.flip())


@sample("Compare Compares CompareScalar")
def compare(s, call):
    dst, a, b = s.tensors(U8, F16, F16)
    call(dst, a, b if call is ac.Compare else 2, s.pick(ac.CMPMODE.LT, ac.CMPMODE.GE), 128 * s.upto(3))


@sample("Select")
def select(s, call):
    dst, bits, a, b = s.tensors(F32, U8, F32, F32)
    mode = s.pick(*ac.SELMODE)
    call(dst, bits, a, 7 if mode is ac.SELMODE.VSEL_TENSOR_SCALAR_MODE else b, mode, s.upto(300))


@sample("Compare GetCmpMask")
def to_compare_mask(s, call):
    dst, a, b = s.tensors(U8, F16, F16)
    ac.Compare(a, b, ac.CMPMODE.GT, s.pick(128, [2**64 - 3, s.upto(2**62)]), ac.BinaryRepeatParams())
    ac.GetCmpMask(dst)


@sample("Select SetCmpMask")
def from_compare_mask(s, call):
    dst, bits, a, b = s.tensors(F16, U8, F16, F16)
    ac.ResetMask()
    ac.SetCmpMask(bits)
    ac.Select(ac.SELMODE.VSEL_CMPMASK_SPR, dst, a, b, 3, ac.BinaryRepeatParams())


@sample("ReducePairElem ReduceDataBlock ReduceRepeat")
def reduce_in_repeats(s, call):
    kind = ac.ReduceType.SUM if call is ac.ReducePairElem else s.pick(*ac.ReduceType)
    call(kind, *s.floats(2), s.mask(), s.upto(3), s.upto(2), *s.strides(1))


sample("WholeReduceSum WholeReduceMax WholeReduceMin")(lambda s, call: call(*s.floats(2), s.mask(), 3, 1, 1, 8))
sample("BlockReduceSum BlockReduceMax BlockReduceMin PairReduceSum")(
    lambda s, call: call(*s.floats(2), 3, s.mask(), 1, 1, 8)
)
sample("RepeatReduceSum")(lambda s, call: call(*s.floats(2), 3, s.upto(64), 1, 1, 1, 8))
sample("ReduceSum")(lambda s, call: call(*s.floats(3), s.upto(400)))
sample("ReduceMax ReduceMin")(lambda s, call: call(*s.floats(3), s.upto(400), s.flip()))
sample("ReduceSum ReduceMax ReduceMin")(lambda s, call: call(*s.floats(3), s.mask(), s.upto(3), s.pick(8, 16)))


@sample("GetReduceRepeatSumSpr GetAccVal")
def sum_register(s, call):
    dst, total, src, work = s.floats(4)
    ac.ReduceSum(total, src, work, s.upto(200))
    ac.Duplicate(dst, call(dst.dtype), 9)


@sample("GetReduceRepeatMaxMinSpr GetReduceMaxMinCount")
def extreme_register(s, call):
    dst, each, src = s.floats(3)
    ac.WholeReduceMax(each, src, s.mask(), 3, 1, 1, 8)
    dst.SetValue(5, call(dst.dtype)[0])


@sample("Gather Scatter")
def by_offsets(s, call):
    dst, src, table = s.tensors(F32, F32, U32)
    s.fill(table, 4 * s.rng.permutation(200)[:12])
    call(dst, src, table, 32, *s.pick([12], [[s.upto(2**12 - 1), 0], 1, 8]))


@sample("Gatherb")
def gather_blocks(s, call):
    dst, src, table = s.tensors(U16, U16, U32)
    s.fill(table, 32 * s.rng.integers(20, size=16))
    call(dst, src, table, 2, ac.GatherRepeatParams(*s.strides(1)))


@sample("GatherMask")
def gather_by_pattern(s, call):
    dst, src, pattern = s.tensors(F16, F16, U16)
    call(dst, src, s.pick(s.upto(6), pattern), s.flip(), 70, ac.GatherMaskParams(1, 3, 8, s.upto(1, 0)))
    ac.ResetMask()


@sample("BilinearInterpolation")
def interpolate(s, call):
    dst, src, table, weights, work = s.tensors(F16, F16, U32, F16, U8)
    s.fill(table, 32 * s.rng.integers(60, size=32))
    call(dst, src, table, weights, s.mask(), 2, s.flip(), 1, 128, 2, work)


sample("VectorPadding")(lambda s, call: call(*s.floats(2), s.upto(2, 0), s.flip(), *s.extent(ac.UnaryRepeatParams, 2)))
sample("Transpose")(lambda s, call: call(*s.tensors(F16, F16)))
sample("Transpose")(
    lambda s, call: call(
        *s.tensors(F32, F32, U8), ac.TransposeParamsExt(2, 2, 4, 4, ac.TransposeType.TRANSPOSE_NCHW2NHWC)
    )
)


@sample("TransDataTo5HD")
def transpose_lists(s, call):
    dtype = s.pick(F16, F32, I8)
    *buffers, to, of = s.tensors(*[dtype] * 4, U64, U64)
    step, params = 32 // np.dtype(dtype).itemsize, ac.TransDataTo5HDParams(s.flip(), s.flip(), 2, 16, 16)
    lists = [[s.pick(*pair)[step * row] for row in range(16)] for pair in (buffers[:2], buffers[2:])]
    addresses = [[tensor.GetPhyAddr() for tensor in each] for each in lists]
    if (form := s.upto(3)) == 3:
        s.fill(to, addresses[0])
        s.fill(of, addresses[1])
    call(*{1: lists, 2: (dtype, *addresses), 3: (dtype, to, of)}[form], params)


@sample("Sort32")
def sort_records(s, call):
    dtype = s.pick(F16, F32)
    call(*s.tensors(dtype, dtype, U32), s.upto(3))


sample("RpSort16")(lambda s, call: call(*s.floats(2), s.upto(3)))
sample("ProposalConcat ProposalExtract")(lambda s, call: call(*s.floats(2), s.upto(3), s.upto(5, 0)))


@sample("MrgSort MrgSort4 GetMrgSortResult")
def merge(s, call):
    dst, *lists = s.floats(4)
    info = ac.MrgSort4Info([s.upto(20), s.upto(20), s.upto(20), 0], call is ac.GetMrgSortResult or s.flip(), 7, 1)
    (ac.MrgSort4 if call is ac.MrgSort4 else ac.MrgSort)(dst, ac.MrgSortSrcList(*lists), info)
    if call is ac.GetMrgSortResult:
        call()


@sample("DataCopy")
def copy_rows(s, call):
    a, b = s.tensors(F16, F16)
    rows = ac.DataCopyParams(s.upto(4), s.upto(9), s.upto(2, 0), s.upto(2, 0))
    call(*s.pick((a, b), (a, s.outside(F16)), (s.outside(F16), b)), s.pick(rows, 16 * s.upto(60)))


sample("DataCopy")(lambda s, call: call(*s.tensors(F16), s.outside(F16), ac.Nd2NzParams(1, 9, 20, 0, 24, 9, 1, 0)))
sample("DataCopy")(lambda s, call: call(s.outside(F16), *s.tensors(F16), ac.Nz2NdParamsFull(1, 9, 32, 1, 9, 40, 1)))


@sample("DataCopy")
def copy_slice(s, call):
    to = [ac.SliceInfo(0, 15, 0, 1, 16), ac.SliceInfo(0, 2, 0, 1, 3)]
    call(*s.tensors(F32), s.outside(F32), to, [ac.SliceInfo(3, 23, 5, 1, 40), ac.SliceInfo(1, 3, 0, 1, 4)], 2)


@sample("DataCopyPad SetPadValue")
def copy_in_padded(s, call):
    if call is ac.SetPadValue:
        call(F16, -2)
    rows = ac.DataCopyExtParams(s.upto(5), 2 * s.upto(120), 2 * s.upto(9, 0), s.upto(1, 0), 0)
    ac.DataCopyPad(*s.tensors(F16), s.outside(F16), rows, ac.DataCopyPadExtParams(s.flip(), s.pick(0, 3), 1, 5))


@sample("DataCopyPad SetAtomicAdd SetAtomicMax SetAtomicMin SetAtomicType SetAtomicNone DisableDmaAtomic InitSocState")
def copy_out(s, call):
    is_setter = call in (ac.SetAtomicAdd, ac.SetAtomicMax, ac.SetAtomicMin)
    if call is not ac.DataCopyPad:
        (call if is_setter else ac.SetAtomicAdd)(F32)
        ac.SetAtomicType(s.pick(F16, F32))
    rows = ac.DataCopyExtParams(s.upto(4), 4 * s.upto(90), 1, 4 * s.upto(9, 0), 0)
    ac.DataCopyPad(s.outside(F32), *s.tensors(F32), rows)
    (call if call in (ac.DisableDmaAtomic, ac.InitSocState) else ac.SetAtomicNone)()


sample("InitOutput Fill InitGlobalMemory")(lambda s, call: call(s.outside(F32), s.upto(300), 4))


@sample("ReadGmByPassDCache WriteGmByPassDCache")
def past_the_cache(s, call):
    words = s.memory.cast(I32)
    ac.WriteGmByPassDCache(words + 20, ac.ReadGmByPassDCache(words + s.upto(9)))


@sample("DataCacheCleanAndInvalid DataCachePreload DataSyncBarrier")
def through_the_cache(s, call):
    numbers = s.outside(F32)
    ac.DataCachePreload(numbers, 0)
    numbers.SetValue(2, s.tensors(F32)[0].GetValue(s.upto(99)))
    ac.DataCacheCleanAndInvalid(ac.CacheLine.ENTIRE_DATA_CACHE, numbers)
    ac.DataSyncBarrier(ac.MemDsbT.DDR)


# High-level calls. Those that take no count work on a whole tensor.
sample("Trunc Frac Sigmoid Tanh Erf Log Log2 Log10 Sin Cos Sign")(lambda s, call: call(*s.floats(2, 512)))
sample("Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh")(lambda s, call: call(*s.floats(2, 512)))
sample("Exp")(lambda s, call: call(s.upto(12, 0), *s.floats(2), s.upto(200)))
sample("Axpy")(lambda s, call: call(*(made := s.tensors(F32, F16, U8))[:2], 1.5, made[2], s.upto(200)))
sample("ReduceSum ReduceMean ReduceMax ReduceMin")(
    lambda s, call: call(s.pick(*ac.ReducePattern), *s.tensors(F32, F32), [3, s.upto(99)], True)
)
sample("Floor Ceil Round Silu Gelu FasterGelu")(lambda s, call: call(*s.floats(2), s.upto(200)))
sample("Fmod Power GeGLU")(lambda s, call: call(*s.floats(3, 512)))
sample("Xor")(lambda s, call: call(*s.tensors(U16, U16, U16)))
sample("Swish")(lambda s, call: call(*s.floats(2), s.upto(200), 1.5))
sample("SwiGLU")(lambda s, call: call(*s.floats(3, 512), 1.5))
sample("ClampMax ClampMin")(lambda s, call: call(*s.floats(2), 2, s.upto(200)))
sample("Arange ArithProgression")(lambda s, call: call(*s.floats(1), 1, 2, s.upto(200)))
sample("Broadcast BroadCast")(lambda s, call: call(*s.floats(2), [3, 16], s.pick([3, 1], [1, 16], [1, 1])))
sample("AscendQuant")(lambda s, call: call(*s.tensors(I8, F16, size=512), 9, 1, 128))
sample("AscendDequant")(lambda s, call: call(*s.tensors(F32, I32, F32), ac.DequantParams(2, 16, 8)))
sample("AscendAntiQuant")(lambda s, call: call(False, *s.tensors(F16, I8, size=256), 1, 0.5, 4))
sample("RmsNorm")(lambda s, call: call(*s.floats(3), 0.1, ac.RmsNormTiling(1, 3, 32, 30)))
sample("LayerNorm")(lambda s, call: call(*s.floats(6), 0.1, ac.LayerNormTiling(3, 1, 32, 30)))
sample("CumSum")(lambda s, call: call(*s.tensors(F32, F32, F32), ac.CumSumInfo(3, 16)))
sample("Sum")(lambda s, call: call(*s.floats(2), ac.SumParams(3, 32, 20)))
sample("Mean")(lambda s, call: call(*s.floats(2), ac.MeanParams(3, 32, 20)))
sample("Concat")(lambda s, call: call(*s.floats(3), 2))
sample("Sort")(lambda s, call: call(True, *s.tensors(F32, F32, U32, F32), 3))
sample("Extract")(lambda s, call: call(*s.tensors(F32, U32, F32), 2))
sample("TopK")(
    lambda s, call: call(*s.tensors(F32, I32, F32, I32, np.bool_), 5, ac.TopkTiling(), ac.TopKInfo(2, 64, 50))
)

_ROWS = ac.SoftMaxShapeInfo(3, 32, 3, 30)
sample("SoftMax")(lambda s, call: call(*s.floats(2), ac.SoftMaxTiling(), _ROWS))
sample("SimpleSoftMax")(lambda s, call: call(*s.floats(4), ac.SoftMaxTiling(), _ROWS))
sample("LogSoftMax")(lambda s, call: call(*s.tensors(F32, F32, F32, F32, U8), ac.LogSoftMaxTiling(), _ROWS))
sample("SoftmaxGrad")(lambda s, call: call(*s.floats(3), ac.SoftMaxTiling(), s.flip(), _ROWS))
sample("SoftmaxGradFront")(lambda s, call: call(*s.floats(3), ac.SoftMaxTiling(), _ROWS))


@sample("AdjustSoftMaxRes")
def adjust_one_row(s, call):
    rows, maxima = s.tensors(F32, F32)
    maxima.SetValue(8, 1)
    call(rows, maxima, 0x3F800000, 0, _ROWS)


sample("SoftmaxFlashV2")(lambda s, call: call(*s.floats(7), ac.SoftMaxTiling(), _ROWS, isUpdate=s.flip()))


@sample("SetFlag WaitFlag PipeBarrier")
def flags(s, call):
    ac.SetFlag(ac.HardEvent.S_V, 3)
    ac.PipeBarrier(ac.PIPE_V)
    ac.WaitFlag(ac.HardEvent.S_V, 3)


@sample("CrossCoreSetFlag CrossCoreWaitFlag SyncAll")
def hardware_barrier(s, call):
    ac.CrossCoreSetFlag(0, ac.PIPE_MTE3, 2)
    ac.CrossCoreWaitFlag(2)
    ac.SyncAll()


@sample("SyncAll")
def software_barrier(s, call):
    call(global_tensor(s.workspace), *s.tensors(I32))


@sample("IBSet IBWait")
def signal_to_itself(s, call):
    arguments = global_tensor(s.workspace + 64), *s.tensors(I32), ac.GetBlockIdx(), 0
    ac.IBSet(*arguments)
    ac.IBWait(*arguments)


@sample("InitDetermineComputeWorkspace WaitPreBlock NotifyNextBlock")
def take_turns(s, call):
    arguments = global_tensor(s.workspace + 128), *s.tensors(I32)
    ac.InitDetermineComputeWorkspace(*arguments)
    ac.WaitPreBlock(*arguments)
    ac.NotifyNextBlock(*arguments)


sample("DumpTensor")(lambda s, call: call(*s.floats(1), 0, 8))
sample("DumpAccChkPoint")(lambda s, call: call(*s.floats(1), 0, 16, 8))
fixed("ICachePreLoad", 1)
fixed("Trap GetSystemCycle")

# These give a number or an object, and touch neither memory nor a mode.
PURE = """
    GetTPipePtr GetBlockIdx GetBlockNum GetSubBlockIdx GetSubBlockNum GetTaskRatio GetTaskRation
    GetDataBlockSizeInBytes GetSysWorkSpacePtr SetSysWorkspace GetUserWorkspace PopStackBuffer DivCeil AlignUp
    GetBitCount GetSFFValue ScalarGetCountOfValue ScalarGetSFFValue CountLeadingZero CountBitsCntSameAsSignBit
    ScalarCountLeadingZero CeilDivision ScalarCast ToBfloat16 ToFloat SoftMaxFlashV2TilingFunc GetSortLen
    GetSortOffset GetSortTmpSize GetConcatTmpSize SetNextTaskStart WaitPreTaskEnd
""".split()  # noqa: SIM905
ONLY_ON_310P = {"Scatter", "RpSort16", "ProposalConcat", "ProposalExtract", "MrgSort4", "VectorPadding"}
