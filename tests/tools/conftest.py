import json
from pathlib import Path

import pytest
from lanescope.tools.cli import app
from typer.testing import CliRunner


@pytest.fixture
def lanescope(tmp_path, monkeypatch):
    """Runs a command in a scratch folder, and checks its exit status. With --json it gives the parsed output."""
    monkeypatch.chdir(tmp_path)

    def invoke(*words, status=0):
        result = CliRunner().invoke(app, list(words), catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in words:
            return json.loads(result.stdout, parse_constant=pytest.fail)
        return result.output

    return invoke


@pytest.fixture
def script(tmp_path):
    """Writes a script that has the usual imports on its first three lines."""

    def write(body, name="script.py"):
        imports = "import sys, numpy as np\nfrom lanescope.emulator import Machine\nfrom lanescope.isa import rvv\n"
        Path(tmp_path, name).write_text(imports + body)
        return name

    return write
