"""The emulator's way to the few things that it needs from the layers above, which it may not import."""

from functools import cache
from typing import Any


@cache
def plugin(group: str, name: str) -> Any:
    """What an installed package offers under this name. A name from a file can reach nothing else."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=group, name=name):
        return entry.load()
    raise ValueError(f"nothing installed offers {name!r} in {group}; install the latest Lanescope again")
