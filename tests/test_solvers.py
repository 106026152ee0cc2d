"""The solver back ends beyond the oracle's reach: larger data, their choice, and their failures."""

import random
import signal
import subprocess
import time
from unittest import mock

import networkx as nx
import pytest
from ortools.sat.python import cp_model

import cpmine
from cpmine.backends.sat import structure
from cpmine.backends.sat.reasoner import Reasoner
from tests.helpers import CPMINE, ROOT, run_cli, supports, write

SOLVERS = ["sat", "cpsat"]
EVERYTHING = {"find": "itemset", "where": "size >= 2"}
MANY_CLAUSES = [f"contains({n % 60}) or contains({n // 2})" for n in range(110)]
BEST_COVER = {"find": "itemset", "where": "size <= 12", "keep": {"top": 1, "by": "len(reach)"}}


def random_baskets(seed, items, rows, share):
    rng = random.Random(seed)
    return [[item for item in range(items) if rng.random() < share] for _ in range(rows)]


@pytest.mark.parametrize("backend", SOLVERS)
@pytest.mark.parametrize(
    "query",
    [
        {"where": "support >= 12", "keep": "closed"},
        {"where": "support >= 9", "keep": "maximal"},
        {"where": ["support >= 14", "size <= 3"], "keep": "maximal"},
        {"where": ["support >= 8", "area >= 60 or (contains(3) and not size >= 3)"]},
        {"where": ["coverage >= 0.8", "non_overlapping(0.75)"]},
        {"where": "support >= 1", "keep": {"top": 20, "by": "area", "ties": True}},
        {"where": "support >= 5", "keep": {"skyline": ["support", "size"]}},
        {"where": ["support >= 20", "confidence >= 0.7"], "find": "rule"},
    ],
    ids=str,
)
def test_larger_data_gives_the_native_result(backend, query):
    query, baskets = {"find": "itemset", **query}, random_baskets(1, 14, 60, 0.6)
    expected, found = cpmine.mine(query, baskets), cpmine.mine(query, baskets, backend=backend)
    assert found.complete
    assert len(found) == len(expected) > 0
    assert supports(found) == supports(expected)


@pytest.mark.parametrize("seed", range(6))
def test_sat_with_its_own_decisions_and_restarts(seed):
    rng = random.Random(seed)
    tests = [f"{no}contains({item})" for item in range(16) for no in ("", "not ")]
    tests += ["support >= 12", "size >= 7", "log(size) > 1.5"]
    query = {"find": "itemset", "where": [" or ".join(rng.sample(tests, 3)) for _ in range(30)]}
    baskets = random_baskets(seed, 16, 40, 0.8)
    expected = supports(cpmine.mine(query, baskets, backend="native"))
    with mock.patch.object(structure, "_MANY_MEMBER_TESTS", 1):
        found = cpmine.mine(query, baskets, backend="sat")
    assert (found.complete, len(found), supports(found)) == (True, len(expected), expected)


def test_a_maximum_under_linear_bounds_repeats_nothing():
    query = {"find": "itemset", "where": "min(size, 2) + min(len(reach), 3) >= 5"}
    found = [
        each.text for each in cpmine.mine(query, random_baskets(5, 5, 6, 0.3), backend="cpsat")
    ]
    assert len(found) == len(set(found)) > 0


def test_reasons_name_only_what_matters():
    """Any two of these items are too rare, so each reason is one pair."""
    baskets = [[item, "always"] for item in range(30)] * 2 + [list(range(30))]
    reasons, reason = [], Reasoner.reason

    def noting(*arguments):
        reasons.append(reason(*arguments))
        return reasons[-1]

    query = {"find": "itemset", "where": ["support >= 2", "size >= 3 or contains(7)"]}
    with mock.patch.object(Reasoner, "reason", noting):
        assert len(cpmine.mine(query, baskets, backend="sat")) == 2
    assert sorted(map(len, reasons))[len(reasons) // 2] == 2


@pytest.mark.parametrize(
    ("query", "chosen"),
    [
        ({"where": "support >= 5"}, "native, because the least support"),
        (BEST_COVER, "cpsat, because it picks the best"),
        (BEST_COVER | {"where": "size <= 2"}, "native, because there are few"),
        (
            BEST_COVER | {"where": "log(size) <= 3 * coverage"},
            "native, because the query is not linear",
        ),
        ({"keep": {"top": 1, "by": "area"}}, "native, because the cover shrinks"),
        ({"where": MANY_CLAUSES}, "sat, "),
        ({"where": MANY_CLAUSES, "keep": {"bottom": 1, "by": "size"}}, "cpsat, "),
    ],
)
def test_auto_chooses_by_the_shape_of_the_query(query, chosen):
    words = cpmine.explain({"find": "itemset", **query}, random_baskets(2, 60, 80, 0.1))
    assert f"Back end: {chosen}" in words


def test_explain_says_what_a_model_cannot_hold():
    query = {"find": "itemset", "where": ["log(support) >= 1 or size == 1", "area >= 3"]}
    words = cpmine.explain(query, random_baskets(2, 6, 20, 0.5), backend="cpsat")
    assert "checked on each solution, as the model cannot hold a logarithm" in words
    assert "in the model, exactly" in words


def test_mined_patterns_are_selected_by_a_solver():
    result = cpmine.mine(ROOT / "specs" / "smallest_cover.yaml")
    optimum = result.summary.optimum
    assert (result.summary.backend, optimum.proved) == ("cpsat", True)
    assert optimum.best == optimum.bound == result[0].size
    assert result[0].coverage >= 0.85


def test_the_densest_subgraph_of_a_lollipop_is_its_clique():
    query = {"find": "vertex_set", "keep": {"top": 1, "by": "len(edges) / size"}}
    (best,) = cpmine.mine(query, nx.lollipop_graph(9, 60))
    assert best.text == "{0, 1, 2, 3, 4, 5, 6, 7, 8}"


@pytest.mark.parametrize("backend", ["native", *SOLVERS])
def test_an_optimisation_cut_short_gives_its_best_and_a_bound(backend):
    query, baskets = BEST_COVER | {"show": "len(reach)"}, random_baskets(3, 200, 600, 0.1)
    result = cpmine.mine(query, baskets, backend=backend, timeout=2)
    optimum = result.summary.optimum
    assert (result.summary.stopped_by, optimum.proved) == ("timeout", False)
    assert result[0]["len(reach)"] == optimum.best < optimum.bound <= 600
    assert "not proved" in str(result.summary)


@pytest.mark.parametrize("backend", SOLVERS)
def test_a_limit_ends_a_solver(backend):
    result = cpmine.mine(EVERYTHING, [range(60)], backend=backend, limit=7)
    assert (len(supports(result)), result.summary.stopped_by) == (7, "limit")


def test_sat_on_thousands_of_items_ends_with_its_timeout():
    baskets = [[item, item // 3, item // 50] for item in range(6000)]
    assert (
        cpmine.mine(BEST_COVER, baskets, backend="sat", timeout=0.5).summary.stopped_by == "timeout"
    )


@pytest.mark.parametrize("backend", SOLVERS)
def test_ctrl_c_ends_a_solver_and_keeps_what_it_found(backend, tmp_path):
    write(tmp_path, "data.dat", " ".join(map(str, range(60))))
    query = write(tmp_path, "q.yaml", "{data: data.dat, find: itemset, where: size >= 2}")
    command = [*CPMINE, "run", query, "--backend", backend, "-o", tmp_path / "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".*.tmp")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert b"PARTIAL" in process.communicate()[1]
    assert process.returncode == 130
    assert (tmp_path / "out.csv").read_text().count("{") > 0


@pytest.mark.parametrize("backend", SOLVERS)
def test_a_failing_plug_in_leaves_a_partial_result(backend, tmp_path):
    plug_in = (
        "import cpmine\n@cpmine.measure('either')\ndef odd(items): return 1 / (len(items) - 4)"
    )
    write(tmp_path, "data.dat", "a b c d e f")
    query = write(tmp_path, "q.yaml", "{data: data.dat, find: itemset, where: odd < 5}")
    output = write(tmp_path, "out.csv", "precious")
    options = "--plugin", write(tmp_path, "odd.py", plug_in), "-o", output, "--backend", backend
    run = run_cli("run", query, *options)
    assert (run.returncode, output.read_text()) == (3, "precious")
    assert "PARTIAL result: an error" in run.stderr
    assert "ZeroDivisionError" in run.stderr


@pytest.mark.parametrize("method", ["infer", "reason"])
def test_an_exception_in_a_propagator_leaves_a_partial_result(method):
    query, baskets = {"find": "itemset", "where": "area >= 24"}, random_baskets(4, 14, 40, 0.6)
    calls, original = iter(range(50)), getattr(Reasoner, method)

    def failing(*arguments):
        next(calls)
        return original(*arguments)

    with mock.patch.object(Reasoner, method, failing):
        result = cpmine.mine(query, baskets, backend="sat")
    assert (result.complete, result.summary.stopped_by) == (False, "error")
    assert supports(result).items() < supports(cpmine.mine(query, baskets)).items()


@pytest.mark.parametrize("keep", [[], {"top": 1, "by": "size"}])
@pytest.mark.parametrize(
    "status", [cp_model.MODEL_INVALID, cp_model.UNKNOWN, cp_model.FEASIBLE, 99]
)
def test_an_unexpected_status_is_no_success(status, keep):
    solve = cp_model.CpSolver.solve
    with mock.patch.object(cp_model.CpSolver, "solve", lambda *given: (solve(*given), status)[1]):
        result = cpmine.mine(EVERYTHING | {"keep": keep}, [range(4)], backend="cpsat")
    assert (result.complete, result.summary.stopped_by) == (False, "error")
    assert not (result.summary.optimum and result.summary.optimum.proved)


@pytest.mark.parametrize(
    "part",
    [
        {"where": "sum(i.price for i in items) * sum(i.price for i in items) >= 9"},
        {"keep": {"top": 1, "by": "sum(i.price for i in items) / avg(i.price for i in items)"}},
    ],
)
def test_numbers_past_the_solver_are_refused(part, tmp_path):
    prices = write(tmp_path, "t.csv", "item,price\na,123456789012.5\nb,0.0000007\nc,3\n")
    query = {"data": {"tables": {"items": prices}}, "find": "itemset", **part}
    with pytest.raises(cpmine.QueryError, match=r"query\[.*over 2\^53"):
        cpmine.mine(query, [["a", "b", "c"]], backend="cpsat")
    assert len(cpmine.mine(query, [["a", "b", "c"]], backend="sat")) > 0


def test_many_large_ranges_are_refused(tmp_path):
    rows = "".join(f"{item},{3 * 10**15 + item}\n" for item in range(2500))
    data = {"tables": {"items": write(tmp_path, "t.csv", "item,w\n" + rows)}}
    query = {"data": data, "find": "itemset", "where": "max(i.w + size for i in items) >= 3e15"}
    with pytest.raises(cpmine.QueryError, match=r"over 2\^53|terms"):
        cpmine.mine(query, [range(2500)], backend="cpsat")


def test_a_model_past_the_stated_size_is_refused():
    baskets = [[item, item + 1] for item in range(12_000)]
    with pytest.raises(cpmine.QueryError, match="over 5,000,000 terms"):
        cpmine.mine({"find": "itemset", "where": "support >= 1"}, baskets, backend="cpsat")
