"""Stands in for an operator project's build, which gives a kernel its types, tiling key and tiling struct."""

import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from ..toolchain.cache import stored_text
from ..toolchain.compilers import BuildError
from .tiling_keys import runs_only_under_key_tests
from .tiling_structs import TYPES, TilingSource, tiling_header, tiling_source

_GIVEN_TYPE = re.compile(r"-DDTYPE_(\w+)=(\w+)")
_OWN_TASK_TYPE = re.compile(r"\bKERNEL_TASK_TYPE\s*\(\s*(\w+)")


@frozen
class OperatorProject:
    """`dtypes` pairs a parameter's name, in capitals, with its NumPy type's."""

    tiling: TilingSource = None
    tiling_key: int | None = None
    dtypes: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, tiling: Any, tiling_key: Any, dtypes: Any, flags: Sequence[str]) -> "OperatorProject":
        """From the arguments of `build`. A type may also come as -DDTYPE_X=half."""
        if tiling_key is not None and not (hasattr(tiling_key, "__index__") and 0 <= tiling_key < 1 << 64):
            raise ValueError(f"tiling_key must be an integer from 0 to 2**64 - 1, not {tiling_key!r}")
        if not isinstance(dtypes, Mapping | None):
            raise ValueError('dtypes must be a dictionary, such as {"x": np.float16}')
        by_spelling = {spelling: name for name, (spelling, _) in TYPES.items()}
        named = {each[1]: by_spelling.get(each[2]) for each in map(_GIVEN_TYPE.fullmatch, flags) if each}
        named |= {str(name).upper(): _type_name(name, dtype) for name, dtype in (dtypes or {}).items()}
        known = tuple((name, dtype) for name, dtype in named.items() if dtype)
        return cls(tiling_source(tiling), None if tiling_key is None else operator.index(tiling_key), known)

    def flags(self, code: str, user_flags: Sequence[str]) -> list[str]:
        """`code` is all of the user's, without comments."""
        macros: dict[str, object] = {} if self.tiling_key is None else {"TILING_KEY_VAR": f"{self.tiling_key}UL"}
        for name, dtype in self.dtypes:
            macros[f"DTYPE_{name}"], macros[f"ORIG_DTYPE_{name}"] = TYPES[dtype]
            macros[f"FORMAT_{name}"] = "FORMAT_ND"
        given = set(re.findall(r"-D ?(\w+)", " ".join(user_flags)))
        self._require_what_is_tested(code, {*macros, *given, *re.findall(r"#\s*define\s+(\w+)", code)})
        own_types = [f"TILING_KEY_VAR == {key}" for key in _OWN_TASK_TYPE.findall(code)]
        macros["LANESCOPE_HAS_OWN_TASK_TYPE"] = f"({' || '.join(own_types) or 'false'})"
        if runs_only_under_key_tests(code):
            macros["LANESCOPE_LIST_KEY_TESTS"] = 1
        if "SaveToBuffer" in code and not re.search(r"\b(GET|COPY)_TILING_", code):
            macros["LANESCOPE_TILING_IS_THE_HOSTS"] = 1
        if header := tiling_header(self.tiling, code):
            macros["LANESCOPE_TILING_HEADER"] = f'"{stored_text(header)}"'
        return [f"-D{name}={value}" for name, value in macros.items() if name not in given]

    def _require_what_is_tested(self, code: str, defined: set[str]) -> None:
        """To `#if`, a macro that nobody gave is 0, and the wrong code would be built in silence."""
        if (test := re.search(r"\bTILING_KEY_(IS|LIST|VAR)\b", code)) and not defined & {test[0], "TILING_KEY_VAR"}:
            keys = ", ".join(dict.fromkeys(re.findall(r"\bTILING_KEY_IS\s*\(\s*(\w+)\s*\)", code)))
            raise BuildError(f"the source uses {test[0]}{keys and f' with {keys}'}; give `build` a `tiling_key`")
        optional = re.findall(r"(?:ifn?def\s+|defined\s*\(?\s*)(\w+)", code) if self.dtypes else []
        if lacking := sorted(set(re.findall(r"\bORIG_DTYPE_\w+", code)) - defined - set(optional)):
            raise BuildError(f"the source uses {', '.join(lacking)}; {_give_types(lacking)}")


def advice_on(errors: str) -> str:
    """What a compiler's errors say that `build` should have been told."""
    if types := re.findall(r"error: [^\n]*(?:identifier|type name) '(DTYPE_\w+)'", errors):
        return _give_types(types)
    if re.search(r"error: [^\n]*(?:identifier|type name) '(LanescopeDefaultTiling|\w*TilingData\w*)'", errors):
        return "give `build` the tiling struct as `tiling`: the header that defines it, or its fields as a dictionary"
    return ""


def _give_types(macros: Sequence[str]) -> str:
    names = dict.fromkeys(each.partition("DTYPE_")[2] for each in macros)
    example = ", ".join(f'"{name.lower()}": np.float16' for name in names)
    return f"give `build` the types, as in dtypes={{{example}}}, or with the flag -DDTYPE_{next(iter(names))}=half"


def _type_name(parameter: Any, dtype: Any) -> str:
    try:
        name = np.dtype(dtype).name if dtype is not None else None
    except TypeError:
        name = None
    if not str(parameter).isidentifier() or name not in TYPES:
        raise ValueError(f"dtypes gives {dtype!r} for {parameter!r}; give a parameter's name one of {', '.join(TYPES)}")
    return name
