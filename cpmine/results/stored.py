"""A result whose patterns are texts and values: one that was loaded, or matched."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
lazy import networkx as nx

from cpmine.errors import CpmineError
from cpmine.jit import Array
from cpmine.languages import LANGUAGES
from cpmine.languages.dominance import Containment
from cpmine.languages.names import read_groups
from cpmine.languages.space import Domain, PlainSpace, Space
from cpmine.patterns.batch import MEASURE, Batch
from cpmine.patterns.ragged import Ragged, Text
from cpmine.query.expressions import Listing
from cpmine.query.values import name_of
from cpmine.results.layout import Layout, Shown
from cpmine.results.origin import Origin


class NeedsDataError(CpmineError):
    """What a result can tell only beside its data."""


class Live(NamedTuple):
    """The data that patterns were matched in."""

    space: Space
    codes: Sequence[Array | None]
    """None for a pattern with an element that the data lacks."""


class StoredSpace(PlainSpace):
    """A code is a row number."""

    def __init__(
        self,
        origin: Origin,
        texts: Sequence[str],
        listings: Mapping[str, Sequence[Any]],
        live: Live | None,
    ) -> None:
        language = LANGUAGES[origin.language]
        labels = language.label_columns or ("time",) * ("time" in listings)
        self.language = replace(language, own_formats=(), label_columns=labels)
        self.learnt, self.description = origin.learnt, ""
        self.domains: Mapping[str, Domain] = {}
        self._texts, self._listings, self._live = texts, listings, live

    def text(self, codes: Ragged) -> list[Text]:
        return [Text.one_each([self._texts[row] for row in codes.items.tolist()])]

    def listing(self, code: Array, name: str) -> list[Any]:
        if name in self._listings:
            return list(self._listings[name][code[0]])
        space, own = self.in_data(code, f"`{name}`")
        return [] if own is None else space.listing(own, name)

    def occurrences(self, code: Array) -> Iterator[Any]:
        space, own = self.in_data(code, "`occurrences`")
        return iter(()) if own is None else space.occurrences(own)

    def to_networkx(self, code: Array) -> Any:
        if "edges" in self._listings and self._live is None:
            graph = nx.empty_graph(read_groups(self._texts[code[0]])[0])
            graph.add_edges_from(
                tuple(map(name_of, edge)) for edge in self._listings["edges"][code[0]]
            )
            return graph
        space, own = self.in_data(code, "`edges`")
        return nx.Graph() if own is None else space.to_networkx(own)

    def in_data(self, code: Array, what: str) -> tuple[Space, Array | None]:
        if self._live is None:
            cause = (
                f"{what} was not saved. Mine it again with that in `show`, or use `cpmine.match`."
            )
            raise NeedsDataError(cause)
        return self._live.space, self._live.codes[code[0]]

    def containment(self, codes: Ragged) -> Containment:
        raise TypeError("`keep` was applied before the result was stored")


def stored_result(
    origin: Origin,
    texts: Sequence[str],
    columns: Sequence[tuple[Shown, Any]],
    inputs: Sequence[Path],
    skyline: Sequence[str] = (),
    live: Live | None = None,
) -> tuple[Layout, Batch]:
    """Each column comes with what `column_values` would give for it."""
    measures = np.zeros((len(texts), len(columns)), MEASURE)
    listings, shown = {}, []
    for position, (column, values) in enumerate(columns):
        if column.kind in ("whole", "number", "truth"):
            measures["value"][:, position] = values
            shown.append(Shown(column.name, column.kind, position))
        else:
            is_label = column.kind == "label"
            listings[column.name] = [[each] for each in values] if is_label else values
            shown.append(
                Shown(column.name, "label" if is_label else "listing", 0, Listing(column.name))
            )
    batch = replace(
        Batch.of_codes(Ragged(np.arange(len(texts) + 1), np.arange(len(texts))), 0),
        measures=measures,
    )
    space = StoredSpace(origin, texts, listings, live)
    return Layout(
        space, tuple(shown), len(columns), "first", tuple(skyline), tuple(inputs), lambda: origin
    ), batch
