"""Proofs of claims, conflicts and exported models, against the oracle."""

import json
import random
from collections import Counter

import pytest
from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model
from pysat.formula import CNF
from pysat.solvers import Cadical195

import cpmine
from cpmine.errors import TooLargeError
from tests.helpers import ROOT, run_cli, write
from tests.oracle import keep
from tests.random_queries import SCALE, QueryMaker
from tests.set_cases import ItemsetCase, RuleCase, VertexSetCase

LOOSE = {"property": "loose-anti-monotone"}


def draws(case_type, folder, count):
    for seed in range(count * SCALE):
        case = case_type.draw(rng := random.Random(seed))
        patterns = case.patterns()
        start = {"data": case.data(folder)[0], "find": case.language, "define": case.define}
        yield case, patterns, QueryMaker(rng, case.vocabulary(rng, patterns), patterns), start


@pytest.mark.parametrize("case_type", [ItemsetCase, VertexSetCase])
def test_claims_are_proved_just_when_they_hold(case_type, tmp_path):
    outcomes = Counter()
    for case, patterns, maker, start in draws(case_type, tmp_path, 60):
        if "cheap" in (condition := maker.condition(0)) or "pseudo" in condition:
            continue
        solutions = keep.solve(patterns, [condition], [])
        holds = all(
            own.size == 1 or any(s.key in own.parts and s.size == own.size - 1 for s in solutions)
            for own in solutions
        )
        define = {**(case.define or {}), "claimed": {"is": condition, **LOOSE}}
        query = {**start, "define": define, "where": "claimed"}
        if holds:
            (verdict,) = cpmine.check(query, plugins=case.plugins).claims
            assert verdict.proved or "too large" in verdict.doubt, condition
            assert len(cpmine.mine(query, plugins=case.plugins)) == len(solutions), condition
            outcomes[verdict.proved] += 1
        else:
            with pytest.raises(cpmine.QueryError, match="is not loose anti-monotone"):
                cpmine.check(query, plugins=case.plugins)
            outcomes["refuted"] += 1
    assert min(outcomes[True], outcomes["refuted"]) >= 8


def test_check_says_what_became_of_a_claim(tmp_path):
    def check(condition, *options):
        define = {"claimed": {"is": condition, **LOOSE}}
        query = {"data": "data.dat", "find": "itemset", "define": define, "where": "claimed"}
        return run_cli("check", write(tmp_path, "q.yaml", json.dumps(query)), *options)

    write(tmp_path, "data.dat", " ".join(map(str, range(40))))
    assert "Proved: `claimed`" in check("size <= 30 or size == 31").stdout
    assert "Undecided: `claimed`" in check("log(size) <= 3", "--timeout", "0.5").stdout
    hidden = {"find": "itemset", "define": {"pair": {"is": "size == 2", **LOOSE}}}
    with pytest.raises(cpmine.QueryError, match="pair is not loose"):
        cpmine.check(hidden | {"where": "pair or size == 1"}, [range(3)])
    far_from_small_sets = check("size <= 30 or size == 35")
    assert far_from_small_sets.returncode == 2
    assert far_from_small_sets.stderr.partition("{")[2].partition("}")[0].count(",") == 34


@pytest.mark.parametrize("backend", ["native", "sat", "cpsat"])
@pytest.mark.parametrize("case_type", [ItemsetCase, RuleCase, VertexSetCase])
def test_a_conflict_is_a_minimal_one(case_type, backend, tmp_path):
    sizes = Counter()
    for case, patterns, maker, start in draws(case_type, tmp_path, 25):
        where = [maker.condition(0) for _ in range(5)]
        if not patterns or keep.solve(patterns, where, []):
            continue
        try:
            result = cpmine.mine({**start, "where": where}, plugins=case.plugins, backend=backend)
        except TooLargeError:
            continue
        conflict = result.summary.conflict
        assert not keep.solve(patterns, conflict, []), where
        assert all(keep.solve(patterns, set(conflict) - {each}, []) for each in conflict), where
        sizes[len(conflict) > 1] += 1
    assert sizes[True] > 0 < sizes[False]


def test_an_empty_nested_query_is_named():
    inner = {"find": "itemset", "where": "support >= 2"}
    summary = cpmine.mine({"data": {"query": inner}, "find": "itemset"}, [["a"]]).summary
    assert "nested query found no pattern" in summary.remark


def test_a_filter_after_closed_is_blamed_alone():
    query = {"find": "itemset", "where": "support >= 1", "keep": ["closed", "size == 1"]}
    summary = cpmine.mine(query, [["a", "b"]]).summary
    assert "earlier steps kept met `size == 1`" in summary.remark
    assert not summary.conflict


@pytest.mark.parametrize("case_type", [ItemsetCase, RuleCase, VertexSetCase])
def test_each_pattern_is_one_model_of_the_dimacs_file(case_type, tmp_path):
    exact = 0
    for case, patterns, maker, start in draws(case_type, tmp_path, 50):
        query = {key: value for key, value in maker.query().items() if key != "show"}
        query["keep"] = [step for step in query["keep"][:1] if isinstance(step, str)]
        try:
            written = cpmine.export(start | query, to=tmp_path / "m.cnf", plugins=case.plugins)
        except TooLargeError:
            continue
        variables = json.loads(written.map_path.read_text())["variables"]
        sides = ("body", "head") if case_type is RuleCase else {each["set"] for each in variables}
        with Cadical195(bootstrap_with=CNF(from_file=str(written.path)).clauses) as solver:
            found = Counter(
                tuple(
                    tuple(
                        sorted(
                            v["name"]
                            for v in variables
                            if v["set"] == side and v["variable"] in true
                        )
                    )
                    for side in sides
                )
                for true in map(set, solver.enum_models())
            )
        expected = Counter(each.key for each in keep.solve(patterns, query["where"], query["keep"]))
        assert found >= expected if written.left_out else found == expected, query
        exact += not written.left_out
    assert exact >= 20


@pytest.mark.parametrize("suffix", ["pb", "pbtxt"])
def test_an_exported_proto_has_the_optimum(suffix, tmp_path):
    query, path = ROOT / "specs" / "smallest_cover.yaml", tmp_path / f"model.{suffix}"
    assert run_cli("export", query, "-o", path).returncode == 0
    text = (
        path.read_text()
        if suffix == "pbtxt"
        else str(cp_model_pb2.CpModelProto.FromString(path.read_bytes()))
    )
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    assert model.proto.parse_text_format(text)
    solver.parameters.linearization_level, solver.parameters.num_workers = 2, 1
    # Else it leaves this process without a handler for Ctrl-C, which a later test presses.
    solver.parameters.catch_sigint_signal = False
    assert solver.solve(model) == cp_model.OPTIMAL
    names = json.loads((tmp_path / f"model.{suffix}.json").read_text())
    chosen = [
        each for each in names["variables"] if solver.response_proto.solution[each["variable"]]
    ]
    size = solver.objective_value * int(names["objective"]["factor"]) + int(
        names["objective"]["offset"]
    )
    assert len(chosen) == size == cpmine.mine(query)[0].size
    assert (names["version"], names["left_out"]) == (1, [])


def test_a_refused_export_writes_nothing(tmp_path):
    for query, name, words in [
        ("fragments.yaml", "m.cnf", "has no model"),
        ("rules.yaml", "m.txt", "unknown model extension"),
    ]:
        run = run_cli("export", ROOT / "specs" / query, "-o", tmp_path / name)
        assert (run.returncode, words in run.stderr) == (2, True)
    assert not list(tmp_path.iterdir())
