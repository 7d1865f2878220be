"""The packages that only compiled code needs."""

from importlib.util import find_spec
from pathlib import Path


class MissingExtra(ImportError):
    pass


def require_extra(package: str) -> Path:
    """The folder of one of the `compile` extra's packages."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        how = 'pip install "lanescope[compile]" (in a checkout, pip install ".[compile]")'
        raise MissingExtra(f"C, C++, assembly and ELF files need the `compile` extra: {how}")
    return Path(spec.origin).parent
