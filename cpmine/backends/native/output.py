"""The buffer in which a search kernel leaves its patterns."""

from typing import NamedTuple

import numpy as np

from cpmine.jit import Array, inlined
from cpmine.jit.intrinsics import copy_items
from cpmine.patterns.batch import MEASURE, Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.program import UNSURE, Program, read_measure


class Output(NamedTuple):
    rows: Array
    """How many are complete."""
    code_starts: Array
    codes: Array
    cover_starts: Array
    covers: Array
    supports: Array
    cover_hashes: Array
    measures: Array
    unsure: Array
    longest_code: int
    largest_cover: int


def new_output(patterns: int, width: int, longest_code: int, largest_cover: int) -> Output:
    return Output(
        np.zeros(1, np.int64),
        np.zeros(patterns + 1, np.int64),
        np.empty(32 * patterns + longest_code, np.int64),
        np.zeros(patterns + 1, np.int64),
        np.empty(64 * patterns + largest_cover, np.int32),
        np.empty(patterns, np.int64),
        np.empty(patterns, np.int64),
        np.empty(patterns * width, MEASURE),
        np.empty(patterns, bool),
        longest_code,
        largest_cover,
    )


def take_batch(output: Output, position: tuple[int, ...], copies: bool) -> Batch:
    """Unless it `copies` them, its arrays last only until the kernel goes on."""
    count, width = int(output.rows[0]), len(output.measures) // len(output.supports)
    output.rows[0] = 0

    def first(array: Array, length: int) -> Array:
        return array[:length].copy() if copies else array[:length]

    return Batch(
        Ragged(
            first(output.code_starts, count + 1), first(output.codes, output.code_starts[count])
        ),
        Ragged(
            first(output.cover_starts, count + 1), first(output.covers, output.cover_starts[count])
        ),
        first(output.supports, count),
        first(output.cover_hashes, count),
        first(output.measures, count * width).reshape(count, width),
        first(output.unsure, count),
        position,
    )


@inlined
def draft_row(output: Output, program: Program, verdict: int) -> None:
    """Note the measures of the pattern that the program was run on, with an empty cover."""
    row, width = output.rows[0], len(program.outputs)
    unsure = verdict == UNSURE
    for column in range(width):
        register = program.registers[program.outputs[column]]
        unsure |= not read_measure(output.measures[row * width + column], register)
    output.unsure[row] = unsure
    output.cover_starts[row + 1] = output.cover_starts[row]


@inlined
def add_to_cover(output: Output, record: int) -> None:
    output.covers[output.cover_starts[output.rows[0] + 1]] = record
    output.cover_starts[output.rows[0] + 1] += 1


@inlined
def commit_row(output: Output, code: Array, size: int, support: int, cover_hash: int) -> None:
    row = output.rows[0]
    copy_items(output.codes, output.code_starts[row], code, 0, size)
    output.code_starts[row + 1] = output.code_starts[row] + size
    output.supports[row], output.cover_hashes[row] = support, cover_hash
    output.rows[0] += 1


@inlined
def is_full(output: Output) -> bool:
    row = output.rows[0]
    return bool(
        row == len(output.supports)
        or output.code_starts[row] + output.longest_code > len(output.codes)
        or output.cover_starts[row] + output.largest_cover > len(output.covers)
    )
