"""Everything in specs/ and every Python example in the docs runs."""

import doctest
import tomllib

import pytest

import cpmine
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*.yaml")), ids=lambda path: path.stem)
def test_specs_find_patterns(spec):
    result = cpmine.mine(spec)
    frame = result.to_pandas()
    assert result.complete
    assert len(frame) == len(set(result)) == len(result) > 0
    assert list(frame.columns) == result.columns


@pytest.mark.parametrize("page", [p for p in PAGES if ">>>" in p.read_text()], ids=lambda p: p.stem)
def test_examples_in_the_docs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = page.read_text().replace("```", "\n")
    example = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0


def test_the_example_in_the_docstring():
    assert doctest.testmod(cpmine.api) == (0, 2)


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(p.parent.relative_to(ROOT).parts) for p in ROOT.glob("cpmine/**/__init__.py")}
    assert set(listed) == found | {"cpmine.models"}
