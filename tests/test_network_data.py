"""Times, windows, attributes and topology: clean, as people save them, and broken."""

import random
from unittest import mock

import igraph
import networkx as nx
import pandas as pd
import pytest

import cpmine
from tests.helpers import write

EDGES = "source,target,time\na,b,1\nb,c,1\na,b,2\na,c,10\n"
NODES = "id,time,x,team\na,1,1,p\nb,1,1,p\nc,1,5,q\na,2,2,p\nb,2,3,p\nc,2,,q\na,10,0,p\nb,10,4,p\n"


def folder(tmp_path, edges=EDGES, nodes=NODES):
    write(tmp_path, "edges.csv", edges)
    write(tmp_path, "nodes.csv", nodes)
    return tmp_path


def trends(data, objects=None):
    query = {"data": data, "find": "trend_subgraph", "keep": "maximal"}
    return cpmine.mine(query, objects)


def texts(result):
    return sorted(each.text for each in result)


def edges_by_time(data, objects=None):
    query = {"data": data, "find": "vertex_set", "per": "time", "where": "size == 2 and connected"}
    result = cpmine.mine(query | {"show": "sum(e.weight for e in edges)"}, objects)
    return [(each.text, *each.values.values()) for each in result]


def computed(graph, *topology):
    name = topology[0] if isinstance(topology[0], str) else next(iter(topology[0]))
    query = {"data": {"topology": list(topology)}, "find": "vertex_set", "where": "size == 1"}
    shown = {"show": ["vertices", f"sum(v.{name} for v in vertices)"]}
    pairs = (each.values.values() for each in cpmine.mine(query | shown, graph))
    return {vertices[0]: value for vertices, value in pairs}


def test_every_source_gives_the_same_trends(tmp_path):
    expected = ["{a, b} x {1} x {x+}", "{a} x {2} x {x-}", "{b} x {1, 2} x {x+}"]
    assert texts(result := trends(folder(tmp_path))) == expected
    assert "missing values: 2 (2 of x)" in result.summary.data
    assert "not mined: team" in result.summary.data
    frames = {name: pd.read_csv(tmp_path / f"{name}.csv") for name in ("edges", "nodes")}
    assert texts(trends(None, frames)) == expected
    beside = {"path": tmp_path / "edges.csv", "tables": {"vertices": tmp_path / "nodes.csv"}}
    assert texts(trends(beside)) == expected
    saved = [
        "\ufeff" + text.replace("time", "Week").replace(",", " ;").replace("\n", "\r\n\r\n")
        for text in (EDGES, NODES)
    ]
    data = {"path": folder(tmp_path, *saved), "delimiter": ";", "columns": {"time": "week"}}
    assert texts(trends(data)) == expected


def test_an_empty_graph_is_still_a_snapshot():
    graphs = [nx.empty_graph("a"), nx.Graph(), nx.empty_graph("a"), nx.empty_graph("a")]
    for graph, value in zip(graphs, (1, 0, 2, 1), strict=True):
        nx.set_node_attributes(graph, value, "x")
    assert texts(trends(None, graphs)) == ["{a} x {2} x {x-}"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("time != 2", ["{a} x {1} x {x-}", "{b} x {1} x {x+}"]),
        ("x >= 2", ["{b} x {2} x {x+}"]),
        ('name != "b"', ["{a} x {1} x {x+}", "{a} x {2} x {x-}"]),
    ],
)
def test_where_drops_snapshots_or_vertices(tmp_path, where, expected):
    assert texts(trends({"path": folder(tmp_path), "where": where})) == expected


def test_windows_sum_contacts_and_keep_empty_snapshots(tmp_path):
    rows = ["a,b,2024-01-03 09:10", "b,a,2024-01-03T09:50:00", "a,c,2024-01-03 12:00"]
    path = write(tmp_path, "c.csv", "\n".join(["source,target,time", *rows]))
    hourly = [("{a, b}", "2024-01-03T09:00:00", 2), ("{a, c}", "2024-01-03T12:00:00", 1)]
    assert edges_by_time({"path": path, "window": "1h"}) == hourly
    assert edges_by_time({"window": "60m"}, pd.read_csv(path)) == hourly
    assert edges_by_time({"path": path, "window": "1h", "where": "weight >= 2"}) == hourly[:1]
    assert {time for _, time, _ in edges_by_time({"path": path, "window": "1w"})} == {"2024-01-01"}
    shifted = {"path": path, "window": {"size": "1h", "origin": "2024-01-01 00:30"}}
    assert [weight for *_, weight in edges_by_time(shifted)] == [1, 1, 1]
    degrees = trends({"path": path, "window": "1h", "topology": "degree"})
    assert "4 snapshots" in degrees.summary.data
    assert "{a, c} x {2024-01-03T11:00:00} x {degree+}" in texts(degrees)


def test_weights_are_summed_exactly_and_dates_follow_their_format(tmp_path):
    text = "source,target,time,weight\na,b,02/03/2024,0.1\na,b,02/03/2024,0.2\na,b,01/04/2024,1\n"
    data = {"path": write(tmp_path, "c.csv", text), "time_format": "%d/%m/%Y", "window": "1d"}
    assert edges_by_time(data | {"where": "weight == 0.3"}) == [("{a, b}", "2024-03-02", 0.3)]


@pytest.mark.parametrize(
    ("edges", "nodes", "keys", "message"),
    [
        (
            EDGES,
            NODES + "a,2.0,7,p\n",
            {},
            r'nodes.csv:10: id "a" is in this snapshot .*nodes.csv:5',
        ),
        (EDGES, NODES.replace("b,2,3", "b,2,3kg"), {}, 'nodes.csv:6: x: "3kg" is not a number'),
        (EDGES, NODES, {"attributes": "team"}, 'nodes.csv:2: team: "p" is not a number'),
        (EDGES, "id,time,x\na,1,3 kg\na,2,4 kg\n", {}, 'nodes.csv:2: x: "3 kg" is not a number'),
        (EDGES, NODES, {"attributes": "y"}, 'unknown attribute "y"'),
        (EDGES + "a,b,03/04/2024\n", NODES, {}, "edges.csv:6: the time .* is ambiguous"),
        (EDGES + "a,b,2024-04-03\n", NODES, {}, "edges.csv:6: this time is a date"),
        (EDGES + "a,b,\n", NODES, {}, "edges.csv:6: this row has no time"),
        (EDGES, NODES, {"time_format": "%d/%m"}, "nodes.csv:2: .* does not fit"),
        (EDGES, NODES, {"window": 0.000001}, "limit is 1,000,000"),
        ("source,target,time\na,b,20240131\n", "id\na\n", {"window": "1d"}, "look like seconds"),
        (EDGES, NODES, {"window": "3 months"}, "the units of time are"),
        (EDGES, "id,x\na,1\n", {}, "no attribute to mine"),
        (EDGES, "id,x\na,1\n", {"attributes": "x"}, "x has no times"),
        ("source,target\na,b\n", "id,x\na,1\n", {}, 'unknown column "time"'),
        (EDGES, NODES.replace("x", "degree"), {"topology": "degree"}, "both a column and"),
    ],
)
def test_bad_input_names_its_place(tmp_path, edges, nodes, keys, message):
    with pytest.raises(cpmine.CpmineError, match=message):
        trends({"path": folder(tmp_path, edges, nodes), **keys})


@pytest.mark.parametrize(
    ("form", "cells"),
    [
        (None, ["2024-01-01 09:00:00", "2024-01-01T11:00", "2024-01-02"]),
        (None, ["2024-01-01 11:00+02:00", "2024-01-01 11:00Z", "2024-01-01 23:00-01:00"]),
        ("%d/%m/%y %H", ["01/01/24 09", "01/01/24 11", "02/01/24 00"]),
    ],
)
def test_dates_are_compared_as_dates(tmp_path, form, cells):
    rows = (f"{end},z,{cell},1,{end}\n" for end, cell in zip("abc", cells, strict=True))
    path = write(tmp_path, "e.csv", "source,target,time,id,item\n" + "".join(rows))
    data = {"path": path} | ({"time_format": form} if form else {})
    pairs = {"find": "vertex_set", "where": "size == 2 and connected"}
    for query in (pairs, pairs | {"per": "time"}, {"find": "sequence", "where": "size == 1"}):

        def kept(where, query=query):
            return [
                text[1] for text in texts(cpmine.mine(query | {"data": data | {"where": where}}))
            ]

        assert kept('"2024-01-01 10:00:00" <= time <= "2024-01-02"') == ["b", "c"]
        assert kept('time == "2024-01-01T09:00"') == ["a"]
        with pytest.raises(cpmine.CpmineError, match="no ISO date"):
            kept('time >= "02/01/2024"')


def test_what_pandas_saves_and_holds(tmp_path):
    expected = texts(trends(folder(tmp_path)))
    frames = {name: pd.read_csv(tmp_path / f"{name}.csv") for name in ("edges", "nodes")}
    for name, frame in frames.items():
        frame.to_csv(tmp_path / f"{name}.csv")
    assert texts(trends(tmp_path)) == expected
    assert (
        texts(trends(None, frames | {"nodes": frames["nodes"].set_index(["id", "time"])}))
        == expected
    )
    frames["nodes"][["x"]].to_csv(tmp_path / "plain.csv")
    assert texts(cpmine.mine({"data": tmp_path / "plain.csv", "find": "covariation"})) == ["{x+}"]


def test_contacts_are_chosen_by_kind_before_they_are_summed(tmp_path):
    path = write(tmp_path, "c.csv", "source,target,time,kind\na,b,1,call\nb,a,2,sms\na,b,3,call\n")
    data = {"path": path, "window": 5, "where": ['kind == "call"', "weight >= 2"]}
    assert edges_by_time(data) == [("{a, b}", 0, 2)]
    plain = {"path": write(tmp_path, "c.txt", "a b 1\nb a 3\n"), "columns": {"time": "weight"}}
    assert edges_by_time(plain | {"window": 5}) == [("{a, b}", 0, 2)]


def test_one_time_of_a_dynamic_graph_and_a_time_that_is_only_an_attribute(tmp_path):
    query = {"data": {"path": folder(tmp_path), "where": "time == 1"}, "find": "covariation"}
    assert [(each.text, each.support) for each in cpmine.mine(query)] == [("{x+}", 2)]
    pairs = query | {
        "find": "vertex_set",
        "where": "connected and max(v.time for v in vertices) > 7",
    }
    folder(tmp_path, nodes="id,time\na,5\nb,6\nc,9\n")
    assert texts(cpmine.mine(pairs)) == ["{a, b, c}", "{b, c}", "{c}"]
    folder(tmp_path, "source,target\na,b\n", "id\na\n")
    with pytest.raises(cpmine.QueryError, match='unknown attribute "time"'):
        cpmine.mine(query | {"find": "vertex_set"})


def test_numbers_that_share_a_float_still_differ(tmp_path):
    text = "a,b\n9007199254740992,1\n9007199254740993,2\n9007199254740993.0,3\n"
    query = {"data": write(tmp_path, "t.csv", text), "find": "covariation", "where": "size == 2"}
    assert {each.text: each.support for each in cpmine.mine(query)} == {
        "{a+, b+}": 2,
        "{a+, b-}": 0,
    }


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("degree", lambda graph: dict(graph.degree)),
        ("clustering", nx.clustering),
        ("coreness", nx.core_number),
        ("betweenness", lambda graph: nx.betweenness_centrality(graph, normalized=False)),
        ("closeness", nx.closeness_centrality),
        ("pagerank", lambda graph: nx.pagerank(graph, tol=1e-13, max_iter=1000)),
    ],
)
def test_topology_agrees_with_networkx(name, reference):
    graph = nx.disjoint_union_all([nx.karate_club_graph(), nx.path_graph(3), nx.empty_graph(1)])
    graph = nx.Graph(nx.to_dict_of_lists(graph))
    assert computed(graph, name) == pytest.approx(reference(graph))


def test_vertices_that_are_alike_stay_tied():
    graph = nx.disjoint_union_all([nx.star_graph(5), nx.path_graph(2), nx.star_graph(5)])
    assert sorted(set(computed(graph, "eigenvector").values())) == [0, pytest.approx(5**-0.5), 1]
    assert len(set(computed(nx.cycle_graph(11), "pagerank").values())) == 1


def test_communities_and_quasi_cliques():
    graph = nx.barbell_graph(5, 0)
    assert set(computed(graph, "community_size").values()) == {5}
    assert set(computed(graph, "largest_quasi_clique").values()) == {5}
    counts = computed(graph, {"quasi_cliques": {"gamma": 1, "min_size": 2}})
    assert counts == dict.fromkeys(graph, 1) | {4: 2, 5: 2}


def test_slow_attributes_are_computed_once(tmp_path, capsys):
    from cpmine.data import topology

    graph = nx.gnm_random_graph(80, 200, random.Random(1))
    slow = {"_SLOW": 1, "_STEPS_PER_UPDATE": 1, "cache_folder": lambda name: tmp_path}
    with mock.patch.multiple(topology, **slow):
        first = computed(graph, "betweenness")
        assert "Computing the betweenness" in capsys.readouterr().err
        with mock.patch.object(igraph.Graph, "betweenness", side_effect=AssertionError):
            assert computed(graph, "betweenness") == first
        graph.remove_edge(*next(iter(graph.edges)))
        assert computed(graph, "betweenness") != first
    assert computed(graph, "betweenness") == pytest.approx(
        nx.betweenness_centrality(graph, normalized=False)
    )


@pytest.mark.parametrize(
    ("nodes", "columns", "scores"),
    [
        ("team,id,score\n2,1,10\n2,2,20\n3,3,30", {}, [10, 20, 30]),
        ("vertex,id,score\n1,7,10\n2,8,20\n3,1,30", {}, [10, 20, 30]),
        ("team,id,score\n2,1,10\n3,2,20\n1,3,30", {"id": "id"}, [10, 20, 30]),
        ("team,id,score\n2,1,10\n3,2,20\n1,3,30", {"id": "team"}, [30, 10, 20]),
        ("team,id,score\n2,1,10\n3,2,20\n1,3,30", {}, None),
    ],
)
def test_nodes_join_on_the_column_that_holds_the_vertices(nodes, columns, scores, tmp_path):
    write(tmp_path, "edges.csv", "source,target\n1,2\n2,3")
    write(tmp_path, "nodes.csv", nodes)
    query = {"data": {"path": tmp_path, "columns": columns}, "find": "vertex_set"}
    query |= {"where": "size == 1", "show": (score := "sum(v.score for v in vertices)")}
    if scores is None:
        with pytest.raises(cpmine.DataError, match='both "team" and id'):
            cpmine.mine(query)
    else:
        assert [each[score] for each in sorted(cpmine.mine(query), key=str)] == scores


def test_an_attribute_named_id_does_not_rename_vertices_over_time():
    nx.set_node_attributes(graph := nx.Graph([(1, 2), (2, 3)]), {1: 3, 2: 1, 3: 2}, "id")
    query = {"find": "vertex_set", "per": "time", "where": ["size == 1", "contains(1)"]}
    shown = "sum(v.id for v in vertices)"
    assert [each[shown] for each in cpmine.mine(query | {"show": shown}, [graph] * 2)] == [3, 3]


@pytest.mark.parametrize("text", ["a b {}\nb c {}\n", "source target time\na b 1\nb c 1\n"])
def test_edge_lists_as_other_programs_write_them(text, tmp_path):
    query = {"data": write(tmp_path, "e.txt", text), "find": "vertex_set", "where": "connected"}
    assert len(cpmine.mine(query | ({"per": "time"} if "time" in text else {}))) == 6
