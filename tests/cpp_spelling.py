"""Spells calls of the Python AscendC API in C++, as the vendor's manual gives them.

The template arguments are listed here, from the manual, and not taken from the table that the header is made from.
"""

from enum import Enum

import attrs
import numpy as np
from lanescope.emulator import Pointer
from lanescope.isa import ascendc as ac

_TYPES = {"float16": "half", "float32": "float", "float64": "double", "bool": "bool", "int4": "int4b_t"}

# A number is the type of that tensor among the arguments, a `?` the next positional argument, and a name a keyword.
_HEADS = {
    "? 0 1": "ReducePairElem ReduceDataBlock ReduceRepeat",
    "?": """SetFlag WaitFlag PipeBarrier DataSyncBarrier SetSaturationFlag GetSaturationFlag SetAtomicAdd SetAtomicMax
        SetAtomicMin SetAtomicType GetReduceRepeatSumSpr GetAccVal GetReduceRepeatMaxMinSpr GetReduceMaxMinCount
        SetPadValue GetBitCount GetSFFValue GetSortLen GetSortOffset""",
    "? ?": "CrossCoreSetFlag SetCtrlSpr GetCtrlSpr",
    "0 ?": "Sort",
    "1 0 ?": "AscendAntiQuant",
    "0 1 isSetMask": "Cast Axpy MulAddDst",
    "0 1 isVecDeq halfBlock": "CastDequant CastDeq",
    "0 isUpdate": "SoftmaxFlashV2",
}
_HEAD_OF = {name: head for head, names in _HEADS.items() for name in names.split()}
_DEFAULTS = {"isSetMask": True, "isVecDeq": True}


def c_type(dtype):
    name = np.dtype(dtype).name
    return _TYPES.get(name, f"{name}_t")


class Statements:
    """`place` spells a tensor or a pointer. Arrays and reference outputs get a variable of their own."""

    def __init__(self, place):
        self.place, self.lines, self._element = place, [], None

    def variable(self, declared, initial, suffix=""):
        name = f"v{len(self.lines)}"
        self.lines.append(f"{declared} {name}{suffix} = {initial};")
        return name

    def value(self, value, item="uint64_t"):
        match value:
            case ac.LocalTensor() | ac.GlobalTensor() | Pointer():
                return self.place(value)
            case ac.ReducePattern():
                return f"Pattern::Reduce::{value.name}"
            case Enum():
                return value.name if isinstance(value, ac.pipe_t) else f"{type(value).__name__}::{value.name}"
            case type() | np.dtype():
                return c_type(value)
            case bool() | np.bool_():
                return str(bool(value)).lower()
            case int() | np.integer():
                return f"{value}{'ull' * bool(value >= 2**31)}"
            case list() | tuple():
                return self._array(value, item)
            case _ if attrs.has(type(value)):
                return self._struct(value)
        spelled = float(value).hex().replace("inf", "__builtin_inf()").replace("nan", '__builtin_nan("")')
        return f"{c_type(value.dtype)}({spelled})" if isinstance(value, np.generic) else spelled

    def _array(self, items, item):
        first = items[0]
        if isinstance(first, ac.LocalTensor):
            item = f"LocalTensor<{c_type(first.dtype)}>"
        elif attrs.has(type(first)):
            item = type(first).__name__
        return self.variable(item, f"{{{', '.join(map(self.value, items))}}}", "[]")

    def _struct(self, struct):
        name = type(struct).__name__
        values = [getattr(struct, each.name) for each in attrs.fields(type(struct)) if not each.kw_only]
        items = {"VdeqInfo": ["float", "int16_t", "bool"], "MrgSort4Info": ["uint16_t"] * 4}.get(name, values)
        if name == "MrgSortSrcList":
            values = [each if each.dtype == struct.src1.dtype else struct.src1 for each in values]
        if name in ("MrgSortSrcList", "DataCopyPadExtParams"):
            name += f"<{self._element}>"
        return f"{name}{{{', '.join(map(self.value, values, items))}}}"

    def call(self, name, args, keywords, has_result=False):
        """Gives the variables that hold its results."""
        args, keywords = list(args), dict(keywords)
        types = [c_type(each.dtype) for each in args if isinstance(each, ac.LocalTensor | ac.GlobalTensor)]
        self._element = types[0] if types else None
        head, has_shape = [], name.lower() == "broadcast" or any(isinstance(each, ac.ReducePattern) for each in args)
        for word in self._head(name, args, keywords).split():
            if word == "?":
                head.append(self.value(args.pop(0)))
            elif word.isdigit():
                head.append(types[int(word)])
            elif word in keywords or (keywords and word in _DEFAULTS):
                head.append(self.value(keywords.pop(word, _DEFAULTS.get(word))))
        assert not keywords, f"{name} has no place for {keywords}"
        if name.lower() == "broadcast":
            head = [types[0], str(len(args[2])), str(int(args[3][0] != 1))]
        spelled = [self.value(each, "uint32_t" if has_shape else "uint64_t") for each in args]
        outputs = [self.variable(each, "{}") for each in self._outputs(name, head)]
        expression = f"{name}{'<' * bool(head)}{', '.join(head)}{'>' * bool(head)}({', '.join(spelled + outputs)})"
        if has_result and not outputs:
            return [self.variable("auto", expression)]
        self.lines.append(f"{expression};")
        return outputs

    @staticmethod
    def _head(name, args, keywords):
        leading = next((i for i, each in enumerate(args) if not isinstance(each, Enum | type | np.dtype)), len(args))
        if name in ("Select", "DataCacheCleanAndInvalid") and leading:
            return "0" + " ?" * leading
        if isinstance(next(iter(args), None), ac.ReducePattern) or (name == "Exp" and isinstance(args[0], int)):
            return "0 ?"
        if name in ("SetVectorMask", "TransDataTo5HD"):
            return " ?" * leading
        if name in ("CastDequant", "CastDeq") and len(args) > 3:
            return "0 1 isSetMask isVecDeq halfBlock"
        return _HEAD_OF.get(name, "0 isSetMask" if keywords else "")

    @staticmethod
    def _outputs(name, head):
        if name in ("GetReduceRepeatMaxMinSpr", "GetReduceMaxMinCount"):
            return head * 2
        return {"GatherMask": ["uint64_t"], "GetMrgSortResult": ["uint16_t"] * 4}.get(name, [])
