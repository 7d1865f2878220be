"""Whole direct-launch programs: the ACL runtime, launches, and the command line."""

import json
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine, Run
from lanescope.isa.compiled import BuildError, build

pytestmark = pytest.mark.slow

CASES = Path(__file__).with_name("kernels") / "host_cases.asc"
EXAMPLE = Path(__file__).parents[2] / "examples" / "ascendc" / "scale_program.asc"


@pytest.fixture(scope="module")
def main():
    return build(CASES).main()


@pytest.mark.parametrize(
    ("case", "printed"),
    [
        ("staged", "9"),
        ("rows", "0 1 0 0 8 9 0 0 16 17"),
        ("arguments", "9 0.500000 -3 1.500000 -7 1099511627776 15 -6 2.250000 5 " * 2),
        ("platform", "Ascend910B1 48 24 196608 16777216"),
        ("cpu_build", "11"),
    ],
)
def test_correct_program(main, capfd, case, printed):
    run = Machine("ascend910b").run(main, case)
    assert (run.result, run.findings) == (0, [])
    assert capfd.readouterr().out.split() == printed.split()


def test_each_launch_is_a_run(main, capfd):
    run = Machine("ascend910b").run(main, "streams")
    first, second = run.launches
    value, milliseconds = map(float, capfd.readouterr().out.split())
    assert (value, run.findings) == (7 + 1 + 10, [])
    assert milliseconds == pytest.approx(first.cycles / 1850e3, rel=1e-4)
    assert (first.kernel, run.cycles, len(run.trace)) == ("add", first.cycles + second.cycles, 0)
    assert [event.source for event in second.trace if event.name == "Adds"] == ["Adds(local, local, amount, N);"]


def test_a_harmless_failure_is_the_programs_to_handle(main, capfd):
    assert Machine("ascend910b").run(main, "declined").result == 3
    assert capfd.readouterr().out == "107000 aclrtFree: the pointer is null 0x3e00 -2\n"


def test_the_chip_file_answers(main, capfd):
    Machine("ascend910b3").run(main, "platform")
    assert capfd.readouterr().out.startswith("Ascend910B3 40 20 ")


@pytest.mark.parametrize(
    ("case", "code", "words"),
    [
        ("no_device", "bad-argument", "aclrtMalloc needs a device"),
        ("host_pointer", "bad-argument", "`x` of `add` is given `stack`"),
        ("pinned_pointer", "bad-argument", "`y` of `add` is given `pinned`"),
        ("device_pointer", "out-of-bounds", "host code reads `x`"),
        ("device_memcpy", "out-of-bounds", "host code writes `y`"),
        ("direction", "bad-argument", "told ACL_MEMCPY_DEVICE_TO_HOST"),
        ("no_room", "bad-argument", "256 bytes where destMax allows 4"),
        ("too_long", "out-of-bounds", "past the end of `x`"),
        ("launch_after_free", "out-of-bounds", "after it was freed"),
        ("copy_after_free", "out-of-bounds", "after it was freed"),
        ("freed_twice", "bad-argument", "after it was freed"),
        ("wrong_free", "bad-argument", "not what aclrtMalloc gave"),
        ("no_blocks", "bad-argument", "0 blocks"),
        ("too_many_blocks", "out-of-bounds", "`x` (64 x float32)"),
        ("asserts", "trap", "assert"),
        ("plain_call", "bad-argument", "as a plain function"),
        ("dead_stream", "bad-argument", "destroyed stream"),
        ("acl_in_kernel", "unsupported", "aclrtMalloc is for the host"),
        ("early_copy", "pipe-race", "aclrtMemcpy reads `y`"),
        ("early_free", "pipe-race", "aclrtFree frees `x`"),
        ("two_streams", "pipe-race", "on another stream"),
        ("early_read", "pipe-race", "host code reads `pinned`"),
        ("never_filled", "unwritten-data", "leaves undefined data"),
        ("never_written", "unwritten-data", "undefined"),
    ],
)
def test_fault(main, capfd, case, code, words):
    [finding] = Machine("ascend910b", strict=False).run(main, case).findings
    assert (finding.code, finding.file) == (code, str(CASES))
    assert words in finding.message
    assert finding.source.endswith(f"// {case}")
    assert "not reached" not in capfd.readouterr().out


def test_a_strict_machine_raises_with_the_launches(main):
    with pytest.raises(KernelError, match="out-of-bounds") as raised:
        Machine("ascend910b").run(main, "too_many_blocks")
    assert raised.value.run.result is None
    assert len(raised.value.run.launches) == 1


def test_each_launch_is_saved_to_a_file_of_its_own(main, tmp_path):
    run = Machine("ascend910b", save=tmp_path / "run.trace").run(main, "streams")
    saved = {path.name: len(Run.load(path).trace) for path in tmp_path.iterdir()}
    assert saved == {"run-1.trace": len(run.launches[0].trace), "run-2.trace": len(run.launches[1].trace)}


def test_endless_launching_is_stopped(main):
    run = Machine("ascend910b", strict=False, step_limit=3500).run(main, "endless")
    assert ([each.code for each in run.findings], len(run.launches)) == (["step-limit"], 3)


def test_errors_name_the_users_line_and_what_acl_lacks(tmp_path):
    source = tmp_path / "op.asc"
    source.write_text('#include "acl/acl.h"\n__global__ void k() {}\nint main() { k\n<<<1>>>();\naclmdlExecute(); }\n')
    with pytest.raises(BuildError, match=r"(?s)op\.asc:5:1: error.*aclmdlExecute is not modelled"):
        build(source)


def command(folder, *words):
    program = Path(sysconfig.get_path("scripts"), "lanescope")
    return subprocess.run([program, *words], cwd=folder, input="", capture_output=True, text=True, timeout=900)


KERNELS = """\
#include "kernel_operator.h"
#include "launch here.h"
extern "C" __global__ __aicore__ void put(GM_ADDR to, uint32_t index, Tiling tiling) {
#if __NPU_ARCH__ == 2201
    ((__gm__ int*)to)[index] = tiling.value;
    AscendC::GlobalTensor<int> all;
    all.SetGlobalBuffer((__gm__ int*)to);
    AscendC::DataCacheCleanAndInvalid<int, AscendC::CacheLine::ENTIRE_DATA_CACHE>(all);
#endif
}
void put_first(uint8_t* to) { PUT(to); }
"""
HEADER = """\
struct Tiling { int value; };
#define PUT(to) put<<<1, \\
    0>>>(to, 0, Tiling{7})
"""
HOST = """\
#include <fstream>
#include <random>
#include "aclrtlaunch_put.h"
void put_first(uint8_t*);
#ifndef __NPU_ARCH__
int main() {
    size_t size = 8 << 20;
    void *host, *device;
    int tiling = 9;
    if (std::random_device random; random() == random()) return 2;
    aclrtSetDevice(0);
    aclrtMallocHost(&host, size), aclrtMalloc(&device, size);
    if (!std::ifstream("in.bin").read((char*)host, size) || std::ifstream("../secret")) return 1;
    aclrtMemcpy(device, size, host, size, ACL_MEMCPY_HOST_TO_DEVICE);
    put_first((uint8_t*)device);
    ACLRT_LAUNCH_KERNEL(put)(1, nullptr, device, 2, &tiling);
    aclrtSynchronizeDevice();
    aclrtMemcpy(host, size, device, size, ACL_MEMCPY_DEVICE_TO_HOST);
    std::ofstream("out.bin").write((char*)host, size);
}
#endif
"""


def test_a_project_with_files_as_windows_saves_them(tmp_path):
    folder = tmp_path / "my operator"
    folder.mkdir()
    for name, text in {"the kernels.cpp": KERNELS, "launch here.h": HEADER, "main.cpp": HOST}.items():
        (folder / name).write_text(text, "utf-8-sig", newline="\r\n")
    (tmp_path / "secret").touch()
    values = np.arange(2 << 20, dtype=np.int32)
    values.tofile(folder / "in.bin")
    # With this limit, files cannot have been moved a word at a time.
    done = command(folder, "run", "main.cpp", "--cflag", "the kernels.cpp", "--json", "--step-limit", "20000")
    assert done.returncode == 0, done.stdout + done.stderr
    facts = json.loads(done.stdout)
    assert facts["exit_status"] == 0
    assert [(run["kernel"], run["findings"]) for run in facts["runs"]] == [("put", [])] * 2
    assert "../secret is in no folder" in done.stderr
    values[[0, 2]] = 7, 9
    assert (np.fromfile(folder / "out.bin", np.int32) == values).all()


@pytest.mark.parametrize(
    ("words", "status", "printed"),
    [
        (["run", "-DFORGET_TO_WAIT"], 1, "host code of scale_program.asc: 1 finding"),
        (["run", "--chip", "ascend310p"], 0, "1024 of 1024 are right"),
        (["run", "--chip", "rvv"], 2, "is AscendC code"),
        (["trace", "--name", "Muls"], 0, "scale_program.asc:27"),
        (["profile"], 0, "scale<float>"),
        (["view"], 0, "run.html"),
        (["check"], 2, "chooses its own blocks"),
    ],
)
def test_commands(tmp_path, words, status, printed):
    done = command(tmp_path, words[0], EXAMPLE, *words[1:])
    assert done.returncode == status, done.stderr
    assert printed in done.stdout + done.stderr
