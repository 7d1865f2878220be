"""The table of calls. Help, signatures, the editor stub and the support table all derive from it."""

import inspect
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple, NoReturn, TypeVar

from ....emulator.chips import builtin_chips, load_chip
from ....emulator.chips.ascend import AscendChip
from ....emulator.timing.pipes import SCALAR, VECTOR
from .instruction import Instruction
from .kinds import Kind, kind_of
from .refusals import lacking_forms

REQUIRED = inspect.Parameter.empty
Body = TypeVar("Body", bound=Callable[..., Any])

# Every call by name, old names included.
CALLS: dict[str, "Call"] = {}


class Parameter(NamedTuple):
    """`is_template` marks a C++ template argument with a default, which Python passes by keyword only."""

    name: str
    kind: Kind
    default: Any = REQUIRED
    is_template: bool = False

    def spell(self, annotated: bool) -> str:
        text = f"{self.name}: {self.kind.python}" if annotated else self.name
        if self.default is REQUIRED:
            return text
        if annotated:
            return f"{text} = ..."
        return f"{text}={self.default if isinstance(self.default, Enum) else repr(self.default)}"


def parameters_of(body: Callable[..., Any], skip: int) -> list[Parameter]:
    """The parameters that a function's annotations describe, after its first `skip`."""
    return [
        Parameter(each.name, kind_of(each.annotation), each.default, each.kind is each.KEYWORD_ONLY)
        for each in list(inspect.signature(body).parameters.values())[skip:]
    ]


class Form(NamedTuple):
    """One overload. `body` takes the instruction and the checked arguments by name."""

    label: str
    parameters: Sequence[Parameter]
    body: Callable[..., Any]
    pipe: str
    returns: str = "None"

    def plain(self) -> str:
        return self._spell(annotated=False)

    def annotated(self) -> str:
        return f"{self._spell(annotated=True)} -> {self.returns}"

    def _spell(self, annotated: bool) -> str:
        ordinary = [each.spell(annotated) for each in self.parameters if not each.is_template]
        templates = [each.spell(annotated) for each in self.parameters if each.is_template]
        return f"({', '.join([*ordinary, '*', *templates] if templates else ordinary)})"

    def names_for(self, positional: int, keywords: Sequence[str]) -> list[str] | None:
        """The parameter that each argument goes to, or None if their number or names do not fit."""
        names = [*[each.name for each in self.parameters if not each.is_template][:positional], *keywords]
        known = {each.name for each in self.parameters}
        required = {each.name for each in self.parameters if each.default is REQUIRED}
        return names if len(set(names)) == positional + len(keywords) and required <= set(names) <= known else None

    def misfits(self, given: dict[str, Any]) -> list[Parameter]:
        given_for = [each for each in self.parameters if each.name in given]
        return [each for each in given_for if not isinstance(given[each.name], each.kind.accepts)]


class Cpp(NamedTuple):
    """What a call's C++ declarations need beyond its forms. See `Call.in_cpp`."""

    heads: tuple[str, ...]
    also: str = ""
    length: str = ""


class Call:
    """An AscendC function with all its overloads.

    meaning: one line. inferred: what the vendor's documents leave open, and what is assumed.
    on_every_chip: the chip files need not list it. renamed_to: the call whose old name this is.
    only_on: the one architecture that has a call which the chip files do not list.
    """

    def __init__(
        self,
        name: str,
        meaning: str,
        *,
        pipe: str = VECTOR,
        inferred: str = "",
        on_every_chip: bool = False,
        only_on: int | None = None,
        renamed_to: "Call | None" = None,
    ) -> None:
        if name in CALLS:
            raise ValueError(f"{name} is defined twice")
        CALLS[name] = self
        self.name = self.__name__ = name
        self.meaning = meaning
        self.pipe = pipe
        self.inferred = inferred
        self.on_every_chip = on_every_chip
        self.only_on = only_on
        self.renamed_to = renamed_to
        self.listed_as = renamed_to.name if renamed_to else name
        self.forms: list[Form] = []
        self.cpp: Cpp | None = None
        self._chosen: dict[tuple[Any, ...], tuple[Form, list[str]]] = {}

    def form(self, label: str = "", pipe: str = "") -> Callable[[Body], Body]:
        """Decorates a function `(op, parameters...)` as one more overload. The first that fits is the one called."""

        def add(body: Body) -> Body:
            result = inspect.signature(body).return_annotation
            returns = inspect.formatannotation(result)
            self.add(Form(label, parameters_of(body, 1), body, pipe or self.pipe, _unqualified(returns)))
            return body

        return add

    def add(self, form: Form) -> None:
        self.forms.append(form)
        for spelling in [call for call in CALLS.values() if call.forms is self.forms]:
            spelling.__doc__ = spelling.describe()

    def in_cpp(self, *heads: str, also: str = "", length: str = "") -> None:
        """How C++ declares it, if not with just its first tensor's type and then its template keywords.

        A head lists template parameters in order, and may end with a result: "T:dst U:src mode -> U". `U:src` is the
        type of `src`, `U:` one that is only spelled, and `config=NAME` names a default. Unlisted keywords come last.
        A form takes the first head whose names it has. With none that fits, it is not generated.
        `also` is a second head for every form. `length` is that of the arguments that are arrays.
        """
        self.cpp = Cpp(heads, also, length)

    def old_name(self, name: str) -> "Call":
        """The same call under the name that it used to have."""
        old = Call(name, self.meaning, inferred=self.inferred, on_every_chip=self.on_every_chip, renamed_to=self)
        old.forms, old.only_on = self.forms, self.only_on
        old.__doc__ = old.describe()
        return old

    @property
    def old_names(self) -> list[str]:
        return [call.name for call in CALLS.values() if call.renamed_to is self]

    def types_on(self, chip: AscendChip) -> list[tuple[str, str]] | None:
        """Pairs of source and destination type; None if the chip lacks the call; empty if it sets no limit."""
        if self.only_on is not None:
            return [] if chip.architecture == self.only_on else None
        return chip.type_pairs.get(self.name, []) if self.on_every_chip else chip.type_pairs.get(self.listed_as)

    def spellings(self) -> list[str]:
        """Each form on a line. Those that differ only in types are shown once."""
        return [*dict.fromkeys(f"{self.name}{form.plain()}{form.label and '  # '}{form.label}" for form in self.forms)]

    def notes(self) -> list[str]:
        notes = [f"This is the old name of {self.renamed_to.name}."] if self.renamed_to else []
        notes += [f"Old names: {', '.join(self.old_names)}."] if self.old_names else []
        notes += lacking_forms(self.name)
        return notes + ([f"Inferred: {self.inferred}"] if self.inferred else [])

    def describe(self) -> str:
        return "\n\n".join([self.meaning, "\n".join(self.spellings()), *self.notes()])

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        op = Instruction(self.name, listed_as=self.listed_as)
        if self.types_on(op.chip) is None:
            self._refuse_chip(op)
        values = (*args, *keywords.values())
        key = (*map(type, values), *keywords)
        if key not in self._chosen:
            self._chosen[key] = self._choose(op, values, list(keywords))
        form, names = self._chosen[key]
        op.form, op.pipe = form.label, form.pipe
        title, given, arguments = op.title, dict(zip(names, values, strict=True)), {}
        for name, kind, default, _ in form.parameters:
            value = arguments[name] = kind.check(f"{title}: {name}", given[name]) if name in given else default
            if default is REQUIRED or value != default:
                op.operands[name] = value
        if op.recorder is not None and form.pipe != SCALAR:
            op.recorder.begin(op, form, arguments)
        return form.body(op, **arguments)

    @property
    def __signature__(self) -> inspect.Signature:
        """That of the first form, which is the simplest."""
        kinds = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
        first = self.forms[0].parameters
        return inspect.Signature([inspect.Parameter(p.name, kinds[p.is_template], default=p.default) for p in first])

    def __repr__(self) -> str:
        return f"<AscendC call {self.name}>"

    def __get__(self, instance: Any, owner: Any = None) -> "Call":
        return self  # Having this method makes help() treat a call as a function.

    def _choose(self, op: Instruction, values: tuple[Any, ...], keywords: list[str]) -> tuple[Form, list[str]]:
        near: list[tuple[Form, dict[str, Any]]] = []
        for form in self.forms:
            names = form.names_for(len(values) - len(keywords), keywords)
            if names is not None:
                near.append((form, dict(zip(names, values, strict=True))))
        lacking = lacking_forms(self.name)
        if not near:
            named = f" with {', '.join(keywords)} by name" if keywords else ""
            forms = dict.fromkeys(f"{self.name}{form.plain()}" for form in self.forms)
            op.fail("bad-argument", "\n".join([f"no form takes {len(values)} arguments{named}", *forms, *lacking]))
        form, given = min(near, key=lambda candidate: len(candidate[0].misfits(candidate[1])))
        for misfit in form.misfits(given):
            op.form = form.label
            message = f"{misfit.name} must be {misfit.kind.python}, not {type(given[misfit.name]).__name__}"
            op.fail("bad-argument", "\n".join([message, *lacking]), f"the nearest form is {self.name}{form.plain()}")
        return form, list(given)

    def _refuse_chip(self, op: Instruction) -> NoReturn:
        chips = [load_chip(name) for name in builtin_chips()]
        others = [chip.name for chip in chips if isinstance(chip, AscendChip) and self.types_on(chip) is not None]
        op.fail("unsupported", f"{op.chip.name} does not have this call", f"it exists on {', '.join(others)}")


def _unqualified(annotation: str) -> str:
    return annotation.rpartition(".")[2] if annotation.startswith("lanescope.") else annotation


def call(
    pipe: str = VECTOR, inferred: str = "", on_every_chip: bool = False, only_on: int | None = None
) -> Callable[[Callable[..., Any]], Call]:
    """Decorates a function `(op, parameters...)` as a call with one form. Its docstring is the meaning."""

    def define(body: Callable[..., Any]) -> Call:
        name, meaning = body.__name__, meaning_of(body)
        defined = Call(name, meaning, pipe=pipe, inferred=inferred, on_every_chip=on_every_chip, only_on=only_on)
        defined.form()(body)
        return defined

    return define


def meaning_of(definition: Callable[..., Any]) -> str:
    return (inspect.getdoc(definition) or "").partition("\n")[0]
