"""One long sequence as the data of the search over sets.

Each window of a larger set is at least as long as the members' window at that position. So an open
item has a gain, its new positions, and a least cost, the members' windows there. For any total
gain, the items that cost least for their gain bound the windows, and the rarest bound the size.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cpmine.backends.native.sets import state as hooks
from cpmine.backends.native.sets.state import (
    NONE,
    OUT,
    Fitting,
    State,
    inherit_candidates,
    list_all_others,
)
from cpmine.backends.native.sorting import sort_by_key
from cpmine.jit import Array, Record, boolean, implements, inlined, int64, record, subroutine
from cpmine.languages.episode import EPISODE, windows
from cpmine.languages.episode.space import EpisodeSpace
from cpmine.languages.episode.windows import Events, Windows, find_windows, measure_windows
from cpmine.planning.compiler import registers_by_name
from cpmine.planning.intervals import INFINITY, round_outward
from cpmine.planning.plan import Plan
from cpmine.planning.program import Program

_COVERAGE, _COHESION, _INTEREST = map(
    list(EPISODE.primitives).index, ("coverage", "cohesion", "interest")
)
_OFFER = record(key="f8", gain="f8", cost="f8")
# Covers the rounding in sums of costs.
_SLACK = 1 + 1e-6


class EpisodeData(NamedTuple):
    events: Events
    scratch: Windows
    registers: Array
    """Of the language's primitives, or NONE."""
    widest_step: int
    sharers: Array
    """By position, the open items that it has; NONE if it has a member."""
    by_price: Array
    by_gain: Array
    best_gain: Array
    """The highest support of an open item."""


def fit(plan: Plan, space: EpisodeSpace, elements: Array) -> Fitting:
    """Rare items first make windows long soon. Under a cap, rare items last make coverage low."""
    supports = np.diff(space.events.item_starts)
    return Fitting(
        partial(_for_one_thread, plan, space), -supports if plan.limits.capped else supports
    )


def _for_one_thread(plan: Plan, space: EpisodeSpace) -> EpisodeData:
    events, registers = space.events, registers_by_name(plan.primitives)
    return EpisodeData(
        events,
        windows.new_windows(events),
        np.array([registers.get(name, NONE) for name in EPISODE.primitives]),
        space.widest_step,
        np.empty(events.length, np.int32),
        np.empty(len(events.item_starts), _OFFER),
        np.empty(len(events.item_starts), _OFFER),
        np.zeros(1, np.int64),
    )


@implements(hooks.joined, EpisodeData)
def _joined(data: EpisodeData, element: int, change: int) -> None:
    """Windows are found when they are needed."""


@implements(hooks.narrow, EpisodeData)
def _narrow(
    data: EpisodeData, state: State, program: Program, level: Record, first: int, end: int
) -> bool:
    level.support = 0
    return inherit_candidates(state, level, first, end)


@implements(hooks.list_extensions, EpisodeData)
def _list_extensions(
    data: EpisodeData, state: State, level: Record, floor: int, one_will_do: bool
) -> int:
    return list_all_others(state, level.end_candidate, int64(0), len(state.elements))


@inlined
def _support(data: EpisodeData, item: int) -> int:
    return int(data.events.item_starts[item + 1] - data.events.item_starts[item])


@implements(hooks.survey, EpisodeData)
def _survey(data: EpisodeData, state: State, program: Program) -> None:
    data.best_gain[0] = 0
    for slot in range(state.control[0].first_open, state.control[0].end_open):
        data.best_gain[0] = max(data.best_gain[0], _support(data, state.candidates[slot].element))


@inlined
def _list_offers(data: EpisodeData, state: State, reached: int) -> tuple[int, int]:
    """Those of the open items, in both orders. Return how many, and the positions that they add."""
    events, control, sharers, count, added = data.events, state.control[0], data.sharers, 0, 0
    for position in range(events.length):
        sharers[position] = 0
    for number in range(reached):
        sharers[data.scratch.positions[number]] = NONE
    for entry in range(len(events.items)):
        item, position = state.elements[events.items[entry]], events.positions[entry]
        if item.stamp == control.stamp and sharers[position] != NONE:
            added += sharers[position] == 0
            sharers[position] += 1
    for slot in range(control.first_open, control.end_open):
        element, offer = state.candidates[slot].element, data.by_price[count]
        if state.elements[element].side == OUT:
            offer.gain = offer.cost = 0.0
            for number in range(events.item_starts[element], events.item_starts[element + 1]):
                position = events.positions[events.entries_by_item[number]]
                if sharers[position] != NONE:
                    offer.gain += 1
                    offer.cost += data.scratch.lengths[position] / sharers[position]
            offer.key, data.by_gain[count].key = offer.cost / max(offer.gain, 1.0), offer.gain
            count += 1
    sort_by_key(data.by_price, int64(0), count)
    sort_by_key(data.by_gain, int64(0), count)
    return count, added


@subroutine
def _bound_range(
    data: EpisodeData, state: State, reached: int, found: int, room: int
) -> tuple[float, float, float]:
    """The most positions, cohesion, and positions times cohesion, with `room` more items."""
    measure_windows(data.scratch, found, data.events.length, boolean(True))
    (count, added), size, cost = _list_offers(data, state, reached), state.control[0].size, 0.0
    for number in range(reached):
        cost += data.scratch.lengths[data.scratch.positions[number]]
    budget, room = 0.0, min(room, count)
    for number in range(count - room, count):
        budget += data.by_gain[number].key
    positions, spent, taken = float(reached), 0.0, 0
    cohesion = size * positions / cost
    product = cohesion * positions
    # Between two totals of gain, both ratios are highest at an end.
    for number in range(count):
        offer, before, cost_before = data.by_price[number], positions, cost
        gain = min(offer.gain, reached + budget - positions)
        positions, cost = positions + gain, cost + gain * offer.key
        while taken < room and spent + data.by_gain[taken].key <= positions - reached:
            spent, taken = spent + data.by_gain[taken].key, taken + 1
        cohesion = max(cohesion, (size + taken) * max(positions / cost, before / cost_before))
        product = max(product, (size + taken) * max(positions**2 / cost, before**2 / cost_before))
    return reached + min(budget, float(added)), cohesion * _SLACK, product * _SLACK


@inlined
def _set(
    data: EpisodeData, program: Program, which: int, low: float, high: float, under: float
) -> None:
    if data.registers[which] != NONE:
        round_outward(program.registers[data.registers[which]], low, high, under, False)


@implements(hooks.gauge, EpisodeData)
def _gauge(
    data: EpisodeData, state: State, program: Program, level: Record, wanted: int, growing: bool
) -> None:
    size, length, is_wanted = state.control[0].size, float(data.events.length), False
    for which in range(len(data.registers)):
        is_wanted |= (
            data.registers[which] != NONE and program.wanted[data.registers[which]] & wanted != 0
        )
    if not is_wanted:
        return
    room, reached, found = int64(program.registers[0].high) - size, 0, 0
    if not state.control[0].is_hurried:
        reached, found = find_windows(data.events, data.scratch, state.members, size)
    if not growing:
        total = float(max(measure_windows(data.scratch, found, reached, boolean(False)), 1))
        cohesion, interest = (
            size * reached / total,
            float(size * reached) * reached / (length * total),
        )
        _set(data, program, _COVERAGE, reached / length, reached / length, length)
        _set(data, program, _COHESION, cohesion, cohesion, total)
        _set(data, program, _INTEREST, interest, interest, length * total)
        return
    # A window has room for only so many items at each position.
    positions, cohesion, product = (
        float(room * data.best_gain[0]),
        float(data.widest_step),
        INFINITY,
    )
    for member in range(size):
        positions += _support(data, state.members[member])
    if found:
        positions, highest, product = _bound_range(data, state, reached, found, room)
        cohesion = min(cohesion, highest)
    coverage = min(positions, length) / length
    _set(data, program, _COVERAGE, reached / length, coverage, length)
    _set(data, program, _COHESION, 0.0, cohesion, INFINITY)
    _set(
        data, program, _INTEREST, 0.0, min(product / length, coverage * cohesion * _SLACK), INFINITY
    )


@implements(hooks.describe, EpisodeData)
def _describe(data: EpisodeData, state: State, level: Record, output: Any) -> int:
    return 0
