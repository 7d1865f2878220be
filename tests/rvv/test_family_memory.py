"""Loads and stores. Each array is just long enough for the active lanes, so touching any other is out of bounds."""

import numpy as np
import pytest
from lanescope.emulator import KernelError
from rvv_model import samples
from rvv_model.elements import BIT, ELEMENTS, WIDTHS
from rvv_model.trial import ANYTHING, EVERY_POLICY, NO_POLICY, Pointer, Tuple, Vector, trials

LOADS = {"vl": "unit", "vls": "strided", "vlox": "indexed", "vlux": "indexed"}
STORES = {"vs": "unit", "vss": "strided", "vsox": "indexed", "vsux": "indexed"}
STORE_POLICIES = ("", "_m")
each_width = pytest.mark.parametrize("width", WIDTHS)
each_field_count = pytest.mark.parametrize("fields", range(1, 9))


class Access:
    """The name, operands and byte addresses of one access. `width` is the one in its mnemonic."""

    def __init__(self, trial, prefix, width, fields, aligned=True):
        self.trial, self.fields, addressing = trial, fields, (LOADS | STORES)[prefix]
        indexed = addressing == "indexed"
        self.element = trial.rng.choice([each for each in ELEMENTS.values() if indexed or each.width == width])
        self.alignment = self.element.size if aligned else 1
        index = ELEMENTS[f"u{width}"]
        trial.configure(self.element, index if indexed else BIT, fields=fields)
        self.mnemonic = prefix + f"seg{fields}" * (fields > 1) + f"e{'i' * indexed}{width}"
        self.registers = Tuple(trial.vector(self.element) for _ in range(fields))
        self.value = self.registers if fields > 1 else self.registers[0]
        self.segment = fields * self.element.size
        self.operands, self.offsets = getattr(self, f"_{addressing}")(index)

    def _unit(self, _):
        return [], {i: i * self.segment for i in self.trial.active}

    def _strided(self, _):
        steps = self.trial.rng.choice(
            (0, -1, self.segment // self.alignment, *self.trial.rng.sample(range(-40, 40), 3))
        )
        return [steps * self.alignment], {i: i * steps * self.alignment for i in self.trial.active}

    def _indexed(self, index):
        """Indexes are unsigned, but a 64-bit one can wrap round to below the pointer. Unused ones are wild."""
        rng = self.trial.rng
        reach = min(rng.choice((32, 256, 2**16, 2**17)), index.ones)
        lowest = rng.choice((0, -reach)) if index.width == 64 else 0
        offsets = {i: rng.randint(lowest, reach) // self.alignment * self.alignment for i in self.trial.active}
        lanes = [offsets[i] if i in offsets else samples.edgy(rng, index) for i in range(self.trial.vlmax)]
        return [Vector(index, self.trial.ratio, lanes)], offsets

    def allocate(self, missing=0):
        """Random memory for the active lanes, less some elements at the end."""
        size, offsets = self.element.size, self.offsets.values()
        before = -(min([0, *offsets]) // size)
        after = max(0, *(-(-(offset + self.segment) // size) for offset in offsets), 0)
        self.start, self.before = before * size, self.trial.rng.randbytes((before + after - missing) * size)
        self.pointer = Pointer(np.frombuffer(self.before, self.element.dtype).copy(), before)
        return self.pointer

    def address(self, lane, field):
        return self.start + self.offsets[lane] + field * self.element.size

    def loaded(self, length):
        """What a load gives. One that stops short may leave anything in the lanes it had still to do."""
        wanted = []
        for field, vd in enumerate(self.registers):
            written = dict.fromkeys(range(length, self.trial.vl), ANYTHING)
            for lane in filter(length.__gt__, self.offsets):
                address = self.address(lane, field)
                bits = int.from_bytes(self.before[address : address + self.element.size], "little")
                written[lane] = self.element.value(bits)
            wanted += self.trial.expected(vd, written)
        return wanted

    def candidates(self):
        """For each byte that a store writes, the values written to it, in lane order."""
        written = {}
        for lane in self.offsets:
            for field, vs3 in enumerate(self.registers):
                data = self.element.bits(vs3.lanes[lane]).to_bytes(self.element.size, "little")
                for address, byte in enumerate(data, self.address(lane, field)):
                    written.setdefault(address, []).append(byte)
        return written

    def load(self):
        return self.trial.call(f"{self.mnemonic}_v_{self.value}", self.pointer, *self.operands, vd=self.value)

    def store(self):
        return self.trial.call(f"{self.mnemonic}_v_{self.value}", self.pointer, *self.operands, self.value)


def accesses(prefix, width, fields, policies):
    for trial in trials(f"{prefix} {width} {fields}", policies, count=24 if fields == 1 else len(policies)):
        yield Access(trial, prefix, width, fields, aligned=trial.rng.random() < 0.9)


@each_field_count
@each_width
@pytest.mark.parametrize("prefix", LOADS)
def test_load(prefix, width, fields):
    for access in accesses(prefix, width, fields, EVERY_POLICY):
        access.allocate()
        access.load().check(access.element, access.loaded(access.trial.vl))


@each_field_count
@each_width
@pytest.mark.parametrize("prefix", STORES)
def test_store(prefix, width, fields):
    for access in accesses(prefix, width, fields, STORE_POLICIES):
        array = access.allocate().array
        outcome, got, wanted = access.store(), array.tobytes(), bytearray(access.before)
        for address, values in access.candidates().items():
            # Only the ordered stores say which of two lanes that collide comes last.
            wanted[address] = got[address] if prefix != "vsox" and got[address] in values else values[-1]
        outcome.require(got == wanted, "memory differs")


@pytest.mark.parametrize("prefix", LOADS | STORES)
def test_an_active_lane_past_the_end_is_out_of_bounds(prefix):
    for trial in trials(f"bounds {prefix}", STORE_POLICIES):
        access = Access(trial, prefix, trial.rng.choice(WIDTHS), trial.rng.choice((1, 1, 2, 5)))
        if max(access.offsets.values(), default=-1) >= 0:
            access.allocate(missing=1)
            with pytest.raises(KernelError) as stopped:
                access.load() if prefix in LOADS else access.store()
            assert stopped.value.run.findings[-1].code == "out-of-bounds"


@each_field_count
@each_width
def test_fault_only_first_load_stops_at_the_end_of_the_array(width, fields):
    for access in accesses("vl", width, fields, EVERY_POLICY):
        trial, new_vl = access.trial, np.array([12345], np.uint64)
        elements = fields * (max(trial.active, default=0) + 1)
        missing = trial.rng.choice((0, trial.rng.randint(0, elements - fields)))  # The first segment is always there.
        pointer = access.allocate(missing)
        faulting = (i for i in trial.active if (i + 1) * fields > pointer.array.size)
        length = min(faulting, default=trial.vl)
        outcome = trial.call(f"{access.mnemonic}ff_v_{access.value}", pointer, Pointer(new_vl), vd=access.value)
        outcome.require(new_vl[0] == length, f"new_vl is {new_vl[0]}, not {length}")
        outcome.check(access.element, access.loaded(length))


@pytest.mark.parametrize("fields", [1, 3])
def test_fault_only_first_load_faults_on_the_first_element(fields):
    for access in accesses("vl", 32, fields, NO_POLICY * 4):
        if access.trial.vl:
            short, new_vl = Pointer(np.zeros(fields - 1, access.element.dtype)), Pointer(np.zeros(1, np.uint64))
            with pytest.raises(KernelError) as stopped:
                access.trial.call(f"{access.mnemonic}ff_v_{access.value}", short, new_vl)
            assert stopped.value.run.findings[-1].code == "out-of-bounds"


def test_mask_load():
    for trial in trials("vlm", NO_POLICY, count=40):
        trial.configure(BIT)
        data = trial.rng.randbytes((trial.vl + 7) // 8)
        written = {i: data[i // 8] >> i % 8 if i < trial.vl else ANYTHING for i in range(8 * len(data))}
        outcome = trial.call(f"vlm_v_{trial.mask}", Pointer(np.frombuffer(data, np.uint8)))
        outcome.check(BIT, trial.expected(trial.mask, written))


def test_mask_store_writes_whole_bytes():
    for trial in trials("vsm", NO_POLICY, count=40):
        trial.configure(BIT)
        size = (trial.vl + 7) // 8
        memory = np.full(size + 1, 0xA5, np.uint8)
        trial.call(f"vsm_v_{trial.mask}", Pointer(memory), trial.mask)
        stored = trial.mask.lanes[: 8 * size]
        assert np.unpackbits(memory, bitorder="little")[: len(stored)].tolist() == stored
        assert memory[size] == 0xA5
