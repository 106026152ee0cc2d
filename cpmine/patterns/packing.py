"""A batch as few bytes, for a network or a disk."""

import numpy as np

from cpmine.jit import Array, kernel
from cpmine.patterns.batch import MEASURE, Batch
from cpmine.patterns.ragged import Ragged

_TYPES = [np.dtype(name) for name in ("u1", "<u2", "<u4", "<i8", "<f8")]
_ARRAYS = 11
# For each array, its place in _TYPES and its length. One that is all zeros has no type.
_HEADER, _ZEROS = np.dtype(("<i8", (_ARRAYS, 2))), -1


def pack(batch: Batch) -> bytes:
    """A code leaves out what it shares with the one before it, and each array has a narrow type."""
    codes = batch.codes
    shared, rests = np.empty(len(codes), np.int64), np.empty(len(codes.items), np.int64)
    rests = rests[: _drop_shared(codes.starts, codes.items, shared, rests)]
    measures = batch.measures.ravel()
    arrays = (
        *(codes.lengths, shared, rests, batch.covers.lengths, batch.covers.items),
        *(batch.supports, batch.cover_hashes, measures["value"], measures["error"], batch.unsure),
        np.array(batch.position, np.int64),
    )
    narrow = list(map(_narrowed, arrays))
    header = [
        (_ZEROS if n is None else _TYPES.index(n.dtype), len(a))
        for n, a in zip(narrow, arrays, strict=True)
    ]
    return b"".join(
        [np.array(header, "<i8").tobytes(), *(n.tobytes() for n in narrow if n is not None)]
    )


def unpack(packed: bytes) -> Batch:
    arrays, offset = list[Array](), _HEADER.itemsize
    for kind, length in np.frombuffer(packed, _HEADER, 1)[0].tolist():
        if kind == _ZEROS:
            arrays.append(np.zeros(length, np.uint8))
        else:
            arrays.append(np.frombuffer(packed, _TYPES[kind], length, offset))
            offset += arrays[-1].nbytes
    *wholes, values, errors, unsure, position = arrays
    lengths, shared, rests, cover_lengths, covers, supports, hashes = (
        each.astype(np.int64) for each in wholes
    )
    codes = Ragged.of_lengths(lengths, np.empty(lengths.sum(), np.int64))
    _restore_shared(codes.starts, shared, rests, codes.items)
    measures = np.empty(len(values), MEASURE)
    measures["value"], measures["error"] = values, errors
    return Batch(
        codes,
        Ragged.of_lengths(cover_lengths, covers.astype(np.int32)),
        supports,
        hashes,
        measures.reshape(len(codes), len(values) // max(1, len(codes))),
        unsure > 0,
        tuple(position.tolist()),
    )


def _narrowed(array: Array) -> Array | None:
    if not array.any():
        return None
    widest = _TYPES[-1] if array.dtype.kind == "f" else _TYPES[-2]
    if not 0 <= array.min() <= (high := array.max()) < 2**32:
        return array.astype(widest, copy=False)
    narrow = array.astype(np.min_scalar_type(int(high)).newbyteorder("<"))
    return (
        narrow if array.dtype.kind != "f" or np.array_equal(narrow, array) else array.astype(widest)
    )


@kernel
def _drop_shared(starts: Array, items: Array, shared: Array, rests: Array) -> int:
    count = 0
    for row in range(len(shared)):
        before, start, same = starts[max(row - 1, 0)], starts[row], 0
        most = min(start - before, starts[row + 1] - start)
        while same < most and items[before + same] == items[start + same]:
            same += 1
        shared[row] = same
        for position in range(start + same, starts[row + 1]):
            rests[count] = items[position]
            count += 1
    return count


@kernel
def _restore_shared(starts: Array, shared: Array, rests: Array, items: Array) -> None:
    count = 0
    for row in range(len(shared)):
        start = starts[row]
        for offset in range(shared[row]):
            items[start + offset] = items[starts[row - 1] + offset]
        for position in range(start + shared[row], starts[row + 1]):
            items[position] = rests[count]
            count += 1
