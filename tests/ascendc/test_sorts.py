"""Sorts and merges against Python's stable sort and a merge that takes one record at a time."""

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.isa import ascendc as ac

FLOATS = (np.float16, np.float32)


def record_type(dtype, chip="ascend910b"):
    size = np.dtype(dtype).itemsize
    offsets, itemsize = ([0, 4], 8) if chip == "ascend910b" else ([4 * size, 0], 8 * size)
    return np.dtype({"names": ["score", "tag"], "formats": [dtype, "u4"], "offsets": offsets, "itemsize": itemsize})


def packed(records, dtype, chip):
    data = np.zeros((len(records) + 1) * record_type(dtype, chip).itemsize, np.uint8)
    for name, column in zip(("score", "tag"), zip(*records, (0, 0), strict=True), strict=True):
        data.view(record_type(dtype, chip))[name] = column
    return data.view(dtype)


def by_score(records):
    return sorted(records, key=lambda record: -record[0])


def merged(lists, suspends):
    taken, out = [0] * 4, []
    while True:
        left = [number for number, each in enumerate(lists) if taken[number] < len(each)]
        if not left or (suspends and len(left) < len(lists)):
            return out, tuple(taken)
        best = max(left, key=lambda number: lists[number][taken[number]][0])
        out.append(lists[best][taken[best]])
        taken[best] += 1


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("repeats", [0, 1, 5])
def test_sort32(dtype, repeats):
    rng = np.random.default_rng(repeats)
    scores = rng.choice([-np.inf, np.inf, *range(-5, 5)], 160).astype(dtype)
    tags, dst = rng.integers(1 << 32, size=160).astype(np.uint32), np.zeros(1280, np.uint8).view(dtype)
    in_buffer(lambda *tensors: ac.Sort32(*tensors, repeats), dst, scores, tags, record="values")
    records = list(zip(scores.tolist(), tags.tolist(), strict=True))
    want = [each for repeat in range(repeats) for each in by_score(records[32 * repeat :][:32])]
    assert dst.view(record_type(dtype)).tolist() == want + [(0, 0)] * (160 - len(want))


@pytest.mark.parametrize("seed", range(80))
def test_merges(seed):
    rng, dtype, chip = np.random.default_rng(seed), FLOATS[seed % 2], ("ascend910b", "ascend310p")[seed % 3 == 0]
    regular = seed % 5 == 0
    lengths = [int(rng.integers(1, 20))] * 4 if regular else rng.integers(20, size=rng.integers(2, 5)).tolist()
    repeats, suspends, tags = int(rng.integers(4)) if regular else 1, not regular and seed % 4 > 1, iter(range(1, 999))
    rounds = [[by_score([(rng.integers(-9, 9), next(tags)) for _ in range(n)]) for n in lengths] for _ in range(3)]
    src = packed([record for lists in rounds for each in lists for record in each], dtype, chip)
    dst, width = np.zeros_like(src), record_type(dtype, chip).itemsize // src.itemsize

    def body(dst, src):
        lists = ac.MrgSortSrcList(*(src[sum(lengths[:number]) * width] for number in range(len(lengths))))
        info = ac.MrgSort4Info([*lengths, 7, 7][:4], suspends, 2 ** len(lengths) - 1, repeats)
        (ac.MrgSort if chip == "ascend910b" else ac.MrgSort4)(dst, lists, info)
        return ac.GetMrgSortResult() if suspends else None

    run = in_buffer(body, dst, src, chip=chip, record="values")
    want = [record for lists in rounds[:repeats] for record in merged(lists, suspends)[0]]
    got = dst.view(record_type(dtype, chip)).tolist()
    assert got == want + [(0, 0)] * (len(got) - len(want))
    assert run.result == (merged(rounds[0], True)[1] if suspends else None)


def test_the_form_with_counts_returns_how_many_it_took():
    def body(dst, src):
        return ac.MrgSort(dst, ac.MrgSortSrcList(src, src[4]), [2, 3, 0, 0], 3, 1, isExhaustedSuspension=True)

    src = packed([(9, 1), (5, 2), (7, 3), (4, 4), (3, 5)], np.float32, "ascend910b")
    assert in_buffer(body, np.zeros(16, np.float32), src).result == (2, 1, 0, 0)


@pytest.mark.parametrize("dtype", FLOATS)
def test_proposals_carry_their_labels(dtype):
    scores, labels = np.random.default_rng(0).integers(9, size=48).astype(dtype), np.arange(48).astype(dtype)
    want = [label for at in (0, 16, 32) for _, label in by_score(list(zip(scores, labels, strict=True))[at : at + 16])]

    def body(scores, labels, work):
        ac.ProposalConcat(work, scores, 3, 4)
        ac.ProposalConcat(work, labels, 3, 5)
        ac.RpSort16(work, work, 3)
        ac.ProposalExtract(labels, work, 3, 5)

    in_buffer(body, scores, labels, np.zeros(384, dtype), chip="ascend310p", record="values")
    assert labels.tolist() == want


def merge(dst_address=4096, lengths=(4, 4, 0, 0), valid=3):
    src = local(np.float32)
    ac.CreateVecIndex(src, 0, 64)
    ac.MrgSort(local(np.float32, dst_address), ac.MrgSortSrcList(src, src[8]), ac.MrgSort4Info(lengths, False, valid))


@pytest.mark.parametrize(
    ("code", "words", "kernel"),
    [
        ("sort-misuse", "src1 is not in descending", merge),
        ("sort-misuse", "Suspension", ac.GetMrgSortResult),
        ("bad-argument", "validBit", lambda: merge(valid=5)),
        ("bad-argument", "4095", lambda: merge(lengths=[4096, 1, 0, 0])),
        ("bad-argument", "src3", lambda: merge(lengths=[1, 1, 1, 0], valid=7)),
        ("operand-overlap", "share", lambda: merge(0, [1, 1, 0, 0])),
        ("unsupported", "does not have", lambda: ac.RpSort16(local(np.float32), local(np.float32), 1)),
    ],
)
def test_misuse(code, words, kernel):
    finding = error_of(lambda: kernel())
    assert finding.code == code and words in finding.message
