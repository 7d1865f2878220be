"""Answers the traps of include/lanescope/wire.h by calling the Python API."""

import struct
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import accumulate
from typing import TYPE_CHECKING, Any, TypeVar

from ... import ascendc
from ..scalar.registers import A0
from .values import value_codec
from .wire import CODECS, WORD_BYTES, WORD_MASK, Code, Codec

if TYPE_CHECKING:
    from ..hart import Hart

TRAP = 0x4C53  # In a7, where a system call has its number.
_A7 = A0 + 7
_LONGEST_TEXT = 1 << 16
# These register codecs and functions, so they import this module.
_ANSWERING = ("host.platform", "host.tiling", "operator_arguments", "tensors", "tensor_lists", "resources", "printing")

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])
FUNCTIONS: dict[str, Callable[..., Any]] = {}


def function(*names: str) -> Callable[[Function], Function]:
    """Decorates `(bridge, arguments...)` as the answer to these names, ahead of anything in `ascendc`."""

    def register(body: Function) -> Function:
        FUNCTIONS.update(dict.fromkeys(names, body))
        return body

    return register


class _Signatures(dict[tuple[int, int], tuple[list[str], list[Code]]]):
    """The names and codes that one block has read, for the others."""

    def __init__(self, launch: object) -> None:
        super().__init__()


class Bridge:
    """Takes over a hart's traps. Every other `ecall` goes to what answered it before."""

    def __init__(self, hart: "Hart") -> None:
        self.hart = hart
        self._system_call = hart.on_ecall
        self._answers: dict[tuple[int, int], Callable[[int], None]] = {}
        self._codecs: dict[Code, Codec] = {}
        self._parts: dict[Any, Any] = {}
        hart.on_ecall = self._on_ecall
        for module in _ANSWERING:
            import_module(f".{module}", __package__)

    def part(self, kind: Callable[["Bridge"], T]) -> T:
        """This hart's one instance of some state, made on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return self._parts[kind]

    def codec_of(self, code: Code) -> Codec:
        if code not in self._codecs:
            self._codecs[code] = CODECS.get(code.name, value_codec)(self, code)
        return self._codecs[code]

    def text_at(self, address: int) -> str:
        buffer, offset = self.hart.memory.locate(address, 1, "a string argument")
        length = len(buffer.bytes[max(offset, 0) :][:_LONGEST_TEXT].tobytes().partition(b"\0")[0])
        return self.hart.memory.read(address, length + 1, "a string argument")[:-1].decode(errors="replace")

    def _on_ecall(self, hart: "Hart") -> None:
        x = hart.x
        if x[_A7] != TRAP:
            if self._system_call is None:
                hart.core.fail("unsupported", "a kernel on an Ascend core cannot make system calls")
            self._system_call(hart)
            return
        key = x[A0], x[A0 + 1]
        answer = self._answers.get(key)
        if answer is None:
            answer = self._answers[key] = self._prepare(*key)
        answer(x[A0 + 2])

    def _prepare(self, name_address: int, signature: int) -> Callable[[int], None]:
        """Everything that one name and signature have in common is worked out once."""
        known = self.hart.core.launch.shared(_Signatures)
        if (key := (name_address, signature)) not in known:
            known[key] = self.text_at(name_address).split(), self._codes_at(signature)
        (name, *keywords), (result, *codes) = known[key]
        *starts, total = accumulate((code.words for code in codes), initial=0)
        decoders = [(self.codec_of(code).decode, start) for code, start in zip(codes, starts, strict=True)]
        outputs = [(i, starts[i], self.codec_of(code)) for i, code in enumerate(codes) if code.name == "changed"]
        outputs += [(-1, total, self.codec_of(result))] * bool(result.words)
        target, positional = self._target(name), len(codes) - len(keywords)
        read = self._reader(name, codes, starts, total)

        def answer(address: int) -> None:
            words = read(address)
            values = [decode(words, start) for decode, start in decoders]
            values.append(target(*values[:positional], **dict(zip(keywords, values[positional:], strict=True))))
            for index, start, (_, encode) in outputs:
                assert encode is not None
                data = b"".join((word & WORD_MASK).to_bytes(WORD_BYTES, "little") for word in encode(values[index]))
                self.hart.memory.write(address + start * WORD_BYTES, data, name)

        return answer

    def _reader(self, name: str, codes: list[Code], starts: list[int], total: int) -> Callable[[int], tuple[int, ...]]:
        """Reading a word is a use of it, but the room that a short list leaves is not read."""
        memory, layout = self.hart.memory, struct.Struct(f"<{total}Q")

        def read(address: int) -> tuple[int, ...]:
            region = memory.region_at(address)
            if region is None:
                return layout.unpack(memory.read(address, layout.size, name))
            offset = address - region.address
            words = layout.unpack_from(region.data, offset)
            if region.suspects is not None and any(region.suspects[offset : offset + layout.size]):
                for code, start in zip(codes, starts, strict=True):
                    used = 1 + words[start] * code.item.words if code.name == "list" and code.item else code.words
                    for origin in memory.undefined_bits(region.buffer, offset + start * WORD_BYTES, used * WORD_BYTES):
                        origin.report(self.hart.core, f"undefined data is an argument of {name}")
            return words

        return read

    def _target(self, name: str) -> Callable[..., Any]:
        if name in FUNCTIONS:
            return partial(FUNCTIONS[name], self)
        owner, _, member = name.partition(".")
        if member:
            return lambda instance, *values, **keywords: getattr(instance, member)(*values, **keywords)
        return getattr(ascendc, owner)

    def _codes_at(self, address: int) -> list[Code]:
        codes = []
        while code := self._words_at(address + len(codes) * WORD_BYTES, 1)[0]:
            codes.append(self._code_at(code))
        return codes

    def _code_at(self, address: int) -> Code:
        name, words, item, members = self._words_at(address, 4)
        listed = tuple(self._codes_at(members)) if members else ()
        return Code(self.text_at(name), words, self._code_at(item) if item else None, listed)

    def _words_at(self, address: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}Q", self.hart.memory.read(address, count * WORD_BYTES, "an AscendC call"))
