"""The Python side of include/lanescope/resource.h and pipe.h."""

from collections.abc import Sequence
from typing import Any

from ....emulator.core import fail
from ... import ascendc
from .dispatch import Bridge, function
from .handles import OBJECT_TAG, core_handles, refuse_corrupt
from .own_pools import OwnPool
from .wire import Code, Codec, codec

_WHAT = "the pipe, queue, buffer or pool"


@codec("object")
def _object(bridge: Bridge, code: Code) -> Codec:
    handles = core_handles()

    def decode(words: Sequence[int], at: int) -> Any:
        number = words[at] - OBJECT_TAG
        if not handles.has_given(number):
            refuse_corrupt(_WHAT)
        found = handles.find(number)
        if found is None:
            fail("bad-argument", f"{_WHAT} is a copy of one that is gone", "pass it by reference")
        return found

    return Codec(decode, lambda thing: (OBJECT_TAG + handles.number_of(thing),))


@function("make")
def _make(bridge: Bridge, kind: str, address: int, *arguments: Any) -> Any:
    made = (OwnPool if kind == "OwnPool" else getattr(ascendc, kind))(*arguments)
    core_handles().hold(made, address)
    return made


@function("GetTPipePtr")
def _pipe_address(bridge: Bridge) -> int:
    return core_handles().address_of(ascendc.GetTPipePtr())


@function("~TPipe")
def _destroy(bridge: Bridge, pipe: ascendc.TPipe) -> None:
    if pipe._is_alive():
        pipe.Destroy()


@function("set_flag")
def _set_flag(bridge: Bridge, source: ascendc.pipe_t, destination: ascendc.pipe_t, number: int) -> None:
    ascendc.TQueSync(source, destination).SetFlag(number)


@function("wait_flag")
def _wait_flag(bridge: Bridge, source: ascendc.pipe_t, destination: ascendc.pipe_t, number: int) -> None:
    ascendc.TQueSync(source, destination).WaitFlag(number)
