"""Max pooling. With channels last, the lanes are channels, so no window needs a shuffle."""

import numpy as np

from ...emulator import Pointer
from ...isa import rvv
from ..windows import Windows


def maxpool2d(shape: tuple[int, ...], windows: Windows, x: Pointer, out: Pointer, lmul: int) -> None:
    v = rvv.of(np.float32, lmul=lmul)
    channels = shape[-1]
    for sources in windows.sources(shape) if channels else ():
        first, *others = [x + source * channels for source in sources if source is not None]
        channel = 0
        while channel < channels:
            vl = v.vsetvl(channels - channel)
            largest = v.vle(first + channel, vl)
            for row in others:
                largest = v.vfmax_vv(largest, v.vle(row + channel, vl), vl)
            v.vse(out + channel, largest, vl)
            channel += vl
        out += channels
