"""Every vector instruction word, on random registers under a random vtype, against QEMU."""

import os
import re
import shutil

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.emulator.journal import Area, Replay
from lanescope.isa.compiled.vector import disassemble
from lanescope.isa.rvv.encodings import all_encodings
from vector_trials import (
    REGISTERS_AT,
    header_of,
    program_text,
    random_configuration,
    random_csr_access,
    random_trial,
    random_word,
    run_in_qemu,
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("qemu-riscv64"), reason="qemu-riscv64 is not installed"),
]

EFFORT = int(os.environ.get("LANESCOPE_EFFORT", "1"))
VLENS = (128, 256, 512)
VILL = 1 << 63
# QEMU 7.2 has no bfloat16, and crashes on the conversions that round towards zero.
ENCODINGS = [each for each in all_encodings() if not re.search("bf16|rtz", each.name)]
# The specification reserves these, and QEMU 7.2 runs them.
QEMU_IS_LAXER = "two element widths"
# A destination that overlaps a source of another width is agnostic whatever vtype says. QEMU 7.2 never fills it.
MAY_MIX_WIDTHS = "v(f?[wn]|[sz]ext|m(s|f|adc)|l[uo]x|f?red)"


def trials_of(encodings, vlen, rng):
    words = [(random_word(each, rng), each) for each in encodings]
    return [random_trial(number, word, each, vlen, rng) for number, (word, each) in enumerate(words)]


def run(program, trial, vlen, **options):
    """The trial's bytes afterwards, the run, and the error that ended it."""
    data = trial.data.copy()
    done = Machine("rvv", vlen=vlen, strict=False, **options).run(program["trial"], data)
    ended = [each for each in done.findings if not re.match("agnostic|colliding", each.code)]
    return data, done, ended[-1] if ended else None


def described(trial):
    header = header_of(trial.data)
    return f"{disassemble(trial.word)} with " + ", ".join(f"{name} {header[name]:#x}" for name in header.dtype.names)


def compare(compile_c, trials, vlen, folder):
    """Gives how many trials were legal."""
    program, legal = compile_c(program_text(each.word for each in trials), name="trials.S"), 0
    for trial, want in zip(trials, run_in_qemu(program, trials, vlen, folder).copy(), strict=True):
        got, _, error = run(program, trial, vlen, agnostic="undisturbed", record="none")
        if header_of(want)["trapped"]:
            assert error is not None and error.code == "illegal-instruction", described(trial)
        elif error is not None:
            assert re.search(QEMU_IS_LAXER, error.message), f"{described(trial)}: {error.message}"
        elif header_of(got)["vtype"] == VILL != header_of(want)["vtype"]:
            # QEMU lets this form change VLMAX, which is reserved too.
            assert re.match("vsetvli? zero, zero", disassemble(trial.word)), described(trial)
        else:
            if trial.word & 0x7F != 0x73:
                header_of(want)["vstart"] = 0  # QEMU forgets to clear it where it is past vl.
            header_of(want)["vcsr"] &= 7  # And keeps bits that vxrm does not have.
            assert got.tobytes() == want.tobytes(), f"{described(trial)}: bytes {np.flatnonzero(got != want)} differ"
            legal += 1
    return legal


@pytest.mark.parametrize("seed", range(EFFORT))
@pytest.mark.parametrize("vlen", VLENS)
def test_a_word_is_legal_as_in_qemu_and_leaves_the_same_bits(compile_c, tmp_path, vlen, seed):
    rng = np.random.default_rng([vlen, seed])
    trials = trials_of(ENCODINGS[(VLENS.index(vlen) + seed) % 3 :: 3], vlen, rng)
    assert len(trials) // 3 < compare(compile_c, trials, vlen, tmp_path) < len(trials)


@pytest.mark.parametrize("seed", range(EFFORT))
@pytest.mark.parametrize("make", [random_configuration, random_csr_access])
def test_vl_vtype_and_the_csrs_are_set_as_in_qemu(compile_c, tmp_path, make, seed):
    rng = np.random.default_rng(seed)
    trials = [random_trial(number, make(rng), None, 256, rng) for number in range(60)]
    assert compare(compile_c, trials, 256, tmp_path) > 20


@pytest.mark.parametrize("seed", range(EFFORT))
def test_the_undefined_bytes_are_those_that_qemu_may_fill_with_ones(compile_c, tmp_path, seed):
    rng, vlen = np.random.default_rng(seed), 128
    trials = trials_of([ENCODINGS[index] for index in rng.permutation(len(ENCODINGS))[:150]], vlen, rng)
    program, marked = compile_c(program_text(each.word for each in trials), name="trials.S"), 0
    answers = [run_in_qemu(program, trials, vlen, tmp_path, ones)[:, REGISTERS_AT:] for ones in (False, True)]
    for trial, undisturbed, filled in zip(trials, *answers, strict=True):
        got, done, error = run(program, trial, vlen, record="values")
        if error is not None:
            continue
        replay, got = Replay(done), got[REGISTERS_AT:]
        space = next(each.space for each in replay.labels(0) if each.size == trial.data.size)
        undefined = replay.read(Area(space, REGISTERS_AT, got.size), len(replay)).undefined
        assert (got == undisturbed)[~undefined].all(), described(trial)
        assert undefined[undisturbed != filled].all(), described(trial)
        if header_of(trial.data)["vtype"] >> 6 == 0b11 or not re.match(MAY_MIX_WIDTHS, disassemble(trial.word)):
            assert (got == filled)[undefined].all(), described(trial)
        marked += undefined.any()
    assert marked > 15
