"""Randomised copies of a space. A pattern has the same code in each."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from cpmine.data.networks import Network, assemble_network
from cpmine.languages.space import Space, counted_sets
from cpmine.patterns.ragged import Ragged
from cpmine.query.model import Query
from cpmine.significance.swaps import Edges, swapped

Draw = Callable[[np.random.Generator], Space]


def null_model(query: Query, space: Any, against: str, generator: np.random.Generator) -> Draw:
    """Walks start from a hub one walk away, so the data is just one more of their ends.

    That makes the test exact however slowly the walk mixes (Besag and Clifford).
    """
    if against == "shuffle":
        return lambda own: _shuffled(space, own)
    edges = _entries_of(space) if against == "swap" else _edges_of(space)
    hub = swapped(edges, generator)
    rebuild = _with_entries if against == "swap" else _with_edges
    return lambda own: rebuild(query, space, swapped(hub, own))


def record_sets(space: Space) -> list[str]:
    records = space.domains["dataset"].table
    return [name for name, domain in space.domains.items() if domain.table is records]


def _shuffled(space: Space, generator: np.random.Generator) -> Space:
    table, shuffled = space.domains["dataset"].table, copy(space)
    moved = table.take(generator.permutation(table.length).tolist())
    key = table.find(space.language.sets["dataset"].key) or ""
    moved = replace(moved, columns={**moved.columns, key: table[key]})
    domains = {name: replace(space.domains[name], table=moved) for name in record_sets(space)}
    shuffled.domains = {**space.domains, **domains}
    return shuffled


def _entries_of(space: Any) -> Edges:
    """An arc from each transaction to each of its items, which are numbered after them."""
    baskets = space.data.baskets
    owners = baskets.owners
    # Values swap within their column, or a row could get two of them.
    names = space.data.item_table["name"].texts()
    columns = np.array([space.data.item_columns.get(name, 0) for name in names], int)
    return Edges(owners, baskets.items + len(baskets), columns[baskets.items], owners < 0, True)


def _with_entries(query: Query, space: Any, entries: Edges) -> Any:
    baskets, changed = space.data.baskets, copy(space)
    items = np.sort(entries.tails << 32 | entries.heads - len(baskets)).astype(np.int32)
    changed.data = replace(space.data, baskets=Ragged(baskets.starts, items))
    return changed


def ends_of(space: Any) -> Any:
    return (
        (space.database.sources, space.database.targets) if counted_sets(space) else space.data.ends
    )


def _edges_of(space: Any) -> Edges:
    tails, heads = ends_of(space)
    if not counted_sets(space):
        return Edges(tails, heads, 0 * tails, tails >= 0, False)
    # Edges swap within a type, so each vertex keeps its degree in each.
    kinds, is_directed = space.kinds.of_edge, space.database.directed
    turned = (kinds & 1 == 1) & (not is_directed)
    tails, heads = np.where(turned, heads, tails), np.where(turned, tails, heads)
    is_symmetric = space.kinds.table["reverse"][kinds & ~1] == kinds & ~1
    low, high = (
        (tails, heads) if is_directed else (np.minimum(tails, heads), np.maximum(tails, heads))
    )
    _, pair, counts = np.unique(
        low.astype(np.int64) << 32 | high, return_inverse=True, return_counts=True
    )
    # No swap could bring a loop or a parallel edge back, so they stay.
    stays = (tails == heads) | (counts[pair] > 1)
    return Edges(tails, heads, np.where(stays, -1, kinds >> 1), is_symmetric, is_directed)


def _with_edges(query: Query, space: Any, edges: Edges) -> Any:
    if counted_sets(space):
        sources, targets = (end.astype(np.int32) for end in edges[:2])
        return space.with_database(replace(space.database, sources=sources, targets=targets))
    old: Network = space.data
    network = assemble_network(old.ids, old.vertex_table, old.edge_table, np.array(edges[:2]))
    return resolve_name(query.language.opener)(query, network)
