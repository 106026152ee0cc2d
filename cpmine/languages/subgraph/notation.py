"""The text of a subgraph: `(0 C)-[single]-(1 N), (1)-[double]-(2 O)`, with `->` for arcs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

lazy import networkx as nx

from cpmine.errors import CpmineError, Place, QueryError, quoted
from cpmine.languages.names import NAME, read_name, write_name
lazy from cpmine.data.molecules import Labelling

_VERTEX = rf"\(\s*(\d{{1,9}})(?:\s+({NAME}))?\s*\)"
_EDGE = re.compile(rf"\s*{_VERTEX}(?:\s*-\[\s*({NAME})?\s*\]-(>?)\s*{_VERTEX})?\s*(?:,|$)")
_EXAMPLE = "(0 C)-[single]-(1 N), (1)-[double]-(2 O)"

Edge = tuple[int, int, str]


@dataclass(frozen=True)
class Sketch:
    """A labelled graph by itself: the label of each vertex, and (source, target, label) edges."""

    labels: tuple[str, ...]
    edges: tuple[Edge, ...]
    directed: bool = False

    def edges_in_connected_order(self) -> list[Edge]:
        """The edges that vertex 0 reaches, each after one that touches it."""
        touching: dict[int, list[Edge]] = {}
        for edge in self.edges:
            for end in edge[:2]:
                touching.setdefault(end, []).append(edge)
        ordered: dict[Edge, None] = {}
        waiting = [0]
        while waiting:
            for edge in sorted(touching.pop(waiting.pop(), []), key=self._description):
                ordered[edge] = None
                waiting += edge[:2]
        return list(ordered)

    def to_networkx(self) -> Any:
        pairs = {edge[:2] if self.directed else frozenset(edge[:2]) for edge in self.edges}
        kinds = (nx.DiGraph, nx.MultiDiGraph) if self.directed else (nx.Graph, nx.MultiGraph)
        graph = kinds[len(pairs) < len(self.edges)]()
        graph.add_nodes_from((vertex, {"label": name}) for vertex, name in enumerate(self.labels))
        graph.add_edges_from((tail, head, {"label": name}) for tail, head, name in self.edges)
        return graph

    def _description(self, edge: Edge) -> tuple[str, str, str]:
        return edge[2], self.labels[edge[0]], self.labels[edge[1]]


@dataclass(frozen=True)
class Smiles:
    """A fragment whose labels depend on the `atoms` and `bonds` of the data."""

    text: str


def write_vertex(number: int, label: str | None) -> str:
    """Only the first mention of a vertex has its label."""
    return f"({number} {write_name(label)})" if label else f"({number})"


def write_edge(tail: str, label: str, head: str, directed: bool) -> str:
    return f"{tail}-[{write_name(label) if label else ''}]-{'>' if directed else ''}{head}"


def parse_pattern(text: str, place: Place | None = None) -> Sketch:
    labels: dict[int, str | None] = {}
    edges: list[Edge] = []
    arrows: set[str] = set()

    def fail(cause: str) -> CpmineError:
        return QueryError(f"{cause} A pattern reads like {_EXAMPLE}.", place)

    def name(written: str) -> str:
        try:
            return read_name(written)
        except ValueError:
            raise fail(f"the label {written} is not a valid JSON string.") from None

    def mention(number: str, label: str | None) -> int:
        known = labels.setdefault(int(number), None)
        if label is not None:
            if known not in (None, name(label)):
                raise fail(f"vertex {number} has two labels.")
            labels[int(number)] = name(label)
        return int(number)

    position = 0
    while position < len(text) or not labels:
        if not (found := _EDGE.match(text, position)):
            raise fail(f"cannot read the pattern from {quoted(text[position : position + 30])} on.")
        tail = mention(found[1], found[2])
        if found[5] is not None:
            edges.append((tail, mention(found[5], found[6]), name(found[3] or "")))
            arrows.add(found[4])
        position = found.end()
    if len(arrows) > 1:
        raise fail("the pattern mixes edges and arcs.")
    numbers = {number: index for index, number in enumerate(sorted(labels))}
    return make_sketch(
        [labels[number] or "" for number in numbers],
        [(numbers[tail], numbers[head], label) for tail, head, label in edges],
        ">" in arrows,
        place,
    )


def make_sketch(
    labels: Sequence[str],
    edges: Sequence[Edge],
    directed: bool,
    place: Place | None,
) -> Sketch:
    unique: dict[Edge, Edge] = {}
    for tail, head, label in edges:
        key = (tail, head, label) if directed or tail <= head else (head, tail, label)
        unique.setdefault(key, (tail, head, label))
    sketch = Sketch(tuple(labels), tuple(unique.values()), directed)
    reached = {0, *(end for edge in sketch.edges_in_connected_order() for end in edge[:2])}
    if len(reached) != len(labels):
        raise QueryError("a pattern must be one connected graph.", place)
    return sketch


def read_smiles(text: str, place: Place) -> Smiles:
    make_sketch(*Labelling().describe_smiles(text, place), False, place)
    return Smiles(text)


def read_core(value: Any, place: Place) -> Sketch | Smiles:
    if isinstance(value, Smiles):
        return value
    if not isinstance(value, str) or not value.lstrip().startswith("("):
        raise QueryError(f'contains takes text like "{_EXAMPLE}", or smiles("...").', place)
    return parse_pattern(value, place)
