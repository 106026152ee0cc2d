"""What a report or a notebook shows of a result."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import strings
from cpmine.report.overviews import overviews
from cpmine.report.pictures import picture_of
from cpmine.report.svg import Figure
from cpmine.results.cells import PLAIN, column_list, column_text, pattern_texts
from cpmine.results.layout import Delivery, Layout, Shown
from cpmine.results.leading import leading
from cpmine.results.summary import Summary

MOST_ROWS = 100_000
# Listings and long patterns would otherwise make a page too large to open.
_MOST_CHARACTERS = 30_000_000
_MOST_MEMBERS = 2000
_FOR_PEOPLE = replace(PLAIN, undefined="", infinity="∞", label=str, digits=5)


class Contents(NamedTuple):
    texts: list[str]
    cells: dict[str, list[str]]
    keys: dict[str, list[Any]]
    """What each column sorts by: its value, or the length of a listing."""
    pictures: list[str | None]
    """Of the first patterns."""
    figures: list[Figure]
    total: int
    summary: Summary

    def notice(self, layout: Layout) -> str:
        """What is left out."""
        rows, pictures = len(self.texts), len(self.pictures)
        which = f"first {rows:,}" if layout.order == "first" else f"{rows:,} {layout.order}"
        notice = f"This shows only the {which} of {self.total:,} patterns. " * (rows < self.total)
        return notice + f"The first {pictures:,} have a picture." * (0 < pictures < rows)


def contents_of(delivery: Delivery, most_rows: int, most_pictures: int) -> Contents:
    layout = delivery.layout
    batch, total = leading(layout, delivery.batches, MOST_ROWS)
    summary, parts, size = delivery.summary(), list[tuple[list[str], ...]](), 0
    for part in batch.take(np.arange(min(most_rows, len(batch)))).in_slices(500):
        if size < _MOST_CHARACTERS:
            parts.append(
                (pattern_texts(layout, part), *(_cells(layout, part, c) for c in layout.columns))
            )
            size += sum(len(cell) for column in parts[-1] for cell in column)
    texts, *columns = (
        [cell for part in parts for cell in part[n]] for n in range(1 + len(layout.columns))
    )
    shown, names = batch.take(np.arange(len(texts))), [column.name for column in layout.columns]
    keys = {column.name: _keys(layout, shown, column) for column in layout.columns}
    pictures = [
        picture_of(layout.space, shown.codes[row], text)
        for row, text in enumerate(texts[:most_pictures])
    ]
    plotted = batch if most_rows < MOST_ROWS else shown
    values = {
        c.name: column_list(layout, plotted, c)
        for c in layout.columns
        if c.kind not in ("listing", "cover") and c.name != "smarts"
    }
    figures = overviews(layout, pattern_texts(layout, plotted), values)
    return Contents(
        texts,
        dict(zip(names, columns, strict=True)),
        keys,
        pictures if any(pictures) else [],
        figures,
        total,
        summary,
    )


def _cells(layout: Layout, batch: Batch, column: Shown) -> list[str]:
    if column.kind not in ("listing", "cover"):
        return strings(column_text(layout, batch, column, _FOR_PEOPLE))
    return [
        ", ".join(map(_FOR_PEOPLE.member, members[:_MOST_MEMBERS]))
        + f" and {len(members) - _MOST_MEMBERS:,} more" * (len(members) > _MOST_MEMBERS)
        for members in column_list(layout, batch, column)
    ]


def _keys(layout: Layout, batch: Batch, column: Shown) -> list[Any]:
    if column.kind == "cover":
        return list(batch.covers.lengths.tolist())
    values = column_list(layout, batch, column)
    return list(map(len, values)) if column.kind == "listing" else values
