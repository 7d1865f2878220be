"""A call of a library kernel, put together from the words of a command line."""

from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen

from ..emulator import Machine, Run
from ..emulator.text import counted, did_you_mean
from ..kernels.catalogue import Entry
from .array_files import load_array

_CONSTANTS = {"true": True, "false": False, "none": None}


@frozen(eq=False)
class LibraryCall:
    entry: Entry
    arguments: dict[str, Any]
    uses_sample: bool = True

    @classmethod
    def parse(cls, entry: Entry, words: list[str]) -> "LibraryCall":
        """With no arrays among `words`, the sample is the input. With some, it lends only required options."""
        given, sample = _bind(entry, words), entry.sample()
        arrays = [name for name, value in sample.items() if isinstance(value, np.ndarray)]
        uses_sample = not given.keys() & arrays
        if not uses_sample:
            required = [name for name, each in entry.parameters.items() if each.default is each.empty]
            if missing := [name for name in required if name in arrays and name not in given]:
                raise ValueError(f"{entry.name} also needs `{missing[0]}`\nusage: {usage(entry)}")
            sample = {name: sample[name] for name in required}
        merged = sample | given
        return cls(entry, {name: merged[name] for name in entry.parameters if name in merged}, uses_sample)

    def run(self, machine: Machine) -> Run:
        return self.entry.operator(machine, **self.arguments)

    def describe_arguments(self) -> dict[str, str]:
        return {name: describe(value) for name, value in self.arguments.items()}

    def compare(self, result: Any) -> tuple[bool, float]:
        """Whether `result` is within the kernel's tolerance of NumPy's, and the largest difference."""
        agrees, largest, tolerance = True, 0.0, self.entry.tolerance
        for ours, theirs in zip(outputs_of(result), outputs_of(self.entry.expected(self.arguments)), strict=True):
            with np.errstate(all="ignore"):
                theirs = theirs.astype(ours.dtype)
                if ours.shape != theirs.shape:
                    return False, np.inf
                if ours.tobytes() != theirs.tobytes():
                    ours, theirs = ours.astype(np.float64), theirs.astype(np.float64)
                    same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
                    agrees &= np.allclose(ours, theirs, tolerance, tolerance, equal_nan=True)
                    largest = float(np.max(abs(ours - theirs), where=~same, initial=largest))
        return agrees, largest


def outputs_of(result: Any) -> list[np.ndarray]:
    """An operator gives one array, or a tuple of them."""
    return [np.asarray(each) for each in (result if isinstance(result, tuple) else (result,))]


def describe(value: Any) -> str:
    """An array's type and shape, or another value as it is written on a command line."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype.name}[{','.join(map(str, value.shape))}]"
    if isinstance(value, tuple | list):
        return ",".join(map(describe, value))
    return str(getattr(value, "name", value))


def option_for(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")


def usage(entry: Entry) -> str:
    sample = entry.sample()
    words = ["lanescope run", entry.name]
    for name, each in entry.parameters.items():
        if each.default is each.empty:
            words.append(f"{name.upper()}.npy" if isinstance(sample[name], np.ndarray) else name.upper())
        else:
            words.append(f"[{option_for(name)}]" if each.default is False else f"[{option_for(name)}={name.upper()}]")
    return " ".join(words)


def _bind(entry: Entry, words: list[str]) -> dict[str, Any]:
    """`--name value` sets a parameter, and the other words fill the rest in order."""
    parameters, sample = entry.parameters, entry.sample()
    texts: dict[str, str] = {}
    unnamed: list[str] = []
    remaining = list(words)
    while remaining:
        word = remaining.pop(0)
        if not word.startswith("--"):
            unnamed.append(word)
            continue
        option, has_value, text = word.partition("=")
        name = option[2:].replace("-", "_")
        if name not in parameters:
            hint = did_you_mean(option, map(option_for, parameters))
            raise ValueError(f"{entry.name} has no option {option}{hint}\nusage: {usage(entry)}")
        if not has_value:
            is_flag = isinstance(sample.get(name, parameters[name].default), bool)
            value_follows = remaining and (remaining[0].lower() in _CONSTANTS or not is_flag)
            if not value_follows and not is_flag:
                raise ValueError(f"{option} needs a value")
            text = remaining.pop(0) if value_follows else "true"
        texts[name] = text
    free = [name for name in parameters if name not in texts]
    if len(unnamed) > len(free):
        extra = unnamed[len(free)]
        raise ValueError(f"{entry.name} has {counted(len(parameters), 'parameter')}, and none is left for {extra!r}")
    texts |= zip(free, unnamed, strict=False)
    return {name: _value(text, isinstance(sample.get(name), np.ndarray)) for name, text in texts.items()}


def _value(text: str, wants_array: bool) -> Any:
    """A .npy file's array, a number, a list of numbers such as `3,3`, or a word."""
    if text.lower().endswith(".npy"):
        return load_array(Path(text))
    items = [_scalar(item.strip()) for item in text.strip("()[]").split(",") if item.strip()]
    if any(isinstance(item, str) for item in items):
        return load_array(Path(text)) if wants_array else text
    return items[0] if len(items) == 1 and not any(mark in text for mark in ",[") else tuple(items)


def _scalar(text: str) -> Any:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return _CONSTANTS.get(text.lower(), text)
