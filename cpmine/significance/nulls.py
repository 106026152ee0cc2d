"""Randomised copies of a space. A pattern has the same code in each."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from cpmine.data.networks import Network, assemble_network
from cpmine.errors import QueryError
from cpmine.languages.space import Space, counted_sets
from cpmine.patterns.ragged import Ragged
from cpmine.query.expressions import Aggregate, Attribute, Primitive
from cpmine.query.model import Query, Significance
from cpmine.significance.swaps import Edges, swapped

Draw = Callable[[np.random.Generator], Space]


def check_null(query: Query, space: Space, step: Significance) -> None:
    parts, cause = list(query.parts()), None
    read = {part.element.set_name for part in parts if isinstance(part, Aggregate)}
    if "entries" in read:
        cause = "randomised data has no `entries`, so this query cannot be tested."
    elif query.language.other_supports and (step.against == "rewire") != bool(counted_sets(space)):
        cause = "one graph is tested `against: rewire`, and a database `against: shuffle`."
    elif step.against == "shuffle" and not reads_records(query, space):
        cause = "a shuffle moves the attributes of records, and this query reads none."
    elif query.data.query and step.against == "swap":
        cause = "the items of a nested query overlap by their nature, so swaps would tell nothing."
    elif _chooses_items_by_records(query):
        cause = "the nested query reads attributes of the records, and a test cannot repeat that."
    elif step.against == "rewire" and not query.settings.per_time and not len(_ends_of(space)[0]):
        cause = "the data has no edges to rewire."
    if cause:
        raise QueryError(cause, step.place)


def _chooses_items_by_records(query: Query) -> bool:
    inner = query.data.query
    if inner is None:
        return False
    read = {part.element.set_name for part in inner.parts() if isinstance(part, Attribute)}
    keys = inner.language.sets
    return any(keys[name].key == keys["cover"].key for name in read) or _chooses_items_by_records(
        inner
    )


def is_fixed(query: Query, space: Space, step: Significance) -> bool:
    """Whether each pattern has the same value in all random data, as its size does."""
    by = replace(query, where=(), keep=(), show=(step.by,))
    if step.against == "shuffle":
        return not reads_records(by, space)
    own = {name for name, domain in space.domains.items() if domain.caps} | {"dataset"}
    return not any(
        isinstance(part, Primitive)
        or (isinstance(part, Aggregate) and part.element.set_name not in own)
        or (isinstance(part, Attribute) and part.name in query.data.attributes.topology)
        for part in by.parts()
    )


def reads_records(query: Query, space: Space) -> bool:
    sets = _record_sets(space)
    return any(
        isinstance(part, Attribute) and part.element.set_name in sets for part in query.parts()
    )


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


def _record_sets(space: Space) -> list[str]:
    records = space.domains["dataset"].table
    return [name for name, domain in space.domains.items() if domain.table is records]


def _shuffled(space: Space, generator: np.random.Generator) -> Space:
    table, shuffled = space.domains["dataset"].table, copy(space)
    moved = table.take(generator.permutation(table.length).tolist())
    key = table.find(space.language.sets["dataset"].key) or ""
    moved = replace(moved, columns={**moved.columns, key: table[key]})
    domains = {name: replace(space.domains[name], table=moved) for name in _record_sets(space)}
    shuffled.domains = {**space.domains, **domains}
    return shuffled


def _entries_of(space: Any) -> Edges:
    """An arc from each transaction to each of its items, which are numbered after them."""
    baskets = space.data.baskets
    owners = np.repeat(np.arange(len(baskets)), baskets.lengths)
    # Values swap within their column, or a row could get two of them.
    names = space.data.item_table["name"].texts()
    columns = np.array([space.data.item_columns.get(name, 0) for name in names], int)
    return Edges(owners, baskets.items + len(baskets), columns[baskets.items], owners < 0, True)


def _with_entries(query: Query, space: Any, entries: Edges) -> Any:
    baskets, changed = space.data.baskets, copy(space)
    items = np.sort(entries.tails << 32 | entries.heads - len(baskets)).astype(np.int32)
    changed.data = replace(space.data, baskets=Ragged(baskets.starts, items))
    return changed


def _ends_of(space: Any) -> Any:
    return (
        (space.database.sources, space.database.targets) if counted_sets(space) else space.data.ends
    )


def _edges_of(space: Any) -> Edges:
    tails, heads = _ends_of(space)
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
