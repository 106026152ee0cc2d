"""Patterns as NetworkX graphs, and a whole result as one."""

import re
from collections.abc import Mapping
from typing import Any, BinaryIO

import networkx as nx

from cpmine.errors import CpmineError
from cpmine.jit import Array
from cpmine.languages.names import read_groups
from cpmine.languages.space import Space
from cpmine.languages.subgraph.notation import parse_pattern
from cpmine.patterns.batch import Batch
from cpmine.results.cells import as_json, column_list, pattern_texts
from cpmine.results.layout import Delivery, Layout
from cpmine.results.summary import Summary

_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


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


def result_graph(layout: Layout, batch: Batch, summary: Summary) -> Any:
    """Patterns lie side by side, but itemsets and rules share their items."""
    texts, names = pattern_texts(layout, batch), [column.name for column in layout.columns]
    rows = zip(texts, *(column_list(layout, batch, c) for c in layout.columns), strict=True)
    shares_items, whole = layout.space.language.name in ("itemset", "rule"), nx.MultiGraph()
    for number, (text, *values) in enumerate(rows):
        graph = graph_of(layout.space, batch.codes[number], text)
        whole = whole if whole or not graph.is_directed() else nx.MultiDiGraph()
        own = {"pattern": text, "pattern_number": number, **dict(zip(names, values, strict=True))}
        ids = {
            v: f"item {v}" if shares_items and v != text else f"{number}:{n}"
            for n, v in enumerate(graph)
        }
        for vertex, attributes in graph.nodes(data=True):
            is_shared = shares_items and vertex != text
            whole.add_nodes_from(
                [(ids[vertex], {"label": vertex, **attributes, **({} if is_shared else own)})]
            )
        whole.add_edges_from((ids[u], ids[v], data) for u, v, data in graph.edges(data=True))
    whole.graph.update(
        complete=summary.stopped_by is None, summary=str(summary), query=layout.origin().query
    )
    return whole


def write_graphml(stream: BinaryIO, delivery: Delivery) -> None:
    layout = delivery.layout
    batch = Batch.gather(delivery.batches, layout.measure_count)
    graph = result_graph(layout, batch, delivery.summary())
    plain = graph.__class__(**_for_xml(graph.graph))
    ids = {vertex: f"n{number}" for number, vertex in enumerate(graph)}
    plain.add_nodes_from((ids[vertex], _for_xml(data)) for vertex, data in graph.nodes(data=True))
    edges = enumerate(graph.edges(data=True))
    plain.add_edges_from((ids[u], ids[v], f"e{n}", _for_xml(data)) for n, (u, v, data) in edges)
    nx.write_graphml_xml(plain, stream, infer_numeric_types=True)


def as_xml_text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _for_xml(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        if isinstance(value, int | float)
        else as_xml_text(value if isinstance(value, str) else as_json(value))
        for name, value in attributes.items()
        if value is not None
    }
