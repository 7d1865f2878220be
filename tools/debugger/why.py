"""`why`: what a lane or an element was made from, and what left it undefined."""

import numpy as np

from .causes import Cause
from .cursor import Cursor
from .formats import format_values
from .origins import Cell, Lane, Node, Origins
from .syntax import Expression
from .tree import Tree
from .values import Described, Made, Stored, lacking
from .words import Words

MOST_LINES = 100_000
_USUAL_LINES = 40
_STEPS_TO_UNDEFINED = 20_000


class Explainer:
    """With a `limit` of lines, only what does not fit is folded. Without, a long tree has its loops folded too."""

    def __init__(self, cursor: Cursor, limit: int | None = None) -> None:
        if limit is not None and not 1 <= limit <= MOST_LINES:
            raise ValueError(f"the limit of lines must be from 1 to {MOST_LINES:,}")
        self._cursor = cursor
        self._limit = limit
        self._origins = Origins(cursor.replay)
        self._words = Words(cursor.index, self._origins)

    def expression(self, expression: Expression) -> Cause:
        scope = self._cursor.scope()
        value = scope.evaluate(expression)
        if isinstance(value, Described) and value.has_no_value:
            raise ValueError(lacking(value, expression.text))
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
        if isinstance(value, Made) and not value.lanes.ndim:
            root.value = elements.values[0]
            root.text = f"{expression.text} = {format_values(elements.values)[0]}{'?' * bool(elements.undefined[0])}"
        elif not root.text.lower().startswith(f"{expression.text.lstrip('$:').lower()} "):
            which = f", element {number} of {elements.values.size:,}" if elements.values.size > 1 else ""
            root.text = f"{expression.text}{which}: {root.text}"
        return root

    def lane(self, event: int, role: str | None, lane: int) -> Cause:
        """A lane of an event's result, or of one of its operands."""
        return self._tree(self._origins.lane(event, role, lane))

    def bytes(self, space: int, offset: int, dtype: str) -> Cause:
        return self._tree(Cell(space, offset, dtype, self._cursor.position))

    def _tree(self, node: Node) -> Cause:
        tree = Tree(self._origins, self._words, self._limit or _USUAL_LINES, folds_freely=False)
        if (root := tree.grow(node, self._cursor.position, may_fold=self._limit is not None)) is None:
            tree = Tree(self._origins, self._words, _USUAL_LINES, folds_freely=True)
            root = tree.grow(node, self._cursor.position, may_fold=True)
        assert root is not None
        if self._origins.value(node)[1]:
            root.causes.append(self._undefined_from(node))
        if isinstance(node, Cell) and root.event is None and (later := self._origins.next_write(node)) is not None:
            root.causes.append(Cause(f"it is written later in the run: `goto {later}` and ask again"))
        return root

    def _undefined_from(self, node: Node) -> Cause:
        """Follows only undefined values, to one that was made from none."""
        for _ in range(_STEPS_TO_UNDEFINED):
            makers = self._origins.makers(node)
            links = (link for maker in makers for link in self._origins.links(node, maker))
            earlier = next((link.node for link in links if self._origins.value(link.node)[1]), None)
            if earlier is None:
                maker = next((each for each in makers if each.event is None and each.writer is None), makers[0])
                return Cause(f"undefined because {self._words.name(node)[0]} {self._words.reason(maker)}", maker.event)
            node = earlier
        event = node.event if isinstance(node, Lane) else node.position
        return Cause(
            f"{self._words.name(node)[0]} was undefined already; ask again at event {event} to look further back", event
        )
