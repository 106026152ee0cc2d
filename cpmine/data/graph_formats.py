"""GraphML and igraph, which are read by way of NetworkX."""

import io
from pathlib import Path
from typing import Any

import networkx as nx

from cpmine.data.graphs import GraphDatabase
from cpmine.data.networkx_graphs import from_networkx
from cpmine.errors import DataError, Place
from cpmine.query.model import DataSpec
from cpmine.text_files import read_bytes


def read_graphml(path: Path, spec: DataSpec) -> GraphDatabase:
    try:
        graph = nx.read_graphml(io.BytesIO(read_bytes(path)), force_multigraph=True)
    except (nx.NetworkXError, SyntaxError, ValueError, KeyError) as failure:
        raise DataError(
            f"this is not valid GraphML: {str(failure).rstrip('.')}.", Place(str(path))
        ) from None
    nodes, edges = graph.graph.pop("node_default", {}), graph.graph.pop("edge_default", {})
    for defaults, items in ((nodes, graph.nodes(data=True)), (edges, graph.edges(data=True))):
        for *_, values in items:
            values.update(defaults | values)
            values.pop("id", None)
    return from_networkx([graph], [0], spec, str(path))


def as_networkx(graph: Any) -> Any:
    """The vertices of an igraph graph go by their `name`, or else by their index."""
    if not hasattr(graph, "vcount"):
        return graph
    names = graph.vs["name"] if "name" in graph.vertex_attributes() else range(graph.vcount())
    if len(set(names)) < len(names):
        raise DataError("two vertices have the same name.", Place("data"))
    converted = nx.MultiDiGraph() if graph.is_directed() else nx.MultiGraph()
    attributes = ({k: v for k, v in each.attributes().items() if k != "name"} for each in graph.vs)
    converted.add_nodes_from(zip(names, attributes, strict=True))
    converted.add_edges_from((names[e.source], names[e.target], e.attributes()) for e in graph.es)
    return converted
