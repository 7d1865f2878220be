import hashlib
import os
import textwrap

import pytest
from lanescope.isa.compiled import build
from lanescope.isa.compiled.toolchain.cache import cache_folder


@pytest.fixture(scope="session")
def source_file():
    """Saves source text under a path that follows from it, so that its build is cached between test runs."""

    def save(text, name="kernel.c"):
        data = textwrap.dedent(text).lstrip("\n").encode()
        path = cache_folder() / "test-sources" / hashlib.sha256(data).hexdigest()[:16] / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f"{os.getpid()}.tmp")
            draft.write_bytes(data)
            draft.replace(path)
        return path

    return save


@pytest.fixture(scope="session")
def compile_c(source_file):
    """`compile_c(text, "-O3")` is a program. Give `name="kernel.cpp"` for C++."""
    return lambda text, *flags, name="kernel.c": build(source_file(text, name), flags=flags)


@pytest.fixture(scope="session")
def assemble(compile_c):
    """`assemble(body)` is a program whose function `f` is `body` and then `ret`. Line 1 is the body's first."""

    def program(body, *flags):
        lines = textwrap.dedent(body).strip("\n")
        return compile_c(f".text; .globl f; .type f, @function; f: {lines}\nret\n", *flags, name="kernel.S")

    return program
