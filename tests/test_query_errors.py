"""A mistake in a query gets its line, its cause and a way out."""

import subprocess
import sys

import pytest

import cpmine
from tests.helpers import TWO_GRAPHS, write

START = "data: g.gspan\nfind: subgraph\n"
BOMB = "a: &a0 [x, x]\n" + "".join(f"b{i}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
DOUBLING = "define:\n  d0: size\n" + "".join(f"  d{i + 1}: d{i} + d{i}\n" for i in range(40))


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("wher: []", 3, 'Did you mean "where"?'),
        ("where:\n  - suport >= 2", 4, 'Did you mean "support"?'),
        ("where: [support = 2]", 3, "Write == to compare"),
        ("where: [support]", 3, "a condition is needed"),
        ("where: [support >= 10%]", 3, "frequency >= 0.1"),
        ('where:\n  - "a" in cover', 4, "single quotes"),
        ("keep: {top: 1, by: max(size, support)}", 3, "single quotes"),
        ("show: [max(size, support)]", 3, "cuts text at a comma"),
        ("where: [cover > 2]", 3, "len(cover)"),
        ("where:\n  - any(v.lable == 1 for v in vertices)", 4, 'Did you mean "label"?'),
        ("where:\n  - any(v.label == 1 for v in vertexes)", 4, 'Did you mean "vertices"?'),
        ("where:\n  - any(v == 1 for v in vertices)", 4, "v.label"),
        ("where:\n  - count(v.label == 1 for v in vertices) > 1", 4, "if condition"),
        ("where: [whole_rings]", None, "bonds: [order, ring]"),
        ("where: ['__import__(\"os\")']", 3, "unknown function"),
        ("where: ['size > \"many\"']", 3, "a number is needed"),
        ("where: ['contains(\"(0 C)-[x]\")']", 3, "cannot read the pattern"),
        ("where: ['contains(\"(0 C), (1 C)\")']", 3, "connected"),
        ("where: ['contains(smiles(\"c1cc\"))']", 3, "not valid SMILES"),
        ("keep: closd", 3, 'Did you mean "closed"?'),
        ("keep: {top: 0, by: size}", 3, "above 0"),
        ("define: {a: b + 1, b: a}\nwhere: [a > 1]", 3, "a -> b -> a"),
        ("define: {unused: sise}", 3, 'Did you mean "size"?'),
        ("define: {f(x): x}\nwhere: [f > 1]", 4, "f(x)"),
        ("params: {k: 1}\ndefine: {k: 2}", 4, "both a param and a definition"),
        ("where: []\nwhere: []", 4, "given twice"),
        ("where:\n\t- size > 1", 4, "spaces, not tabs"),
        ("version: 2", 3, "newer cpmine"),
        ("use: nowhere.yaml", 3, "no file"),
        ("show: [size, size]", 3, "already has a column"),
        ("where: [size < 1e999]", 3, "out of range"),
        ("where: [!!python/name:os.system x]", 3, "tags"),
        (BOMB, None, "100,000 values"),
        (DOUBLING, None, "20,000 terms"),
        (f"where: [{'not ' * 500}is_tree]", 3, "nested"),
    ],
)
def test_mistakes(tmp_path, text, line, words):
    write(tmp_path, "g.gspan", TWO_GRAPHS)
    with pytest.raises(cpmine.QueryError) as caught:
        cpmine.mine(write(tmp_path, "q.yaml", START + text))
    assert words in str(caught.value)
    assert caught.value.place.source.endswith("q.yaml")
    assert line in (None, caught.value.place.line)


def test_the_message_underlines_the_name(tmp_path):
    query = write(tmp_path, "q.yaml", START + "where:\n  - 2 <= suport\n")
    with pytest.raises(cpmine.QueryError) as caught:
        cpmine.mine(query)
    assert str(caught.value).splitlines() == [
        f'{query}:4: unknown measure "suport". Did you mean "support"?',
        "    - 2 <= suport",
        "           ^^^^^^",
    ]


@pytest.mark.parametrize(("name", "words"), [("kk", 'Did you mean "k"'), ("idle", "never uses")])
def test_a_setting_that_would_do_nothing(name, words):
    query = {"find": "subgraph", "params": {"k": 1, "idle": 1}, "where": "size > k"}
    with pytest.raises(cpmine.QueryError, match=words):
        cpmine.mine(query, ["CC"], {name: 2})


def test_subgraphs_have_no_solver_back_end():
    with pytest.raises(cpmine.QueryError, match="only on the native back end"):
        cpmine.mine({"find": "subgraph"}, ["CC"], backend="sat")


@pytest.mark.parametrize("where", ["suport > 1", "any(v.lable == 1 for v in vertices)", None])
def test_help_and_mistakes_do_not_import_numba(tmp_path, where):
    write(tmp_path, "g.gspan", TWO_GRAPHS)
    arguments = (
        ["run", write(tmp_path, "q.yaml", f"{START}where: {where}")] if where else ["--help"]
    )
    command = [sys.executable, "-X", "importtime", "-m", "cpmine", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == (2 if where else 0)
    assert "| numba" not in finished.stderr
    assert " numba\n" not in finished.stderr
    assert "Traceback" not in finished.stderr
