"""Rows of different lengths, and text that is put together from a few different pieces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from cpmine.jit import Array, kernel
from cpmine.jit.intrinsics import HASH_FACTOR, copy_items

_BLOCK = 32


@dataclass(frozen=True)
class Ragged:
    starts: Array
    """Row r is `items[starts[r]:starts[r + 1]]`, and row 0 starts at 0."""
    items: Array

    @staticmethod
    def of_lengths(lengths: Any, items: Array) -> Ragged:
        return Ragged(np.append(0, np.cumsum(lengths, dtype=np.int64)), items)

    @staticmethod
    def of_rows(rows: Sequence[Any]) -> Ragged:
        items = np.concatenate([np.zeros(0, np.int64), *(np.asarray(r, np.int64) for r in rows)])
        return Ragged.of_lengths(list(map(len, rows)), items)

    @staticmethod
    def grouping(keys: Array, key_count: int, values: Array | None = None) -> Ragged:
        """Row k has, in their order, the values whose key is k; by default, their positions."""
        starts, order = np.zeros(key_count + 2, np.int64), np.empty(len(keys), np.int64)
        _counting_sort(np.ascontiguousarray(keys, np.int64), starts, order)
        return Ragged(starts[:-1], order if values is None else values[order])

    @staticmethod
    def concatenate(parts: Sequence[Ragged]) -> Ragged:
        lengths = np.concatenate([part.lengths for part in parts])
        return Ragged.of_lengths(lengths, np.concatenate([part.items for part in parts]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> Array:
        return self.items[self.starts[row] : self.starts[row + 1]]

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @property
    def owners(self) -> Array:
        """The row of each item."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def where(self, kept: Array) -> Ragged:
        """With only some items."""
        return Ragged(np.append(0, np.cumsum(kept))[self.starts], self.items[kept])

    def firsts(self) -> Ragged:
        return Ragged(np.arange(len(self) + 1), self.items[self.starts[:-1]])

    def beside(self, other: Ragged) -> Ragged:
        """Each row, followed by that of the other."""
        positions = np.repeat(self.starts[1:], other.lengths)
        return Ragged(self.starts + other.starts, np.insert(self.items, positions, other.items))

    def split_first(self) -> tuple[Array, Ragged]:
        """The first item of each row, and the rows without it."""
        firsts = self.starts[:-1]
        return self.items[firsts], Ragged(
            self.starts - np.arange(len(self) + 1), np.delete(self.items, firsts)
        )

    def tolist(self) -> list[list[Any]]:
        items = self.items.tolist()
        return [items[start:end] for start, end in pairwise(self.starts.tolist())]

    def take(self, rows: Array) -> Ragged:
        lengths = self.starts[rows + 1] - self.starts[rows]
        shifts = np.repeat(self.starts[rows] - (np.cumsum(lengths) - lengths), lengths)
        return Ragged.of_lengths(lengths, self.items[shifts + np.arange(len(shifts))])

    def with_first_marked(self, mark: int) -> Ragged:
        """A copy in which the first item of each row has some bits set."""
        items = self.items.astype(np.int64)
        items[self.starts[:-1][self.lengths > 0]] |= mark
        return Ragged(self.starts, items)


class Pieces:
    """Strings that texts are made of. Preparing them once serves any number of batches."""

    def __init__(self, strings: Sequence[str]) -> None:
        self._strings = strings
        self._changed: dict[Callable[[str], str], Pieces] = {}

    @cached_property
    def encoded(self) -> tuple[Array, Array]:
        """Where each piece starts, and the bytes of all."""
        pieces = [each.encode(errors="replace") for each in self._strings]
        letters = np.frombuffer(b"".join(pieces) + bytes(_BLOCK), np.uint8)
        return np.cumsum([0, *map(len, pieces)]), letters

    def changed(self, change: Callable[[str], str]) -> Pieces:
        if change not in self._changed:
            self._changed[change] = Pieces(list(map(change, self._strings)))
        return self._changed[change]


@dataclass(frozen=True)
class Text:
    """For each row, the `pieces` that its numbers name, one after another."""

    numbers: Ragged
    pieces: Pieces

    @staticmethod
    def spell(keys: Ragged, piece: Callable[[int], str]) -> Text:
        """Call `piece` once for each different key."""
        numbers, different = np.empty(len(keys.items), np.int32), np.empty_like(keys.items)
        slots = 1 << 12
        while (
            count := _number_keys(keys.items, np.zeros(slots, np.int32), numbers, different)
        ) < 0:
            slots <<= 3
        return Text(
            Ragged(keys.starts, numbers), Pieces(list(map(piece, different[:count].tolist())))
        )

    @staticmethod
    def one_each(pieces: Sequence[str]) -> Text:
        rows = np.arange(len(pieces) + 1)
        return Text(Ragged(rows, rows[:-1].astype(np.int32)), Pieces(pieces))

    @staticmethod
    def repeated(piece: str, rows: int) -> Text:
        return Text(Ragged(np.arange(rows + 1), np.zeros(rows, np.int32)), Pieces([piece]))

    def changed(self, change: Callable[[str], str]) -> Text:
        return Text(self.numbers, self.pieces.changed(change))


def strings(columns: Sequence[Text]) -> list[str]:
    written = render(columns)
    text = written.items.tobytes()
    return [text[start:end].decode() for start, end in pairwise(written.starts.tolist())]


def render(columns: Sequence[Text]) -> Ragged:
    """The UTF-8 bytes of each row: its text in every column, one after another."""
    prepared, lengths = [], np.zeros(len(columns[0].numbers), np.int64)
    for column in columns:
        prepared.append((column.numbers.starts, column.numbers.items, *column.pieces.encoded))
        _add_lengths(*prepared[-1][:3], lengths)
    written = Ragged.of_lengths(lengths, np.empty(lengths.sum(), np.uint8))
    cursors = written.starts[:-1].copy()
    for arguments in prepared:
        _write_pieces(*arguments, cursors, written.starts, written.items)
    return written


@kernel
def _counting_sort(keys: Array, starts: Array, order: Array) -> None:
    # Key k is counted in entry k + 2 and filled through entry k + 1.
    for position in range(len(keys)):
        starts[keys[position] + 2] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for position in range(len(keys)):
        order[starts[keys[position] + 1]] = position
        starts[keys[position] + 1] += 1


@kernel
def _number_keys(keys: Array, slots: Array, numbers: Array, different: Array) -> int:
    """Number the different keys through a hash table. Return their count, or -1 if it fills."""
    count, mask = 0, len(slots) - 1
    for position in range(len(keys)):
        key = keys[position]
        slot = ((key ^ key >> 29) * HASH_FACTOR >> 36) & mask
        while slots[slot] and different[slots[slot] - 1] != key:
            slot = (slot + 1) & mask
        if not slots[slot]:
            if 4 * count > mask:
                return -1
            different[count] = key
            count += 1
            slots[slot] = count
        numbers[position] = slots[slot] - 1
    return count


@kernel
def _add_lengths(starts: Array, numbers: Array, piece_starts: Array, lengths: Array) -> None:
    for row in range(len(lengths)):
        length = 0
        for position in range(starts[row], starts[row + 1]):
            length += piece_starts[numbers[position] + 1] - piece_starts[numbers[position]]
        lengths[row] += length


@kernel
def _write_pieces(
    starts: Array,
    numbers: Array,
    piece_starts: Array,
    letters: Array,
    cursors: Array,
    row_starts: Array,
    output: Array,
) -> None:
    for row in range(len(cursors)):
        cursor = cursors[row]
        for position in range(starts[row], starts[row + 1]):
            first = piece_starts[numbers[position]]
            length = piece_starts[numbers[position] + 1] - first
            # A copy of fixed size is one instruction; what follows in the row covers its excess.
            if length <= _BLOCK and cursor + _BLOCK <= row_starts[row + 1]:
                copy_items(output, cursor, letters, first, _BLOCK)
            elif length:
                copy_items(output, cursor, letters, first, length)
            cursor += length
        cursors[row] = cursor
