"""The tables of a network's edges and vertices: from files, frames or NetworkX."""

import csv
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from cpmine.data.coded import encode
from cpmine.data.columns import Column, object_column
from cpmine.data.formats import format_of, table_in
from cpmine.data.frames import frame_table, with_named_index
from cpmine.data.table import Table, delimiter_hint
from cpmine.data.table_files import TABLE_SUFFIXES, read_table
from cpmine.data.text_columns import text_column
from cpmine.errors import DataError, Place, quoted
from cpmine.query.model import DataSpec, FileSpec
from cpmine.query.values import name_of, parse_number
from cpmine.text_files import read_text, suffix_of

_HEADINGS = {("source", "target"), ("from", "to"), ("node1", "node2"), ("src", "dst")}
_NOT_A_PAIR = (
    "an edge is two names and perhaps a number, its weight, with blanks between them. Any other "
    "table needs a header, such as source,target,label, and the extension .csv or a `delimiter`."
)
_MOST_TITLE_LINES = 3
_HEADERLESS = (".txt", ".edges", ".edgelist")


def read_network_tables(
    spec: DataSpec, data: Any, may_be_table: bool, is_timed: bool
) -> tuple[Table, Table]:
    """The edges, and the vertices with their names first. A plain table has vertices alone."""
    if _is_frames(data):
        edges, vertices = (
            frame_table(with_named_index(data[key]), _unnamed(spec.file), f"data[{key!r}]")[0]
            if key in data
            else Table("", 0)
            for key in ("edges", "nodes")
        )
        edges, vertices = _renamed(edges, vertices, spec.file, is_timed)
        return _with_ends(edges), vertices
    if data is not None and not hasattr(data, "columns"):
        return _from_networkx(data)
    if data is not None:
        table, index = frame_table(with_named_index(data), spec.file)
    else:
        of_suffix = dict.fromkeys((*TABLE_SUFFIXES, *_HEADERLESS), "edges")
        choices = "edges, if it is an edge list" + ", or wide" * may_be_table
        format_of(spec, lambda path: "edges" if path.is_dir() else None, of_suffix, choices)
        table, vertices = (
            (read_table(spec.file), Table("", 0))
            if spec.format == "wide"
            else _from_files(spec.file, is_timed)
        )
        if vertices.columns:
            return _with_ends(table), vertices
        index = list(range(1, table.length + 1))
    has_ends = table.find("source") and table.find("target")
    if not may_be_table or spec.format == "edges" or (has_ends and spec.format != "wide"):
        return _with_ends(table), Table("", 0)
    if spec.attributes.topology:
        cause = "`topology` needs edges, in the columns source and target. `columns` can name them."
        raise DataError(cause, Place(table.source))
    if len(table.columns) == 1 and (hint := delimiter_hint(table.columns)):
        raise DataError(f"it has one column.{hint}", Place(table.source, 1))
    key = table.find("id") or ("" if "" in table.columns else "id")
    keys = table.columns.get(key) or object_column(index, lambda row: Place(table.source))
    ends = dict.fromkeys(("source", "target"), keys.take([]))
    return Table(table.source, 0, ends), replace(table, columns={key: keys, **table.columns})


def read_edge_tables(file: FileSpec, frame: Any = None) -> tuple[Table, Table]:
    """The edges, and the vertices if it is a folder that lists them."""
    edges, vertices = (
        _from_files(file) if frame is None else (frame_table(frame, file)[0], Table("", 0))
    )
    return _with_ends(edges), vertices


def _with_ends(edges: Table) -> Table:
    for role in ("source", "target"):
        edges.require(role).require_filled(f"this edge has no {role}.")
    return edges


def _unnamed(file: FileSpec) -> FileSpec:
    return replace(file, columns={})


def _renamed(edges: Table, vertices: Table, file: FileSpec, is_timed: bool) -> tuple[Table, Table]:
    """`columns` names those of the edges, or else of the vertices. Both may have the time."""
    of_vertices = {
        role: names
        for role, names in file.columns.items()
        if names
        and vertices.find(names[0])
        and ((is_timed and role == "time") or not edges.find(names[0]))
    }
    of_edges = {
        role: names
        for role, names in file.columns.items()
        if role not in of_vertices or edges.find(names[0])
    }
    return (
        edges.renamed(replace(file, columns=of_edges)),
        vertices.renamed(replace(file, columns=of_vertices)),
    )


def _from_files(file: FileSpec, is_timed: bool = False) -> tuple[Table, Table]:
    path, nothing = file.path, Table("", 0)
    assert path is not None
    if path.is_dir():
        if file.region.header_row:
            cause = "a folder has two headers. Give the edges as `path`, and the nodes in `tables`."
            raise DataError(cause, file.place)
        nodes, edges = (table_in(path, name) for name in ("nodes", "edges"))
        vertices = read_table(replace(file, path=nodes, columns={})) if nodes.exists() else nothing
        return _renamed(read_table(replace(file, path=edges, columns={})), vertices, file, is_timed)
    has_no_header = file.columns in ({}, {"time": ("weight",)}) and not file.delimiter
    if suffix_of(path) in _HEADERLESS and has_no_header:
        pairs = _read_pairs(path)
        return pairs if pairs.find("time") else pairs.renamed(file), nothing
    return read_table(file), nothing


def _words(text: str, path: Path, line: int) -> list[str]:
    mark = "\t" if "\t" in text else None
    if '"' not in text:
        return [word.strip() for word in text.split(mark)]
    try:
        (words,) = csv.reader([text], delimiter=mark or " ", skipinitialspace=True, strict=True)
    except csv.Error:
        cause = 'a name that starts with a quote must end with it. Inside, write a quote as "".'
        raise DataError(cause, Place(str(path), line)) from None
    return [word.strip() for word in words]


def _take_header(rows: dict[int, list[str]], path: Path) -> tuple[str, ...]:
    """Remove it, if there is one, and return the roles of the columns."""
    for position, line in enumerate(list(islice(rows, _MOST_TITLE_LINES + 1))):
        ends = tuple(word.casefold() for word in rows[line][:2])
        if ends in _HEADINGS or ends[::-1] in _HEADINGS:
            if position:
                cause = (
                    "this looks like a header. Start the lines above it with #, or, if it is an "
                    "edge, put `source target` first."
                )
                raise DataError(cause, Place(str(path), line))
            third = "time" if "".join(rows.pop(line)[2:]).casefold() == "time" else "weight"
            return ("source", "target", third) if ends in _HEADINGS else ("target", "source", third)
    return "source", "target", "weight"


def _read_pairs(path: Path) -> Table:
    # NetworkX ends each line with the attributes of the edge, of which there may be none.
    lines = enumerate(map(str.strip, read_text(path).replace(" {}\n", "\n").split("\n")), 1)
    rows = {
        line: _words(text, path, line)
        for line, text in lines
        if text and not text.startswith(("#", "%"))
    }
    roles = _take_header(rows, path)
    for line, words in rows.items():
        if (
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
        name: text_column(
            encode([[*words, ""][at] for words in rows.values()]), str(path), list(rows), "."
        )
        for at, name in enumerate(roles)
    }
    return Table(str(path), len(rows), columns)


def times_of_graphs(data: Any) -> list[Column]:
    """The keys of some graphs, among which an empty one has no row to show its time."""
    if not isinstance(data, Mapping | list | tuple) or _is_frames(data):
        return []
    times = list(data if isinstance(data, Mapping) else range(len(data)))
    return [object_column(times, lambda row: Place(f"data[{times[row]!r}]"))]


def _is_frames(data: Any) -> bool:
    return isinstance(data, Mapping) and hasattr(data.get("edges"), "columns")


def _from_networkx(data: Any) -> tuple[Table, Table]:
    """One graph, or one for each time in a mapping or a list."""
    is_timed = isinstance(data, Mapping | list | tuple)
    graphs = dict(data if isinstance(data, Mapping) else enumerate(data if is_timed else [data]))
    names: dict[str, Any] = {}
    edges: list[tuple[Any, ...]] = []
    vertices: list[tuple[Any, ...]] = []
    for time, graph in graphs.items():
        place = Place(f"data[{time!r}]" if is_timed else "data")
        if not hasattr(graph, "nodes"):
            raise DataError(f"a NetworkX graph is needed, not {type(graph).__name__}.", place)
        for vertex in graph:
            if names.setdefault(name := name_of(vertex), vertex) != vertex or not name:
                raise DataError(f"two vertices have the name {quoted(name)}.", place)
        when = (time,) * is_timed
        edges += ((*ends, *when, values) for *ends, values in graph.edges(data=True))
        vertices += ((vertex, *when, values) for vertex, values in graph.nodes(data=True))
    timed = ("time",) * is_timed
    return (
        _table_of(edges, ("source", "target", *timed), "name"),
        _table_of(vertices, ("name", *timed), "degree"),
    )


def _table_of(rows: list[tuple[Any, ...]], keys: tuple[str, ...], reserved: str) -> Table:
    """A row is its keys and then its attributes."""

    def locate(row: int) -> Place:
        return Place(f"data, {' - '.join(map(repr, rows[row][:-1]))}")

    columns: dict[str, Column] = {
        key: object_column([row[at] for row in rows], locate) for at, key in enumerate(keys)
    }
    for name in dict.fromkeys(name for row in rows for name in row[-1]):
        column = object_column([row[-1].get(name) for row in rows], locate)
        columns[f"{name}_" if str(name).casefold() in (*keys, reserved) else str(name)] = column
    return Table("data", len(rows), columns)
