"""What the page shows of AscendC kernels, against NumPy."""

import numpy as np
from view_kernels import gather, largest, record, strided_repeats, tiled_double


def on_ascend(kernel, *args, blocks=1):
    return record(kernel, *args, chip="ascend910b", blocks=blocks)


def first(run, name):
    return next(event.number for event in run.trace if event.name == name)


def blocks_of(page, role):
    """The label of each block that the operand reaches."""
    return dict(page.each(f'.footprint[data-role="{role}"] .block:not(.gap)', "[+e.dataset.block, e.textContent]"))


def test_footprints_follow_the_strides_and_the_mask(show):
    run = on_ascend(strided_repeats, np.arange(1024, dtype=np.float16), np.zeros(512, np.float16))
    page = show(run, f"at={first(run, 'Add')}")
    turns = [(repeat, block) for repeat in range(3) for block in range(8)]
    assert blocks_of(page, "src0") == {16 * repeat + 2 * block: str(repeat) for repeat, block in turns}
    assert blocks_of(page, "src1") == dict.fromkeys(range(1, 9), "0+")
    assert blocks_of(page, "dst") == {64 + 10 * repeat + block: str(repeat) for repeat, block in turns}
    assert page.each('.footprint[data-role="dst"] .unused', "+e.dataset.block") == [71, 81, 91]

    page.tab.click('.footprint[data-role="dst"] [data-block="80"]')
    shown = page.result("dst", "[+e.dataset.lane, e.textContent, e.classList.contains('masked')]")
    assert 128 + 96 in [lane for lane, _, _ in shown]
    for lane, text, is_masked in shown:
        repeat, column = divmod(lane, 128)
        total = (256 * repeat + column // 16 * 32 + column % 16) + (16 + column)
        assert (int(text), is_masked) == ((total, False) if column < 104 else (0, True))


def test_a_gather_shows_where_each_lane_came_from(show):
    order = np.array([3, 1, 7, 0, 0, 5, 6, 2], np.uint32)
    run = on_ascend(gather, np.arange(10, 18, dtype=np.float32), 4 * order, np.zeros(8, np.float32))
    page = show(run, f"at={first(run, 'Gather')}")
    assert page.lanes("src") == [str(each) for each in range(10, 18)]
    assert page.arrows() == [[str(10 + each)] * 2 for each in order]


def test_each_core_has_its_own_steps_and_timeline(show):
    x = np.random.default_rng(3).integers(-99, 99, 1024).astype(np.float16)
    run = on_ascend(tiled_double, x, np.zeros_like(x), 128, 4, blocks=2)
    page = show(run)
    page.tab.select_option("#core", "1")
    own = [event for event in run.trace if event.core == 1]
    adds = [place for place, event in enumerate(own) if event.name == "Add"]
    for tile, place in reversed(list(enumerate(adds))):
        page.scrub(place)
        assert page.position == own[place].number
        shown = [int(each) for each in page.result("dst")]
        assert shown == (2 * x)[512 + 128 * tile :][: max(len(shown), 8)].tolist()
        assert page.each(".pipe:has(.current)", "e.dataset.pipe") == ["V"]
    busy = page.each('[data-pipe="V"] .work:not(.waiting)', "e.title")
    assert busy == [f"{each.number} Add: cycles {each.start} to {each.end}" for each in own if each.name == "Add"]


def test_a_call_in_several_parts_names_each_and_its_true_destination(show):
    run = on_ascend(largest, np.arange(104, dtype=np.float32))
    page = show(run, f"at={first(run, 'ReduceMax')}")
    assert page.result("dst") == ["103"]
    assert sorted(page.each("#lanes .cells small")) == ["out", "values[0]", "values[64]"]
    assert page.each('.footprint[data-role="src"] .unused', "+e.dataset.block") == [13, 14, 15]
