"""Output formats. Each turns batches into bytes as they arrive."""

from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Text, render
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Listing
from cpmine.results.cells import JSON, PLAIN, as_json, column_text, inert

_ROWS_AT_ONCE = 16384

Parts = Iterator[Text | str]


def write(stream: BinaryIO, format_name: str, plan: Plan, batches: Iterable[Batch]) -> None:
    if format_name == "csv":
        names = ["pattern", *(column.text for column in plan.query.show)]
        stream.write((",".join(map(_csv_heading, names)) + "\n").encode())
    written = 0
    for whole in batches:
        for batch in whole.in_slices(_ROWS_AT_ONCE):
            if format_name in _ROWS:
                parts = _ROWS[format_name](plan, batch)
            else:
                parts = plan.space.export(batch.codes, batch.supports, written)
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


def _csv_rows(plan: Plan, batch: Batch) -> Parts:
    yield '"'
    yield from (part.changed(_double_quotes) for part in plan.space.text(batch.codes))
    closing = '"'
    for column in plan.query.show:
        quote = '"' if isinstance(column.expression, Listing) else ""
        yield f"{closing},{quote}"
        yield from (
            part.changed(_double_quotes) for part in column_text(plan, batch, column, PLAIN)
        )
        closing = quote
    yield closing + "\n"


def _json_rows(plan: Plan, batch: Batch) -> Parts:
    yield '{"pattern": "'
    yield from (part.changed(_json_escaped) for part in plan.space.text(batch.codes))
    yield '"'
    for column in plan.query.show:
        yield f", {as_json(column.text)}: "
        yield from column_text(plan, batch, column, JSON)
    yield "}\n"


_ROWS: dict[str, Callable[[Plan, Batch], Parts]] = {"csv": _csv_rows, "jsonl": _json_rows}
