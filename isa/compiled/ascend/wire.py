"""Turns the words of include/lanescope/wire.h into Python values, and back."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np

from ....emulator.dtypes import LANE_TYPES, dtype_named, wrap_integer

if TYPE_CHECKING:
    from .dispatch import Bridge
    from .kernel_memory import KernelMemory

WORD_BYTES = 8
WORD_MASK = (1 << 64) - 1


class Code(NamedTuple):
    """A C++ type that takes `words` words. `item` is the type that it holds or points to."""

    name: str
    words: int
    item: "Code | None" = None
    members: "tuple[Code, ...]" = ()

    @property
    def element(self) -> np.dtype:
        """The element type that `item` is. Anything else is seen as bytes."""
        is_element = self.item is not None and self.item.name in (*LANE_TYPES, "int4")
        return dtype_named(self.item.name if self.item and is_element else "uint8")


class Codec(NamedTuple):
    """`decode(words, at)` reads a value from index `at` on. `encode(value)` gives its words, which may be negative."""

    decode: Callable[[Sequence[int], int], Any]
    encode: Callable[[Any], Sequence[int]] | None = None


Maker = TypeVar("Maker", bound=Callable[["Bridge", Code], Codec])
CODECS: dict[str, Callable[["Bridge", Code], Codec]] = {}


def codec(*names: str) -> Callable[[Maker], Maker]:
    """Decorates a function that makes the codec of these codes. It is asked once for each core and C++ type."""

    def register(maker: Maker) -> Maker:
        CODECS.update(dict.fromkeys(names, maker))
        return maker

    return register


@codec("void")
def _nothing(bridge: "Bridge", code: Code) -> Codec:
    return Codec(lambda words, at: None, lambda value: ())


@codec("bool")
def _truth(bridge: "Bridge", code: Code) -> Codec:
    return Codec(lambda words, at: bool(words[at]), lambda value: (int(bool(value)),))


@codec("uint8", "uint16", "uint32", "uint64")
def _unsigned(bridge: "Bridge", code: Code) -> Codec:
    return Codec(lambda words, at: words[at], lambda value: (int(value),))


@codec("int8", "int16", "int32", "int64")
def _signed(bridge: "Bridge", code: Code) -> Codec:
    return Codec(lambda words, at: words[at] - (words[at] >> 63 << 64), lambda value: (int(value),))


@codec("int4")
def _nibble(bridge: "Bridge", code: Code) -> Codec:
    return Codec(lambda words, at: wrap_integer(words[at] << 4, np.dtype(np.int8)) >> 4, lambda value: (int(value),))


@codec("float16", "bfloat16", "float32", "float64")
def _float(bridge: "Bridge", code: Code) -> Codec:
    dtype = dtype_named(code.name)
    bits = np.dtype(f"u{dtype.itemsize}")
    return Codec(
        lambda words, at: bits.type(words[at]).view(dtype),
        lambda value: (int(np.array(value, dtype).view(bits)),),
    )


@codec("type")
def _element_type(bridge: "Bridge", code: Code) -> Codec:
    dtype = code.element
    return Codec(lambda words, at: dtype)


@codec("text")
def _text(bridge: "Bridge", code: Code) -> Codec:
    return Codec(lambda words, at: bridge.text_at(words[at]))


@codec("pointer")
def _pointer(bridge: "Bridge", code: Code) -> Codec:
    dtype, memory = code.element, cast("KernelMemory", bridge.hart.memory)
    return Codec(
        lambda words, at: memory.pointer_at(words[at], dtype),
        lambda pointer: (0 if pointer is None else memory.address_of(pointer),),
    )


@codec("list")
def _list(bridge: "Bridge", code: Code) -> Codec:
    assert code.item is not None
    size, (decode_item, encode_item) = code.item.words, bridge.codec_of(code.item)

    def encode(items: Sequence[Any]) -> Sequence[int]:
        assert encode_item is not None
        return [len(items), *(word for item in items for word in encode_item(item))]

    return Codec(lambda words, at: [decode_item(words, at + 1 + i * size) for i in range(words[at])], encode)


@codec("changed")
def _changed(bridge: "Bridge", code: Code) -> Codec:
    assert code.item is not None
    return bridge.codec_of(code.item)
