"""The Python side of include/lanescope/printing.h."""

from .dispatch import Bridge, function
from .scalar_unit import ScalarUnit


@function("is_on_host")
def _is_on_host(bridge: Bridge) -> bool:
    return not isinstance(bridge.hart, ScalarUnit)
