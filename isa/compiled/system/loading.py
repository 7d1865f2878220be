"""What a program's memory holds when it starts."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np

from ....emulator.memory import Buffer
from ..image import MISSING_SECTION, RED_ZONE, Image, Segment, Symbol
from ..memory import STATIC_DATA
from .calls import STACK_BYTES
from .heap import PAGE

STACK_END = 1 << 38
MOST_ARGUMENT_BYTES = 1 << 20
_THREAD_DATA = 3 << 36
_BELOW_THREAD_DATA = PAGE  # C libraries keep errno and the like there.
_EXTENSIONS = sum(1 << ord(letter) - ord("a") for letter in "imafdcv")

Mapping = tuple[Buffer, int]


def missing_names(image: Image) -> list[Symbol]:
    """Those that the sources use and nothing defines."""
    section = image.layout.sections.get(MISSING_SECTION, range(0))
    return [each for each in image.functions if each.address in section]


def static_memory(image: Image) -> Iterator[Mapping]:
    """The segments, in pieces. A variable with a red zone is a piece of its own, and a missing name has no bytes."""
    sizes = {each.address: each.size for each in image.objects}
    fenced = {
        each.address: each for each in image.debug.variables if sizes.get(each.address) == each.type.size + RED_ZONE
    }
    holes = [range(address, address + sizes[address]) for address in fenced]
    holes = sorted(filter(None, [*holes, image.layout.sections.get(MISSING_SECTION)]), key=lambda hole: hole.start)
    for segment in image.segments:
        data, first = _contents(segment).data, segment.address
        name = STATIC_DATA if segment.writable else "code" if segment.executable else "constants"
        end = first + segment.size
        for hole in [*(each for each in holes if first <= each.start < each.stop <= end), range(end, end)]:
            if first < hole.start:
                part = data[first - segment.address : hole.start - segment.address]
                yield Buffer.of(np.frombuffer(part, np.uint8), name), first
            if hole and (variable := fenced.get(hole.start)):
                part = data[hole.start - segment.address :][: variable.type.size]
                yield Buffer.of(np.frombuffer(part, variable.type.element.dtype or np.uint8), variable.name), hole.start
            first = hole.stop
    for each in missing_names(image):
        yield Buffer.of(np.zeros(0, np.uint8), f"{each.name}, which no source defines"), each.address


def variables_in(image: Image, whole: Buffer, address: int) -> Iterator[Mapping]:
    """The user's variables that lie in a piece of a segment, as views that give them their names and types."""
    for variable in image.debug.variables:
        start, kind = variable.address - address, variable.type
        if kind.size and variable.name != whole.name and 0 <= start <= whole.bytes.size - kind.size:
            view = whole.bytes[start : start + kind.size].view(kind.element.dtype or np.uint8)
            yield Buffer.of(view, variable.name), variable.address


def thread_memory(image: Image) -> tuple[Mapping, int]:
    """For code that runs without the C library's start-up. Gives the value of tp as well."""
    pattern = image.layout.thread_data
    data = bytearray(_BELOW_THREAD_DATA) + (pattern.data.ljust(pattern.size, b"\0") if pattern else b"")
    return (Buffer.of(np.frombuffer(data, np.uint8), "thread_data"), _THREAD_DATA), _THREAD_DATA + _BELOW_THREAD_DATA


def first_stack(image: Image, arguments: Sequence[bytes], noise: bytes) -> tuple[Mapping, int]:
    """The stack as Linux hands it over, with no environment, and the value of sp."""
    strings = b"".join(each + b"\0" for each in arguments) + noise
    start = STACK_END - len(strings) & -16
    pointers = start + np.cumsum([0, *(len(each) + 1 for each in arguments)])
    headers = dict(zip((3, 4, 5), image.layout.headers, strict=True))
    # By AT_ number: page size, entry, extensions, clock ticks, "secure", random bytes, the program's name, the end.
    facts = headers | {6: PAGE, 9: image.entry, 16: _EXTENSIONS, 17: 100, 23: 0, 25: pointers[-1], 31: start, 0: 0}
    words = [len(arguments), *pointers[:-1], 0, 0, *(word for fact in facts.items() for word in fact)]
    sp = start - 8 * len(words) & -16
    stack = np.zeros(STACK_BYTES, np.uint8)
    stack.data[sp - STACK_END :][: 8 * len(words)] = struct.pack(f"<{len(words)}Q", *words)
    stack.data[start - STACK_END :][: len(strings)] = strings
    return (Buffer.of(stack, "stack"), STACK_END - STACK_BYTES), sp


def _contents(segment: Segment) -> np.ndarray:
    data = np.zeros(segment.size, np.uint8)
    data.data[: len(segment.data)] = segment.data
    data.flags.writeable = segment.writable
    return data
