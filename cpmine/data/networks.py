"""One undirected graph with named vertices."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from cpmine.data.coded import Integers
from cpmine.data.table import Table
from cpmine.patterns.ragged import Ragged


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


def adjacency(count: int, low: Integers, high: Integers) -> tuple[Ragged, Integers]:
    """The neighbours of each vertex in rising order, and the edge that each entry stands for."""
    near, far = np.r_[low, high], np.r_[high, low]
    order = np.argsort(near * count + far)
    neighbours = Ragged.of_lengths(np.bincount(near, minlength=count), far[order].astype(np.int32))
    return neighbours, (order % max(1, len(low))).astype(np.int32)


def left_out(loops: int, repeats: int) -> list[str]:
    counts = {"self-loops": loops, "repeated edges": repeats}
    return [f"{what} left out: {count:,}" for what, count in counts.items() if count]


def assemble_network(ids: Sequence[Any], vertices: Table, edges: Table, ends: Integers) -> Network:
    """`ends` has the source and the target of each row of `edges`."""
    count, names = len(ids), vertices["name"].texts()
    rows = np.flatnonzero(ends[0] != ends[1])
    keys = ends.min(axis=0)[rows] * count + ends.max(axis=0)[rows]
    pairs, edge_of_row = np.unique(keys, return_inverse=True)
    low, high = np.divmod(pairs, max(1, count))
    neighbours, edge_of_arc = adjacency(count, low, high)
    notes = (*edges.notes, *left_out(edges.length - len(rows), len(rows) - len(pairs)))
    lent = {
        name: column.take(rows).shared_by(edge_of_row, len(pairs), name, "ends")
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
    vertices = vertices.with_column(
        "degree", lambda: list(map(Fraction, neighbours.lengths.tolist()))
    )
    return Network(
        ids, vertices, edge_table.with_defaults(lent), (low, high), neighbours, edge_of_arc
    )


def numbered_network(count: int, edges: Integers) -> Network:
    """With no attributes. `edges` has a row for each."""
    vertices = Table("", count).with_column("name", lambda: list(map(str, range(count))))
    return assemble_network(range(count), vertices, Table("", len(edges)), edges.T)
