"""The events between the vertex sets of consecutive snapshots.

A code is the event and its time in one entry, then the vertices before and those after, each
with the number of its side in the high bits.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, pairwise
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
from cpmine.patterns.ragged import Ragged, Text
from cpmine.query.model import Query

EVENTS = ("stability", "growth", "diminution", "emergence", "extinction")
_STABILITY, _GROWTH, _DIMINUTION, _EMERGENCE, _EXTINCTION = range(len(EVENTS))
_CODES_AT_ONCE = 2048
_SIDES = ("before", "after")

Members = tuple[int, ...]


class SetsOverTime(NamedTuple):
    timeline: Timeline
    sets: list[list[Ragged]]
    """For each of the first snapshots, in batches."""


def open_evolution(query: Query, data: SetsOverTime) -> "EvolutionSpace":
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
        codes = (
            [time * len(EVENTS) + event, *(1 << 32 | v for v in old), *(2 << 32 | v for v in new)]
            for time, sets in enumerate(pairwise(map(_in_order, self._data.sets)), 1)
            for event, old, new in _events(*sets)
        )
        while some := list(islice(codes, _CODES_AT_ONCE)):
            yield Ragged.of_lengths(list(map(len, some)), np.fromiter(chain(*some), np.int64))

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        if set_name in _SIDES:
            return list((code[code >> 32 == 1 + _SIDES.index(set_name)] & MEMBER_BITS).tolist())
        time, event = divmod(int(code[0]), len(EVENTS))
        return {"event": [event], "time": [time]}.get(set_name, range(len(self._data.timeline.ids)))

    def listing(self, code: Array, name: str) -> list[Any]:
        self._require_set(name)
        timeline = self._data.timeline
        ids: Sequence[Any] = {"event": EVENTS, "time": timeline.times}.get(name, timeline.ids)
        return picked(ids, self.members(code, name))

    @cached_property
    def _names(self) -> list[str]:
        return list(map(write_name, self._data.timeline.vertices["name"].texts()))

    def text(self, codes: Ragged) -> list[Text]:
        def written(code: Array) -> str:
            sides = (", ".join(picked(self._names, self.members(code, side))) for side in _SIDES)
            return "{" + "} -> {".join(sides) + "}"

        return [Text.one_each([written(codes[row]) for row in range(len(codes))])]

    def containment(self, codes: Ragged) -> Containment:
        return containment_of_sets(codes)


def _in_order(batches: list[Ragged]) -> list[Members]:
    return sorted(tuple(members) for batch in batches for members in batch.tolist())


def _events(earlier: list[Members], later: list[Members]) -> Iterator[tuple[int, Members, Members]]:
    holders: dict[int, list[int]] = {}
    for number, members in enumerate(later):
        for vertex in members:
            holders.setdefault(vertex, []).append(number)
    arrays = {vertex: np.array(numbers) for vertex, numbers in holders.items()}
    sizes, is_new = np.array(list(map(len, later)), int), np.ones(len(later), bool)
    for old in earlier:
        sharing = np.concatenate(
            [sizes[:0], *(arrays[vertex] for vertex in old if vertex in arrays)]
        )
        numbers, common = np.unique(sharing, return_counts=True)
        related = numbers[common == np.minimum(sizes[numbers], len(old))].tolist()
        is_new[related] = False
        for number in related:
            change = sizes[number] - len(old)
            yield (
                _GROWTH if change > 0 else _DIMINUTION if change else _STABILITY,
                old,
                later[number],
            )
        if not related:
            yield _EXTINCTION, old, ()
    yield from ((_EMERGENCE, (), later[number]) for number in np.flatnonzero(is_new))
