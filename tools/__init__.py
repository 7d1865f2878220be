"""What people look at: the command line and its reports. From Python, `check` and its `Report`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .checking.api import check
    from .checking.report import Report

__all__ = ["Report", "check"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `lanescope --help` and pytest start without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".checking.api", __name__), name)
