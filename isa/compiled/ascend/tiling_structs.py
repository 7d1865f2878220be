"""Writes the C++ of a tiling struct, from the host's definition of it or from Python, and says which is the default."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .recognising import user_files, without_comments

# By NumPy's name: the type in C++, and its number.
TYPES = {
    "float16": ("half", "DT_FLOAT16"),
    "bfloat16": ("bfloat16_t", "DT_BF16"),
    "float32": ("float", "DT_FLOAT"),
    "float64": ("double", "DT_DOUBLE"),
    "bool": ("bool", "DT_BOOL"),
    "int4": ("int4b_t", "DT_INT4"),
} | {name: (f"{name}_t", f"DT_{name.upper()}") for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")}

_DEFINITION = re.compile(r"\bBEGIN_TILING_DATA_DEF\s*\(\s*(\w+)\s*\)(.*?)\bEND_TILING_DATA_DEF\b", re.DOTALL)
_REGISTRATION = re.compile(r"\bREGISTER_TILING_DATA_CLASS\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
_DEFAULT = re.compile(r"\bREGISTER_TILING_DEFAULT\s*\(([^()]+)\)")
_FOR_A_KEY = re.compile(r'\bREGISTER_TILING_FOR_TILINGKEY\s*\(\s*"([^"\n]*)"\s*,([^()]+)\)')
_CONSTANT = re.compile(r"\bconst(?:expr)?\s+[\w: ]+?\s(\w+)\s*=\s*([^;{}]+);|#\s*define\s+(\w+)[ \t]+([^\n]+)")
_DEEPEST = 16


class HostDefinitions(str):
    """The text of the host's headers, which define the struct with BEGIN_TILING_DATA_DEF."""


# Otherwise a string is the name of a struct that the source declares.
TilingSource = HostDefinitions | str | np.dtype | None


def tiling_source(tiling: Any) -> TilingSource:
    """From the argument of `build`."""
    if tiling is None or (isinstance(tiling, str) and re.fullmatch(r"[A-Za-z_][\w:]*", tiling)):
        return tiling
    if isinstance(tiling, str | os.PathLike):
        if not os.path.isfile(path := os.fsdecode(tiling)):
            raise FileNotFoundError(f"{path}: no such file")
        text = "\n".join(map(without_comments, reversed(user_files([path], ()).values())))
        if not _DEFINITION.search(text):
            how = "if the kernel's source declares the struct, give its name"
            raise ValueError(f"{path} defines no tiling struct with BEGIN_TILING_DATA_DEF; {how}")
        return HostDefinitions(text)
    dtype = _dtype_of(tiling, "tiling") if isinstance(tiling, Mapping | np.dtype | np.ndarray | np.void) else None
    if dtype is None or not dtype.base.names:
        raise ValueError(
            "tiling must be a header's path, a struct's name, a structured dtype or array, or a dictionary"
        )
    return dtype.base


def tiling_header(source: TilingSource, code: str) -> str:
    """It defines LANESCOPE_TILING_STRUCT, the struct of GET_TILING_DATA. `code` is the kernel's, without comments."""
    lines, default, keyed = [], None, _FOR_A_KEY.findall(code)
    if isinstance(source, HostDefinitions):
        lines = list(_from_host(source, code))
        default, keyed = _registered(source, "")
    elif isinstance(source, np.dtype):
        default = _undeclared_struct(code)
        lines = [f"struct {default} {_members(source, 'tiling')};"]
    elif source is not None:
        default = source
    elif len(registered := {each.strip() for each in _DEFAULT.findall(code)}) == 1:
        default = registered.pop()  # So that other functions than the one that registers it can ask.
    elif not registered and _DEFINITION.search(code):
        default, keyed = _registered(code, "optiling::" if re.search(r"namespace\s+optiling\b", code) else "")
    for test, name in [*keyed, *([("1", default)] if default else [])]:
        lines += [
            f"#if !defined(LANESCOPE_TILING_STRUCT) && ({test})",
            f"#define LANESCOPE_TILING_STRUCT {' '.join(name.split())}",
            "#endif",
        ]
    return "".join(f"{line}\n" for line in lines)


def _registered(text: str, scope: str) -> tuple[str, list[tuple[str, str]]]:
    """The default struct, and those for single keys. One that is a member of another is registered as `NameOp`."""
    names = [name for name, _ in _DEFINITION.findall(text)]
    members = re.findall(r"\bTILING_DATA_FIELD_DEF_STRUCT\s*\(\s*(\w+)", text)
    pairs = [(user, name) for user, name in _REGISTRATION.findall(text) if user != f"{name}Op" or name not in members]
    keyed = {key[1]: name for user, name in pairs if (key := re.search(r"_(\d+)$", user))}
    plain = [name for user, name in pairs if not re.search(r"_\d+$", user)]
    tests = [(f"defined(TILING_KEY_VAR) && TILING_KEY_VAR == {key}", scope + name) for key, name in keyed.items()]
    return scope + (plain or names)[-1], tests


def _from_host(text: str, code: str) -> Iterator[str]:
    """The structs alone, since the rest of such a header needs the host's libraries. A kernel sees them as global."""
    structs = {name: body for name, body in _DEFINITION.findall(text) if not _is_declared(name, code)}
    constants = {first or second: value or macro for first, value, second, macro in _CONSTANT.findall(text)}
    wanted = set(re.findall(r"\w+", " ".join(structs.values())))
    for name, value in reversed(constants.items()):
        wanted.update(re.findall(r"\w+", value) if name in wanted else ())
    yield '#include "register/tilingdata_base.h"'
    yield "namespace lanescope_tiling {"
    yield "using namespace AscendC;"
    yield from (f"constexpr auto {name} = {value};" for name, value in constants.items() if name in wanted)
    yield from (f"BEGIN_TILING_DATA_DEF({name}){body}END_TILING_DATA_DEF;" for name, body in structs.items())
    yield "}"
    # Unlike a using-declaration, an alias that nothing uses keeps its struct out of the debug information.
    yield from (f"using {name} = lanescope_tiling::{name};" for name in structs)


def _is_declared(name: str, code: str) -> bool:
    return re.search(rf"\b(struct|class|using|typename|define|BEGIN_TILING_DATA_DEF)\W+{name}\b", code) is not None


def _undeclared_struct(code: str) -> str:
    """The name by which the kernel knows a struct that comes from Python, if it uses just one such name."""
    used = {*re.findall(r"\b[A-Z]?\w*TilingData\b(?=[\s*&]+\w)", code), *re.findall(r"_WITH_STRUCT\s*\(\s*(\w+)", code)}
    names = [name for name in used if name[0].isupper() and not _is_declared(name, code)]
    return names[0] if len(names) == 1 else "LanescopeTilingData"


def _members(dtype: np.dtype, path: str) -> str:
    lines = []
    for name in dtype.names or ():
        field, where = dtype[name], f"{path}.{name}"
        if not name.isidentifier() or not (field.base.names or field.base.name in TYPES):
            raise ValueError(
                f"`{where}` cannot be a member of a C++ struct: it needs a plain name and a type of number"
            )
        kind = f"struct {_members(field.base, where)}" if field.base.names else TYPES[field.base.name][0]
        lines.append(f"{kind} {name}{''.join(f'[{length}]' for length in field.shape)};")
    return f"{{ {' '.join(lines)} }}"


def _dtype_of(value: Any, path: str) -> np.dtype:
    """A Python integer is a uint32_t if it fits one, and else an int64_t. A Python float is a float."""
    if path.count(".") > _DEEPEST:
        raise ValueError(f"tiling structs may be nested {_DEEPEST} deep")
    if isinstance(value, Mapping):
        return np.dtype([(str(name), _dtype_of(each, f"{path}.{name}")) for name, each in value.items()])
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value)
    if isinstance(value, np.ndarray | np.generic):
        return np.dtype((value.dtype, value.shape))
    if isinstance(value, list | tuple) and value:
        return np.dtype((np.result_type(*(_dtype_of(each, f"{path}.") for each in value)), (len(value),)))
    if isinstance(value, bool | float):
        return np.dtype(bool if isinstance(value, bool) else np.float32)
    if isinstance(value, int):
        return np.dtype(np.uint32 if 0 <= value < 1 << 32 else np.int64)
    raise ValueError(f"`{path}` is {value!r}; give a number, a NumPy type, a list or array, or a dictionary")
