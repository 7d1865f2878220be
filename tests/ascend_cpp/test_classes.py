"""The hand-written part of kernel_operator.h: element types, tensors, queues, pools and lists."""

import inspect
import math
import re
from enum import Enum
from pathlib import Path

import attrs
import ml_dtypes
import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac
from lanescope.isa.compiled import build
from lanescope.isa.compiled.ascend import handles
from lanescope.tools import Debugger

SOURCE = Path(__file__).with_name("kernels") / "classes.cpp"
INSTANCES = {
    "GlobalTensor": "<float>",
    "GroupBarrier": "<PipeMode::MTE3_MODE>",
    "LocalMemAllocator": "<>",
    "LocalTensor": "<float>",
    "TBuf": "<>",
    "TBufPool": "<TPosition::VECCALC>",
    "TQue": "<TPosition::VECIN, 1>",
    "TQueBind": "<TPosition::VECIN, TPosition::VECOUT, 1>",
    "TQueSync": "<PIPE_V, PIPE_S>",
    "TensorDesc": "<float>",
}


@pytest.fixture(scope="module")
def program():
    return build(SOURCE)


def told(kernel, count, *args):
    out = np.zeros(count, np.int64)
    assert not Machine("ascend910b").run(kernel, *args, out).findings
    return out.tolist()


def finding_of(kernel, *args, blocks=1):
    [finding] = Machine("ascend910b", strict=False).run(kernel, *args, blocks=blocks).findings
    assert Path(finding.file) == SOURCE
    return finding


def test_every_public_method_of_the_python_classes_exists(tmp_path):
    lines = ['#include "kernel_operator.h"', "using namespace AscendC;"]
    for name, kind in inspect.getmembers(ac, inspect.isclass):
        if kind.__module__.startswith("lanescope.") and not issubclass(kind, Enum) and not attrs.has(kind):
            base = name + INSTANCES.get(name, "")
            methods = [each for each, _ in inspect.getmembers(kind, inspect.isfunction) if each[0].isupper()]
            lines.append(f"struct All{name} : {base} {{ {' '.join(f'using {base}::{each};' for each in methods)} }};")
    (tmp_path / "all.cpp").write_text("\n".join([*lines, 'extern "C" __global__ void kernel() {}']))
    assert len(re.findall("using ", "".join(lines))) > 70
    assert list(build(tmp_path / "all.cpp")) == ["kernel"]


def test_half_and_bfloat16_round_to_nearest_even(program):
    ties = (np.arange(256, 264) + 1.0) / 256
    x = np.concatenate([np.random.default_rng(0).normal(0, 1e3, 50), ties, [0.0, -0.0, np.inf, np.nan, 3.4e38, 1e-40]])
    x = np.append(x.astype(np.float32), 1 + 2**-8 + 2**-40)  # Through float, the last would become a tie.
    halves, brains, back = (np.zeros(x.size, each) for each in (np.float16, ml_dtypes.bfloat16, np.float32))
    Machine("ascend910b").run(program["convert"], x.size, x, halves, brains, back)
    with np.errstate(all="ignore"):
        assert halves.tobytes() == x.astype(np.float16).tobytes()
        assert brains[:-1].tobytes() == x[:-1].astype(np.float32).astype(ml_dtypes.bfloat16).tobytes()
    assert back[-1] == 1 + 2**-7
    np.testing.assert_array_equal(back, brains.astype(np.float32))


def test_the_root_of_an_integer_is_exact(program):
    numbers = [0, 1, 15, 16, (2**31 - 1) ** 2 - 1, (2**31 - 1) ** 2, 2**63 - 1]
    x = np.array(numbers, np.int64)
    Machine("ascend910b").run(program["roots"], x.size, x)
    assert x.tolist() == list(map(math.isqrt, numbers))


def test_the_compilers_builtins(program):
    out = np.zeros((3, 8), np.int64)
    run = Machine("ascend910b").run(program["builtins"], out, blocks=3)
    assert out[:, :4].tolist() == [[block, 3, block, 3] for block in range(3)]
    assert {"SetFlag", "WaitFlag", "PipeBarrier"} <= {event.name for event in run.trace}


def test_what_operators_use_beyond_the_manual(program):
    assert told(program["idioms"], 5, 16) == [(2 * 3 + 3) * 64, 4, 3, 16, 16]
    assert told(program["transpose_by_pointers"], 3) == [16, 1, 50]
    assert finding_of(program["idioms"], 0, np.zeros(5, np.int64)).code == "trap"


def test_changing_a_copy_of_a_tensor_leaves_the_original(program):
    facts = told(program["copies_are_independent"], 11, np.zeros(16, np.float32))
    assert facts == [32, 8, 64, 80, 16, 10, 0, 6, 32, 8, ac.DataFormat.NZ.value]


def test_views(program):
    assert told(program["views"], 7) == [288, 24, 128, 288, 192, -5, ac.TPosition.VECOUT]


def test_an_element_is_a_true_reference(program):
    x = np.array([0, 7, 0], np.int32)
    run = Machine("ascend910b").run(program["elements"], x)
    assert x.tolist() == [7, 7, 17]
    assert {event.name for event in run.trace if event.name[0].isupper()} == {"GetValue", "SetValue"}


def test_an_element_past_the_end_is_blamed_on_its_own_tensor(program):
    finding = finding_of(program["element_past_the_end"])
    assert finding.code == "tensor-overrun" and "`small`" in finding.message and finding.source == "small(8) = 1;"


def test_tensor_traits_and_the_allocator(program):
    assert told(program["traits"], 5) == [16, 64, ac.TPosition.VECIN, 32 + 256, 3]


def test_queues_and_event_ids(program):
    assert told(program["queues"], 8) == [1, 0, 1, 1, 128, 160, 0, 1]


def test_copies_of_a_buffer_keep_their_memory_and_a_pipe_ends_with_its_scope(program):
    assert told(program["copied_buffers"], 4) == [32, 64, 128, 96 + 32]


def test_pools_of_both_kinds(program):
    assert told(program["pools"], 6, 192) == [0, 256 + 128, 3, 256, 256 + 64, 256]
    assert finding_of(program["pools"], 128, np.zeros(6, np.int64)).code == "ub-capacity"


def test_a_queue_at_chosen_addresses(program):
    assert told(program["placed_queue"], 4, 4096) == [4096, 32, 0, 16]
    assert finding_of(program["placed_queue"], 4100, np.zeros(4, np.int64)).code == "ub-alignment"


def test_a_list_of_tensors(program):
    arrays = [np.arange(5, dtype=np.float32), np.arange(10, 16, dtype=np.float32).reshape(2, 3)]
    assert told(program["lists"], 8, arrays, 1) == [2, 2, 1, 3, 2, 6, 11, 2]
    assert "the list has 2 tensors" in finding_of(program["lists"], arrays, 2, np.zeros(8, np.int64)).message
    assert "no list" in finding_of(program["lists"], np.full(8, 3), 0, np.zeros(8, np.int64)).message


def test_a_group_barrier_orders_blocks(program):
    x, slots = np.zeros(48, np.float32), np.zeros(1536, np.uint8)
    assert not Machine("ascend910b").run(program["group"], slots, x, 2, blocks=3).findings
    assert x[0] == 3
    assert "Arrive(2)" in finding_of(program["group"], slots, x, 3, blocks=3).message
    assert finding_of(program["group"], slots[:512], x, 2, blocks=3).code == "out-of-bounds"


def test_a_tensor_may_point_at_an_absent_input_until_it_is_used(program):
    assert not Machine("ascend910b").run(program["absent_input"], None, 0).findings
    assert "DataCopy" in finding_of(program["absent_input"], None, 1).source


@pytest.mark.parametrize(
    ("how", "junk", "words"),
    [
        (0, 0, "no memory"),
        (1, 0, "no memory"),
        (2, 0, "no buffers"),
        (3, 0, "no memory"),
        *((4, junk, "overwritten") for junk in (5, 1 << 34, 2**64 - 1)),
        *((5, junk, "overwritten") for junk in (1, 3, 2**64 - 1)),
    ],
)
def test_an_empty_or_corrupt_object_is_a_finding(program, how, junk, words):
    assert words in finding_of(program["misuse"], how, junk).message


def test_handles_do_not_pile_up_and_an_old_tensor_still_works(program, monkeypatch):
    tables = []
    make = handles.Handles.__init__
    monkeypatch.setattr(handles, "_RECENT", 16)
    monkeypatch.setattr(handles.Handles, "__init__", lambda self, state: make(self, state) or tables.append(self))
    assert told(program["many_tensors"], 3, 200) == [5, 8, ac.TPosition.VECOUT]
    assert len(tables[0]._objects) < 20


@pytest.mark.parametrize("flags", [(), ("-O0",)])
def test_the_debugger_shows_tensors_and_queues_by_their_names(flags):
    x = np.arange(8, dtype=np.float32)
    debugger = Debugger(Machine("ascend910b", record="values").run(build(SOURCE, flags=flags)["named"], x))
    debugger.break_at("EnQue")
    debugger.resume()
    assert debugger.evaluate("tile").tolist() == x.tolist()
    assert debugger.evaluate("this.source[3]") == 3
    assert "inbox#0" in debugger.locals()["tile"] and debugger.state()["queue inbox"] == "allocated, free"
