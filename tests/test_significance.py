"""The `significant` step, and the randomisations behind it."""

from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cpmine
from cpmine.significance.swaps import Edges, swapped


def noisy(against, seed, planted=False):
    rng = np.random.default_rng(seed)
    if against == "rewire":
        graph = nx.gnm_random_graph(40, 70, seed=seed)
        graph.add_edges_from(combinations(range(6 * planted), 2))
        return (
            {"find": "vertex_set", "where": ["density == 1", "size >= 3"], "keep": ["maximal"]},
            graph,
            "len(edges)",
        )
    matrix = rng.random((200, 8)) < np.linspace(0.1, 0.5, 8)
    matrix[: 25 * planted, :2] = True
    if against == "swap":
        return {"find": "itemset", "where": ["support >= 6"]}, matrix, "support"
    frame = pd.DataFrame(matrix).assign(
        label=(rng.random(200) < 0.3) | (np.arange(200) < 25 * planted)
    )
    query = {"data": {"metadata": "label"}, "find": "itemset", "where": ["positives(label) >= 5"]}
    return query, frame, "chi_square(label)"


def significant(against, seed, planted=False, level=0.05, runs=19, **options):
    query, data, by = noisy(against, seed, planted)
    step = {"significant": level, "by": by, "against": against, "runs": runs, "seed": seed}
    return cpmine.mine(query | {"keep": [*query.get("keep", []), step]}, data, **options)


@pytest.mark.parametrize("against", ["swap", "shuffle", "rewire"])
def test_noise_is_seldom_significant(against):
    """At 5%, over 5 of 40 would happen once in seventy times."""
    assert sum(bool(significant(against, seed)) for seed in range(40)) <= 5


@pytest.mark.parametrize(
    ("against", "text"),
    [("swap", "{0, 1}"), ("shuffle", "{0, 1}"), ("rewire", "{0, 1, 2, 3, 4, 5}")],
)
def test_a_planted_pattern_is_found(against, text):
    found = {each.text: each.p_value for each in significant(against, 1, True, runs=99)}
    assert found[text] == 0.01
    assert max(found.values()) <= 0.05


def test_p_values_depend_on_nothing_but_the_seed():
    runs = (
        significant("swap", 2, True, 1, **options)
        for options in ({"jobs": 1}, {"jobs": 3}, {"push": False}, {"backend": "sat"})
    )
    first, *others = ({each.text: each.p_value for each in result} for result in runs)
    assert len(set(first.values())) > 2
    assert others == [first] * 3


def test_motifs_against_rewired_graphs():
    graph = nx.disjoint_union_all([nx.cycle_graph(3)] * 15)
    step = {"significant": 0.05, "by": "mni", "against": "rewire", "runs": 19}
    result = cpmine.mine(
        {"find": "subgraph", "where": ["mni >= 3", "size <= 3"], "keep": step}, graph
    )
    assert [(each.size, len(each.to_networkx()), each.p_value) for each in result] == [(3, 3, 0.05)]


def test_a_shuffle_that_mines_once_gives_the_same_p_values():
    query, frame, by = noisy("shuffle", 3, True)
    step = {"significant": 1, "by": by, "against": "shuffle", "runs": 30}
    results = (
        cpmine.mine(
            query | {"where": where, "keep": [step, {"bottom": 9, "by": "p_value", "ties": True}]},
            frame,
        )
        for where in ("support >= 9", "positives(label) + negatives(label) >= 9")
    )
    once, each_time = ([(p.text, p.p_value) for p in result] for result in results)
    assert once == each_time
    assert [p for _, p in once] == sorted(p for _, p in once)


def test_a_stopped_test_claims_only_what_its_runs_show():
    result = significant("swap", 1, True, runs=10**6, timeout=0.3)
    assert not result.complete
    assert "of 1,000,000 random data sets" in str(result.summary)
    assert all(each.p_value > 1e-4 for each in result)


@pytest.mark.parametrize("is_directed", [False, True])
def test_swaps_keep_degrees_and_reach_each_graph_equally_often(is_directed):
    tails, heads = np.array([[0, 1, 2, 3, 4], [1, 2, 3, 4, 0]])
    edges, rng, seen = (
        Edges(tails, heads, 0 * tails, np.full(5, not is_directed), is_directed),
        np.random.default_rng(0),
        Counter(),
    )
    for _ in range(3000):
        edges = swapped(edges, rng)
        pairs = zip(edges.tails.tolist(), edges.heads.tolist(), strict=True)
        seen[frozenset(pairs if is_directed else map(frozenset, pairs))] += 1
        assert np.bincount(np.r_[edges.tails, edges.heads]).tolist() == [2] * 5
    assert set(map(len, seen)) == {5}
    # The derangements of five, and the cycles on five vertices.
    assert len(seen) == (44 if is_directed else 12)
    assert max(seen.values()) < 2.2 * min(seen.values())


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"keep": "significant"}, "write it as"),
        ({"keep": {"significant": 5, "by": "size", "against": "swap"}}, "at most 1"),
        (
            {"keep": {"significant": 0.0001, "by": "size", "against": "swap"}},
            "needs `runs` from 9,999",
        ),
        (
            {"keep": {"significant": 0.05, "by": "size", "against": "rewire"}},
            "Choose from: shuffle, swap",
        ),
        ({"keep": {"significant": 0.05, "by": "size", "against": "shuffle"}}, "reads none"),
        ({"keep": {"significant": 0.05, "by": "len(entries)", "against": "swap"}}, "no `entries`"),
        ({"show": "p_value"}, "after a `significant` step"),
    ],
)
def test_a_test_that_cannot_be_made_says_why(keys, words):
    with pytest.raises(cpmine.QueryError, match=words):
        cpmine.mine({"find": "itemset", **keys}, [["a"]])


def test_swaps_keep_values_in_their_columns():
    def reported(seed):
        frame = pd.DataFrame(np.random.default_rng(seed).choice(list("xy"), (300, 3)))
        step = {"significant": 0.05, "by": "support", "against": "swap", "runs": 19}
        return bool(cpmine.mine({"find": "itemset", "where": "size == 2", "keep": step}, frame))

    assert sum(map(reported, range(10))) <= 2


def test_size_in_each_snapshot_and_one_without_edges():
    graph = nx.disjoint_union(nx.complete_graph(5), nx.cycle_graph(40))
    step = {"significant": 0.05, "by": "size", "against": "rewire", "runs": 19}
    query = {
        "find": "vertex_set",
        "per": "time",
        "where": "density == 1",
        "keep": ["maximal", step],
    }
    result = cpmine.mine(query, [graph, nx.empty_graph(3), graph])
    assert [(each.time, each.size) for each in result] == [(0, 5), (2, 5)]


def test_a_choice_made_by_a_nested_query_cannot_be_tested():
    inner = {"data": {"metadata": "label"}, "find": "itemset", "where": "positives(label) >= 30"}
    step = {"significant": 0.05, "by": "positives(label)", "against": "shuffle"}
    with pytest.raises(cpmine.QueryError, match="nested query reads"):
        cpmine.mine(
            {"data": {"query": inner}, "find": "itemset", "keep": step}, noisy("shuffle", 0)[1]
        )
