"""What people look at: the command line and its reports. From Python: `check`, `Debugger` and `write_page`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .checking.api import check
    from .checking.report import Report
    from .debugger import Debugger
    from .view.page import write_page

__all__ = ["Debugger", "Report", "check", "write_page"]
_MODULES = {"Debugger": ".debugger", "Report": ".checking.api", "check": ".checking.api", "write_page": ".view.page"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `lanescope --help` and pytest start without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
