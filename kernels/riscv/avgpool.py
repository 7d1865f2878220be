"""Average pooling: a microkernel for up to nine taps, fed through a table of pointers.

The microkernel has the arguments and the order of additions of XNNPACK's f32 "9x" average pool, so it gives the
same bits. It knows nothing of windows, strides or padding: those are all in the indirection table.
"""

import math

import numpy as np

from ...emulator import Machine, Pointer, Run, pointer
from ...isa import rvv
from ..windows import Windows

TAPS = 9
POINTER_BYTES = 8
PARAMS = np.dtype([("scale", np.float32), ("min", np.float32), ("max", np.float32)])


def avgpool_9x(
    output_pixels: int,
    kernel_elements: int,
    channels: int,
    input: Pointer,
    input_offset: int,
    zero: Pointer,
    output: Pointer,
    input_increment: int,
    output_increment: int,
    params: Pointer,
    lmul: int = 1,
) -> None:
    """Each output pixel is the sum of `kernel_elements` rows of `channels` floats, scaled and clamped.

    input: the indirection table. Each pixel's row pointers start `input_increment` bytes after the last pixel's.
    input_offset: bytes added to each row pointer but `zero`, so that one table can serve many images.
    zero: `channels` zeros, which stand for padding and for the taps past `kernel_elements`.
    output_increment: bytes skipped after each output pixel.
    params: one `PARAMS` struct.
    """
    if output_pixels < 1 or channels < 1:
        raise ValueError(f"`output_pixels` and `channels` must be positive, not {output_pixels} and {channels}")
    if not 1 <= kernel_elements <= TAPS:
        raise ValueError(f"`kernel_elements` must be from 1 to {TAPS}, not {kernel_elements}")
    if input_offset % 4:
        raise ValueError(f"`input_offset` must be a whole number of floats, not {input_offset} bytes")
    v = rvv.of(np.float32, lmul=lmul)
    scale, low, high = params[0]["scale"], params[0]["min"], params[0]["max"]

    for _ in range(output_pixels):
        rows = [input[tap] for tap in range(kernel_elements)]
        rows = [zero if row == zero else row + input_offset // 4 for row in rows]
        rows += [zero] * (TAPS - kernel_elements)
        input = (input.cast(np.uint8) + input_increment).cast(Pointer)

        channel = 0
        while channel < channels:
            vl = v.vsetvl(channels - channel)
            tap = [v.vle(row + channel, vl) for row in rows]
            # A tree, so that no addition waits for more than three others.
            sum01 = v.vfadd_vv(tap[0], tap[1], vl)
            sum23 = v.vfadd_vv(tap[2], tap[3], vl)
            sum45 = v.vfadd_vv(tap[4], tap[5], vl)
            sum67 = v.vfadd_vv(tap[6], tap[7], vl)
            sum018 = v.vfadd_vv(sum01, tap[8], vl)
            sum2345 = v.vfadd_vv(sum23, sum45, vl)
            sum01678 = v.vfadd_vv(sum018, sum67, vl)
            total = v.vfadd_vv(sum2345, sum01678, vl)
            mean = v.vfmul_vf(total, scale, vl)
            clamped = v.vfmin_vf(v.vfmax_vf(mean, low, vl), high, vl)
            v.vse(output + channel, clamped, vl)
            channel += vl
        output = ((output + channels).cast(np.uint8) + output_increment).cast(np.float32)


def avgpool2d(
    pixels: int,
    channels: int,
    pass_taps: list[int],
    x: Pointer,
    input: Pointer,
    zero: Pointer,
    out: Pointer,
    params: Pointer,
    lmul: int,
) -> None:
    """Call the microkernel once for each pass. `x` is read through the table, and is passed to give it a name."""
    pixel_bytes = sum(pass_taps) * POINTER_BYTES
    for taps in pass_taps:
        avgpool_9x(pixels, taps, channels, input, 0, zero, out, pixel_bytes, 0, params, lmul)
        input, params = input + taps, params + 1


def launch(
    machine: Machine, x: np.ndarray, out: np.ndarray, windows: Windows, clamp: tuple[np.float32, np.float32], lmul: int
) -> Run:
    """The first pass sums nine taps into `out`, and each later one adds eight more. Only the last scales and clamps."""
    channels = x.shape[-1]
    image, zero, sums = pointer(x), pointer(np.zeros(channels, np.float32)), pointer(out)
    later_starts = range(TAPS, windows.taps, TAPS - 1) if out.size else ()
    table: list[Pointer] = []
    for pixel, sources in enumerate(windows.sources(x.shape) if out.size else ()):
        rows = [zero if source is None else image + source * channels for source in sources]
        table += rows[:TAPS]
        for start in later_starts:
            table += [sums + pixel * channels, *rows[start : start + TAPS - 1]]

    pixels = math.prod(out.shape[:-1])
    pixel_taps = len(table) // pixels if table else 0
    pass_taps = [min(TAPS, pixel_taps - start) for start in range(0, pixel_taps, TAPS)]
    last_pass = (np.float32(1) / np.float32(windows.taps), *clamp)
    params = np.array([(1, -math.inf, math.inf)] * len(later_starts) + [last_pass], PARAMS)
    return machine.run(avgpool2d, pixels, channels, pass_taps, image, table, zero, sums, params, lmul)
