"""The tutorials and the README's first example run as they are written, outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

BIN = Path(os.environ.get("CPMINE_TEST_BIN") or Path(sys.executable).parent)
BLOCK = re.compile(
    r"(?:[Ss]ave this as `(\S+)`[^`]*(?:`[^`\n]+`[^`]*)*)?^```(\w+)\n(.*?)^```", re.M | re.S
)


def run(command, folder):
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("name", ["fragments", "contacts", "invoices"])
def test_a_tutorial(name, tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "tutorials" / name, tmp_path / name)
    blocks = BLOCK.findall((ROOT / "docs" / "tutorials" / f"{name}.md").read_text())
    assert {kind for _, kind, _ in blocks} == {"yaml", "sh", "python"}
    for file, kind, text in blocks:
        if kind == "yaml":
            (folder / file).write_text(text)
        elif kind == "sh":
            assert not re.search(r"^0 patterns", run(["sh", "-ec", text], folder).stderr, re.M)
        else:
            (folder / "example.txt").write_text(text)
            run([BIN / "python", "-m", "doctest", "example.txt"], folder)


def test_the_first_example_of_the_readme(tmp_path):
    _, kind, text = BLOCK.findall((ROOT / "README.md").read_text())[0]
    assert kind == "sh"
    assert '"{jam} => {bread}",2,2,1\n' in run(["sh", "-ec", text], tmp_path).stdout
    assert "{jam} => {bread}" in (tmp_path / "rules.html").read_text()
