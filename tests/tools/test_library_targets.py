from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from lanescope.kernels.catalogue import CATALOGUE


def test_demo_compares_each_kernel_on_each_machine(lanescope):
    runs = lanescope("demo", "--json")["runs"]
    assert {"avgpool2d", "logical_not", "reduce_all"} <= {run["kernel"] for run in runs}
    assert [run["chip"] for run in runs if run["kernel"] == "logical_not"] == [*CATALOGUE["logical_not"].chips.values()]
    text = lanescope("demo")
    assert text.count("matches") == len(runs)
    assert max(map(len, text.splitlines())) <= 80


def test_demo_fails_when_a_kernel_disagrees(lanescope, monkeypatch):
    monkeypatch.setitem(CATALOGUE, "logical_not", evolve(CATALOGUE["logical_not"], reference=lambda x: x))
    assert "DIFFERS" in lanescope("demo", status=1)


def test_list(lanescope):
    facts, text = lanescope("list", "--json"), lanescope("list")
    assert {each["name"] for each in facts["kernels"]} == set(CATALOGUE)
    assert all(each["name"] in text for each in facts["kernels"] + facts["chips"])
    assert "saxpy" not in lanescope("list", "chips")


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_kernel_runs_traces_and_is_explained(lanescope, name):
    assert "no findings" in lanescope("run", name)
    (run,) = lanescope("trace", name, "--lanes", "--limit", "20", "--json")["runs"]
    assert run["events"][0]["name"] in lanescope("trace", name, "--lanes", "--limit", "20")
    assert f"lanescope run {name}" in lanescope("explain", name)


def test_files_in_and_out_with_operator_and_machine_options(lanescope):
    x = np.arange(32, dtype=np.float32).reshape(1, 4, 4, 2)
    with open("My Images.NPY", "wb") as file:
        np.save(file, np.asfortranarray(x.astype(">f4")))
    options = ["--window", "2,2", "--stride=2", "--clamp", "-inf,20", "--lmul", "4", "--vlen", "512"]
    (run,) = lanescope("run", "avgpool2d", "My Images.NPY", *options, "-o", "pooled", "--json")["runs"]
    np.testing.assert_array_equal(np.load("pooled"), x.reshape(1, 2, 2, 2, 2, 2).mean((2, 4)).clip(max=20))
    assert (run["options"]["vlen"], run["sample"], run["difference_from_numpy"]) == (512, False, 0)


def test_the_sample_lends_no_optional_setting_to_the_users_input(lanescope):
    np.save("x.npy", np.ones((2, 3), bool))
    assert lanescope("run", "reduce_all", "x.npy", "--json")["runs"][0]["results"][0]["values"] is True
    run = lanescope("run", "reduce_all", "--keep-dims", "x.npy", "--axes", "-1", "--json")["runs"][0]
    assert run["results"][0]["shape"] == [2, 1]


def test_values_fill_parameters_in_order(lanescope):
    np.save("x.npy", np.array([1, np.inf], np.float32))
    (run,) = lanescope("run", "saxpy", "-2.5", "x.npy", "x.npy", "--json")["runs"]
    assert run["results"][0]["values"] == [-1.5, "nan"]


def test_a_kernel_at_fault_writes_no_output(lanescope):
    assert "error[step-limit]" in lanescope("run", "softmax", "--step-limit", "9", "-o", "y.npy", status=1)
    assert not Path("y.npy").exists()


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("run saxpi", "did you mean saxpy"),
        ("run saxpy --chip z80", "neither a built-in chip nor a chip file"),
        ("run saxpy --chip ascend910b", "no kernel for chip ascend910b"),
        ("run saxpy --vlen 100", "power of two"),
        ("run saxpy --agnostic zero", "agnostic must be one of"),
        ("run saxpy --lmull 2", "did you mean --lmul"),
        ("run saxpy --lmul", "--lmul needs a value"),
        ("run saxpy --lmul 3", "`lmul` must be one of"),
        ("run --lmul 2 saxpy", "go after its name"),
        ("run dot x.npy", "also needs `y`"),
        ("run softmax x.npy x.npy", "none is left for"),
        ("run softmax x.npy", "`x` must have dtype float32, not float64"),
        ("run softmax 1,2", "`x` must be a NumPy array"),
        ("run softmax absent.npy", "absent.npy: No such file"),
        ("run softmax short.npy", "cannot read short.npy"),
        ("run softmax objects.npy", "cannot read objects.npy"),
        ("run softmax both.npz", "both.npz is not a .npy file"),
        ("run softmax -o absent/y.npy", "there is no folder absent"),
        ("run softmax -o .", "it is a folder"),
        ("run softmax -o a.npy -o b.npy", "gives 1 array"),
        ("run softmax --save x.npy", "--save writes a trace"),
        ("run x.npy", "name a kernel before its input"),
        ("run .", "is not a file"),
        ("run absent.py", "no such file"),
        ("run both.npz", "not a Lanescope trace"),
        ("run kernel.c", "no such file"),
        ("run program", "truncated"),
        ("trace saxpy --range 9-3", "runs backwards"),
        ("trace saxpy --line first", "--line takes numbers"),
        ("list everything", "`kernels` and `chips`"),
        ("explain softmx", "did you mean softmax"),
        ("explain vslidup", "vslideup"),
    ],
)
def test_a_bad_call_is_one_message_and_status_2(lanescope, command, complaint):
    np.save("x.npy", np.zeros(40))
    np.save("objects.npy", np.array([{}]))
    np.savez("both.npz", x=np.zeros(1))
    Path("short.npy").write_bytes(Path("x.npy").read_bytes()[:-9])
    Path("program").write_bytes(b"\x7fELF\x02\x01")
    output = lanescope(*command.split(), status=2)
    assert output.startswith("error: ")
    assert complaint in output


@pytest.mark.parametrize("name", ["vslideup", "__riscv_vslideup_vx_i32m1"])
def test_explain_an_intrinsic(lanescope, name):
    assert "vslideup" in lanescope("explain", name)
