"""Keeps what the compiler made, under a digest of all that went into it."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_MOST_ENTRIES = 4000
_MOST_BYTES = 1 << 30


class Product(NamedTuple):
    """It stays good while each `watched` file keeps its digest. None means that it must be made afresh each time."""

    data: bytes
    messages: str
    watched: dict[str, str] | None


def cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("LANESCOPE_CACHE") or Path(caches, "lanescope"))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digests_of(paths: Iterable[str]) -> dict[str, str]:
    """A file that is not there gets ""."""
    return {path: digest(Path(path).read_bytes()) if os.path.isfile(path) else "" for path in paths}


def cached(key: object, make: Callable[[], Product]) -> Product:
    """`key` is plain data. The cache only saves time, so one that cannot be read or written is no error."""
    path = cache_folder() / f"{digest(json.dumps(key).encode())}.build"
    with suppress(OSError, ValueError):
        header, data = path.read_bytes().split(b"\n", 1)
        checksum, messages, watched = json.loads(header)
        if checksum == digest(data) and watched == digests_of(watched):
            return Product(data, messages, watched)
    product = make()
    if product.watched is not None:
        with suppress(OSError):
            _store(path, product)
            _drop_oldest(path.parent)
    return product


def stored_text(text: str) -> Path:
    """A file that holds `text`, for a compiler to read. Its name changes with its contents."""
    data = text.encode(errors="surrogateescape")
    path = cache_folder() / f"{digest(data)}.text.build"
    if not path.is_file():
        _write_whole(path, data)
    return path


def _store(path: Path, product: Product) -> None:
    header = json.dumps([digest(product.data), product.messages, product.watched])
    _write_whole(path, header.encode() + b"\n" + product.data)


def _write_whole(path: Path, data: bytes) -> None:
    """By renaming, so that a parallel build sees a whole entry or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(data)
        draft.replace(path)


def _drop_oldest(folder: Path) -> None:
    entries = sorted(((path.stat(), path) for path in folder.glob("*.build")), key=lambda each: -each[0].st_mtime)
    size = 0
    for count, (status, path) in enumerate(entries):
        size += status.st_size
        if count >= _MOST_ENTRIES or size > _MOST_BYTES:
            path.unlink()
