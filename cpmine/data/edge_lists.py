"""One labelled graph from a table of edges and a table of vertices."""

from dataclasses import replace
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, encode
from cpmine.data.graphs import LABEL_ROLES, GraphDatabase, assemble
from cpmine.data.network_sources import read_edge_tables
from cpmine.data.table import Table, delimiter_hint
from cpmine.data.table_files import read_table
from cpmine.errors import DataError, Place, quoted, unknown
from cpmine.query.model import DataSpec

_NO_LABELS = {"source", "target", "weight", "time", "id", ""}


def read_edge_list(spec: DataSpec, frame: Any = None) -> GraphDatabase:
    roles = spec.file.columns
    renamings = {role: names for role, names in roles.items() if role not in LABEL_ROLES}
    edges, vertices = read_edge_tables(replace(spec.file, columns=renamings), frame)
    if "vertices" in spec.tables:
        vertices = read_table(spec.tables["vertices"])
    keys = vertices["id"] if vertices.find("id") else next(iter(vertices.columns.values()), None)
    columns = [keys.keys if keys else encode([]), edges["source"].keys, edges["target"].keys]
    ids = encode([name for column in columns for name in column.names])
    numbers = {name: number for number, name in enumerate(ids.names)}
    listed, ends = (
        columns[0].looked_up(numbers),
        np.array([c.looked_up(numbers) for c in columns[1:]]),
    )
    if keys and len(repeats := np.flatnonzero(listed != np.arange(vertices.length))):
        cause = f"the vertex {quoted(ids.names[listed[repeats[0]]])} is listed twice."
        raise DataError(cause, keys.locate(int(repeats[0])))
    if keys and len(ids.names) > vertices.length:
        cause = f"{vertices.source} has no row for the vertex {quoted(ids.names[vertices.length])}."
        raise DataError(
            cause + delimiter_hint(vertices.columns),
            edges["source"].locate(int((ends == vertices.length).any(axis=0).argmax())),
        )
    if not keys and roles.get("label"):
        cause = "labels of vertices need a table of them. Add `tables: {vertices: FILE}`."
        raise DataError(cause, spec.file.place)
    if not ids.names:
        raise DataError("it holds no vertices.", Place(edges.source))
    vertex_names = roles.get("label", ("label",) * (len(vertices.columns) > 1))
    has_more = {name.casefold() for name in edges.columns} - _NO_LABELS
    edge_names = roles.get("edge_label", ("label",) * bool(has_more))
    return assemble(
        bool(spec.directed),
        [0],
        Table(edges.source, 1),
        np.array([len(ids.names)]),
        Coded(np.arange(len(ids.names)), ids.names),
        _labels(vertices, "label", vertex_names, len(ids.names)),
        (ends[0], ends[1]),
        _labels(edges, "edge_label", edge_names, edges.length),
    )


def _labels(table: Table, role: str, names: tuple[str, ...], length: int) -> Coded:
    hint = f" Choose with `columns: {{{role}: NAME}}`, or none."
    columns = []
    for name in names:
        if table.find(name) is None:
            raise DataError(unknown("column", name, table.columns) + hint, Place(table.source, 1))
        columns.append(table[name].require_filled(f"this row has no {name}.{hint}"))
    if len(columns) == 1:
        return columns[0]
    texts = (column.tolist() for column in columns)
    return encode(list(map("|".join, zip(*texts, strict=True))) if names else [""] * length)
