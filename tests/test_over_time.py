"""`per: time` and `find: evolution` against the oracle, and how their rows are written."""

import json
import random
import re
from collections import Counter

import networkx as nx
import pandas as pd
import pytest

import cpmine
from tests.helpers import ROOT, run_cli
from tests.oracle import attributed, keep, sets
from tests.oracle.expressions import value_of
from tests.random_queries import SCALE, QueryMaker
from tests.set_cases import VertexSetCase

WEEKLY = ROOT / "specs" / "weekly_groups.yaml"


def draw_snapshots(rng):
    cases = {time: VertexSetCase.draw(rng) for time in sorted(rng.sample(range(12), 4))}
    patterns = {time: case.patterns() for time, case in cases.items()}
    some = [each for own in patterns.values() for each in own]
    query = QueryMaker(rng, next(iter(cases.values())).vocabulary(rng, some), some).query()
    for step in query["keep"]:
        if isinstance(step, dict) and "by" in step:
            step["ties"] = True
    kept = {t: keep.solve(own, query["where"], query["keep"]) for t, own in patterns.items()}
    graphs = {time: case.graph() for time, case in cases.items()}
    return graphs, query | {"find": "vertex_set", "per": "time"}, kept


@pytest.mark.parametrize("seed", range(40 * SCALE))
def test_each_snapshot_and_the_events_between_them_equal_the_oracle(seed):
    graphs, query, kept = draw_snapshots(random.Random(seed))
    backend = ("native", "sat")[seed % 2]
    result = cpmine.mine(query, graphs, plugins=VertexSetCase.plugins, backend=backend)
    expected = {(time, each.key): each for time, own in kept.items() for each in own}
    keys = [(each.time, sets.key_of_text(each.text)) for each in result]
    assert Counter(keys) == Counter(expected.keys())
    for key, found in zip(keys, result, strict=True):
        exact = value_of(column := query["show"][1], expected[key])
        assert found[column] == (None if exact is None else pytest.approx(float(exact)))

    outer = {"data": {"query": query}, "find": "evolution"}
    rows = cpmine.mine(outer, graphs, plugins=VertexSetCase.plugins)
    found = Counter((r.event, r.time, frozenset(r.before), frozenset(r.after)) for r in rows)
    snapshots = [(time, {frozenset(each.key[0]) for each in own}) for time, own in kept.items()]
    assert found == Counter(attributed.evolution_events(snapshots))


def test_events_can_be_tested_and_ranked():
    graphs = [nx.complete_graph(size) for size in (3, 5, 6, 1, 4)]
    cliques = {"find": "vertex_set", "per": "time", "where": "density == 1 and size >= 2"}
    query = {"data": {"query": cliques | {"keep": "maximal"}}, "find": "evolution"}

    def events(**keys):
        return [(each.event, each.time) for each in cpmine.mine(query | keys, graphs)]

    assert events() == [("growth", 1), ("growth", 2), ("extinction", 3), ("emergence", 4)]
    assert events(where=['event == "growth"', "time >= 2"]) == [("growth", 2)]
    assert events(where="left == 0", keep={"top": 1, "by": "joined"}) == [("emergence", 4)]
    assert events(where="contains(5) and time.index < 3") == [("growth", 2)]


@pytest.mark.parametrize("where", ["connected", "connected and min_degree >= 2", "density == 1"])
def test_small_snapshots_take_no_more_search_together_than_apart(where, caplog):
    graphs = [nx.gnp_random_graph(8, 0.4, seed=seed) for seed in range(30)]
    query = {"find": "vertex_set", "where": where}
    apart = [cpmine.mine(query, graph) for graph in graphs]
    together = cpmine.mine(query | {"per": "time"}, graphs)
    expected = [(time, each.text) for time, result in enumerate(apart) for each in result]
    assert sorted((each.time, each.text) for each in together) == sorted(expected)
    assert together.summary.visited <= 2 * sum(each.summary.visited for each in apart)
    assert "warning" not in caplog.text


def test_a_claim_is_checked_in_every_snapshot():
    ring = {"is": "size <= 2 or min_degree >= 2", "property": "loose-anti-monotone"}
    query = {"find": "vertex_set", "per": "time", "define": {"ring": ring}, "where": "ring"}
    assert cpmine.check(query, [nx.complete_graph(5)] * 2).claims[0].proved
    with pytest.raises(cpmine.QueryError, match="not loose anti-monotone"):
        cpmine.check(query, [nx.complete_graph(5), nx.cycle_graph(4)])


def test_covariations_of_a_snapshot_with_no_values():
    nodes = pd.DataFrame({"id": list("abab"), "time": [1, 1, 2, 2], "x": [1, 2, None, None]})
    data = {"edges": pd.DataFrame({"source": ["a"], "target": ["b"]}), "nodes": nodes}
    result = cpmine.mine({"find": "covariation", "per": "time"}, data)
    assert [(each.time, each.support) for each in result] == [(1, 1), (2, 0)]
    assert "missing values: 2" in result.summary.data


def test_a_limit_counts_the_rows_of_all_snapshots():
    whole = list(cpmine.mine(WEEKLY))
    first_week = sum(each.time == whole[0].time for each in whole)
    for limit in (1, first_week, len(whole) - 1, len(whole)):
        result = cpmine.mine(WEEKLY, limit=limit, jobs=1)
        assert (list(result), result.complete) == (whole[:limit], limit == len(whole))


def test_a_timeout_invents_no_event():
    graphs = [nx.complete_graph(3), nx.complete_graph(3), nx.complete_graph(60)]
    dense = {"find": "vertex_set", "per": "time", "where": "density >= 0.5", "keep": "maximal"}
    result = cpmine.mine({"data": {"query": dense}, "find": "evolution"}, graphs, timeout=2)
    assert (result.complete, [each.event for each in result]) == (False, ["stability"])


def test_times_are_written_as_a_column():
    header, row = run_cli("run", WEEKLY).stdout.splitlines()[:2]
    assert header == "pattern,time,size,density,isolation"
    assert re.fullmatch(r'"\{.*\}","2024-01-01",\d,.*', row)
    lines = run_cli("run", WEEKLY.with_stem("evolution"), "--format", "jsonl").stdout.splitlines()
    assert list(json.loads(lines[0])) == ["pattern", "event", "time", "before", "after"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"find": "evolution", "data": "x.csv"}, "reads a result"),
        ({"find": "evolution", "data": {"query": {"find": "vertex_set"}}}, "and `per: time`"),
        ({"find": "itemset", "per": "time"}, "not for `find: itemset`"),
        ({"find": "vertex_set", "per": "day"}, "unknown value of per"),
        ({"find": "vertex_set", "per": "time", "where": "time > 1"}, "`where` in `data`"),
        ({"find": "vertex_set", "data": {"window": "1h"}}, "Add `per: time`"),
        ({"find": "covariation", "data": ROOT / "specs/data/team"}, "several times"),
    ],
)
def test_mistakes_say_what_to_do(query, message):
    with pytest.raises(cpmine.CpmineError, match=message):
        cpmine.mine(query)
