"""Every call's samples are run in Python, written down as C++, and run again."""

import os
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import pytest
from ascend_harness import global_tensor, local
from ascend_samples import ONLY_ON_310P, SAMPLES, SLOT, SLOTS, Draw, image, load
from cpp_spelling import Statements, c_type
from lanescope.emulator import Machine, Pointer
from lanescope.emulator.pointers import resolve
from lanescope.isa import ascendc as ac
from lanescope.isa.ascendc.core.storage import address_of, element_bits, home_of
from lanescope.isa.ascendc.core.table import CALLS, Call
from lanescope.isa.compiled import build

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("LANESCOPE_EFFORT", "1")))
CASES = [(name, number) for name, samples in SAMPLES.items() for number in range(len(samples))]
START = """
#include "kernel_operator.h"
using namespace AscendC;

template <class T> __aicore__ __attribute__((noinline)) LocalTensor<T> local(uint32_t address, uint32_t count) {
    return LocalTensor<T>(TPosition::VECCALC, address, count);
}
template <class T> __aicore__ __attribute__((noinline)) GlobalTensor<T> global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}
"""


class Transcript:
    """The C++ for what a Python kernel calls, and the scalars that the calls gave."""

    def __init__(self):
        self.code, self.results, self._tensors, self._is_inside = Statements(self._place), [], {}, False

    def watch(self, stack):
        for owner, name, note in [
            (Call, "__call__", self._call),
            (ac.LocalTensor, "__init__", self._made),
            (ac.LocalTensor, "SetValue", self._set),
            (ac.GlobalTensor, "SetValue", self._set),
            (ac.LocalTensor, "GetValue", self._get),
        ]:
            stack.enter_context(patch.object(owner, name, self._noting(getattr(owner, name), note)))

    def _noting(self, method, note):
        def noting(instance, *args, **keywords):
            if self._is_inside:
                return method(instance, *args, **keywords)
            self._is_inside, results = True, [None]
            try:
                results.append(method(instance, *args, **keywords))  # An assignment here would name a tensor.
                return results[-1]
            finally:
                note(results[-1], instance, *args, **keywords)
                self._is_inside = False

        return noting

    def _call(self, result, call, *args, **keywords):
        self._keep(self.code.call(call.name, args, keywords, result is not None), result)

    def _made(self, _, tensor, dtype, *place):
        if place:
            made = f"local<{c_type(dtype)}>({place[1]}, {place[2]})"
            self._tensors[home_of(tensor)] = self.code.variable("auto", made)

    def _set(self, _, tensor, index, value):
        self.code.lines.append(f"{self._place(tensor)}.SetValue({index}, {self.code.value(value)});")

    def _get(self, result, tensor, index):
        self._keep([self.code.variable("auto", f"{self._place(tensor)}.GetValue({index})")], result)

    def _keep(self, variables, result):
        values = result if isinstance(result, tuple) else [] if result is None else [result]
        for variable, value in zip(variables, values, strict=True):
            self.code.lines.append(f"results[{len(self.results)}] = {variable};")
            self.results.append(float(value))

    def _place(self, operand):
        element = c_type(operand.dtype)
        if isinstance(operand, Pointer):
            buffer, offset = resolve(operand)
            return f"(__gm__ {element}*)({buffer.name} + {offset})"
        home, address = home_of(operand), address_of(operand)
        if isinstance(operand, ac.GlobalTensor):
            return f"global<{element}>({home.name} + {address})"
        if home is None:
            return f"LocalTensor<{element}>()"
        skipped = (address - home.start) * 8 // element_bits(operand.dtype)
        return self._tensors[home] + f"[{skipped}]" * bool(skipped)


class Trial:
    def __init__(self, name, number, seed):
        self.kernel, self.seed, transcript = f"{name}_{number}_{seed}", seed, Transcript()
        self.chip = "ascend310p" if name in ONLY_ON_310P else "ascend910b"

        def kernel(slots, memory, workspace, results):
            with ExitStack() as stack:
                transcript.watch(stack)
                load(slots)
                SAMPLES[name][number](Draw([seed, *name.encode()], memory, workspace), CALLS[name])
                ac.PipeBarrier(ac.PIPE_ALL)
                ac.DataCopy(global_tensor(slots), local(np.uint8, 0, SLOTS * SLOT), SLOTS * SLOT)

        self.wanted, self.arrays = self.run(kernel)
        self.results = transcript.results
        parameters = "GM_ADDR slots, GM_ADDR memory, GM_ADDR workspace, __gm__ double* results"
        lines = [f'extern "C" __global__ __aicore__ void {self.kernel}({parameters}) {{', *transcript.code.lines, "}\n"]
        self.text = "\n".join(lines)

    def run(self, kernel):
        arrays = image(self.seed), image(self.seed + 1000), np.zeros(256, np.int32), np.zeros(8)
        return Machine(self.chip, strict=False).run(kernel, *arrays), arrays


def events_of(run):
    return [(each.name, each.pipe, each.config, each.operands) for each in run.trace if each.pipe != "S"]


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    made = {(*case, seed): Trial(*case, seed) for case in CASES for seed in SEEDS}
    folder, programs = tmp_path_factory.mktemp("samples"), {}
    for chip in ("ascend910b", "ascend310p"):
        (folder / f"{chip}.cpp").write_text(START + "".join(each.text for each in made.values() if each.chip == chip))
        programs[chip] = build(folder / f"{chip}.cpp", flags=["-O1"])
    return made, programs


@pytest.mark.parametrize(("name", "number"), CASES)
def test_a_call_does_the_same_in_both_languages(trials, name, number):
    made, programs = trials
    for seed in SEEDS:
        trial = made[name, number, seed]
        run, (*arrays, results) = trial.run(programs[trial.chip][trial.kernel])
        assert {each.code for each in run.findings} == {each.code for each in trial.wanted.findings}, trial.text
        assert events_of(run) == events_of(trial.wanted)
        assert all(map(np.array_equal, arrays, trial.arrays))
        if name != "GetSystemCycle":
            np.testing.assert_array_equal(results[: len(trial.results)], trial.results)
