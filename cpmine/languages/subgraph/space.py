"""The subgraphs of one database."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from cpmine.data.graph_sources import labelling_of
from cpmine.data.graphs import GraphDatabase
from cpmine.data.table import Table
from cpmine.errors import DataError, Place, QueryError, counted
from cpmine.jit import Array
from cpmine.languages.dominance import Containment
from cpmine.languages.space import Domain, PlainSpace
from cpmine.languages.subgraph import SUBGRAPH, lookup
from cpmine.languages.subgraph.dominance import containment_of
from cpmine.languages.subgraph.gspan_text import gspan_parts
from cpmine.languages.subgraph.kinds import classify_edges
from cpmine.languages.subgraph.notation import (
    Edge,
    Sketch,
    Smiles,
    parse_pattern,
    write_edge,
    write_vertex,
)
from cpmine.languages.subgraph.steps import (
    FIRST_STEP,
    backward_step,
    forward_step,
    is_forward,
    unpack,
)
from cpmine.patterns.ragged import Ragged, Text
from cpmine.query.expressions import (
    TRUE,
    Aggregate,
    Attribute,
    Constant,
    Element,
    Expression,
    Primitive,
    apply,
)
from cpmine.query.model import DataSpec
from cpmine.query.values import Value
lazy from cpmine.languages.subgraph.fragments import smarts_of


@dataclass(frozen=True)
class Occurrence:
    """One place where a pattern occurs, in the ids of the data."""

    graph: Any
    vertices: tuple[Any, ...]
    """Entry i is the image of the pattern's vertex i."""
    edges: tuple[tuple[Any, Any], ...]


class SubgraphSpace(PlainSpace):
    language = SUBGRAPH

    def __init__(
        self, database: GraphDatabase, tables: Mapping[str, Table], spec: DataSpec
    ) -> None:
        self.database, self._spec = database, spec
        self.learnt = {"labelling": database.labelling} if database.labelling else {}
        self.kinds = classify_edges(database)
        count = len(database.graph_ids)
        vertex_counts = np.sort(np.diff(database.vertex_starts))[::-1]
        edge_counts = np.sort(np.bincount(database.edge_graphs, minlength=count))[::-1]
        self.domains: Mapping[str, Domain] = {
            "vertices": Domain(
                tables["vertices"],
                1 if self.kinds.table["loop"].any() else 2,
                lambda support: int(vertex_counts[support - 1]),
                lambda: np.array(database.vertex_table["support"].values, int),
                caps=True,
                bans=True,
                repeats=True,
            ),
            "edges": Domain(
                tables["edges"],
                1,
                lambda support: int(edge_counts[support - 1]),
                lambda: np.array(database.edge_table["support"].values, int),
                caps=True,
                bans=True,
                repeats=True,
                variants=2,
            ),
            "cover": Domain(tables["cover"], 1, lambda support: count),
            "dataset": Domain(tables["dataset"], count, lambda support: count),
        }
        self.description = "; ".join((
            f"{count:,} {'directed ' * database.directed}graph{'s' * (count != 1)}, "
            f"{len(database.vertex_labels):,} vertices, {counted(len(database.sources), 'edge')}",
            *database.graphs.notes, *database.vertex_table.notes, *database.edge_table.notes,
        ))  # fmt: skip

    @cached_property
    def host(self) -> lookup.Host:
        return lookup.Host(self.database, self.kinds)

    def bind(self, primitive: Primitive) -> Expression:
        core = primitive.argument
        if isinstance(core, Smiles):
            labels, edges = labelling_of(self._spec).describe_smiles(core.text, Place(core.text))
            core = Sketch(tuple(labels), tuple(edges))
        if not isinstance(core, Sketch):
            return primitive
        if not core.edges:
            vertex = Element("vertices", -2)
            has_label = apply("==", Attribute(vertex, "label"), Constant(core.labels[0]))
            return Aggregate("any", vertex, has_label, TRUE)
        if core.directed != self.database.directed:
            form = "directed, so write -[label]->" if self.database.directed else "undirected"
            raise QueryError(f"the data is {form}.", primitive.place)
        try:
            return replace(primitive, argument=self.encode(core, core.edges_in_connected_order()))
        except KeyError:
            return Constant(False)

    @cached_property
    def _kinds_by_name(self) -> dict[tuple[Any, ...], int]:
        vertices, edges = self.database.vertex_names, self.database.edge_names
        return {
            (vertices[source], vertices[target], edges[label], *flags): kind
            for (source, target, label, *flags), kind in self.kinds.by_description().items()
        }

    def kind_of(self, sketch: Sketch, edge: Edge, source: int) -> int:
        """Seen from one of its ends. Raises KeyError if the data has no such edge."""
        tail, head, label = edge
        ends = sketch.labels[source], sketch.labels[tail + head - source]
        return self._kinds_by_name[*ends, label, sketch.directed and source != tail, tail == head]

    def encode(self, sketch: Sketch, edges: Iterable[Edge]) -> tuple[int, ...]:
        """Each edge must touch vertex 0 or an earlier edge."""
        numbers, steps = {0: 0}, []
        for edge in edges:
            source, target = sorted(edge[:2], key=lambda end: -numbers.get(end, -1))
            step = backward_step if target in numbers else forward_step
            number = numbers.setdefault(target, len(numbers))
            steps.append(step(numbers[source], number, self.kind_of(sketch, edge, source)))
        return tuple(steps)

    def code_of(self, text: str) -> Array:
        if (sketch := parse_pattern(text)).directed != self.database.directed:
            cause = "of the patterns and the data, only one is directed."
            raise DataError(cause, Place(self.database.graphs.source))
        return np.array(self.steps_of(sketch))

    def steps_of(self, sketch: Sketch) -> Sequence[int]:
        """The text of a pattern has its edges in depth-first order."""
        return self.encode(sketch, sketch.edges)

    def sketch(self, code: Array) -> Sketch:
        labels, edges = [self._end_labels(code[0])[0]], []
        for step in code.tolist():
            if is_forward(step):
                labels.append(self._end_labels(step)[1])
            edges.append(self.edge_of(step))
        return Sketch(tuple(labels), tuple(edges), self.database.directed)

    def _end_labels(self, step: int) -> tuple[str, str]:
        kind, names = self.kinds.table[unpack(step)[2]], self.database.vertex_names
        return names[kind["source_label"]], names[kind["target_label"]]

    def edge_of(self, step: int) -> tuple[int, int, str]:
        """The tail, head and label of a step's edge."""
        source, target, kind = unpack(step)
        label = self.database.edge_names[self.kinds.table[kind]["edge_label"]]
        return (
            (target, source, label)
            if self.kinds.table[kind]["against"]
            else (source, target, label)
        )

    def introduced_by(self, marked_step: int) -> dict[int, str]:
        """The label of each vertex that a step, which may be marked as the first, introduces."""
        step = marked_step & ~FIRST_STEP
        source_label, target_label = self._end_labels(step)
        labels = {0: source_label} if marked_step & FIRST_STEP else {}
        return labels | ({unpack(step)[1]: target_label} if is_forward(step) else {})

    def text(self, codes: Ragged) -> list[Text]:
        def piece(marked_step: int) -> str:
            labels = self.introduced_by(marked_step)
            tail, head, label = self.edge_of(marked_step & ~FIRST_STEP)
            near, far = (write_vertex(end, labels.pop(end, None)) for end in (tail, head))
            separator = "" if marked_step & FIRST_STEP else ", "
            return separator + write_edge(near, label, far, self.database.directed)

        return [Text.spell(codes.with_first_marked(FIRST_STEP), piece)]

    def export(self, codes: Ragged, supports: Array, first: int) -> Iterator[Text]:
        return gspan_parts(self, codes, supports, first)

    def to_networkx(self, code: Array) -> Any:
        return self.sketch(code).to_networkx()

    def structure(self) -> Sequence[Array]:
        data = self.database
        return (
            data.vertex_starts,
            data.vertex_labels,
            data.sources,
            data.targets,
            self.kinds.of_edge,
            data.edge_labels,
            np.array([data.directed]),
        )

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        if set_name == "dataset":
            return range(len(self.database.graph_ids))
        if set_name == "cover":
            return list(self.host.cover(code).tolist())
        steps = [unpack(step) for step in code.tolist()]
        kinds = self.kinds.table[[kind for _, _, kind in steps]]
        forward = is_forward(code)
        if set_name == "vertices":
            return [int(kinds[0]["source_label"]), *kinds["target_label"][forward].tolist()]
        rows = (2 * kinds["edge_label"] + np.logical_not(forward)).tolist()
        edge_into = [-1, *np.flatnonzero(forward).tolist()]
        for source, target, _ in steps:
            while source > target:
                rows[edge_into[source]] |= 1
                source = steps[edge_into[source]][0]
        return list(rows)

    def primitive(self, code: Array, primitive: Primitive) -> Value:
        if primitive.name == "contains":
            return lookup.contains(code, np.array(primitive.argument), self.kinds)
        if primitive.name == "cycles":
            return Fraction(len(code) - int(np.count_nonzero(is_forward(code))))
        ends = Counter(end for step in code.tolist() for end in set(unpack(step)[:2]))
        return Fraction(max(ends.values()))

    def listing(self, code: Array, name: str) -> list[Any]:
        if name == "vertices":
            return list(self.sketch(code).labels)
        if name == "edges":
            return [label for _, _, label in self.sketch(code).edges]
        if name == "smarts":
            return [smarts_of(self.sketch(code), self.learnt["labelling"])]
        if name == "occurrences":
            return list(self.occurrences(code))
        return [self.database.graph_ids[graph] for graph in self.members(code, name)]

    def record_ids(self) -> Sequence[Any]:
        return self.database.graph_ids

    def occurrences(self, code: Array) -> Iterator[Occurrence]:
        ids, edges = self.database.vertex_ids, self.sketch(code).edges
        for graph in self.members(code, "cover"):
            for images in self.host.embeddings(code, graph):
                vertices = tuple(ids.names[each] for each in ids.codes[images].tolist())
                ends = tuple((vertices[tail], vertices[head]) for tail, head, _ in edges)
                yield Occurrence(self.database.graph_ids[graph], vertices, ends)

    def containment(self, codes: Ragged) -> Containment:
        return containment_of(codes, self.kinds)
