"""Subgraphs of one graph: readers, larger graphs, hard patterns and limits."""

import random
from functools import partial
from unittest import mock

import igraph
import networkx as nx
import pytest

import cpmine
from cpmine.backends.native.motifs import packing, worker
from cpmine.languages.subgraph import motif_space
from tests.helpers import run_cli, subgraphs, write

MEASURES = ["mni", "harmful_overlap", "mis_edge", "mis_vertex"]
LG = "v 1 B\nv 2 A\nv 3 A\nv 4 A\ne 1 2 x\ne 1 3 x\ne 1 4 x\ne 2 1 x\ne 4 4 y\ne 1 2 z\n"
NODES = "id,label\n1,B\n2,A\n3,A\n4,A\n"
EDGES = "source,target,label\n1,2,x\n1,3,x\n1,4,x\n2,1,x\n4,4,y\n1,2,z\n"


def measures(source, *where, objects=None, **keys):
    result = subgraphs(source, *where, objects=objects, show=MEASURES, **keys)
    assert result.complete
    return {each.text: tuple(each.values.values()) for each in result}


def as_networkx(directed):
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    graph.add_nodes_from((v, {"label": label}) for v, label in zip("1234", "BAAA", strict=True))
    for line in EDGES.split()[1:]:
        graph.add_edge(*line.split(",")[:2], label=line[-1])
    return graph


@pytest.mark.parametrize("directed", [False, True])
def test_every_source_gives_the_same_patterns(directed, tmp_path):
    graph, flag = as_networkx(directed), {"directed": directed}
    expected = measures({"path": write(tmp_path, "g.lg", "t # 1\n" + LG), **flag})
    assert (1, 1, 3, 1) in expected.values()
    nx.write_graphml(graph, tmp_path / "g.graphml")
    nodes, edges = write(tmp_path, "d/nodes.csv", NODES), write(tmp_path, "d/edges.csv", EDGES)
    renamed = write(tmp_path, "e.csv", EDGES.replace("source,target,label", "from,to,kind"))
    columns = {"source": "from", "target": "to", "edge_label": "kind"}
    for source in [
        {"path": write(tmp_path, "bare.lg", "# t 1\n" + LG), **flag},
        {"path": nodes.parent, **flag},
        {"path": edges, "tables": {"vertices": nodes}, **flag},
        {"path": renamed, "columns": columns, "tables": {"vertices": nodes}, **flag},
        tmp_path / "g.graphml",
    ]:
        assert measures(source) == expected, source
    named = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
    assert measures(None, objects=graph) == measures(None, objects=named) == expected


def test_loops_and_repeated_edges_are_counted(tmp_path):
    summary = subgraphs(write(tmp_path, "g.lg", LG), "mni >= 1").summary
    assert "5 edges; self-loops: 1; repeated edges left out: 1" in str(summary)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"nodes.csv": NODES[:-4]}, r'edges.csv:4: .* no row for the vertex "4"'),
        ({"nodes.csv": NODES + "2,B\n"}, r'nodes.csv:6: the vertex "2" is listed twice'),
        ({"nodes.csv": NODES.replace("3,A", "3,")}, r"nodes.csv:4: this row has no label"),
        ({"nodes.csv": NODES.replace("label", "kind")}, r"columns: \{label: NAME\}"),
        ({"edges.csv": EDGES + ",2,x\n"}, r"edges.csv:8: this edge has no source"),
    ],
)
def test_faults_in_an_edge_list_are_located(files, words, tmp_path):
    for name, text in ({"nodes.csv": NODES, "edges.csv": EDGES} | files).items():
        write(tmp_path, name, text)
    with pytest.raises(cpmine.DataError, match=words):
        subgraphs(tmp_path, "mni >= 1")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1, 2\n2, 3\n", "g.txt:1: an edge is two names"),
        ("u v\n1 2\n2 3\n", "g.txt:1: this looks like a header"),
    ],
)
def test_an_ambiguous_list_of_pairs_is_refused(text, words, tmp_path):
    with pytest.raises(cpmine.DataError, match=words):
        subgraphs(write(tmp_path, "g.txt", text), "mni >= 1")


def test_weights_are_no_labels_and_other_attributes_are_asked_about():
    club = nx.karate_club_graph()
    with pytest.raises(cpmine.DataError, match=r"data\[0\]: vertex 0 has no 'label'; it has club"):
        subgraphs(None, "mni >= 1", objects=club)
    assert (
        len(subgraphs({"columns": {"label": "club"}}, "mni >= 1", "size == 1", objects=club)) == 3
    )


def test_listing_occurrences_ends_with_the_timeout_or_at_its_limit(tmp_path):
    edges = nx.to_pandas_edgelist(nx.gnm_random_graph(400, 900, seed=1))
    query = {"find": "subgraph", "where": "mni >= 1 and size <= 3", "show": "occurrences"}
    with (
        mock.patch.object(motif_space, "MOST_LISTED", 500),
        pytest.raises(cpmine.CpmineError, match="over 500"),
    ):
        cpmine.mine(query, edges).to_pandas()
    write(
        tmp_path,
        "g.lg",
        "".join(f"v {v} {v % 9}\n" for v in range(60))
        + "".join(f"e {a} {b}\n" for a in range(60) for b in range(a)),
    )
    text = "{data: g.lg, find: subgraph, where: mni >= 1 and size <= 4, show: occurrences}"
    run = run_cli(
        "run", write(tmp_path, "q.yaml", text), "--timeout", 0.5, "-o", tmp_path / "o.csv"
    )
    assert run.returncode == 3


def test_broken_graphml_is_named(tmp_path):
    with pytest.raises(cpmine.DataError, match=r"not valid GraphML: .*line 1"):
        subgraphs(write(tmp_path, "g.graphml", "<graphml><graph"), "mni >= 1")


def test_support_on_one_graph_explains_the_measures(tmp_path):
    write(tmp_path, "g.lg", LG)
    run = run_cli(
        "run", write(tmp_path, "q.yaml", "{data: g.lg, find: subgraph, where: support >= 2}")
    )
    assert (run.returncode, "`mni`" in run.stderr, "q.yaml:1" in run.stderr) == (2, True, True)
    with pytest.raises(cpmine.DataError, match="name a measure for it: mni"):
        subgraphs(write(tmp_path, "e.csv", EDGES), "support >= 2")
    with pytest.raises(cpmine.QueryError, match="one kind or the other"):
        subgraphs(tmp_path / "g.lg", "mni >= 1", "frequency > 0")


def test_top_k_needs_no_threshold_and_occurrences_are_in_the_users_ids():
    graph = nx.relabel_nodes(nx.cycle_graph(12), lambda vertex: f"v{vertex}")
    for measure, values in [("mis_edge", [12, 6, 4]), ("mis_vertex", [6, 4, 3])]:
        result = subgraphs(None, objects=graph, keep={"top": 3, "by": measure})
        assert result.columns == ["pattern", "size", measure]
        assert [each[measure] for each in result] == values
    assert {frozenset(each.vertices) for each in result[0].occurrences()} == set(
        map(frozenset, graph.edges)
    )


@pytest.mark.parametrize("seed", range(4))
def test_mni_of_larger_patterns_equals_networkx(seed):
    rng = random.Random(seed)
    graph = nx.gnm_random_graph(150, 170, seed=seed, directed=seed % 2 == 1)
    nx.set_node_attributes(graph, {v: rng.choice("AAB") for v in graph}, "label")
    nx.set_edge_attributes(graph, "x", "label")
    matcher = nx.isomorphism.DiGraphMatcher if graph.is_directed() else nx.isomorphism.GraphMatcher
    result = subgraphs(None, "mni >= 4", "size <= 6", objects=graph)
    for pattern in rng.sample(list(result), 12):
        shape = pattern.to_networkx()
        maps = list(matcher(graph, shape, lambda a, b: a == b).subgraph_monomorphisms_iter())
        images = {(own, image) for each in maps for image, own in each.items()}
        assert pattern.mni == min(sum(own == vertex for own, _ in images) for vertex in shape)
    higher = subgraphs(None, "mni >= 12", "size <= 6", objects=graph, show="size")
    assert set(higher) == {each for each in result if each.mni >= 12}


@pytest.mark.parametrize("seed", range(40))
def test_single_edges_are_packed_as_networkx_matches_them(seed):
    graph = nx.gnm_random_graph(60, 50 + 2 * seed, seed=seed)
    graph = nx.disjoint_union(graph, nx.relaxed_caveman_graph(9, 3 + seed % 3, 0.15, seed=seed))
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    (edge,) = subgraphs(None, "size == 1", objects=graph, show="mis_vertex")
    assert edge.mis_vertex == len(nx.max_weight_matching(graph))


@pytest.mark.parametrize("seed", range(3))
def test_long_cycles_equal_networkx(seed):
    """Seeking one from the path between two dense parts is hard enough to be confined."""
    graph = nx.disjoint_union(nx.gnm_random_graph(30, 62, seed=seed), nx.cycle_graph(8))
    nx.add_path(graph, [0, "a", "b", 30])
    nx.add_path(graph, [1, "c", "d", "e", "f", "g", 2])
    on_cycles = {length: set() for length in range(3, 11)}
    for cycle in nx.simple_cycles(graph, length_bound=10):
        on_cycles[len(cycle)].update(cycle)
    result = subgraphs(
        None, "max_degree <= 2", "cycles == 1", "size <= 10", "mni >= 1", objects=graph
    )
    assert {each.size: each.mni for each in result} == {n: len(v) for n, v in on_cycles.items()}


def test_a_pattern_of_over_64_vertices():
    result = subgraphs(None, "mni >= 4", "size >= 68", objects=nx.path_graph(72))
    assert {each.size: each.mni for each in result} == {68: 4, 69: 4}


@pytest.mark.parametrize("keep", [[], *({"top": 9, "by": name} for name in MEASURES)], ids=str)
def test_hard_patterns_wait_and_none_is_lost(keep):
    query = partial(
        measures, None, "size <= 4", objects=nx.gnm_random_graph(11, 15, seed=2), keep=keep
    )
    expected = query()
    with mock.patch.object(worker, "_FIRST_EFFORT", 1):
        assert list(query().items()) == list(expected.items())


def test_a_hard_pattern_ends_with_the_timeout():
    graph = nx.gnm_random_graph(300, 900, seed=1)
    query = {"find": "subgraph", "where": "size <= 4", "show": "mis_edge"}
    result = cpmine.mine(query, graph, timeout=2)
    assert (result.summary.stopped_by, result[0].mis_edge) == ("timeout", 900)


def test_a_hard_pattern_does_not_hold_up_a_ranking():
    graph = nx.disjoint_union(nx.gnm_random_graph(300, 900, seed=1), nx.Graph([(0, 1), (2, 3)]))
    nx.set_node_attributes(graph, {vertex: "HE"[vertex >= 300] for vertex in graph}, "label")
    query = {"find": "subgraph", "where": "size <= 3", "keep": {"top": 10, "by": "mis_edge"}}
    with mock.patch.object(worker, "_FIRST_EFFORT", 1000):
        result = cpmine.mine(query, graph, timeout=3)
    assert "(0 E)-[]-(1 E)" in map(str, result)


def test_a_pattern_left_undecided_makes_the_result_partial():
    def in_triangles(count):
        graph = nx.disjoint_union_all([nx.complete_graph(3)] * count)
        with mock.patch.object(packing, "MOST_EMBEDDINGS", 20):
            return subgraphs(None, "size <= 2", "mis_edge >= 1", objects=graph)

    assert [each.mis_edge for each in in_triangles(3)] == [9, 3]
    assert ((harder := in_triangles(5)).summary.stopped_by, len(harder)) == ("undecided", 1)
    assert "For its mis_edge, (0" in str(harder.summary)


def test_bounds_alone_settle_the_paths_through_a_hub():
    graph = nx.Graph([*nx.star_graph(1501).edges, ("a", "b")])
    assert [
        each.mis_edge for each in subgraphs(None, "size == 2", objects=graph, show="mis_edge")
    ] == [750]
