"""Writes the type stub from which editors complete the names. The build runs this module; see setup.py."""

import ast
from pathlib import Path

from .binding import overloads_like
from .prototypes import FAMILIES, Prototype, all_prototypes
from .types import CType, PointerType, VectorType

_IMPORTS = """\
import numpy as _np
from ...emulator import Pointer as _Pointer
_Int = int | _np.integer[_Any]
_Float = float | _np.generic
_Address = _Pointer | _np.ndarray[_Any, _Any] | None
"""


def stub_text() -> str:
    """Names with one meaning and one Python signature share a definition, which keeps the file small enough to load."""
    names_by_definition: dict[str, list[str]] = {}
    for prototype in all_prototypes():
        definition = f"({_parameters(prototype)}) -> {_result(prototype.result)}: {prototype.instruction.meaning!r}"
        names_by_definition.setdefault(definition, []).append(prototype.name)
    for family in FAMILIES:
        for name, candidates in overloads_like(family).items():
            definition = f"(*args: _Any, **named: _Any) -> _Any: {candidates[0].instruction.meaning!r}"
            names_by_definition.setdefault(definition, []).append(name)
    lines = [_written_by_hand(), _IMPORTS]
    for number, (definition, names) in enumerate(names_by_definition.items()):
        lines.append(f"def _{number}{definition}")
        lines += [f"{name}=_{number}" for name in names]
    return "\n".join(lines) + "\n"


def _written_by_hand() -> str:
    """The package's own module, without the `__getattr__` that would make every misspelling look valid."""
    module = ast.parse(Path(__file__).with_name("__init__.py").read_text(encoding="utf-8"))
    module.body = [each for each in module.body if getattr(each, "name", "") not in ("__getattr__", "__dir__")]
    return ast.unparse(module)


def _parameters(prototype: Prototype) -> str:
    def annotation(c_type: CType) -> str:
        if isinstance(c_type, VectorType):
            return "Vector"
        return "_Address" if isinstance(c_type, PointerType) else "_Float" if c_type.is_float else "_Int"

    return ", ".join(f"{name}: {annotation(c_type)}" for name, c_type in prototype.parameters)


def _result(c_type: CType | None) -> str:
    if c_type is None or isinstance(c_type, VectorType):
        return "Vector" if c_type else "None"
    return "_Any" if isinstance(c_type, PointerType) or c_type.is_float else "int"


if __name__ == "__main__":
    Path(__file__).with_name("__init__.pyi").write_text(stub_text(), encoding="utf-8")
