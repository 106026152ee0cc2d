"""Patterns in columns, as a back end hands them over."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from cpmine.jit import Array, record
from cpmine.patterns.ragged import Ragged

# The true value is within `error`. With no error it is the one fraction near `value` whose size
# times its denominator squared is at most MOST_RESOLUTION.
MEASURE = record(value="f8", error="f8")
MOST_RESOLUTION = 2.0**49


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
    position: tuple[int, ...] = ()
    """Sorts the batches of a search into an order that does not depend on its threads."""

    @staticmethod
    def gather(batches: Iterable[Batch], measure_count: int) -> Batch:
        runs = sorted(filter(None, batches), key=lambda batch: batch.position)
        return runs[0] if len(runs) == 1 else Batch.concatenate([Batch.empty(measure_count), *runs])

    @staticmethod
    def empty(measure_count: int) -> Batch:
        return Batch.of_codes(Ragged.of_rows([]), measure_count)

    @staticmethod
    def of_codes(codes: Ragged, measure_count: int) -> Batch:
        """With zeros for all that is known of them."""
        zeros = np.zeros(len(codes), np.int64)
        covers = Ragged.of_lengths(zeros, np.zeros(0, np.int32))
        measures = np.zeros((len(codes), measure_count), MEASURE)
        return Batch(codes, covers, zeros, zeros, measures, zeros > 0)

    @staticmethod
    def concatenate(batches: Sequence[Batch]) -> Batch:
        columns = ([getattr(batch, each.name) for batch in batches] for each in fields(Batch)[:-1])
        codes, covers, *arrays = columns
        supports, hashes, measures, unsure = map(np.concatenate, arrays)
        ragged = Ragged.concatenate(codes), Ragged.concatenate(covers)
        return Batch(*ragged, supports, hashes, measures, unsure)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def size_in_bytes(self) -> int:
        codes, covers, *arrays = (getattr(self, each.name) for each in fields(Batch)[:-1])
        return sum(each.nbytes for each in (*vars(codes).values(), *vars(covers).values(), *arrays))

    def take(self, rows: Array) -> Batch:
        arrays = (self.supports, self.cover_hashes, self.measures, self.unsure)
        supports, hashes, measures, unsure = (each[rows] for each in arrays)
        codes, covers = self.codes.take(rows), self.covers.take(rows)
        return Batch(codes, covers, supports, hashes, measures, unsure, self.position)

    def in_slices(self, rows: int) -> Iterator[Batch]:
        for first in range(0, len(self), rows):
            yield (
                self
                if len(self) <= rows
                else self.take(np.arange(first, min(first + rows, len(self))))
            )

    def cover_groups(self) -> Array:
        """Where one pattern contains another, they share a group just if they share a cover."""
        order, groups = np.lexsort((self.supports, self.cover_hashes)), np.zeros(len(self), int)
        changes = np.diff(self.supports[order]) | np.diff(self.cover_hashes[order])
        groups[order[1:]] = np.cumsum(changes != 0)
        return groups

    def order_key(self, row: int) -> bytes:
        """Sorts as the codes do."""
        return bytes(self.codes[row].astype(">i8").tobytes())
