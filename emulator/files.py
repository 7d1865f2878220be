"""Writing files whole or not at all."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only if the block finishes."""
    if is_special(path):
        # A device or a pipe is written to: a rename would put a plain file in its place.
        with errors_naming(path), open(path, "wb") as file:
            yield file
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.{threading.get_native_id()}.tmp")
    try:
        with errors_naming(path):
            with draft.open("wb") as file:
                yield file
            draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


def is_special(path: str | os.PathLike[str]) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def errors_naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """The user knows nothing of temporary files, so an error names the file that they are for."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def check_destination(path: Path) -> None:
    """Before a run that may be long."""
    if path.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}")


def paths_for(path: Path, runs: int) -> list[Path]:
    """A file holds one run, so several are numbered."""
    return [path] if runs == 1 else [path.with_stem(f"{path.stem}-{number + 1}") for number in range(runs)]
