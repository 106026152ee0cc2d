"""Random data and random queries against the oracle. Each language has an entry in CASES."""

import random
from collections import Counter
from functools import partial
from itertools import product
from unittest import mock

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

import cpmine
from cpmine.backends.native.motifs import search as motif_search
from cpmine.backends.native.sequences import search as sequence_search
from cpmine.backends.native.sets import search as set_search
from cpmine.backends.native.subgraphs import search as subgraph_search
from cpmine.errors import TooLargeError
from tests.attributed_cases import CovariationCase, TrendCase
from tests.helpers import tasks_given_away
from tests.oracle import keep, subgraphs
from tests.oracle.expressions import value_of
from tests.random_queries import SCALE, QueryMaker
from tests.relation_cases import EpisodeCase, NsetCase
from tests.sequence_cases import SequenceCase, TriggerCase
from tests.set_cases import ItemsetCase, RuleCase, VertexSetCase
from tests.subgraph_cases import MotifCase, SubgraphCase

SET_CASES = [
    ItemsetCase,
    RuleCase,
    VertexSetCase,
    CovariationCase,
    TrendCase,
    NsetCase,
    EpisodeCase,
]
CASES = [SubgraphCase, MotifCase, SequenceCase, TriggerCase, *SET_CASES]
QUERIES_FOR_SOLVERS = 150 * SCALE


def seeded(examples):
    randoms = given(rng=st.randoms(use_true_random=True))
    return lambda test: settings(max_examples=examples * SCALE)(randoms(test))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("random")


def draw(case_type, rng):
    case = case_type.draw(rng)
    patterns = case.patterns()
    return case, patterns, QueryMaker(rng, case.vocabulary(rng, patterns), patterns).query()


def mine(case, query, folder, **options):
    note(f"{vars(case)}\n{query}")
    return run(case, query, folder, **options)


def run(case, query, folder, in_memory=False, **options):
    section, data = case.data(folder, in_memory)
    if type(case) is SubgraphCase and len(case.database.graphs) == 1:
        # Without a filter, asking one graph for a support of 2 is refused as a mistake.
        section["where"] = "not missing(id)"
    result = cpmine.mine(
        {"data": section, "find": case.language, "define": case.define, **query}
        | getattr(case, "keys", {}),
        data,
        plugins=case.plugins,
        **options,
    )
    assert result.complete, result.summary
    return result


def rows(result):
    return {each.text: pytest.approx(each.values) for each in result}


def assert_matches_oracle(result, case, patterns, query):
    steps = query.get("keep", [])
    expected = {each.key: each for each in keep.solve(patterns, query["where"], steps)}
    keys = [case.key_of_text(each.text) for each in result]
    last = steps[-1] if steps else None
    if isinstance(last, dict) and "by" in last:
        assert len(set(keys)) == len(keys)
        assert set(keys) <= expected.keys()
        count = None if last.get("ties") else last.get("top") or last["bottom"]
        best = sorted(keep.rank(last, each) for each in expected.values())[:count]
        assert sorted(keep.rank(last, expected[key]) for key in keys) == best
    else:
        assert Counter(keys) == Counter(expected.keys())
    for key, found in zip(keys, result, strict=True):
        for column, value in found.values.items():
            exact = value_of(column, expected[key])
            assert value == (None if exact is None else pytest.approx(float(exact), rel=1e-9))


@pytest.mark.parametrize("case_type", CASES)
@seeded(400)
def test_results_equal_the_oracle(case_type, folder, rng):
    case, patterns, query = draw(case_type, rng)
    assert_matches_oracle(mine(case, query, folder, jobs=1), case, patterns, query)


@pytest.mark.parametrize("case_type", CASES)
@seeded(40)
def test_pruning_threads_and_input_order_change_nothing(case_type, folder, rng):
    case, _, query = draw(case_type, rng)
    expected = {each.text: each.values for each in mine(case, query, folder, jobs=1)}
    assert rows(mine(case, query, folder, push=False)) == expected
    assert rows(mine(case, query, folder, jobs=4)) == expected
    assert rows(mine(case.shuffled(rng), query, folder)) == expected
    assert rows(mine(case.shuffled(rng), query, folder, in_memory=True)) == expected


@pytest.mark.parametrize("case_type", SET_CASES)
def test_every_back_end_equals_the_oracle(case_type, folder):
    """Queries that CP-SAT refuses for their 16-digit weights are run too, but do not count."""
    compared = 0
    for seed in range(2 * QUERIES_FOR_SOLVERS):
        case, patterns, query = draw(case_type, random.Random(seed))
        for backend in ("native", "sat", "cpsat"):
            try:
                result = run(case, query, folder, backend=backend)
                assert_matches_oracle(result, case, patterns, query)
            except TooLargeError:
                assert backend == "cpsat"
                break
            except BaseException as failure:
                failure.add_note(f"seed {seed} on {backend}\n{vars(case)}\n{query}")
                raise
        else:
            if (compared := compared + 1) == QUERIES_FOR_SOLVERS:
                break
    assert compared == QUERIES_FOR_SOLVERS


@seeded(120)
def test_closed_and_maximal_subgraphs_of_larger_graphs(folder, rng):
    case = SubgraphCase.draw(rng, most_edges=9)
    patterns = case.patterns()
    for step, caps in product(("closed", "maximal"), ([], [f"size <= {rng.randint(1, 4)}"])):
        query = {"where": [f"support >= {rng.randint(1, 3)}", *caps], "keep": [step]}
        assert_matches_oracle(mine(case, query, folder), case, patterns, query)


@seeded(100)
def test_graphs_of_over_64_vertices(folder, rng):
    case = SubgraphCase.draw(rng)
    query = {"where": ["support >= 1"], "keep": rng.choice([[], ["closed"], ["maximal"]])}
    if all(len(labels) <= 12 for labels, _ in case.database.graphs.values()):
        assert_matches_oracle(mine(case.padded(rng), query, folder), case, case.patterns(), query)


@pytest.mark.parametrize("case_type", CASES)
@seeded(60)
def test_full_buffers_and_constant_splitting_lose_nothing(case_type, folder, rng):
    case, patterns, query = draw(case_type, rng)
    searches = {SubgraphCase: subgraph_search, MotifCase: motif_search}
    search = searches.get(case_type, set_search if case_type in SET_CASES else sequence_search)
    tiny = partial(search.Room, **dict.fromkeys(vars(search.Room()), 1))
    with mock.patch.object(search, "Room", tiny):
        result = mine(case, query, folder, jobs=3)
    assert_matches_oracle(result, case, patterns, query)
    assert [each.text for each in result] == [each.text for each in mine(case, query, folder)]


@seeded(100)
def test_Subgraph_tasks_given_away_after_each_pattern_lose_nothing(folder, rng):
    """Each goes down its path again, in only the graphs and by only the steps that it was given."""
    case = SubgraphCase.draw(rng, most_edges=8)
    query = {
        "where": [f"support >= {rng.randint(1, 3)}"],
        "keep": rng.choice([[], ["closed"], ["maximal"], [{"top": 5, "by": "support"}]]),
    }
    with tasks_given_away(rng):
        result = mine(case, query, folder, jobs=1)
    assert_matches_oracle(result, case, case.patterns(), query)


@seeded(60)
def test_covers_and_occurrences_are_in_the_users_ids(folder, rng):
    case = SubgraphCase.draw(rng).shuffled(rng)
    expected = {each.key: each for each in case.patterns()}
    result = mine(case, {"show": ["cover"]}, folder, in_memory=rng.random() < 0.5)
    assert len(result) == len(expected)
    for found in result:
        pattern = expected[case.key_of_text(found.text)]
        in_order = [graph for graph in case.database.graphs if graph in pattern.evidence]
        assert found["cover"] == found.cover == in_order
        labels, edges, directed = subgraphs.read_text(found.text)
        places = []
        for each in found.occurrences():
            ends = [(each.vertices[tail], each.vertices[head]) for tail, head, _ in edges]
            assert list(each.edges) == ends
            own_labels = case.database.graphs[each.graph][0]
            assert {v: own_labels[image] for v, image in enumerate(each.vertices)} == labels
            mapped = [(*pair, edge[2]) for pair, edge in zip(ends, edges, strict=True)]
            places.append((each.graph, subgraphs.edge_set(mapped, directed)))
        assert Counter(places) == Counter(pattern.occurrences)


@seeded(300)
def test_closed_and_maximal_itemsets(folder, rng):
    case = ItemsetCase.draw(rng)
    patterns = case.patterns()
    for step in ("closed", "maximal"):
        query = {"where": [f"support >= {rng.randint(0, 3)}"], "keep": [step]}
        assert_matches_oracle(mine(case, query, folder), case, patterns, query)


@pytest.mark.parametrize("case_type", CASES)
@seeded(40)
def test_saved_patterns_have_the_oracles_values_in_other_data(case_type, folder, rng):
    case, _, query = draw(case_type, rng)
    mined = mine(case, query, folder)
    mined.write(folder / "saved.parquet")
    assert rows(cpmine.load(folder / "saved.parquet")) == {each.text: each.values for each in mined}
    other = (
        case_type.draw(rng)
        if case_type in (SubgraphCase, MotifCase, ItemsetCase, RuleCase)
        else case
    )
    if getattr(getattr(case, "database", 0), "directed", 0) != getattr(
        getattr(other, "database", 0), "directed", 0
    ):
        other = case
    keys, _ = other.data(folder, False)
    keys = keys if isinstance(keys, dict) else {"path": keys}
    matched = cpmine.match(folder / "saved.parquet", keys.pop("path"), keys, plugins=case.plugins)
    assert [each.text for each in matched] == [each.text for each in mined]
    patterns = other.patterns()
    known, solutions = {p.key: p for p in patterns}, keep.solve(patterns, query["where"], [])
    for found in matched:
        if (pattern := known.get(case.key_of_text(found.text))) is None:
            assert other is not case
            assert not found.values.get("cover")
            continue
        assert found.meets_where == (pattern.key in {each.key for each in solutions})
        for column in mined.columns[1:]:
            exact = value_of(column, pattern)
            assert found[column] == (
                None if exact is None else pytest.approx(float(exact), rel=1e-9)
            )
