"""Opening other data, and turning the text of patterns into its codes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cpmine.data.coded import Coded
from cpmine.data.rows import attributes_in
from cpmine.data.table import Table
from cpmine.data.transaction_sources import Found
from cpmine.data.transactions import Entries
from cpmine.errors import AbsentAttributeError
from cpmine.jit import Array
from cpmine.languages.names import read_groups
from cpmine.languages.space import Space
from cpmine.measuring import in_parts
from cpmine.patterns.ragged import Ragged
from cpmine.preparation import open_space
from cpmine.query.model import Clause, Query


class Located(NamedTuple):
    query: Query
    """Without what reads an attribute that the data lacks."""
    space: Space
    rows: Array
    """The patterns whose elements are all in the data."""
    codes: Ragged
    """Of those."""


def locate(query: Query, data: Any, texts: Sequence[str]) -> Located:
    query, space = _open(
        query, _as_items(query.data.query, data, texts) if query.data.query else data
    )
    codes = {}
    for row, text in enumerate(texts):
        with suppress(KeyError):
            codes[row] = space.code_of(text)
    return Located(query, space, np.array(list(codes), int), Ragged.of_rows(list(codes.values())))


def covers_of(found: Located, count: int) -> Ragged:
    """For each of the `count` patterns."""
    parts = (
        found.space.members_of_each(part, "cover") for part in in_parts(found.space, found.codes)
    )
    covers, lengths = Ragged.concatenate([Ragged.of_rows([]), *parts]), np.zeros(count, int)
    lengths[found.rows] = covers.lengths
    return Ragged.of_lengths(lengths, covers.items)


def _as_items(inner: Query, data: Any, texts: Sequence[str]) -> Found:
    names = sorted({name for text in texts for group in read_groups(text) for name in group})
    found = locate(replace(inner, where=(), keep=(), show=()), data, names)
    covers, space = covers_of(found, len(names)), found.space
    entries = Entries(covers.items, Coded(np.repeat(np.arange(len(names)), covers.lengths), names))
    return Found(space.record_ids(), space.domains["cover"].table, entries, Table("", len(names)))


def _open(query: Query, data: Any) -> tuple[Query, Space]:
    while True:
        try:
            return open_space(query, data)
        except AbsentAttributeError as failure:
            where, show = (
                _without(failure.attribute, each) for each in (query.data.where, query.show)
            )
            if (where, show) == (query.data.where, query.show):
                raise
            query = replace(query, data=replace(query.data, where=where), show=show)


def _without(attribute: str, clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
    return tuple(
        c for c in clauses if all(a.name != attribute for a in attributes_in(c.expression))
    )
