"""The episodes of one sequence. A position is one of its steps."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from cpmine.data.checks import check_tables
from cpmine.data.sequences import Sequences, load_sequences
from cpmine.errors import DataError, Place, counted
from cpmine.jit import Array
from cpmine.languages.episode import windows
from cpmine.languages.sets.space import SetSpace
from cpmine.languages.space import Domain, picked
from cpmine.query.expressions import Primitive
from cpmine.query.model import Query
from cpmine.query.values import Value
from cpmine.query.vocabulary import Language


def open_episodes(query: Query, data: Any) -> EpisodeSpace:
    sequences = load_sequences(query, data, is_one=True)
    count, place = len(sequences.records.ids), Place(sequences.records.table.source)
    if count > 1:
        cause = f"episodes are in one sequence, and it has {count:,}."
        raise DataError(
            f"{cause} Choose one with `where`, or rename the `id` with `columns`.", place
        )
    if not len(sequences.steps.items):
        raise DataError("the sequence is empty.", place)
    space = EpisodeSpace(query.language, sequences)
    check_tables(query, {"items": space.member_domain.table}, ("items",))
    return space


class EpisodeSpace(SetSpace):
    def __init__(self, language: Language, data: Sequences) -> None:
        self._data, items = data, data.records.item_table
        self.events = windows.index_events(data.steps.items, data.steps.step_of_entry, items.length)
        self.widest_step = int(np.diff(data.steps.starts).max())
        supports, length = np.diff(self.events.item_starts).tolist(), self.events.length
        items = items.with_column("support", lambda: list(map(Fraction, supports)))
        items = items.with_column(
            "frequency", lambda: [Fraction(each, length) for each in supports]
        )
        domain = Domain(items, 1, lambda support: items.length, caps=True, bans=True)
        size = f"a sequence of {counted(length, 'position')}, {counted(items.length, 'item')}"
        super().__init__(language, {"items": domain}, "; ".join((size, *data.records.table.notes)))

    def structure(self) -> Sequence[Array]:
        return self._data.steps.starts, self._data.steps.items

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        return list(code.tolist())

    def listing(self, code: Array, name: str) -> list[Any]:
        self._require_set(name)
        return picked(self._data.records.item_ids, code.tolist())

    def primitive(self, code: Array, primitive: Primitive) -> Value:
        reached, total = windows.reach_and_total(
            self.events, windows.new_windows(self.events), code
        )
        coverage = Fraction(reached, self.events.length)
        cohesion = Fraction(len(code) * reached, max(total, 1))
        return {"coverage": coverage, "cohesion": cohesion}.get(primitive.name, coverage * cohesion)

    def occurrences(self, code: Array) -> Iterator[Any]:
        """The times of the positions that hold one of its items."""
        steps, shown = self._data.steps, self._data.shown_times
        times = steps.times[np.unique(self.events.positions[np.isin(steps.items, code)])].tolist()
        return map(shown().__getitem__, times) if shown else iter(times)
