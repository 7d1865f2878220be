"""How `why` names values and the instructions that made them."""

import re
from typing import Any

import numpy as np

from ...emulator.events import MASKED, TAIL
from ...emulator.journal import Place
from ...emulator.journal.areas import element_bits
from ...emulator.text import spans
from .compiled import variable_at
from .index import Index
from .instructions import writer_text
from .lines import brief_place
from .origins import Cell, Lane, Link, Maker, Node, Origins
from .scope import Scope
from .values import shown_type

_MOST_NAMED = 3000
_MOST_NAMES = 4


class Words:
    def __init__(self, index: Index, origins: Origins) -> None:
        self._index = index
        self._replay = index.replay
        self._origins = origins

    def reason(self, maker: Maker) -> str:
        """Why a value that was made from no undefined one is undefined."""
        if maker.event is None:
            return f"was left so by {writer_text(self._replay, maker.writer)}" if maker.writer else "was never written"
        event = self._origins.effects(maker.event).event
        where = f"{event.name} (event {event.number}, {brief_place(event.file, event.line)})"
        remedy = "vsetvli with {} keeps it" if self._index.is_compiled else "a _{} form keeps it"
        reasons = {
            TAIL: f"is in the tail of {where}, which is agnostic; {remedy.format('tu')}",
            MASKED: f"was masked off in {where}, which is agnostic; {remedy.format('mu')}",
        }
        is_rvv = "vlen" in self._replay.run.options
        return (is_rvv and reasons.get(self._origins.state(maker))) or f"has no defined value after {where}"

    def making(self, node: Node, maker: Maker, is_undefined: bool) -> tuple[str, str, str]:
        """What made a value, at which place, and by which line of source."""
        if maker.event is None:
            is_stack = isinstance(node, Cell) and self._replay.spaces[node.space].name == "stack"
            if maker.writer is None and is_stack and self._index.is_compiled and not is_undefined:
                return "on the stack from the start", "", ""  # The machine does not mark an unset variable.
            if maker.writer is None or (maker.writer.position == 0 and self._index.is_compiled):
                return "never written" if is_undefined else "input", "", ""
            if maker.writer.kind == "outside":
                return writer_text(self._replay, maker.writer), "", ""
            site = self._replay.sites[maker.writer.site]
            return (
                "scalar store" if maker.writer.kind == "scalar" else "made undefined",
                brief_place(*site[:2]),
                site.source,
            )
        effects = self._origins.effects(maker.event)
        event = effects.event
        fields = self._replay.operations[self._replay.columns.operation[maker.event]].fields
        scalars = [each.name for each in fields if each.kind == "scalar" and each.name != "rd"]
        constants = "".join(f" {name}={event.operands[name]}" for name in scalars)
        facts = [f"event {event.number}: {event.config.get('assembly') or event.name + constants}"]
        facts += {TAIL: ["tail lane"], MASKED: ["masked off"]}.get(self._origins.state(maker), [])
        facts += [f"core {event.core}"] * (self._replay.run.options.get("blocks", 1) != 1)
        facts += ["sources unknown"] if not maker.lanes else ["sources approximate"] * effects.is_rough
        return ", ".join(facts), brief_place(event.file, event.line), event.source

    def name(self, node: Node, position: int | None = None) -> tuple[str, tuple[str, int] | None]:
        """With the element that it is, if any. A lane goes by the variable that holds it at `position`."""
        if isinstance(node, Lane):
            variables = {} if position is None else Scope(self._index, position).names_of_values()
            whole = variables.get(node.event, f"%{node.event}")
            return whole if self._origins.shape(node.event) == () else f"{whole}[{self.lane_index(*node)}]", None
        name, element = self._element(node)
        alias = None
        if variable := self._in_untyped_memory(node):
            name, element = variable[0], (node.offset - variable[1].offset) // node.area.size
        elif position is not None and self._replay.spaces[node.space].block is not None:
            alias = self._in_tensor(node, position) or self._in_group(node, position)
        return (alias or name, None) if element is None else (alias or f"{name}[{element}]", (name, element))

    def typed(self, link: Link, value: Any, made: Any) -> Any:
        """A compiled load from untyped memory knows only a width. A variable or the value `made` may know more."""
        if not self._index.is_compiled or not isinstance(link.node, Cell):
            return value
        if variable := self._in_untyped_memory(link.node):
            return value.view(shown_type(variable[1].dtype))
        is_copy = link.role in ("memory", "vs3") and value.dtype.kind in "iu" and value.itemsize == made.itemsize
        return value.view(made.dtype) if is_copy and made.dtype.kind == "f" else value

    def _in_untyped_memory(self, cell: Cell) -> tuple[str, Place] | None:
        if not self._index.is_compiled or self._replay.spaces[cell.space].block is not None:
            return None
        label = self._replay.label_at(cell.space, cell.offset, cell.position)
        found = label and variable_at(Scope(self._index, cell.position), label, cell.offset)
        return found if found and element_bits(found[1].dtype) == element_bits(cell.dtype) >= 8 else None

    def _in_group(self, cell: Cell, position: int) -> str | None:
        """A lane of a vector register, counted from the first register of the operand's group."""
        scope = Scope(self._index, position)
        if position == len(self._replay) or cell.dtype == "bit" or not scope.is_vector_register(cell.space):
            return None
        for read in self._origins.effects(position).reads:
            first, stop = read.area.extent() if read.area and read.area.space == cell.space else (0, 0)
            if first <= cell.offset < stop:
                name, lane = scope.element_at(cell.space, first, cell.area.size)
                return None if lane is None else f"{name}[{lane + (cell.offset - first) // cell.area.size}]"
        return None

    def _in_tensor(self, cell: Cell, position: int) -> str | None:
        """By a variable that the line at `position` mentions."""
        for frame in Scope(self._index, position).frames:
            for name in re.findall(r"\w+", frame.source):
                match frame.locals.get(name):
                    case Place(cell.space, start, end, dtype) if start <= cell.offset < end and (
                        element_bits(dtype) == element_bits(cell.dtype) >= 8
                    ):
                        return f"{name}[{(cell.offset - start) // cell.area.size}]"
        return None

    def _element(self, cell: Cell) -> tuple[str, int | None]:
        name, element = Scope(self._index, cell.position).element_at(cell.space, cell.offset, cell.area.size)
        if cell.dtype == "bit" and element is not None:
            return f"{name}.bit", 8 * element + cell.bit
        return name, element

    def lane_index(self, event: int, lane: int) -> str:
        shape = self._origins.shape(event)
        return ", ".join(map(str, np.unravel_index(lane, shape))) if len(shape) > 1 else str(lane)

    def names(self, nodes: list[Node]) -> str:
        """Such as `x[0-3, 8]`. Of very many, the first and the last."""
        if len(nodes) > _MOST_NAMED:
            return f"{self.name(nodes[0])[0]} to {self.name(nodes[-1])[0]}"
        numbers: dict[str, list[int]] = {}
        for node in nodes:
            name, number = (f"%{node.event}", node.lane) if isinstance(node, Lane) else self._element(node)
            numbers.setdefault(name, []).extend([] if number is None else [number])
        named = [f"{name}[{spans('', each).partition(' ')[2]}]" if each else name for name, each in numbers.items()]
        return ", ".join(named[:_MOST_NAMES]) + ", ..." * (len(named) > _MOST_NAMES)
