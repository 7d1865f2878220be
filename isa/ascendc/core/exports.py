"""Gathers the public names. `python -m lanescope.isa.ascendc.core.stub` writes them out for editors."""

import importlib
import pkgutil
import sys
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import Any

from ....emulator.dtypes import dtype_named
from ....emulator.text import did_you_mean
from .classes import refuse
from .refusals import refusal

PUBLIC_FOLDERS = ("operands", "resources", "calls", "composites")
# These come from ml_dtypes, which is slow to import, so they are bound on first use.
LATE_TYPES = {"bfloat16_t": "bfloat16", "int4b_t": "int4"}


def public_modules() -> Iterator[ModuleType]:
    root = __name__.rsplit(".", 2)[0]
    for folder in PUBLIC_FOLDERS:
        package = importlib.import_module(f"{root}.{folder}")
        for found in pkgutil.iter_modules(package.__path__):
            yield importlib.import_module(f"{package.__name__}.{found.name}")


def public_names() -> dict[str, Any]:
    return {name: getattr(module, name) for module in public_modules() for name in module.__all__}


def missing(name: str, known: Collection[str]) -> Any:
    """The body of the package's `__getattr__`."""
    if name in LATE_TYPES:
        return dtype_named(LATE_TYPES[name]).type
    sentence = refusal(name, known)
    if sentence is None:
        raise AttributeError(f"lanescope.isa.ascendc has no {name!r}{suggestion(name, known)}")
    # `from ... import` would replace an AttributeError with a message of its own.
    if sys._getframe(2).f_code.co_name == "_handle_fromlist":
        raise ImportError(sentence)
    return refuse(sentence)


def suggestion(name: str, known: Collection[str]) -> str:
    same_letters = [each for each in known if each.lower() == name.replace("_", "").lower()]
    return f"; did you mean {same_letters[0]}?" if same_letters else did_you_mean(name, known)
