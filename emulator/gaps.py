"""Output that a kernel never wrote, and input that it never read."""

from typing import Literal

from attrs import frozen

from .text import counted

GapKind = Literal["never written", "never read", "never read or written"]


@frozen
class Gap:
    """`count` of the `size` elements of an array were never written, never read, or neither. `spans` names them."""

    name: str
    kind: GapKind
    count: int
    size: int
    first: int
    spans: str

    def __str__(self) -> str:
        if self.count == self.size:
            return f"`{self.name}` is {self.kind}"
        verb = "is" if self.count == 1 else "are"
        return f"{self.spans} of `{self.name}` ({counted(self.size, 'element')}) {verb} {self.kind}"
