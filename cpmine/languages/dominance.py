"""Which patterns contain which, for the steps of `keep` that run after the search."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cpmine.jit import Array, kernel
from cpmine.jit.intrinsics import HASH_FACTOR, ONLY_KERNELS
from cpmine.patterns.batch import Batch

# Between calls Python handles Ctrl-C.
_PATTERNS_PER_CALL = 500


def is_inside(judge: Any, codes: Array, small: int, small_size: int, large: int, size: int) -> bool:
    """A hook: whether the code at `small` is a part of the code at `large`."""
    raise TypeError(ONLY_KERNELS)


class _Rivals(NamedTuple):
    """Patterns by group, and within a group from those that can dominate to those that cannot."""

    order: Array
    groups: Array
    supports: Array
    starts: Array
    codes: Array
    signatures: Array
    dominated: Array
    compared: Array
    """The patterns of the current group that later ones are compared with, and their count."""
    compared_signatures: Array
    compared_count: Array


def signatures_of(starts: Array, entries: Array) -> Array:
    """For each pattern, a word with a bit for each of its entries."""
    bits = np.append(1 << ((entries ^ entries >> 29) * HASH_FACTOR >> 40 & 63), 0)
    return np.bitwise_or.reduceat(bits, starts)[:-1]


class Containment(NamedTuple):
    """How a language tells which of some patterns contain which."""

    judge: Any
    """Implements `is_inside`."""
    signatures: Array
    """Each has every bit of each pattern inside it."""
    support_falls: bool = True
    """Whether no pattern has more support than its parts."""


def find_dominated(
    batch: Batch, step: str, containment: Containment, gives_up: Callable[[], bool] = lambda: False
) -> Array:
    """If it `gives_up`, the patterns that it has not judged count as dominated."""
    by_larger, count = step not in ("generators", "minimal"), len(batch)
    judge, signatures, support_falls = containment
    groups = batch.cover_groups() if step in ("closed", "generators") else 0 * batch.supports
    rivals = _Rivals(
        np.lexsort((-batch.codes.lengths if by_larger else batch.codes.lengths, groups)),
        groups,
        batch.supports * support_falls,
        batch.codes.starts,
        batch.codes.items,
        signatures if by_larger else ~signatures,
        np.zeros(count, bool),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.zeros(1, np.int64),
    )
    for first in range(0, count + 1, _PATTERNS_PER_CALL):
        if first and gives_up():
            rivals.dominated[rivals.order[first:]] = True
            break
        end = min(count, first + _PATTERNS_PER_CALL)
        _compare(judge, rivals, first, end, by_larger, step == "locally_maximal")
    return rivals.dominated


@kernel
def _compare(
    judge: Any, rivals: _Rivals, first: int, end: int, by_larger: bool, by_one: bool
) -> None:
    starts, count = rivals.starts, rivals.compared_count
    for position in range(first, end):
        pattern = rivals.order[position]
        if position and rivals.groups[pattern] != rivals.groups[rivals.order[position - 1]]:
            count[0] = 0
        signature = rivals.signatures[pattern]
        for entry in range(count[0] - 1, -1, -1):
            if signature & ~rivals.compared_signatures[entry]:
                continue
            other = rivals.compared[entry]
            small, large = (pattern, other) if by_larger else (other, pattern)
            small_size, size = starts[small + 1] - starts[small], starts[large + 1] - starts[large]
            if by_one and size > small_size + 1:
                break
            if size == small_size or rivals.supports[large] > rivals.supports[small]:
                continue
            if is_inside(judge, rivals.codes, starts[small], small_size, starts[large], size):
                rivals.dominated[pattern] = True
                break
        # Containment is transitive, so a dominated pattern adds nothing, unless size matters.
        if by_one or not rivals.dominated[pattern]:
            rivals.compared[count[0]], rivals.compared_signatures[count[0]] = pattern, signature
            count[0] += 1
