"""Models, claims, plug-ins and nested queries over sets."""

import math
import random
import shutil
from collections import Counter
from itertools import combinations

import networkx as nx
import pytest
from scipy import stats

import cpmine
from tests.helpers import ROOT, TWO_GRAPHS, itemsets, run_cli, supports, write

BASKETS = [["a", "b", "c"], ["a", "b"], ["a"], ["d"]]
LOOSE = {"property": "loose-anti-monotone"}


def test_contrast_measures_match_their_textbook_forms():
    baskets = {f"p{n}": ["x"] if n < 6 else ["y"] for n in range(8)}
    baskets |= {f"n{n}": ["x"] if n < 3 else ["y"] for n in range(12)}
    names = ["growth_rate", "weighted_relative_accuracy", "chi_square", "information_gain"]
    show = [f'{name}(startswith(id, "p"))' for name in names]
    (found,) = itemsets(None, 'contains("x")', objects=baskets, show=show)
    left = 9 / 20 * stats.entropy([6, 3]) + 11 / 20 * stats.entropy([2, 9])
    assert list(found.values.values()) == pytest.approx([
        3,
        9 / 20 * (6 / 9 - 8 / 20),
        stats.chi2_contingency([[6, 3], [2, 9]], correction=False).statistic,
        (stats.entropy([8, 12]) - left) / math.log(2),
    ])  # fmt: skip


def test_constraints_on_item_attributes(tmp_path):
    data = {"tables": {"items": write(tmp_path, "t.csv", "item,least\na,4\nb,2\nc,2\nd,1\n")}}
    found = itemsets(data, "multiple_minimum_supports(least)", objects=BASKETS)
    assert set(supports(found)) == {"{b}", "{a, b}", "{d}"}
    found = itemsets(data, "low_variance(least, 0.9)", "size > 1", objects=BASKETS)
    assert set(supports(found)) == {"{b, c}", "{a, b, c}"}


def test_every_prefix_must_be_non_overlapping():
    baskets = [["a", "b"], ["a", "b"], ["a"], ["c"]]
    query = {"find": "itemset", "where": "size == 3"}
    assert cpmine.mine(query | {"show": "overlap_ratio"}, baskets)[0].overlap_ratio == 0
    assert not cpmine.mine(query | {"keep": "non_overlapping(0.5)"}, baskets)


@pytest.mark.parametrize("trust", [True, False])
def test_a_false_claim_stops_the_run(trust):
    define = {"odd": {"is": "size % 2 == 1", "trust": trust, **LOOSE}}
    with pytest.raises(cpmine.QueryError, match=r"odd is not loose anti-monotone: \{., ., .\}"):
        itemsets(None, "odd", objects=BASKETS, define=define)


@pytest.mark.parametrize("trust", [True, False])
def test_a_claim_prunes_only_when_trusted_or_proved(trust):
    define = {"common": {"is": "avg(i.support for i in items) >= 2", "trust": trust, **LOOSE}}
    query = {"find": "itemset", "define": define, "where": "common"}
    assert "drives the search" in (words := cpmine.explain(query, BASKETS))
    assert ("a solver proved" in words) != trust
    assert ("trusted claim that common" in str(cpmine.mine(query, BASKETS).summary)) == trust
    too_many_to_prove = [range(600), range(300)]
    assert ("drives the search" in cpmine.explain(query, too_many_to_prove)) == trust


def test_a_search_that_nothing_prunes_is_refused():
    baskets = [[item] for item in range(100)]
    with pytest.raises(cpmine.QueryError, match="support >= 10"):
        cpmine.mine({"find": "itemset"}, baskets)
    assert len(cpmine.mine({"find": "itemset"}, baskets, limit=5)) == 5
    assert len(cpmine.mine({"find": "itemset", "where": "size <= 2"}, baskets)) == 5050


@pytest.mark.parametrize("keep", [[], ["closed"], ["maximal"]])
@pytest.mark.parametrize("seed", range(3))
def test_sparse_data_of_many_words(seed, keep):
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, 301)]
    baskets = [set(rng.choices(range(300), weights, k=rng.randint(1, 7))) for _ in range(4000)]
    counts = Counter(
        frozenset(each)
        for basket in baskets
        for n in range(1, 8)
        for each in combinations(basket, n)
    )
    expected = {items: count for items, count in counts.items() if count >= 3}
    for items, count in list(expected.items()) * len(keep):
        for smaller in (items - {item} for item in items):
            if keep == ["maximal"] or counts[smaller] == count:
                expected.pop(smaller, None)
    result = itemsets(None, "support >= 3", objects=baskets, keep=keep, show=["items", "support"])
    assert len(result) == len(expected)
    assert {frozenset(each["items"]): each.support for each in result} == expected


PLUG_IN = """\
import cpmine

@cpmine.measure("rises")
def letters(items):
    return sum(len(item.name) for item in items)
"""


def test_a_plug_in_on_the_command_line(tmp_path):
    write(tmp_path, "a.dat", "ab c def\n")
    query = write(
        tmp_path, "q.yaml", "data: a.dat\nfind: itemset\nwhere: letters == 3\nshow: letters\n"
    )
    finished = run_cli("run", query, "--plugin", write(tmp_path, "p.py", PLUG_IN))
    assert sorted(finished.stdout.splitlines()) == ['"{ab, c}",3', '"{def}",3', "pattern,letters"]
    assert 'unknown measure "letters"' in run_cli("run", query).stderr


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda items: 1 / 0, "raised ZeroDivisionError"),
        (lambda items: math.nan, "finite number"),
        (lambda items: -len(items), "goes the other way"),
    ],
)
def test_a_faulty_plug_in_stops_the_run(function, words):
    function.__name__ = "faulty"
    with pytest.raises(cpmine.CpmineError, match=words):
        itemsets(None, "faulty >= -2", objects=BASKETS, plugins=[cpmine.measure("rises")(function)])


def nested(tmp_path, **data):
    inner = {"data": tmp_path / "g.gspan", "find": "subgraph", "where": ["size <= most"]}
    where = ["size == 1", "coverage >= least", "all(i.size == 1 for i in items)"]
    params = {"most": 1, "least": 0.1}
    return {"data": {"query": inner, **data}, "find": "itemset", "params": params, "where": where}


def test_subgraphs_are_items_of_all_the_graphs(tmp_path):
    write(tmp_path, "g.gspan", TWO_GRAPHS + "t # c\nv 0 C\n")
    found = {each.coverage: each.cover for each in cpmine.mine(nested(tmp_path))}
    assert found == {1 / 3: ["a"], 2 / 3: ["a", "b"]}


def test_a_saved_inner_result_is_reused_until_it_is_stale(tmp_path):
    write(tmp_path, "g.gspan", TWO_GRAPHS)
    query = nested(tmp_path, save=tmp_path / "inner.npz")

    def run(**params):
        result = cpmine.mine(query, params=params)
        return len(result), "reused" in result.summary.data

    assert [run(), run(least=0.9), run(most=2), run(most=2)] == [
        (2, False),
        (1, True),
        (2, False),
        (2, True),
    ]
    write(tmp_path, "g.gspan", TWO_GRAPHS.replace("N", "O").replace("y", "x"))
    assert run(most=2) == (1, False)
    write(tmp_path, "inner.npz", "precious")
    with pytest.raises(cpmine.CpmineError, match="not a result that this cpmine saved"):
        run()
    assert (tmp_path / "inner.npz").read_text() == "precious"


def test_an_inner_result_of_format_version_1_is_reused(tmp_path):
    shutil.copytree(ROOT / "tests" / "stored", tmp_path, dirs_exist_ok=True)
    result = cpmine.mine(tmp_path / "query.yaml")
    assert (len(result), "reused" in result.summary.data) == (4, True)


def test_a_query_that_reads_itself_is_refused(tmp_path):
    with pytest.raises(cpmine.QueryError, match="nested over 8 deep"):
        cpmine.mine(write(tmp_path, "q.yaml", "data: {query: q.yaml}\nfind: itemset\n"))


def test_statistics_name_what_each_constraint_pruned():
    finished = run_cli("run", ROOT / "specs" / "rules.yaml", "--stats")
    assert "stops at 1 head" in finished.stderr
    assert "confidence >= 0.7: met by" in finished.stderr


def test_the_last_item_is_right_where_closure_adds_several_at_once():
    baskets, define = ["abc", "ac", "b", "c"], {"final": {"is": "last.support", "order": "name"}}
    result = itemsets(
        None, objects=map(list, baskets), define=define, keep=["closed", "final >= 3"]
    )
    assert set(supports(result)) == {"{c}", "{a, c}", "{a, b, c}"}


def test_a_threshold_that_depends_on_the_pattern_voids_a_built_in_claim():
    query = {"find": "vertex_set", "where": "pseudo_clique(1.5 - size / 4)"}
    assert len(cpmine.mine(query, nx.cycle_graph(6))) == 19


def test_a_plug_in_hides_a_built_in_from_the_user_only():
    @cpmine.measure("rises")
    def min_degree(vertices):
        return len(vertices)

    query = {"find": "vertex_set", "where": ["min_degree >= 3", "quasi_clique(1)"]}
    result = cpmine.mine(query, nx.lollipop_graph(3, 2), plugins=[min_degree])
    assert [each.text for each in result] == ["{0, 1, 2}"]


def test_a_floor_that_leaves_too_much_is_refused():
    with pytest.raises(cpmine.QueryError, match="over 10"):
        itemsets(None, "support >= 2", objects=[range(80)] * 3)


@pytest.mark.parametrize("clique", ["density == 1", "quasi_clique(1)", "diameter <= 1"])
def test_maximal_cliques_skip_the_inside_of_a_large_one(clique):
    graph = nx.compose(nx.gnp_random_graph(90, 0.3, seed=1), nx.complete_graph(50))
    query = {"find": "vertex_set", "where": [clique, "size >= 3"], "show": "vertices"}
    found = [sorted(each.vertices) for each in cpmine.mine(query | {"keep": "maximal"}, graph)]
    assert sorted(found) == sorted(sorted(each) for each in nx.find_cliques(graph) if each[2:])


def test_capped_cliques_are_maximal_inside_a_larger_one():
    query = {"find": "vertex_set", "where": ["size <= 3", "len(edges) >= 3"], "keep": "maximal"}
    assert len(cpmine.mine(query, nx.complete_graph(5))) == 10


def test_names_that_look_like_dates_are_still_text():
    lots = [["2024-03-01_01", "2024-03-01-01", "2024-03-01", "2024-03-01 00:00", "zip"]]
    for where, count in (('contains("2024-03-01")', 1), ('all(i.name < "m" for i in items)', 4)):
        assert len(itemsets(None, "size == 1", where, objects=lots)) == count
