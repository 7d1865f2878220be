"""Where the compiler finds kernel_operator.h: a part written by hand, and a part generated into the build cache."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from ..toolchain.cache import cache_folder, digest
from .generator.aliases import alias_headers
from .generator.constants import constants
from .generator.functions import functions
from .generator.host_functions import host_functions
from .generator.refused import refused
from .generator.structs import parameter_structs, tiling_structs
from .recognising import INCLUDE_FOLDER

_START = "// Generated from Lanescope's table of calls.\n#pragma once\n#pragma clang system_header"


@cache
def generated_headers() -> dict[str, str]:
    parts = {
        "tiling_structs.h": ['#include "lanescope/members.h"', *tiling_structs()],
        "values.h": ['#include "lanescope/tiling_structs.h"', *constants(), *parameter_structs()],
        "calls.h": ['#include "lanescope/arguments.h"', *functions(), *refused()],
        "host_functions.h": list(host_functions()),
    }
    return {f"lanescope/{name}": "\n".join([_START, *lines, ""]) for name, lines in parts.items()} | alias_headers()


def include_folders() -> list[Path]:
    return [INCLUDE_FOLDER, _generated_folder()]


def _generated_folder() -> Path:
    """It is named after its contents, so nothing that was built from other contents is ever taken for current."""
    name = f"headers-{digest(repr(generated_headers()).encode())[:16]}"
    try:
        return _filled(cache_folder() / name)
    except OSError:
        return _filled(_spare_folder() / name)


def _filled(folder: Path) -> Path:
    """By renaming, so that a parallel build sees a whole file or none."""
    for name, text in generated_headers().items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(text.encode())
            draft.replace(path)
    return folder


@cache
def _spare_folder() -> Path:
    """For when the cache cannot be written."""
    folder = tempfile.mkdtemp(prefix="lanescope-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
