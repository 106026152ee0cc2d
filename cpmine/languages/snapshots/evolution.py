"""The events between the vertex sets of consecutive snapshots.

A code is the event and its time in one entry, then the vertices before and those after, each
with the number of its side in the high bits.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from cpmine.data.checks import check_tables
from cpmine.data.table import Table
from cpmine.data.timelines import Timeline
from cpmine.data.times import time_table
from cpmine.jit import Array
from cpmine.languages.dominance import Containment
from cpmine.languages.names import write_name
from cpmine.languages.sets.space import containment_of_sets
from cpmine.languages.space import (
    MEMBER_BITS,
    Domain,
    PlainSpace,
    fixed_domain,
    picked,
    tables_by_set,
)
from cpmine.patterns.ragged import Pieces, Ragged, Text
from cpmine.query.model import Query

EVENTS = ("stability", "growth", "diminution", "emergence", "extinction")
_STABILITY, _GROWTH, _DIMINUTION, _EMERGENCE, _EXTINCTION = range(len(EVENTS))
_PAIRS_AT_ONCE = 1 << 20
_SIDES = ("before", "after")


class SetsOverTime(NamedTuple):
    timeline: Timeline
    sets: list[list[Ragged]]
    """For each of the first snapshots, in batches."""


def open_evolution(query: Query, data: SetsOverTime) -> EvolutionSpace:
    space = EvolutionSpace(query, data)
    check_tables(query, tables_by_set(space), _SIDES)
    return space


class EvolutionSpace(PlainSpace):
    def __init__(self, query: Query, data: SetsOverTime) -> None:
        self.language, self._data, timeline = query.language, data, data.timeline
        side = Domain(timeline.lasting, 0, lambda support: len(timeline.ids))
        events = Table("the events", len(EVENTS)).with_column("name", lambda: EVENTS)
        self.domains: Mapping[str, Domain] = {
            "before": side,
            "after": side,
            "event": Domain(events, 1, lambda support: 1),
            "time": Domain(time_table(timeline.times), 1, lambda support: 1),
            "dataset": fixed_domain(timeline.lasting),
        }
        self.description = f"{sum(map(len, chain(*data.sets))):,} sets in {timeline.describe()}"

    def list_codes(self) -> Iterator[Ragged]:
        """Some at a time, since there may be very many."""
        for time, (earlier, later) in enumerate(pairwise(map(_in_order, self._data.sets)), 1):
            for events, old, new in _events(earlier, later, len(self._data.timeline.ids)):
                codes = Ragged(np.arange(len(events) + 1), time * len(EVENTS) + events)
                for side, sets in enumerate((earlier.take(old), later.take(new)), 1):
                    codes = codes.beside(Ragged(sets.starts, side << 32 | sets.items))
                yield codes

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        if set_name == "dataset":
            return range(len(self._data.timeline.ids))
        return list(self.listing_of_each(Ragged.of_rows([code]), set_name)[0].items.tolist())

    def listing(self, code: Array, name: str) -> list[Any]:
        self._require_set(name)
        rows, ids = self.listing_of_each(Ragged.of_rows([code]), name)
        return picked(ids, rows.items.tolist())

    def listing_of_each(self, codes: Ragged, name: str) -> tuple[Ragged, Sequence[Any]]:
        timeline, rows = self._data.timeline, np.arange(len(codes) + 1)
        if name in _SIDES:
            side = codes.where(codes.items >> 32 == 1 + _SIDES.index(name))
            return Ragged(side.starts, side.items & MEMBER_BITS), timeline.ids
        if name == "dataset":
            count = len(timeline.ids)
            return Ragged(rows * count, np.tile(np.arange(count), len(codes))), timeline.ids
        times, events = np.divmod(codes.firsts().items, len(EVENTS))
        return (
            (Ragged(rows, events), EVENTS)
            if name == "event"
            else (Ragged(rows, times), timeline.times)
        )

    @cached_property
    def _pieces(self) -> Pieces:
        names = list(map(write_name, self._data.timeline.vertices["name"].texts()))
        return Pieces([*(f", {name}" for name in names), *names])

    def text(self, codes: Ragged) -> list[Text]:
        parts: list[Text] = []
        for opening, name in zip(("{", "} -> {"), _SIDES, strict=True):
            side, ids = self.listing_of_each(codes, name)
            numbers = side.items.astype(np.int32)
            numbers[side.starts[:-1][side.lengths > 0]] += len(ids)
            parts += (
                Text.repeated(opening, len(codes)),
                Text(Ragged(side.starts, numbers), self._pieces),
            )
        return [*parts, Text.repeated("}", len(codes))]

    def containment(self, codes: Ragged) -> Containment:
        return containment_of_sets(codes)


def _in_order(batches: list[Ragged]) -> Ragged:
    """Sorted, with an empty set at the end for an event that has only one side."""
    sets = Ragged.concatenate([*batches, Ragged.of_rows([[]])])
    padded = np.full((len(sets), max(1, sets.lengths.max())), -1, np.int32)
    padded[sets.owners, np.arange(len(sets.items)) - sets.starts[sets.owners]] = sets.items
    return sets.take(np.append(np.lexsort(padded[:-1].T[::-1]), len(sets) - 1))


def _events(
    earlier: Ragged, later: Ragged, vertex_count: int
) -> Iterator[tuple[Array, Array, Array]]:
    """Events, with their rows among the earlier and the later sets."""
    holders = Ragged.grouping(later.items, vertex_count, later.owners)
    no_old, no_new = len(earlier) - 1, len(later) - 1
    old_sizes, new_sizes, is_new = earlier.lengths, later.lengths, np.arange(len(later)) < no_new
    work = np.append(0, np.cumsum(holders.lengths[earlier.items] + 1))[earlier.starts[:no_old]]
    for olds in np.split(np.arange(no_old), np.flatnonzero(np.diff(work // _PAIRS_AT_ONCE)) + 1):
        some = earlier.take(olds)
        sharing = holders.take(some.items)
        keys = np.repeat(olds[some.owners], sharing.lengths) * len(later) + sharing.items
        pairs, common = np.unique(keys, return_counts=True)
        old, new = np.divmod(pairs, len(later))
        pairs = pairs[common == np.minimum(old_sizes[old], new_sizes[new])]
        extinct = np.setdiff1d(olds, pairs // len(later))
        old, new = np.divmod(np.sort(np.append(pairs, extinct * len(later) + no_new)), len(later))
        is_new[new], change = False, new_sizes[new] - old_sizes[old]
        cases = [new == no_new, change > 0, change < 0]
        yield np.select(cases, [_EXTINCTION, _GROWTH, _DIMINUTION], _STABILITY), old, new
    new = np.flatnonzero(is_new)
    yield np.full(len(new), _EMERGENCE), np.full(len(new), no_old), new
