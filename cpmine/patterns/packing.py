"""A batch as few bytes, for a network or a disk."""

import io

import numpy as np

from cpmine.jit import Array
from cpmine.patterns.batch import MEASURE, Batch
from cpmine.patterns.ragged import Ragged


def pack(batch: Batch) -> bytes:
    """NumPy arrays one after another, each in the narrowest type that holds it."""
    stream = io.BytesIO()
    for array in (
        batch.codes.lengths,
        batch.codes.items,
        batch.covers.lengths,
        batch.covers.items,
        batch.supports,
        batch.cover_hashes,
        batch.measures["value"],
        batch.measures["error"],
        batch.unsure,
        np.array(batch.position, np.int64),
    ):
        np.save(stream, _narrowed(array))
    return stream.getvalue()


def unpack(packed: bytes) -> Batch:
    stream = io.BytesIO(packed)

    def read(kind: type = np.int64) -> Array:
        return np.load(stream).astype(kind)

    codes, covers = Ragged.of_lengths(read(), read()), Ragged.of_lengths(read(), read(np.int32))
    supports, hashes, values = read(), read(), read(float)
    measures = np.empty(values.shape, MEASURE)
    measures["value"], measures["error"] = values, read(float)
    return Batch(codes, covers, supports, hashes, measures, read(bool), tuple(read().tolist()))


def _narrowed(array: Array) -> Array:
    low, high = array.min(initial=0), array.max(initial=0)
    if not 0 <= low <= high < 2**32:
        return array
    narrow = array.astype(np.min_scalar_type(int(high)))
    return narrow if array.dtype.kind != "f" or np.array_equal(narrow, array) else array
