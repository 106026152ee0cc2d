"""One undirected graph with named vertices: from an edge list, a folder or NetworkX."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from cpmine.data.coded import Integers
from cpmine.data.csv_files import TextColumn, read_table
from cpmine.data.formats import format_of, in_folder
from cpmine.data.rows import noting_dropped, rows_meeting
from cpmine.data.table import Table, frame_table, object_column
from cpmine.errors import DataError, Place, quoted, read_text
from cpmine.patterns.ragged import Ragged
from cpmine.query.model import DataSpec, FileSpec
from cpmine.query.values import name_of, parse_number

_HEADINGS = {("source", "target"), ("from", "to"), ("node1", "node2"), ("src", "dst")}
_NOT_A_PAIR = (
    "an edge is two names and perhaps a number, its weight, with blanks between them. Any other "
    "table needs a header, such as source,target,label, and the extension .csv or a `delimiter`."
)
_HEADERLESS = (".txt", ".edges", ".edgelist")


@dataclass(frozen=True)
class Network:
    """Vertices are numbered in the order of their names. There are no loops or repeated edges."""

    ids: Sequence[Any]
    vertex_table: Table
    edge_table: Table
    ends: tuple[Integers, Integers]
    neighbours: Ragged
    """In rising order."""
    edge_of_arc: Integers
    """For each entry of `neighbours`, its row in `edge_table`."""


def load_network(spec: DataSpec, data: Any) -> Network:
    if data is not None:
        edges, vertices = _from_networkx(data)
    else:
        of_suffix = dict.fromkeys((".csv", ".tsv", *_HEADERLESS), "edges")
        format_of(
            spec,
            lambda path: "edges" if path.is_dir() else None,
            of_suffix,
            "edges, if it is an edge list",
        )
        edges, vertices = read_edge_tables(spec.file)
    ids = {
        text: original
        for column in (edges["source"], edges["target"], *list(vertices.columns.values())[:1])
        for text, original in zip(column.texts(), column.originals(), strict=True)
    }
    if not ids:
        raise DataError("it holds no vertices.", Place(edges.source))
    if spec.where:
        edges = noting_dropped(edges.take(rows_meeting(edges, spec.where)), edges.length)
    network = _assemble(ids, edges)
    for side in (vertices, *map(read_table, spec.tables.values())):
        if len(side.columns) > (side is vertices):
            network = replace(network, vertex_table=network.vertex_table.joined("name", side))
    return network


def _assemble(ids: dict[str, Any], edges: Table) -> Network:
    names = sorted(ids)
    number = {name: vertex for vertex, name in enumerate(names)}
    ends = np.array(
        [list(map(number.get, edges[role].texts())) for role in ("source", "target")], int
    )
    rows = np.flatnonzero(ends[0] != ends[1])
    keys = ends.min(axis=0)[rows] * len(names) + ends.max(axis=0)[rows]
    pairs, edge_of_row = np.unique(keys, return_inverse=True)
    low, high = np.divmod(pairs, len(names))
    near, far = np.r_[low, high], np.r_[high, low]
    order = np.argsort(near * len(names) + far)
    degrees = np.bincount(near, minlength=len(names))
    dropped = {"self-loops": edges.length - len(rows), "repeated edges": len(rows) - len(pairs)}
    notes = (
        *edges.notes,
        *(f"{what} left out: {count:,}" for what, count in dropped.items() if count),
    )
    lent = {
        name: column.take(rows.tolist()).shared_by(edge_of_row.tolist(), len(pairs), name, "ends")
        for name, column in edges.columns.items()
        if name.casefold() not in ("source", "target")
    }
    edge_table = (
        Table(edges.source, len(pairs), notes=notes)
        .with_column(
            "name", lambda: [f"{names[a]}-{names[b]}" for a, b in zip(low, high, strict=True)]
        )
        .with_column("source", lambda: [names[each] for each in low])
        .with_column("target", lambda: [names[each] for each in high])
    )
    vertex_table = Table(edges.source, len(names)).with_column("name", lambda: names)
    return Network(
        [ids[name] for name in names],
        vertex_table.with_column("degree", lambda: list(map(Fraction, degrees.tolist()))),
        edge_table.with_defaults(lent),
        (low, high),
        Ragged.of_lengths(degrees, far[order].astype(np.int32)),
        (order % max(1, len(pairs))).astype(np.int32),
    )


def read_edge_tables(file: FileSpec, frame: Any = None) -> tuple[Table, Table]:
    """The edges, and the vertices if it is a folder that lists them."""
    edges, vertices = (
        _from_files(file) if frame is None else (frame_table(frame, file)[0], Table("", 0))
    )
    for role in ("source", "target"):
        if "" in (texts := edges.require(role).texts()):
            raise DataError(f"this edge has no {role}.", edges[role].locate(texts.index("")))
    return edges, vertices


def _from_files(file: FileSpec) -> tuple[Table, Table]:
    path, nothing = file.path, Table("", 0)
    assert path is not None
    if path.is_dir():
        nodes, edges = (in_folder(path, name) for name in ("nodes.csv", "edges.csv"))
        vertices = read_table(replace(file, path=nodes, columns={})) if nodes.exists() else nothing
        return read_table(replace(file, path=edges)), vertices
    if path.suffix.lower() in _HEADERLESS and not file.delimiter and not file.columns:
        return _read_pairs(path), nothing
    return read_table(file), nothing


def _read_pairs(path: Path) -> Table:
    lines = enumerate(map(str.strip, read_text(path).split("\n")), 1)
    rows = {
        line: [word.strip() for word in text.split("\t" if "\t" in text else None)]
        for line, text in lines
        if text and not text.startswith(("#", "%"))
    }
    for position, (line, words) in enumerate(list(rows.items())):
        if position == 0 and tuple(word.casefold() for word in words[:2]) in _HEADINGS:
            del rows[line]
        elif (
            len(words) not in (2, 3)
            or words[0].endswith(",")
            or None in map(parse_number, words[2:])
        ):
            raise DataError(_NOT_A_PAIR, Place(str(path), line))
    named = [line for line, words in rows.items() if not (words[0].isdigit() or words[1].isdigit())]
    if (
        len(rows) > 2
        and named == list(rows)[:1]
        and all((a + b).isdigit() for a, b, *_ in list(rows.values())[1:])
    ):
        cause = (
            "this looks like a header, since all other names are numbers. If so, start it with #."
        )
        raise DataError(cause, Place(str(path), named[0]))
    columns = {
        name: TextColumn([[*words, ""][at] for words in rows.values()], str(path), list(rows), ".")
        for at, name in enumerate(("source", "target", "weight"))
    }
    return Table(str(path), len(rows), columns)


def _from_networkx(graph: Any) -> tuple[Table, Table]:
    if not hasattr(graph, "is_directed"):
        raise DataError(f"a NetworkX graph is needed, not {type(graph).__name__}.", Place("data"))
    names: dict[str, Any] = {}
    for vertex in graph:
        if names.setdefault(name := name_of(vertex), vertex) != vertex or not name:
            raise DataError(f"two vertices have the name {quoted(name)}.", Place("data"))

    def table(rows: list[tuple[Any, ...]], keys: tuple[str, ...], reserved: set[str]) -> Table:
        def locate(row: int) -> Place:
            return Place(f"data, {' - '.join(map(repr, rows[row][:-1]))}")

        columns = {
            key: object_column([row[at] for row in rows], locate) for at, key in enumerate(keys)
        }
        for name in dict.fromkeys(name for row in rows for name in row[-1]):
            column = object_column([row[-1].get(name) for row in rows], locate)
            columns[f"{name}_" if str(name).casefold() in reserved else str(name)] = column
        return Table("data", len(rows), columns)

    return (
        table(list(graph.edges(data=True)), ("source", "target"), {"source", "target", "name"}),
        table(list(graph.nodes(data=True)), ("name",), {"name", "degree"}),
    )
