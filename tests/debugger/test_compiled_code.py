"""Registers, addresses, C variables and disassembly."""

import numpy as np
import pytest
from lanescope.emulator.core import Core
from lanescope.isa.compiled import build
from lanescope.tools.cli import app
from typer.testing import CliRunner

pytest.importorskip("ziglang")

ASSEMBLY = """\
    .text
    .globl clip
    .type clip, @function
clip:
1:  vsetvli t0, a0, e32, m2, ta, mu
    vle32.v v8, (a1)
    vmslt.vi v0, v8, 0
    vadd.vx v8, v8, a2, v0.t
    vse32.v v8, (a1)
    sh2add a1, t0, a1
    sub a0, a0, t0
    bnez a0, 1b
    ret
"""
C = """\
#include <riscv_vector.h>
__attribute__((noinline)) void scale(unsigned long n, float a, const float *x, float *y) {
  for (unsigned long vl; n > 0; n -= vl, x += vl, y += vl) {
    vl = __riscv_vsetvl_e32m1(n);
    vfloat32m1_t vx = __riscv_vle32_v_f32m1(x, vl);
    __riscv_vse32_v_f32m1(y, __riscv_vfmul_vf_f32m1(vx, a, vl), vl);
  }
}
int main(int argc, char **argv) {
  float in[6] = {1, 2, 3, 4, 5, 6}, out[6];
  scale(5 + argc, 2 * argc, in, out);
  return out[5] != 12;
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    (folder / "clip.S").write_text(ASSEMBLY)
    (folder / "scale.c").write_text(C)
    return folder


@pytest.fixture
def clip(debug, folder):
    """Two strips of eight events."""
    x = np.array([1, -2, 3, -4, 5, -6, 7, -8, 9, -10, 11], np.int32)
    return debug(build(folder / "clip.S")["clip"], 11, x, 100)


def test_registers(clip, ask):
    clip.goto(12)
    assert [clip.evaluate(name) for name in ("$a0", "A0", "$x10", "$t0", "$vl", "*$a1", "$a1[-1]")] == [3] * 5 + [9, 92]
    assert ask(clip, "print $v8").startswith("$v8 = [9] 90 [11] | ")
    assert "in v8-v9" in ask(clip, "print $v8")
    assert ask(clip, "print v0").startswith("v0 = 0 1 0 | ")
    assert ask(clip, "print/x v8[1]") == "v8[1] = 0x0000005a"
    assert ask(clip, "print $a1").endswith("[8]")
    assert ask(clip, "x/2dw $a1 + 4").endswith("[9] = -10 11 (2 x int32)")
    listed = [line.partition(" =")[0] for line in ask(clip, "info registers").splitlines()]
    assert {"vl", "a0", "t0", "v0", "v8"} <= set(listed)
    assert not {"v9", "t1", "s1", "a3"} & set(listed)
    with pytest.raises(ValueError, match="where there is no memory"):
        clip.evaluate("*$a0")


def test_stepping_back_restores_the_registers(clip, ask):
    forwards = [ask(clip, "step", "info registers") for _ in range(len(clip.run.trace))]
    assert [ask(clip, "back", "info registers") for _ in forwards[1:]] == forwards[-2::-1]


@pytest.mark.parametrize(
    ("command", "positions"),
    [
        ("break 8", [3, 11]),
        ("break vadd if $a0 < 8", [11]),
        ("break if a0 == 3", [7]),
        ("watch $a0", [7, 15]),
        ("watch v8", [2, 4, 10, 12]),
        ("watch $a1[9]", [13]),
    ],
)
def test_stops(clip, ask, command, positions):
    ask(clip, command)
    found = []
    while clip.resume().breakpoint:
        found.append(clip.position)
    assert found == positions


def test_a_breakpoint_at_an_address(clip):
    clip.step(2)
    clip.break_at(f"*{clip.evaluate('$pc'):#x}")
    assert clip.resume().position == 10


def test_why_goes_through_registers(clip):
    clip.goto(5)
    tree = clip.why("$a1[5]")
    assert tree.value == 94
    assert {cause.value for cause in tree.walk() if cause.how == "input"} == {-6, 100}
    assert "vs2: v8[5] = -6" in str(tree)


@pytest.mark.parametrize("level", ["0", "2"])
def test_a_c_program(folder, level):
    commands = "break vfmul\nc\nc\nbt\nprint a\nwhy out[5]\ndisassemble\nfinish\nwhy/200 out[5]\n"
    result = CliRunner().invoke(app, ["debug", str(folder / "scale.c"), "-O", level], input=commands)
    assert result.exit_code == 0, result.output
    printed = " ".join(result.output.split())
    for expected in ("main at scale.c:11", "a = 2.0", "scale.c:6 __riscv_vse32", "out[5] = 12.0", "[1] = 6.0"):
        assert expected in printed, result.output
    assert "out[5] = 0.0 on the stack from the start" in printed


def test_a_variable_that_is_optimised_out_is_never_given_a_value(debug, folder, ask):
    debugger = debug(build(folder / "scale.c")["scale"], 4, 2.0, np.ones(4, np.float32), np.zeros(4, np.float32))
    assert "=> event" in ask(debugger, "break vfmul", "continue", "x/3i $pc")
    assert debugger.locals()["vx"] == "<optimised out>"
    for command in ("print vx[0]", "why vx", "why vx[0]", "print not vx", "print sum(vx)"):
        with pytest.raises(ValueError, match="optimised out"):
            ask(debugger, command)


def test_an_interrupt_is_told_the_line_of_compiled_code(debug, folder, monkeypatch):
    emit = Core.emit

    def interrupted(core, operation, *details, **more):
        if operation.name == "vadd.vx":
            raise KeyboardInterrupt
        return emit(core, operation, *details, **more)

    monkeypatch.setattr(Core, "emit", interrupted)
    with pytest.raises(KeyboardInterrupt) as caught:
        debug(build(folder / "clip.S")["clip"], 4, np.zeros(4, np.int32), 1)
    assert caught.value.__notes__[0].endswith("clip.S:8  vadd.vx v8, v8, a2, v0.t")
