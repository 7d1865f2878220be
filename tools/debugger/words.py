"""How `why` names values and the instructions that made them."""

import numpy as np

from ...emulator.events import MASKED, TAIL
from ...emulator.text import spans
from .index import Index
from .instructions import writer_text
from .lines import brief_place
from .origins import Cell, Lane, Maker, Node, Origins
from .scope import Scope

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

    def making(self, maker: Maker, is_undefined: bool) -> tuple[str, str, str]:
        """What made a value, at which place, and by which line of source."""
        if maker.event is None:
            if maker.writer is None:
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
        return (name, None) if element is None else (f"{name}[{element}]", (name, element))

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
