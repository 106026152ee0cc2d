"""What expressions, params and definitions mean."""

import math
import re

import pytest

import cpmine
from tests.helpers import TWO_GRAPHS, subgraphs, supports, write


@pytest.fixture
def graphs(tmp_path):
    table = write(tmp_path, "t.csv", "id,Activity,site,fresh\na,0.7,north,yes\nb,NA,south,no\n")
    return {"path": write(tmp_path, "g.gspan", TWO_GRAPHS), "tables": {"graphs": table}}


def test_shares_are_exact(tmp_path):
    graphs = (f"t # {n}\nv 0 A\nv 1 {'B' if n < 7 else 'C'}\ne 0 1\n" for n in range(100))
    path = write(tmp_path, "g.gspan", "".join(graphs))
    assert [each.frequency for each in subgraphs(path, "frequency >= 0.07")] == [0.07, 0.93]
    assert [each.support for each in subgraphs(path, "frequency > 0.07")] == [93]
    assert len(subgraphs(path, "support >= 0.07 * len(dataset)")) == 2


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("10 * avg(0.7 for v in vertices) == 7", True),
        ("sum(0.1 for v in vertices) == 0.3", True),
        ("size / 0 > 1e300 and -size / 0 < 0", True),
        ("(size - 2) / 0 != 1", False),
        ("not log(size - 2) > 5", True),
        ("log(size - 2) <= 5", False),
        ("sqrt(size * size) == 2", True),
        ("size + 1e-30 > 2", True),
        ('min(1 for v in vertices if v.label == "Z") < 5', False),
        ("1 < size <= 2 and size in [2, 4] and size not in [3]", True),
        ("size % 2 == 0 and size ** 3 == 8 and 7 // size == 3 and size ** 1.5 > 2.8", True),
        ('"a" in cover and "b" not in cover and "N" in vertices', True),
        ('all(startswith(g.site, "no") and g.fresh for g in cover)', True),
        ("any(g.activity == 0.70 for g in cover)", True),
        ("count(g for g in dataset if missing(g.activity)) == 1", True),
        ("any(g.activity != 1 for g in dataset if g.id == 'b')", False),
        ("distinct(e.label for e in edges) == size", True),
        ('contains("(0 N)-[y]-(1 C)") and contains("(0 O)")', True),
        ('contains("(0 N)-[x]-(1 C)")', False),
    ],
)
def test_conditions_on_one_pattern(graphs, condition, holds):
    assert len(subgraphs(graphs, "size == 2", condition)) == holds


def test_labels_are_text(tmp_path):
    path = write(tmp_path, "g.gspan", "t # 0\nv 0 6\nv 1 06\nv 2 7\ne 0 2\ne 1 2\n")
    for label in ("6", '"6"'):
        found = subgraphs(path, "size == 1", f"any(v.label == {label} for v in vertices)")
        assert [each.text for each in found] == ["(0 6)-[]-(1 7)"]


def test_yaml_scalars_follow_version_1_2(tmp_path):
    write(tmp_path, "g.gspan", "t # 0\nv 0 NO\nv 1 C\ne 0 1\n")
    text = "data: g.gspan\nfind: subgraph\nparams: {atom: NO, least: 1e-3}\n"
    query = write(tmp_path, "q.yaml", text + "where: [atom in vertices, frequency > least]")
    assert len(cpmine.mine(query)) == 1
    assert len(cpmine.mine(query, params={"atom": "N"})) == 0


def test_a_parameter_may_be_a_condition_on_an_element(graphs):
    define = {
        "positives(test)": "count(g for g in cover if test(g))",
        "share(test)": "positives(test) / support",
        "southern(g)": 'g.site == "south"',
    }
    show = ['positives(site == "north")', "share(southern)"]
    (found,) = subgraphs(graphs, "support == 2", define=define, show=show)
    assert list(found.values.values()) == [1, 0.5]


def test_a_users_name_hides_a_built_in_from_the_user_only(graphs, tmp_path):
    lab = write(
        tmp_path, "lab.yaml", "version: 1\ndefine:\n  size: {is: len(vertices), doc: Atoms}"
    )
    (found,) = subgraphs(graphs, "size == 3", use=[lab], show=["size", "area"])
    assert found.values == {"size": 3, "area": 2}


def test_default_columns_are_the_measures_that_the_query_names(graphs):
    keys = {"define": {"twice": "2 * size", "unused": "size"}, "params": {"k": 1}}
    result = subgraphs(
        graphs, "frequency > 0", "is_tree", keep={"top": "k + 1", "by": "twice"}, **keys
    )
    assert result.columns == ["pattern", "size", "support", "frequency", "twice"]
    assert [each.twice for each in result] == [4, 2]


def test_undefined_ranks_last_both_ways(graphs):
    by = "(size - 1) / (size - 1) / 0"
    for end in ("top", "bottom"):
        result = subgraphs(graphs, keep={end: 2, "by": by}, show=[by])
        assert [each[by] for each in result] == [math.inf, None]


def test_the_where_of_data_drops_graphs_first(graphs):
    result = subgraphs(graphs | {"where": ["not missing(activity)"]}, "frequency == 1")
    assert set(supports(result).values()) == {1}
    assert len(result) == 3


@pytest.mark.parametrize(
    ("measure", "words"), [("g.activity", "not missing"), ("g.site", '"north" is not a number')]
)
def test_unusable_cells_name_their_row(graphs, measure, words):
    with pytest.raises(cpmine.DataError, match=words) as caught:
        subgraphs(graphs, f"avg({measure} for g in cover) > 0")
    assert caught.value.place.line == (3 if "activity" in measure else 2)


@pytest.mark.parametrize(
    ("where", "keep", "culprit"),
    [
        (["size >= 1", "support >= 3"], [], "`support >= 3`"),
        (["support >= 2", "size <= 9", "size >= 2"], [], "`support >= 2` and `size >= 2`"),
        (["size >= 1", "cycles >= 1"], [], "`cycles >= 1`"),
        (['contains("(0 N)-[x]-(1 C)")'], [], "`contains"),
        ([], ["minimal", "size == 2"], "`size == 2`"),
    ],
)
def test_an_empty_result_names_the_constraint(graphs, where, keep, culprit):
    result = subgraphs(graphs, *where, keep=keep)
    assert (len(result), result.complete) == (0, True)
    assert " and ".join(re.findall("`.*?`", result.summary.remark)).startswith(culprit)


@pytest.mark.parametrize(
    ("condition", "sizes"),
    [
        ("log(size, 3) == 2", [9]),
        ("sqrt(size) ** 2 >= size", list(range(1, 12))),
        ("log(size) - log(2) - log(3) >= 0 and size < 8", [6, 7]),
        ("(-size / cycles) ** 2 > size ** 1.5 and size < 3", [1, 2]),
    ],
)
def test_ties_through_irrational_and_infinite_values(condition, sizes):
    assert [each.size for each in subgraphs(None, condition, objects=["C" * 12])] == sizes


@pytest.mark.parametrize("by", ["10 ** (100 * size)", "1 + size / 10 ** 17"])
@pytest.mark.parametrize("count", [1, 9])
def test_ranking_is_exact_where_floats_are_not(by, count):
    result = subgraphs(None, objects=["C" * 8], keep={"top": count, "by": by})
    assert [each.size for each in result] == [7, 6, 5, 4, 3, 2, 1][:count]


def test_a_condition_keeps_its_element_when_it_is_passed_on(graphs):
    define = {"n(c)": "count(e for e in edges if c(e))", "without(c)": "n(not c)"}
    (found,) = subgraphs(graphs, "size == 2", define=define, show=["without(support < 2)"])
    assert list(found.values.values()) == [1]


def test_a_param_cannot_hide_a_column(graphs):
    with pytest.raises(cpmine.QueryError, match="both a column and a name"):
        subgraphs(graphs | {"where": 'site == "north"'}, params={"site": "north"})


def test_cells_are_equal_as_numbers(tmp_path):
    path = write(tmp_path, "m.csv", "smiles,a,b\nCO,1.0,1\nCO,1,1\n")
    assert subgraphs(path, "all(g.a == g.b for g in cover)", "distinct(g.a for g in cover) == 1")


def test_slips_are_pointed_out(graphs, tmp_path, caplog):
    subgraphs(graphs, '"n" not in vertices')
    assert 'nothing has the label "n". Did you mean "N"?' in caplog.text
    partial = {"tables": {"graphs": write(tmp_path, "p.csv", "id,x\na,1\n")}}
    assert 'no row for 1 of 2 ids, such as "b"' in str(subgraphs(graphs | partial).summary)
    with pytest.raises(cpmine.QueryError, match="write frequency"):
        subgraphs(graphs, "support >= 0.1")
