"""The numbers by which C++ values refer to Python objects. Memory stays flat however many are made."""

from collections import OrderedDict
from typing import Any, NoReturn
from weakref import WeakKeyDictionary, WeakValueDictionary

from ....emulator.core import current_state, fail
from ...ascendc.core.state import VectorCore

OBJECT_TAG = 0x4C53 << 48  # Is added to a queue's number, so that no stray integer passes for one.
_RECENT = 4096


class Handles:
    """An object is found for as long as anything holds it. This holds the latest few, and one for each address."""

    def __init__(self, state: VectorCore) -> None:
        self._count = 0
        self._objects = WeakValueDictionary[int, Any]()
        self._numbers = WeakKeyDictionary[Any, int]()
        self._recent = OrderedDict[int, Any]()
        self._by_address: dict[int, Any] = {}

    def number_of(self, thing: Any) -> int:
        number = self._numbers.get(thing)
        if number is None:
            number = self._numbers[thing] = self._count = self._count + 1
            self._objects[number] = self._recent[number] = thing
            if len(self._recent) > _RECENT:
                self._recent.popitem(last=False)
        return number

    def has_given(self, number: int) -> bool:
        return 0 < number <= self._count

    def find(self, number: int) -> Any:
        """None if the object is gone, or never was."""
        found = self._recent.get(number)
        return self._objects.get(number) if found is None else found

    def hold(self, thing: Any, address: int) -> None:
        """Keep `thing` until another C++ object is made at `address`."""
        self._by_address[address] = thing

    def address_of(self, thing: Any) -> int:
        return next((address for address, each in self._by_address.items() if each is thing), 0)


def core_handles() -> Handles:
    return current_state(VectorCore, "an AscendC class").part(Handles)


def refuse_corrupt(what: str) -> NoReturn:
    help = "look for a write past the end of an array, or an object that is used after its function returned"
    fail("bad-argument", f"{what} was never constructed, or has been overwritten", help)
