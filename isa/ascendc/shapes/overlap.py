"""The rules for a destination that shares bytes with a source."""

from enum import Enum, auto

import numpy as np

from ..core.instruction import Instruction
from ..core.state import BLOCK_BYTES
from ..core.storage import Region, address_of, home_of
from .sweep import Operand, Sweep


class Overlap(Enum):
    """NONE allows no shared byte. IN_PLACE allows a repeat to write just where it reads.

    ACCUMULATE also allows a repeat to read, as src1, what an earlier one wrote, if either repeat stride is 0.
    """

    NONE = auto()
    IN_PLACE = auto()
    ACCUMULATE = auto()


def may_meet(a: Region, b: Region) -> bool:
    """Whether the spans of two local regions, from first byte to last, have a byte in common.

    A region outside the buffer meets nothing: the access to it is refused for that reason.
    """
    home = home_of(a.tensor)
    if home is None or home_of(b.tensor) is None:
        return False
    (a_first, a_end), (b_first, b_end) = a.extent(), b.extent()
    return max(a_first, b_first) < min(a_end, b_end) and max(a_end, b_end) <= home.bytes.size


def _share_bytes(a: Region, b: Region) -> bool:
    return bool(np.isin(a.addresses(), b.addresses()).any())


def _never_returns(region: Region) -> bool:
    """Whether each of its elements is at a place of its own."""
    return isinstance(region.offsets, int) or bool(np.diff(np.sort(region.offsets)).all())


def forbid_overlap(op: Instruction, written: Region, read: Region) -> None:
    """For calls whose operands must share no byte."""
    if may_meet(written, read) and _share_bytes(written, read):
        _report(op, written, read, "share memory, which this call does not allow")


def forbid_feeding_forward(
    op: Instruction, written: Region, written_in: np.ndarray, read: Region, read_in: np.ndarray
) -> None:
    """For calls that may work in place though their results move. The arrays give the repeat of each piece."""
    if may_meet(written, read):
        _report_if_later(op, written, read, _repeats_fed(written, written_in, read, read_in))


def _repeats_fed(written: Region, written_in: np.ndarray, read: Region, read_in: np.ndarray) -> np.ndarray:
    """The repeats that read a byte which an earlier one wrote."""
    written_at, read_at = written.addresses(), read.addresses()
    first_writer = np.full(max(written_at.max(), read_at.max()) + 1, read_in.max())
    np.minimum.at(first_writer, written_at, np.repeat(written_in, written_at.size // written_in.size))
    reader = np.repeat(read_in, read_at.size // read_in.size)
    return reader[first_writer[read_at] < reader]


def _report_if_later(op: Instruction, written: Region, read: Region, fed: np.ndarray) -> None:
    if fed.size:
        _report(op, written, read, f"overlap, so that repeat {fed[0]} reads what an earlier one writes")


def check_overlap(
    op: Instruction, sweep: Sweep, dst: Operand, src: Operand, written: Region, read: Region, allowed: Overlap
) -> bool:
    """Report what `allowed` does not cover. Gives whether a repeat reads what an earlier one wrote."""
    if not may_meet(written, read):
        return False
    if allowed is Overlap.NONE:
        forbid_overlap(op, written, read)
        return False
    dst_size, src_size = dst.tensor.dtype.itemsize, src.tensor.dtype.itemsize
    contiguous = isinstance(written.offsets, int) and isinstance(read.offsets, int)
    if contiguous and address_of(dst.tensor) == address_of(src.tensor) and dst_size <= src_size:
        return False
    # Inferred from the vendor's own operators, which widen data that they have put in the upper part of dst.
    if contiguous and dst_size > src_size and read.extent()[1] >= written.extent()[1]:
        return False
    is_in_place = (address_of(dst.tensor), dst_size, dst.strides) == (address_of(src.tensor), src_size, src.strides)
    if (is_in_place and _never_returns(written)) or not _share_bytes(written, read):
        return False

    repeat = sweep.positions[0]
    written_at, written_in = written.addresses(), np.repeat(repeat, dst_size)
    read_at, read_in = read.addresses(), np.repeat(repeat, src_size)
    span = max(written_at.max(), read_at.max()) + 1
    meeting = read_in[np.isin(read_in * span + read_at, written_in * span + written_at)]
    fed = _repeats_fed(written, repeat, read, repeat)
    dst_blocks, src_blocks = (_block_starts(sweep, each) for each in (dst, src))
    shared = min(dst_blocks.shape[1], src_blocks.shape[1])
    misplaced = (dst_blocks[:, :shared] != src_blocks[:, :shared]).any(axis=1) | (dst_size > src_size)
    accumulates = allowed is Overlap.ACCUMULATE and src.name == "src1" and 0 in (dst.strides.repeat, src.strides.repeat)
    if misplaced[meeting].any():
        _report(op, written, read, f"overlap in part within repeat {meeting[misplaced[meeting]][0]}")
    elif not accumulates:
        _report_if_later(op, written, read, fed)
    return bool(fed.size)


def _block_starts(sweep: Sweep, operand: Operand) -> np.ndarray:
    """Each repeat's block addresses, up to the last block with an active lane."""
    used = int(sweep.positions[1].max()) + 1
    return sweep.offsets(operand)[:, : used : BLOCK_BYTES // operand.tensor.dtype.itemsize] + address_of(operand.tensor)


def _report(op: Instruction, written: Region, read: Region, how: str) -> None:
    message = f"{written.name} and {read.name} {how}"
    for region in (written, read):
        first, end = region.extent()
        message += f"\n{region.name} spans bytes {first} to {end - 1}, in `{home_of(region.tensor).name}`"
    op.report("operand-overlap", message, f"give {written.name} memory of its own")
