"""Source files as a person would name them."""

from pathlib import Path

from attrs import evolve

from ..emulator import Finding


def short_path(file: str) -> str:
    """`file` from the working folder, if it lies below it."""
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file


def place(file: str, line: int) -> str:
    return f"{short_path(file)}:{line}"


def with_short_paths(finding: Finding) -> Finding:
    related = tuple(evolve(each, file=short_path(each.file)) for each in finding.related)
    return evolve(finding, file=short_path(finding.file), related=related)
