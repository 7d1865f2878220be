"""Imports run one way, tools -> kernels -> isa -> emulator, and kernels use only what users can."""

import ast
import importlib
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["emulator", "isa", "kernels", "tools"]
PUBLIC_PACKAGES = {"lanescope.emulator", *(f"lanescope.isa.{name}" for name in ("rvv", "ascendc", "tiles"))}


def nodes_of(layer):
    for path in sorted((ROOT / layer).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            yield path.relative_to(ROOT), node


def imports_of(layer):
    """Where, from which module, and which name, for each import from the project."""
    for path, node in nodes_of(layer):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = resolve_name("." * node.level + (node.module or ""), ".".join(["lanescope", *path.parent.parts]))
            yield from ((f"{path}:{node.lineno}", module, alias.name) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    assert [where for where, module, name in imports_of(layer) if f"{module}.{name}".split(".")[1] not in allowed] == []


@pytest.mark.parametrize("layer", LAYERS)
def test_the_project_imports_itself_only_relatively(layer):
    for path, node in nodes_of(layer):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
        assert not {name.partition(".")[0] for name in names} & {"lanescope", *LAYERS}, path


def test_kernels_import_only_public_names():
    for where, module, name in imports_of("kernels"):
        if not module.startswith("lanescope.kernels") and f"{module}.{name}" not in PUBLIC_PACKAGES:
            assert module in PUBLIC_PACKAGES, where
            assert name in importlib.import_module(module).__all__, where


def test_kernels_touch_no_private_attribute():
    for path, node in nodes_of("kernels"):
        if isinstance(node, ast.Attribute) and node.attr.startswith("_") and not node.attr.endswith("__"):
            assert ast.unparse(node.value) == "self", f"{path}:{node.lineno}"


def test_the_command_line_starts_without_the_emulator():
    code = "import sys, lanescope.tools.cli; print(sorted({'numpy', 'lanescope.emulator'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
