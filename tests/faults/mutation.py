"""Takes one piece of synchronisation, or one policy suffix, out of a kernel, in memory, and sees what is reported."""

import ast
import contextlib
import io
import re
from collections.abc import Iterator
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from types import CodeType
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from faults.workloads import WORKLOADS, TwoCores
from lanescope.emulator import KernelError, Machine
from lanescope.emulator.capture import capture_runs
from lanescope.isa.ascendc.operands.tensors import tensor_in

ROOT = Path(__file__).parents[2]
FOLDERS = ("kernels", "isa/tiles", "examples")
FAULTY_EXAMPLES = {"examples/lost_tail.py": ["agnostic-tail"], "examples/out_of_bounds.py": ["out-of-bounds"]}

KIND_OF_CALL = {
    **dict.fromkeys(("SetFlag", "WaitFlag"), "flag"),
    **dict.fromkeys(("PipeBarrier", "use"), "barrier"),  # `Unit.use` is the tile layer's flags and barriers.
    **dict.fromkeys(("EnQue", "DeQue", "FreeTensor"), "queue step"),
    **dict.fromkeys(("SyncAll", "wait_for_all_cores"), "cross-core"),
    **dict.fromkeys(("SetMaskNorm", "ResetMask"), "mask reset"),
}
# A mutant that draws some other code, such as bad-argument, is broken and not caught.
CODES_OF_KIND = {
    "flag": {"flags", "pipe-race"},
    "flag pair": {"pipe-race"},
    "barrier": {"pipe-race"},
    "queue step": {"queue-misuse"},
    "cross-core": {"core-overlap", "pipe-race"},
    "mask reset": {"sticky-state"},
    "policy": {"agnostic-tail", "agnostic-mask"},
}
WEAKER = {"_tu": [""], "_mu": ["_m"], "_tum": ["_m"], "_tumu": ["_mu", "_tum"]}
_WAITS_INSIDE = "the count form ends by passing its result through the scalar unit, with flags of its own"
_MASK_IS_SET_AGAIN = "every later call sets its own mask; the reset only leaves the core as it was found"
HARMLESS = {
    "Total.raise_to_largest: PipeBarrier after ReduceMax": _WAITS_INSIDE,
    "Total.add: PipeBarrier after ReduceSum": _WAITS_INSIDE,
    "with_block: ResetMask after SetMaskNorm": _MASK_IS_SET_AGAIN,
    "_Candidates.keep_best: ResetMask after Extract": _MASK_IS_SET_AGAIN,
}
_ALWAYS_HAS_VD = re.compile(r"macc|msac|madd|msub|vslideup")


class Mutant(NamedTuple):
    """`places` are the line and column of each call to change. `policy` is the suffix that it gets, if it has one."""

    path: str
    function: str
    kind: str
    what: str
    places: tuple[tuple[int, int], ...]
    policy: str | None = None

    @property
    def name(self):
        return f"{self.function}: {self.what}"

    def __str__(self):
        return f"{self.path}:{self.places[0][0]} {self.name}"


def mutants() -> Iterator[Mutant]:
    for path in sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")):
        name = path.relative_to(ROOT).as_posix()
        if name not in FAULTY_EXAMPLES:
            for function, node in _functions(ast.parse(path.read_bytes())):
                yield from _mutants_in(name, function, node)


def verdict(mutant: Mutant) -> str:
    """The codes that caught it, or "survived", or "not reached"."""
    reached = []
    hooks = {"_mutated": lambda result=None: reached.append(True) or result, "_peek": _peek}
    tree = ast.fix_missing_locations(_Rewrite(mutant).visit(ast.parse((ROOT / mutant.path).read_bytes())))
    code = compile(tree, ROOT / mutant.path, "exec")
    run_all = _run_example if mutant.path.startswith("examples/") else _run_library
    # Without automatic synchronisation every missing barrier shows. All else must show with it.
    options = {"auto_sync": mutant.kind != "barrier", "strict": True}
    with capture_runs(options=options) as runs, contextlib.suppress(KernelError):
        run_all(mutant, code, hooks, runs)
    codes = {finding.code for run in runs for finding in run.findings}
    assert codes <= CODES_OF_KIND[mutant.kind], f"{mutant} draws {codes}"
    return ", ".join(sorted(codes)) or ("survived" if reached else "not reached")


def _functions(tree):
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{name}", method) for name, method in _functions(node))


def _mutants_in(path, function, node):
    calls = [each for each in ast.walk(node) if isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute)]
    flags = {}
    for call in sorted(calls, key=_place):
        name, places = call.func.attr, (_place(call),)
        if name in KIND_OF_CALL:
            yield Mutant(path, function, KIND_OF_CALL[name], f"{name} after {_call_before(call, calls)}", places)
        if KIND_OF_CALL.get(name) == "flag":
            flags.setdefault(ast.unparse(call.args[0]), []).append(_place(call))
        for policy in WEAKER.get(_suffix(name), ()):
            yield Mutant(path, function, "policy", f"{name} as {policy or 'plain'}", places, policy)
    # Half a pair is easy to catch. With both halves gone, only the race is left.
    for event, places in flags.items():
        yield Mutant(path, function, "flag pair", f"both halves of {event}", tuple(places))


def _call_before(call, calls):
    """Names a place in a way that outlasts edits elsewhere in the file."""
    earlier = [each for each in calls if each.end_lineno < call.lineno]
    return max(earlier, key=lambda each: (each.lineno, -each.col_offset)).func.attr if earlier else "the start"


def _place(call):
    return call.func.end_lineno, call.func.end_col_offset


def _suffix(name):
    return "_" + name.rpartition("_")[2] if name.startswith("v") else ""


class _Rewrite(ast.NodeTransformer):
    def __init__(self, mutant):
        self._mutant = mutant

    def visit_Call(self, call):
        self.generic_visit(call)
        if _place(call) not in self._mutant.places:
            return call
        name, policy, kept = call.func.attr, self._mutant.policy, []
        if policy is not None:
            call.func.attr = name.removesuffix(_suffix(name)) + policy
            if policy in ("", "_m") and not _ALWAYS_HAS_VD.search(name):
                del call.args[policy == "_m"]
            kept = [call]
        elif name == "DeQue":
            kept = [ast.Call(ast.Name("_peek", ast.Load()), [call.func.value, *call.args], [])]
        return ast.copy_location(ast.Call(ast.Name("_mutated", ast.Load()), kept, []), call)


def _peek(queue, dtype):
    """A kernel that skips DeQue goes on with the tensor that it enqueued."""
    return tensor_in(queue._waiting[0], np.dtype(dtype))


def _run_example(mutant, code, hooks, runs):
    calls = []
    with contextlib.redirect_stdout(io.StringIO()), capture_runs(before=calls.append):
        exec(code, {"__name__": "__main__", **hooks})
    if mutant.kind == "policy":  # The script's own length need not leave a short last strip.
        length, *others = calls[0].args
        Machine("rvv").run(calls[0].kernel, length - 3, *others)


def _run_library(mutant, code, hooks, runs):
    module = import_module("lanescope." + mutant.path.removesuffix(".py").replace("/", "."))
    function = reduce(getattr, mutant.function.split("."), module)
    function = getattr(function, "__func__", function)
    original, function.__code__ = function.__code__, _code_named(code, mutant.function)
    try:
        with patch.dict(vars(module), hooks):
            for workload, chip in _workloads_for(mutant.path):
                workload.run(TwoCores(chip, record="none"))
                if runs[-1].findings:
                    return
    finally:
        function.__code__ = original


def _code_named(code, qualified_name):
    for name in qualified_name.split("."):
        code = next(each for each in code.co_consts if isinstance(each, CodeType) and each.co_name == name)
    return code


@cache
def _workloads_for(path):
    """A kernel's own workloads, or for shared code, all of its instruction set."""
    chips = ("rvv",) if "/riscv/" in path else ("ascend910b", "ascend310p")
    pairs = [(each, chip) for chip in chips for each in WORKLOADS if chip in each.chips]
    names = ("remainder", "tiles") if path.startswith("isa/tiles") else (Path(path).stem,)
    return [pair for pair in pairs if pair[0].name in names] or pairs
