"""Columns of times: numbers or dates, in order, and perhaps grouped into windows."""

import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from cpmine.data.coded import Coded, Integers
from cpmine.data.columns import Column
from cpmine.data.table import Table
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
    coded, kind = [], ""
    for column in columns:
        cells = column.coded_originals()
        if not form and "," in "".join(map(str, cells.names)):
            cells = column.coded_values()
        kind, own = _parse_column(column, cells, form, kind)
        coded.append(Coded(cells.codes, own))
    kind, every = kind or _NUMBER, [each for column in coded for each in column.names]
    size = _length_of(spec.window, kind, every[0] if every else 0) if spec.window else Fraction(1)
    step, origin = size.numerator if size.denominator == 1 else size, _origin(spec, kind)
    given = [*every, step, origin]
    are_small = set(map(type, given)) == {int} and max(max(given), -min(given)) < 1 << 61
    seconds: Any = np.array(every, np.int64 if are_small else object)
    moments, places = np.unique(
        seconds - (seconds - origin) % step if spec.window else seconds, return_inverse=True
    )
    if spec.window and with_empty and every:
        if (count := (moments[-1] - moments[0]) // step + 1) > MOST_WINDOWS:
            cause = f"this makes {count:,} windows, and the limit is {MOST_WINDOWS:,}. Widen them."
            raise QueryError(cause, spec.window.place)
        places = ((moments - moments[0]) // step).astype(int)[places]
        moments = moments[0] + np.arange(count).astype(seconds.dtype) * step
    parts = np.split(places, np.cumsum([len(column.names) for column in coded]))
    return Times(
        moments.tolist(), kind, [own[c.codes] for c, own in zip(coded, parts, strict=False)]
    )


def _parse_column(
    column: Column, cells: Coded, form: str | None, kind: str
) -> tuple[str, list[Any]]:
    """The kind of its times, which must be `kind` if that is known, and their seconds."""
    seconds: list[Any] = []
    for code, cell in enumerate(cells.names):
        try:
            moment = _parse(cell, form)
            if moment.kind != (kind := kind or moment.kind):
                raise CpmineError(f"this time is {moment.kind}, but the first is {kind}.")
        except CpmineError as failure:
            raise DataError(
                failure.cause, column.locate(int((cells.codes == code).argmax()))
            ) from None
        if not code and not form and (usual := _parse_if_usual(cells.names, kind)):
            return kind, usual
        seconds.append(moment.seconds)
    return kind, seconds


def _parse_if_usual(cells: Sequence[Any], kind: str) -> list[Any] | None:
    """Ten times as fast as `_parse`, if all are whole numbers or all ISO dates in whole seconds."""
    with suppress(TypeError, ValueError):
        if kind == _NUMBER:
            texts = list(map(str, cells))
            is_usual = "".join(texts).isdecimal() and max(map(len, texts)) < 20
            return list(map(int, texts)) if is_usual else None
        if set(map(itemgetter(slice(4, 5)), cells)) == {"-"}:
            epoch = _ZONED_EPOCH if kind == _ZONED else _EPOCH
            since = list(map(operator.sub, map(datetime.fromisoformat, cells), repeat(epoch)))
            if not any(map(attrgetter("microseconds"), since)):
                return list(map(int, map(timedelta.total_seconds, since)))
    return None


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
