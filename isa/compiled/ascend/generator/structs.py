"""Parameter structs.

A narrow member wraps, as on the chip. The number that its constructor was given is kept beside it, and goes to Python
in its place for as long as the member is not assigned, so that the wrapping is reported where the struct is used.
"""

from collections import defaultdict
from collections.abc import Iterator

import attrs

from ....ascendc.core.refusals import refusal
from ....ascendc.core.table import CALLS
from .spelling import Member, is_generic, literal, members_of, structs


def tilings() -> list[type]:
    return [each for each in structs() if each.__name__.endswith("Tiling")]


def tiling_structs() -> Iterator[str]:
    """The host fills these too, through methods. Their layout is the same on both sides."""
    yield "namespace AscendC::tiling {"
    for struct in tilings():
        accessors = [
            f"void set_{name}({cpp} value) {{ {name} = value; }} {cpp} get_{name}() const {{ return {name}; }}"
            for name, cpp, *_ in members_of(struct)
        ]
        yield _struct(struct, [*accessors, f"LANESCOPE_TILING({struct.__name__})"], is_aggregate=True)
    yield "}"
    yield from (f"using AscendC::tiling::{each.__name__};" for each in tilings())
    yield f"namespace AscendC {{ {' '.join(f'using tiling::{each.__name__};' for each in tilings())} }}"


def parameter_structs() -> Iterator[str]:
    yield "namespace AscendC {\ntemplate <class T> class LocalTensor;"
    rivals = _rivals()
    for struct in structs():
        name = struct.__name__
        if struct in tilings():
            continue
        # The manual shows the shapes of high-level calls as plain aggregates, and the rest with constructors.
        is_aggregate = ".composites." in struct.__module__ and not name.endswith("Config")
        yield _struct(struct, [] if is_aggregate else _constructors(struct, name not in rivals), is_aggregate)
    yield "}"


def _struct(struct: type, methods: list[str], is_aggregate: bool) -> str:
    name, members, aliases = struct.__name__, members_of(struct), _aliases(struct)
    lines, sent = [], []
    for member in members:
        size = f"[{member.length}]" if member.length else ""
        line = f"{member.cpp} {member.name}{size} = {literal(member.default)};"
        lines.append(f"union {{ {line} {member.cpp} {aliases[member.name]}; }};" if member.name in aliases else line)
        if member.length:
            sent.append(f"lanescope::Span<{member.cpp}, {member.length}>{{{member.name}, {member.length}}}")
        elif member.is_narrow and not is_aggregate:
            sent.append(f"lanescope::unwrapped({member.name}, {member.name}_)")
        else:
            sent.append(member.name)
    lines += [f"int32_t {each.name}_ = {each.default};" for each in members if each.is_narrow and not is_aggregate]
    lines += [*methods, f"LANESCOPE_MEMBERS({name}, {', '.join(sent)})"]
    return "\n    ".join([f"{'template <class T> ' * is_generic(name)}struct {name} {{", *lines]) + "\n};"


def _constructors(struct: type, may_omit: bool) -> list[str]:
    parameters, initialisers, kept, copies = [], [], [], []
    for i, member in enumerate(members_of(struct)):
        name = member.name
        default = f" = {literal(member.default)}" if i and may_omit and not member.length else ""
        if member.length:
            parameters.append(f"lanescope::Array<{member.cpp}, {member.length}> {name}")
            copies.append(f"for (int i = 0; i < {member.length}; ++i) this->{name}[i] = {name}.items[i];")
        else:
            parameters.append(f"{_parameter_type(member)} {name}{default}")
            initialisers.append(f"{name}({name})")
            kept += [f"{name}_({name})"] * member.is_narrow
    start = f"LANESCOPE_INLINE constexpr {struct.__name__}"
    listed = ", ".join(initialisers + kept)
    return [f"{start}() {{}}", f"{start}({', '.join(parameters)}){listed and ' : '}{listed} {{ {' '.join(copies)} }}"]


def _parameter_type(member: Member) -> str:
    return "int32_t" if member.is_narrow else f"const {member.cpp}&" if member.cpp.endswith(">") else member.cpp


def _aliases(struct: type) -> dict[str, str]:
    """The other name of each member that has one."""
    found = {}
    for name, value in vars(struct).items():
        if isinstance(value, property) and value.fset and not refusal(f"{struct.__name__}.{name}", ()):
            probe, marker = struct(), object()
            value.fset(probe, marker)
            found |= {each.name: name for each in attrs.fields(struct) if getattr(probe, each.name) is marker}
    return found


def _rivals() -> set[str]:
    """Structs between which only the number of values in braces can choose, so that none may be left out."""
    names, by_place = {each.__name__ for each in structs()}, defaultdict(set)
    for call in CALLS.values():
        for form in call.forms:
            for place, parameter in enumerate(form.parameters):
                if parameter.kind.cpp in names and not parameter.is_template:
                    by_place[call.name, place].add(parameter.kind.cpp)
    return {name for group in by_place.values() if len(group) > 1 for name in group}
