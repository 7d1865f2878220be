"""The operator library.

Each operator takes a machine and arrays, checks them before anything runs, and returns a `Run` whose `result` is the
output array. `operators/` holds the checks, and `riscv/` and `ascend/` the kernels.
"""

from .operators.elementwise import add, gelu
from .operators.fixed_point import requantise, rgb_to_grey
from .operators.layer_norm import layer_norm
from .operators.linear_algebra import dot, saxpy, sgemm
from .operators.logical_not import logical_not
from .operators.memory import compact, memcpy, strlen
from .operators.pad_blocks import pad_blocks
from .operators.pooling import avgpool2d, maxpool2d
from .operators.quantise import quantise
from .operators.reduce_all import reduce_all
from .operators.reduce_sum import reduce_sum
from .operators.remainder import remainder
from .operators.rms_norm import rms_norm
from .operators.softmax import softmax
from .operators.top_k import top_k
from .operators.transpose import transpose

__all__ = [
    "add",
    "avgpool2d",
    "compact",
    "dot",
    "gelu",
    "layer_norm",
    "logical_not",
    "maxpool2d",
    "memcpy",
    "pad_blocks",
    "quantise",
    "reduce_all",
    "reduce_sum",
    "remainder",
    "requantise",
    "rgb_to_grey",
    "rms_norm",
    "saxpy",
    "sgemm",
    "softmax",
    "strlen",
    "top_k",
    "transpose",
]
