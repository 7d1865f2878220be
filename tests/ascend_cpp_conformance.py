"""Run the cases in ../shared/conformance/ascendc as AscendC C++.

Each case becomes a kernel that copies its tensors in, makes the calls and copies the results out.
The cases' own checker reads the arguments and judges the results.
"""

import argparse
import json
import re
import runpy
import sys
import tempfile
from pathlib import Path

import numpy as np
from cpp_spelling import Statements, c_type
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac
from lanescope.isa.compiled import build

FOLDER = Path(__file__).resolve().parents[2] / "shared/conformance/ascendc"
_START = '#include "kernel_operator.h"\nusing namespace AscendC;\n'


class Named(ac.LocalTensor):
    """Stands for a tensor of either kind."""

    def __init__(self, dtype, text):
        self.dtype, self.text = dtype, text

    def __getitem__(self, offset):
        return Named(self.dtype, f"{self.text}[{offset}]")


class Case:
    def __init__(self, name, case, checker):
        self.name, self.case, self._checker = name, case, checker
        self.arrays = {name: checker["padded_array"](tensor) for name, tensor in case["tensors"].items()}

    def text(self):
        code, address, copies_out = Statements(lambda tensor: tensor.text), 0, []
        for name, array in self.arrays.items():
            element = c_type(array.dtype)
            code.lines.append(f"GlobalTensor<{element}> gm_{name};")
            code.lines.append(f"gm_{name}.SetGlobalBuffer((__gm__ {element}*)at_{name}, {array.size});")
            if self.case["tensors"][name]["where"] == "ub":
                code.lines.append(f"LocalTensor<{element}> ub_{name}(TPosition::VECCALC, {address}, {array.size});")
                code.lines.append(f"DataCopy(ub_{name}, gm_{name}, {array.size});")
                copies_out += [f"DataCopy(gm_{name}, ub_{name}, {array.size});"] * (name in self.case["expect"])
                address += array.nbytes
        for number, call in enumerate(self.case["calls"]):
            code.lines.append("PipeBarrier<PIPE_ALL>();")
            outputs = code.call(call["api"], *self._arguments(call))
            if "returns" in call:
                code.lines.append(f"returned[{number}] = {outputs[0]};")
        parameters = ", ".join(["__gm__ uint64_t* returned", *(f"GM_ADDR at_{name}" for name in self.arrays)])
        lines = [
            *code.lines,
            "PipeBarrier<PIPE_ALL>();",
            "DisableDmaAtomic();",
            *copies_out,
            f"returned[{len(self.case['calls'])}] = 1;",
        ]
        return "\n".join([f'extern "C" __global__ __aicore__ void {self.name}({parameters}) {{', *lines, "}\n"])

    def _arguments(self, call):
        where = {name: tensor["where"] for name, tensor in self.case["tensors"].items()}
        tensors = {name: Named(array.dtype, f"{where[name]}_{name}") for name, array in self.arrays.items()}
        read = self._checker["build_argument"]
        template = {
            name: self._checker["dtype_named"](value) if name == "T" else read(value, tensors)
            for name, value in call.get("template", {}).items()
        }
        leading = [template.pop(name) for name in self._checker["POSITIONAL_TEMPLATE_ARGUMENTS"] if name in template]
        return [*leading, *read(call["args"], tensors)], template

    def fault(self, program):
        returned = np.zeros(len(self.case["calls"]) + 1, np.uint64)  # The last is set if the kernel gets to its end.
        run = Machine(self.case["chip"], strict=False).run(program[self.name], returned, *self.arrays.values())
        if not returned[-1]:
            return f"stopped: {run.findings[-1].message}"
        for call, value in zip(self.case["calls"], returned[:-1], strict=True):
            if call.get("returns", value) != value:
                return f"{call['api']} returned {value}, want {call['returns']}"
        for name, want in self.case["expect"].items():
            if fault := self._checker["tensor_fault"](want, self.arrays[name]):
                return f"{name}: {fault}"
        return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="regular expression on the case's id")
    only = parser.parse_args().only
    checker = runpy.run_path(str(FOLDER / "check.py"))
    listed = map(json.loads, (FOLDER / "cases.jsonl").read_text(encoding="utf-8").splitlines())
    cases = [Case(f"case_{number}", case, checker) for number, case in enumerate(listed) if re.search(only, case["id"])]
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for chip in sorted({each.case["chip"] for each in cases}):
            chosen, source = [each for each in cases if each.case["chip"] == chip], Path(folder, f"{chip}.cpp")
            source.write_text(_START + "".join(each.text() for each in chosen))
            program = build(source)
            for each in chosen:
                if fault := each.fault(program):
                    print(f"{each.case['id']}: {fault}", flush=True)
                    failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return int(bool(failed) or not cases)


if __name__ == "__main__":
    sys.exit(main())
