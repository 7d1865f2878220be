"""`why`: a tree of the values that a lane was made from, with loops and wide reductions folded."""

from collections import Counter, deque
from typing import NamedTuple

import numpy as np

from ...emulator.events import MASKED, TAIL
from ...emulator.text import counted, spans
from .causes import Cause
from .cursor import Cursor
from .formats import format_values
from .instructions import writer_text
from .lines import brief_place
from .origins import Cell, Lane, Link, Maker, Node, Origins
from .scope import Scope
from .syntax import Expression
from .values import Made, Stored

MOST_LINES = 100_000
_USUAL_LINES = 40
_WIDEST = 4  # Lanes of one operand that are shown without folding.
_PASSES_SHOWN = 2
_STEPS_TO_SUM_UP = 3000  # For all the folds of a tree together. It keeps the answer quick on the longest run.
_FEWEST_STEPS = 40
_STEPS_TO_UNDEFINED = 20_000


class _Branch(NamedTuple):
    cause: Cause
    node: Node
    maker: Maker
    passes: Counter[tuple[int, int]]  # How often each instruction of the kernel is on the way here.


class Explainer:
    """Answers one question. With a `limit` of lines, only what does not fit is folded."""

    def __init__(self, cursor: Cursor, limit: int | None = None) -> None:
        if limit is not None and not 1 <= limit <= MOST_LINES:
            raise ValueError(f"the limit of lines must be from 1 to {MOST_LINES:,}")
        self._cursor = cursor
        self._replay = cursor.replay
        self._origins = Origins(cursor.replay)
        self._folds_freely = limit is None
        self._lines_left = limit or _USUAL_LINES
        self._steps_left = _STEPS_TO_SUM_UP
        self._shown: set[tuple[int | None, tuple[int, ...]]] = set()
        self._waiting = deque[_Branch]()

    def expression(self, expression: Expression) -> Cause:
        scope = self._cursor.scope()
        value = scope.evaluate(expression)
        if not isinstance(value, Made | Stored):
            raise ValueError(f"`{expression.text}` is no lane or element, such as y[3], vx[0] or %7[2]")
        elements = scope.read(value).flattened()
        if not elements.values.size:
            raise ValueError(f"`{expression.text}` has no elements")
        number = int(np.argmax(elements.undefined & elements.active))
        if isinstance(value, Made):
            root = self._tree(Lane(value.event, int(value.lanes.flat[number])))
        else:
            root = self.bytes(value.space, value.offset_of(number), value.dtype.name)
        if not root.text.startswith(f"{expression.text.removeprefix('::')} "):
            which = f", element {number} of {elements.values.size:,}" if elements.values.size > 1 else ""
            root.text = f"{expression.text}{which}: {root.text}"
        return root

    def lane(self, event: int, role: str | None, lane: int) -> Cause:
        """A lane of an event's result, or of one of its operands."""
        return self._tree(self._origins.lane(event, role, lane))

    def bytes(self, space: int, offset: int, dtype: str) -> Cause:
        return self._tree(Cell(space, offset, dtype, self._cursor.position))

    def _tree(self, node: Node) -> Cause:
        root = self._cause(Link("", node), Counter())
        while self._waiting:
            self._expand(self._waiting.popleft())
        if self._origins.value(node)[1]:
            root.causes.append(self._undefined_from(node))
        return root

    def _cause(self, link: Link, passes: Counter[tuple[int, int]]) -> Cause:
        node = link.node
        value, is_undefined = self._origins.value(node)
        name, element = self._name(node)
        role = f"{link.role}{', undisturbed' * link.kept}: " if link.role else ""
        cause = Cause(
            f"{role}{name} = {format_values(np.array(value))[0]}{'?' * bool(is_undefined)}", None, value, element
        )
        self._lines_left -= 1
        makers = self._origins.makers(node)
        if len(makers) > 1:
            cause.text += "  written in parts"
            cause.causes = [Cause("part of it", value=value) for _ in makers]
        for part, maker in zip(cause.causes or [cause], makers, strict=True):
            part.text += f"  {self._made_by(node, maker, is_undefined)}"
            part.event = maker.event
            if maker.event is None:
                part.source = self._replay.sites[maker.writer.site].source if maker.writer else ""
            elif (maker.event, maker.lanes) in self._shown:
                part.text += ", shown elsewhere in this tree"
            else:
                part.source = self._origins.effects(maker.event).event.source
                self._shown.add((maker.event, maker.lanes))
                self._waiting.append(_Branch(part, node, maker, passes))
        return cause

    def _expand(self, branch: _Branch) -> None:
        cause, node, maker, passes = branch
        links = self._origins.links(node, maker)
        if not links or maker.event is None:
            return
        instruction = int(self._replay.columns.stack[maker.event]), int(self._replay.columns.operation[maker.event])
        is_loop = self._folds_freely and passes[instruction] >= _PASSES_SHOWN
        if is_loop or self._lines_left <= 0:
            lane = f"%{maker.event}[{self._lane_index(maker.event, maker.lanes[0])}]"
            what = "earlier passes of the loop" if is_loop else "the rest"
            cause.causes.append(Cause(f"... {what}, folded: {self._summary(links)}; `why {lane}` goes on"))
            return
        passes = passes + Counter([instruction]) if self._folds_freely else passes
        for role in dict.fromkeys(link.role for link in links):
            shown, folded = self._narrowed([link for link in links if link.role == role])
            cause.causes += [self._cause(link, passes) for link in shown]
            if folded:
                lanes = f"{len(folded):,} more lanes of {role} ({self._names([link.node for link in folded])})"
                cause.causes.append(Cause(f"... {lanes}, folded: {self._summary(folded)}"))

    def _narrowed(self, links: list[Link]) -> tuple[list[Link], list[Link]]:
        """The lanes of one operand to show and to fold. An undefined one is among those shown."""
        if len(links) <= max(_WIDEST, 0 if self._folds_freely else self._lines_left):
            return links, []
        undefined = next((link for link in links[:_STEPS_TO_UNDEFINED] if self._origins.value(link.node)[1]), links[0])
        shown = [links[0], links[1] if undefined is links[0] else undefined]
        return shown, [link for link in links if link not in shown]

    def _summary(self, links: list[Link]) -> str:
        """The instructions and the inputs behind some values, as far as the steps allowed reach."""
        allowed = max(self._steps_left // 2, _FEWEST_STEPS)
        waiting, seen = deque(link.node for link in links), set[Maker]()
        events, inputs, steps = set[int](), list[Node](), 0
        while waiting and steps < allowed:
            steps += 1
            node = waiting.popleft()
            for maker in self._origins.makers(node):
                if maker.event is None:
                    inputs.append(node)
                elif maker not in seen:
                    seen.add(maker)
                    events.add(maker.event)
                    waiting.extend(link.node for link in self._origins.links(node, maker))
        self._steps_left -= steps
        names = Counter(self._replay.operations[self._replay.columns.operation[each]].name for each in sorted(events))
        kinds = ", ".join(f"{count:,} {name}" for name, count in names.most_common(3)) + ", ..." * (len(names) > 3)
        parts = [f"{'at least ' * bool(waiting)}{counted(len(events), 'instruction')} ({kinds})"] if events else []
        parts += [f"from {self._names(inputs)}{' and more' * bool(waiting)}"] if inputs else []
        return " ".join(parts)

    def _undefined_from(self, node: Node) -> Cause:
        """Follows only undefined values, to one that was made from none."""
        for _ in range(_STEPS_TO_UNDEFINED):
            makers = self._origins.makers(node)
            links = (link for maker in makers for link in self._origins.links(node, maker))
            earlier = next((link.node for link in links if self._origins.value(link.node)[1]), None)
            if earlier is None:
                maker = next((each for each in makers if each.event is None and each.writer is None), makers[0])
                return Cause(f"undefined because {self._name(node)[0]} {self._reason(maker)}", maker.event)
            node = earlier
        event = node.event if isinstance(node, Lane) else node.position
        return Cause(
            f"{self._name(node)[0]} was undefined already; ask again at event {event} to look further back", event
        )

    def _reason(self, maker: Maker) -> str:
        if maker.event is None:
            return f"was left so by {writer_text(self._replay, maker.writer)}" if maker.writer else "was never written"
        event = self._origins.effects(maker.event).event
        where = f"{event.name} (event {event.number}, {brief_place(event.file, event.line)})"
        reasons = {
            TAIL: f"is in the tail of {where}, which is agnostic; a _tu form keeps it",
            MASKED: f"was masked off in {where}, which is agnostic; a _mu form keeps it",
        }
        is_rvv = "vlen" in self._replay.run.options
        return (is_rvv and reasons.get(self._origins.state(maker))) or f"has no defined value after {where}"

    def _made_by(self, node: Node, maker: Maker, is_undefined: bool) -> str:
        if maker.event is None:
            if maker.writer is not None:
                return f"from {writer_text(self._replay, maker.writer)}"
            return "never written" if is_undefined else "input"
        effects = self._origins.effects(maker.event)
        event = effects.event
        fields = self._replay.operations[self._replay.columns.operation[maker.event]].fields
        scalars = "".join(f" {each.name}={event.operands[each.name]}" for each in fields if each.kind == "scalar")
        facts = [event.config.get("assembly") or event.name + scalars]
        facts += {TAIL: ["tail lane"], MASKED: ["masked off"]}.get(self._origins.state(maker), [])
        facts += [f"event {event.number}"] * isinstance(node, Cell)
        facts += [f"core {event.core}"] * (self._replay.run.options.get("blocks", 1) != 1)
        facts += ["sources approximate"] * (effects.is_rough and bool(maker.lanes)) + ["sources unknown"] * (
            not maker.lanes
        )
        return ", ".join([*facts, brief_place(event.file, event.line)])

    def _name(self, node: Node) -> tuple[str, tuple[str, int] | None]:
        if isinstance(node, Lane):
            return f"%{node.event}[{self._lane_index(*node)}]", None
        name, element = self._element(node)
        return (name, None) if element is None else (f"{name}[{element}]", (name, element))

    def _element(self, cell: Cell) -> tuple[str, int | None]:
        name, element = Scope(self._cursor.index, cell.position).element_at(cell.space, cell.offset, cell.area.size)
        if cell.dtype == "bit" and element is not None:
            return f"{name}.bit", 8 * element + cell.bit
        return name, element

    def _lane_index(self, event: int, lane: int) -> str:
        shape = self._origins.shape(event)
        return ", ".join(map(str, np.unravel_index(lane, shape))) if len(shape) > 1 else str(lane)

    def _names(self, nodes: list[Node]) -> str:
        """Such as `x[0-3, 8]`. Of very many, the first and the last."""
        if len(nodes) > _STEPS_TO_SUM_UP:
            return f"{self._name(nodes[0])[0]} to {self._name(nodes[-1])[0]}"
        numbers: dict[str, list[int]] = {}
        for node in nodes:
            name, number = (f"%{node.event}", node.lane) if isinstance(node, Lane) else self._element(node)
            numbers.setdefault(name, []).extend([] if number is None else [number])
        named = [f"{name}[{spans('', each).partition(' ')[2]}]" if each else name for name, each in numbers.items()]
        return ", ".join(named[:_WIDEST]) + ", ..." * (len(named) > _WIDEST)
