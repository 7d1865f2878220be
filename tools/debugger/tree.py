"""Grows the tree of `why` breadth first, folding loops, wide reductions and whatever does not fit."""

from collections import Counter, deque
from typing import Any, NamedTuple

import numpy as np

from ...emulator.text import counted
from .causes import Cause
from .formats import format_values
from .origins import Link, Maker, Node, Origins
from .words import Words

_WIDEST = 4  # Lanes of one operand that are shown without folding.
_PASSES_SHOWN = 2
_STEPS_TO_SUM_UP = 3000  # For all the folds of a tree together. It keeps the answer quick on the longest run.
_FEWEST_STEPS = 40


class _Branch(NamedTuple):
    cause: Cause
    node: Node
    maker: Maker
    passes: Counter[tuple[int, int]]  # How often each instruction of the kernel is on the way here.


class Tree:
    """Unless it `folds_freely`, it folds only once its lines have run out."""

    def __init__(self, origins: Origins, words: Words, lines: int, folds_freely: bool) -> None:
        self._origins = origins
        self._replay = origins.replay
        self._words = words
        self._folds_freely = folds_freely
        self._lines_left = lines
        self._steps_left = _STEPS_TO_SUM_UP
        self._shown: set[tuple[int | None, tuple[int, ...]]] = set()
        self._waiting = deque[_Branch]()
        self._folds: list[tuple[Cause, list[Link]]] = []

    def grow(self, node: Node, position: int, may_fold: bool) -> Cause | None:
        root = self._cause(Link("", node), position, Counter())
        while self._waiting:
            self._expand(self._waiting.popleft())
            if self._folds and not may_fold:
                return None
        if len(self._folds) > 1:
            root.causes.append(Cause(f"in all: {self._summary([Link('', node)])}"))
        for fold, links in self._folds:
            fold.text += f": {self._summary(links)}"
        return root

    def _fold(self, parent: Cause, what: str, links: list[Link]) -> None:
        parent.causes.append(fold := Cause(f"... {what}"))
        self._folds.append((fold, links))

    def _cause(self, link: Link, user: int, passes: Counter[tuple[int, int]], made: Any = None) -> Cause:
        """A value goes by the name that it had at the event `user`, which `made` another from it."""
        node = link.node
        value, is_undefined = self._origins.value(node)
        value, (name, element) = self._words.typed(link, value, made), self._words.name(node, user)
        role = f"{link.role}{', undisturbed' * link.kept}: " if link.role else ""
        cause = Cause(
            f"{role}{name} = {format_values(np.array(value))[0]}{'?' * bool(is_undefined)}", None, value, element
        )
        self._lines_left -= 1
        makers = self._origins.makers(node)
        if len(makers) > 1:
            cause.how = "written in parts"
            cause.causes = [Cause("part of it", value=value) for _ in makers]
        for part, maker in zip(cause.causes or [cause], makers, strict=True):
            part.event = maker.event
            part.how, part.place, part.source = self._words.making(node, maker, is_undefined)
            if maker.event is not None and (maker.event, maker.lanes) in self._shown:
                part.how, part.place, part.source = f"event {maker.event}, as shown elsewhere", "", ""
            elif maker.event is not None:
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
        is_one_input = len(links) == 1 and self._origins.makers(links[0].node)[0].event is None
        if (is_loop or self._lines_left <= 0) and not is_one_input:
            lane = f"%{maker.event}[{self._words.lane_index(maker.event, maker.lanes[0])}]"
            self._fold(cause, f"{'earlier passes' if is_loop else 'the rest'} (`why {lane}`)", links)
            return
        passes = passes + Counter([instruction]) if self._folds_freely else passes
        is_undefined = self._origins.value(node)[1]
        for role in dict.fromkeys(link.role for link in links):
            shown, folded = self._narrowed([link for link in links if link.role == role], is_undefined)
            cause.causes += [self._cause(link, maker.event, passes, cause.value) for link in shown]
            if folded:
                lanes = f"{len(folded):,} more lanes of {role} ({self._words.names([link.node for link in folded])})"
                self._fold(cause, lanes, folded)

    def _narrowed(self, links: list[Link], is_undefined: bool) -> tuple[list[Link], list[Link]]:
        """The lanes of one operand to show and to fold. An undefined one is among those shown."""
        if len(links) <= max(_WIDEST, 0 if self._folds_freely else self._lines_left):
            return links, []
        suspects = links[:_STEPS_TO_SUM_UP] if is_undefined else []
        undefined = next((link for link in suspects if self._origins.value(link.node)[1]), links[0])
        shown = [links[0], links[1] if undefined is links[0] else undefined]
        return shown, [link for link in links if link is not shown[0] and link is not shown[1]]

    def _summary(self, links: list[Link]) -> str:
        """The instructions and the inputs behind some values, as far as the steps allowed reach."""
        allowed = max(self._steps_left // 2, _FEWEST_STEPS)
        waiting, seen = [link.node for link in reversed(links)], set[Maker]()
        events, inputs, steps = set[int](), list[Node](), 0
        while waiting and steps < allowed:
            steps += 1
            node = waiting.pop()
            for maker in self._origins.makers(node):
                if maker.event is None:
                    inputs.append(node)
                elif maker not in seen:
                    seen.add(maker)
                    events.add(maker.event)
                    waiting += [link.node for link in reversed(self._origins.links(node, maker))]
        self._steps_left -= steps
        names = Counter(self._replay.operations[self._replay.columns.operation[each]].name for each in sorted(events))
        kinds = ", ".join(f"{count:,} {name}" for name, count in names.most_common(3)) + ", ..." * (len(names) > 3)
        parts = [f"{'at least ' * bool(waiting)}{counted(len(events), 'instruction')} ({kinds})"] if events else []
        parts += [f"from {self._words.names(inputs)}{' and more' * bool(waiting)}"] if inputs else []
        return " ".join(parts)
