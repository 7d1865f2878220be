"""What each finding code means, taught by a kernel that draws it and a twin that does not."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from . import codes

CODES = tuple(module.name.replace("_", "-") for module in iter_modules(codes.__path__))


def fault_named(code: str) -> ModuleType:
    return import_module(f".codes.{code.replace('-', '_')}", __name__)
