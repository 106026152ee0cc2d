"""Columns of times: numbers or dates, in order, and perhaps grouped into windows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from cpmine.data.coded import Integers, encode
from cpmine.data.table import Column, Table
from cpmine.errors import CpmineError, DataError, QueryError, quoted
from cpmine.query.model import Duration, TimeSpec
from cpmine.query.values import Cell, Value, as_text, parse_number

MOST_WINDOWS = 1_000_000

Seconds = int | Fraction
_EPOCH, _ZONED_EPOCH = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)
# Weeks start on Monday.
_FIRST_MONDAY = 4 * 86_400
_DAY_AS_NUMBER = r"(19|20)\d\d(0[1-9]|1[012])[0-3]\d"
_NUMBER, _DATE, _ZONED = "a number", "a date without a time zone", "a date with a time zone"


class _Moment(NamedTuple):
    seconds: Seconds
    kind: str


@dataclass(frozen=True)
class Times:
    moments: Sequence[Seconds]
    """The different times, or the starts of the windows, in order."""
    kind: str
    codes: Sequence[Integers]
    """For each column that was read, the place of each row among the moments."""

    @property
    def are_numbers(self) -> bool:
        return self.kind == _NUMBER

    def length_of(self, duration: Duration) -> Fraction:
        return _length_of(duration, self.kind, self.moments[0])

    def shown(self) -> list[Any]:
        """Numbers, or ISO dates that have a time of day only if some need it."""
        if self.are_numbers:
            return [int(each) if each % 1 == 0 else float(each) for each in self.moments]
        epoch = _ZONED_EPOCH if self.kind == _ZONED else _EPOCH
        dates = [epoch + timedelta(microseconds=int(each * 10**6)) for each in self.moments]
        is_daily = self.kind == _DATE and all(each % 86_400 == 0 for each in self.moments)
        return [(each.date() if is_daily else each).isoformat() for each in dates]


def time_table(shown: Sequence[Any]) -> Table:
    def names() -> list[Value]:
        return [Cell(each) for each in shown]

    table = Table("the times", len(shown)).with_column("name", names).with_column("time", names)
    return table.with_column("index", lambda: list(map(Fraction, range(len(shown)))))


def with_iso_times(table: Table, spec: TimeSpec) -> Table:
    """A table whose times an expression can compare, whatever their `time_format`."""
    if spec.format is None or (name := table.find("time")) is None:
        return table
    column = table[name]

    def load() -> list[Value]:
        rows = [row for row, text in enumerate(column.texts()) if text]
        read = read_times([column.take(rows)], TimeSpec(spec.format))
        cells = dict(
            zip(rows, map(list(map(Cell, read.shown())).__getitem__, read.codes[0]), strict=True)
        )
        return list(map(cells.get, range(table.length)))

    return replace(
        table, columns={**table.columns, name: Column(load, column.locate, column.originals)}
    )


def read_times(columns: Sequence[Column], spec: TimeSpec, with_empty: bool = True) -> Times:
    """`with_empty` says whether a window in which nothing happens is one of the moments."""
    form = spec.format.text if spec.format else None
    parsed: list[tuple[Integers, list[Seconds]]] = []
    kind = ""
    for column in columns:
        codes, cells = encode(column.originals())
        if not form and any(isinstance(cell, str) and "," in cell for cell in cells):
            codes, cells = encode(column.values)
        parsed.append((codes, seconds := []))
        for code, cell in enumerate(cells):
            try:
                moment = _parse(cell, form)
                if moment.kind != (kind := kind or moment.kind):
                    raise CpmineError(f"this time is {moment.kind}, but the first is {kind}.")
            except CpmineError as failure:
                raise DataError(
                    failure.cause, column.locate(int((codes == code).argmax()))
                ) from None
            seconds.append(moment.seconds)
    kind = kind or _NUMBER
    if spec.window:
        size, origin = (
            _length_of(spec.window, kind, next((s[0] for _, s in parsed if s), 0)),
            _origin(spec, kind),
        )
        step = size.numerator if size.denominator == 1 else size
        parsed = [(c, [each - (each - origin) % step for each in s]) for c, s in parsed]
    moments = sorted({each for _, seconds in parsed for each in seconds})
    if spec.window and with_empty and moments:
        if (count := (moments[-1] - moments[0]) // step + 1) > MOST_WINDOWS:
            cause = f"this makes {count:,} windows, and the limit is {MOST_WINDOWS:,}. Widen them."
            raise QueryError(cause, spec.window.place)
        moments = [moments[0] + number * step for number in range(count)]
    place = {moment: number for number, moment in enumerate(moments)}
    return Times(moments, kind, [np.array([place[e] for e in s], int)[c] for c, s in parsed])


def _length_of(duration: Duration, kind: str, example_time: Seconds) -> Fraction:
    is_unlikely = example_time >= 10**11 or re.fullmatch(_DAY_AS_NUMBER, str(example_time))
    if kind == _NUMBER and duration.has_unit and is_unlikely:
        cause = (
            f"the time {example_time} does not look like seconds. Give a number in its own units"
        )
        raise QueryError(f'{cause}, or a `time_format` such as "%Y%m%d".', duration.place)
    if kind != _NUMBER and not duration.has_unit:
        example = f"{as_text(duration.amount)}d"
        raise QueryError(f"the times are dates, so give a unit, as in {example}.", duration.place)
    return duration.amount


def _origin(spec: TimeSpec, kind: str) -> Seconds:
    """Beside numbers, which then count seconds since 1970, the origin may be a date."""
    if spec.origin is None:
        return 0 if kind == _NUMBER else _FIRST_MONDAY
    try:
        origin = _parse(spec.origin.text, None)
    except CpmineError:
        raise QueryError("write a number or an ISO date.", spec.origin.place) from None
    if origin.kind == _NUMBER != kind:
        raise QueryError("the times are dates, so this must be one too.", spec.origin.place)
    return origin.seconds


def _parse(cell: Any, form: str | None) -> _Moment:
    if isinstance(cell, datetime):
        return _of_date(cell)
    if not (text := "" if cell is None or cell != cell else str(cell).strip()):
        raise CpmineError("this row has no time.")
    if not form and text.isdecimal() and len(text) < 20:
        return _Moment(int(text), _NUMBER)
    if not form and text[4:5] != "-" and (number := parse_number(text)) is not None:
        return _Moment(number, _NUMBER)
    try:
        return _of_date(datetime.strptime(text, form) if form else datetime.fromisoformat(text))
    except ValueError:
        cause = f"the time {quoted(text)} does not fit the `time_format` {quoted(form or '')}."
        if not form:
            cause = (
                f"the time {quoted(text)} is ambiguous: it is neither a number nor an ISO date "
                'such as 2024-03-01. Say how to read it, as in `time_format: "%d/%m/%Y"`.'
            )
        raise CpmineError(cause) from None


def _of_date(date: datetime) -> _Moment:
    since = date - (_ZONED_EPOCH if date.tzinfo else _EPOCH)
    whole = since.days * 86_400 + since.seconds
    seconds = whole + Fraction(since.microseconds, 10**6) if since.microseconds else whole
    return _Moment(seconds, _ZONED if date.tzinfo else _DATE)
