"""Whether a NumPy type lays its bytes out as a C type does."""

import numpy as np

from ..elf.c_types import CType, Member, type_for_dtype


def mismatch(dtype: np.dtype, kind: CType) -> str | None:
    """None if an array of `dtype` may stand for an array of `kind`. Otherwise the reason, or "" if that is plain."""
    kind = kind.element
    if kind.kind == "void" or (kind.kind == "integer" and kind.size == 1) or not kind.size:
        return None
    if kind.dtype is not None and kind.dtype == dtype:
        return None
    given = type_for_dtype(dtype)
    if kind.kind == "vector":
        return mismatch(dtype, kind.target)
    if kind.kind not in ("struct", "union"):
        return None if _is_same_number(given, kind) else ""
    if given.kind != "struct":  # Fine for a struct of floats, say.
        return None if _is_made_of(kind, given) else ""
    is_open = kind.kind == "union" or any(not each.type.size for each in kind.members)
    if given.size != kind.size and not is_open:
        return f"its items have {given.size} bytes and the struct has {kind.size}; does the dtype need align=True?"
    return _field_mismatch(given, kind, 0)


def dtype_for(kind: CType) -> np.dtype | None:
    """A pointer inside a struct is seen as its address. None if NumPy has no such type, as for a bit field."""
    if kind.kind == "array":
        element = dtype_for(kind.target)
        return None if element is None else np.dtype((element, (kind.length,)))
    if kind.kind not in ("struct", "union"):
        return np.dtype(np.uint64) if kind.kind == "pointer" else kind.dtype
    formats = [None if each.bits else dtype_for(each.type) for each in kind.members]
    names, offsets = [each.name for each in kind.members], [each.offset for each in kind.members]
    if any(each is None for each in formats) or len(set(names)) < len(names):
        return None
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": kind.size})  # pyright: ignore


def meaningful_bits(kind: CType) -> int:
    """All but padding. For a union, only those that every member has."""
    if kind.kind == "array":
        return sum(meaningful_bits(kind.target) << 8 * index * kind.target.size for index in range(kind.length))
    if kind.kind not in ("struct", "union"):
        return (1 << 8 * kind.size) - 1
    bits = -1 if kind.kind == "union" and kind.members else 0
    for each in kind.members:
        own = (1 << each.bits.stop) - (1 << each.bits.start) if each.bits else meaningful_bits(each.type)
        bits = bits & own if kind.kind == "union" else bits | own << 8 * each.offset
    return bits


def _is_same_number(given: CType, kind: CType) -> bool:
    if kind.enumerators:  # The compiler chooses whether an enum is signed.
        return given.kind == "integer" and given.size == kind.size
    return given.dtype is not None and kind.dtype is not None and given.dtype == kind.dtype


def _is_made_of(kind: CType, given: CType) -> bool:
    kind = kind.element
    if kind.kind not in ("struct", "union"):
        return _is_same_number(given, kind)
    return (any if kind.kind == "union" else all)(_is_made_of(each.type, given) for each in kind.members)


def _field_mismatch(given: CType, kind: CType, base: int) -> str | None:
    """Nesting and names are free, but each field must lie on one of its own type, and not on a namesake's place."""
    for field in given.members:
        offset, element = base + field.offset, field.type.element
        if element.kind == "struct":
            if reason := _field_mismatch(element, kind, offset):
                return reason
            continue
        places = _places_named(kind, field.name, 0)
        if places and offset not in places:
            return f"its field `{field.name}` is at byte {offset}, and the struct's is at byte {places[0]}"
        for at in sorted({offset, offset + max(field.type.size - element.size, 0)}):
            there = _numbers_at(kind, at)
            if there and element.kind != "other" and not any(_suits(element, *each) for each in there):
                actual = there[0][0].type.name
                return f"its field `{field.name}` is {element.name} at byte {at}, where the struct has {actual}"
    return None


def _suits(given: CType, member: Member, into: int) -> bool:
    kind = member.type
    if member.bits or kind.kind == "pointer":
        return given.kind == "integer"
    return (kind.kind == "integer" and kind.size == 1) or (not into and _is_same_number(given, kind))


def _numbers_at(kind: CType, offset: int) -> list[tuple[Member, int]]:
    """Each innermost member that covers a byte, and how far into it that byte is."""
    found = []
    for member in kind.members:
        into, element = offset - member.offset, member.type.element
        if 0 <= into < (member.type.size or into + 1) and element.size:
            into %= element.size
            is_record = element.kind in ("struct", "union")
            found += _numbers_at(element, into) if is_record else [(member._replace(type=element), into)]
    return found


def _places_named(kind: CType, name: str, base: int) -> list[int]:
    places = [base + each.offset for each in kind.members if each.name == name]
    return places + [at for each in kind.members for at in _places_named(each.type.element, name, base + each.offset)]
