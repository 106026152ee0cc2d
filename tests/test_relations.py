"""Reading relations and single sequences, and n-sets and episodes past the random tests' sizes."""

import json
import random

import networkx as nx
import pandas as pd
import polars as pl
import pytest

import cpmine
from tests.helpers import ROOT, write

CONCEPTS = ["{n, s, w} x {tea}", "{n, s} x {jam, tea}"]
ROWS = "n,tea\nn,jam\ns,tea\ns,jam\nw,tea\n"


def concepts(data, objects=None, where=()):
    query = {"data": data, "find": "nset", "keep": "maximal"}
    result = cpmine.mine(query | {"where": ["holes == 0", "len(shop) >= 1", *where]}, objects)
    return sorted(each.text for each in result)


def test_every_source_gives_the_same_concepts(tmp_path):
    path = write(tmp_path, "r.csv", "shop,good\n" + ROWS)
    assert concepts(path) == concepts(None, pd.read_csv(path)) == CONCEPTS
    assert concepts(None, pl.read_csv(path)) == CONCEPTS
    saved = "\ufeffSHOP, Good\n" + ROWS + "\n" + ROWS
    assert concepts(write(tmp_path, "r.tsv", saved.replace(",", "\t"))) == CONCEPTS
    priced = "Shop Name,good,price\n" + ROWS.replace("\n", ",1\n") + "w,jam,0\n"
    columns = {"shop": "Shop Name", "price": "none"}
    data = {"path": write(tmp_path, "p.csv", priced), "columns": columns, "where": "price > 0"}
    assert concepts(data) == CONCEPTS


@pytest.mark.parametrize("name", ["cover", "head", "body", "dataset", "vertices", "time"])
def test_a_column_may_have_a_name_that_other_languages_use(name, tmp_path):
    frame = pd.DataFrame({name.title(): ["a", "b"], "tail": ["x", "x"]})
    query = {"find": "nset", "where": f"holes == 0 and len({name}) == 2", "show": name.upper()}
    for backend in ("native", "sat", "cpsat"):
        found = cpmine.mine(query | {"keep": "maximal"}, frame, backend=backend)
        assert [(each.text, *each.values.values()) for each in found] == [
            ("{a, b} x {x}", ["a", "b"])
        ]
    written = cpmine.export(query, frame, to=tmp_path / "m.cnf").map_path.read_text()
    assert sorted(each["set"] for each in json.loads(written)["variables"]) == sorted(
        [name, name, "tail"]
    )


def test_a_cross_table_is_read_only_when_asked(tmp_path):
    long = pd.read_csv(write(tmp_path, "r.csv", "shop,good\n" + ROWS))
    assert concepts(None, long.set_index("shop")) == CONCEPTS
    query, crossed = (
        {"find": "nset", "where": "holes == 0", "keep": "maximal"},
        pd.crosstab(long.shop, long.good),
    )
    assert (
        sorted(e.text for e in cpmine.mine(query | {"data": {"format": "wide"}}, crossed))
        == CONCEPTS
    )
    with pytest.raises(cpmine.DataError, match="looks like a cross table"):
        cpmine.mine(query, crossed)


def test_side_tables_give_attributes(tmp_path):
    shops = write(tmp_path, "s.csv", "shop,area\nn,1\ns,1\nw,9\n")
    data = {"path": write(tmp_path, "r.csv", "shop,good\n" + ROWS), "tables": {"shop": shops}}
    assert concepts(data, where=["sum(s.area for s in shop) > 5"]) == CONCEPTS[:1]


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("shop,good\nn,tea\ns,tea,jam\n", [], "r.csv:3: this row has 3 cells"),
        ("shop,good\nn,tea\ns,\n", [], "r.csv:3: this row has no good"),
        ("shop,Good Name\nn,tea\n", [], r'r.csv:1: .*`columns: \{my_name: "Good Name"\}`'),
        ("shop,class\nn,tea\n", [], '"class" is no name for an expression'),
        ("shop,size\nn,tea\n", [], '"size" already means something'),
        ("shop|good\nn|tea\n", [], r'set `delimiter: "\|"`'),
        ("shop,good\n", [], "no tuples"),
        ("shop,good\nn,tea\n", ["len(goods) > 1"], 'unknown column "goods". Did you mean "good"'),
        ("shop,good\nn,tea\n", ["volum > 1"], 'Did you mean "volume"'),
        ("shop,good\nn,tea\n", ["all(g.price > 1 for g in good)"], 'unknown attribute "price"'),
    ],
)
def test_bad_input_says_how_to_fix_it(tmp_path, text, where, message):
    with pytest.raises(cpmine.CpmineError, match=message):
        concepts(write(tmp_path, "r.csv", text), where=where)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("share", [0.05, 0.3])
def test_concepts_are_the_maximal_bicliques(seed, share):
    graph = nx.bipartite.random_graph(40, 30, share, seed=seed)
    frame = pd.DataFrame(list(graph.edges), columns=["left", "right"])
    for side in (range(40), range(40, 70)):
        graph.add_edges_from(nx.complete_graph(side).edges)
    expected = [sorted(each) for each in nx.find_cliques(graph) if min(each) < 40 <= max(each)]
    query = {"find": "nset", "where": "holes == 0", "keep": "maximal", "show": "elements"}
    assert sorted(sorted(e.elements) for e in cpmine.mine(query, frame)) == sorted(expected)


def test_nothing_that_prunes_is_refused():
    frame = pd.DataFrame({"a": range(40), "b": range(40)})
    with pytest.raises(cpmine.QueryError, match="such as `holes == 0`"):
        cpmine.mine({"find": "nset"}, frame)


def test_links_choose_among_subspace_clusters():
    covers = [set(each.cover) for each in cpmine.mine(ROOT / "specs" / "subspace_clusters.yaml")]
    assert {f"a{number}" for number in range(1, 9)} in covers
    assert all(("a1" in c) == ("a2" in c) and not {"a1", "b1"} <= c for c in covers)


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize(
    "measure", ["coverage * cohesion", "cohesion", "size * cohesion * coverage"]
)
def test_bounds_on_episodes_lose_nothing_and_need_no_cap(measure, width):
    rng = random.Random(width)
    steps = [
        rng.choices(range(14), [1 / (1 + n) ** 1.5 for n in range(14)], k=width) for _ in range(400)
    ]
    query = {"find": "episode", "where": "size >= 2", "keep": {"top": 30, "by": measure}}
    pushed, filtered = (cpmine.mine(query, steps, push=push, jobs=1) for push in (True, False))
    assert list(pushed) == list(filtered)
    assert pushed.summary.visited < 0.75 * filtered.summary.visited


def test_every_source_gives_the_same_episodes(tmp_path):
    def episodes(data, objects=None):
        return {e.text: e.cohesion for e in cpmine.mine({"data": data, "find": "episode"}, objects)}

    expected = {"{a}": 1, "{b}": 1, "{a, b}": 6 / 7}
    assert (
        episodes(None, ["a", "a", "b"])
        == episodes(None, pd.DataFrame({"item": list("aab")}))
        == expected
    )
    assert episodes(write(tmp_path, "s.spmf", "a -1 a -1 b -1 -2\n")) == expected
    assert episodes(write(tmp_path, "s.csv", "time,item\n30,b\n1,a\n2,a\n")) == expected
    with pytest.raises(cpmine.DataError, match="it has 2"):
        episodes(write(tmp_path, "s.spmf", "a -1 -2\nb -1 -2\n"))
