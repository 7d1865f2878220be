"""Run the recorded RVV intrinsic calls in ../shared/conformance/rvv as compiled C.

Each case becomes a C function that loads the arguments, makes the call and stores the defined lanes of the result.
So any finding is a false alarm, and fails the case.
"""

import argparse
import json
import lzma
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

VECTORS = Path(__file__).resolve().parents[2] / "shared/conformance/rvv/vectors.jsonl.xz"
CASES_IN_A_FILE = 300

_VECTOR_TYPE = re.compile(r"v(int|uint|float)(\d+)(mf?)(\d)(?:x\d)?_t")
_C_FLOATS = {"16": "_Float16", "32": "float", "64": "double"}
_RESULT_AT = 24  # After fflags, vxsat and new_vl.


def read_cases(path=VECTORS):
    with lzma.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def one_of_each_family(cases, seed=0):
    """A family is a mnemonic and an operand form."""
    families = {}
    for index in np.random.default_rng(seed).permutation(len(cases)):
        family = re.split(r"_(?:[iuf]\d+mf?\d|b\d+|e\d+m)", cases[index]["name"])[0]
        families.setdefault(family, cases[index])
    return list(families.values())


def _bytes_of_bits(bits):
    return np.packbits([bit == "1" for bit in bits], bitorder="little").tobytes()


def _layout(c_type):
    """The C type of a lane, SEW, the intrinsics' suffix for one field, and SEW / LMUL."""
    kind, sew, multiple, lmul = _VECTOR_TYPE.fullmatch(c_type).groups()
    ratio = int(sew) * int(lmul) if multiple == "mf" else int(sew) // int(lmul)
    return _C_FLOATS[sew] if kind == "float" else f"{kind}{sew}_t", int(sew), f"{kind[0]}{sew}{multiple}{lmul}", ratio


class Call:
    """One case as C. With `literals` its integers are constants, so that the compiler picks the immediate forms."""

    def __init__(self, name, case, literals):
        self.name, self.case, self.given = name, case, b""
        self._literals = literals or case["name"].startswith(("vget_", "vset_"))
        call = f"__riscv_{case['name']}({', '.join(map(self._argument, case['args']))})"
        body = f"{case['result']['type']} r = {call};\n  {self._store(case['result'])}" if case["result"] else call
        flags = 'asm volatile("csrr %0, fflags; csrr %1, vxsat" : "=r"(out[0]), "=r"(out[1]) :: "memory")'
        self.text = f"void {name}(const char *in, char *memory, size_t *out) {{\n  {body};\n  {flags};\n}}\n"

    def fault(self, program, **options):
        """What is wrong, or None."""
        case, want = self.case, self._expected()
        pointer = next((arg for arg in case["args"] if arg["kind"] == "pointer"), {"hex": "00"})
        memory = np.frombuffer(bytearray.fromhex(pointer["hex"]), np.uint8)
        out, given = np.zeros(-(-len(want) // 8), np.uint64), np.frombuffer(self.given + bytes(8), np.uint8)
        run = Machine("rvv", vlen=case["vlen"], strict=False, **options).run(program[self.name], given, memory, out)
        if run.findings:
            return f"{run.findings[0].code}: {run.findings[0].message}"
        if memory.tobytes().hex() != pointer.get("after", pointer["hex"]):
            return "memory differs"
        got = out.tobytes()[: len(want)]
        return None if got == want else f"fflags, vxsat, new_vl and the result are {got.hex()}, not {want.hex()}"

    def _expected(self):
        case, result = self.case, self.case["result"] or {"kind": "int", "value": 0}
        new_vl = next((arg["value"] for arg in case["args"] if arg["kind"] == "out"), 0)
        head = np.array([case["fflags"], case["vxsat"], new_vl], np.uint64).tobytes()
        if result["kind"] == "int":
            return head + (result["value"] % (1 << 64)).to_bytes(8, "little")
        if result["kind"] == "mask":
            return head + _bytes_of_bits(result["bits"])
        return head + bytes.fromhex("".join(result.get("fields") or [result["hex"]]))

    def _place(self, data, c_type):
        at = len(self.given)
        self.given += data + bytes(-len(data) % 8)
        return f"(const {c_type} *)(in + {at})"

    def _mask(self, bits, ratio, vl):
        return f"__riscv_vlm_v_b{ratio}({self._place(_bytes_of_bits(bits), 'uint8_t')}, {vl})"

    def _argument(self, arg):
        c_type = arg["type"]
        match arg["kind"]:
            case "vector" | "tuple":
                element, sew, suffix, ratio = _layout(c_type)
                places = [self._place(bytes.fromhex(field), element) for field in arg.get("fields") or [arg["hex"]]]
                loads = ", ".join(f"__riscv_vle{sew}_v_{suffix}({at}, {self.case['vlen'] // ratio})" for at in places)
                return loads if arg["kind"] == "vector" else f"__riscv_vcreate_v_{suffix}x{len(places)}({loads})"
            case "mask":
                return self._mask(arg["bits"], c_type[5:-2], len(arg["bits"]))
            case "pointer":
                return f"({c_type})(memory + {arg['offset']})"
            case "float":
                return "*" + self._place(bytes.fromhex(arg["hex"]), c_type)
            case "out":
                return "out + 2"
        if self._literals or c_type == "unsigned int":
            return f"({c_type}){arg['value'] % (1 << 64)}u"
        return "*" + self._place((arg["value"] % (1 << 64)).to_bytes(8, "little"), c_type)

    def _store(self, result):
        out = f"((char *)out + {_RESULT_AT})"
        if result["kind"] in ("int", "float"):
            return f"*({'long' if result['kind'] == 'int' else result['type']} *){out} = r"
        lanes = len(result["defined"])
        if result["kind"] == "mask":
            # Whole bytes are stored, so the bits that pad the last are cleared as bytes.
            ratio = result["type"][5:-2]
            defined = self._mask(result["defined"], ratio, lanes)
            store = f"__riscv_vsm_v_b{ratio}((uint8_t *){out}, __riscv_vmand(r, {defined}, {lanes}), {lanes})"
            return store + (f"; *{out} &= {(1 << lanes) - 1}" if lanes < 8 else "")
        element, sew, suffix, ratio = _layout(result["type"])
        defined, count = self._mask(result["defined"], ratio, lanes), len(result.get("fields", ()))
        fields = [f"__riscv_vget_{suffix}(r, {field})" for field in range(count)] or ["r"]
        return "; ".join(
            f"__riscv_vse{sew}({defined}, ({element} *){out} + {index * lanes}, {field}, {lanes})"
            for index, field in enumerate(fields)
        )


def faults_of(cases, folder, flags=(), **options):
    """Each case that fails, and why."""
    for start in range(0, len(cases), CASES_IN_A_FILE):
        chosen = enumerate(cases[start : start + CASES_IN_A_FILE], start)
        calls = [Call(f"case_{number}", case, literals=number % 2) for number, case in chosen]
        source = Path(folder, f"cases_{start}.c")
        source.write_text("#include <riscv_vector.h>\n" + "".join(call.text for call in calls))
        program = build(source, flags=["-fno-strict-aliasing", *flags])
        for call in calls:
            if fault := call.fault(program, **options):
                yield f"{call.case['name']} at VLEN {call.case['vlen']}: {fault}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", nargs="?", default=VECTORS)
    parser.add_argument("--sample", action="store_true", help="run one case of each family")
    parser.add_argument("--only", default="", help="regular expression on the intrinsic's name")
    parser.add_argument("-O", default="2", help="optimisation level")
    options = parser.parse_args()
    cases = [case for case in read_cases(options.vectors) if re.search(options.only, case["name"])]
    cases, failed = one_of_each_family(cases) if options.sample else cases, 0
    with tempfile.TemporaryDirectory() as folder:
        for fault in faults_of(cases, folder, [f"-O{options.O}"]):
            print(fault, flush=True)
            failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return int(bool(failed) or not cases)


if __name__ == "__main__":
    sys.exit(main())
