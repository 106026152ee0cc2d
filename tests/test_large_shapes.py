"""No limit of 64 vertices or 256 labels, and no blow-up on symmetric leaves."""

import networkx as nx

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
