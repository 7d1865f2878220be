"""Huawei's AscendC vector API under its C++ names, for kernels that run on `Machine("ascend910b")` and its kin."""

from typing import Any as _Any

from .core import classes as _classes
from .core import exports as _exports

_public = _exports.public_names()
_classes.guard_classes(_public)
globals().update(_public)
__all__ = sorted(_public)  # pyright: ignore[reportUnsupportedDunderAll] - editors read __init__.pyi


def __getattr__(name: str) -> _Any:
    return _exports.missing(name, _public)
