"""The operator library.

Each operator takes a machine and arrays, checks them before anything runs, and returns a `Run` whose `result` is the
output array. `operators/` holds the checks, and `riscv/` and `ascend/` the kernels.
"""

from .operators.fixed_point import requantise, rgb_to_grey
from .operators.layer_norm import layer_norm
from .operators.linear_algebra import dot, saxpy, sgemm
from .operators.logical_not import logical_not
from .operators.memory import compact, memcpy, strlen
from .operators.pooling import avgpool2d, maxpool2d
from .operators.reduce_all import reduce_all
from .operators.softmax import softmax

__all__ = [
    "avgpool2d",
    "compact",
    "dot",
    "layer_norm",
    "logical_not",
    "maxpool2d",
    "memcpy",
    "reduce_all",
    "requantise",
    "rgb_to_grey",
    "saxpy",
    "sgemm",
    "softmax",
    "strlen",
]
