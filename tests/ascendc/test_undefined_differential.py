"""Random calls on a partly written buffer, under several initial fills: every bit that differs must be marked."""

import ml_dtypes
import numpy as np
import pytest
from ascend_harness import global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.core.instruction import Instruction
from lanescope.isa.ascendc.core.storage import Region

SLOTS, SLOT = 8, 1024
F16, F32, I16, I32, U8, U16, U32 = np.float16, np.float32, np.int16, np.int32, np.uint8, np.uint16, np.uint32


class Program:
    """Each public method issues one kind of call, on distinct slots and with random parameters."""

    def __init__(self, seed, memory):
        self.rng, self.memory = np.random.default_rng(seed), memory

    def _pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def _upto(self, most, least=1):
        return int(self.rng.integers(least, most + 1))

    def _tensors(self, *dtypes):
        slots = self.rng.permutation(SLOTS).tolist()
        return [
            local(each, slot * SLOT, SLOT // np.dtype(each).itemsize) for each, slot in zip(dtypes, slots, strict=False)
        ]

    def _mask(self):
        return self._pick(self._upto(64), [self._upto(2**62), 0])

    def binary(self):
        call, dtype = self._pick(ac.Add, ac.Mul, ac.Max, ac.Sub), self._pick(F16, F32, I16, I32)
        strides = ac.BinaryRepeatParams(1, self._upto(2), 1, 8, 8, self._pick(0, 8))
        call(*self._tensors(dtype, dtype, dtype), *self._pick([self._upto(200)], [self._mask(), 2, strides]))

    def accumulate(self):
        ac.MulAddDst(*self._tensors(F32, F32, F32), self._mask(), 3, ac.BinaryRepeatParams(1, 1, 1, 0, 8, 8))

    def scale(self):
        dtype = self._pick(F16, I32)
        ac.Muls(*self._tensors(dtype, dtype), self._pick(0, 3), self._upto(200))

    def logic(self):
        self._pick(ac.And, ac.Or)(*self._tensors(U16, U16, U16), self._upto(400))

    def shift(self):
        tensors, amount = self._tensors(I32, I32), self._upto(31)
        ac.ShiftLeft(*tensors, amount, self._upto(200))
        ac.ShiftRight(
            *self._tensors(I32, I32), amount, self._mask(), 2, ac.UnaryRepeatParams(), self._pick(True, False)
        )

    def cast(self):
        to, of = self._pick((F16, F32), (I32, F32), (ml_dtypes.int4, F16), (F16, ml_dtypes.int4))
        mode = ac.RoundMode.CAST_NONE if of is ml_dtypes.int4 else ac.RoundMode.CAST_RINT
        ac.Cast(*self._tensors(to, of), mode, 2 * self._upto(100))

    def dequantise(self):
        ac.SetDeqScale(0.01, 1, True)
        ac.CastDequant(*self._tensors(np.int8, I16), self._upto(200), isVecDeq=False)

    def fill(self):
        ac.Duplicate(*self._tensors(F16), 1.5, self._upto(512))

    def compare_and_select(self):
        bits, dst, a, b = self._tensors(U8, F32, F32, F32)
        if self._pick(True, False):
            ac.Compare(bits, a, b, self._pick(*ac.CMPMODE), 128)
        ac.Select(dst, bits, a, b, self._pick(ac.SELMODE.VSEL_CMPMASK_SPR, ac.SELMODE.VSEL_TENSOR_TENSOR_MODE), 100)

    def compare_register(self):
        bits, a, b = self._tensors(U8, F16, F16)
        ac.Compare(a, b, ac.CMPMODE.LT, self._mask(), ac.BinaryRepeatParams())
        ac.GetCmpMask(bits)

    def reduce_within_repeats(self):
        tensors = self._tensors(F32, F32)
        if self._pick(True, False):
            self._pick(ac.WholeReduceSum, ac.WholeReduceMax)(*tensors, self._mask(), 3, 1, 1, 8)
        else:
            self._pick(ac.BlockReduceMin, ac.PairReduceSum)(*tensors, 3, self._mask(), 1, 1, 8)

    def reduce_all(self):
        call, extra = self._pick((ac.ReduceSum, []), (ac.ReduceMax, [True]), (ac.ReduceMin, [False]))
        call(*self._tensors(F32, F32, F32), self._upto(200), *extra)

    def gather(self):
        dst, src, offsets = self._tensors(F32, F32, U32)
        for index in range(8):
            offsets.SetValue(index, 4 * self._upto(255))
        ac.Gather(dst, src, offsets, 0, 8)
        ac.GatherMask(*self._tensors(F16, F16), self._upto(6), False, 0, ac.GatherMaskParams(1, 2, 8, 8))

    def rearrange(self):
        ac.Brcb(*self._tensors(F16, F16), self._upto(4), ac.BrcbRepeatParams())
        ac.Transpose(*self._tensors(F16, F16))
        dst, src, other = self._tensors(F16, F16, F16)
        sources = [self._pick(src, other)[16 * row] for row in range(16)]
        ac.TransDataTo5HD([dst[16 * row] for row in range(16)], sources, ac.TransDataTo5HDParams())

    def sort_and_merge(self):
        dtype = self._pick(F16, F32)
        runs, scores, indices, merged = self._tensors(dtype, dtype, U32, dtype)
        ac.Sort32(runs, scores, indices, 2)
        lists = ac.MrgSortSrcList(runs, runs[256 // np.dtype(dtype).itemsize])
        ac.MrgSort(merged, lists, ac.MrgSort4Info([self._upto(32), self._upto(32), 0, 0], False, 3, 1))

    def copy_out(self):
        if self._pick(True, False, False):
            ac.SetAtomicAdd(F16)
        rows = ac.DataCopyExtParams(self._upto(3), 2 * self._upto(60), 1, 2 * self._upto(9, 0), 0)
        ac.DataCopyPad(self.memory[self._upto(99)], *self._tensors(F16), rows)
        ac.SetAtomicNone()

    def copy_in(self):
        rows = ac.DataCopyExtParams(self._upto(3), 2 * self._upto(60), 2 * self._upto(9, 0), 1, 0)
        padding = ac.DataCopyPadExtParams(self._pick(True, False), self._pick(0, 3), 0, 1)
        ac.DataCopyPad(*self._tensors(F16), self.memory[self._upto(99)], rows, padding)


STEPS = [step for name, step in vars(Program).items() if not name.startswith("_")]


def outcome(seed, fill):
    """The bytes of the unified buffer and of global memory after a program, and their undefined bits."""

    def kernel(pointer):
        op, memory = Instruction("probe"), global_tensor(pointer)
        op.state.ub[: SLOTS * SLOT] = fill
        program = Program(seed, memory)
        for slot in range(SLOTS):
            size = int(program.rng.choice([SLOT, SLOT, 2 * program.rng.integers(1, 200)]))
            rows, padding = ac.DataCopyExtParams(1, size, 0, 0, 0), ac.DataCopyPadExtParams()
            ac.DataCopyPad(local(F16, slot * SLOT, SLOT // 2), memory[16 * slot], rows, padding)
        for number in program.rng.integers(len(STEPS), size=6):
            ac.PipeBarrier(ac.PIPE_ALL)
            STEPS[number](program)
        ac.PipeBarrier(ac.PIPE_ALL)
        whole = Region("", local(U8, 0, SLOTS * SLOT), SLOTS * SLOT), Region("", memory.ReinterpretCast(U8), 2 * SLOT)
        found = [op.fetch(region) for region in whole]
        return np.hstack([each.values for each in found]), np.vstack([each.byte_marks() for each in found])[:, 0] & 0xFF

    return (
        Machine("ascend910b", strict=False)
        .run(kernel, np.random.default_rng(seed).normal(size=SLOT).astype(F16))
        .result
    )


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_every_bit_that_depends_on_the_initial_fill_is_marked(first_seed):
    differing = marked = 0
    for seed in range(first_seed, first_seed + 30):
        values, marks = outcome(seed, 0)
        for fill in (0xFF, np.random.default_rng(seed).integers(256, size=SLOTS * SLOT)):
            changed = outcome(seed, fill)[0] ^ values
            assert not (changed & ~marks).any(), f"seed {seed}, bytes {np.flatnonzero(changed & ~marks)}"
        differing, marked = differing + np.count_nonzero(changed), marked + np.count_nonzero(marks)
    assert differing > 0.8 * marked > 0  # Marking everything would pass the check above.
