"""Random signatures. The compiler's code reads each argument and makes the result, so it is the judge."""

import os
import shutil
from random import Random

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

FUNCTIONS = 60 * int(os.environ.get("LANESCOPE_EFFORT", 1))
INTEGERS = {
    "_Bool": (0, 1),
    "signed char": (-128, 127),
    "unsigned char": (0, 255),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "int": (-(2**31), 2**31 - 1),
    "unsigned": (0, 2**32 - 1),
    "long": (-(2**50), 2**50),
    "__int128": (-(2**50), 2**50),
}


class Writer:
    def __init__(self, floats):
        self.random, self.floats, self.text = Random(7), floats, []

    def number(self):
        name = self.random.choice([*INTEGERS, *self.floats * 4])
        return name, self.random.randint(*INTEGERS[name]) if name in INTEGERS else self.random.randint(-999, 999) / 4

    def type_and_value(self, depth=2):
        """A value is a number, a list for an array, or a dictionary for a struct or union."""
        if not depth or self.random.random() < 0.5:
            return self.number()
        kind = self.random.choice(["struct"] * 6 + ["union", "struct __attribute__((packed))"])
        fields, value = [], {}
        for index in range(self.random.choice([1, 2, 2, 2, 3, 5])):
            name, item = self.type_and_value(depth - 1 if self.random.random() < 0.3 else 0)
            suffix = self.random.choice(["", "", "", "", "[1]", "[2]", ":5"])
            if suffix == ":5":
                name, item = "signed char", self.random.randint(-16, 15)
            fields.append(f"{name} m{index}{suffix};")
            value[f"m{index}"] = [item] * int(suffix[1]) if "[" in suffix else item
        self.text.append(f"typedef {kind} {{ {' '.join(fields)} }} t{len(self.text)};")
        return f"t{len(self.text) - 1}", {"m0": value["m0"]} if kind == "union" else value

    def function(self, name):
        """It stores every number that it is given, and returns another value."""
        parameters = [self.type_and_value() for _ in range(self.random.choice([1, 3, 8, 14, 22]))]
        result, made = self.type_and_value()
        given = [leaf for index, (_, value) in enumerate(parameters) for leaf in leaves(f"p{index}", value)]
        self.text += [
            f"{result} {name}({''.join(f'{kind} p{i}, ' for i, (kind, _) in enumerate(parameters))}double *out) {{",
            *(f"*out++ = (double){'(long)' * isinstance(value, int)}{path};" for path, value in given),
            f"{result} r; {' '.join(f'{path} = {value};' for path, value in leaves('r', made))} return r; }}",
        ]
        return name, [value for _, value in parameters], [value for _, value in given], made


def leaves(path, value):
    if isinstance(value, dict):
        return [leaf for name, item in value.items() for leaf in leaves(f"{path}.{name}", item)]
    if isinstance(value, list):
        return [leaf for index, item in enumerate(value) for leaf in leaves(f"{path}[{index}]", item)]
    return [(path, value)]


def shaped_as(model, value):
    if isinstance(model, dict):
        return {name: shaped_as(item, value[name]) for name, item in model.items()}
    return [shaped_as(item, value[index]) for index, item in enumerate(model)] if isinstance(model, list) else value


@pytest.mark.parametrize("compiler", [None, "riscv64-linux-gnu-gcc"])
def test_every_argument_arrives_and_the_result_comes_back(source_file, compiler):
    if compiler and not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    writer = Writer(["float", "double"] + ["_Float16"] * (compiler is None))
    cases = [writer.function(f"f{index}") for index in range(FUNCTIONS)]
    program = build(source_file("\n".join(writer.text)), flags="-O1", compiler=compiler)
    for name, arguments, numbers, made in cases:
        out = np.zeros(len(numbers))
        run = Machine("rvv", record="none").run(program[name], *arguments, out)
        assert out.tolist() == numbers, program[name]
        assert shaped_as(made, run.result) == made, program[name]
