"""NetworkX graphs in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np

from cpmine.data.coded import Coded, encode
from cpmine.data.columns import object_column
from cpmine.data.graphs import LABEL_ROLES, GraphDatabase, assemble
from cpmine.data.table import Table
from cpmine.errors import DataError, Place
from cpmine.query.model import DataSpec
from cpmine.query.values import as_text, from_python


def from_networkx(
    graphs: Sequence[Any], ids: Sequence[Any], spec: DataSpec, file: str = ""
) -> GraphDatabase:
    def locate(row: int) -> Place:
        return Place(file or f"data[{ids[row]!r}]")

    directed = graphs[0].is_directed() if spec.directed is None else spec.directed
    asker = "the query has `directed: true`" if spec.directed else "the first one is not"
    vertices: list[tuple[int, Any, Mapping[str, Any]]] = []
    edges: list[tuple[int, Any, Mapping[str, Any]]] = []
    ends: list[int] = []
    for row, graph in enumerate(graphs):
        if not isinstance(graph, nx.Graph):
            raise DataError(f"a NetworkX graph is needed, not {type(graph).__name__}.", locate(row))
        if graph.is_directed() != directed and spec.directed is not False:
            cause = f"this graph is {'un' * directed}directed, but {asker}."
            raise DataError(cause, locate(row))
        number = {vertex: len(vertices) + offset for offset, vertex in enumerate(graph)}
        vertices += ((row, vertex, values) for vertex, values in graph.nodes(data=True))
        for source, target, values in graph.edges(data=True):
            edges.append((row, (source, target), values))
            ends += number[source], number[target]

    def labels(items: list[tuple[int, Any, Mapping[str, Any]]], what: str, role: str) -> Coded:
        names = spec.file.columns.get(role)
        if names is None:
            names = ("label",) if any(values.keys() - {"weight"} for _, _, values in items) else ()
        texts = []
        for row, item, values in items:
            parts = [from_python(values.get(name)) for name in names]
            if None in parts:
                has = ", ".join(str(key) for key in values if key not in names) or "nothing"
                cause = (
                    f"{what} {item!r} has no {names[parts.index(None)]!r}; it has {has}. Choose "
                )
                raise DataError(f"{cause}with `columns: {{{role}: NAME}}`, or none.", locate(row))
            texts.append("|".join(map(as_text, parts)).strip())
        return encode(texts)

    columns = {
        str(name): object_column([graph.graph.get(name) for graph in graphs], locate)
        for name in dict.fromkeys(name for graph in graphs for name in graph.graph)
    }
    renamings = {
        role: names for role, names in spec.file.columns.items() if role not in LABEL_ROLES
    }
    table = Table("data", len(graphs), columns).renamed(replace(spec.file, columns=renamings))
    if "id" in table.columns:
        key = renamings.get("id", ("id",))[0]
        ids = [graph.graph.get(key, given) for graph, given in zip(graphs, ids, strict=True)]
        table = replace(table, columns={k: c for k, c in table.columns.items() if k != "id"})
    pairs = np.array(ends, np.int32).reshape(-1, 2)
    return assemble(
        directed,
        ids,
        table,
        np.array([len(graph) for graph in graphs]),
        Coded(np.arange(len(vertices)), [vertex for _, vertex, _ in vertices]),
        labels(vertices, "vertex", "label"),
        (pairs[:, 0], pairs[:, 1]),
        labels(edges, "edge", "edge_label"),
    )
