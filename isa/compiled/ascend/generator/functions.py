"""A function template for each form of each call.

Only the documented template parameters can be spelled. Every other operand's type is deduced by itself, and integers
are taken at 64 bits, so that a wrong argument reaches Python as it was written and is reported there.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ....ascendc.core.table import CALLS, REQUIRED, Call, Cpp, Form, Parameter
from ....ascendc.operands.shape_info import ShapeInfo
from .spelling import TENSORS, is_generic, literal, structs

_RESULTS = {"None": "void", "int": "int64_t", "Pointer": "uint8_t*"}
_INTEGERS = ("int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int")
_LONGEST_ARRAY = 16


class _Head(NamedTuple):
    """names: the template parameters. types: the one that each operand has. defaults: those that have a name."""

    names: list[str]
    types: dict[str, str]
    defaults: dict[str, str]
    result: str
    needs: set[str]


def functions() -> Iterator[str]:
    declared: dict[object, str] = {}
    for call in CALLS.values():
        cpp = _facts(call)
        for form in call.forms:
            names = {each.name for each in form.parameters}
            heads = map(_parse, cpp.heads if cpp else [_usual_head(form)])
            if (head := next((each for each in heads if each.needs <= names), None)) is None:
                continue
            for each in (head, _parse(cpp.also)) if cpp and cpp.also else (head,):
                declaration = _Declaration(call.name, form, each, cpp.length if cpp else "")
                for key, text in (*declaration.constants.items(), (declaration.key, declaration.text)):
                    declared.setdefault(key, text)
        if any(_starts_with_a_result(form) for form in call.forms):
            declared[call.name] = f"LANESCOPE_ADDRESSABLE({call.name})"
    yield from ("namespace AscendC {", *declared.values(), "}")


def _starts_with_a_result(form: Form) -> bool:
    return form.returns == "None" and [each.kind.cpp for each in form.parameters[:1]] == ["LocalTensor"]


def _facts(call: Call) -> Cpp | None:
    old = call.renamed_to
    return call.cpp or (old.cpp if old and old.forms is call.forms else None)


def _usual_head(form: Form) -> str:
    types = [each.name for each in form.parameters if each.kind.cpp == "typename" and not each.is_template]
    tensors = [f"T:{each.name}" for each in form.parameters if each.kind.cpp in TENSORS]
    return " ".join(types or tensors[:1])


def _parse(text: str) -> _Head:
    words, _, result = text.partition("->")
    head = _Head([], {}, {}, result.strip(), set())
    for word in words.split():
        spelled, _, default = word.partition("=")
        name, is_type, operand = spelled.partition(":")
        head.names.append(name)
        head.needs.update(filter(None, [operand if is_type else name]))
        if operand:
            head.types[operand] = name
        if default:
            head.defaults[name] = default
    return head


class _Declaration:
    """`key` is the same for two that C++ could not tell apart. `constants` are the defaults that it refers to."""

    def __init__(self, name: str, form: Form, head: _Head, length: str) -> None:
        self.constants: dict[object, str] = {}
        self._head, self._length, self._deduced = head, length, []
        by_name = {each.name: each for each in form.parameters}
        listed = [*head.names, *(each.name for each in form.parameters if each.is_template)]
        spelled = {each: self._template_parameter(each, by_name.get(each)) for each in listed}

        parameters, types, positional, keywords = [], [], [], {}
        for each in form.parameters:
            if each.name in spelled:
                value = f"lanescope::Type<{each.name}>{{}}" if each.kind.cpp == "typename" else each.name
            else:
                cpp, value = self._operand(each)
                types.append(cpp)
                parameters.append(f"{cpp} {each.name}{self._default(each)}")
            if each.default is REQUIRED:
                positional.append(value)
            else:
                keywords[each.name] = value

        # The empty pack keeps what follows it from being spelled.
        template = ", ".join([*spelled.values(), *["int&..."] * bool(self._deduced), *self._deduced])
        result = head.result or _RESULTS.get(form.returns, form.returns)
        arguments = ", ".join([f'"{" ".join([name, *keywords])}"', *positional, *keywords.values()])
        self.key = name, tuple(each.split()[0] for each in spelled.values()), tuple(types)
        self.text = (
            f"template <{template or 'int&...'}>\nLANESCOPE_INLINE {result} {name}({', '.join(parameters)}) "
            f"{{ return lanescope::call<{result if result == 'void' else f'__remove_cv({result})'}>({arguments}); }}"
        )

    def _template_parameter(self, name: str, parameter: Parameter | None) -> str:
        if parameter is None or parameter.kind.cpp == "typename":
            return f"class {name}{' = T' if parameter and parameter.default is None else ''}"
        cpp = parameter.kind.cpp
        if default := self._head.defaults.get(name):
            self.constants[default] = f"inline constexpr {cpp} {default} = {literal(parameter.default)};"
            return f"const {cpp}& {name} = {default}"
        return f"{cpp} {name}{self._default(parameter)}"

    def _default(self, parameter: Parameter) -> str:
        return "" if parameter.default is REQUIRED else f" = {literal(parameter.default)}"

    def _operand(self, parameter: Parameter) -> tuple[str, str]:
        """Its type, and what is passed on."""
        name, cpp = parameter.name, parameter.kind.cpp
        if cpp == "uint64_t[]" and name == "mask":
            return "lanescope::Mask", "mask.span()"
        if cpp.endswith("[]"):
            item = cpp.removesuffix("[]")
            if item in TENSORS:
                item = f"{item}<{self._type_of(parameter)}>"
                return f"const {item}*", f"lanescope::Span<{item}, {_LONGEST_ARRAY}>{{{name}, {self._length}}}"
            return f"const {item}*", f"lanescope::Span<{item}, {_LONGEST_ARRAY}>{{{name}, uint64_t({self._length})}}"
        if cpp in TENSORS:
            return f"const {cpp}<{self._type_of(parameter)}>&", name
        if cpp == "T":
            own = self._type_of(parameter)
            self._deduced.append(f"lanescope::IfNumber<{own}> = 0")
            return own, f"lanescope::number({name})"
        if cpp == "Pointer":
            return f"{self._head.types.get(name, 'uint8_t')}*", name
        if parameter.kind.accepts[0] in (ShapeInfo, *structs()):
            element = f"<{'T' if name in self._head.types else 'PrimT<T>'}>" if is_generic(cpp) else ""
            return f"const {cpp}{element}&", name
        return "int64_t" if cpp in _INTEGERS else cpp, name

    def _type_of(self, parameter: Parameter) -> str:
        if parameter.name in self._head.types:
            return self._head.types[parameter.name]
        own = f"A{len(self._deduced)}"
        self._deduced.append(f"class {own}{'' if parameter.default is REQUIRED else ' = int'}")
        return own
