"""A random walk over the graphs that have the same degrees, by swapping the ends of two edges."""

from typing import NamedTuple

import numpy as np

from cpmine.jit import Array, inlined, int64, kernel
from cpmine.jit.intrinsics import HASH_FACTOR

_SWAPS_PER_EDGE = 5
_SWAPS_PER_CALL = 1 << 20
_NONE = -1


class Edges(NamedTuple):
    tails: Array
    heads: Array
    groups: Array
    """An edge swaps within its group, unless that is negative."""
    can_turn: Array
    """Whether it may swap either end."""
    is_directed: bool


class _Chains(NamedTuple):
    """A hash table of the edges by their ends."""

    first: Array
    following: Array
    is_directed: bool


def swapped(edges: Edges, generator: np.random.Generator) -> Edges:
    """A swap that would repeat an edge is a step in place, which keeps the walk reversible."""
    order = np.argsort(edges.groups, kind="stable")
    groups, count = edges.groups[order], len(order)
    tails, heads = (end[order].astype(np.int64) for end in edges[:2])
    firsts, ends = (np.searchsorted(groups, groups, side) for side in ("left", "right"))
    sizes, turns = (ends - firsts) * (groups >= 0), edges.can_turn[order]
    turned = turns & (generator.random(count) < 0.5)
    tails, heads = np.where(turned, heads, tails), np.where(turned, tails, heads)
    for done in range(0, _SWAPS_PER_EDGE * count, _SWAPS_PER_CALL):
        chains = _Chains(
            np.full(4 << count.bit_length(), _NONE, np.int32),
            np.empty(count, np.int32),
            edges.is_directed,
        )
        draws = generator.integers(
            1 << 62, size=min(_SWAPS_PER_EDGE * count - done, _SWAPS_PER_CALL)
        )
        _swap(chains, tails, heads, firsts, sizes, turns, draws)
    back = np.argsort(order)
    return edges._replace(tails=tails[back], heads=heads[back])


@inlined
def _key(chains: _Chains, tail: int, head: int) -> int:
    return tail << 32 | head if chains.is_directed or tail < head else head << 32 | tail


@inlined
def _slot(chains: _Chains, key: int) -> int:
    return int(((key ^ key >> 29) * HASH_FACTOR >> 32) & (len(chains.first) - 1))


@inlined
def _link(chains: _Chains, edge: int, key: int) -> None:
    slot = _slot(chains, key)
    chains.following[edge], chains.first[slot] = chains.first[slot], edge


@inlined
def _unlink(chains: _Chains, edge: int, key: int) -> None:
    slot = _slot(chains, key)
    before = int64(chains.first[slot])
    if before == edge:
        chains.first[slot] = chains.following[edge]
        return
    while chains.following[before] != edge:
        before = int64(chains.following[before])
    chains.following[before] = chains.following[edge]


@inlined
def _is_taken(chains: _Chains, tails: Array, heads: Array, tail: int, head: int) -> bool:
    key = _key(chains, tail, head)
    edge = int64(chains.first[_slot(chains, key)])
    while edge != _NONE and _key(chains, tails[edge], heads[edge]) != key:
        edge = int64(chains.following[edge])
    return bool(edge != _NONE or tail == head)


@kernel
def _swap(
    chains: _Chains,
    tails: Array,
    heads: Array,
    firsts: Array,
    sizes: Array,
    can_turn: Array,
    draws: Array,
) -> None:
    for edge in range(len(tails)):
        _link(chains, edge, _key(chains, tails[edge], heads[edge]))
    for position in range(len(draws)):
        draw = draws[position]
        one = (draw >> 31) * len(tails) >> 31
        other = firsts[one] + ((draw >> 1 & (1 << 30) - 1) * sizes[one] >> 30)
        if sizes[one] == 0 or one == other:
            continue
        # Swapping a tail is to turn the edge, swap its head, and turn it back.
        near, far = (heads, tails) if can_turn[other] and draw & 1 else (tails, heads)
        if _is_taken(chains, tails, heads, tails[one], far[other]) or _is_taken(
            chains, tails, heads, near[other], heads[one]
        ):
            continue
        for edge in (one, other):
            _unlink(chains, edge, _key(chains, tails[edge], heads[edge]))
        heads[one], far[other] = far[other], heads[one]
        for edge in (one, other):
            _link(chains, edge, _key(chains, tails[edge], heads[edge]))
