import re
import subprocess

import pytest
from lanescope.isa.compiled.scalar.explain import names
from lanescope.isa.compiled.scalar.instructions.pseudo import PSEUDO
from lanescope.tools.explain import show_explanation
from scalar_trials import needs_llvm


def test_every_mnemonic_is_explained(capsys):
    for name in names():
        show_explanation(name)
        assert f"{name}: " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("SH1ADD", "sh1add rd, rs1, rs2"),
        ("amoadd.w.aqrl", "atomically"),
        ("add", "lanescope run add"),
        ("add", "rd = rs1 + rs2"),
        ("Add", "Add(dst, src0, src1, count)"),
    ],
)
def test_spellings(capsys, name, words):
    show_explanation(name)
    assert words in capsys.readouterr().out


@needs_llvm
def test_a_shorthand_assembles_to_what_it_is_said_to_mean():
    operands = {"rd": "a0", "rs": "a1", "rs1": "a2", "rs2": "a3", "fd": "fa0", "fs": "fa1", "fs1": "fa2", "fs2": "fa3"}
    operands |= {"target": "16", "csr": "fcsr", "imm": "3"}

    def encodings(lines):
        text = re.sub(r"\w+", lambda word: operands.get(word[0], word[0]), "\n".join(lines))
        command = ["llvm-mc", "-triple=riscv64", "-mattr=+d,+zfh,+zba", "-show-encoding"]
        return re.findall(r"encoding: (.*)", subprocess.check_output(command, input=text, text=True))

    single = {short: meaning for short, meaning in PSEUDO.items() if ";" not in meaning}
    assert dict(zip(single, encodings(single), strict=True)) == dict(
        zip(single, encodings(single.values()), strict=True)
    )
