"""Whole programs print what they do under QEMU, and draw no finding."""

import os
from pathlib import Path

import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled import build
from scalar_trials import needs_qemu, run_in_qemu

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).with_name("scalar_programs")
LEVELS, VLENS = ("-O0", "-O2", "-O3"), (128, 256, 1024)
CASES = [
    (path.name, level, vlen)
    for shift, path in enumerate(sorted(FOLDER.iterdir()))
    for index, level in enumerate(LEVELS)
    for vlen in (VLENS if int(os.environ.get("LANESCOPE_EFFORT", "1")) > 1 else [VLENS[(index + shift) % 3]])
]


@needs_qemu
@pytest.mark.parametrize(("name", "level", "vlen"), CASES)
def test_a_program_does_what_it_does_under_qemu(tmp_path, capfd, name, level, vlen):
    program = build(FOLDER / name, flags=[level])
    expected = run_in_qemu(program.image.elf, tmp_path, "word", vlen=vlen)
    assert expected.stdout and expected.returncode >= 0
    capfd.readouterr()

    run = Machine("rvv", vlen=vlen, strict=False).run(program["main"], "word")

    assert [str(finding) for finding in run.findings] == []
    assert capfd.readouterr().out == expected.stdout.decode()
    assert run.result == expected.returncode
