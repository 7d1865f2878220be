"""What the commands print, and what the evaluator refuses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lanescope.emulator import Machine
from lanescope.isa import rvv
from lanescope.tools import Debugger
from lanescope.tools.debugger.commands import COMMAND_NAMES, Commands


class Scaler:
    def __init__(self):
        self.slope, self.note = 0.25, "[red]\x1b[31m"

    def scale(self, x):
        vx = rvv.vle32_v_f32m2(x, 6)
        negative = rvv.vmflt(vx, 0.0, 6)
        scaled = rvv.vfmul_mu(negative, vx, vx, self.slope, 6)
        rvv.vse32(x, scaled, 6)


def leaky(x, grid):
    sizes, rest = [1, 2.5], x + 2  # noqa: F841
    Scaler().scale(x)


@pytest.fixture(scope="module")
def run():
    x, grid = np.array([3, -8, 1, -4, -2, 7], np.float32), np.arange(600, dtype=np.int16).reshape(2, 300)
    return Machine("rvv", record="values").run(leaky, x, grid)


@pytest.fixture
def at_store(run):
    debugger = Debugger(run)
    debugger.goto(3)
    return debugger


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("print scaled", "scaled = [3.0] -2.0 [1.0] -1.0 -0.5 [7.0] | nan? nan?"),
        ("p negative[0:3]", "= 0 1 0"),
        ("P/X VX[1]", "= 0xc1000000"),
        ("p %1[1]", "= True"),
        ("p/d vx[0]", f"= {0x40400000}"),
        ("p/u8 x[0]", "= 0 0 64 64"),
        ("p/x/u16 x[0]", "= 0x0000 0x4040"),
        ("p/x 255", "= 0xff"),
        ("p *rest@2", "= 1.0 -4.0 (2 x float32 from x[2])"),
        ("p rest[-1]", "= -8.0 (the float32 at x[1])"),
        ("p ::grid[1, 2]", "= 302"),
        ("p grid", "and 344 more; a slice shows them: [256:]"),
        ("p self.slope * 2", "= 0.5"),
        ("p self", ".slope = 0.25"),
        ("p self.note", r"[red]\x1b[31m"),
        ("p sizes", "= [1, 2.5]\n(sizes is a variable of leaky)"),
        ("p SUM(vx)", "= -3.0"),
        ("p sum(undefined(vx))", "= 2"),
        ("p vx[7] + 1", "= | nan?"),
        ("p $vl", "= 6"),
        ("x/2 &x[3]", "&x[3] = -4.0 -2.0"),
        ("x/2xh x", "= 0x0000 0x4040"),
        ("i lo", "x = &x[0] 3.0 -8.0"),
        ("info registers vl SEW", "$vl = 6\n$sew = 32"),
        ("INFO STATE", "vl = 6\nvlmax = 8\nsew = 32\nlmul = 2"),
        ("info memory", "grid: 2 x 300 x int16"),
        ("info event", "vs3 = 3.0 -2.0 1.0"),
        ("bt", "#1 leaky at test_commands.py"),
        ("list", "=> 21 rvv.vse32(x, scaled, 6)"),
        ("list leaky", "Scaler().scale(x)"),
        ("info frame", "scale at test_commands.py:21"),
        (r"echo [red] first\nsecond\n", "[red] first\nsecond"),
        ("disas", "=> event 3: vse32.v rs1=x[0] vs3=scaled"),
        ("why scaled[1]", "memory: x[1] = -8.0 input"),
        ("why scaled[0]", "vd, undisturbed: vx[0] = 3.0"),
        ("why x[1]", "it is written later in the run: `goto 4`"),
        ("help b", "break vfadd if vl < 8"),
        ("help expressions", "the result of event 7"),
        ("GOTO END", "This is the end of the run."),
    ],
)
def test_answers(at_store, ask, command, printed):
    assert printed in ask(at_store, command)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("brake 3", "did you mean break"),
        ("re", "could be reverse-next or"),
        ("step two", "not a whole number"),
        ("finish 3", "takes no arguments"),
        ("print", "print needs more"),
        ("set n = 3", "not changed"),
        ("print vx = 3", "write == to compare"),
        ("print scald", "did you mean scaled"),
        ("print x[6]", "out of bounds"),
        ("print vx[8]", "out of bounds"),
        ("print *self.slope", r"`self.slope` has no elements"),
        ("print %99", "there is no event 99"),
        ("print/q vx", "no format /q"),
        ("print 1 // 0", "by zero"),
        ("print 9 ** 9 ** 9", "too large"),
        ("print 'a' * 10 ** 9", "needs numbers"),
        ("print " + "(" * 300 + "1" + ")" * 300, "at most 400 characters"),
        ("print __import__('os')", "there is no function"),
        ("print vx.__class__", "no recorded attribute"),
        ("print [vx, vx]", "not something the debugger works out"),
        ("why self.slope", "no lane or element"),
        ("x/4 vx", "not in memory"),
        ("delete 4", "there is no breakpoint 4"),
        ("list leeky", "did you mean leaky"),
        ("x/2i x", "only instructions that ran"),
        ("up 2", "the outermost is 1"),
        ("info colours", "there is no `info colours`"),
    ],
)
def test_refusals(at_store, ask, command, message):
    with pytest.raises(ValueError, match=message):
        ask(at_store, command)
    assert at_store.position == 3


def test_temporary_breakpoints_go(run, ask):
    debugger = Debugger(run)
    ask(debugger, "tbreak vmflt", "c", "until vse32")
    assert (debugger.position, debugger.breakpoints) == (3, [])
    assert ask(debugger, "b vfmul if $vl == 6", "b vle32", "clear vfmul", "i b") == "Breakpoint 4: vle32.v"
    assert "Breakpoint 4" in ask(debugger, "run")


def test_a_display_follows_the_moves(run, ask):
    debugger = Debugger(run)
    assert "1: x[1] = -2.0" in ask(debugger, "display x[1]", "continue")
    assert "1:" not in ask(debugger, "display x[1]", "undisplay", "start")


def test_long_chains_are_folded_and_summed_up(debug):
    def total(n, x, out):
        sums = rvv.vmv_v_x_i32m4(0, 16)
        for i in range(0, n, 16):
            sums = rvv.vadd(sums, rvv.vle32_v_i32m4(x + i, 16), 16)
        rvv.vse32(out, rvv.vredsum(sums, rvv.vmv_s_x_i32m1(0, 1), 16), 1)

    debugger = debug(total, 160, np.ones(160, np.int32), np.zeros(1, np.int32))
    debugger.resume()
    lines = str(debugger.why("out[0]")).splitlines()
    assert len(lines) < 45
    assert "in all: 24 instructions" in lines[-1]
    assert lines[-1].endswith("from x[0-159]")
    inputs = [cause.element for cause in debugger.why("out[0]", limit=1000).walk() if cause.how == "input"]
    assert sorted(inputs) == [("x", index) for index in range(160)]


WORDS = [
    "x",
    "vx",
    "negative",
    "grid",
    "::grid",
    "self",
    "sizes",
    "rest",
    "%2",
    "$vl",
    "0",
    "1",
    "7",
    "99999999999999999999",
]
WORDS += [
    "1.5",
    "'a'",
    "None",
    "True",
    "if",
    "finding",
    "vfmul",
    "sum(",
    "u8(",
    "f64(",
    "len(",
    "abs(",
    "max(",
    ".slope",
]
WORDS += [
    *"[]():,+-*/@&|~!<%",
    "[0]",
    "[1:]",
    "[::-1]",
    "[:0]",
    "==",
    "**",
    "<<",
    "&&",
    "/x ",
    "/f ",
    "/c ",
    "/u16 ",
    " ",
]


@settings(max_examples=600)
@given(
    st.sampled_from([*COMMAND_NAMES, *["print", "why", "watch", "break if"] * 10]),
    st.lists(st.sampled_from(WORDS), max_size=5),
    st.integers(0, 4),
)
def test_any_command_gives_printable_lines_or_a_clear_error(run, name, words, position):
    debugger = Debugger(run)
    debugger.goto(position)
    commands = Commands(debugger)
    for text in (f"{name} {''.join(words)}", "reverse-continue", "continue"):
        try:
            assert all(line.plain.isprintable() for line in commands.execute(text))
        except ValueError as error:
            assert str(error)


def test_a_variable_is_gone_once_the_kernel_has_returned(run, ask):
    with pytest.raises(ValueError, match="the kernel has returned, and `back` steps into it"):
        ask(Debugger(run), "continue", "print scaled")
