"""One large graph, laid out for matching.

Vertices are numbered label after label, each label from a new word, so that a set of vertices
with one label is a short run of a bitset. Within a label, those of low degree come first.
"""

from typing import NamedTuple

import numpy as np

from cpmine.data.graphs import GraphDatabase
from cpmine.jit import Array, inlined, int64, kernel
from cpmine.languages.subgraph.kinds import Kinds
from cpmine.languages.subgraph.shape import NONE


class Host(NamedTuple):
    kinds: Array
    label_words: Array
    """The first word of each label, and one more."""
    starts: Array
    arc_kinds: Array
    targets: Array
    edges: Array
    """These three list the arcs of each vertex, by kind and then by target."""
    source_words: Array
    source_bases: Array
    """Vertex v has an arc of kind k if it is in word `source_bases[k] + (v >> 6)`."""
    label_starts: Array
    label_kinds: Array
    """The kinds of arc that leave each label."""
    edge_counts: Array
    """By type of edge."""


def build_host(database: GraphDatabase, kinds: Kinds, usable_edges: Array) -> Host:
    table, labels, edges = kinds.table, database.vertex_labels, np.flatnonzero(usable_edges)
    tails, heads, forth = database.sources[edges], database.targets[edges], kinds.of_edge[edges]
    degrees = np.bincount(np.append(tails, heads), minlength=len(labels))
    order = np.flatnonzero(degrees)
    order = order[np.argsort(labels[order].astype(np.int64) << 32 | degrees[order], kind="stable")]
    counts = np.bincount(labels[order], minlength=len(database.vertex_names))
    label_words = np.append(0, np.cumsum((counts + 63) // 64))
    shifts = 64 * label_words[:-1] - (np.cumsum(counts) - counts)
    number = np.zeros(len(labels), np.int32)
    number[order] = np.arange(len(order)) + shifts[labels[order]]
    plain = np.flatnonzero(tails != heads)
    sources, targets = (number[np.append(a, b[plain])] for a, b in ((tails, heads), (heads, tails)))
    arc_kinds = np.append(forth, table["reverse"][forth[plain]])
    arcs = np.arange(len(sources), dtype=np.int32)
    for keys, count in ((targets, 64 * label_words[-1]), (arc_kinds, len(table))):
        arcs = _sorted_by(keys, count, arcs)[0]
    arcs, starts = _sorted_by(sources, 64 * label_words[-1], arcs)
    used = np.flatnonzero(np.bincount(arc_kinds, minlength=len(table))).astype(np.int32)
    widths, source_labels = np.zeros(len(table), np.int64), table["source_label"].copy()
    widths[used] = np.diff(label_words)[source_labels[used]]
    label_kinds, label_starts = _sorted_by(source_labels, len(counts), used)
    host = Host(
        table,
        label_words,
        starts,
        arc_kinds[arcs],
        targets[arcs],
        np.append(edges, edges[plain]).astype(np.int32)[arcs],
        np.zeros(widths.sum(), np.int64),
        np.cumsum(widths) - widths - label_words[source_labels],
        label_starts,
        label_kinds,
        np.bincount(forth >> 1, minlength=len(table) // 2),
    )
    _mark_sources(host)
    return host


def _sorted_by(keys: Array, key_count: int, rows: Array) -> tuple[Array, Array]:
    """The rows in a stable order of their keys, and where each key starts."""
    ordered, starts = np.empty_like(rows), np.zeros(key_count + 2, np.int64)
    _counting_sort(keys, rows, ordered, starts)
    return ordered, starts[:-1]


@kernel
def _counting_sort(keys: Array, rows: Array, ordered: Array, starts: Array) -> None:
    for position in range(len(rows)):
        starts[keys[rows[position]] + 2] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for position in range(len(rows)):
        ordered[starts[keys[rows[position]] + 1]] = rows[position]
        starts[keys[rows[position]] + 1] += 1


@kernel
def _mark_sources(host: Host) -> None:
    for vertex in range(len(host.starts) - 1):
        for arc in range(host.starts[vertex], host.starts[vertex + 1]):
            word = host.source_bases[host.arc_kinds[arc]] + (vertex >> 6)
            host.source_words[word] |= 1 << (vertex & 63)


@inlined
def _first_from(keys: Array, first: int, end: int, key: int) -> int:
    """The first position with this key or a higher one."""
    length = end - first
    while length > 1:
        half = length >> 1
        first += half if keys[first + half - 1] < key else 0
        length -= half
    return int64(first + (length > 0 and keys[first] < key))


@inlined
def first_arc(host: Host, vertex: int, kind: int) -> int:
    return _first_from(host.arc_kinds, host.starts[vertex], host.starts[vertex + 1], kind)


@inlined
def arcs_of(host: Host, vertex: int, kind: int) -> tuple[int, int]:
    first = first_arc(host, vertex, kind)
    return first, _first_from(host.arc_kinds, first, host.starts[vertex + 1], kind + 1)


@inlined
def arc_between(host: Host, vertex: int, kind: int, target: int) -> int:
    first, end = arcs_of(host, vertex, kind)
    arc = _first_from(host.targets, first, end, target)
    return arc if arc < end and host.targets[arc] == target else int64(NONE)
