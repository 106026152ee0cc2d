"""Patterns as NetworkX graphs, and a whole result as one."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

import networkx as nx

from cpmine.errors import CpmineError
from cpmine.jit import Array
from cpmine.languages.names import read_groups
from cpmine.languages.space import Space
from cpmine.languages.subgraph.notation import parse_pattern
from cpmine.patterns.batch import Batch
from cpmine.results.cells import column_list, pattern_texts
from cpmine.results.layout import Layout
from cpmine.results.summary import Summary

Attributes = dict[str, Any]


class Piece(NamedTuple):
    """A pattern's part of the graph of a result."""

    vertices: list[tuple[str, Attributes]]
    edges: list[tuple[str, str, Attributes]]
    is_directed: bool
    shared: set[str]
    """The vertices that other patterns may have too."""


def graph_of(space: Space, code: Array, text: str) -> Any:
    language = space.language.name
    if not space.language.is_graph:
        raise CpmineError(f"a {language} is not a graph.")
    if language == "subgraph":
        return parse_pattern(text).to_networkx()
    if language not in ("itemset", "rule"):
        return space.to_networkx(code)
    body, *head = read_groups(text)
    arcs = [*((item, text) for item in body), *((text, item) for side in head for item in side)]
    return nx.DiGraph(arcs)


def pieces_of(layout: Layout, batches: Iterable[Batch]) -> Iterator[Piece]:
    """Patterns lie side by side, but itemsets and rules share their items."""
    names, numbers = [column.name for column in layout.columns], count()
    shares_items = layout.space.language.name in ("itemset", "rule")
    for batch in batches:
        columns = (column_list(layout, batch, column) for column in layout.columns)
        for row, (text, *values) in enumerate(
            zip(pattern_texts(layout, batch), *columns, strict=True)
        ):
            graph, number = graph_of(layout.space, batch.codes[row], text), next(numbers)
            own = {
                "pattern": text,
                "pattern_number": number,
                **dict(zip(names, values, strict=True)),
            }
            items = {v: f"item {v}" for v in graph if shares_items and v != text}
            ids = {v: f"{number}:{n}" for n, v in enumerate(graph)} | items
            vertices = [
                (ids[vertex], {"label": vertex, **attributes, **({} if vertex in items else own)})
                for vertex, attributes in graph.nodes(data=True)
            ]
            edges = [(ids[tail], ids[head], data) for tail, head, data in graph.edges(data=True)]
            yield Piece(vertices, edges, graph.is_directed(), set(items.values()))


def facts_of(layout: Layout, summary: Summary) -> Attributes:
    is_complete = summary.stopped_by is None
    return {"complete": is_complete, "summary": str(summary), "query": layout.origin().query}


def result_graph(layout: Layout, batch: Batch, summary: Summary) -> Any:
    whole = nx.MultiGraph()
    for piece in pieces_of(layout, [batch]):
        whole = whole if whole or not piece.is_directed else nx.MultiDiGraph()
        whole.add_nodes_from(piece.vertices)
        whole.add_edges_from(piece.edges)
    whole.graph.update(facts_of(layout, summary))
    return whole
