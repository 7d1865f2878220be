"""The enums and constants that several families of calls share."""

from enum import Enum, IntEnum

import numpy as np

__all__ = [
    "DEFAULT_BLK_STRIDE",
    "DEFAULT_REPEAT_STRIDE",
    "MASK_PLACEHOLDER",
    "MAX_REPEAT_TIMES",
    "ONE_BLK_SIZE",
    "ONE_REPEAT_BYTE_SIZE",
    "HardEvent",
    "QuePosition",
    "TEventID",
    "TPosition",
    "half",
]

half = np.float16
TEventID = np.int8

ONE_BLK_SIZE = 32
ONE_REPEAT_BYTE_SIZE = 256
DEFAULT_BLK_STRIDE = 1
DEFAULT_REPEAT_STRIDE = 8
MAX_REPEAT_TIMES = 255
MASK_PLACEHOLDER = 0


class TPosition(IntEnum):
    """Where a tensor lives. The three VEC positions all name the unified buffer; the rest are the cube unit's."""

    GM = 0
    A1 = 1
    A2 = 2
    B1 = 3
    B2 = 4
    C1 = 5
    C2 = 6
    CO1 = 7
    CO2 = 8
    VECIN = 9
    VECOUT = 10
    VECCALC = 11
    LCM = 11


QuePosition = TPosition


class HardEvent(Enum):
    """An ordering between two pipes: the first sets the flag, and the second waits for it."""

    MTE2_V = 4
    V_MTE2 = 5
    MTE3_V = 6
    V_MTE3 = 7
    V_V = 10
    MTE3_MTE2 = 19
    MTE2_MTE3 = 20
    S_V = 21
    V_S = 22
    S_MTE2 = 23
    MTE2_S = 24
    S_MTE3 = 25
    MTE3_S = 26
