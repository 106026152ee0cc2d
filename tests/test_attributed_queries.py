"""Covariations and trends past the sizes of the random tests."""

import random
from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cpmine
from tests.helpers import supports
from tests.set_cases import initials


@pytest.mark.parametrize("least", [1, 900_000])
def test_pairs_across_several_blocks(least):
    rng = np.random.default_rng(least)
    values = rng.normal(size=(4200, 1)) + rng.normal(size=(4200, 3))
    values[:, 0], values[rng.random(values.shape) < 0.05] = values[:, 0].round(), np.nan
    below = {name: column[:, None] < column for name, column in zip("abc", values.T, strict=True)}
    expected = {}
    for signs in product(["", "+", "-"], repeat=3):
        chosen = [(name, sign) for name, sign in zip("abc", signs, strict=True) if sign]
        if chosen and chosen[0][1] == "+":
            pairs = np.all([below[n] if sign == "+" else below[n].T for n, sign in chosen], axis=0)
            text = "{" + ", ".join(map("".join, chosen)) + "}"
            expected[text] = pairs.sum(), np.argsort(-pairs.sum(axis=0), kind="stable")[:2].tolist()
    query = {"find": "covariation", "where": f"support >= {least}"}
    frame = pd.DataFrame(values, columns=list("abc"), index=[f"{row:04}" for row in range(4200)])
    result = cpmine.mine(query | {"show": ["support", "representatives(2)"]}, frame)
    found = {e.text: (e.support, list(map(int, e["representatives(2)"]))) for e in result}
    assert found == {text: each for text, each in expected.items() if each[0] >= least}


def test_a_sum_of_supports_needs_no_pairs_in_memory():
    query = {"find": "covariation", "where": "support + frequency > 3", "show": "support + support"}
    assert cpmine.mine(query, pd.DataFrame({"a": [1, 2, 3]}))[0]["support + support"] == 6


def test_emergence_reads_a_column_that_is_not_mined():
    frame = pd.DataFrame({"a": [1, 2, 3, 4], "class": [0, 1, 0, 1]})
    query = {"data": {"attributes": "a"}, "find": "covariation", "mirrors": True}
    for backend in ("native", "sat", "cpsat"):
        found = cpmine.mine(query | {"where": 'emergence("class") == 3'}, frame, backend=backend)
        assert supports(found) == {"{a+}": 6}
    listed = cpmine.mine(query | {"where": '"a-" in variations', "show": "pairs"}, frame[:3])
    assert listed[0].pairs == [(1, 0), (2, 0), (2, 1)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"where": 'any(v.sign == "+" for v in variations)'}, "mirrors: true"),
        ({"where": "initials > 1"}, "mirrors: true"),
        ({"show": 'emergence("a")'}, "mirrors: true"),
        ({"show": 'emergence("z")', "mirrors": True}, 'unknown attribute "z"'),
        ({"where": "sum(1 for p in pairs) > 2"}, "only be counted"),
        ({"show": "representatives(0)"}, "whole number above 0"),
        ({"data": {"topology": "degree"}}, "needs edges"),
    ],
)
def test_mistakes_in_a_query_for_covariations(keys, message):
    with pytest.raises(cpmine.CpmineError, match=message):
        cpmine.mine(
            {"find": "covariation", **keys}, pd.DataFrame({"a": [1, 2]}), plugins=[initials]
        )


def rising(graph):
    snapshots = [graph.copy(), graph.copy()]
    for value, snapshot in enumerate(snapshots):
        nx.set_node_attributes(snapshot, value, "x")
    return snapshots


def groups(graph, where, keep="maximal"):
    query = {"find": "trend_subgraph", "where": where, "keep": keep, "show": "vertices"}
    return sorted(sorted(each.vertices) for each in cpmine.mine(query, rising(graph)))


def test_a_large_sparse_graph():
    sizes = [3, 700, 2, 40, 1]
    graph = nx.disjoint_union_all(map(nx.cycle_graph, sizes))
    assert sorted(map(len, groups(graph, ["connected", "len(vertices) >= 3"]))) == [3, 40, 700]
    assert len(groups(graph, ["diameter <= 2", "len(vertices) >= 3"])) == 741


def test_maximal_looks_past_one_more_vertex():
    assert groups(nx.cycle_graph(5), "diameter <= 2") == [[0, 1, 2, 3, 4]]
    assert len(groups(nx.cycle_graph(5), "diameter <= 2", "locally_maximal")) == 6


@pytest.mark.parametrize("seed", range(3))
def test_distances_among_more_than_64_vertices(seed):
    tree = nx.random_labeled_tree(150, seed=seed)
    balls = {frozenset(nx.ego_graph(tree, centre, 2)) for centre in tree}
    widest = [each for each in balls if not any(each < other for other in balls)]
    assert groups(tree, "diameter <= 4") == sorted(map(sorted, widest))
    dense = nx.complete_graph(100)
    dense.remove_edges_from(random.Random(seed).sample(list(combinations(dense, 2)), 6))
    assert groups(dense, "diameter <= 1") == sorted(map(sorted, nx.find_cliques(dense)))
    assert groups(dense, "diameter == 2") == [list(range(100))]
