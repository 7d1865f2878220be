"""The Python side of include/lanescope/printing.h."""

from .dispatch import Bridge, function
from .kernel_memory import KernelMemory


@function("is_on_host")
def _is_on_host(bridge: Bridge) -> bool:
    return not isinstance(bridge.hart.memory, KernelMemory)
