"""Trend subgraphs: blocks of the relation (vertex, time, trend), with distances."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
lazy import networkx as nx

from cpmine.data.attributes import Attributes
from cpmine.data.changes import Changes
from cpmine.data.table import Table
from cpmine.data.timelines import Timeline
from cpmine.jit import Array
from cpmine.languages.blocks.space import BlockSpace
from cpmine.languages.sets.network_space import diameter_of
from cpmine.languages.space import fixed_domain
from cpmine.query.expressions import Primitive
from cpmine.query.values import Value
from cpmine.query.vocabulary import Language

HITS = ("other_vertex_hits", "other_time_hits", "other_trend_hits")


class TrendSpace(BlockSpace):
    def __init__(
        self,
        language: Language,
        timeline: Timeline,
        changes: Changes,
        tables: tuple[Table, Table, Table],
        attributes: Attributes,
    ) -> None:
        self.timeline, self.attributes = timeline, attributes
        ids = timeline.ids, timeline.times[:-1], tables[2]["name"].texts()
        super().__init__(
            language,
            list(zip(tables, ids, strict=True)),
            np.c_[changes.vertices, changes.times, changes.kind_numbers],
            {"dataset": fixed_domain(tables[0])},
            timeline.describe(*attributes.notes),
        )

    def structure(self) -> Sequence[Array]:
        return *super().structure(), self.timeline.simple_edges

    def primitive(self, code: Array, primitive: Primitive) -> Value:
        if primitive.name in HITS:
            hits = self.outside_hits(code, part := HITS.index(primitive.name))
            return Fraction(int(hits.max() if part else hits.sum()))
        times = self.members(code, "times")
        diameter = max(diameter_of(self._graph_at(code, time)) for time in times)
        return isinstance(diameter, Fraction) if primitive.name == "connected" else diameter

    def to_networkx(self, code: Array) -> Any:
        """A multigraph whose edges have their `time`."""
        graph = nx.MultiGraph()
        graph.add_nodes_from(self.listing(code, "vertices"))
        for time in self.members(code, "times"):
            graph.add_edges_from(self._graph_at(code, time).edges, time=self.timeline.times[time])
        return graph

    def _graph_at(self, code: Array, time: int) -> Any:
        edges, ids = self.timeline.simple_edges, self.timeline.ids
        ends = edges[1:, (edges[0] == time) & np.isin(edges[1:], code).all(axis=0)]
        graph = nx.empty_graph(self.listing(code, "vertices"))
        graph.add_edges_from((ids[low], ids[high]) for low, high in ends.T.tolist())
        return graph
