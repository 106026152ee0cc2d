"""Columns of repeated values, as integer codes."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]


class Coded(NamedTuple):
    """A column of values, as positions in a list of the different ones."""

    codes: Integers
    names: Sequence[Any]

    def take(self, rows: Any) -> Coded:
        return Coded(self.codes[rows], self.names)

    def tolist(self) -> list[Any]:
        return list(map(self.names.__getitem__, self.codes.tolist()))

    def row_of(self, name: Any) -> int:
        """The first that has a name."""
        return int(np.argmax(self.codes == self.names.index(name)))

    def compacted(self) -> Coded:
        """With only the names that are used, in the order in which they first occur."""
        firsts, new_codes = (
            first_rows(self.codes, len(self.names)),
            np.empty(len(self.names), np.int32),
        )
        used = self.codes[np.sort(firsts[firsts >= 0])]
        new_codes[used] = np.arange(len(used))
        return Coded(new_codes[self.codes], Coded(used, self.names).tolist())

    def looked_up(self, numbers: Mapping[Any, int]) -> Integers:
        """For each row, the number of its name, or -1."""
        return np.fromiter(map(numbers.get, self.names, repeat(-1)), int, len(self.names))[
            self.codes
        ]


def first_rows(codes: Integers, code_count: int) -> Integers:
    """Where each code first occurs, or -1."""
    np.minimum.at(firsts := np.full(code_count, len(codes)), codes, np.arange(len(codes)))
    return np.where(firsts < len(codes), firsts, -1)


def encode(values: Sequence[Any]) -> Coded:
    numbers: dict[Any, int] = defaultdict(count().__next__)
    return Coded(
        np.fromiter(map(numbers.__getitem__, values), np.int32, len(values)), list(numbers)
    )


def distinct(keys: Integers) -> Integers:
    """The different keys in order. On large arrays this is several times faster than unique."""
    if (keys[1:] > keys[:-1]).all():
        return keys
    ordered, is_new = np.sort(keys), np.ones(len(keys), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return ordered[is_new]


def in_name_order(labels: Coded) -> Coded:
    used = np.flatnonzero(np.bincount(labels.codes, minlength=len(labels.names))).tolist()
    names = sorted({labels.names[code] for code in used})
    position = {name: code for code, name in enumerate(names)}
    new_codes = np.zeros(len(labels.names), np.int32)
    new_codes[used] = [position[labels.names[code]] for code in used]
    return Coded(new_codes[labels.codes], names)


def row_order(rows: Integers) -> Integers:
    """Sorts rows of numbers from 0 up, by their first column first. One key sorts far faster."""
    sizes = (rows.max(axis=0, initial=0) + 1).tolist()
    if math.prod(sizes) >= 1 << 63:
        return np.lexsort(rows.T[::-1])
    return np.argsort(np.ravel_multi_index(tuple(rows.T), sizes))
