"""The subsequences of some sequences.

An entry of a code is twice an item's row, plus 1 if it opens a step. Items of a step rise.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from cpmine.data.coded import distinct
from cpmine.data.names import lookalikes
from cpmine.data.sequences import UNLIMITED, Sequences, Steps
from cpmine.data.table import Table
from cpmine.errors import counted
from cpmine.jit import Array, implements
from cpmine.languages import dominance
from cpmine.languages.dominance import Containment
from cpmine.languages.names import read_groups, write_name
from cpmine.languages.space import (
    Domain,
    PlainSpace,
    fixed_domain,
    picked,
    rows_by_name,
    rows_named,
)
from cpmine.patterns.ragged import Pieces, Ragged, Text
from cpmine.query.vocabulary import Language


class SequenceSpace(PlainSpace):
    lead = 0
    """How many entries of a code come before its steps."""
    max_gap = max_span = UNLIMITED
    shown_times: Callable[[], Mapping[int, Any]] | None = None

    def __init__(
        self,
        language: Language,
        steps: Steps,
        records: tuple[Table, Sequence[Any]],
        items: tuple[Table, Sequence[Any]],
    ) -> None:
        """`records` and `items` are tables, with the user's id for each row."""
        self.language, self.steps, self.description = language, steps, ""
        (table, self._ids), (item_table, self._item_ids) = records, items
        self.item_set, count = next(iter(language.sets)), table.length
        owners, sizes = steps.owners[steps.step_of_entry], np.diff(steps.starts)
        pairs = distinct(steps.items.astype(np.int64) * count + owners)
        supports = np.bincount(pairs // count, minlength=item_table.length)
        most_items, most_steps = (
            np.sort(np.bincount(each, minlength=count))[::-1] for each in (owners, steps.owners)
        )
        self.widest_step = int(sizes.max(initial=1))
        widths = Table("the steps", self.widest_step).with_column(
            "size", lambda: list(map(Fraction, range(1, self.widest_step + 1)))
        )
        self.domains: Mapping[str, Domain] = {
            self.item_set: Domain(
                item_table,
                1,
                lambda support: int(most_items[support - 1]),
                lambda: supports,
                caps=True,
                bans=True,
                repeats=True,
            ),
            "steps": Domain(
                widths,
                1,
                lambda support: int(most_steps[support - 1]),
                caps=True,
                repeats=True,
                variants=self.widest_step,
            ),
            "cover": Domain(table, 1, lambda support: count),
            "dataset": fixed_domain(table),
        }

    @staticmethod
    def of(language: Language, data: Sequences) -> SequenceSpace:
        records = data.records
        table, items = records.table, records.item_table
        space = SequenceSpace(language, data.steps, (table, records.ids), (items, records.item_ids))
        space.max_gap, space.max_span, space.shown_times = (
            data.max_gap,
            data.max_span,
            data.shown_times,
        )
        counts = f"{counted(table.length, 'sequence')}, {counted(items.length, 'item')}"
        alike = lookalikes(items["name"].texts())
        space.description = "; ".join((counts, *table.notes, *items.notes, *alike))
        return space

    @property
    def limits_matches(self) -> bool:
        return min(self.max_gap, self.max_span) < UNLIMITED

    @cached_property
    def holders(self) -> Ragged:
        """For each item, the steps that have it."""
        return Ragged.grouping(self.steps.items, len(self._item_ids), self.steps.step_of_entry)

    def matches(self, code: Array) -> Array:
        """For each step at which a match ends, the steps of the one that starts last."""
        owners, times, own = self.steps.owners, self.steps.times, code[self.lead :]
        found = np.zeros((0, 0), int)
        for position, items in enumerate(np.split(own >> 1, np.flatnonzero(own & 1)[1:])):
            ends = reduce(np.intersect1d, (self.holders[item] for item in items))
            if position == 0:
                found = ends[:, None]
                continue
            latest = np.searchsorted(found[:, -1], ends) - 1
            found = np.c_[found[latest[latest >= 0]], ends[latest >= 0]]
            first, before, last = found[:, [0, -2, -1]].T
            fits = (owners[before] == owners[last]) & (times[last] - times[before] <= self.max_gap)
            found = found[fits & (times[last] - times[first] <= self.max_span)]
        return found

    def structure(self) -> Sequence[Array]:
        return *vars(self.steps).values(), np.array([self.max_gap, self.max_span])

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        own = code[self.lead :]
        if set_name == self.item_set:
            return list((own >> 1).tolist())
        if set_name == "steps":
            return list((np.diff(np.flatnonzero(own & 1), append=len(own)) - 1).tolist())
        if set_name == "cover":
            return list(np.unique(self.steps.owners[self.matches(code)[:, 0]]).tolist())
        return range(len(self._ids))

    def listing(self, code: Array, name: str) -> list[Any]:
        self._require_set(name)
        if name == "steps":
            own = code[self.lead :]
            steps = np.split(own >> 1, np.flatnonzero(own & 1)[1:])
            return [picked(self._item_ids, step.tolist()) for step in steps]
        ids = self._item_ids if name == self.item_set else self._ids
        return picked(ids, self.members(code, name))

    def record_ids(self) -> Sequence[Any]:
        return self._ids

    def occurrences(self, code: Array) -> Iterator[tuple[Any, tuple[Any, ...]]]:
        """The id of a sequence and the time of each step, for each step at which a match ends."""
        for match in self.matches(code):
            times = self.steps.times[match].tolist()
            shown = map(self.shown_times().__getitem__, times) if self.shown_times else times
            yield self._ids[self.steps.owners[match[0]]], tuple(shown)

    @cached_property
    def written_names(self) -> list[str]:
        return list(map(write_name, self.domains[self.item_set].table["name"].texts()))

    @cached_property
    def _pieces(self) -> Pieces:
        leads = (", ", "} -> {", "", "{")
        return Pieces([lead + name for name in self.written_names for lead in leads])

    def text(self, codes: Ragged) -> list[Text]:
        numbers = (4 * (codes.items >> 1) + (codes.items & 1)).astype(np.int32)
        numbers[codes.starts[:-1]] += 2
        return [Text(Ragged(codes.starts, numbers), self._pieces), Text.repeated("}", len(codes))]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return rows_by_name(self.domains[self.item_set].table)

    def code_of(self, text: str) -> Array:
        return self._code_of_steps(read_groups(text))

    def _code_of_steps(self, steps: Sequence[Sequence[str]]) -> Array:
        rows = (enumerate(rows_named(names, self._rows)) for names in steps)
        return np.array([2 * row + (position == 0) for step in rows for position, row in step])

    def containment(self, codes: Ragged) -> Containment:
        signatures = dominance.signatures_of(codes.starts, codes.items >> 1)
        return Containment(_Judge(self.lead), signatures, self.max_gap == UNLIMITED)


class _Judge(NamedTuple):
    lead: int


@implements(dominance.is_inside, _Judge)
def _embeds(
    judge: _Judge, codes: Array, small: int, small_size: int, large: int, size: int
) -> bool:
    """Each step takes the first one left that has all its items."""
    if judge.lead and codes[small] != codes[large]:
        return False
    end, opening = small + small_size, small + judge.lead
    wanted, is_used = opening, False
    for position in range(large + judge.lead, large + size):
        if codes[position] & 1:
            wanted, is_used = opening, False
        if not is_used and codes[position] >> 1 == codes[wanted] >> 1:
            wanted += 1
            if wanted == end:
                return True
            if codes[wanted] & 1:
                opening, is_used = wanted, True
    return False
