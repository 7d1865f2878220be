"""Source files as a person would name them."""

from pathlib import Path


def short_path(file: str) -> str:
    """`file` from the working folder, if it lies below it."""
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file


def place(file: str, line: int) -> str:
    return f"{short_path(file)}:{line}"
