"""Turning data from a file into typed objects, with errors that name the key."""

from typing import Any, Literal, TypeVar, get_args, get_origin

import cattrs
from cattrs.v import format_exception

T = TypeVar("T")


def _exactly(*accepted: type) -> Any:
    """cattrs would make 1 of 1.5 and True of "no"; a file that says such things is mistaken."""

    def check(value: Any, wanted: Any) -> Any:
        if type(value) not in accepted:
            raise ValueError(f"expected {getattr(wanted, '__name__', wanted)}, found {value!r}")
        return value

    return check


def _describe(error: BaseException, wanted: Any) -> str:
    if get_origin(wanted) is Literal:
        return f"expected one of {', '.join(map(repr, get_args(wanted)))}"
    if isinstance(error, AttributeError):  # It was asked for its keys.
        return "expected a table"
    return str(error.args[0]) if isinstance(error, ValueError) and error.args else format_exception(error, wanted)


_converter = cattrs.Converter(forbid_extra_keys=True)
_converter.register_structure_hook(int, _exactly(int))
_converter.register_structure_hook(float, _exactly(int, float))
_converter.register_structure_hook(bool, _exactly(bool))
_converter.register_structure_hook(str, _exactly(str))
_converter.register_structure_hook(int | str, _exactly(int, str))


def structure(data: Any, wanted: type[T]) -> T:
    """Build a `wanted` from plain data, or raise `ValueError`."""
    try:
        return _converter.structure(data, wanted)
    except cattrs.BaseValidationError as error:
        problems = [text.rpartition(" @ $") for text in cattrs.transform_error(error, format_exception=_describe)]
        described = [f"{key.lstrip('.')}: {problem}" if key else problem for problem, _, key in problems]
        raise ValueError("; ".join(described[:5])) from None


def unstructure(value: Any) -> Any:
    return _converter.unstructure(value)
