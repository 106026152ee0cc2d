"""Saved results, other shapes of a result, and its patterns in other data."""

import csv
import pickle
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import cpmine
from cpmine.sklearn import PatternFeatures
from tests.helpers import NCI, ROOT, itemsets, run_cli, write

SPECS = sorted(ROOT.glob("specs/*.yaml"))
ODD_MOLECULES = [
    "[NH3]->[Pt](Cl)(Cl)<-[NH3]",
    "CN(=O)=O",
    "[2H]OC",
    "*CC",
    "c1cc[c]cc1",
    "[se]1cccc1",
]


def whole(result):
    return [(p.text, p.values) for p in result], result.summary, result.query, result.versions


@pytest.mark.parametrize("spec", SPECS, ids=lambda path: path.stem)
def test_a_saved_result_loads_whole(spec, tmp_path):
    result = cpmine.mine(spec)
    result.write(tmp_path / "a.parquet")
    loaded = cpmine.load(tmp_path / "a.parquet")
    assert whole(loaded) == whole(result)
    assert list(loaded) == list(result)
    assert loaded.to_polars().equals(result.to_polars())
    for each, name in ((result, "mined.csv"), (loaded, "loaded.csv")):
        each.write(tmp_path / name)
    assert (tmp_path / "mined.csv").read_text() == (tmp_path / "loaded.csv").read_text()
    assert pd.read_parquet(tmp_path / "a.parquet").pattern.tolist() == [p.text for p in result]


def test_the_saved_query_stands_alone(tmp_path):
    write(tmp_path, "a.dat", "007 x\n007 x\nNO x\n")
    write(tmp_path, "lab.yaml", "define:\n  twice(x): 2 * x\n")
    text = (
        "data: a.dat\nfind: itemset\nuse: lab.yaml\nparams: {least: 1, name: '007', most: .inf}\n"
    )
    text += "where: ['least <= twice(support) <= most', contains(name)]\nshow: [items]"
    result = cpmine.mine(write(tmp_path, "q.yaml", text), params={"least": 3.5})
    (tmp_path / "lab.yaml").unlink()
    again = cpmine.mine(write(tmp_path, "again.yaml", result.query))
    assert [p["items"] for p in again] == [p["items"] for p in result] == [["007"], ["007", "x"]]


def test_a_result_of_format_1_opens():
    result = cpmine.load(ROOT / "tests" / "stored" / "result.parquet")
    assert [(p.text, p.support, p.cover) for p in result] == [("{a}", 2, [1, 2])]
    assert not result.complete
    assert cpmine.match(result, [["b"], ["a"]])[0].cover == [1]


def test_partial_and_empty_results_and_mixed_ids(tmp_path):
    query = {
        "find": "itemset",
        "where": "support >= 1",
        "show": ["cover", "1 / (size - 1)", "log(size - 1)"],
    }
    data = {"x": ["a", "b"], 2: ["a"]}
    for result in (
        cpmine.mine(query, data, limit=2),
        cpmine.mine(query | {"where": "support > 5"}, data),
    ):
        result.write(tmp_path / "a.parquet")
        assert whole(cpmine.load(tmp_path / "a.parquet")) == whole(result)
        assert cpmine.match(tmp_path / "a.parquet", data).complete == result.complete
    with pytest.raises(cpmine.DataError, match="not a result that cpmine saved"):
        cpmine.load(NCI)


def test_graphml_has_each_pattern_with_its_columns(tmp_path):
    result = cpmine.mine(ROOT / "specs" / "directed.yaml", limit=1)
    result.write(tmp_path / "a.graphml")
    graph = nx.read_graphml(tmp_path / "a.graphml")
    same = nx.isomorphism.categorical_node_match("label", None)
    assert nx.is_isomorphic(graph, result[0].to_networkx(), same)
    assert {support for _, support in graph.nodes(data="support")} == {result[0].support}
    assert graph.graph["complete"] is False
    rules = cpmine.mine({"find": "rule", "where": "confidence == 1"}, [["<a\0>", "b"], ["b"]])
    rules.write(tmp_path / "b.graphml")
    graph = nx.read_graphml(tmp_path / "b.graphml")
    assert [graph.nodes[v]["label"] for v in nx.topological_sort(graph)][::2] == ["<a\ufffd>", "b"]


@pytest.mark.parametrize(
    ("atoms", "bonds"),
    [
        (["element"], ["order"]),
        (["element", "charge", "aromatic", "ring"], ["order", "ring"]),
        (["aromatic"], []),
        ([], ["ring"]),
    ],
)
def test_rdkit_matches_smarts_to_exactly_the_cover(atoms, bonds):
    smiles = [row["smiles"] for row in csv.DictReader(NCI.read_text().splitlines())][
        ::4
    ] + ODD_MOLECULES
    molecules = {text: molecule for text in smiles if (molecule := Chem.MolFromSmiles(text))}
    query = {
        "data": {"atoms": atoms, "bonds": bonds},
        "find": "subgraph",
        "show": ["cover", "smarts"],
    }
    result = cpmine.mine(
        query | {"where": "size <= 2 or (size <= 7 and support >= 40)"}, {t: t for t in molecules}
    )
    assert len(result) > 10
    for each in result:
        wanted = Chem.MolFromSmarts(each.smarts)
        assert [t for t, m in molecules.items() if m.HasSubstructMatch(wanted)] == each.cover, (
            each.smarts
        )


def test_match_reads_new_data_that_lacks_the_activity(tmp_path):
    write(tmp_path, "old.csv", "Structure,pIC50\nCCO,7\nCO,\nCCN,5\n")
    text = """
      data:
        path: old.csv
        columns: {smiles: Structure, activity: pIC50}
        where: not missing(activity)
      find: subgraph
      where: size == 1
      show: [size, support, max(g.activity for g in cover)]
    """
    assert (
        run_cli("run", write(tmp_path, "q.yaml", text), "-o", tmp_path / "r.parquet").returncode
        == 0
    )
    done = run_cli(
        "match", tmp_path / "r.parquet", write(tmp_path, "new.smi", "CCC one\nOCC two\n")
    )
    assert sorted(row[1:] for row in csv.reader(done.stdout.splitlines()[1:])) == [
        ["1", "0", "false", "{}"],
        ["1", "1", "true", "{two}"],
        ["1", "2", "true", "{one, two}"],
    ]
    assert "`max(g.activity for g in cover)`" in done.stderr
    assert "`not missing(activity)`" in done.stderr


def test_match_keeps_the_cuts_of_bins_and_the_meaning_of_columns():
    old = pd.DataFrame({"age": [10, 20, 30, 40], "rooms": [0, 1, 2, 1]})
    result = itemsets({"bins": {"age": 2}}, "size == 1", objects=old)
    matched = cpmine.match(result, pd.DataFrame({"age": [29, 90], "rooms": [1, 1]}))
    covers = {p.text: p.cover for p in matched if p.support}
    assert covers == {"{age<30}": [0], "{age>=30}": [1], "{rooms=1}": [0, 1]}
    with pytest.raises(cpmine.DataError, match='unknown column "rooms"'):
        cpmine.match(result, pd.DataFrame({"age": [29]}))


def test_match_goes_through_a_nested_query():
    inner = {"find": "subgraph", "where": "size == 1"}
    result = itemsets({"query": inner}, "size == 2", objects=["NCO", "CO"])
    assert [p.cover for p in cpmine.match(result, ["CO", "NCCO"])] == [[1]]


def test_features_in_a_pipeline():
    rng = random.Random(0)
    baskets = [rng.sample("abcdef", 3) for _ in range(90)]
    classes = [{"a", "b"} <= set(basket) for basket in baskets]
    query = {
        "find": "itemset",
        "where": ["positives(y) >= 5", "negatives(y) == 0"],
        "keep": "minimal",
    }
    model = make_pipeline(PatternFeatures(query), DecisionTreeClassifier())
    assert cross_val_score(model, baskets, classes, cv=3).tolist() == [1, 1, 1]
    features = pickle.loads(pickle.dumps(model.fit(baskets, classes)))[0]
    assert features.get_feature_names_out().tolist() == ["{a, b}"]
    assert features.transform([["z"], [], ["b", "a"]]).toarray().tolist() == [[0], [0], [1]]
    with pytest.raises(cpmine.CpmineError, match="no pattern"):
        PatternFeatures(query).fit(baskets, np.zeros(90))


def test_features_of_a_saved_result_have_a_row_for_every_molecule(tmp_path):
    old = pd.DataFrame({"smiles": ["CCO", "CN"], "dose": [1, 2]})
    result = cpmine.mine(
        {"data": {"where": "dose == 1"}, "find": "subgraph", "where": "size == 2"}, old
    )
    result.write(tmp_path / "r.parquet")
    new = pd.DataFrame({"smiles": ["C", "OCCN", "CO"], "dose": [5, 5, 5]})
    features = PatternFeatures(tmp_path / "r.parquet").fit(new)
    for records in (new, new.smiles, new[["smiles"]].to_numpy()):
        assert features.transform(records).toarray().tolist() == [[0], [1], [0]]
    assert features.transform(["C"]).toarray().tolist() == [[0]]


def test_match_keeps_the_bins_of_a_nested_query_and_the_columns_of_a_relation():
    inner = {"data": {"bins": 2}, "find": "itemset", "where": "support >= 1"}
    result = itemsets({"query": inner}, objects=pd.DataFrame({"x": [1, 2, 3, 4]}))
    assert sorted(p.support for p in cpmine.match(result, pd.DataFrame({"x": [2, 8, 9, 9]}))) == [
        1,
        3,
    ]
    pairs = pd.DataFrame({"buyer": ["a"], "seller": ["b"]})
    (found,) = cpmine.match(
        cpmine.mine({"find": "nset"}, pairs), pairs.assign(z=1)[["seller", "z", "buyer"]]
    )
    assert (found.volume, found.meets_where) == (1, True)


def test_match_takes_next_months_export(tmp_path):
    data = {
        "path": write(tmp_path, "may.csv", "May,\nBill,item\n1,a\n1,b\n2,c\n"),
        "header_row": 2,
        "format": "long",
        "columns": {"id": "Bill"},
        "tables": {"items": write(tmp_path, "prices.csv", "item,price\na,1\nb,2\nc,4\n")},
    }
    result = itemsets(data, show=["items", "sum(i.price for i in items)"], keep="maximal")
    lines = "Bill,item\n7,a\n7,b\n7,new\n"
    for june in (
        write(tmp_path, "a.csv", lines),
        write(tmp_path, "b.csv", "June\n" + lines),
        {"7": ["a", "b", "new"]},
    ):
        matched = {p.text: list(p.values.values()) for p in cpmine.match(result, june)}
        assert matched == {"{a, b}": [["a", "b"], 3, True, ["7"]], "{c}": [["c"], None, False, []]}


def test_features_of_long_and_wide_frames():
    lines = pd.DataFrame({"id": [9, 9, 3, 3, 5], "item": list("ababc"), "q": [1, -1, 1, 1, -1]})
    query = {"data": {"where": "q > 0"}, "find": "itemset", "where": ["size == 2", "support >= 1"]}
    assert PatternFeatures(query).fit_transform(lines).toarray().tolist() == [[0], [1], [0]]
    wide = PatternFeatures({"find": "itemset"}).fit(pd.DataFrame({"y": [0, 1]}), [5, 6])
    assert wide.transform(pd.DataFrame({"y": [2, 1]})).toarray().tolist() == [[0], [1]]
    with pytest.raises(cpmine.DataError, match="has 1 columns, and had 2"):
        PatternFeatures({"find": "itemset"}).fit(np.eye(2)).transform(np.eye(1))


def test_a_pickle_keeps_the_edges_that_were_shown():
    query = {
        "find": "vertex_set",
        "per": "time",
        "where": "size == 2 and connected",
        "show": "edges",
    }
    result = cpmine.mine(query, [nx.path_graph("abc")])
    copied = pickle.loads(pickle.dumps(result))
    assert whole(copied) == whole(result)
    assert nx.utils.graphs_equal(copied[0].to_networkx(), result[0].to_networkx())
