"""Values as lines of text."""

from typing import Any

import numpy as np
from rich.text import Text

from ...emulator.events import ACTIVE, CLAMPED, MASKED, TAIL, UNDEFINED
from ...emulator.journal import Rest
from ..lanes import MOST_LANES, lane_cells
from .evaluator import Absent
from .formats import Format, format_values
from .lines import Piece, line
from .scope import Scope
from .values import Described, Elements, Made, Stored, index_into

_BRIEF_LANES = 8
_BRIEF_FIELDS = 4
_MARKS = {
    MASKED: "[x] is masked off",
    TAIL: "| starts the tail",
    UNDEFINED: "x? is undefined",
    CLAMPED: "x! did not fit",
}
_PLAIN = Format()


def show(scope: Scope, name: str, value: Any, form: Format, width: int, most: int = MOST_LANES) -> list[Text]:
    """What `print` prints. Lanes go on one line if they fit, and otherwise on lines that say which lane is first."""
    head: list[Piece] = [(name, "bold"), " = "]
    if isinstance(value, Described) and value.attributes:
        fields = (("" if isinstance(each, Rest) else f".{key} = ", each) for key, each in value.attributes.items())
        return [line(*head, value.text), *(line(f"  {key}", brief(scope, each, form)) for key, each in fields)]
    if form == _PLAIN and (address := _as_address(scope, value)):
        return [line(*head, address)]
    value = _retyped(scope, value, form)
    if name.lower() in ("$pc", "pc") and scope.index.is_compiled and not form.letter:
        form = Format("x")
    if not isinstance(value, Made | Stored | Elements):
        return [line(*head, brief(scope, value, form))]
    elements, count = _first(scope, value, most)
    kind = _kind(scope, name, value, elements, count)
    marks = [text for mark, text in _MARKS.items() if mark in elements.states or mark in elements.notes]
    cells = _cells(elements, form)
    row = _shape(value)[-1] if len(_shape(value)) > 1 else count
    if count == row == elements.values.size and len(name) + 2 + sum(len(text) + 1 for text, _ in cells) <= width:
        lines = [line(*head, *(_spaced(cells) or ["nothing"]))]
    else:
        lines = [line(*head), *_rows(elements, form, row, width)]
    remark = "; ".join(filter(None, [kind, ", ".join(marks)]))
    if remark and len(lines[0]) + len(remark) + 4 <= width:
        lines[0].rstrip()
        lines[0] += line((f"  ({remark})", "dim"))
    elif remark:
        lines.append(line((f"  ({remark})", "dim")))
    if elements.values.size < count:
        lines.append(
            line((f"  and {count - most:,} more" + f"; a slice shows them: [{most}:]" * (most == MOST_LANES), "dim"))
        )
    return lines


def brief(scope: Scope, value: Any, form: Format = _PLAIN) -> str:
    """A value in a few words."""
    if form == _PLAIN and (address := _as_address(scope, value)):
        return address
    match value:
        case Made() | Stored() | Elements():
            elements, count = _first(scope, value, _BRIEF_LANES)
            text = " ".join(text for text, _ in _cells(elements, form)) + " ..." * (count > _BRIEF_LANES)
            if isinstance(value, Made) and value.type:
                return f"%{value.event}  {text}"
            if isinstance(value, Stored) and value.behind is not None:
                return f"&{address_of(scope, value)}  {text or '(no elements left)'}"
            return text
        case Described():
            plain = [f"{key}={each}" for key, each in value.attributes.items() if isinstance(each, int | float | str)]
            more = " ..." * (0 < min(len(plain), _BRIEF_FIELDS) < len(value.attributes))
            return f"{value.text}  {' '.join(plain[:_BRIEF_FIELDS])}{more}".rstrip()
        case Rest():
            return f"... {value.size:,} more"
        case list():
            return f"[{', '.join(brief(scope, each, form) for each in value)}]"
        case bool() | None:
            return str(value)
        case int() if form.letter and -(2**63) <= value < 2**64:
            text = format_values(np.array(value % 2**64, np.uint64), form.letter)[0]
            return {"x": hex(value % 2**64), "t": f"{value % 2**64:b}", "f": str(value)}.get(form.letter, text)
        case float() if form.letter:
            return format_values(np.array(value), form.letter)[0]
    return str(value)


def _as_address(scope: Scope, value: Any) -> str | None:
    """A register of compiled code that points at something, in hexadecimal and with what that is."""
    if not isinstance(value, Stored) or value.shape or value.dtype != np.int64 or not scope.is_register(value.space):
        return None
    if (held := scope.read(value)).undefined:
        return None
    try:
        return f"{int(held.values):#x}  &{address_of(scope, scope.pointer_to(int(held.values)))}"
    except Absent:
        return None


def _retyped(scope: Scope, value: Any, form: Format) -> Any:
    if form.dtype is None:
        return value
    if isinstance(value, Made):
        value = value.register if value.is_whole_register else scope.read(value)
    if not isinstance(value, Stored | Elements):
        raise ValueError("only lanes and memory can be read as another element type")
    return value.viewed_as(form.dtype)


def _shape(value: Made | Stored | Elements) -> tuple[int, ...]:
    return (
        value.shape if isinstance(value, Stored) else (value.lanes if isinstance(value, Made) else value.values).shape
    )


def _first(scope: Scope, value: Made | Stored | Elements, most: int) -> tuple[Elements, int]:
    """The first elements, and the number of all. Of a large array only those are read."""
    count = int(np.prod(_shape(value)))
    if isinstance(value, Stored) and count > most:
        value = index_into(value, (slice(most),), "")
    elements = value if isinstance(value, Elements) else scope.read(value)
    return elements.flattened().pick(slice(most)), count


def _kind(scope: Scope, name: str, value: Made | Stored | Elements, elements: Elements, count: int) -> str:
    dtype, shape = elements.values.dtype.name, _shape(value)
    size = f"{' x '.join(map(str, shape))} x {dtype}" if shape else ""
    if isinstance(value, Made):
        if value.register and value.is_whole_register:
            return f"%{value.event}, {size} in {_registers(scope, value.register)}"
        return f"%{value.event}, {value.type}" if value.type else size
    if not isinstance(value, Stored):
        return size
    return what_is(scope, name, value)


def what_is(scope: Scope, name: str, memory: Stored) -> str:
    """Its size and where it lies, as far as `name` does not say so."""
    shape, address = memory.shape, address_of(scope, memory)
    size = f"{' x '.join(map(str, shape))} x {memory.dtype.name}" if shape else ""
    if (bare := name.lstrip("$:&").lower()) == address.lower() or f"{bare}[0]" == address.lower():
        return size
    return f"{size} from {address}" if shape else f"the {memory.dtype.name} at {address}"


def _registers(scope: Scope, group: Stored) -> str:
    """Such as v8-v11."""
    ends = (scope.element_at(group.space, offset, 1)[0] for offset in (group.start, group.area().extent()[1] - 1))
    return "-".join(dict.fromkeys(ends))


def address_of(scope: Scope, memory: Stored) -> str:
    name, element = scope.element_at(memory.space, memory.start, memory.dtype.itemsize, memory.name)
    return name if element is None else f"{name}[{element}]"


def _cells(elements: Elements, form: Format) -> list[tuple[str, str]]:
    texts = format_values(elements.values, form.letter)
    if elements.values.size == 1 and elements.values.dtype == np.bool_ and elements.states[0] == ACTIVE:
        texts = [str(elements.values[0])]
    return lane_cells(texts, elements.states, elements.notes)


def _spaced(cells: list[tuple[str, str]]) -> list[Piece]:
    return [piece for cell in cells for piece in (" ", cell)][1:]


def _rows(elements: Elements, form: Format, row: int, width: int) -> list[Text]:
    count = elements.values.size
    widest = max(map(len, format_values(elements.values, form.letter)), default=0)
    widest += 1 + 2 * (MASKED in elements.states) + bool(elements.undefined.any())
    per_line = 1 << max((width - 10) // widest, 1).bit_length() - 1
    lines = []
    for row_start in range(0, count, max(row, 1)):
        row_stop = min(row_start + row, count)
        for first in range(row_start, row_stop, per_line):
            rest = elements.pick(slice(first, row_stop))
            cells = _cells(rest, form) if (rest.states == TAIL).all() else []
            is_folded = len(cells) == 2  # The bar, and one run of lanes that are alike.
            cells = cells if is_folded else _cells(rest.pick(slice(per_line)), form)
            aligned = [(text if text == "|" else text.rjust(widest - 1), style) for text, style in cells]
            lines.append(line((f"{first:>5}: ", "dim"), *_spaced(aligned)))
            if is_folded:
                break
    return lines
