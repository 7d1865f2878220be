"""C types and function signatures, from DWARF."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from attrs import evolve, field, frozen

from ....emulator.dtypes import dtype_named
from .entries import Entry, attribute, declarations, qualified_name, text_of, type_of

Kind = Literal[
    "void", "bool", "integer", "float", "complex", "pointer", "array", "struct", "union", "function", "vector", "other"
]

_BOOLEAN, _COMPLEX, _FLOAT, _SIGNED, _SIGNED_CHAR = 2, 3, 4, 5, 6  # DW_ATE_*
_BY_REFERENCE = 4  # DW_CC_pass_by_reference
_ASSEMBLY = 0x8001  # DW_LANG_Mips_Assembler, which every assembler uses.
_QUALIFIERS = {"DW_TAG_const_type": "const", "DW_TAG_volatile_type": "volatile"}
_ALIASES = ("DW_TAG_typedef", "DW_TAG_restrict_type", "DW_TAG_atomic_type", *_QUALIFIERS)
_POINTERS = {"DW_TAG_pointer_type": "*", "DW_TAG_reference_type": "&", "DW_TAG_rvalue_reference_type": "&&"}
_RECORDS: dict[str, Kind] = {
    "DW_TAG_structure_type": "struct",
    "DW_TAG_class_type": "struct",
    "DW_TAG_union_type": "union",
}
_WRAPPED_NUMBERS = {("bfloat16_t", 2): "bfloat16"}  # AscendC makes a struct of it.


class Member(NamedTuple):
    """A bit field has `bits`, counted from the byte at `offset`. The members of a base class count as its heir's."""

    name: str
    offset: int
    type: "CType"
    bits: range | None = None


@frozen(eq=False, slots=False)
class CType:
    """`dtype` is set for a number that NumPy has. A struct that is only declared has size 0.

    `is_indirect` marks a C++ class that is passed by address whatever its size. `scalable_name` is the first
    name of a vector type, such as "__rvv_int8m1_t".
    """

    kind: Kind
    name: str
    size: int = 0
    alignment: int = 1
    dtype: np.dtype | None = None
    is_signed: bool = False
    members: tuple[Member, ...] = ()
    enumerators: dict[str, int] = field(factory=dict)
    is_reference: bool = False
    is_indirect: bool = False
    scalable_name: str = ""
    find_target: Callable[[], "CType"] = lambda: VOID

    @cached_property
    def target(self) -> "CType":
        """What a pointer points to, or an array holds. It is found late, since a struct may point to itself."""
        return self.find_target()

    @property
    def length(self) -> int:
        return self.size // self.target.size if self.target.size else 0

    @property
    def element(self) -> "CType":
        """What is left once the dimensions of an array are taken away."""
        return self.target.element if self.kind == "array" else self


VOID: CType = CType("void", "void")


class Signature(NamedTuple):
    parameters: tuple[tuple[str, CType], ...]
    result: CType
    is_variadic: bool

    def spelled(self, name: str) -> str:
        types = [each.name for _, each in self.parameters] + ["..."] * self.is_variadic
        return f"{name}({', '.join(types)})"


def type_for_dtype(dtype: np.dtype) -> CType:
    """The C type that is laid out as `dtype` is."""
    if dtype.subdtype:
        element = type_for_dtype(dtype.subdtype[0])
        return CType("array", str(dtype), dtype.itemsize, element.alignment, find_target=lambda: element)
    if dtype.fields is not None:
        members = tuple(Member(name, each[1], type_for_dtype(each[0])) for name, each in dtype.fields.items())
        return CType("struct", "struct", dtype.itemsize, _alignment(members), members=members)
    if dtype.kind == "c":
        return _complex(dtype.name, dtype.itemsize)
    kinds: dict[str, Kind] = {"b": "bool", "i": "integer", "u": "integer", "f": "float"}
    kind = "float" if dtype.name == "bfloat16" else kinds.get(dtype.kind, "other")
    return CType(kind, dtype.name, dtype.itemsize, dtype.alignment, dtype, dtype.kind == "i")


def signature_of(function: Entry) -> Signature | None:
    """None where the debug information gives lines but no types, as for assembly or with -g1."""
    top = function.cu.get_top_DIE()
    if attribute(top, "DW_AT_language") == _ASSEMBLY:
        return None
    # A concrete copy may lose or reorder parameters, and a declaration inside a class does not name them.
    definition = next(each for each in declarations(function) if "DW_AT_abstract_origin" not in each.attributes)
    children = list(_flattened(definition))
    entries = [each for each in children if each.tag == "DW_TAG_formal_parameter"]
    says_types = entries or type_of(function) is not None or attribute(function, "DW_AT_prototyped")
    if not says_types and not any(each.tag == "DW_TAG_base_type" for each in top.iter_children()):
        return None
    names = [text_of(each) for each in entries]
    names = [name if name and names.count(name) == 1 else f"{name or 'arg'}{i}" for i, name in enumerate(names)]
    parameters = tuple((name, read_type(type_of(each))) for name, each in zip(names, entries, strict=True))
    is_variadic = any(each.tag == "DW_TAG_unspecified_parameters" for each in children)
    return Signature(parameters, read_type(type_of(function)), is_variadic)


def _flattened(function: Entry) -> Iterator[Entry]:
    for child in function.iter_children():
        yield from child.iter_children() if child.tag == "DW_TAG_GNU_formal_parameter_pack" else [child]


def read_type(entry: Entry | None) -> CType:
    if entry is None:
        return VOID
    known = vars(entry)  # pyelftools keeps one object for each entry.
    if "c_type" not in known:
        known["c_type"] = _read_type(entry)
    return known["c_type"]


def _read_type(entry: Entry) -> CType:
    tag, name, size = entry.tag, qualified_name(entry), attribute(entry, "DW_AT_byte_size", 0)
    if tag in _ALIASES:
        inner = read_type(type_of(entry))
        if inner.kind == "vector" and not inner.scalable_name:
            inner = evolve(inner, scalable_name=name)
        if qualifier := _QUALIFIERS.get(tag):
            name = inner.name if inner.name.endswith(("*", "&")) else f"{qualifier} {inner.name}"
        return evolve(inner, name=name if qualifier or tag == "DW_TAG_typedef" else inner.name)
    if tag in _POINTERS:
        target, is_reference = type_of(entry), tag != "DW_TAG_pointer_type"
        return CType("pointer", _spelled(entry), 8, 8, is_reference=is_reference, find_target=lambda: read_type(target))
    if tag == "DW_TAG_base_type":
        return _number(name, attribute(entry, "DW_AT_encoding"), size)
    if tag == "DW_TAG_enumeration_type":
        values = {text_of(each): attribute(each, "DW_AT_const_value") for each in entry.iter_children()}
        is_signed = read_type(type_of(entry)).is_signed if type_of(entry) is not None else True
        return evolve(_number(name or "enum", _SIGNED if is_signed else 0, size or 4), enumerators=values)
    if tag == "DW_TAG_array_type":
        return _array(entry)
    if tag in _RECORDS:
        members = tuple(_members(entry))
        alignment = max(_alignment(members), attribute(entry, "DW_AT_alignment", 1))
        is_indirect = attribute(entry, "DW_AT_calling_convention") == _BY_REFERENCE or _manages_itself(entry)
        dtype = dtype_named(_WRAPPED_NUMBERS[name, size]) if (name, size) in _WRAPPED_NUMBERS else None
        kind = _RECORDS[tag]
        return CType(kind, name or kind, size, alignment, dtype, members=members, is_indirect=is_indirect)
    return CType("function", "function") if tag == "DW_TAG_subroutine_type" else CType("other", name or tag, size)


def _spelled(entry: Entry | None) -> str:
    """A name that needs no members read."""
    if entry is None:
        return "void"
    if entry.tag in _POINTERS:
        inner = _spelled(type_of(entry))
        return f"{inner}{'' if inner.endswith('*') else ' '}{_POINTERS[entry.tag]}"
    if name := text_of(entry) and qualified_name(entry):
        return name
    if entry.tag in _ALIASES or entry.tag == "DW_TAG_array_type":
        inner = _spelled(type_of(entry))
        qualifier = "" if inner.endswith("*") else _QUALIFIERS.get(entry.tag, "")
        return f"{qualifier} {inner}{'[]' * (entry.tag == 'DW_TAG_array_type')}".strip()
    return "function" if entry.tag == "DW_TAG_subroutine_type" else _RECORDS.get(entry.tag, "enum")


def _number(name: str, encoding: int, size: int) -> CType:
    if encoding == _COMPLEX:
        return _complex(name, size)
    if encoding == _BOOLEAN:
        return CType("bool", name, size, size, np.dtype(bool))
    if encoding == _FLOAT:
        dtype = dtype_named("bfloat16") if "bf16" in name else np.dtype(f"f{size}") if size <= 8 else None
        return CType("float", name, size, size, dtype)
    is_signed = encoding in (_SIGNED, _SIGNED_CHAR)
    dtype = np.dtype(f"{'i' if is_signed else 'u'}{size}") if size in (1, 2, 4, 8) else None
    return CType("integer", name, size, size or 1, dtype, is_signed)


def _complex(name: str, size: int) -> CType:
    part = _number(name, _FLOAT, size // 2)
    members = (Member("real", 0, part), Member("imag", part.size, part))
    return CType("complex", name, size, part.size, np.dtype(f"c{size}") if size in (8, 16) else None, members=members)


def _array(entry: Entry) -> CType:
    element = read_type(type_of(entry))
    if "DW_AT_GNU_vector" in entry.attributes:
        return CType("vector", "vector", attribute(entry, "DW_AT_byte_size", 0), find_target=lambda: element)
    lengths = [_length(each) for each in entry.iter_children() if each.tag == "DW_TAG_subrange_type"]
    name = element.name + "".join(f"[{each or ''}]" for each in lengths)
    return CType("array", name, element.size * math.prod(lengths), element.alignment, find_target=lambda: element)


def _length(subrange: Entry) -> int:
    """0 for one that is open, or known only at run time."""
    for name, extra in (("DW_AT_count", 0), ("DW_AT_upper_bound", 1)):
        bound = subrange.attributes.get(name)
        if bound is not None and isinstance(bound.value, int) and not bound.form.startswith("DW_FORM_ref"):
            return (bound.value + extra) % (1 << 64)
    return 0


def _members(record: Entry) -> Iterator[Member]:
    for entry in record.iter_children():
        offset = attribute(entry, "DW_AT_data_member_location", 0)
        is_static = "DW_AT_declaration" in entry.attributes
        if entry.tag not in ("DW_TAG_member", "DW_TAG_inheritance") or is_static or not isinstance(offset, int):
            continue
        name, kind = text_of(entry), read_type(type_of(entry))
        if width := attribute(entry, "DW_AT_bit_size"):
            first = attribute(entry, "DW_AT_data_bit_offset")
            if first is None:  # Before DWARF 4, bits were counted from the top of the unit.
                first = 8 * (offset + kind.size) - attribute(entry, "DW_AT_bit_offset", 0) - width
            yield Member(name, first // 8, kind, range(first % 8, first % 8 + width))
        elif entry.tag == "DW_TAG_inheritance" or (not name and kind.kind == "struct"):
            yield from (each._replace(offset=offset + each.offset) for each in kind.members)
        else:
            yield Member(name or f"anonymous{offset}", offset, kind)


def _manages_itself(record: Entry) -> bool:
    """Inferred from a destructor of its own, for gcc, which does not say how a class is passed."""
    if "DW_AT_calling_convention" in record.attributes:
        return False
    implied = {"DW_AT_artificial", "DW_AT_defaulted"}
    return any(
        (text_of(each).startswith("~") and not implied & each.attributes.keys())
        or text_of(each).startswith("_vptr")
        or (
            each.tag == "DW_TAG_member"
            and "DW_AT_declaration" not in each.attributes
            and read_type(type_of(each)).is_indirect
        )
        for each in record.iter_children()
    )


def _alignment(members: tuple[Member, ...]) -> int:
    return max((each.type.alignment for each in members), default=1)
