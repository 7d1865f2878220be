"""Makes misuse of a public class a finding, as it is for a call: wrong arguments, or a member that is refused."""

import inspect
import re
from collections.abc import Callable, Mapping
from enum import Enum
from functools import wraps
from typing import Any, NoReturn

from ....emulator.core import fail, running_core
from .refusals import refusal, refused_names


def guard_classes(public: Mapping[str, Any]) -> None:
    for name, kind in public.items():
        if inspect.isclass(kind) and kind.__module__.startswith("lanescope.") and not issubclass(kind, Enum):
            for member, method in inspect.getmembers(kind, inspect.isfunction):
                if (member == "__init__" or member[0].isupper()) and not hasattr(method, "__wrapped__"):
                    owner = next(each for each in kind.__mro__ if member in vars(each))
                    setattr(owner, member, _guarded(method))
            for refused in refused_names(public):
                owner_name, _, member = refused.rpartition(".")
                if owner_name == name and member not in vars(kind):
                    setattr(kind, member, _refusing(str(refusal(refused, public))))


def refuse(sentence: str) -> NoReturn:
    """A finding in a run. Outside one it is what `hasattr` and its like expect."""
    if (core := running_core()) is not None:
        core.fail("unsupported", sentence)
    raise AttributeError(sentence)


def spelled(name: str, function: Callable[..., Any]) -> str:
    """How a function or class is called, without annotations."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return name + re.sub(r"<(\w+\.\w+): [^>]*>", r"\1", str(bare))


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def guarded(self: Any, /, *args: Any, **keywords: Any) -> Any:
        try:
            return method(self, *args, **keywords)
        except TypeError:
            try:
                inspect.signature(method).bind(self, *args, **keywords)
            except TypeError as misfit:
                name = type(self).__name__ if method.__name__ == "__init__" else method.__name__
                fail("bad-argument", f"{name}: {misfit}", f"call it as {spelled(name, method)}")
            raise

    return guarded


def _refusing(sentence: str) -> property:
    return property(lambda _: refuse(sentence), lambda _, value: refuse(sentence), doc=sentence)
