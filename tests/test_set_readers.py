"""Every source of transactions and of one graph: clean, as people save it, and broken."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import cpmine
from tests.helpers import itemsets, supports, write

EXPECTED = {"{a}": 3, "{b}": 2, "{c}": 1, "{a, b}": 2, "{a, c}": 1, "{b, c}": 1, "{a, b, c}": 1}
LONG = {"id": [1, 1, 1, 2, 2, 2, 3], "item": list("abcabaa")}
WIDE = {"a": [1, 1, 1], "b": [True, True, False], "c": [1, 0, None]}


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("a.dat", "a b c\nb a a\na", {}),
        ("a.dat", "\ufeff a\tb c \r\n\r\nb a\r\na\r\n\r\n", {}),
        ("a.csv", '"a", b ,c\n,,\nb,,a\na,,\n', {"format": "baskets"}),
        ("a.txt", "a;b;c\nb;a\na\n", {"format": "baskets", "delimiter": ";"}),
        ("a.csv", "ID,Item\n1,a\n2,b\n1,b\n1,c\n\n2,a\n3,a\n3,\n", {"format": "long"}),
        (
            "a.csv",
            "No,What\n1,a\n2,b\n1,b\n1,c\n2,a\n3,a\n",
            {"columns": {"id": "No", "item": "What"}},
        ),
        ("a.csv", "id,a,b,c,d\nx,1,TRUE,1.0,0\ny,1,true,0,0\nz,1,FALSE,,0\n", {"format": "wide"}),
    ],
)
def test_files_of_transactions(tmp_path, name, text, keys):
    assert supports(itemsets({"path": write(tmp_path, name, text), **keys})) == EXPECTED


@pytest.mark.parametrize(
    "objects",
    [
        [["a", "b", "c"], {"a", "b"}, ("a", None)],
        *(frame(columns) for frame in (pd.DataFrame, pl.DataFrame) for columns in (LONG, WIDE)),
    ],
)
def test_transactions_in_memory(objects):
    assert supports(itemsets(None, objects=objects)) == EXPECTED


@pytest.mark.parametrize("convert", [np.array, sparse.csc_array, sparse.coo_matrix])
def test_matrices(convert):
    show = ["items", "cover", "sum(x.value for x in entries)"]
    (found,) = itemsets(
        None, "size == 2", objects=convert(np.array([[0, 0, 1], [2, 0, 0.5]])), show=show
    )
    assert list(found.values.values()) == [[0, 2], [1], 2.5]


def test_a_wide_sparse_matrix_is_never_made_dense():
    count = 200_000
    matrix = sparse.csr_array(
        (np.ones(2 * count), (np.arange(2 * count) // 2, np.arange(2 * count) % count))
    )
    assert len(itemsets(None, "support >= 2", objects=matrix)) == count + count // 2


def test_bins_and_metadata():
    frame = pd.DataFrame(
        {"age": [20, 30, 40, 60], "dose": [1, 2, 3, 4], "sex": list("ffmm"), "ill": [0, 0, 1, 1]}
    )
    data = {"bins": {"age": [30, 50], "dose": 2}, "metadata": "ill"}
    result = itemsets(data, "size == 1", objects=frame, show=["positives(ill)"])
    assert {each.text: each["positives(ill)"] for each in result} == {
        **{"{age<30}": 0, "{30<=age<50}": 1, "{age>=50}": 1},
        **{"{dose<3}": 0, "{dose>=3}": 2, "{sex=f}": 0, "{sex=m}": 2},
    }


def test_columns_of_a_long_table_reach_its_rows_items_and_transactions(tmp_path):
    text = "id,item,n,price,land\n007,a,2,1.5,fr\n007,b,1,4,fr\n007,a,1,1.5,fr\n"
    text += "8,a,5,1.5,de\n9,b,-1,4,fr\n"
    data = {"path": write(tmp_path, "a.csv", text), "format": "long", "where": "n > 0"}
    show = [
        "cover",
        "sum(x.n * x.price for x in entries)",
        "sum(i.price for i in items)",
        'positives(land == "fr")',
    ]
    (found,) = itemsets(data, "size == 2", show=show)
    assert list(found.values.values()) == [["007"], 8.5, 5.5, 1]
    with pytest.raises(cpmine.DataError, match=r"a.csv:3: n differs from .*a.csv:2"):
        itemsets(data, "sum(t.n for t in cover) > 0")


@pytest.mark.parametrize(
    ("name", "text", "keys", "words"),
    [
        ("a.csv", "a,b\n", {}, "Set `format`"),
        ("a.csv", "a|b\nb|c\n", {"format": "baskets"}, 'delimiter: "|"'),
        ("a.csv", "a|b\n1|0\n", {"format": "wide"}, 'delimiter: "|"'),
        ("a.csv", "id,thing\n1,a\n", {"format": "long"}, "columns: {item"),
        ("a.csv", "id,item\n1,a\n,b\n", {"format": "long"}, "a.csv:3: this row has no id"),
        ("a.csv", "x,y\n1,a\nten,b\n", {"bins": {"x": 2}}, 'a.csv:3: x has bins, but "ten"'),
        ("a.csv", "x\n" + "\n".join("0123456789!"), {"bins": 2}, 'a.csv:12: x has bins, but "!"'),
        ("a.csv", "x,y\n1,a\n", {"metadata": "z"}, 'unknown column "z"'),
        ("a.dat", "\n", {}, "no transactions"),
    ],
)
def test_bad_transactions(tmp_path, name, text, keys, words):
    with pytest.raises(cpmine.DataError, match=words):
        itemsets({"path": write(tmp_path, name, text), **keys})


def test_an_item_that_a_side_table_lacks_is_named(tmp_path):
    data = {"tables": {"items": write(tmp_path, "p.csv", "item,price\na,1\n")}}
    for constraint in ("sum(i.price for i in items) <= 9", "all(i.price <= 9 for i in items)"):
        with pytest.raises(cpmine.DataError, match='"b"'):
            itemsets(data, constraint, objects=[["a", "b"]])
    assert (
        len(itemsets(data, "all(not missing(i.price) for i in items)", objects=[["a", "b"]])) == 1
    )
    assert len(itemsets(data, objects=[["a", "b"]])) == 3


def triangles(data, objects=None):
    query = {"data": data, "find": "vertex_set", "where": ["size == 3", "density == 1"]}
    return cpmine.mine(query, objects)


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("a.csv", "Source,Target\na,b\nb,c\nc,a\nb,a\nc,c\nc,d\n", {}),
        ("a.txt", "# a comment\na b\nb\tc\t2\n\nc a\n", {}),
        (
            "a.csv",
            "x;y;w\na;b;2\nb;c;2\na;c;2\na;d;1\nb;d;2\n",
            {"delimiter": ";", "columns": {"source": "x", "target": "y"}, "where": "w > 1"},
        ),
    ],
)
def test_edge_lists(tmp_path, name, text, keys):
    assert [each.text for each in triangles({"path": write(tmp_path, name, text), **keys})] == [
        "{a, b, c}"
    ]


def test_a_networkx_graph_keeps_its_ids_and_reports_what_was_left_out():
    result = triangles(
        None, nx.MultiDiGraph([(1, (0, 0)), ((0, 0), "x"), ("x", 1), (1, "x"), (1, 1)])
    )
    assert set(result[0].to_networkx()) == {1, (0, 0), "x"}
    assert "self-loops left out: 1; repeated edges left out: 1" in str(result.summary)


@pytest.mark.parametrize(
    ("text", "words"),
    [("0,1\n1,2\n", "columns: {source"), ("source,target\na,\n", "a.csv:2: .* no target")],
)
def test_bad_edge_lists(tmp_path, text, words):
    with pytest.raises(cpmine.DataError, match=words):
        triangles(write(tmp_path, "a.csv", text))


def test_names_that_look_alike(tmp_path):
    result = itemsets(write(tmp_path, "a.dat", "caf\u00e9 Tea\ncafe\u0301 tea\n"), "size == 1")
    assert supports(result) == {"{caf\u00e9}": 2, "{Tea}": 1, "{tea}": 1}
    assert '"Tea" and "tea" count as different names' in str(result.summary)


@pytest.mark.parametrize("mark", [" ", "\t"])
def test_an_edge_list_with_quotes_as_r_writes_it(mark, tmp_path):
    text = '"from"|"to"\n"Ann Lee"|"Bo"\nBo|"5"" Cy"\n"5"" Cy"|"Ann Lee"\n'.replace("|", mark)
    plain = 'Ann Lee\tBo\nBo\t5" Cy\n5" Cy\tAnn Lee\n'
    quoted, clean = (
        triangles(write(tmp_path, "a.txt", text)),
        triangles(write(tmp_path, "b.txt", plain)),
    )
    assert [each.text for each in quoted] == [each.text for each in clean] != []
    with pytest.raises(cpmine.DataError, match=r"c.txt:2: a name that starts with a quote"):
        triangles(write(tmp_path, "c.txt", f'a{mark}b\n"Ann{mark}Bo\n'))


def test_the_header_of_an_edge_list_is_never_an_edge(tmp_path):
    def edges(text):
        data = {"path": write(tmp_path, "a.txt", text), "directed": True}
        found = cpmine.mine({"data": data, "find": "subgraph", "where": "mni >= 1"})
        return sorted(each.text for each in found)

    star = edges("a b\na c\n")
    assert edges("to from\nb a\nc a\n") == star != edges("b a\nc a\n")
    with pytest.raises(cpmine.DataError, match=r"a.txt:3: this looks like a header"):
        edges("Annual report\n\nfrom to\na b\n")
    assert edges("source target\nfrom to\nfrom on\n") == star


def test_names_with_spaces_in_a_tab_separated_edge_list(tmp_path):
    path = write(tmp_path, "a.txt", "From\tTo\nAnn Lee\tBo\nBo\tCy\nCy\tAnn Lee\n")
    assert [each.text for each in triangles(path)] == ['{"Ann Lee", Bo, Cy}']
    with pytest.raises(cpmine.DataError, match=r"b.txt:1: an edge is two names"):
        triangles(write(tmp_path, "b.txt", "Ann Lee Bo\n"))


def test_a_side_table_follows_the_decimal_mark(tmp_path):
    prices = {"path": write(tmp_path, "p.csv", "item;price\na;2,5\nb;1.200\n"), "delimiter": ";"}
    data = {"decimal": ",", "tables": {"items": prices}}
    with pytest.raises(cpmine.DataError, match=r'p.csv:3: "1.200" has a point'):
        itemsets(data, "sum(i.price for i in items) > 2", objects=[["a", "b"]])


def test_nan_in_a_matrix_is_no_item():
    assert supports(itemsets(None, objects=np.array([[1, np.nan], [1, 0]]))) == {"{0}": 2}
