import numpy as np
import pytest
from ascend_accounts import accounted
from ascend_harness import global_tensor, local, queued_add
from lanescope.emulator import Machine
from lanescope.emulator.timing.accounts import CAUSES
from lanescope.isa import ascendc as ac

TILE = 32768
CLOCK = 1850e6


def load(x, tiles, hint=None):
    """`tiles` gives the numbers of the tiles that a block reads."""
    x, buffer = global_tensor(x), local(np.uint8, 0, TILE)
    if hint:
        x.SetL2CacheHint(ac.CacheMode.CACHE_MODE_DISABLE, rwMode=hint)
    for number in tiles(ac.GetBlockIdx()):
        ac.DataCopy(buffer, x[number * TILE], TILE)
        ac.PipeBarrier(ac.PIPE_MTE2)


def loading(tiles, count, blocks=1, hint=None, chip="ascend910b"):
    return Machine(chip).run(load, np.zeros(count * TILE, np.uint8), tiles, hint, blocks=blocks)


def times_of(run):
    return [event.end - event.start for event in run.trace if event.name.startswith("DataCopy")]


def lost_to(run, cause):
    return sum(dict(event.account.stalls).get(cause, 0) for event in accounted(run))


@pytest.fixture
def small_l2(tmp_path):
    (tmp_path / "chip.toml").write_text(f'version = 1\nextends = "ascend910b"\ntiming.memory.l2_bytes = {192 * TILE}')
    return tmp_path / "chip.toml"


def test_a_first_read_takes_the_measured_time_and_a_second_hits_the_cache():
    first, second = times_of(loading(lambda _: [0, 0], 4))
    assert first == pytest.approx(731, rel=0.03) and second < 0.9 * first


@pytest.mark.parametrize(("hint", "hits"), [(ac.CacheRwMode.RW, False), (ac.CacheRwMode.WRITE, True)])
def test_the_hint_sends_loads_past_the_cache(hint, hits):
    first, second = times_of(loading(lambda _: [0, 0], 4, hint=hint))
    assert (second < first) == hits


def test_many_cores_are_held_to_the_chips_bandwidth():
    run = loading(lambda block: range(4 * block, 4 * block + 4), 192, blocks=48)
    assert 1.2e12 < 192 * TILE / (run.cycles / CLOCK) < 1.8e12
    assert lost_to(run, "bandwidth") > 0 == lost_to(loading(lambda _: range(4), 4), "bandwidth")


def test_a_second_pass_is_quick_only_if_the_first_fits_in_the_cache(small_l2):
    def passes(each):
        run = loading(lambda block: [*range(each * block, each * block + each)] * 2, 48 * each, 48, chip=small_l2)
        times = times_of(run)[: 2 * each]
        return sum(times[each:]) / sum(times[:each])

    assert passes(3) < 0.5 and passes(6) > 0.95


def test_what_all_cores_read_comes_from_memory_once():
    shared = loading(lambda block: [(block + step) % 48 for step in range(8)], 48, blocks=48)
    assert shared.cycles < 0.6 * loading(lambda block: range(8 * block, 8 * block + 8), 384, blocks=48).cycles


def test_cores_that_read_one_address_at_once_take_turns():
    def run(stagger):
        return loading(lambda block: [(stagger * block + step) % 48 for step in range(3)], 48, 48, ac.CacheRwMode.RW)

    together, staggered = run(0), run(1)
    assert together.cycles > 1.2 * staggered.cycles
    assert lost_to(together, "same-address") > 0 == lost_to(staggered, "same-address")


def test_the_estimate_does_not_depend_on_which_block_has_which_work():
    def tiles(block):
        return [*range(block * 4, block * 4 + 1 + block % 4), 0, block * 4]

    assert loading(tiles, 64, blocks=16).cycles == loading(lambda block: tiles(15 - block), 64, blocks=16).cycles


def test_stores_cost_bandwidth_only_once_they_leave_the_cache(small_l2):
    def cycles(chip):
        x, y, z = (np.zeros(192 * TILE // 2, np.float16) for _ in range(3))
        return Machine(chip, record="none").run(queued_add, x, y, z, x.size, 8192, 2, blocks=48).cycles

    assert cycles(small_l2) > 1.2 * cycles("ascend910b")


@pytest.mark.parametrize(
    ("rows", "size", "pitch", "cause"), [(32, 1024, 2080, "misaligned"), (1024, 32, 64, "short-rows")]
)
def test_awkward_rows_are_slower_and_say_why(rows, size, pitch, cause):
    def run(rows, size, pitch):
        def kernel(x):
            shape = ac.DataCopyParams(rows, size // 32, (pitch - size) // 32, 0)
            ac.DataCopy(local(np.uint8, 0, TILE), global_tensor(x), shape)

        return Machine("ascend910b").run(kernel, np.zeros(4 * TILE, np.uint8))

    awkward, plain = run(rows, size, pitch), run(32, 1024, 2048)
    assert awkward.cycles > 1.25 * plain.cycles
    assert lost_to(awkward, cause) > 0 == lost_to(plain, cause)


def test_a_scalar_read_of_global_memory_misses_once_a_line():
    def kernel(x):
        for index in (0, 15, 16):
            global_tensor(x).GetValue(index)

    run = Machine("ascend910b").run(kernel, np.zeros(32, np.float32))
    assert ["cache-miss" in dict(event.account.stalls) for event in accounted(run)] == [True, False, True]


def test_accounts_add_up_and_each_wait_points_at_its_signal():
    x, y, z = (np.zeros(8 * 4096, np.float16) for _ in range(3))
    run = Machine("ascend910b").run(queued_add, x, y, z, x.size, 4096, 2)
    events = accounted(run)
    assert max(event.end for event in events) == run.cycles
    assert sum(event.account.moved for event in events) == 3 * x.nbytes
    for pipe in ("S", "V", "MTE2", "MTE3"):
        assert sum(event.account.busy for event in events if event.pipe == pipe) <= run.cycles
    assert all(cause in CAUSES and cycles > 0 for event in events for cause, cycles in event.account.stalls)
    for number, wait in enumerate(events):
        if wait.name == "DeQue":
            signal = events[number - wait.account.signal]
            assert signal.name == "EnQue" and signal.operands == wait.operands and signal.end <= wait.end
