"""A batch as few bytes, for a network or a disk.

It is whole numbers, seven bits to a byte. A code leaves out what it shares with the one before it.
"""

import struct
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cpmine.jit import Array, inlined, int64, kernel
from cpmine.patterns.batch import MEASURE, Batch
from cpmine.patterns.ragged import Ragged

# The patterns, measures, entries of all codes, entries of all covers, and entries of the position.
_HEADER = struct.Struct("<5q")
_MOST_BYTES_OF_A_NUMBER = 10
_FRACTION = 1
"""In place of twice a whole measure, it says that the bits of a value and its error follow."""


class _Columns(NamedTuple):
    code_starts: Array
    codes: Array
    cover_starts: Array
    covers: Array
    supports: Array
    cover_hashes: Array
    measures: Array
    measure_bits: Array
    unsure: Array


def _columns_of(batch: Batch) -> _Columns:
    codes, covers, measures = batch.codes, batch.covers, batch.measures.ravel()
    ragged = codes.starts, codes.items, covers.starts, covers.items
    return _Columns(
        *ragged, batch.supports, batch.cover_hashes, measures, measures.view(np.int64), batch.unsure
    )


def pack(batch: Batch) -> bytes:
    sizes = *batch.measures.shape, len(batch.codes.items), len(batch.covers.items)
    numbers = sizes[0] * (5 + 3 * sizes[1]) + sizes[2] + sizes[3]
    written = np.empty(_MOST_BYTES_OF_A_NUMBER * numbers, np.uint8)
    length, position = _pack(_columns_of(batch), sizes[1], written), np.array(batch.position, "<i8")
    return b"".join((_HEADER.pack(*sizes, len(position)), position.data, written[:length].data))


def unpack(packed: bytes) -> Batch:
    rows, width, codes, covers, depth = _HEADER.unpack_from(packed)
    position = np.frombuffer(packed, "<i8", depth, _HEADER.size)
    batch = Batch(
        Ragged(np.zeros(rows + 1, np.int64), np.empty(codes, np.int64)),
        Ragged(np.zeros(rows + 1, np.int64), np.empty(covers, np.int32)),
        np.empty(rows, np.int64),
        np.empty(rows, np.int64),
        np.empty((rows, width), MEASURE),
        np.empty(rows, bool),
    )
    written = np.frombuffer(packed, np.uint8, offset=_HEADER.size + position.nbytes)
    _unpack(written, width, _columns_of(batch))
    return replace(batch, position=tuple(position.tolist()))


@inlined
def _put(written: Array, end: int, number: int) -> int:
    while number & ~127:
        written[end], number, end = number & 127 | 128, number >> 7 & (1 << 57) - 1, end + 1
    written[end] = number
    return end + 1


@inlined
def _get(written: Array, at: int) -> tuple[int, int]:
    number = shift = 0
    while written[at] & 128:
        number, shift, at = number | int64(written[at] & 127) << shift, shift + 7, at + 1
    return number | int64(written[at]) << shift, at + 1


@kernel
def _pack(batch: _Columns, width: int, written: Array) -> int:
    starts, codes, end = batch.code_starts, batch.codes, 0
    for row in range(len(batch.supports)):
        before, start, shared = starts[max(row - 1, 0)], starts[row], 0
        most = min(start - before, starts[row + 1] - start)
        while shared < most and codes[before + shared] == codes[start + shared]:
            shared += 1
        end = _put(written, _put(written, end, shared), starts[row + 1] - start)
        for entry in range(start + shared, starts[row + 1]):
            end = _put(written, end, codes[entry])
        first, last = batch.cover_starts[row], batch.cover_starts[row + 1]
        end = _put(written, end, 2 * (last - first) + batch.unsure[row])
        for entry in range(first, last):
            end = _put(written, end, int64(batch.covers[entry]))
        end = _put(written, _put(written, end, batch.supports[row]), batch.cover_hashes[row])
        for cell in range(row * width, (row + 1) * width):
            value = batch.measures[cell].value
            if 0 <= value < 2.0**53 and value == int64(value) and not batch.measures[cell].error:
                end = _put(written, end, 2 * int64(value))
            else:
                end = _put(
                    written, _put(written, end, int64(_FRACTION)), batch.measure_bits[2 * cell]
                )
                end = _put(written, end, batch.measure_bits[2 * cell + 1])
    return end


@kernel
def _unpack(written: Array, width: int, batch: _Columns) -> None:
    starts, codes, at = batch.code_starts, batch.codes, 0
    for row in range(len(batch.supports)):
        shared, at = _get(written, at)
        length, at = _get(written, at)
        before, start, starts[row + 1] = starts[max(row - 1, 0)], starts[row], starts[row] + length
        for offset in range(shared):
            codes[start + offset] = codes[before + offset]
        for entry in range(start + shared, start + length):
            codes[entry], at = _get(written, at)
        length, at = _get(written, at)
        batch.cover_starts[row + 1] = batch.cover_starts[row] + (length >> 1)
        batch.unsure[row] = length & 1
        for entry in range(batch.cover_starts[row], batch.cover_starts[row + 1]):
            batch.covers[entry], at = _get(written, at)
        batch.supports[row], at = _get(written, at)
        batch.cover_hashes[row], at = _get(written, at)
        for cell in range(row * width, (row + 1) * width):
            doubled, at = _get(written, at)
            batch.measures[cell].value, batch.measures[cell].error = doubled >> 1, 0.0
            for half in range(2 * (doubled == _FRACTION)):
                batch.measure_bits[2 * cell + half], at = _get(written, at)
