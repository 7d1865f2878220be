"""Finds and reads chip files."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from ..text import did_you_mean
from .base import Chip

VERSION = 1
LARGEST_FILE = 1 << 20
_FOLDER = Path(__file__).parent


def builtin_chips() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_chip(chip: str | os.PathLike[str]) -> Chip:
    """The built-in chip of this name, or the chip in this file. Raises `ValueError`, naming the key at fault."""
    if not isinstance(chip, str | os.PathLike):
        raise ValueError(f"chip must be a name or a path, not {chip!r}")
    if isinstance(chip, str) and chip.lower() in builtin_chips():
        return _load_builtin(chip.lower())
    if not os.path.isfile(chip):
        hint = did_you_mean(os.fspath(chip).lower(), builtin_chips()) or f"; there are {', '.join(builtin_chips())}"
        raise ValueError(f"{os.fspath(chip)!r} is neither a built-in chip nor a chip file{hint}")
    return _load_file(Path(chip))


@cache
def _load_builtin(name: str) -> Chip:
    return _load_file(_FOLDER / f"{name}.toml")


def _load_file(path: Path) -> Chip:
    # Imported here, so that importing an instruction set stays quick.
    from ..schema import structure
    from .ascend import AscendChip
    from .rvv import RvvChip

    kinds: dict[str, type[Chip]] = {"rvv": RvvChip, "ascendc": AscendChip}
    try:
        tables = _read_tables(path)
        if tables.get("isa") not in list(kinds):
            raise ValueError(f"isa must be one of {', '.join(kinds)}, not {tables.get('isa')!r}")
        return structure(tables, kinds[tables["isa"]])
    except (ValueError, OSError, RecursionError) as error:
        raise ValueError(f"chip file {path}: {error}") from None


def _read_tables(path: Path) -> dict[str, Any]:
    import tomllib

    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"it is larger than the limit of {LARGEST_FILE >> 20} MiB")
    tables = {"name": path.stem} | tomllib.loads(path.read_text(encoding="utf-8-sig"))
    version = tables.pop("version", None)
    if version is None:
        raise ValueError(f"the key `version` is missing; start the file with `version = {VERSION}`")
    if version != VERSION:
        raise ValueError(f"it has version {version!r}, and this Lanescope reads version {VERSION}")
    parent = tables.pop("extends", None)
    if parent is None:
        return tables
    if str(parent).lower() not in builtin_chips():
        raise ValueError(f"extends must be one of {', '.join(builtin_chips())}, not {parent!r}")
    return _overlay(_read_tables(_FOLDER / f"{parent.lower()}.toml"), tables)


def _overlay(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = below | above
    for key, table in above.items():
        if isinstance(table, dict) and isinstance(below.get(key), dict):
            merged[key] = _overlay(below[key], table)
    return merged
