"""The columns of `show`, as Python values and as text."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import cache
from typing import Any

import numpy as np

from cpmine.data.coded import encode
from cpmine.languages.names import write_name
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Pieces, Ragged, Text
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Listing, is_condition, is_whole
from cpmine.query.model import Clause

_FIRST_MEMBER = 1 << 40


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


def _as_name(value: Any) -> str:
    return as_json(value) if is_dataclass(value) else write_name(str(value))


def inert(value: Any) -> str:
    """A spreadsheet would run text such as -support."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@")) else str(value)


PLAIN = Spelling("", "inf", "{}", _as_name, inert)
JSON = Spelling("null", "1e999", "[]", as_json, as_json)


def _is_label(plan: Plan, column: Clause) -> bool:
    sets, shown = plan.space.language.sets, column.expression
    return isinstance(shown, Listing) and shown.name in sets and sets[shown.name].is_single


def _is_in_batch(plan: Plan, column: Clause) -> bool:
    return column.expression == Listing("cover") and plan.space.language.stores_cover


def column_values(plan: Plan, batch: Batch, column: Clause) -> Any:
    """An array for a measure, with NaN where it is undefined; a list for a listing."""
    expression = column.expression
    if _is_in_batch(plan, column):
        ids, covers = plan.space.record_ids(), _sorted_covers(batch)
        return [[ids[each] for each in covers[row].tolist()] for row in range(len(batch))]
    if isinstance(expression, Listing):
        listings = (plan.space.listing(batch.codes[r], expression.name) for r in range(len(batch)))
        is_label = _is_label(plan, column)
        return [each[0] if is_label else each[: expression.count] for each in listings]
    values = batch.measures["value"][:, list(plan.measures).index(column)]
    if is_condition(expression):
        return values > 0
    whole = is_whole(expression) and np.abs(values).max(initial=0) < 2**53
    return values.astype(np.int64 if whole else float)


def column_text(plan: Plan, batch: Batch, column: Clause, spelling: Spelling) -> list[Text]:
    """The parts of each cell."""
    if not isinstance(column.expression, Listing):
        values = column_values(plan, batch, column)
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
    if _is_label(plan, column):
        codes, labels = encode(column_values(plan, batch, column))
        return [
            Text(
                Ragged(np.arange(len(batch) + 1), codes), Pieces(list(map(spelling.label, labels)))
            )
        ]
    if _is_in_batch(plan, column):
        ids = plan.space.record_ids()
        members = Text.spell(
            _sorted_covers(batch).with_first_marked(_FIRST_MEMBER),
            lambda key: (
                ("" if key & _FIRST_MEMBER else ", ") + spelling.member(ids[key & ~_FIRST_MEMBER])
            ),
        )
    else:
        listings = column_values(plan, batch, column)
        members = Text.one_each([", ".join(map(spelling.member, each)) for each in listings])
    opening, closing = (Text.repeated(bracket, len(batch)) for bracket in spelling.brackets)
    return [opening, members, closing]


@cache
def _whole_numbers(bits: int) -> Pieces:
    return Pieces(list(map(str, range(1 << bits))))


def _sorted_covers(batch: Batch) -> Ragged:
    rows = np.repeat(np.arange(len(batch)), batch.covers.lengths)
    return Ragged(batch.covers.starts, np.sort(rows << 32 | batch.covers.items) & 0xFFFFFFFF)


def _number(value: float, spelling: Spelling) -> str:
    if math.isnan(value):
        return spelling.undefined
    if math.isinf(value):
        return "-" * (value < 0) + spelling.infinity
    if value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return repr(float(f"{value:.{spelling.digits}g}"))
