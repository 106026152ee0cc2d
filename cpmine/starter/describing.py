"""The columns of a table in words."""

import keyword
import re
from collections import Counter
from statistics import median_high
from typing import Any

from cpmine.data.columns import Column
from cpmine.data.table import Table
from cpmine.errors import counted, quoted
from cpmine.query.values import as_text, is_numeral

_MOST_COLUMNS = 30


def describe_table(table: Table) -> list[str]:
    names = list(table.columns)
    lines = [f"  {quoted(name)}: {_describe(table[name])}" for name in names[:_MOST_COLUMNS]]
    lines += [f"  and {len(names) - _MOST_COLUMNS:,} more"] * (len(names) > _MOST_COLUMNS)
    return [f"{quoted(table.source)} has {table.length:,} rows:", *lines]


def _describe(column: Column) -> str:
    counts = Counter(column.values)
    missing = f", {absent:,} missing" if (absent := counts.pop(None, 0)) else ""
    texts = list(map(as_text, counts))
    if texts and all(map(is_numeral, texts)):
        low, high = min(texts, key=float), max(texts, key=float)
        return f"{counted(len(texts), 'different number')}, from {low} to {high}{missing}"
    example = f", such as {quoted(texts[0][:40])}" if texts else ""
    return f"{counted(len(texts), 'different text')}{example}{missing}"


def contrast_on(table: Table, names: list[str]) -> tuple[str, str, str] | None:
    """A column that could part the records into two classes, a name for it, and such a test."""
    for name in reversed(names):
        counts: Any = Counter(each for each in table[name].values if each is not None)
        word = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_").lower()
        word = word if word.isidentifier() and not keyword.iskeyword(word) else "activity"
        if len(counts) == 2:
            rarer = as_text(counts.most_common()[-1][0])
            return name, word, f"== {rarer if is_numeral(rarer) else quoted(rarer)}"
        if len(counts) > 2 and all(map(is_numeral, counts)) and word != "id":
            return name, word, f">= {median_high(map(float, counts.elements())):g}"
    return None
