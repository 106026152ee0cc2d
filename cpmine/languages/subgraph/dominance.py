"""Which subgraphs contain which, for the steps of `keep` that run after the search."""

from typing import NamedTuple

import numpy as np

from cpmine.jit import Array, int64, kernel
from cpmine.languages.subgraph.kinds import Kinds
from cpmine.languages.subgraph.matching import new_match, next_match, start_match
from cpmine.languages.subgraph.shape import Shape, new_shape, pop_step, push_step
from cpmine.languages.subgraph.steps import unpack
from cpmine.patterns.batch import Batch

# Between calls Python handles Ctrl-C.
_PATTERNS_PER_CALL = 500


class _Rivals(NamedTuple):
    """Patterns by group, and within a group from those that can dominate to those that cannot."""

    order: Array
    groups: Array
    supports: Array
    starts: Array
    steps: Array
    signatures: Array
    """A pattern has every bit that a pattern inside it has."""
    dominated: Array
    compared: Array
    """The patterns of the current group that later ones are compared with, and their count."""
    compared_signatures: Array
    compared_count: Array


def find_dominated(batch: Batch, step: str, kinds: Kinds) -> Array:
    codes, supports, sizes = batch.codes, batch.supports, batch.codes.lengths
    by_larger, by_one = step not in ("generators", "minimal"), step == "locally_maximal"
    groups = batch.cover_groups() if step in ("closed", "generators") else 0 * supports
    count, longest = len(codes), int(sizes.max(initial=0))
    rivals = _Rivals(
        np.lexsort((-sizes if by_larger else sizes, groups)),
        groups,
        supports,
        codes.starts,
        codes.items,
        np.zeros(count, np.int64),
        np.zeros(count, bool),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.zeros(1, np.int64),
    )
    _sign(rivals, np.zeros(len(kinds), np.int64))
    shape, match = new_shape(longest), new_match(longest)
    for first in range(0, count + 1, _PATTERNS_PER_CALL):
        end = min(count, first + _PATTERNS_PER_CALL)
        _compare(rivals, kinds.table, shape, match, first, end, by_larger, by_one)
    return rivals.dominated


@kernel
def _sign(rivals: _Rivals, seen: Array) -> None:
    """Set one bit for the first edge of each type, another for the second, and so on."""
    for pattern in range(len(rivals.signatures)):
        for position in range(rivals.starts[pattern], rivals.starts[pattern + 1]):
            edge_type = unpack(rivals.steps[position])[2] >> 1
            seen[edge_type] += 1
            rivals.signatures[pattern] |= 1 << ((edge_type * 11 + seen[edge_type]) & 63)
        for position in range(rivals.starts[pattern], rivals.starts[pattern + 1]):
            seen[unpack(rivals.steps[position])[2] >> 1] = 0


@kernel
def _compare(
    rivals: _Rivals,
    kinds: Array,
    shape: Shape,
    match: Array,
    first: int,
    end: int,
    by_larger: bool,
    by_one: bool,
) -> None:
    starts, count = rivals.starts, rivals.compared_count
    for position in range(first, end):
        pattern = rivals.order[position]
        if position and rivals.groups[pattern] != rivals.groups[rivals.order[position - 1]]:
            count[0] = 0
        signature = rivals.signatures[pattern] if by_larger else ~rivals.signatures[pattern]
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
            for edge in range(size):
                push_step(shape, kinds, edge, rivals.steps[starts[large] + edge])
            start_match(match, rivals.steps, starts[small], small_size)
            found = next_match(
                match, rivals.steps, starts[small], small_size, shape, int64(0), size + 1
            )
            for edge in range(size - 1, -1, -1):
                pop_step(shape, edge)
            if found:
                rivals.dominated[pattern] = True
                break
        # Containment is transitive, so a dominated pattern adds nothing, unless size matters.
        if by_one or not rivals.dominated[pattern]:
            rivals.compared[count[0]], rivals.compared_signatures[count[0]] = pattern, signature
            count[0] += 1
