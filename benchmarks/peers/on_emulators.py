"""kernels.c on QEMU and Spike. A run with few calls is taken from one with many, so start-up and input do not count."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from workloads import KERNELS

PROGRAMS = {"QEMU": "qemu-riscv64", "Spike": "spike"}
_LEAST_SECONDS = 0.3


def trials(emulator, kernel, vlen, lmul, job):
    """Yields the CPU seconds of one call, and the emulator's peak memory in bytes. The output is left in the job."""
    with tempfile.TemporaryDirectory() as folder:
        _build(program := Path(folder, "driver"), lmul, is_bare=emulator == "Spike")
        if emulator == "Spike":
            command = ["spike", f"--isa=rv64gcv_zvl{vlen}b", program]
        else:
            command = ["qemu-riscv64", "-cpu", f"rv64,v=true,vext_spec=v1.0,vlen={vlen}", program]
        (once, peak), repeats = min(_run(command, kernel, 1, job) for _ in range(3)), 2
        while _run(command, kernel, 1 + repeats, job)[0] - once < max(_LEAST_SECONDS, 4 * once):
            repeats *= 3
        while True:
            yield (_run(command, kernel, 1 + repeats, job)[0] - once) / repeats, peak


def _run(command, kernel, repeats, job):
    header = np.int64([KERNELS.index(kernel), repeats, job.rows, job.n, job.x.nbytes, job.w.nbytes, job.out.nbytes])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.write(b"".join(each.tobytes() for each in (header, job.x, job.w)))
        child.stdin.flush()
        job.out[:] = np.frombuffer(child.stdout.read(job.out.nbytes), job.out.dtype)
        peak = peak_memory(child.pid)
        child.stdin.close()
        usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, peak


def peak_memory(process):
    """From Linux's own count, since `ru_maxrss` starts at the size of the parent."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1])


def _build(program, lmul, is_bare):
    import ziglang

    zig, compiled = [sys.executable, "-m", "ziglang"], program.with_suffix(".o")
    flags = ["--target=riscv64", "-march=rv64gcv", "-mcmodel=medany", "-mno-relax", "-ffreestanding", "-O2"]
    flags += ["-isystem", Path(ziglang.__file__).parent / "lib/include", f"-DLMUL={lmul}", *["-DSPIKE"] * is_bare]
    subprocess.run([*zig, "clang", *flags, "-c", Path(__file__).with_name("driver.c"), "-o", compiled], check=True)
    subprocess.run([*zig, "ld.lld", compiled, "-o", program, *["--image-base=0x80000000"] * is_bare], check=True)
