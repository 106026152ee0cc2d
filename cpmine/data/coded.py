"""Columns of repeated values, as integer codes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]


class Coded(NamedTuple):
    """A column of values, as positions in a list of the different ones."""

    codes: Integers
    names: Sequence[Any]

    def take(self, rows: Any) -> "Coded":
        return Coded(self.codes[rows], self.names)


def encode(values: Sequence[Any]) -> Coded:
    positions = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return Coded(np.fromiter(map(positions.get, values), np.int32, len(values)), list(positions))


def distinct(keys: Integers) -> Integers:
    """The different keys in order. On large arrays this is several times faster than unique."""
    ordered = np.sort(keys)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def in_name_order(labels: Coded) -> Coded:
    used = np.flatnonzero(np.bincount(labels.codes, minlength=len(labels.names))).tolist()
    names = sorted({labels.names[code] for code in used})
    position = {name: code for code, name in enumerate(names)}
    new_codes = np.zeros(len(labels.names), np.int32)
    new_codes[used] = [position[labels.names[code]] for code in used]
    return Coded(new_codes[labels.codes], names)
