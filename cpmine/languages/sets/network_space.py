"""The sets of vertices of one graph."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
lazy import networkx as nx

from cpmine.data.networks import Network
from cpmine.data.table import Table
from cpmine.errors import counted
from cpmine.jit import Array, kernel
from cpmine.languages.sets.space import SetSpace
from cpmine.languages.space import Domain, fixed_domain, picked
from cpmine.patterns.ragged import Ragged
from cpmine.query.expressions import Primitive
from cpmine.query.values import Number, Value
from cpmine.query.vocabulary import Language


class NetworkSpace(SetSpace):
    def __init__(self, language: Language, data: Network, tables: Mapping[str, Table]) -> None:
        self.data = data
        count, edge_count = len(data.ids), data.edge_table.length
        domains = {
            "vertices": Domain(tables["vertices"], 1, lambda support: count, caps=True, bans=True),
            "edges": Domain(tables["edges"], 0, lambda support: edge_count),
            "dataset": fixed_domain(tables["dataset"]),
        }
        super().__init__(
            language, domains, f"a graph of {count:,} vertices, {counted(edge_count, 'edge')}"
        )

    @cached_property
    def degeneracy(self) -> int:
        """The highest `min_degree` of any set."""
        arcs = self.data.neighbours
        return _degeneracy(arcs.starts, arcs.items, arcs.lengths, np.empty(len(arcs), np.int64))

    def consistent(self, sizes: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
        least, most = sizes["edges"]
        return {**sizes, "edges": (least, min(most, math.comb(sizes["vertices"][1], 2)))}

    def structure(self) -> Sequence[Array]:
        return self.data.ends

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        if set_name == "dataset":
            return range(self.data.edge_table.length)
        rows = code if set_name == "vertices" else self._edges_within(Ragged.of_rows([code])).items
        return list(rows.tolist())

    def members_of_each(self, codes: Ragged, set_name: str) -> Ragged:
        if set_name == "dataset":
            return super().members_of_each(codes, set_name)
        return codes if set_name == "vertices" else self._edges_within(codes)

    def _edges_within(self, codes: Ragged) -> Ragged:
        """Each is met at its lower end, and so in rising order."""
        arcs, count = self.data.neighbours, len(self.data.ids)
        patterns = np.repeat(np.arange(len(codes)), codes.lengths)
        leaving, edges = (
            Ragged(arcs.starts, e).take(codes.items) for e in (arcs.items, self.data.edge_of_arc)
        )
        owners, tails = (np.repeat(each, leaving.lengths) for each in (patterns, codes.items))
        is_inside = np.isin(owners * count + leaving.items, patterns * count + codes.items)
        is_inside &= tails < leaving.items
        lengths = np.bincount(owners[is_inside], minlength=len(codes))
        return Ragged.of_lengths(lengths, edges.items[is_inside])

    def primitive(self, code: Array, primitive: Primitive) -> Value:
        graph = self.to_networkx(code)
        if primitive.name == "min_degree":
            return Fraction(min((degree for _, degree in graph.degree), default=0))
        diameter = diameter_of(graph)
        return diameter < math.inf if primitive.name == "connected" else diameter

    def listing(self, code: Array, name: str) -> list[Any]:
        self._require_set(name)
        rows = self.members(code, name)
        if name == "vertices":
            return picked(self.data.ids, rows)
        ends = (picked(self.data.ids, end[rows].tolist()) for end in self.data.ends)
        return list(zip(*ends, strict=True))

    def listing_of_each(self, codes: Ragged, name: str) -> tuple[Ragged, Sequence[Any]] | None:
        return (codes, self.data.ids) if name == "vertices" else None

    def occurrences(self, code: Array) -> Iterator[Any]:
        return iter([tuple(self.listing(code, "vertices"))])

    def to_networkx(self, code: Array) -> Any:
        graph = nx.Graph()
        graph.add_nodes_from(self.listing(code, "vertices"))
        graph.add_edges_from(self.listing(code, "edges"))
        return graph


def diameter_of(graph: Any) -> Number:
    if not graph:
        return Fraction(0)
    return Fraction(nx.diameter(graph)) if nx.is_connected(graph) else math.inf


@kernel
def _degeneracy(starts: Array, neighbours: Array, degrees: Array, removed: Array) -> int:
    """Remove the vertices of degree 0, then up to 1, and so on. A removed one has degree -1."""
    done, count, core = 0, 0, -1
    while count < len(degrees):
        core += 1
        for vertex in range(len(degrees)):
            if 0 <= degrees[vertex] <= core:
                removed[count], degrees[vertex] = vertex, -1
                count += 1
        while done < count:
            for arc in range(starts[removed[done]], starts[removed[done] + 1]):
                degrees[neighbours[arc]] -= 1
                if degrees[neighbours[arc]] == core:
                    removed[count], degrees[neighbours[arc]] = neighbours[arc], -1
                    count += 1
            done += 1
    return core
