"""Sources to a program, and the ELF files that are refused."""

import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine
from lanescope.isa.compiled import BuildError, build
from lanescope.isa.compiled.toolchain import compiling, linking

ONE = "int f(void) { return 1; }"


def result(program):
    return Machine("rvv").run(program["f"]).result


def test_a_build_is_cached_until_a_header_changes_or_is_hidden(tmp_path, monkeypatch):
    source, include = tmp_path / "a b.c", tmp_path / "my headers"
    include.mkdir()
    source.write_text('#include "value.h"\nint f(void) { return VALUE + MORE; }')
    (include / "value.h").write_text("#define VALUE 1")
    flags = [f"-I{include}", "-DMORE=10"]
    assert result(build(source, flags=flags)) == 11
    with monkeypatch.context() as patch:
        for module in (compiling, linking):
            patch.setattr(module, "run_tool", lambda *_, **__: pytest.fail("a tool ran"))
        assert result(build(source, flags=flags)) == 11
    (include / "value.h").write_text("#define VALUE 2")
    assert result(build(source, flags=flags)) == 12
    (tmp_path / "value.h").write_text("#define VALUE 3")
    assert result(build(source, flags=flags)) == 13


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("A B.C", "\ufeffint f(void) {\n  return 1;\n}\n"),
        ("A B.CPP", "int f() {\n  return 1;\n}\n"),
        ("a b.s", ".globl f\nf: li a0, 1\nret\n"),
        ("a b.S", "#define ONE 1\nf: li a0, ONE\nret\n"),
    ],
)
def test_line_ends_letter_case_and_spaces(source_file, name, text):
    run = Machine("rvv").run(build(source_file(text.replace("\n", "\r\n"), name))["f"])
    first = run.trace[0]
    assert (run.result, Path(first.file).name, first.line, first.source) == (1, name, 2, text.split("\n")[1].strip())


def test_languages_mix(source_file):
    caller = source_file('extern "C" int g(int); int f() { return g(20); }', "f.cpp")
    assert result(build(caller, source_file(".globl g\ng: addi a0, a0, 1\nret\n", "g.S"), flags="-std=c++20")) == 21


@pytest.mark.slow
def test_errors_and_warnings_are_the_compilers_own(compile_c, capsys):
    with pytest.raises(BuildError, match=r"kernel.c:1:22: error: use of undeclared identifier 'x'\n.*return x"):
        compile_c("int f(void) { return x; }")
    with pytest.raises(BuildError, match="undefined symbol: g"):
        compile_c("int g(void); int main(void) { return g(); }")
    compile_c("int f(void) { int unused; return 1; }", "-Wall")
    assert "warning: unused variable 'unused'" in capsys.readouterr().err


def test_a_first_build_above_the_installed_compiler_serves_other_folders_too(source_file, tmp_path, monkeypatch):
    monkeypatch.setenv("LANESCOPE_CACHE", str(tmp_path))
    for number, folder in enumerate((sys.prefix, tmp_path)):
        monkeypatch.chdir(folder)
        assert result(build(source_file(f"#include <limits.h>\n#include <math.h>\n{ONE} // {number}"))) == 1


def test_a_compiler_that_cannot_serve_is_named(source_file):
    with pytest.raises(BuildError, match="cannot find the compiler no-such-cc"):
        build(source_file(ONE), compiler="no-such-cc")
    if shutil.which("gcc") and os.uname().machine != "riscv64" and sys.platform == "linux":
        with pytest.raises(BuildError, match="gcc compiles for"):
            build(source_file(ONE), compiler="gcc")


@pytest.mark.parametrize("package", ["elftools", "ziglang"])
def test_without_the_extra_the_message_says_how_to_get_it(source_file, package):
    code = f"import sys; sys.modules[{package!r}] = None; from lanescope.tools.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "run", source_file(ONE)], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert 'pip install "lanescope[compile]"' in done.stderr


def test_code_that_counts_on_a_wider_machine_is_refused(compile_c):
    text = "void f(int *restrict x, int *restrict y) { for (int i = 0; i < 8; i++) y[i] += x[i]; }"
    add, x, y = compile_c(text, "-march=rv64gcv_zvl256b")["f"], np.ones(8, np.int32), np.zeros(8, np.int32)
    with pytest.raises(KernelError, match=r"VLEN of at least 256\n.*kernel.c:1"):
        Machine("rvv", vlen=128).run(add, x, y)
    Machine("rvv", vlen=256).run(add, x, y)
    assert y.all()


def patched(elf, offset, layout, value):
    return elf[:offset] + struct.pack(layout, value) + elf[offset + struct.calcsize(layout) :]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda elf: patched(elf, 18, "<H", 62), "built for x64, not RISC-V"),
        (lambda elf: patched(elf, 4, "B", 1), "32-bit"),
        (lambda elf: patched(elf, 64, "<I", 3), "dynamically linked"),
        (lambda elf: patched(elf, 16, "<H", 1), "object file"),
        (lambda elf: elf[: len(elf) // 2], "truncated"),
        (lambda elf: elf[:20], "truncated"),
        (lambda elf: b"", "not an ELF file"),
    ],
)
def test_elf_files_that_cannot_run(compile_c, tmp_path, change, complaint):
    (tmp_path / "prog.elf").write_bytes(change(compile_c(ONE).image.elf))
    with pytest.raises(ValueError, match=f"prog.elf .*{complaint}"):
        build(tmp_path / "prog.elf")


def test_a_damaged_elf_file_runs_or_is_refused(compile_c, tmp_path):
    elf = compile_c("struct s { int a[2]; } v; int f(struct s p) { return p.a[1] + v.a[0]; }").image.elf
    random, refused = Random(0), 0
    for _ in range(100 * int(os.environ.get("LANESCOPE_EFFORT", 1))):
        data = bytearray(elf)
        for _ in range(12):
            data[random.randrange(len(data))] = random.randrange(256)
        (tmp_path / "prog").write_bytes(data)
        try:
            Machine("rvv", strict=False, step_limit=100, record="values").run(build(tmp_path / "prog")["f"], ([1, 2],))
        except (ValueError, KeyError) as error:
            assert "prog" in str(error) or "`f`" in str(error) or "cannot call" in str(error)
            refused += 1
    assert refused
