"""A database of labelled graphs, as flat arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, Integers, distinct, encode, in_name_order
from cpmine.data.table import Table, with_ids
from cpmine.query.values import from_python

LABEL_ROLES = ("label", "edge_label")


@dataclass(frozen=True)
class GraphDatabase:
    """Vertices are numbered graph after graph. Label codes follow the order of their names."""

    directed: bool
    graph_ids: Sequence[Any]
    graphs: Table
    vertex_starts: Integers
    vertex_ids: Coded
    vertex_labels: Integers
    vertex_names: list[str]
    vertex_table: Table
    """One row for each vertex label."""
    sources: Integers
    targets: Integers
    edge_graphs: Integers
    edge_labels: Integers
    edge_names: list[str]
    edge_table: Table
    repeated_edges: int = 0
    labelling: Mapping[str, Sequence[str]] | None = None
    """For molecules, the features in the labels of their `atoms` and `bonds`."""

    def select(self, graphs: Sequence[int]) -> GraphDatabase:
        """Some of the graphs, given in rising order, and only the labels that they use."""
        kept = np.zeros(len(self.graph_ids), bool)
        kept[np.asarray(graphs, int)] = True
        sizes = np.diff(self.vertex_starts)
        vertices, edges = np.repeat(kept, sizes), kept[self.edge_graphs]
        new_number = np.cumsum(vertices, dtype=np.int32) - 1
        vertex_labels = Coded(self.vertex_labels[vertices], self.vertex_names)
        edge_labels = Coded(self.edge_labels[edges], self.edge_names)
        selection = assemble(
            self.directed,
            [self.graph_ids[graph] for graph in graphs],
            self.graphs.take(graphs),
            sizes[kept],
            self.vertex_ids.take(vertices),
            vertex_labels,
            (new_number[self.sources[edges]], new_number[self.targets[edges]]),
            edge_labels,
        )
        return replace(
            selection,
            labelling=self.labelling,
            vertex_table=_still_used(self.vertex_table, vertex_labels, selection.vertex_table),
            edge_table=_still_used(self.edge_table, edge_labels, selection.edge_table),
        )


def count_graphs(classes: Integers, graphs: Integers, class_count: int) -> Integers:
    """For each class, in how many different graphs it occurs."""
    pairs = distinct(graphs.astype(np.int64) * class_count + classes)
    return np.bincount(pairs % max(class_count, 1), minlength=class_count)


def assemble(
    directed: bool,
    graph_ids: Sequence[Any],
    graphs: Table,
    sizes: Integers,
    vertex_ids: Coded,
    vertex_labels: Coded,
    ends: tuple[Integers, Integers],
    edge_labels: Coded,
) -> GraphDatabase:
    """Build a database from what a reader found. A repeated edge counts once."""
    starts = np.append(0, np.cumsum(sizes)).astype(np.int32)
    vertex_graphs = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    vertex_codes, vertex_names = in_name_order(vertex_labels)
    edge_codes, edge_names = in_name_order(edge_labels)
    sources, targets = (np.ascontiguousarray(end, np.int32) for end in ends)
    unique = _unrepeated(sources, targets, edge_codes, directed)
    sources, targets, edge_codes = sources[unique], targets[unique], edge_codes[unique]
    edge_graphs = vertex_graphs[sources]
    return GraphDatabase(
        directed,
        graph_ids,
        with_ids(graphs, graph_ids),
        starts,
        vertex_ids,
        vertex_codes,
        list(vertex_names),
        _label_table(graphs.source, vertex_names, vertex_codes, vertex_graphs),
        sources,
        targets,
        edge_graphs,
        edge_codes,
        list(edge_names),
        _label_table(graphs.source, edge_names, edge_codes, edge_graphs),
        len(ends[0]) - len(sources),
    )


def empty_database(source: str) -> GraphDatabase:
    nothing = encode([])
    ends = nothing.codes, nothing.codes
    return assemble(False, [], Table(source, 0), nothing.codes, nothing, nothing, ends, nothing)


def _unrepeated(sources: Integers, targets: Integers, labels: Integers, directed: bool) -> Any:
    """An index that picks one of each group of equal edges."""
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    pairs = sources.astype(np.int64) << 32 | targets
    if len(distinct(pairs)) == len(pairs):
        return slice(None)
    order = np.lexsort((labels, pairs))
    return order[np.append(True, (np.diff(pairs[order]) != 0) | (np.diff(labels[order]) != 0))]


def _label_table(source: str, names: Sequence[str], codes: Integers, graphs: Integers) -> Table:
    def supports() -> list[Any]:
        return list(map(from_python, count_graphs(codes, graphs, len(names))))

    table = Table(source, len(names)).with_column("label", lambda: names)
    return table.with_column("support", supports)


def _still_used(table: Table, labels: Coded, recounted: Table) -> Table:
    kept = table.take(distinct(labels.codes).tolist())
    return replace(kept, columns={**kept.columns, **recounted.columns})
