"""Transposes: of a 16 x 16 matrix, between NCHW and NHWC, and of 16 blocks that may lie anywhere."""

from collections.abc import Iterator, Sequence
from enum import Enum

import numpy as np
from attrs import define

from ....emulator.memory import UNDEFINED_BYTE
from ....emulator.timing.pipes import Stream
from ..core.instruction import Instruction
from ..core.kinds import U16, U64, ElementType, RepeatTime
from ..core.state import BLOCK_BYTES, REPEAT_BYTES
from ..core.storage import Region, address_of, home_of
from ..core.table import Call
from ..core.work import tensor_name
from ..operands.tensors import LocalTensor, tensor_at
from ..shapes.overlap import forbid_feeding_forward, forbid_overlap
from ..shapes.reduction import work_results
from ..undefined.data import joined

__all__ = [
    "NCHW_CONV_ADDR_LIST_SIZE", "TransDataTo5HD", "TransDataTo5HDParams", "Transpose", "TransposeParamsExt",
    "TransposeType",
]  # fmt: skip

NCHW_CONV_ADDR_LIST_SIZE = _SIDE = 16
_LONGEST_AXIS = 4095


class TransposeType(Enum):
    """The vendor's other members belong to calls that are not modelled."""

    TRANSPOSE_TYPE_NONE = 0
    TRANSPOSE_ND2ND_B16 = 10
    TRANSPOSE_NCHW2NHWC = 11
    TRANSPOSE_NHWC2NCHW = 12


@define
class TransposeParamsExt:
    """The lengths of the four axes. TRANSPOSE_ND2ND_B16 takes 16 for h and w, and ignores n and c."""

    nSize: U16 = 0
    cSize: U16 = 0
    hSize: U16 = 0
    wSize: U16 = 0
    transposeType: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


@define
class TransDataTo5HDParams:
    """Strides are in blocks. The halves are those of each block, and matter only for 8-bit types."""

    dstHighHalf: bool = False
    srcHighHalf: bool = False
    repeatTimes: RepeatTime = 1
    dstRepStride: U16 = 0
    srcRepStride: U16 = 0


Transpose = Call(
    "Transpose",
    "dst = the transpose of the 16 x 16 matrix src, or with parameters src converted between NCHW and NHWC",
    inferred="on the 910B a conversion leaves undefined all of sharedTmpBuffer that the manual asks for.",
)


@Transpose.form("16 x 16")
def _square(op: Instruction, dst: LocalTensor, src: LocalTensor) -> None:
    op.require_types(src.dtype, dst.dtype)
    if src.dtype.itemsize != 2:
        op.fail("unsupported", f"a 16 x 16 matrix must be of a 16-bit type, not {src.dtype}", "use TransDataTo5HD")
    written, source = Region("dst", dst, _SIDE * BLOCK_BYTES), Region("src", src, _SIDE * BLOCK_BYTES)
    turned = op.fetch(source).moved(lambda each: each.reshape(_SIDE, _SIDE).T.flatten())
    if address_of(dst) != address_of(src):
        forbid_overlap(op, written, source)
    op.write(written, turned)
    op.record_repeats(written.size // REPEAT_BYTES, 2)


@Transpose.form("parameters")
def _(
    op: Instruction,
    dst: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor,
    transposeParams: TransposeParamsExt,
) -> None:
    op.require_types(src.dtype, dst.dtype)
    if transposeParams.transposeType is TransposeType.TRANSPOSE_TYPE_NONE:
        op.record_repeats(0, 2)
    elif transposeParams.transposeType is not TransposeType.TRANSPOSE_ND2ND_B16:
        _swap_channels(op, dst, src, sharedTmpBuffer, transposeParams)
    elif transposeParams.hSize == transposeParams.wSize == _SIDE:
        _square(op, dst, src)
    else:
        op.fail("bad-argument", "TRANSPOSE_ND2ND_B16 needs an hSize and a wSize of 16")


def _swap_channels(
    op: Instruction, dst: LocalTensor, src: LocalTensor, work: LocalTensor, params: TransposeParamsExt
) -> None:
    images, channels, pixels, size = params.nSize, params.cSize, params.hSize * params.wSize, src.dtype.itemsize
    if channels != 1 and max(channels, pixels) > _LONGEST_AXIS:
        op.fail("bad-argument", f"cSize is {channels} and hSize * wSize is {pixels}, but each is at most 4095")
    if pixels * size % BLOCK_BYTES:
        op.fail("bad-argument", f"hSize * wSize elements make {pixels * size} bytes, which is not a multiple of 32")
    to_channels_last = params.transposeType is TransposeType.TRANSPOSE_NCHW2NHWC
    source = Region("src", src, images * channels * pixels * size)
    shape = (images, channels, pixels) if to_channels_last else (images, pixels, channels)
    turned = op.fetch(source).moved(lambda each: each.reshape(shape).swapaxes(1, 2).flatten())
    written = Region("dst", dst, source.size)
    forbid_overlap(op, written, source)
    if source.size and channels != 1 and not op.chip.is_310p_family:  # One channel is a plain copy.
        tiles = channels + 2 if to_channels_last else 2 * channels + 1
        blocks = tiles * (2 * _SIDE if size == 1 else _SIDE)
        used = Region("sharedTmpBuffer", work, blocks * BLOCK_BYTES, is_by_product=True)
        op.write(used, work_results(op, np.full(used.size, UNDEFINED_BYTE, np.uint8)))
        forbid_overlap(op, used, source)
        forbid_overlap(op, written, used)
    op.write(written, turned)
    op.record_repeats(-(-source.size // REPEAT_BYTES), size)


TransDataTo5HD = Call(
    "TransDataTo5HD",
    "Transpose the 16 blocks of srcList into those of dstList, in each repeat. A lone repeat starts one stride on",
    inferred="where blocks of dstList coincide, the last one stays.",
)


@TransDataTo5HD.form("tensors")
def _by_tensors(
    op: Instruction,
    dstList: Sequence[LocalTensor],
    srcList: Sequence[LocalTensor],
    nchwconvParams: TransDataTo5HDParams,
) -> None:
    if len(dstList) != _SIDE or len(srcList) != _SIDE:
        op.fail("bad-argument", f"dstList and srcList need 16 entries each, but have {len(dstList)} and {len(srcList)}")
    dtype = op.same_type(**{str(each.dtype): each for each in (*dstList, *srcList)})
    op.require_types(dtype)
    params, repeats = nchwconvParams, nchwconvParams.repeatTimes
    op.operands = {"dstList": dstList[0], "srcList": srcList[0], "nchwconvParams": params}
    ends = ("dstList", dstList, params.dstRepStride, params.dstHighHalf)
    starts = ("srcList", srcList, params.srcRepStride, params.srcHighHalf)
    sources = list(_by_buffer(op, repeats, *starts))
    width = min(_SIDE, BLOCK_BYTES // dtype.itemsize)
    with op.in_parts(_blocks(repeats, *ends), _blocks(repeats, *starts)):
        parts = [op.fetch(source).reshape(repeats, len(entries), width) for entries, source in sources]
        in_list_order = np.argsort([entry for entries, _ in sources for entry in entries])
        blocks = joined(lambda *each: np.hstack(each)[:, in_list_order], *parts)
        # A column of 16 32-bit elements fills two blocks.
        turned = blocks.moved(lambda each: each.swapaxes(1, 2).reshape(each.shape))
        for entries, written in _by_buffer(op, repeats, *ends):
            op.write(written, turned.at(np.s_[:, entries]))
            for read_entries, source in sources:
                written_in, read_in = (np.repeat(np.arange(repeats), len(each)) for each in (entries, read_entries))
                forbid_feeding_forward(op, written, written_in, source, read_in)
    streams = _stream(*starts[:3], is_written=False), _stream(*ends[:3], is_written=True)
    op.record_repeats(repeats * _SIDE * BLOCK_BYTES // REPEAT_BYTES, dtype.itemsize, streams=streams, steps=repeats)


def _stream(name: str, tensors: Sequence[LocalTensor], stride: int, is_written: bool) -> Stream:
    lowest = min(tensors, key=address_of)
    blocks = tuple((address_of(each) - address_of(lowest)) // BLOCK_BYTES for each in tensors)
    return Stream(address_of(lowest) // BLOCK_BYTES, stride, blocks, is_written, tensor_name(lowest), name)


@TransDataTo5HD.form("addresses")
def _by_addresses(
    op: Instruction,
    T: ElementType,
    dstList: Sequence[U64],
    srcList: Sequence[U64],
    nchwconvParams: TransDataTo5HDParams,
) -> None:
    # Only the low bits reach the chip. In C++, the high ones tell the unified buffer from global memory.
    dstList, srcList = ([address % (1 << 32) for address in each] for each in (dstList, srcList))
    if max([*dstList, *srcList], default=0) >= op.chip.ub_bytes:
        op.fail("out-of-bounds", "an address is outside the unified buffer", "take each from GetPhyAddr")
    destinations, sources = ([tensor_at(op, address, T) for address in each] for each in (dstList, srcList))
    _by_tensors(op, destinations, sources, nchwconvParams)


@TransDataTo5HD.form("address tensors")
def _(
    op: Instruction, T: ElementType, dst: LocalTensor, src: LocalTensor, nchwconvParams: TransDataTo5HDParams
) -> None:
    if op.same_type(dst=dst, src=src) != np.uint64:
        op.fail("bad-argument", f"dst and src hold addresses, so they must be uint64, not {dst.dtype}")
    tables = Region("dst", dst, 8 * _SIDE), Region("src", src, 8 * _SIDE)
    destinations, sources = (op.read(table, "takes an address from").tolist() for table in tables)
    # The vendor's code packs each list into 16-bit block numbers in place, so a list serves only once.
    for table, addresses in zip(tables, (destinations, sources), strict=True):
        numbers = (np.array(addresses, np.uint64) // BLOCK_BYTES).astype(np.uint16)
        op.write(table._replace(size=numbers.nbytes, is_by_product=True), numbers)
    _by_addresses(op, T, destinations, sources, nchwconvParams)


def _by_buffer(
    op: Instruction, repeats: int, name: str, tensors: Sequence[LocalTensor], stride: int, high_half: bool
) -> Iterator[tuple[list[int], Region]]:
    """For each buffer that a list points into: the entries that do, and their blocks."""
    by_home: dict[object, list[int]] = {}
    for entry, tensor in enumerate(tensors):
        if address_of(tensor) % BLOCK_BYTES:
            op.fail("ub-alignment", f"{name}[{entry}] starts at byte {address_of(tensor)}, not on a multiple of 32")
        by_home.setdefault(home_of(tensor), []).append(entry)
    for entries in by_home.values():
        yield entries, _blocks(repeats, name, [tensors[entry] for entry in entries], stride, high_half)


def _blocks(repeats: int, name: str, tensors: Sequence[LocalTensor], stride: int, high_half: bool) -> Region:
    """Repeat after repeat."""
    size = BLOCK_BYTES // 2 if tensors[0].dtype.itemsize == 1 else BLOCK_BYTES
    steps = (np.arange(repeats) + (repeats == 1)) * stride * BLOCK_BYTES + high_half * (BLOCK_BYTES - size)
    starts = np.array([address_of(each) for each in tensors]) - address_of(tensors[0])
    return Region(name, tensors[0], size, (steps[:, None] + starts).reshape(-1))


TransDataTo5HD.in_cpp("T", "T:dstList", length="NCHW_CONV_ADDR_LIST_SIZE")
