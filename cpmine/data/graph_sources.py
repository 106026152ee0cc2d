"""From the `data` of a query, or an object in memory, to a graph database."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cpmine.data.graphs import GraphDatabase, empty_database
from cpmine.data.rows import rows_meeting
from cpmine.data.table import Table, object_column, read_table
from cpmine.errors import DataError, Place, QueryError, quoted
from cpmine.query.model import DataSpec

if TYPE_CHECKING:
    from cpmine.data.molecules import Labelling

_FORMAT_OF_SUFFIX = {
    ".gspan": "gspan",
    **dict.fromkeys((".smi", ".smiles", ".csv", ".tsv"), "smiles"),
    **dict.fromkeys((".sdf", ".sd", ".mol"), "sdf"),
}


def load_graphs(spec: DataSpec, data: Any, check: Callable[[GraphDatabase], None]) -> GraphDatabase:
    """Read, join and filter. `data` replaces the path; `check` sees the columns early."""
    sides = {name: read_table(table) for name, table in spec.tables.items()}
    if data is not None:
        database = _from_memory(data, spec)
    else:
        format_name = _format_of(spec)
        if format_name == "gspan":
            # Its columns are known beforehand, so a mistake need not wait for Numba to load.
            check(_joined(empty_database(str(spec.file.path)), sides))
        database = _from_file(format_name, spec)
    if not database.graph_ids:
        raise DataError("it holds no graphs.", Place(database.graphs.source))
    database = _joined(database, sides)
    check(database)
    if not spec.where:
        return database
    kept = rows_meeting(database.graphs, spec.where)
    note = f"the `where` of `data` dropped {len(database.graph_ids) - len(kept):,}"
    return replace(database.select(kept), notes=(*database.notes, note))


def labelling_of(spec: DataSpec) -> "Labelling":
    from cpmine.data.molecules import Labelling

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


def _format_of(spec: DataSpec) -> str:
    path = spec.file.path
    if path is None:
        raise QueryError(
            "the query names no data. Add `data: PATH`, or use --data.", spec.file.place
        )
    if not path.exists():
        raise DataError("there is no such file or folder.", Place(str(path)))
    found = spec.format or ("tu" if path.is_dir() else _FORMAT_OF_SUFFIX.get(path.suffix.lower()))
    if found is None:
        cause = f"the extension {quoted(path.suffix)} names no format. Set `format` in `data` to "
        raise DataError(cause + "gspan, tu, smiles or sdf.", Place(str(path)))
    return found


def _check_keys(spec: DataSpec, molecular: bool) -> None:
    if molecular and spec.directed:
        raise QueryError("molecules are undirected; remove `directed`.", spec.file.place)
    if not molecular and (spec.atoms, spec.bonds) != (None, None):
        raise QueryError("`atoms` and `bonds` apply only to molecules.", spec.file.place)


def _from_file(format_name: str, spec: DataSpec) -> GraphDatabase:
    assert spec.file.path is not None
    _check_keys(spec, molecular=format_name in ("smiles", "sdf"))
    if format_name == "gspan":
        if spec.file.columns:
            raise QueryError("gSpan text has no columns; remove `columns`.", spec.file.place)
        from cpmine.data.gspan import read_gspan

        return read_gspan(spec.file.path, bool(spec.directed))
    if format_name == "tu":
        from cpmine.data.tu import read_tu

        database = read_tu(spec.file.path, bool(spec.directed))
        return replace(database, graphs=database.graphs.renamed(spec.file))
    from cpmine.data.molecule_files import read_sdf, read_smiles

    return (read_sdf if format_name == "sdf" else read_smiles)(spec.file, labelling_of(spec))


def _from_memory(data: Any, spec: DataSpec) -> GraphDatabase:
    if hasattr(data, "columns") and hasattr(data, "isna"):
        return _from_frame(data, spec)
    if hasattr(data, "is_directed") or not isinstance(data, Iterable):
        data = [data]
    pairs = list(data.items() if hasattr(data, "items") else enumerate(data))
    if not pairs:
        return empty_database("data")
    ids, items = [key for key, _ in pairs], [item for _, item in pairs]
    molecular = not hasattr(items[0], "is_directed")
    _check_keys(spec, molecular)
    if not molecular:
        from cpmine.data.networkx_graphs import from_networkx

        return from_networkx(items, ids, spec)
    from cpmine.data.molecule_files import from_molecules

    return from_molecules(items, ids, spec.file, labelling_of(spec))


def _from_frame(frame: Any, spec: DataSpec) -> GraphDatabase:
    from cpmine.data.molecule_files import from_smiles_table

    _check_keys(spec, molecular=True)
    index = frame.index.tolist()
    cells = frame.astype(object).where(frame.notna(), None)
    columns = {
        str(name): object_column(values.tolist(), lambda row: Place(f"data.loc[{index[row]!r}]"))
        for name, values in cells.items()
    }
    table = Table("data", len(index), columns).renamed(spec.file)
    return from_smiles_table(table, labelling_of(spec), index)
