"""Rules that random queries on tiny data seldom reach. `make mutant-test` shows which those are."""

import random
from collections import Counter
from itertools import combinations, product
from operator import le

import pandas as pd
import pytest

import cpmine
from tests.helpers import ROOT
from tests.mutants.rules import read_rules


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
        if not any(other != block and all(map(le, block, other)) for other in blocks)
    )


def subsets(elements):
    sizes = range(1, len(elements) + 1)
    return [frozenset(each) for size in sizes for each in combinations(elements, size)]
