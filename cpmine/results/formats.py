"""The formats that are lines of text. Each turns batches into bytes as they arrive."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Text, render
from cpmine.results.cells import JSON, PLAIN, ROWS_AT_ONCE, as_json, column_text, inert
from cpmine.results.layout import Delivery, Layout

Parts = Iterator[Text | str]


def write_lines(stream: BinaryIO, format_name: str, delivery: Delivery) -> None:
    layout, written = delivery.layout, 0
    if format_name == "csv":
        names = ["pattern", *(column.name for column in layout.columns)]
        stream.write((",".join(map(_csv_heading, names)) + "\n").encode())
    for whole in delivery.batches:
        for batch in whole.in_slices(ROWS_AT_ONCE):
            if format_name in _ROWS:
                parts = _ROWS[format_name](layout, batch)
            else:
                parts = layout.space.export(batch.codes, batch.supports, written)
            columns = [Text.repeated(p, len(batch)) if isinstance(p, str) else p for p in parts]
            stream.write(render(columns).items.data)
            written += len(batch)


def _double_quotes(text: str) -> str:
    return text.replace('"', '""')


def _json_escaped(text: str) -> str:
    return as_json(text)[1:-1]


def _csv_heading(name: str) -> str:
    name = inert(name)
    return f'"{_double_quotes(name)}"' if any(mark in name for mark in ',";') else name


def _csv_rows(layout: Layout, batch: Batch) -> Parts:
    yield '"'
    yield from (part.changed(_double_quotes) for part in layout.space.text(batch.codes))
    closing = '"'
    for column in layout.columns:
        quote = '"' if column.listing else ""
        yield f"{closing},{quote}"
        yield from (
            part.changed(_double_quotes) for part in column_text(layout, batch, column, PLAIN)
        )
        closing = quote
    yield closing + "\n"


def _json_rows(layout: Layout, batch: Batch) -> Parts:
    yield '{"pattern": "'
    yield from (part.changed(_json_escaped) for part in layout.space.text(batch.codes))
    yield '"'
    for column in layout.columns:
        yield f", {as_json(column.name)}: "
        yield from column_text(layout, batch, column, JSON)
    yield "}\n"


_ROWS: dict[str, Callable[[Layout, Batch], Parts]] = {"csv": _csv_rows, "jsonl": _json_rows}
