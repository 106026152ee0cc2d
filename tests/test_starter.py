"""`cpmine init`, and the schema of queries."""

import json
import re

import jsonschema
import pytest
import yaml
from click.testing import CliRunner

import cpmine
from cpmine.cli import commands
from cpmine.languages import LANGUAGES
from cpmine.parsing.schema import query_schema
from tests.helpers import ROOT, write

DATA = ROOT / "specs" / "data"


def init(*arguments):
    return CliRunner().invoke(commands, ["init", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "find", "expected"),
    [
        ("nci.csv", None, "subgraph"),
        ("approvals.gspan", None, "subgraph"),
        ("southern_women.csv", None, "itemset"),
        ("karate.csv", None, "vertex_set"),
        ("team", None, "vertex_set"),
        ("receipts.csv", None, "itemset"),
        ("shells.csv", None, "itemset"),
        *(("team", find, find) for find in ("trigger", "trend_subgraph")),
        ("karate.csv", "subgraph", "subgraph"),
        ("receipts.csv", "rule", "rule"),
        ("shells.csv", "covariation", "covariation"),
        ("visits.csv", "sequence", "sequence"),
        ("southern_women.csv", "nset", "nset"),
    ],
)
def test_a_starter_runs_and_gives_what_it_says(name, find, expected, tmp_path):
    done = init(DATA / name, "-o", tmp_path / "q.yaml", *["--find", find] * bool(find))
    text, result = (tmp_path / "q.yaml").read_text(), cpmine.mine(tmp_path / "q.yaml")
    assert f"find: {expected} " in text
    assert 0 < len(result) <= 2000
    assert f"gives {len(result):,} pattern" in done.stderr
    schema = json.loads((tmp_path / re.search(r"\$schema=(.*)", text)[1]).read_text())
    jsonschema.validate(yaml.safe_load(text), schema)
    assert cpmine.check(write(tmp_path, "ideas.yaml", text.replace("  # - ", "  - ")))


def test_guesses_are_written_out(tmp_path):
    lines = 'Sales\n\nOrder No;"Product name";"x\nfind: rule"\n'
    lines += "1;tea;1\n1;jam;1\n2;tea;1\n2;jam;1\nTotal;;4\n"
    query = yaml.safe_load(init(write(tmp_path, "a.csv", lines)).stdout)
    assert query["find"] == "itemset"
    roles = {"id": "Order No", "item": "Product name"}
    assert query["data"].items() >= {"header_row": 3, "totals": "skip", "columns": roles}.items()
    numbered = yaml.safe_load(
        init(write(tmp_path, "c.csv", "id,order_id,product\n1,7,a\n2,7,b\n")).stdout
    )
    assert numbered["data"]["columns"] == {"id": "order_id", "item": "product"}
    baskets = yaml.safe_load(init(write(tmp_path, "b.csv", "tea,jam\ntea\njam,tea,bun\n")).stdout)
    assert baskets["data"]["format"] == "baskets"


def test_init_spares_an_existing_query(tmp_path):
    with pytest.raises(cpmine.CpmineError, match="exists already"):
        init(DATA / "karate.csv", "-o", write(tmp_path, "q.yaml", "mine"))
    assert (tmp_path / "q.yaml").read_text() == "mine"


def test_the_schema_accepts_queries_and_refuses_slips():
    jsonschema.Draft7Validator.check_schema(schema := query_schema())
    validator = jsonschema.Draft7Validator(schema)
    for spec in ROOT.glob("specs/*.yaml"):
        validator.validate(yaml.safe_load(spec.read_text()))
    for slip in (
        {"wher": []},
        {"find": "items"},
        {"per": "time"},
        {"data": {"atoms": "ring"}},
        {"keep": [{"top": 3}]},
    ):
        assert not validator.is_valid({"find": "itemset"} | slip)


def test_the_schema_has_every_key():
    keys = query_schema()["properties"]
    for language in LANGUAGES.values():
        assert keys.keys() >= set(language.keys)
        assert keys["data"]["anyOf"][1]["properties"].keys() >= set(language.data_keys)
