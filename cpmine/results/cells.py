"""The columns of `show`, as Python values and as text."""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, is_dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, encode
from cpmine.languages.names import write_name
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Pieces, Ragged, Text, strings
from cpmine.results.layout import Layout, Shown

ROWS_AT_ONCE = 16384
_FIRST_MEMBER = 1 << 40
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Spelling:
    """How a format writes values."""

    undefined: str
    infinity: str
    brackets: str
    member: Callable[[Any], str]
    label: Callable[[Any], str]
    digits: int = 17


def as_json(value: Any) -> str:
    plain = asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
    return json.dumps(plain, ensure_ascii=False, default=str)


def as_xml_text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _as_name(value: Any) -> str:
    return as_json(value) if is_dataclass(value) else write_name(str(value))


def inert(value: Any) -> str:
    """A spreadsheet would run text such as -support."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@")) else str(value)


PLAIN = Spelling("", "inf", "{}", _as_name, inert)
JSON = Spelling("null", "1e999", "[]", as_json, as_json)


def _listed(layout: Layout, batch: Batch, column: Shown) -> tuple[Ragged, Sequence[Any]] | None:
    if column.kind == "cover":
        return sorted_covers(batch), layout.space.record_ids()
    shown = column.listing
    is_whole = shown is not None and shown.count is None
    return layout.space.listing_of_each(batch.codes, shown.name) if shown and is_whole else None


def column_values(layout: Layout, batch: Batch, column: Shown) -> Any:
    """An array for a measure, with NaN where it is undefined; a list for a listing."""
    if listed := _listed(layout, batch, column):
        rows, ids = listed
        members = Coded(rows.items, ids).tolist()
        spans = pairwise(rows.starts.tolist())
        return members if column.kind == "label" else [members[start:end] for start, end in spans]
    if shown := column.listing:
        listings = (layout.space.listing(batch.codes[r], shown.name) for r in range(len(batch)))
        return [each[0] if column.kind == "label" else each[: shown.count] for each in listings]
    values = batch.measures["value"][:, column.measure]
    if column.kind == "truth":
        return values > 0
    is_whole = column.kind == "whole" and np.abs(values).max(initial=0) < 2**53
    return values.astype(np.int64 if is_whole else float)


def column_list(layout: Layout, batch: Batch, column: Shown) -> list[Any]:
    """Python values, with None for one that is undefined."""
    values = column_values(layout, batch, column)
    if isinstance(values, list):
        return values
    return [None if math.isnan(value) else value for value in values.tolist()]


def pattern_texts(layout: Layout, batch: Batch) -> list[str]:
    parts = batch.in_slices(ROWS_AT_ONCE)
    return [text for part in parts for text in strings(layout.space.text(part.codes))]


def column_text(layout: Layout, batch: Batch, column: Shown, spelling: Spelling) -> list[Text]:
    """The parts of each cell."""
    if not column.listing:
        values = column_values(layout, batch, column)
        if (
            values.dtype == np.int64
            and 0 <= values.min(initial=0) <= values.max(initial=0) < 1 << 17
        ):
            pieces = _whole_numbers(int(values.max(initial=0)).bit_length())
            return [Text(Ragged(np.arange(len(batch) + 1), values.astype(np.int32)), pieces)]
        keys = Ragged(np.arange(len(batch) + 1), values.astype(float).view(np.int64))
        if values.dtype == bool:
            return [Text.spell(keys, lambda bits: "true" if bits else "false")]
        return [Text.spell(keys, lambda bits: _number(np.int64(bits).view(float).item(), spelling))]
    if column.kind == "label":
        codes, labels = encode(column_values(layout, batch, column))
        return [
            Text(
                Ragged(np.arange(len(batch) + 1), codes), Pieces(list(map(spelling.label, labels)))
            )
        ]
    if listed := _listed(layout, batch, column):
        rows, ids = listed
        members = Text.spell(
            rows.with_first_marked(_FIRST_MEMBER),
            lambda key: (
                ("" if key & _FIRST_MEMBER else ", ") + spelling.member(ids[key & ~_FIRST_MEMBER])
            ),
        )
    else:
        listings = column_values(layout, batch, column)
        members = Text.one_each([", ".join(map(spelling.member, each)) for each in listings])
    opening, closing = (Text.repeated(bracket, len(batch)) for bracket in spelling.brackets)
    return [opening, members, closing]


@cache
def _whole_numbers(bits: int) -> Pieces:
    return Pieces(list(map(str, range(1 << bits))))


def sorted_covers(batch: Batch) -> Ragged:
    covers = batch.covers
    return Ragged(covers.starts, np.sort(covers.owners << 32 | covers.items) & 0xFFFFFFFF)


def _number(value: float, spelling: Spelling) -> str:
    if math.isnan(value):
        return spelling.undefined
    if math.isinf(value):
        return "-" * (value < 0) + spelling.infinity
    if value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return repr(float(f"{value:.{spelling.digits}g}"))
