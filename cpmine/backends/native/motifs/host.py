"""One large graph, laid out for matching.

Vertices are numbered label after label, each label from a new word, so that a set of vertices
with one label is a short run of a bitset. Within a label, those of low degree come first.
"""

from typing import NamedTuple

import numpy as np

from cpmine.data.graphs import GraphDatabase
from cpmine.jit import Array, inlined, int64
from cpmine.jit.intrinsics import popcount
from cpmine.languages.subgraph.kinds import Kinds
from cpmine.languages.subgraph.shape import NONE
from cpmine.patterns.ragged import Ragged


class Host(NamedTuple):
    kinds: Array
    label_words: Array
    """The first word of each label, and one more."""
    targets: Array
    edges: Array
    """These two list the arcs by kind, then by source, then by target."""
    source_words: Array
    source_bases: Array
    """Vertex v has an arc of kind k if it is in word `source_bases[k] + (v >> 6)`."""
    earlier_bits: Array
    starts: Array
    """How many bits come before each of those words, and the first arc for each bit."""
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
    for keys, count in (
        (targets, 64 * label_words[-1]),
        (sources, 64 * label_words[-1]),
        (arc_kinds, len(table)),
    ):
        arcs = Ragged.grouping(keys[arcs], count, arcs).items
    used = np.flatnonzero(np.bincount(arc_kinds, minlength=len(table))).astype(np.int32)
    widths, source_labels = np.zeros(len(table), np.int64), table["source_label"].copy()
    widths[used] = np.diff(label_words)[source_labels[used]]
    leaving = Ragged.grouping(source_labels[used], len(counts), used)
    bases = np.cumsum(widths) - widths - label_words[source_labels]
    bits = 64 * bases[arc_kinds[arcs]] + sources[arcs]
    starts, words = np.flatnonzero(np.diff(bits, prepend=-1)), np.zeros(widths.sum(), np.uint64)
    np.add.at(words, bits[starts] >> 6, np.uint64(1) << (bits[starts] & 63).astype(np.uint64))
    return Host(
        table,
        label_words,
        targets[arcs],
        np.append(edges, edges[plain]).astype(np.int32)[arcs],
        words.view(np.int64),
        bases,
        np.append(0, np.cumsum(np.bitwise_count(words), dtype=np.int64)).astype(np.int32),
        np.append(starts, len(arcs)).astype(np.int32),
        leaving.starts,
        leaving.items,
        np.bincount(forth >> 1, minlength=len(table) // 2),
    )


@inlined
def arcs_of(host: Host, vertex: int, kind: int) -> tuple[int, int]:
    """The range of the arcs of a kind that leave a vertex, which must have one."""
    word = host.source_bases[kind] + (vertex >> 6)
    bit = host.earlier_bits[word] + popcount(host.source_words[word] & ~(-1 << (vertex & 63)))
    return int64(host.starts[bit]), int64(host.starts[bit + 1])


@inlined
def arc_between(host: Host, vertex: int, kind: int, target: int) -> int:
    arc, end = arcs_of(host, vertex, kind)
    length = end - arc
    while length > 1:
        half = length >> 1
        arc += half if host.targets[arc + half] <= target else 0
        length -= half
    return arc if host.targets[arc] == target else int64(NONE)
