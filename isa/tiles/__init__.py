"""Tensor operations in the style of PyPTO, cut into tiles, spread over cores and lowered to AscendC calls."""

from .control import Function, Loop, SetVecTile
from .elementwise import (
    Abs,
    Add,
    Cast,
    Compare,
    Div,
    Exp,
    Log,
    LogicalAnd,
    LogicalNot,
    LogicalOr,
    Maximum,
    Minimum,
    Mul,
    Neg,
    Remainder,
    Sqrt,
    Sub,
    Where,
)
from .reductions import Amax, Amin, Sum
from .tensors import Assemble, Tensor, View

__all__ = [
    "Abs", "Add", "Amax", "Amin", "Assemble", "Cast", "Compare", "Div", "Exp", "Function", "Log", "LogicalAnd",
    "LogicalNot", "LogicalOr", "Loop", "Maximum", "Minimum", "Mul", "Neg", "Remainder", "SetVecTile", "Sqrt", "Sub",
    "Sum", "Tensor", "View", "Where",
]  # fmt: skip
