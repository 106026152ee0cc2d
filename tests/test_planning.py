"""Classes are derived from the expression and the data, and they save work."""

import pytest

import cpmine
from tests.helpers import NCI, TWO_GRAPHS, write

WEIGHT = "sum(v.weight for v in vertices)"


@pytest.mark.parametrize(
    ("constraint", "weight", "name"),
    [
        ("support >= 2", 1, "anti-monotone"),
        ("size >= 2", 1, "monotone"),
        ("is_path", 1, "anti-monotone"),
        ("area >= 2", 1, "piecewise"),
        ("support / size >= 2", 1, "anti-monotone"),
        (f"{WEIGHT} <= 4", 1, "anti-monotone"),
        (f"{WEIGHT} <= 4", -1, "piecewise"),
        ("min(v.weight for v in vertices) >= 2", 1, "anti-monotone"),
        ('min(v.weight for v in vertices if v.label != "C") >= 2', 1, "piecewise"),
        ("avg(v.weight for v in vertices) >= 2", 1, "convertible"),
        ("var(v.weight for v in vertices) <= 0.5", 1, "loose anti-monotone"),
        ("any(e.on_cycle for e in edges)", 1, "monotone"),
        ("any(not e.on_cycle for e in edges)", 1, "piecewise"),
        ("all(v.weight <= support for v in vertices)", 1, "anti-monotone"),
        ("size ** 1.5 > 2", 1, "unclassified"),
        ("size >= 1", 1, "constant"),
    ],
)
def test_classes(tmp_path, constraint, weight, name):
    table = write(tmp_path, "w.csv", f"label,weight\nC,2\nO,3\nN,{weight}\n")
    graphs = write(tmp_path, "g.gspan", TWO_GRAPHS + "t # c\nv 0 C\n")
    data = {"path": graphs, "tables": {"vertex_labels": table}}
    assert f"class: {name} (" in cpmine.explain(
        {"data": data, "find": "subgraph", "where": constraint}
    )


@pytest.mark.parametrize(
    ("where", "keep", "share"),
    [
        (["size <= 4"], [], 0.3),
        (["len(vertices) <= 5"], [], 0.3),
        (['all(v.label != "C" for v in vertices)'], [], 0.01),
        (["is_path"], [], 0.7),
        (["whole_rings"], [], 0.8),
        (["count(g for g in cover if g.logp < 0) >= 12"], [], 0.2),
        (["size * 100 / support <= 10"], [], 0.3),
        (['contains(smiles("c1ccncc1"))'], [], 0.3),
        ([], ["closed"], 0.8),
        ([], ["maximal"], 0.8),
        ([], [{"top": 10, "by": "area"}], 0.5),
        ([], ["closed", {"top": 10, "by": "support"}], 0.05),
    ],
)
def test_pushing_tries_fewer_patterns_and_finds_the_same(where, keep, share):
    data = {"path": NCI, "bonds": ["order", "ring"], "where": "id < 400"}
    query = {"data": data, "find": "subgraph", "where": ["support >= 5", *where], "keep": keep}
    pushed, filtered = (cpmine.mine(query, push=push, jobs=1) for push in (True, False))
    assert list(pushed) == list(filtered)
    assert pushed.summary.visited <= share * filtered.summary.visited


def test_a_floor_is_derived_from_weights_and_thresholds():
    assert "support 12 or more" in cpmine.explain(NCI.parents[1] / "weighted_rare.yaml")
