"""A column of numbers that is compared exactly, at about the speed of floats."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpmine.data.coded import Integers
from cpmine.data.columns import Column
from cpmine.errors import DataError
from cpmine.query.values import UnusableValueError, as_number, from_python, is_numeral

MISSING = -1
# Such as 1,200 or $5 or 3 kg. To pass over a column of these would lose an attribute.
_QUANTITY = re.compile(r"\W{0,2}\d[\d.,' ]*\D{0,8}")


class Numbers(NamedTuple):
    codes: Integers
    """For each row, its place among the different values."""
    values: Sequence[Any]
    floats: NDArray[np.float64]
    """For each of the `values`, the nearest float, or NaN if it is missing."""

    @staticmethod
    def of_floats(floats: NDArray[np.float64]) -> Numbers:
        different, codes = np.unique(floats, return_inverse=True)
        return Numbers(codes, different.tolist(), different)

    def exact(self, code: int) -> Any:
        return as_number(from_python(self.values[code]))

    def taken(self, rows: Integers) -> Numbers:
        """Some rows, where the row MISSING has no value."""
        codes = np.append(self.codes, len(self.values))[rows]
        return Numbers(codes, [*self.values, None], np.append(self.floats, np.nan))

    def ranks(self) -> Integers:
        """For each row, a whole number that compares as its value does, or MISSING."""
        ranks = np.unique(self.floats, return_inverse=True)[1]
        is_missing = np.isnan(self.floats)
        shared = np.flatnonzero((np.bincount(ranks)[ranks] > 1) & ~is_missing).tolist()
        # Values with very many digits can differ and still have the same float.
        exact = [self.exact(code) for code in shared]
        within = {value: place for place, value in enumerate(sorted(set(exact)))}
        ranks *= len(within) + 1
        ranks[shared] += np.array([within[value] for value in exact], ranks.dtype)
        return np.where(is_missing, MISSING, ranks)[self.codes]


def read_numbers(column: Column, name: str, is_wanted: bool) -> Numbers | None:
    """None for a column with no number in it, unless it `is_wanted`."""
    are_plain = set(map(type, column.originals())) <= {int, float, bool, type(None)}
    codes, values = cells = column.coded_originals() if are_plain else column.coded_values()
    texts = [value for value in values if isinstance(value, str) and not is_numeral(value)]
    is_text = not texts or not all(map(_QUANTITY.fullmatch, texts))
    if not is_wanted and is_text and len(texts) + (None in values) == len(values):
        return None
    for text in texts[:1]:
        try:
            as_number(text)
        except UnusableValueError as failure:
            hint = "" if is_wanted else " To leave the column out, list the others in `attributes`."
            place = column.locate(cells.row_of(text))
            raise DataError(f"{name}: {failure}.{hint}", place) from None
    return Numbers(codes, values, np.array([np.nan if v is None else float(v) for v in values]))
