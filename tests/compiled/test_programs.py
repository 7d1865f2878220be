"""Whole programs: the C library, the heap, and what they can reach of the host."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

pytestmark = pytest.mark.slow

GCC = "riscv64-linux-gnu-gcc"
PROGRAM = r"""
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#define IS(name) (!strcmp(argv[1], name))
static void farewell(void) { printf("bye"); }
int greet(int n) { return printf("n=%d", n); }
int main(int argc, char **argv) {
    char line[40];
    volatile char *volatile block = malloc(10);
    if (IS("echo")) {
        atexit(farewell);
        while (fgets(line, sizeof line, stdin)) printf("%s %.4f\n", strdup(argv[2]), exp(atof(line)));
        fputs("to stderr", stderr);
        return argc + 256;
    }
    if (IS("read") || IS("write")) {
        FILE *file = fopen(argv[2], IS("read") ? "r" : "w");
        if (!file) return errno;
        IS("read") ? fputs(fgets(line, sizeof line, file), stdout) : fputs("written", file);
    }
    if (IS("remove")) return remove(argv[2]) ? errno : 0;
    if (IS("rename")) return rename(argv[2], argv[3]) ? errno : 0;
    if (IS("stat")) return stat(argv[2], &(struct stat){0}) ? errno : 0;
    if (IS("mkdir")) return mkdir(argv[2], 0777) ? errno : 0;
    if (IS("grow")) { block[9] = 7; block = realloc((void *)block, 5000); block[4999] = 1; return block[9]; }
    if (IS("huge")) return !(block = malloc(1ul << 40)) + ((long)aligned_alloc(1 << 16, 8) & 0xffff);
    if (IS("pages")) { block = mmap(0, 5000, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); return block[8191] + 2; }
    if (IS("clock")) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); printf("%ld", t.tv_nsec); }
    if (IS("environment")) return !getenv("PATH");
    if (IS("overrun")) block[10] = 1;
    if (IS("stale")) { free((void *)block); block[0] = 1; }
    if (IS("twice")) { free((void *)block); free((void *)block); }
    if (IS("inside")) free((void *)(block + 1));
    if (IS("unwritten")) return block[3];
    if (IS("assert")) { puts("before"); assert(argc == 99); }
    if (IS("abort")) abort();
    if (IS("fork")) fork();
    if (IS("system")) execv("absent", argv);
    return 0;
}
"""


@pytest.fixture(params=[None, GCC], ids=["musl", "glibc"])
def program(request, source_file):
    if request.param and not shutil.which(GCC):
        pytest.skip(f"{GCC} is not installed")
    return build(source_file(PROGRAM, "prog.c"), flags="-O1", compiler=request.param)


@pytest.fixture
def musl(source_file):
    return build(source_file(PROGRAM, "prog.c"), flags="-O1")


def run(program, *words, **surroundings):
    return Machine("rvv", strict=False, record="none").run(program.main(**surroundings), *words)


def test_arguments_input_output_and_status(program, capsys):
    done = run(program, "echo", "é b", stdin="1\n0\n")
    assert (done.result, done.findings) == (3, [])
    assert capsys.readouterr() == ("é b 2.7183\né b 1.0000\nbye", "to stderr")


def test_a_function_may_print(musl, capsys):
    done = Machine("rvv").run(musl["greet"], 12)
    assert (done.result, capsys.readouterr().out) == (4, "n=12")
    assert done.trace[0].line == 13


def test_the_heap_and_the_environment(musl):
    runs = [run(musl, word) for word in ("grow", "huge", "pages", "environment")]
    assert [(each.result, each.findings) for each in runs] == [(7, []), (1, []), (2, []), (1, [])]


def test_the_clock_is_the_same_in_every_run(musl, capsys):
    times = [run(musl, "clock") and int(capsys.readouterr().out) for _ in range(2)]
    assert times[0] == times[1] > 0


@pytest.mark.parametrize(
    ("word", "code", "message"),
    [
        ("overrun", "out-of-bounds", "1 element past the end of `heap1_line16` (10 x uint8)"),
        ("stale", "out-of-bounds", "after it was freed"),
        ("twice", "bad-argument", "already freed"),
        ("inside", "bad-argument", "byte 1 of `heap1_line16`"),
        ("unwritten", "unwritten-data", "exit status"),
        ("assert", "trap", "assertion `argc == 99` failed"),
        ("abort", "trap", "calls abort"),
        ("fork", "unsupported", "system call clone"),
        ("system", "unsupported", "system call execve"),
    ],
)
def test_faults(musl, word, code, message, capsys):
    [finding] = run(musl, word).findings
    assert (finding.code, message in finding.message) == (code, True), finding
    assert f'IS("{word}")' in finding.source or word == "unwritten"
    assert capsys.readouterr().out == "before\n" * (word == "assert")


def test_glibc_has_the_same_checked_heap(program):
    assert "after it was freed" in run(program, "stale").findings[0].message


STRINGS = r"""
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
    char *s = malloc(atoi(argv[2]));
    memcpy(s, argv[1], strlen(argv[1]) + (argc < 4));
    char *first = strchr(s, 'b'), *last = strrchr(s, 'b');
    printf("%ld %ld %ld %ld", first ? first - s : -1, last ? last - s : -1, strchrnul(s, ']') - s, strchr(s, 0) - s);
    printf(" %zu %zu %zu %zu %d", strspn(s, "^a-c"), strspn(s, ""), strcspn(s, "]b"), strlen(s), !!strstr(s, "ab"));
}
"""


@pytest.mark.parametrize("compiler", [None, GCC], ids=["musl", "glibc"])
def test_string_functions_keep_within_a_block(source_file, compiler, capsys):
    if compiler and not shutil.which(GCC):
        pytest.skip(f"{GCC} is not installed")
    program = build(source_file(STRINGS), flags="-fno-builtin", compiler=compiler)
    for text, room in [("", 1), ("a-^c", 5), ("aaaab", 16), ("a-ab]ccbaaa", 12)]:
        assert run(program, text, str(room)).findings == []
        span, rest = len(text) - len(text.lstrip("^a-c")), len(re.split(r"[]b]", text)[0])
        places = [text.find("b"), text.rfind("b"), (text + "]").find("]"), len(text)]
        assert list(map(int, capsys.readouterr().out.split())) == [*places, span, 0, rest, len(text), "ab" in text]
    assert run(program, "aaaaa", "5", "unterminated").findings[0].code == "out-of-bounds"


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """`given` is the program's. All else is not."""
    monkeypatch.chdir(tmp_path)
    for name in ("given", "given-not"):
        os.mkdir(name)
        (tmp_path / name / "file").write_text(f"in {name}")
    os.symlink("../given-not/file", "given/link")
    os.symlink("../given-not", "given/folder")
    os.symlink("../given-not/new", "given/dangling")
    os.symlink("loop", "given/loop")
    os.mkfifo("given/pipe")
    return tmp_path


def test_files_in_a_given_folder(program, folders, capsys):
    assert run(program, "read", "given/file", folders="given").result == 0
    assert capsys.readouterr().out == "in given"
    for words in (
        ("mkdir", "given/d"),
        ("write", "given/a"),
        ("rename", "given/a", "given/d/b"),
        ("remove", "given/link"),
    ):
        assert run(program, *words, folders=["given"]).result == 0
    assert (folders / "given/d/b").read_text() == "written"
    assert (folders / "given-not/file").exists()


@pytest.mark.parametrize(
    "words",
    [
        "read given-not/file",
        "read given/../given-not/file",
        "read given/link",
        "read given/folder/file",
        "read given/loop/../link",
        "read given/pipe",
        "stat given/link",
        "write given/dangling",
        "write given/folder/file",
        "mkdir given/folder/new",
        "remove given/folder/file",
        "rename given/file given-not/new",
        "rename given-not/file given/new",
        "rename given given-not/new",
    ],
)
def test_nothing_outside_is_reached(musl, folders, words, capsys):
    assert run(musl, *words.split(), folders=["given"]).result == 13  # EACCES
    assert capsys.readouterr().out == ""
    assert [(path.name, path.read_text()) for path in (folders / "given-not").iterdir()] == [("file", "in given-not")]


def test_by_default_no_folder_is_given(musl, folders, capsys):
    assert run(musl, "read", "given/file").result == 13
    assert "--folder" in capsys.readouterr().err


def test_a_stripped_glibc_program_runs_from_its_entry(source_file, tmp_path, capsys):
    if not shutil.which(GCC):
        pytest.skip(f"{GCC} is not installed")
    subprocess.run([GCC, "-static", "-s", source_file(PROGRAM), "-lm", "-o", tmp_path / "prog"], check=True)
    done = run(build(tmp_path / "prog"), "echo", "x", stdin="0")
    assert (done.result, done.findings, capsys.readouterr().out) == (3, [], "x 1.0000\nbye")


def test_assembly_with_its_own_start(compile_c, capsys):
    start = ".globl _start\n_start: li a0, 1; ld a1, 16(sp); li a2, 2; li a7, 64; ecall; li a7, {}; ecall\n"
    assert run(compile_c(start.format(93), name="prog.S"), "hi").result == 2
    assert capsys.readouterr().out == "hi"
    assert "system call number 999" in run(compile_c(start.format(999), name="prog.S"), "hi").findings[0].message


def test_the_cxx_library(compile_c, capsys):
    text = """
        #include <cstdio>
        #include <stdexcept>
        #include <string>
        #include <vector>
        struct Loud { Loud() { std::puts("made"); } ~Loud() { std::puts("gone"); } } loud;
        extern "C" float at(const float *x, int i) { return std::vector<float>(x, x + 3)[i]; }
        int main(int argc, char **argv) {
            try { return std::vector<int>(3).at(argc + 2); }
            catch (const std::out_of_range &) { std::puts((std::string(30, '-') + argv[0]).c_str()); }
        }
    """
    program = compile_c(text, "-O1", name="prog.cpp")
    done = run(program)
    assert (done.result, done.findings) == (0, [])
    assert capsys.readouterr().out == f"made\n{'-' * 30}prog.cpp\ngone\n"
    [finding] = Machine("rvv", strict=False).run(program["at"], np.zeros(3, np.float32), 3).findings
    assert (finding.code, finding.line) == ("out-of-bounds", 6)
