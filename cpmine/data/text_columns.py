"""The cells of a file as values: numbers in either notation, text, or missing."""

import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, Integers, encode
from cpmine.data.columns import Column, Selection
from cpmine.errors import DataError, Place, quoted
from cpmine.query.values import Cell, Value, is_numeral

# In a column of numbers, these mean that there is no value. Elsewhere they are text.
_MISSING_MARKS = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def text_column(cells: Coded, source: str, lines: Sequence[int] | Integers, decimal: str) -> Column:
    """`decimal` has the marks that the file may use. Of two, the first is the usual one."""
    cells = cells.compacted()

    def locate(row: int) -> Place:
        return Place(source, int(lines[row]) if len(lines) else None)

    different = _DifferentCells(
        cells.names, lambda at: locate(cells.row_of(cells.names[at])), decimal
    )
    return Selection(different, cells.codes, locate)


class _DifferentCells(Column):
    """As keys and ids, cells are exactly what the file says."""

    def __init__(self, cells: Sequence[str], locate: Callable[[int], Place], decimal: str) -> None:
        super().__init__(self._interpret, locate, lambda: cells)
        self._cells, self._decimal = cells, decimal

    def coded(self, read: Callable[[Column], Sequence[Any]]) -> Coded:
        wanted = read(self)
        return Coded(np.arange(len(wanted)), wanted) if wanted == self._cells else encode(wanted)

    def texts(self) -> list[str]:
        return list(self._cells)

    def _interpret(self) -> list[Value]:
        different = list(filter(None, self._cells))
        others = [cell for cell in different if cell.casefold() not in _MISSING_MARKS]
        convert = self._with_decimal_point if self._has_decimal_comma(others) else Cell
        meaning = {cell: convert(cell) for cell in others}
        if len(others) < len(different) and not (others and all(map(is_numeral, meaning.values()))):
            meaning = {cell: convert(cell) for cell in different}
        return list(map(meaning.get, self._cells))

    def _has_decimal_comma(self, cells: Collection[str]) -> bool:
        if len(self._decimal) == 1:
            return self._decimal == ","
        marked = [
            cell for cell in cells if "," in cell or (self._decimal[0] == "," and "." in cell)
        ]
        if not marked or not all(is_numeral(cell.replace(",", ".")) for cell in cells):
            return False
        if not all(map(_MAY_BE_THOUSANDS.fullmatch, marked)):
            # Codes such as 1,1 and 1,10 must not become one number.
            numbers = {Decimal(cell.replace(",", ".")) for cell in marked}
            return len(numbers) == len(marked) and not any("." in cell for cell in cells)
        # Such a cell with a comma stays text, so that it is refused wherever a number is needed.
        if "." in marked[0]:
            cause = f'{quoted(marked[0])} may be a decimal or thousands. Set `decimal: "."` if it '
            raise DataError(f"{cause}is a decimal.", self.locate(self._cells.index(marked[0])))
        return False

    def _with_decimal_point(self, cell: str) -> Cell:
        if "." in cell and is_numeral(cell):
            cause = f"{quoted(cell)} has a point, but the decimal mark is a comma."
            raise DataError(cause, self.locate(self._cells.index(cell)))
        pointed = cell.replace(",", ".")
        return Cell(pointed if is_numeral(pointed) else cell)
