"""Where a function's variables are at one instruction, from DWARF."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.dwarf.locationlists import BaseAddressEntry, LocationEntry

from .c_types import CType, read_type
from .entries import Entry, attribute, ranges_of, text_of, type_of

Expression = list[Any]  # Of pyelftools' operations. An empty one says that the value is nowhere.

_ALL = (1 << 64) - 1
_BINARY: dict[str, Callable[[int, int], int]] = {
    "plus": operator.add,
    "minus": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda value, count: value << min(count, 64),
    "shr": operator.rshift,
}


class Variable(NamedTuple):
    name: str
    type: CType
    location: Expression
    constant: Any


class Location(NamedTuple):
    """`kind` is "register", "memory" or "value", and `number` the register's, the address or the value."""

    kind: str
    number: int


class Machine(Protocol):
    """Each gives None for what it does not know."""

    def register(self, number: int) -> int | None: ...
    def word_at(self, address: int) -> int | None: ...
    def frame_address(self) -> int | None: ...


def variables_at(scope: Entry, pc: int) -> Iterator[Variable]:
    """Those of inner blocks come later, so that they hide their namesakes."""
    blocks = []
    for entry in scope.iter_children():
        if entry.tag in ("DW_TAG_formal_parameter", "DW_TAG_variable") and text_of(entry):
            location = expression_at(entry, "DW_AT_location", pc)
            yield Variable(text_of(entry), read_type(type_of(entry)), location, attribute(entry, "DW_AT_const_value"))
        elif entry.tag == "DW_TAG_lexical_block" and any(pc in span for span in ranges_of(entry)):
            blocks.append(entry)
    for block in blocks:
        yield from variables_at(block, pc)


def expression_at(entry: Entry, name: str, pc: int) -> Expression:
    known = vars(entry)
    if name not in known:
        known[name] = list(_expressions(entry, name))
    return next((expression for span, expression in known[name] if pc in span), [])


def _expressions(entry: Entry, name: str) -> Iterator[tuple[range, Expression]]:
    def parsed(code: list[int]) -> Expression:
        operations = DWARFExprParser(entry.cu.structs).parse_expr(code)
        return [
            each._replace(args=[entry.dwarfinfo.get_addr(entry.cu, each.args[0])])
            if each.op_name == "DW_OP_addrx"
            else each
            for each in operations
        ]

    if name not in entry.attributes:
        return
    value = entry.attributes[name].value
    if isinstance(value, list):
        yield range(_ALL), parsed(value)
        return
    base = attribute(entry.cu.get_top_DIE(), "DW_AT_low_pc", 0)
    for item in entry.dwarfinfo.location_lists().get_location_list_at_offset(value, die=entry):
        if isinstance(item, BaseAddressEntry):
            base = item.base_address
        elif isinstance(item, LocationEntry):
            start = 0 if item.is_absolute else base
            yield range(start + item.begin_offset, start + item.end_offset), parsed(item.loc_expr)


def evaluate(expression: Expression, machine: Machine, frame_base: int | None) -> Location | None:
    """None for a value that is gone, or in pieces, or that needs an operation which is not known here."""
    stack: list[int] = []
    for each in expression:
        name, args = each.op_name.removeprefix("DW_OP_"), each.args
        if name.startswith("reg") and name != "regval_type":
            return Location("register", args[0] if args else int(name[3:])) if len(expression) == 1 else None
        if name == "implicit_value" or (name == "stack_value" and stack):
            value = int.from_bytes(bytes(args[0]), "little") if args else stack[-1]
            return Location("value", value) if each is expression[-1] else None
        value = _pushed(name, args, stack, machine, frame_base)
        if value is None:
            return None
        stack.append(value & _ALL)
    return Location("memory", stack[-1]) if stack else None


def _pushed(name: str, args: list[Any], stack: list[int], machine: Machine, frame_base: int | None) -> int | None:
    if name.startswith("lit"):
        return int(name[3:])
    if name.startswith(("const", "addr")) and name not in ("const_type", "constx"):
        return args[0]
    if name.startswith("breg") or name == "fbreg":
        base = frame_base if name == "fbreg" else machine.register(args[0] if name == "bregx" else int(name[4:]))
        return None if base is None else base + args[-1]
    if name == "call_frame_cfa":
        return machine.frame_address()
    if name == "plus_uconst" and stack:
        return stack.pop() + args[0]
    if name == "deref" and stack:
        return machine.word_at(stack.pop())
    if name in _BINARY and len(stack) > 1:
        second = stack.pop()
        return _BINARY[name](stack.pop(), second)
    return None
