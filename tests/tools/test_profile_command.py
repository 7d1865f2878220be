from pathlib import Path

import numpy as np
import pytest

HALF = """
def half(x, y, n):
    rvv.vse32(y, rvv.vle32_v_f32m8(x, n), n)  # \x1b[31m[bold]
for n in map(int, sys.argv[-1].split("+")):
    print("running")
    Machine("rvv", record="none").run(half, np.ones(8, np.float32), np.ones(8, np.float32), n)
"""
PROGRAM = """
float x[4096];
int main(void) {
    for (int i = 0; i < N; i++) x[i] += i;
    return x[1] != 1;
}
"""


def labels(facts):
    return [each["label"] for each in facts["runs"]]


def test_text_and_json_give_the_same_profile(lanescope):
    text, [facts] = lanescope("profile", "saxpy"), lanescope("profile", "saxpy", "--json")["runs"]
    assert facts["cycles"] == lanescope("run", "saxpy", "--json")["runs"][0]["cycles"]
    assert facts["bottleneck"] in " ".join(text.split())
    assert facts["lines"][0]["source"] in text
    assert "other lines" in lanescope("profile", "softmax", "--lines", "2")


def test_a_script_and_its_saved_trace_show_untouched_elements(lanescope, script):
    name = script(HALF)
    text = lanescope("profile", name, "6")
    assert "elements 6-7 of `y` (8 elements) are never written" in text and "\x1b" not in text
    lanescope("run", name, "6", "--save", "run.trace")
    assert lanescope("profile", "run.trace", "--json") == lanescope("profile", name, "6", "--json")


def test_a_scripts_many_runs_are_tabulated(lanescope, script):
    name = script(HALF)
    assert "--run N" in lanescope("profile", name, "1+2+3+4+5")
    assert lanescope("profile", name, "1+2+8", "--run", "3", "--json")["runs"][0]["gaps"] == []
    assert "made 1 run" in lanescope("profile", name, "1", "--run", "2", status=2)
    assert labels(lanescope("profile", name, "--vary", "n=4,8", "--json")) == ["n=4", "n=8"]


def test_a_variation_that_a_script_cannot_take_is_pointed_out(lanescope, script):
    name = script(HALF)
    assert "ran alike" in lanescope("profile", name, "--vary", "n=4,4+4+4", "--run", "1")
    assert "ran alike" not in lanescope("profile", "saxpy", "--vary", "lmul=1,4")
    assert "makes its own machines" in lanescope("profile", name, "--vary", "vlen=128,256", status=2)


def test_one_of_a_scripts_runs_is_traced(lanescope, script):
    text = lanescope("trace", script(HALF), "1+2+3", "--run", "2")
    assert "vl=2" in text and "vl=1" not in text and "vl=3" not in text
    assert "made 1 run" in lanescope("trace", "script.py", "1", "--run", "2", status=2)


@pytest.mark.parametrize("command", ["trace", "profile"])
def test_an_error_in_a_run_that_is_not_shown_still_counts(lanescope, script, command):
    assert "run 2 drew an error" in lanescope(command, script(HALF), "8+9", "--run", "1", status=1)


def test_a_faulty_kernel_is_at_fault(lanescope, script):
    text = lanescope("profile", script(HALF), "9", status=1)
    assert "No advice" in text and "error[out-of-bounds]" in text
    assert "error: out-of-bounds" in lanescope("profile", "script.py", "--vary", "n=8,9", status=1)


def test_a_parameter_on_several_chips(lanescope):
    np.save("x.npy", np.ones(1000, np.float32))
    call = "dot", "x.npy", "x.npy"
    facts = lanescope("profile", *call, "--chips", "rvv,sifive-x280", "--vary", "lmul=1,4", "--json")
    assert labels(facts) == ["rvv lmul=1", "rvv lmul=4", "sifive-x280 lmul=1", "sifive-x280 lmul=4"]
    alone = lanescope("run", *call, "--chip", "sifive-x280", "--lmul", "4", "--json")
    assert facts["runs"][3]["cycles"] == alone["runs"][0]["cycles"]
    assert facts["best"] == "sifive-x280 lmul=4"


def test_other_things_to_vary(lanescope):
    assert len(lanescope("profile", "softmax", "--chips", "all", "--json")["runs"]) == 8
    facts = lanescope("profile", "saxpy", "--vary", "vlen=128,512", "--json")
    assert [each["options"]["vlen"] for each in facts["runs"]] == [128, 512]
    facts = lanescope("profile", "avgpool2d", "--vary", "window=(2,2),(3,3)", "--json")
    assert labels(facts) == ["window=(2,2)", "window=(3,3)"]
    text = lanescope("profile", "saxpy", "--vary", "lmul=1,3", status=2)
    assert "lmul=1" in text and "refused: lmul=3" in text


def test_a_macro_of_a_program(lanescope):
    Path("my prog.c").write_text(PROGRAM)
    short, long = lanescope("profile", "my prog.c", "-DN=8", "--vary", "N=256,4096", "--json")["runs"]
    assert (
        long["lines"][0]["line"] == 4
        and long["lines"][0]["cycles"] > 10 * {each["line"]: each["cycles"] for each in short["lines"]}[4]
    )


def test_against_a_saved_run_with_an_export_of_each(lanescope):
    lanescope("run", "add", "--buffers", "1", "--save", "before.trace")
    text = lanescope("profile", "add", "--tile", "512", "--against", "before.trace", "--perfetto", "add.pftrace")
    assert "before.trace" in text and "busy: MTE2" in text
    assert sorted(each.name for each in Path().glob("*.pftrace")) == ["add-1.pftrace", "add-2.pftrace"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--vary lmul", "takes a name and its values"),
        ("--vary lmul=1 --vary lmul=2", "twice"),
        ("--vary lmull=1,2", "did you mean --lmul"),
        ("--vary vlen=wide", "number of bits"),
        ("--chips rvv,x61", "x61"),
        ("--chips rvv --chip rvv", "not both"),
        ("--against missing.trace", "no such file"),
        ("--vary lmul=1,2 --save a.trace", "one variant"),
        ("--perfetto nowhere/a.pftrace", "no folder"),
        ("--perfetto kernel.py", "a file of its own"),
        ("--perfetto a.trace --save a.trace", "a file of its own"),
    ],
)
def test_a_bad_call_is_refused(lanescope, words, complaint):
    assert complaint in lanescope("profile", "saxpy", *words.split(), status=2)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", ["run", "trace", "profile"])
def test_the_310ps_cycles_come_with_their_caveat(lanescope, command):
    lanescope("run", "add", "--chip", "ascend310p", "--save", "add.trace")
    for target in (["add", "--chip", "ascend310p"], ["add.trace"]):
        assert "no measurements" in lanescope(command, *target)
        assert "no measurements" in lanescope(command, *target, "--json")["runs"][0]["caveat"]
    assert "no measurements" not in lanescope(command, "add")
