"""Accesses from long ago are remembered in little memory, and judged as recent ones are."""

import gc
import linecache
import tracemalloc

import numpy as np
import pytest
from ascend_harness import global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

TILE, TILES, EARLY = 64, 400, 3


def findings(kernel, *args, blocks=2):
    machine = Machine("ascend910b", strict=False, ignore="unwritten-data", record="none")
    return machine.run(kernel, *args, blocks=blocks).findings


def arrays(tiles=TILES):
    return np.ones((2, tiles * TILE), np.int32)


def stream(x, out, tiles):
    tile = local(np.int32, 0, TILE)
    for number in tiles:
        ac.DataCopy(tile, x[number * TILE], TILE)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.DataCopy(out[number * TILE], tile, TILE)
        ac.PipeBarrier(ac.PIPE_ALL)


def come_back(x, out, verb, wait):
    x, out, tile = global_tensor(x), global_tensor(out), local(np.int32, 0, TILE)
    if ac.GetBlockIdx() == 0:
        stream(x, out, range(TILES))
    else:
        for _ in range(4 * TILES):  # Keeps this block's access late.
            ac.PipeBarrier(ac.PIPE_ALL)
    wait()
    if ac.GetBlockIdx() == 1 and verb == "reads":
        ac.DataCopy(tile, out[EARLY * TILE + 8], 8)
    elif ac.GetBlockIdx() == 1:
        ac.DataCopy(x[EARLY * TILE + 8], tile, 8)


@pytest.mark.parametrize(
    ("verb", "late", "early"),
    [
        ("reads", "ac.DataCopy(tile, out[EARLY * TILE + 8], 8)", "ac.DataCopy(out[number * TILE], tile, TILE)"),
        ("writes", "ac.DataCopy(x[EARLY * TILE + 8], tile, 8)", "ac.DataCopy(tile, x[number * TILE], TILE)"),
    ],
)
def test_a_race_with_an_access_from_long_ago_names_both_lines(verb, late, early):
    (finding,) = findings(come_back, *arrays(), verb, lambda: None)
    assert finding.code == "core-overlap"
    assert [linecache.getline(each.file, each.line).strip() for each in (finding, finding.related[0])] == [late, early]
    assert "elements 200 to 207" in finding.message


@pytest.mark.parametrize("verb", ["reads", "writes"])
def test_sync_all_orders_an_access_from_long_ago(verb):
    assert not findings(come_back, *arrays(), verb, ac.SyncAll)


@pytest.mark.parametrize(("wanted", "codes"), [(EARLY - 1, set()), (EARLY + 1, {"core-overlap"})])
def test_a_poll_of_an_old_write_vouches_for_the_writes_before_it_only(wanted, codes):
    def kernel(x, out):
        x, out, tile = global_tensor(x), global_tensor(out), local(np.int32, 0, TILE)
        if ac.GetBlockIdx() == 0:
            stream(x, out, range(TILES))
            return
        for _ in range(4 * TILES):
            ac.PipeBarrier(ac.PIPE_ALL)
        while not ac.ReadGmByPassDCache(out[EARLY * TILE].GetPhyAddr()):
            pass
        ac.DataCopy(tile, out[wanted * TILE], TILE)

    x, out = arrays()
    assert {each.code for each in findings(kernel, x, 0 * out)} == codes


@pytest.mark.parametrize("flushes", [False, True])
def test_a_cached_line_is_checked_against_a_write_from_long_ago(flushes):
    def kernel(x, out):
        x, out = global_tensor(x), global_tensor(out)
        if ac.GetBlockIdx() == 0:
            stream(x, out, range(0, 2 * TILES, 2))
        else:
            out.GetValue(3 * TILE)  # The other block's tile ends within this line.
        ac.SyncAll()
        if ac.GetBlockIdx() == 1:
            if flushes:
                ac.DataCacheCleanAndInvalid(ac.CacheLine.ENTIRE_DATA_CACHE, out)
            out.GetValue(3 * TILE - 1)

    x, out = arrays(2 * TILES + 1)
    found = findings(lambda x, out: kernel(x, out + 8), x, out)
    assert [each.code for each in found] == ([] if flushes else ["scalar-cache"])


@pytest.mark.parametrize("blocks", [1, 2])
def test_a_new_tile_takes_little_memory(blocks):
    def kernel(x, out):
        x, out = global_tensor(x), global_tensor(out)
        for first in range(0, 3 * TILES, TILES):
            stream(x, out, range(first + ac.GetBlockIdx(), first + TILES, blocks))
            ac.SyncAll()
            if ac.GetBlockIdx() == 0:
                gc.collect()
                held.append(sum(each.size for each in tracemalloc.take_snapshot().filter_traces(checks).traces))
            ac.SyncAll()

    held = []
    checks = [tracemalloc.Filter(True, each) for each in ("*ordering*", "*global_writes.py", "*rows.py")]
    tracemalloc.start()
    try:
        assert not findings(kernel, *arrays(3 * TILES), blocks=blocks)
    finally:
        tracemalloc.stop()
    assert held[2] - held[0] < 200 * 2 * TILES
