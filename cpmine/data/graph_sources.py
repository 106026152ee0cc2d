"""From the `data` of a query, or an object in memory, to a graph database."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cpmine.data.edge_lists import read_edge_list
from cpmine.data.formats import format_of, table_in
from cpmine.data.frames import frame_table
from cpmine.data.graphs import GraphDatabase, empty_database
from cpmine.data.gspan import read_gspan
from cpmine.data.rows import attributes_in, noting_dropped, require_attribute, rows_meeting
from cpmine.data.table import Table, with_targets
from cpmine.data.table_files import TABLE_SUFFIXES, read_table
from cpmine.data.tu import read_tu
from cpmine.errors import DataError, Place, QueryError
from cpmine.query.model import DataSpec
from cpmine.text_files import suffix_of
lazy from cpmine.data.graph_formats import as_networkx, read_graphml
lazy from cpmine.data.molecule_files import (
    from_molecules,
    from_smiles_table,
    read_sdf,
    read_smiles_table,
)
lazy from cpmine.data.molecules import Labelling
lazy from cpmine.data.networkx_graphs import from_networkx

_RowFilter = Callable[[Table], Iterable[int]]
_FORMAT_OF_SUFFIX = {
    **dict.fromkeys((".gspan", ".lg"), "gspan"),
    **dict.fromkeys((".edges", ".edgelist"), "edges"),
    ".graphml": "graphml",
    **dict.fromkeys((".smi", ".smiles", *TABLE_SUFFIXES), "smiles"),
    **dict.fromkeys((".sdf", ".sd", ".mol"), "sdf"),
}


def load_graphs(
    spec: DataSpec, data: Any, check: Callable[[GraphDatabase], None], is_one_graph: bool
) -> GraphDatabase:
    """Read, join and filter. `data` replaces the path; `check` sees the columns early."""
    sides = {name: read_table(table) for name, table in spec.tables.items() if name != "vertices"}

    def wanted(graphs: Table) -> Iterable[int]:
        """Filter early, so that a molecule that is left out need not be valid."""
        graphs = with_targets(graphs, spec.targets)
        graphs = graphs.joined("id", sides["graphs"]) if "graphs" in sides else graphs
        read = (each for clause in spec.where for each in attributes_in(clause.expression))
        known = all(graphs.find(attribute.name) for attribute in read)
        return rows_meeting(graphs, spec.where if known and graphs.length else ())

    is_frame = hasattr(data, "columns")
    if "vertices" in spec.tables and not (
        is_frame if data is not None else _format_of(spec, is_one_graph) == "edges"
    ):
        raise QueryError("a table of `vertices` goes only with an edge list.", spec.file.place)
    if is_frame and is_one_graph:
        database = read_edge_list(spec, data)
    elif data is not None:
        database = _from_memory(data, spec, wanted)
    else:
        format_name = _format_of(spec, is_one_graph)
        if format_name == "gspan":
            # Its columns are known beforehand, so a mistake need not wait for a kernel to compile.
            check(columns := _joined(empty_database(str(spec.file.path)), sides))
            for clause in spec.where:
                for attribute in attributes_in(clause.expression):
                    require_attribute(attribute, columns.graphs)
        database = _from_file(format_name, spec, wanted)
    if not database.graph_ids:
        raise DataError("it holds no graphs.", Place(database.graphs.source))
    database = _joined(replace(database, graphs=with_targets(database.graphs, spec.targets)), sides)
    check(database)
    if not spec.where:
        return database
    selected = database.select(rows_meeting(database.graphs, spec.where))
    return replace(selected, graphs=noting_dropped(selected.graphs, database.graphs.length))


def labelling_of(spec: DataSpec) -> Labelling:
    chosen = {"atoms": spec.atoms, "bonds": spec.bonds}
    return Labelling(**{key: value for key, value in chosen.items() if value is not None})


def _joined(database: GraphDatabase, sides: Mapping[str, Table]) -> GraphDatabase:
    def join(table: Table, key: str, name: str) -> Table:
        return table.joined(key, sides[name]) if name in sides else table

    return replace(
        database,
        graphs=join(database.graphs, "id", "graphs"),
        vertex_table=join(database.vertex_table, "label", "vertex_labels"),
        edge_table=join(database.edge_table, "label", "edge_labels"),
    )


def _format_of(spec: DataSpec, is_one_graph: bool) -> str:
    def guess(path: Path) -> str | None:
        if path.is_dir():
            return "edges" if table_in(path, "edges").exists() else "tu"
        return "edges" if is_one_graph and suffix_of(path) in (*TABLE_SUFFIXES, ".txt") else None

    choices = "gspan, tu (a folder), smiles, sdf, edges or graphml"
    return format_of(spec, guess, _FORMAT_OF_SUFFIX, choices)


def _check_keys(spec: DataSpec, molecular: bool) -> None:
    if molecular and spec.directed:
        raise QueryError("molecules are undirected; remove `directed`.", spec.file.place)
    if not molecular and (spec.atoms, spec.bonds) != (None, None):
        raise QueryError("`atoms` and `bonds` apply only to molecules.", spec.file.place)


def _from_file(format_name: str, spec: DataSpec, wanted: _RowFilter) -> GraphDatabase:
    assert spec.file.path is not None
    _check_keys(spec, molecular=format_name in ("smiles", "sdf"))
    if format_name == "gspan":
        if spec.file.columns:
            raise QueryError("gSpan text has no columns; remove `columns`.", spec.file.place)
        return read_gspan(spec.file.path, bool(spec.directed))
    if format_name == "edges":
        return read_edge_list(spec)
    if format_name == "graphml":
        return read_graphml(spec.file.path, spec)
    if format_name == "tu":
        database = read_tu(spec.file.path, bool(spec.directed))
        return replace(database, graphs=database.graphs.renamed(spec.file))
    if format_name == "sdf":
        return read_sdf(spec.file, labelling_of(spec))
    return from_smiles_table(read_smiles_table(spec.file), labelling_of(spec), wanted)


def _from_memory(data: Any, spec: DataSpec, wanted: _RowFilter) -> GraphDatabase:
    if hasattr(data, "columns"):
        _check_keys(spec, molecular=True)
        table, index = frame_table(data, spec.file)
        return from_smiles_table(table, labelling_of(spec), wanted, index)
    if hasattr(data, "is_directed") or not isinstance(data, Iterable):
        data = [data]
    pairs = list(data.items() if hasattr(data, "items") else enumerate(data))
    if not pairs:
        return empty_database("data")
    ids, items = [key for key, _ in pairs], [item for _, item in pairs]
    molecular = not hasattr(items[0], "is_directed")
    _check_keys(spec, molecular)
    if not molecular:
        return from_networkx(list(map(as_networkx, items)), ids, spec)
    return from_molecules(items, ids, spec.file, labelling_of(spec))
