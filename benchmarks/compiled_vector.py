"""CPU time for each vector instruction: the same loops as machine code and as Python intrinsics."""

import tempfile
import time
from pathlib import Path

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv
from lanescope.isa.compiled import build

PASSES, TRIALS = 2000, 3

SOURCE = """
#include <riscv_vector.h>
#define LOOP for (int i = 0; i < passes; i++, x += 8, y += 8)
void saxpy(float *x, float *y, size_t vl, int passes) {
  LOOP __riscv_vse32(y, __riscv_vfmacc(__riscv_vle32_v_f32m2(y, vl), 2.0f, __riscv_vle32_v_f32m2(x, vl), vl), vl);
}
void masked(int *x, int *y, size_t vl, int passes) {
  LOOP {
    vint32m2_t v = __riscv_vle32_v_i32m2(x, vl);
    vbool16_t m = __riscv_vmsgt(v, 3, vl);
    __riscv_vse32(m, y, __riscv_vmul(m, __riscv_vadd(m, v, 5, vl), v, vl), vl);
  }
}
void shuffle(int *x, int *y, size_t vl, int passes) {
  LOOP {
    vint32m2_t v = __riscv_vslide1down(__riscv_vlse32_v_i32m2(x + 7, -4, vl), i, vl);
    __riscv_vse32(y, __riscv_vredsum(v, __riscv_vle32_v_i32m1(y, 1), vl), 1);
  }
}
"""


def saxpy(x, y, vl, passes):
    for _ in range(passes):
        total = rvv.vfmacc_vf_f32m2(rvv.vle32_v_f32m2(y, vl), 2.0, rvv.vle32_v_f32m2(x, vl), vl)
        rvv.vse32_v_f32m2(y, total, vl)
        x, y = x + 8, y + 8


def masked(x, y, vl, passes):
    for _ in range(passes):
        v = rvv.vle32_v_i32m2(x, vl)
        m = rvv.vmsgt_vx_i32m2_b16(v, 3, vl)
        rvv.vse32_v_i32m2_m(m, y, rvv.vmul_vv_i32m2_m(m, rvv.vadd_vx_i32m2_m(m, v, 5, vl), v, vl), vl)
        x, y = x + 8, y + 8


def shuffle(x, y, vl, passes):
    for i in range(passes):
        v = rvv.vslide1down_vx_i32m2(rvv.vlse32_v_i32m2(x + 7, -4, vl), i, vl)
        rvv.vse32_v_i32m1(y, rvv.vredsum_vs_i32m2_i32m1(v, rvv.vle32_v_i32m1(y, 1), vl), 1)
        x, y = x + 8, y + 8


def microseconds(kernel, dtype, vl):
    """The loop's scalar instructions and `vsetvli`s are charged to its vector instructions."""
    x = np.random.default_rng(0).integers(8, size=8 * PASSES).astype(dtype)
    start = time.process_time()
    run = Machine("rvv").run(kernel, x, x.copy(), vl, PASSES)
    spent = time.process_time() - start
    return 1e6 * spent / sum(event.name[0] == "v" and event.pipe != "scalar" for event in run.trace)


def main():
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "loops.c")).write_text(SOURCE)
        program = build(source)
    print("loop      vl  Python  compiled  ratio")
    for kernel, dtype in ((saxpy, np.float32), (masked, np.int32), (shuffle, np.int32)):
        for vl in (8, 7):
            twins = (kernel, program[kernel.__name__])
            python, compiled = np.min([[microseconds(each, dtype, vl) for each in twins] for _ in range(TRIALS)], 0)
            print(f"{kernel.__name__:8} {vl:3} {python:4.1f} µs {compiled:6.1f} µs {compiled / python:6.2f}")


if __name__ == "__main__":
    main()
