"""Runs what the README, the docs and the examples show.

A page's blocks run in order in one scratch folder, so a Python block can make the files that a command then reads.
In a console block, each line under a `$ lanescope` command must be printed by it; `...` stands for anything.
"""

import os
import re
import runpy
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?:\.venv/bin/)?(lanescope .*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def check_command(command, shown):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = os.environ | {"PATH": path, "COLUMNS": "80"}
    done = subprocess.run(command, shell=True, env=environment, input="", capture_output=True, text=True, timeout=600)
    printed = done.stdout + done.stderr
    assert (done.returncode != 0) == bool(re.search(r"^error", shown, re.MULTILINE)), f"{command}\n{printed}"
    for line in shown.splitlines():
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
        assert re.search(pattern, " ".join(printed.split())), f"`{command}` does not print:\n{line}\n\n{printed}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
@pytest.mark.slow
def test_page(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for number, (language, text) in enumerate(BLOCK.findall(page.read_text("utf-8"))):
        if language == "python":
            script = tmp_path / f"block_{number}.py"
            script.write_text(text, "utf-8")
            runpy.run_path(str(script), run_name="__main__")
        else:
            for command, shown in COMMAND.findall(text):
                check_command(command, shown)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_example(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text("utf-8"))
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
