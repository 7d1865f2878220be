"""Where the journal says that each lane of an RVV result came from."""

from random import Random

import numpy as np
import pytest
from lanescope.emulator import Machine, pointer
from lanescope.emulator.journal import Replay
from lanescope.isa import rvv
from lanescope.isa.rvv.prototypes import FAMILIES
from lanescope.isa.rvv.types import PointerType, VectorType
from random_rvv import load_name, pointer_for, prototypes_in, scalar_for
from rvv_model.samples import EFFORT

VLEN = 128


def last_effects(kernel, *args):
    replay = Replay(Machine("rvv", vlen=VLEN, record="values", strict=False).run(kernel, *args))
    assert replay.stop.kind == "finished"
    return replay.effects(-1)


def words(*values):
    return rvv.vle32_v_u32m1(pointer(np.array(values or range(4), np.uint32)), 4)


def bits(text):
    return rvv.vlm_v_b32(pointer(np.array([int(text[::-1], 2)], np.uint8)), 4)


def described(source):
    where = source.lane if source.area is None else f"@{source.area.starts}"
    return f"{'=' * source.kept}{'?' * source.steers}{source.role}[{where}]"


def pair():
    return rvv.vcreate_v_u32m1x2(words(), words())


# Lanes are parted by |. A kept lane has =, one that steers has ?, and @ is a byte of memory.
CASES = [
    (lambda _: rvv.vadd_tumu(bits("1010"), words(), words(), 1, 3), "?vm[0] vs2[0]|=vd[1] ?vm[1]|?vm[2] vs2[2]|=vd[3]"),
    (lambda _: rvv.vadd(bits("0100"), words(), 1, 2), "?vm[0]|?vm[1] vs2[1]||"),
    (lambda _: rvv.vmacc_tu(words(), 3, words(), 1), "vd[0] vs2[0]|=vd[1]|=vd[2]|=vd[3]"),
    (lambda _: rvv.vslideup(words(), words(), 2, 3), "vd[0]|vd[1]|vs2[0]|"),
    (lambda _: rvv.vslideup(bits("0001"), words(), words(), 2, 4), "vd[0]|vd[1]|?vm[2]|?vm[3] vs2[1]"),
    (lambda _: rvv.vslidedown(words(), 2, 3), "vs2[2]|vs2[3]||"),
    (lambda _: rvv.vslide1up(words(), 7, 4), "|vs2[0]|vs2[1]|vs2[2]"),
    (lambda _: rvv.vslide1down(words(), 7, 3), "vs2[1]|vs2[2]||"),
    (lambda _: rvv.vrgather(words(), words(3, 9, 0, 0), 3), "vs2[3] ?vs1[0]|?vs1[1]|vs2[0] ?vs1[2]|"),
    (lambda _: rvv.vrgather(words(), 2, 2), "vs2[2]|vs2[2]||"),
    (lambda _: rvv.vcompress_tu(words(), words(), bits("0101"), 4), "vs2[1] ?vs1[1]|vs2[3] ?vs1[3]|=vd[2]|=vd[3]"),
    (lambda _: rvv.vmerge(words(), words(), bits("0100"), 2), "vs2[0] ?v0[0]|vs1[1] ?v0[1]||"),
    (lambda _: rvv.vredsum(bits("1011"), words(), words(), 3), "?vm[0] ?vm[1] ?vm[2] vs2[0] vs2[2] vs1[0]|||"),
    (lambda _: rvv.viota_m_u32m1(bits("1111"), 3), "|vs2[0]|vs2[0] vs2[1]|"),
    (lambda _: rvv.vmsbf(bits("0010"), 2), "vs2[0]|vs2[0] vs2[1]||"),
    (lambda _: rvv.vfirst(bits("0110"), 4), "vs2[0] vs2[1]"),
    (lambda _: rvv.vcpop(bits("0110"), 3), "vs2[0] vs2[1] vs2[2]"),
    (lambda _: rvv.vreinterpret_v_u32m1_u64m1(words()), "src[0] src[1]|src[2] src[3]"),
    (lambda _: rvv.vget_v_u32m1x2_u32m1(pair(), 1), "src[4]|src[5]|src[6]|src[7]"),
    (lambda x: rvv.vlse32_v_u32m1(x + 4, -8, 3), "memory[@16]|memory[@8]|memory[@0]|"),
    (lambda x: rvv.vluxei32(x, words(12, 4, 4, 0), 2), "?rs2[0] memory[@12]|?rs2[1] memory[@4]||"),
    (
        lambda x: rvv.vlseg2e32_v_u32m1x2_m(bits("0100"), x, 2),
        "?vm[0]|?vm[1] memory[@8]|||?vm[0]|?vm[1] memory[@12]||",
    ),
]


@pytest.mark.parametrize(("kernel", "expected"), CASES, ids=range(len(CASES)))
def test_sources_are_those_of_the_specification(kernel, expected):
    effects = last_effects(kernel, np.zeros(16, np.uint32))
    each_lane = [effects.sources(lane) for lane in range(effects.event.lanes.size)]
    assert "|".join(" ".join(map(described, sources)) for sources in each_lane) == expected
    active = np.flatnonzero(effects.event.lane_states == "a").tolist()
    for read in effects.reads:
        if (links := effects.links(read, 99)) is not None:
            one_by_one = [(lane, each.lane) for lane in active for each in each_lane[lane] if each.role == read.role]
            assert list(zip(*links, strict=True)) == one_by_one


def test_a_stored_byte_leads_to_the_last_lane_that_wrote_it():
    def kernel(x):
        rvv.vsoxseg2ei32(bits("1101"), x, words(8, 0, 0, 8), pair(), 4)

    effects = last_effects(kernel, np.zeros(6, np.uint32))
    assert [effects.lane_at(0, offset) for offset in range(1, 20, 4)] == [1, 5, 3, 7, None]
    assert list(map(described, effects.sources(7))) == ["?vm[3]", "?vs2[3]", "vs3[7]"]


@pytest.mark.parametrize(("overwritten", "expected"), [(False, ["rs1[@4]"]), (True, [])])
def test_a_float_that_the_kernel_loaded_is_a_source_while_memory_still_holds_it(overwritten, expected):
    def kernel(x):
        factor = x[1]
        x[1 if overwritten else 0] = 5
        rvv.vfmv_v_f_f32m1(factor, 4)

    assert list(map(described, last_effects(kernel, np.ones(2, np.float32)).sources(3))) == expected


def test_a_float_that_an_instruction_gave_is_a_source():
    effects = last_effects(lambda: rvv.vfmv_v_f_f32m1(rvv.vfmv_f(rvv.vfmv_s_f_f32m1(2, 1)), 4))
    assert [(source.role, source.value) for source in effects.sources(3)] == [("rs1", 1)]


def random_lanes(data, prototype, name, of):
    if of.is_mask:
        return data.random(of.shape(VLEN)) < 0.5
    takes_indices = (prototype.instruction.cost or "").startswith(("indexed", "gather"))
    if takes_indices and name in ("rs2", "vs2", "vs1") and of.kind == "u":
        return (data.integers(0, 16, of.shape(VLEN)) * (8 if "rs1" in prototype.form.operands else 1)).astype(
            f"u{of.sew // 8}"
        )
    return data.integers(0, 256, (*of.shape(VLEN), of.sew // 8), np.uint8).view(of.element.dtype)[..., 0]


def run_on(prototype, arguments, memory):
    def made(c_type, argument, memory):
        if isinstance(c_type, PointerType):
            return (memory + 1024).cast(c_type.target.dtype) if c_type.c_name != "size_t *" else np.zeros(1, np.uint64)
        if not isinstance(c_type, VectorType):
            return argument
        stored = np.packbits(argument, bitorder="little") if c_type.is_mask else np.ascontiguousarray(argument.T)
        return getattr(rvv, load_name(c_type))(pointer_for(c_type, pointer(stored)), argument.shape[-1])

    def kernel(memory):
        getattr(rvv, prototype.name)(*[made(c_type, arguments[name], memory) for name, c_type in prototype.parameters])

    return last_effects(kernel, memory)


@pytest.mark.parametrize("family", [name for name in FAMILIES if not name.startswith("vsetvl")])
def test_a_lane_depends_on_nothing_but_its_sources(family):
    rng, data = Random(family), np.random.default_rng(list(family.encode()))
    for prototype in rng.choices(prototypes_in(family), k=3 * EFFORT):
        vectors = {name: of for name, of in prototype.parameters if isinstance(of, VectorType)}
        first, second = ({name: random_lanes(data, prototype, name, of) for name, of in vectors.items()} for _ in "ab")
        scalars = {
            name: None
            if isinstance(c_type, PointerType)
            else scalar_for(rng, prototype, name, c_type, VLEN // prototype.base.ratio)
            for name, c_type in prototype.parameters
            if name not in vectors
        }
        memory, other_memory = data.integers(0, 256, (2, 4096), np.uint8)
        effects = run_on(prototype, scalars | first, memory.copy())
        defined = np.flatnonzero(effects.event.lane_notes != "u")
        if prototype.result is None:
            defined = np.flatnonzero(effects.event.lane_states == "a")
        for lane in rng.sample(defined.tolist(), min(defined.size, 1)):
            for source in effects.sources(lane):
                if source.area is not None:
                    other_memory[source.area.offsets()] = memory[source.area.offsets()]
                else:
                    second[source.role].flat[source.lane] = first[source.role].flat[source.lane]
            if family == "vcompress":  # Only the bit that chose a lane is named, not those that gave it its place.
                second["vs1"] = first["vs1"]
            again = run_on(prototype, scalars | second, other_memory)
            assert again.event.lanes.ravel()[lane].tobytes() == effects.event.lanes.ravel()[lane].tobytes(), (
                prototype.name
            )
