"""Edge kinds: an edge's label, direction and end labels, as seen from one of its ends."""

from dataclasses import dataclass

import numpy as np

from cpmine.data.coded import distinct
from cpmine.data.graphs import GraphDatabase
from cpmine.errors import DataError
from cpmine.jit import Array, record
from cpmine.languages.subgraph.steps import MOST_KINDS

# `reverse` is the same edge from its other end. `against` means that an arc points at the source.
KIND = record(
    source_label="i4", target_label="i4", edge_label="i4", reverse="i4", against="?", loop="?"
)


@dataclass(frozen=True)
class Kinds:
    """The kinds of a database, in the order that makes DFS codes canonical.

    Kinds 2t and 2t + 1 are the two views of one type of edge; a symmetric type uses only the
    first. Rare types come first, so a code starts where it has the fewest embeddings. Loops come
    before all others, since a code lists a vertex's loops before it moves on.
    """

    table: Array
    of_edge: Array
    """Each edge of the database, seen from its source."""

    def by_description(self) -> dict[tuple[int, ...], int]:
        """Look a kind up by its source label, target label, edge label, `against` and `loop`."""
        described = self.table[["source_label", "target_label", "edge_label", "against", "loop"]]
        used = np.flatnonzero(self.table["reverse"][self.table["reverse"]] == np.arange(len(self)))
        return dict(zip(described[used].tolist(), used.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.table)


def classify_edges(database: GraphDatabase) -> Kinds:
    label_count, edge_label_count = len(database.vertex_names), len(database.edge_names)
    if label_count**2 * edge_label_count >= 1 << 62:
        raise DataError("the data has too many different labels to mine.")
    # Label codes follow the names, so nothing here depends on the order of the input.
    tails, heads = (database.vertex_labels[end] for end in (database.sources, database.targets))
    swapped = np.zeros(len(tails), bool) if database.directed else tails > heads
    shape = (2, label_count, label_count, edge_label_count)
    plain = database.sources != database.targets
    ends = np.where(swapped, heads, tails), np.where(swapped, tails, heads)
    keys = np.ravel_multi_index((plain, *ends, database.edge_labels), np.maximum(shape, 1))
    types = distinct(keys)
    if 2 * len(types) > MOST_KINDS:
        raise DataError(f"the data has more than {MOST_KINDS // 2:,} types of edge.")
    type_of_edge = np.searchsorted(types, keys)
    is_plain, tail, head, edge_label = np.unravel_index(types, np.maximum(shape, 1))
    order = np.lexsort((types, np.bincount(type_of_edge, minlength=len(types)), is_plain))
    atoms = np.bincount(database.vertex_labels, minlength=label_count)
    flipped = atoms[tail] > atoms[head]
    symmetric = (tail == head) & ((is_plain == 0) | (not database.directed))

    from_tail = 2 * np.argsort(order) + flipped
    from_head = np.where(symmetric, from_tail, from_tail ^ 1)
    table = np.zeros(2 * len(types), KIND)
    for view, near, far, reverse in (
        (from_tail ^ 1, head, tail, from_tail),
        (from_tail, tail, head, from_head),
    ):
        table["source_label"][view], table["target_label"][view] = near, far
        table["edge_label"][view], table["reverse"][view] = edge_label, reverse
        table["loop"][view] = is_plain == 0
    table["against"][from_tail ^ 1] = database.directed
    return Kinds(table, (from_tail.astype(np.int32)[type_of_edge] ^ swapped).astype(np.int32))
