"""Every source of graphs, clean, as people save it, and broken."""

import networkx as nx
import pandas as pd
import pytest
from rdkit import Chem

import cpmine
from tests.helpers import TWO_GRAPHS, subgraphs, supports, write

TU = {
    "A": "1, 2\n2, 1\n1, 3\n3, 1\n4, 5\n5, 4\n",
    "graph_indicator": "1\n1\n1\n2\n2\n",
    "node_labels": "C\nO\nN\nO\nC\n",
    "edge_labels": "x\nx\ny\ny\nx\nx\n",
    "graph_labels": "1\n-1\n",
}


def shapes(result):
    return sorted(
        (sorted(each["vertices"]), sorted(each["edges"]), each.support) for each in result
    )


def mine_shapes(source, objects=None):
    return shapes(subgraphs(source, objects=objects, show=["vertices", "edges", "support"]))


SHAPES = [(["C", "N"], ["y"], 1), (["C", "N", "O"], ["x", "y"], 1), (["C", "O"], ["x"], 2)]


@pytest.mark.parametrize(
    "text",
    [
        TWO_GRAPHS,
        "\ufeff" + TWO_GRAPHS.replace("\n", "\r\n"),
        TWO_GRAPHS.replace("\n", "\r"),
        TWO_GRAPHS.replace(" ", "\t").replace("\n", " \n\n  "),
        "# a comment\n" + TWO_GRAPHS + "e 7 5 x\nt # -1",
        TWO_GRAPHS.replace("t # a", "t # a * 3").replace("t # b", "t b"),
    ],
)
def test_gspan_text(tmp_path, text):
    result = subgraphs(write(tmp_path, "g.gspan", text), show=["vertices", "edges", "support"])
    assert shapes(result) == SHAPES
    assert {graph for each in result for graph in each.cover} == {"a", "b"}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("v 0 A\n", 1, "before any graph"),
        ("t # 0\nv 0 A\nv 0 B\n", 3, "already has a vertex"),
        ("t # 0\nv 0 A\nv 1 A\nt # 1\nv 0 A\ne 0 1 x\n", 6, "no earlier `v` line"),
        ("t # 0\nv 0 A\ne 0\n", 3, "id is missing"),
        ("t # 0\n\nvertex 0 A\n", 3, "starts with t, v or e"),
        (b"t # 0\nv 0 \xe9\n", 2, "not UTF-8"),
        ("\n", None, "no graphs"),
    ],
)
def test_bad_gspan_text(tmp_path, text, line, words):
    with pytest.raises(cpmine.DataError, match=words) as caught:
        subgraphs(write(tmp_path, "g.gspan", text))
    assert caught.value.place.line == line


def tu_folder(folder, **changes):
    for name, text in (TU | changes).items():
        write(folder, f"SET/SET_{name}.txt", text)
    return folder / "SET"


def test_tu_folder(tmp_path):
    assert mine_shapes(tu_folder(tmp_path)) == SHAPES
    (found,) = subgraphs(tmp_path / "SET", "any(g.label == -1 for g in cover)")
    assert [(each.graph, set(each.vertices)) for each in found.occurrences()] == [
        (1, {1, 2}),
        (2, {4, 5}),
    ]


@pytest.mark.parametrize(
    ("changes", "line", "words"),
    [
        ({"A": "1, 2\n\n1, x\n"}, 3, "two whole numbers"),
        ({"A": "1, 2\n\n1, 9\n"}, 3, "from 1 to 5"),
        ({"A": "1, 4\n"}, 1, "two different graphs"),
        ({"node_labels": "C\n"}, None, "1 lines for 5 vertices"),
    ],
)
def test_bad_tu_folder(tmp_path, changes, line, words):
    with pytest.raises(cpmine.DataError, match=words) as caught:
        subgraphs(tu_folder(tmp_path, **changes))
    assert caught.value.place.line == line


def test_all_sources_of_molecules_agree(tmp_path):
    smiles = ["C1=CC=CC=C1O", "[H]Oc1ccccc1C", "CC(=O)[O-].[Na+]"]
    molecules = [Chem.MolFromSmiles(each) for each in smiles]
    sdf = "".join(Chem.MolToMolBlock(Chem.AddHs(each)) + "$$$$\n" for each in molecules)
    expected = supports(subgraphs(None, objects=smiles))
    assert expected["(0 O)-[single]-(1 C)"] == 3
    for name, text in {
        "a.smi": "\n".join(smiles),
        "b.smi": "SMILES Name\n" + "".join(f"{each} m\n" for each in smiles),
        "c.csv": "\ufeffid, SMILES\r\n\r\n" + "".join(f'1, "{each}"\r\n' for each in smiles),
        "d.sdf": sdf,
    }.items():
        assert supports(subgraphs(write(tmp_path, name, text))) == expected
    for objects in (
        molecules,
        dict(zip("abc", molecules, strict=True)),
        pd.DataFrame({"Smiles": smiles}),
    ):
        assert supports(subgraphs(None, objects=objects)) == expected


def test_odd_valences_are_kept_as_written():
    result = subgraphs(None, "size == 5", objects=["C(C)(C)(C)(C)C", "c1cccc1"], show="edges")
    assert sorted(each.edges for each in result) == [["aromatic"] * 5, ["single"] * 5]


def test_what_goes_into_labels():
    data = {"atoms": ["element", "charge", "aromatic"], "bonds": ["order", "ring"]}
    test = 'any(v.charge > 0 and v.aromatic and v.element == "N" for v in vertices)'
    result = subgraphs(
        data, "whole_rings", test, objects=["[O-][n+]1ccccc1"], show=["vertices", "edges"]
    )
    assert sorted(
        (set(each.vertices), set(each.edges)) for each in result if len(each.edges) != 6
    ) == [
        ({"O-", "n+"}, {"single"}),
        ({"O-", "n+", "c"}, {"single", "aromatic_ring"}),
    ]
    assert len(result) == 3


def test_columns_delimiter_and_decimal(tmp_path):
    path = write(tmp_path, "a.csv", "No;Canonical SMILES;p IC50\n007;CO;6,5\n8;CO;\n9;CO;5\n")
    columns = {"id": "No", "smiles": "Canonical SMILES", "activity": "p IC50"}
    data = {"path": path, "columns": columns, "where": "activity > 6"}
    assert subgraphs(data)[0].cover == ["007"]
    with pytest.raises(cpmine.DataError, match=r'a.csv:2: .*"6,5" is not a number'):
        subgraphs(data | {"decimal": "."})
    assert subgraphs(data | {"delimiter": ";", "decimal": ","})[0].cover == ["007"]


def test_sdf_fields_are_attributes(tmp_path):
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("CO"))
    records = [
        f"{name}{block}> <value>\n{value}\n\n$$$$\n" for name, value in (("x", 1.0), ("y", 2.0))
    ]
    path = write(tmp_path, "a.sdf", "".join(records))
    assert subgraphs({"path": path, "where": "value == 1"})[0].cover == ["x"]
    with pytest.raises(cpmine.DataError, match="not a valid molfile") as caught:
        subgraphs(write(tmp_path, "b.sdf", records[0] + "nonsense\n$$$$\n"))
    assert caught.value.place.line == records[0].count("\n") + 1


def test_bad_molecules_name_their_place(tmp_path):
    with pytest.raises(cpmine.DataError, match=r'a.smi:3: "C1C" is not valid SMILES'):
        subgraphs(write(tmp_path, "a.smi", "CC a\n\nC1C b\n"))
    with pytest.raises(cpmine.DataError, match=r"data\[1\]: a molecule is needed"):
        subgraphs(None, objects=[Chem.MolFromSmiles("CC"), None])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("label,w\nC,1\nC,2\n", "w.csv:3: .* already on line 2"),
        ("label,w\nC,1,2\n", "w.csv:2: this row has 3 cells"),
        ("label|w\nC|1\n", r'delimiter: "\|"'),
        ("w,atom\n1,C\n", "holds no label of the data"),
        ("label,support\nC,1\n", 'already has "support"'),
        ('label,w\n"C,1\nO,2\n', "w.csv:2: this row is not valid CSV"),
    ],
)
def test_bad_side_tables(tmp_path, text, words):
    tables = {"vertex_labels": write(tmp_path, "w.csv", text)}
    with pytest.raises(cpmine.DataError, match=words):
        subgraphs({"path": write(tmp_path, "g.gspan", TWO_GRAPHS), "tables": tables})


def test_networkx_graphs_keep_their_ids_and_attributes():
    graph = nx.DiGraph([((0, 0), "b")], dose=0.1)
    nx.set_node_attributes(graph, {(0, 0): 6, "b": "x y"}, "kind")
    data = {"columns": {"label": "kind"}}
    (found,) = subgraphs(data, "sum(g.dose for g in cover) == 0.1", objects={"first": graph})
    assert found.text == '(0 6)-[]->(1 "x y")'
    (place,) = found.occurrences()
    assert (place.graph, place.vertices, place.edges) == ("first", ((0, 0), "b"), (((0, 0), "b"),))
    assert list(found.to_networkx().edges(data="label")) == [(0, 1, "")]
    with pytest.raises(cpmine.DataError, match="has no 'label'; it has kind"):
        subgraphs(None, objects=[graph])
    assert len(subgraphs({"columns": {"label": "none"}}, objects=[graph])) == 1


def test_molfiles_without_a_separator_are_refused(tmp_path):
    with pytest.raises(cpmine.DataError, match="two molecules"):
        subgraphs(write(tmp_path, "a.sdf", Chem.MolToMolBlock(Chem.MolFromSmiles("CO")) * 2))


def test_rows_that_are_left_out_need_not_be_valid(tmp_path):
    path = write(tmp_path, "a.csv", "id,smiles\na,CO\nb,\nc,C1\n")
    with pytest.raises(cpmine.DataError, match=r"a.csv:3: .* 1 more rows fail, such as .*a.csv:4"):
        subgraphs(path)
    assert subgraphs({"path": path, "where": ["not missing(smiles)", 'id != "c"']})[0].cover == [
        "a"
    ]


def test_float32_columns_mean_what_they_print():
    frame = pd.DataFrame({"smiles": ["CO", "CO"], "dose": [0.1, 0.7]}).astype({"dose": "float32"})
    assert subgraphs({"where": "dose >= 0.7"}, objects=frame)[0].cover == [1]
