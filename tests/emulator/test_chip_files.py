import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.emulator.chips import builtin_chips
from lanescope.kernels import memcpy

BASE = 'version = 1\nextends = "rvv"\n'


def test_the_built_in_chips():
    vlens = {"rvv": 128, "spacemit-x60": 256, "xuantie-c908": 128, "sifive-x280": 512, "spacemit-x100": 256}
    vlens |= dict.fromkeys(["ascend910b", "ascend910b3", "ascend310p"])
    assert {name: Machine(name.upper()).vlen for name in builtin_chips()} == vlens


def test_a_file_saved_on_windows_overrides_one_figure(tmp_path):
    path = tmp_path / "slow loads.toml"
    path.write_text(BASE + "[costs]\nload = { per_beat = 20 }\n", encoding="utf-8-sig", newline="\r\n")
    slow, plain = (memcpy(Machine(chip), np.zeros(512, np.uint8)) for chip in (path, "rvv"))
    assert slow.chip == "slow loads"
    assert slow.cycles > 4 * plain.cycles


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('extends = "rvv"', "`version` is missing"),
        ("version = 2", "version 2"),
        ("version = 1\nisa = [1]", "isa must be one of"),
        ('version = 1\nextends = "z80"', "extends must be one of"),
        ('version = 1\nisa = "rvv"', "description"),
        (BASE + "vlen = 96", "vlen must be a power of two"),
        (BASE + "vlen = 128.5", "vlen"),
        (BASE + '[vector]\nchaining = "no"', "vector.chaining"),
        (BASE + "vlenn = 256", "vlenn"),
        (BASE + "costs = 3", "costs"),
        (BASE + "[costs]\nload = { latency = -1 }", "costs.load"),
        (BASE + "[costs]\nload = { fixed = nan }", "fixed"),
        ("version = = 1", "line 1"),
    ],
)
def test_a_bad_file_names_the_key_at_fault(tmp_path, text, complaint):
    path = tmp_path / "chip.toml"
    path.write_text(text)
    with pytest.raises(ValueError, match=f"chip.toml: .*{complaint}"):
        Machine(path)
