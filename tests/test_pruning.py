"""Rules that random queries on tiny data seldom reach. `make mutant-test` shows which those are."""

import random
from collections import Counter
from functools import partial
from itertools import product
from math import inf
from operator import le
from unittest import mock

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cpmine
from cpmine.backends.native.sets import search
from tests.helpers import ROOT, itemsets, one_row_outputs, subgraphs, tasks_given_away, write
from tests.mutants.rules import read_rules
from tests.oracle import sets


def test_each_deliberate_fault_still_has_its_place():
    for rule in read_rules():
        assert rule.span_in((ROOT / "cpmine" / rule.file).read_text())


@pytest.mark.parametrize("seed", range(4))
def test_Nset_lines_are_found_by_binary_search_in_a_long_column(seed):
    rng, sizes = random.Random(seed), (150, 7, 3)
    tuples = {each for each in product(*map(range, sizes)) if rng.random() < 0.55}
    blocks = set()
    for others in product(*(subsets(range(size)) for size in sizes[1:])):
        rows = frozenset(
            r for r in range(sizes[0]) if all((r, *each) in tuples for each in product(*others))
        )
        blocks |= {(rows, *others)} if rows else set()
    order = rng.sample(range(3), 3) if seed else range(3)
    frame = pd.DataFrame(sorted(tuples), columns=list("abc")).iloc[:, list(order)]
    query = {"find": "nset", "where": "holes == 0", "keep": "maximal", "show": list("abc")}
    found = [tuple(frozenset(each[c]) for c in "abc") for each in cpmine.mine(query, frame)]
    assert Counter(found) == Counter(
        block
        for block in blocks
        if not any(other != block and all(map(le, block, other, strict=True)) for other in blocks)
    )


def subsets(elements):
    return list(map(frozenset, sets.subsets(elements)))


def random_baskets(seed):
    rng = random.Random(seed)
    baskets = [set(rng.sample("abcdef", rng.randint(2, 5))) for _ in range(8)]
    supports = {each: sum(each <= basket for basket in baskets) for each in subsets("abcdef")}
    return baskets, {each: support for each, support in supports.items() if support}


def items_of(pattern):
    return frozenset(pattern.text.strip("{}").split(", "))


def item_sets(result):
    return Counter(map(items_of, result))


def maximal(family):
    return Counter(each for each in family if not any(each < other for other in family))


@pytest.mark.parametrize("seed", range(10))
def test_Itemset_bounds_let_support_fall_to_the_floor(seed):
    baskets, supports = random_baskets(seed)
    expected = Counter(each for each in supports if supports[each] + len(each) == 4)
    assert item_sets(itemsets(None, "support + size == 4", objects=baskets)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_Itemset_sums_over_the_cover_may_have_just_the_floor_of_rows(seed, tmp_path):
    baskets, supports = random_baskets(seed)
    table = write(tmp_path, "t.csv", "id,w\n" + "".join(f"{row},1\n" for row in range(8)))
    where = "support >= 2", "sum(t.w for t in cover) <= 2"
    found = itemsets({"tables": {"transactions": table}}, *where, objects=baskets)
    assert item_sets(found) == Counter(each for each in supports if supports[each] == 2)


@pytest.mark.parametrize("seed", range(10))
def test_VertexSet_keeps_its_children_when_a_later_candidate_is_dropped(seed):
    graph = nx.relabel_nodes(nx.gnp_random_graph(8, 0.4, seed), dict(enumerate("abcdefgh")))
    query = {"find": "vertex_set", "where": ["connected", "sum(v.degree for v in vertices) <= 9"]}
    assert item_sets(cpmine.mine(query, graph)) == Counter(
        each
        for each in subsets("abcdefgh")
        if nx.is_connected(graph.subgraph(each)) and sum(dict(graph.degree(each)).values()) <= 9
    )


@pytest.mark.parametrize("seed", range(30))
def test_Itemset_extremes_need_not_take_in_an_open_item(seed, tmp_path):
    (baskets, supports), values = random_baskets(seed), random.Random(seed).sample(range(-2, 4), 6)
    weights = dict(zip("abcdef", values, strict=True))
    table = write(tmp_path, "w.csv", "name,w\n" + "".join(f"{k},{v}\n" for k, v in weights.items()))
    where = "100 * min(i.w for i in items if i.w > 0) + size >= 303 or size == 1"
    expected = Counter(
        each
        for each in supports
        if len(each) == 1 or (len(each) >= 3 and {weights[i] for i in each} & {1, 2, 3} == {3})
    )
    assert item_sets(itemsets({"tables": {"items": table}}, where, objects=baskets)) == expected


def test_Itemset_choice_between_constants_follows_its_test():
    baskets = [set("ab"), set("cde")]
    result = itemsets(None, "(0 if size == 2 else 1) >= 1", objects=baskets, keep="maximal")
    assert sorted(each.text for each in result) == ["{a}", "{b}", "{c, d, e}"]


@pytest.mark.parametrize("seed", range(10))
def test_Itemset_skyline_keeps_a_pattern_that_ties_with_an_earlier_one(seed):
    baskets, supports = random_baskets(seed)
    points = {each: (len(each), support) for each, support in supports.items()}
    expected = Counter(
        each
        for each, own in points.items()
        if not any(own != p and all(map(le, own, p, strict=True)) for p in points.values())
    )
    with one_row_outputs():
        result = itemsets(None, objects=baskets, keep={"skyline": ["size", "support"]})
    assert item_sets(result) == expected


def test_Itemset_that_one_row_keeps_closed_is_found_wherever_that_row_is():
    for row in range(0, 20 * 64, 63):
        baskets = [["a", "b"]] * row + [["a"]] + [["a", "b"]] * (20 * 64 - row - 1)
        assert item_sets(itemsets(None, objects=baskets, keep="closed")) == Counter(
            map(frozenset, ["a", "ab"])
        )


def many_dense_rows(seed):
    """As a matrix, and the support of each set by its mask. Some items imply others, or nearly."""
    rng, count = np.random.default_rng(seed), 13
    rows = rng.random((30_000, count)) < rng.choice([0.15, 0.4, 0.9, 0.97, 0.99], count)
    for exceptions in (0, 0, 1):
        cause, effect = rng.choice(count, 2, replace=False)
        rows[np.flatnonzero(rows[:, cause])[exceptions:], effect] = True
    rows = rows[np.lexsort(rows.T)] if seed % 2 else rows
    counts = np.bincount(rows @ (1 << np.arange(count)), minlength=1 << count)
    masks = np.arange(1 << count)
    for bit in 1 << np.arange(count):
        counts[masks & bit == 0] += counts[masks & bit > 0]
    return rows, counts.tolist()


@pytest.mark.parametrize("keep", [None, "closed", "maximal"])
@pytest.mark.parametrize("seed", range(4))
def test_Itemset_subtrees_of_many_dense_rows_get_rows_of_their_own(seed, keep):
    (rows, counts), floor, expected = many_dense_rows(seed), 300, Counter()
    for mask, support in enumerate(counts):
        items = {item for item in range(13) if mask >> item & 1}
        best = max((counts[mask | 1 << item] for item in set(range(13)) - items), default=0)
        if (
            items
            and support >= floor
            and best < {"closed": support, "maximal": floor}.get(keep, inf)
        ):
            expected[frozenset(map(str, items)), support] += 1
    result = itemsets(None, f"support >= {floor}", objects=rows, keep=keep)
    assert Counter((items_of(each), each.support) for each in result) == expected


@pytest.mark.parametrize("backend", ["native", "sat", "cpsat"])
def test_every_back_end_finds_each_maximal_Itemset(backend):
    query = {"find": "itemset", "where": "support >= 3", "keep": "maximal"}
    for baskets, supports in map(random_baskets, range(10)):
        expected = maximal([each for each in supports if supports[each] >= 3])
        assert item_sets(cpmine.mine(query, baskets, backend=backend)) == expected


def test_Subgraph_tasks_find_their_few_graphs_among_many_with_like_leaves():
    trees = [nx.random_labeled_tree(8, seed=seed) for seed in range(60)]
    for seed, tree in enumerate(trees):
        nx.set_node_attributes(
            tree, dict(enumerate(random.Random(seed).choices("aab", k=8))), "label"
        )
    whole = subgraphs(None, "support >= 3", objects=trees)
    with tasks_given_away(random.Random(0)):
        in_parts = subgraphs(None, "support >= 3", objects=trees)
    assert in_parts.to_pandas().equals(whole.to_pandas())


def test_a_Sequence_with_gaps_can_be_inside_a_more_frequent_one():
    query = {"find": "sequence", "max_gap": 1, "where": "support >= 1", "keep": "maximal"}
    result = cpmine.mine(query, [list("abc"), list("abc"), list("ac")])
    assert [(each["size"], each["support"]) for each in result] == [(3, 2)]


@pytest.mark.parametrize("seed", range(6))
def test_a_Motif_search_that_jumps_back_remembers_why(seed):
    graph = nx.gnm_random_graph(11, 14, seed)
    for pattern in subgraphs(None, "mni >= 1", "size <= 8", objects=graph):
        matcher = nx.isomorphism.GraphMatcher(graph, pattern.to_networkx())
        images = {pair for each in matcher.subgraph_monomorphisms_iter() for pair in each.items()}
        assert pattern.mni == min(Counter(own for _, own in images).values())


@pytest.mark.parametrize("seed", range(3))
def test_VertexSet_cliques_survive_constant_splitting(seed):
    """A task starts deep in the tree, on a worker that knows another path."""
    graph = nx.gnp_random_graph(16, 0.7, seed)
    query = {"find": "vertex_set", "where": "pseudo_clique(1)", "show": "vertices"}
    with one_row_outputs(), mock.patch.object(search, "Room", partial(search.Room, candidates=1)):
        found = Counter(frozenset(each["vertices"]) for each in cpmine.mine(query, graph, jobs=4))
    assert found == Counter(map(frozenset, nx.enumerate_all_cliques(graph)))


@pytest.mark.parametrize("seed", range(10))
def test_Episode_items_at_one_position_share_its_cost(seed):
    rng = random.Random(seed)
    steps = [rng.choice(["a", "b", "cde", "cde", "cdf", "g", "g"]) for _ in range(30)]
    query = {"find": "episode", "show": "interest"}
    every = cpmine.mine(query, steps := list(map(list, steps)), push=False)
    for least in sorted({each["interest"] - 1e-9 for each in every})[-20:]:
        found = cpmine.mine(query | {"where": f"interest >= {least:.12f}"}, steps)
        assert set(found) == {each for each in every if each["interest"] >= least}
