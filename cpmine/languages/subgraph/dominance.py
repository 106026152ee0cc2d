"""Containment among subgraphs."""

from typing import NamedTuple

import numpy as np

from cpmine.jit import Array, implements, int64, kernel
from cpmine.languages import dominance
from cpmine.languages.subgraph.kinds import Kinds
from cpmine.languages.subgraph.matching import new_match, next_match, start_match
from cpmine.languages.subgraph.shape import Shape, new_shape, pop_step, push_step
from cpmine.languages.subgraph.steps import unpack
from cpmine.patterns.ragged import Ragged


class _Judge(NamedTuple):
    kinds: Array
    shape: Shape
    match: Array


def containment_of(codes: Ragged, kinds: Kinds) -> dominance.Containment:
    longest, signatures = int(codes.lengths.max(initial=0)), np.zeros(len(codes), np.int64)
    _sign(codes.starts, codes.items, np.zeros(len(kinds), np.int64), signatures)
    judge = _Judge(kinds.table, new_shape(longest), new_match(longest))
    return dominance.Containment(judge, signatures)


@kernel
def _sign(starts: Array, steps: Array, seen: Array, signatures: Array) -> None:
    """Set one bit for the first edge of each type, another for the second, and so on."""
    for pattern in range(len(signatures)):
        for position in range(starts[pattern], starts[pattern + 1]):
            edge_type = unpack(steps[position])[2] >> 1
            seen[edge_type] += 1
            signatures[pattern] |= 1 << ((edge_type * 11 + seen[edge_type]) & 63)
        for position in range(starts[pattern], starts[pattern + 1]):
            seen[unpack(steps[position])[2] >> 1] = 0


@implements(dominance.is_inside, _Judge)
def _embeds(
    judge: _Judge, codes: Array, small: int, small_size: int, large: int, size: int
) -> bool:
    for edge in range(size):
        push_step(judge.shape, judge.kinds, edge, codes[large + edge])
    start_match(judge.match, codes, small, small_size)
    found = next_match(judge.match, codes, small, small_size, judge.shape, int64(0), size + 1)
    for edge in range(size - 1, -1, -1):
        pop_step(judge.shape, edge)
    return found
