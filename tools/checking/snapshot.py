"""A call frozen as it is now, of which any process can make a fresh copy."""

import ctypes
import functools
import io
import marshal
import mmap
import pickle
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import cloudpickle
import numpy as np
from attrs import frozen
from numpy.lib.array_utils import byte_bounds

from ...isa import rvv
from ...isa.rvv.generic import Typed

_PACKAGE = __name__.partition(".")[0]
_INSTALLED = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
_CachedFunction = type(functools.cache(print))
_registry_lock = threading.Lock()  # cloudpickle has one list of the modules that it copies, for the whole process.
_classes: "WeakKeyDictionary[Snapshot, list[type]]" = WeakKeyDictionary()


class _Memory(NamedTuple):
    """`size` bytes, of which only `data`, from `start`, can be reached through the arrays that were frozen."""

    size: int
    start: int
    data: bytes


class _Layout(NamedTuple):
    """An array in one of the memories. A view has the number of the array that it is a view of as its `base`."""

    memory: int
    base: int | None
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype
    writeable: bool


@frozen(eq=False)
class Snapshot:
    """Arrays that share memory share it in each copy too, wherever they are: arguments, pointers, closures, globals.

    `live` holds what cannot be copied, such as a lock. A snapshot that has any cannot leave this process.
    """

    _pickled: bytes
    _memories: list[_Memory]
    _layouts: list[_Layout]
    live: list[Any]

    def thaw(self) -> Any:
        memories = [_filled(each) for each in self._memories]
        arrays: list[np.ndarray] = []
        for each in self._layouts:
            memory = memories[each.memory] if each.base is None else arrays[each.base]
            arrays.append(np.ndarray(each.shape, each.dtype, memory, each.offset, each.strides))
        for array, layout in zip(arrays, self._layouts, strict=True):
            if not layout.writeable:
                array.flags.writeable = False
        return _Unpickler(self._pickled, {"array": arrays, "live": self.live}).load()


@contextmanager
def classes_kept(snapshot: Snapshot) -> Iterator[None]:
    """A copy made in this process shares the user's classes, and cloudpickle puts copies of their methods on them."""
    before = [(each, dict(vars(each))) for each in _classes.get(snapshot, [])]
    try:
        yield
    finally:
        for kind, members in before:
            for name, member in members.items():
                if vars(kind).get(name) is not member:
                    type.__setattr__(kind, name, member)


def freeze(value: Any) -> Snapshot:
    file = io.BytesIO()
    pickler = _Pickler(file)
    with _registry_lock:
        try:
            pickler.dump(value)
        except (pickle.PicklingError, RecursionError) as error:
            raise ValueError(f"the kernel and its arguments cannot be copied for a rerun: {error}") from None
        finally:
            for module in pickler.registered:
                cloudpickle.unregister_pickle_by_value(module)
    snapshot = Snapshot(file.getvalue(), *_lay_out(pickler.arrays, pickler.numbers, pickler.reached), pickler.live)
    _classes[snapshot] = pickler.classes
    return snapshot


class _Live(NamedTuple):
    number: int


class _Pickler(cloudpickle.Pickler):
    """The user's own code goes by value, since a worker may not be able to import it."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.arrays: list[np.ndarray] = []
        self.numbers: dict[int, int] = {}
        self.reached: dict[int, np.ndarray] = {}
        self.live: list[Any] = []
        self.classes: list[type] = []
        self.registered: list[ModuleType] = []

    def persistent_id(self, obj: Any) -> tuple[str, int] | None:
        if isinstance(obj, _Live):
            return "live", obj.number
        if not isinstance(obj, np.ndarray) or obj.dtype.hasobject or not obj.nbytes or np.ma.isMaskedArray(obj):
            return None
        for array in (_allocation(obj), obj):
            if self.numbers.setdefault(id(array), len(self.arrays)) == len(self.arrays):
                self.arrays.append(array)
        self.reached[id(obj)] = obj
        return "array", self.numbers[id(obj)]

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):  # cloudpickle would drop the name of its file.
            return marshal.loads, (marshal.dumps(obj),)
        if isinstance(obj, ModuleType):
            self._copy_if_users(obj)
        elif isinstance(obj, FunctionType | type | _CachedFunction):
            is_users = self._copy_if_users(sys.modules.get(obj.__module__))
            if isinstance(obj, type) and is_users:
                self.classes.append(obj)
            if isinstance(obj, _CachedFunction) and is_users:
                return _cached, (obj.__wrapped__, obj.cache_parameters())
            if isinstance(obj, FunctionType) and obj.__module__ == rvv.__name__ and obj.__closure__:
                return (getattr, (rvv, obj.__name__)) if hasattr(rvv, obj.__name__) else self._keep_live(obj)
        elif isinstance(obj, Typed):
            return rvv.of, (obj._type.element.numpy_name, obj._type.lmul)
        elif callable(obj) and (exported := _exported_as(obj)):
            return getattr, exported
        elif type(obj) not in self.dispatch_table:
            try:
                return obj.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
            except Exception:
                return self._keep_live(obj)
        return super().reducer_override(obj)

    def _keep_live(self, obj: Any) -> Any:
        self.live.append(obj)
        return _same, (_Live(len(self.live) - 1),)

    def _copy_if_users(self, module: ModuleType | None) -> bool:
        if module is None or module.__name__ == "__main__":
            return True
        if sys.modules.get(module.__name__) is not module or not _is_users(module):
            return False
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.registered.append(module)
        return True


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, outside: dict[str, list[Any]]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._outside = outside

    def persistent_load(self, pid: tuple[str, int]) -> Any:
        return self._outside[pid[0]][pid[1]]


def _is_users(module: ModuleType) -> bool:
    path = Path(getattr(module, "__file__", None) or "")
    is_installed = "site-packages" in path.parts or any(path.is_relative_to(folder) for folder in _INSTALLED)
    return path.suffix.lower() == ".py" and not is_installed and module.__name__.partition(".")[0] != _PACKAGE


def _exported_as(obj: Any) -> tuple[ModuleType, str] | None:
    """An AscendC call is an object, and goes by its name as a function would."""
    module = sys.modules.get(f"{_PACKAGE}.isa.ascendc")
    return module and next(((module, name) for name, value in vars(module).items() if value is obj), None)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _same(value: Any) -> Any:
    return value


def _allocation(array: np.ndarray) -> np.ndarray:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def _lay_out(
    arrays: list[np.ndarray], numbers: dict[int, int], reached: dict[int, np.ndarray]
) -> tuple[list[_Memory], list[_Layout]]:
    """Arrays whose bytes overlap go into one memory."""
    groups: list[list[np.ndarray]] = []
    end = 0
    for array in sorted(arrays, key=byte_bounds):
        low, high = byte_bounds(array)
        if low >= end:
            groups.append([])
        groups[-1].append(array)
        end = max(end, high)
    memories, layouts = [], {}
    for group in groups:
        low, high = _hull(group)
        first, last = _hull([each for each in group if id(each) in reached])
        for array in group:
            base = _allocation(array)
            is_view = base is not array and (base.flags.c_contiguous or base.flags.f_contiguous)
            offset = array.ctypes.data - (base.ctypes.data if is_view else low)
            place = (len(memories), numbers[id(base)] if is_view else None, offset)
            layouts[id(array)] = _Layout(*place, array.shape, array.strides, array.dtype, array.flags.writeable)
        memories.append(_Memory(high - low, first - low, bytes((ctypes.c_char * (last - first)).from_address(first))))
    return memories, [layouts[id(array)] for array in arrays]


def _hull(arrays: list[np.ndarray]) -> tuple[int, int]:
    lows, highs = zip(*map(byte_bounds, arrays), strict=True)
    return min(lows), max(highs)


def _filled(memory: _Memory) -> mmap.mmap:
    pages = mmap.mmap(-1, memory.size)  # Pages that are never touched take no room.
    pages[memory.start : memory.start + len(memory.data)] = memory.data
    return pages
