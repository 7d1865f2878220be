"""Activation functions."""

import math
from typing import Any

from ..core.instruction import Instruction
from .formula import Value, exp
from .lanewise import lanewise

__all__ = ["FasterGelu", "GeGLU", "Gelu", "Sigmoid", "Silu", "SwiGLU", "Swish"]

_gelu_like = lanewise(
    "dstLocal srcLocal [sharedTmpBuffer] dataSize", templates=("highPrecision", "highPerformance"), in_place=True
)


def _swish(x: Value, beta: Any) -> Value:
    return x / (1 + exp(x * -float(beta)))


def _gelu(x: Value) -> Value:
    # (1 + tanh(u)) / 2 is 1 / (1 + exp(-2u)), which does not cancel for negative u.
    scale = -2 * math.sqrt(2 / math.pi)
    return x / (1 + exp((x * x * (0.044715 * scale) + scale) * x))


@lanewise()
def Sigmoid(op: Instruction, x: Value) -> Value:
    """dst = 1 / (1 + exp(-src))"""
    return 1 / (1 + exp(-x))


# These two take no temporaries on the chip, so half stays half and every step fits in dst.
@lanewise("dstLocal srcLocal dataSize", widens=False)
def Silu(op: Instruction, x: Value) -> Value:
    """dst = src / (1 + exp(-src))"""
    return _swish(x, 1)


@lanewise("dstLocal srcLocal dataSize scalarValue", widens=False)
def Swish(op: Instruction, x: Value, beta: Any) -> Value:
    """dst = src / (1 + exp(-scalarValue * src))"""
    return _swish(x, beta)


@lanewise("dstTensor srcTensor0 srcTensor1 scalarValue [sharedTmpBuffer] [calCount]")
def SwiGLU(op: Instruction, x: Value, gate: Value, beta: Any) -> Value:
    """dst = src0 * src1 / (1 + exp(-scalarValue * src1))"""
    return x * _swish(gate, beta)


@_gelu_like
def Gelu(op: Instruction, x: Value) -> Value:
    """GELU in its tanh form: dst = src / 2 * (1 + tanh(sqrt(2 / pi) * (src + 0.044715 * src ** 3)))"""
    return _gelu(x)


@lanewise("dstTensor srcTensor0 srcTensor1 [sharedTmpBuffer] [calCount]")
def GeGLU(op: Instruction, x: Value, gate: Value) -> Value:
    """dst = src0 * Gelu(src1)"""
    return x * _gelu(gate)


@_gelu_like
def FasterGelu(op: Instruction, x: Value) -> Value:
    """dst = src / (1 + exp(-1.702 * src))"""
    return _swish(x, 1.702)
