"""The usual call of an intrinsic, as straight-line code: exact types, nothing undefined in reach, no journal.

It does what `Intrinsic.call` does, with every test on the prototype already made, and calls the same definition. It
reports nothing: any other call goes to `general` before it has changed anything.
"""

import sys
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import TYPE_CHECKING, Any

from ...emulator.core import running_core
from ...emulator.pointers import Pointer
from .arguments import MismatchError
from .lowering import span_of
from .shapes import as_given, on_active_lanes
from .types import PointerType, VectorType
from .values import Vector

if TYPE_CHECKING:
    from .intrinsic import Intrinsic

_GIVE_UP = "    return general(args)"


def short_path(intrinsic: "Intrinsic") -> Callable[[tuple[Any, ...]], Any]:
    """It takes the user's line from the frame that called its caller."""
    prototype = intrinsic.prototype
    names: dict[str, Any] = {
        **{each.__name__: each for each in (Pointer, Vector, MismatchError, span_of)},
        **{"running_core": running_core, "frame_at": sys._getframe, "new": object.__new__},
        **{"intrinsic": intrinsic, "general": intrinsic.call, "operation": intrinsic.operation},
        **{"call": intrinsic.timed_as, "vtype": intrinsic.vtype, "destination": prototype.result},
        **{"shape": prototype.instruction.shape, "compute": intrinsic.compute, "bare": prototype.instruction.compute},
    }
    for at, (c_type, convert) in enumerate(intrinsic.parameters):
        names[f"type{at}"] = c_type.target.dtype if isinstance(c_type, PointerType) else c_type
        names[f"convert{at}"] = convert
    lines = _Writer(intrinsic).lines()
    exec(_compiled("\n    ".join(["def short(args):", *lines])), names)
    short = names["short"]
    short.__code__ = short.__code__.replace()  # Python tunes code to one set of globals, so each needs its own copy.
    return short


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, f"{__file__}:generated", "exec")


class _Writer:
    """Argument `n` is `argN`. The definition sees it as `valueN`, and the trace as `detailN`."""

    def __init__(self, intrinsic: "Intrinsic") -> None:
        self._intrinsic, self._prototype = intrinsic, intrinsic.prototype
        self._instruction = intrinsic.prototype.instruction
        self._types = [c_type for c_type, _ in intrinsic.parameters]
        self._vectors = [at for at, each in enumerate(self._types) if isinstance(each, VectorType)]
        self._pointers = [at for at, each in enumerate(self._types) if isinstance(each, PointerType)]
        self._values = [f"value{at}" for at in range(len(self._types))]
        self._details = [f"detail{at}" for at in range(len(self._types))]
        if self._instruction.takes_vl:
            self._values[-1] = self._details[-1] = "vl"

    def lines(self) -> list[str]:
        return [*self._finding_the_step(), *self._checking(), *self._converting(), *self._running(), *self._emitting()]

    def _finding_the_step(self) -> list[str]:
        """A core has one only after a general call, which has checked the chip."""
        return [
            "core = running_core()",
            "try:",
            f"    [{', '.join(f'arg{at}' for at in range(len(self._types)))}] = args",
            "    step = core.state.steps[intrinsic]",
            "except (AttributeError, KeyError, ValueError):",
            "    step = None",
            "if step is None:",
            _GIVE_UP,
            "state = step.state",
            f"vl = vlmax = state.vlen // {self._prototype.base.ratio}",
        ]

    def _checking(self) -> list[str]:
        lines, tests = [], []
        if self._instruction.takes_vl:
            avl = f"arg{len(self._types) - 1}"
            lines += [f"if type({avl}) is not int or {avl} <= 0:", _GIVE_UP]
            lines += [f"vl = {avl} if {avl} <= vlmax else state.grant({avl}, vlmax)"]
        for at in self._vectors:
            arg = f"arg{at}"
            tests += [f"type({arg}) is Vector and {arg}._type is type{at} and {arg}._run is state.token"]
            tests += [f"({arg}._undefined is None or not intrinsic.may_meet(args, {at}, vl))"]
        for at in self._pointers:
            tests += [f"type(arg{at}) is Pointer and arg{at}.dtype is type{at}"]
        if self._pointers:
            address = f"arg{self._pointers[0]}"
            tests += [f"not core.launch.marks.concern({address}._buffer)"]
            if "new_vl" in self._prototype.form.operands:  # A load that stops early leaves lanes in doubt.
                size = self._prototype.base.fields * self._prototype.base.sew // 8
                tests += [f"0 <= {address}._offset <= {address}._buffer.bytes.size - vl * {size}"]
        return lines + ([f"if not ({' and '.join(tests)}):", _GIVE_UP] if tests else [])

    def _converting(self) -> list[str]:
        lines = [f"value{at}, detail{at} = arg{at}._lanes, arg{at}._event" for at in self._vectors]
        for at in self._pointers:
            lines += [f"value{at}, buffer = arg{at}, arg{at}._buffer"]
            lines += [f"detail{at} = buffer.name, arg{at}._offset, buffer.dtype.itemsize"]
        others = [
            at for at, value in enumerate(self._values) if value != "vl" and at not in self._vectors + self._pointers
        ]
        if others:
            lines += ["try:", *(f"    value{at}, detail{at} = convert{at}(arg{at})" for at in others)]
            lines += ["except MismatchError:", "    step = None", "if step is None:", _GIVE_UP]
        return lines

    def _running(self) -> list[str]:
        prototype, shape = self._prototype, self._instruction.shape
        lines = ["step.vl = state.vl = vl" if self._instruction.takes_vl else "step.vl = vl"]
        lines += ["state.vtype = vtype"] * (self._intrinsic.vtype is not None)
        lines += [f"step.floats = intrinsic.set_rounding(state, {self._values[-2]})"] if prototype.rounding else []
        lines += ["step.floats = state.floats"] * (not prototype.rounding)
        lines += ["step.active = value0[:vl]"] * prototype.policy.masked
        operands = self._values[self._intrinsic.operands]
        direct = f"bare({', '.join(['step'] * self._instruction.takes_step + operands)})"
        shaped = f"shape(compute, step, [{', '.join(operands)}])"
        if shape is on_active_lanes and not prototype.policy.masked:
            lines += [f"result = {direct} if vl == vlmax else {shaped}"]
        else:
            lines += [f"result = {direct if shape is as_given else shaped}"]
        if self._pointers:  # The step is used again, and must not keep an array alive.
            lines += ["span, step.touched = step.touched and span_of(step.touched, core.launch.addresses), None"]
        return lines

    def _emitting(self) -> list[str]:
        intrinsic, result = self._intrinsic, self._prototype.result
        sources = "" if intrinsic.is_view else "".join(f"arg{at}._value, " for at in self._vectors)
        memory = "span" if self._pointers else "None"
        details = "".join(f"{each}, " for each in self._details)
        if result is not None and not isinstance(result, VectorType):
            details += "result if type(result) is int else float(result),"
        work = f"(call, step.vl, ({sources}), {memory}, state.scalar_accesses.total)"
        emit = f"core.emit_from(frame_at(2), operation, {work}, ({details}))"
        if not isinstance(result, VectorType):
            return [emit, "return result" if result else "return None"]
        previous = "None" if intrinsic.previous is None else f"value{intrinsic.previous}"
        mask = "value0" if self._prototype.policy.masked else "None"
        is_whole = f"step.active is None and result.shape[-1] == step.vlmax and {not intrinsic.masks_off}"
        if result.fields == 1 and not self._prototype.policy.masked:
            is_whole = "len(result) == step.vlmax"
        return [
            "made = new(Vector)",
            f"if {is_whole}:",
            "    made._lanes, made._undefined = result, None",
            "else:",
            f"    made._lanes, made._undefined = intrinsic.complete(step, result, {previous}, {mask}, vl, frame_at(2))",
            "made._type, made._run = destination, state.token",
            f"made._event, made._value = {emit}, arg0._value"
            if intrinsic.is_view
            else f"made._event = made._value = {emit}",
            "return made",
        ]
