"""What people look at: the command line and its reports, and the same tools from Python."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .checking.api import check
    from .checking.report import Report
    from .debugger import Debugger
    from .profile.analysis import profile_of
    from .profile.comparison import Comparison, compare, tabulate
    from .profile.perfetto import write_perfetto
    from .profile.report import Profile
    from .view.page import write_page

__all__ = [
    "Comparison",
    "Debugger",
    "Profile",
    "Report",
    "check",
    "compare",
    "profile_of",
    "tabulate",
    "write_page",
    "write_perfetto",
]
_MODULES = {
    "Comparison": ".profile.comparison",
    "Debugger": ".debugger",
    "Profile": ".profile.report",
    "Report": ".checking.api",
    "check": ".checking.api",
    "compare": ".profile.comparison",
    "profile_of": ".profile.analysis",
    "tabulate": ".profile.comparison",
    "write_page": ".view.page",
    "write_perfetto": ".profile.perfetto",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `lanescope --help` and pytest start without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
