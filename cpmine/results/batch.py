"""Patterns in columns, as a back end hands them over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from cpmine.jit import Array
from cpmine.planning.program import MEASURE
from cpmine.results.ragged import Ragged


@dataclass(frozen=True)
class Batch:
    codes: Ragged
    covers: Ragged
    """Empty for a pattern unless the query shows its cover or it is `unsure`."""
    supports: Array
    cover_hashes: Array
    """Equal for equal covers."""
    measures: Array
    """A row of `MEASURE` for each pattern."""
    unsure: Array
    """Where floating point could not decide a constraint or a measure."""

    @staticmethod
    def empty(measure_count: int) -> "Batch":
        whole = np.zeros(0, np.int64)
        codes, covers = Ragged.of_lengths([], whole), Ragged.of_lengths([], np.zeros(0, np.int32))
        return Batch(codes, covers, whole, whole, np.zeros((0, measure_count), MEASURE), whole > 0)

    @staticmethod
    def concatenate(batches: Sequence["Batch"]) -> "Batch":
        columns = ([getattr(batch, each.name) for batch in batches] for each in fields(Batch))
        codes, covers, *arrays = columns
        return Batch(
            Ragged.concatenate(codes), Ragged.concatenate(covers), *map(np.concatenate, arrays)
        )

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Array) -> "Batch":
        arrays = (self.supports, self.cover_hashes, self.measures, self.unsure)
        return Batch(
            self.codes.take(rows), self.covers.take(rows), *(each[rows] for each in arrays)
        )

    def in_slices(self, rows: int) -> Iterator["Batch"]:
        for first in range(0, len(self), rows):
            yield (
                self
                if len(self) <= rows
                else self.take(np.arange(first, min(first + rows, len(self))))
            )

    def order_key(self, row: int) -> bytes:
        """Sorts as the codes do."""
        return bytes(self.codes[row].astype(">i8").tobytes())
