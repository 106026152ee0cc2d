"""The part of a database that a search may use, laid out for it."""

from typing import NamedTuple

import numpy as np

from cpmine.backends.native.subgraphs import packed
from cpmine.data.graphs import GraphDatabase
from cpmine.jit import Array, int64, kernel, record
from cpmine.languages.subgraph.kinds import Kinds

# `kind_bits` has the bit of each kind of arc that leaves the vertex; kinds may share a bit.
VERTEX = record(first_arc="i4", kind_bits="i4")
# `number` is the graph's row in the database, and `base` its first entry in `Index.vertices`.
GRAPH = record(number="i4", base="i4", vertex_count="i4", is_packed="?")
_KIND_BITS = 31


class Index(NamedTuple):
    graphs: Array
    """Smallest first: small graphs refute an extension at the least cost."""
    vertices: Array
    arcs: Array
    """Each has a `kind`, a `target` numbered within its graph, and whether that is a `leaf`."""
    packed: Array
    """By vertex, for the graphs that are packed. Those are simple, and their kinds share no bit."""
    kinds: Array
    kind_bits: Array
    """With a 0 at the end, for an empty lane."""
    onward_arcs: Array
    """By kind, how many arcs end at a vertex that is no leaf."""
    root_starts: Array
    roots: Array
    """From `root_starts[t]` on, the vertices where type t starts, in order and with repeats.

    A vertex v that is not needed stands as ~v.
    """


def build_index(database: GraphDatabase, kinds: Kinds, usable_edges: Array) -> Index:
    sizes = np.diff(database.vertex_starts)
    edge_graphs = database.edge_graphs[usable_edges]
    order = np.argsort(np.bincount(edge_graphs, minlength=len(sizes)), kind="stable")
    graphs = np.zeros(len(order), GRAPH)
    graphs["number"], graphs["vertex_count"] = order, sizes[order]
    graphs["base"] = np.cumsum(sizes[order]) - sizes[order]
    bases = np.empty(len(order), np.int32)
    bases[order] = graphs["base"]
    local_type = "u2" if sizes.max(initial=0) <= 1 << 16 else "i4"
    used = np.bincount(kinds.of_edge[usable_edges] >> 1, minlength=len(kinds) // 2) > 0
    ranks = _ranks_within_labels(kinds.table["source_label"], np.repeat(used, 2))
    is_small = graphs["vertex_count"] <= packed.MOST_VERTICES
    graphs["is_packed"] = is_small & (ranks.max(initial=0) < _KIND_BITS)
    index = Index(
        graphs,
        np.zeros(len(database.vertex_labels) + 2, VERTEX),
        np.empty(2 * len(edge_graphs), record(kind="i4", target=local_type, leaf="?")),
        np.zeros(len(database.vertex_labels), np.int64),
        kinds.table,
        np.append(1 << ranks % _KIND_BITS, 0).astype(np.int32),
        np.zeros(len(kinds), np.int64),
        np.zeros(len(kinds) // 2 + 2, np.int32),
        np.empty(2 * len(edge_graphs), np.int32),
    )
    starts = database.vertex_starts[edge_graphs]
    sources, targets = (end[usable_edges] - starts for end in (database.sources, database.targets))
    _fill_arcs(index, bases[edge_graphs], sources, targets, kinds.of_edge[usable_edges])
    _fill_roots(index, np.zeros(len(index.vertices), bool))
    _pack(index)
    return index


def _ranks_within_labels(source_labels: Array, used: Array) -> Array:
    """Number from 0 the used kinds that leave each label."""
    order = np.flatnonzero(used)[np.argsort(source_labels[used], kind="stable")]
    ranks, labels = np.zeros(len(used), int), source_labels[order]
    ranks[order] = np.arange(len(order)) - np.searchsorted(labels, labels)
    return ranks


@kernel
def _fill_arcs(index: Index, bases: Array, sources: Array, targets: Array, kinds: Array) -> None:
    # A counting sort: vertex v is counted in entry v + 2 and filled through entry v + 1.
    vertices = index.vertices
    for edge in range(len(kinds)):
        vertices[bases[edge] + sources[edge] + 2].first_arc += 1
        vertices[bases[edge] + targets[edge] + 2].first_arc += sources[edge] != targets[edge]
    for vertex in range(1, len(vertices)):
        vertices[vertex].first_arc += vertices[vertex - 1].first_arc
    for edge in range(len(kinds)):
        source, target, kind = sources[edge], targets[edge], kinds[edge]
        for _ in range(1 if source == target else 2):
            vertex = bases[edge] + source
            arc = index.arcs[vertices[vertex + 1].first_arc]
            arc.kind, arc.target = kind, target
            vertices[vertex + 1].first_arc += 1
            vertices[vertex].kind_bits |= index.kind_bits[kind]
            source, target, kind = target, source, index.kinds[kind].reverse


@kernel
def _fill_roots(index: Index, redundant: Array) -> None:
    """Mark the leaves, then list the roots. Of like leaves on one vertex, one is enough."""
    vertices, arcs, starts = index.vertices, index.arcs, index.root_starts
    for graph in range(len(index.graphs)):
        base = index.graphs[graph].base
        for vertex in range(base, base + index.graphs[graph].vertex_count):
            leaf_kind = -1
            for number in range(vertices[vertex].first_arc, vertices[vertex + 1].first_arc):
                arc = arcs[number]
                target = base + arc.target
                arc.leaf = vertices[target + 1].first_arc - vertices[target].first_arc == 1
                index.onward_arcs[arc.kind] += not arc.leaf
                if arc.leaf:
                    redundant[target] = arc.kind == leaf_kind
                    leaf_kind = arc.kind
                starts[(arc.kind >> 1) + 2] += 1 - (arc.kind & 1)
    for entry in range(1, len(starts)):
        starts[entry] += starts[entry - 1]
    for vertex in range(len(vertices) - 2):
        for number in range(vertices[vertex].first_arc, vertices[vertex + 1].first_arc):
            kind = arcs[number].kind
            if kind & 1 == 0:
                index.roots[starts[(kind >> 1) + 1]] = ~vertex if redundant[vertex] else vertex
                starts[(kind >> 1) + 1] += 1


@kernel
def _pack(index: Index) -> None:
    for position in range(len(index.graphs)):
        graph = index.graphs[position]
        for vertex in range(graph.base, graph.base + graph.vertex_count * graph.is_packed):
            first, met = index.vertices[vertex].first_arc, 1 << vertex - graph.base
            for lane in range(index.vertices[vertex + 1].first_arc - first):
                arc = index.arcs[first + lane]
                code, target = packed.code_of(index.kinds, int64(arc.kind)), int64(arc.target)
                if lane >= packed.LANES or code >= packed.MOST_CODES or met >> target & 1:
                    graph.is_packed = False
                    break
                index.packed[vertex] |= packed.as_lane(lane, code, target, arc.leaf)
                met |= 1 << target
