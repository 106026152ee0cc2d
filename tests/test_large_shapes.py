"""No limit of 64 vertices or 256 labels, and no blow-up on symmetric leaves."""

import random
from collections import Counter
from itertools import combinations

import networkx as nx
import pytest

import cpmine
from tests.helpers import subgraphs


def labelled(graph, label):
    nx.set_node_attributes(graph, {vertex: label(vertex) for vertex in graph}, "label")
    return graph


def test_a_cycle_of_150_like_vertices():
    result = subgraphs(None, "support == 2", objects=[nx.cycle_graph(150)] * 2)
    assert [each.size for each in result] == list(range(1, 151))
    assert len(list(result[-1].occurrences())) == 2


def test_a_path_of_300_different_labels():
    graphs = [labelled(nx.path_graph(300), str), labelled(nx.path_graph(290), str)]
    assert len(subgraphs(None, "support == 2", objects=graphs)) == 290 * 289 // 2
    assert [each.size for each in subgraphs(None, objects=graphs, keep="closed")] in (
        [289, 299],
        [299, 289],
    )


def test_a_star_of_80_like_leaves():
    result = subgraphs(None, objects=[nx.star_graph(80)])
    assert [each.size for each in result] == list(range(1, 81))
    assert len(list(result[1].occurrences())) == 80 * 79 // 2


def test_a_graph_of_over_65536_vertices():
    graph = labelled(nx.path_graph(70_000), lambda vertex: "end" if vertex > 69_997 else "mid")
    result = subgraphs(None, "size <= 2", '"end" in vertices', objects=[graph])
    assert len(result) == 4
    assert {69_999} < {v for each in result for place in each.occurrences() for v in place.vertices}


@pytest.mark.parametrize("types", [127, 255, 256, 257, 600])
def test_a_rare_kind_of_edge_is_not_mistaken_for_another(types):
    """Small graphs are packed, with few bits for a kind. The rare edge is in a large one."""
    pair = labelled(nx.path_graph(2), "AB".__getitem__)
    large = labelled(nx.path_graph(70), lambda v: "ABC"[v] if v < 3 else "")
    large.remove_edges_from(list(large.edges)[2:])
    others = [labelled(nx.path_graph(2), lambda v, n=n: f"x{n}") for n in range(types - 2)]
    # The large graph has the fewest edges of those that hold the pair, so it is looked at first.
    twice = nx.disjoint_union_all([pair] * 3)
    graphs = [large, *[twice] * 8, *others, *others]
    closed = subgraphs(None, '"A" in vertices', objects=graphs, keep="closed")
    assert sorted((each.size, each.support) for each in closed) == [(1, 9), (2, 1)]


def test_a_label_with_more_kinds_of_edge_than_a_word_has_bits():
    def fork(near, far):
        return labelled(nx.path_graph(3), lambda vertex: [f"{near}", "hub", f"{far}"][vertex])

    # The edge to "rare" leads, and two kinds that are 31 apart extend it in one graph.
    names = [f"n{number:02}" for number in range(62)]
    common = nx.disjoint_union_all([fork(name, name).subgraph([0, 1]) for name in names])
    forks = [[fork("rare", name) for name in names[first::31]] for first in range(31)]
    result = subgraphs(None, objects=[common] * 70 + list(map(nx.disjoint_union_all, forks)))
    assert Counter((each.size, each.support) for each in result) == {
        (1, 71): 62,
        (1, 31): 1,
        (2, 1): 62,
    }


@pytest.mark.parametrize("seed", range(3))
def test_cliques_around_hubs_and_of_over_64_vertices(seed):
    graph = nx.gnp_random_graph(400, 0.02, seed)
    graph.add_edges_from((hub, other) for hub in range(3) for other in range(3 + hub, 400, 1 + hub))
    graph.add_edges_from(combinations(range(100, 170), 2))
    graph.remove_edges_from([(100, 101), (150, 169)])
    query = {
        "find": "vertex_set",
        "where": "pseudo_clique(1)",
        "keep": "maximal",
        "show": "vertices",
    }
    found = [sorted(each["vertices"]) for each in cpmine.mine(query, graph)]
    assert sorted(found) == sorted(map(sorted, nx.find_cliques(graph)))


def test_rules_with_long_bodies_in_sparse_baskets():
    rng, core = random.Random(0), list(range(28))
    baskets = [core] * 3 + [core[:n] + core[n + 1 :] for n in core for _ in range(n % 3)]
    baskets += [rng.sample(range(28, 1500), 3) for _ in range(3000)]
    where = ["support >= 3", "len(body) >= 26", "len(head) == 1", "confidence > 0"]
    result = cpmine.mine(
        {"find": "rule", "where": where, "show": ["body", "len(body_cover)"]}, baskets
    )
    assert len(result) == 28 + 28 * 27
    for each in result:
        assert each["len(body_cover)"] == sum(set(each["body"]) <= set(b) for b in baskets[:31])
