"""Ordinary pdb inside a kernel, and how values print there."""

import subprocess
import sys

import numpy as np
import pytest
from lanescope.emulator import Machine, pointer
from lanescope.isa import rvv

SCRIPT = """
import sys
import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv

def kernel(x):
    v = rvv.vle32_v_i32m1(x, 3)
    big = rvv.vmsgt(v, 1, 3)
    breakpoint()
    v = rvv.vadd(big, v, 10, 3)
    rvv.vse32(big, x, v, 3)

x = np.array([1, 2, 3], np.int32)
run = Machine("rvv", record=sys.argv[1]).run(kernel, x)
print("result", x, run.findings, len(run.trace))
"""


@pytest.mark.parametrize("record", ["events", "values"])
def test_pdb_shows_values_and_what_is_typed_there_draws_no_finding(tmp_path, record):
    (tmp_path / "script.py").write_text(SCRIPT)
    typed = "p v\np big\np x + 1\np x[7]\np v + 1\ndisplay v\nuntil 12\nwhere\ncontinue\n"
    command = [sys.executable, "script.py", record]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    for expected in (
        "<vint32m1_t %0 [1 2 3 | tail: ?]>",
        "<vbool32_t %1 [0 1 1 | tail: ?]>",
        "<int32 pointer to x[1] of 3: [2 3]>",
        "out-of-bounds: a scalar load reads 5 elements past the end of `x`",
        "Python's operators, indexing and `if` do not apply",
        "display v: <vint32m1_t %2 [(?) 12 13 | tail: ?]>",
        "-> rvv.vse32(big, x, v, 3)",
        "result [ 1 12 13] [] 4",
    ):
        assert expected in done.stdout


def test_long_vectors_and_tuples_stay_short():
    def kernel(x):
        return repr(rvv.vmv_v_x_u8m8(7, 100)), repr(rvv.vlseg2e64_v_u64m1x2(x, 1)), repr(rvv.vid_v_u16m8(64 * 8))

    splat, pair, _ = Machine("rvv").run(kernel, np.array([5, 6], np.uint64)).result
    assert splat == "<vuint8m8_t %0 [7 <100 times> | tail: ? <28 times>]>"
    assert pair == "<vuint64m1x2_t %1 [5 | tail: ?] [6 | tail: ?]>"
    *_, numbers = Machine("rvv", vlen=1024).run(kernel, np.array([5, 6], np.uint64)).result
    assert " 31 ... 480 " in numbers and numbers.endswith(" 511]>")


def test_a_pointer_shows_what_lies_ahead_of_it():
    x = pointer(np.arange(20, dtype=np.int16))
    assert repr(x + 2) == "<int16 pointer to array[2] of 20: [2 3 4 5 6 7 8 9 ...]>"
    assert repr(x + 20) == "<int16 pointer to array[20] of 20>"
    assert repr((x + 19).cast(np.uint8)) == "<uint8 pointer to byte 38 of `array` (20 x int16): [19 0]>"


def test_undefined_memory_shows_as_such_and_showing_it_is_no_use():
    def kernel():
        scratch = pointer(np.zeros(3, np.uint32))
        rvv.vse32(scratch, rvv.vid_v_u32m1(2), 3)
        return repr(scratch)

    assert Machine("rvv").run(kernel).result == "<uint32 pointer to array[0] of 3: [0 1 ?]>"
