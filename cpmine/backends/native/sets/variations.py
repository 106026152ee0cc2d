"""Ranked attributes as the data of the search over sets."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.sets import state as hooks
from cpmine.backends.native.sets.state import NONE, OUT, Fitting, State, has_room
from cpmine.backends.native.sorting import sort_by_key
from cpmine.jit import Array, Record, implements, inlined, int64, record, subroutine
from cpmine.languages.covariation import pairs
from cpmine.languages.covariation.pairs import BLOCK, Orders, Rows
from cpmine.languages.covariation.space import CovariationSpace
from cpmine.planning.intervals import assign
from cpmine.planning.plan import Plan
from cpmine.planning.program import Program

_COVER = 1
# The support with one more variation, or with NONE the supporting edges.
_PRIMITIVE = record(register="i8", variation="i8")


class VariationData(NamedTuple):
    orders: Orders
    rows: Rows
    fewest_below: Array
    ends: Array
    primitives: Array
    mirrors: bool


def fit(plan: Plan, space: CovariationSpace, elements: Array) -> Fitting:
    return Fitting(partial(_for_one_thread, plan, space), space.orders.supports[: len(elements)])


def _for_one_thread(plan: Plan, space: CovariationSpace) -> VariationData:
    primitives = [
        (register, NONE if each.argument is None else each.argument)
        for register, each in plan.primitives.items()
        if each.info.function is None
    ]
    return VariationData(
        space.orders,
        pairs.new_rows(space.orders),
        np.empty(space.orders.length, np.int32),
        space.ends,
        np.array(primitives, _PRIMITIVE),
        space.mirrors,
    )


@inlined
def _drop_hopeless(data: VariationData, state: State, first: int, end: int, floor: int) -> None:
    """No more are below a vertex on all variations than on any one."""
    orders, fewest = data.orders, data.fewest_below
    for position in range(state.control[0].size):
        own = state.members[position] * orders.length
        for place in range(own, own + orders.length):
            vertex = orders.vertices[place]
            fewest[vertex] = min(fewest[vertex] if position else orders.length, orders.below[place])
    for slot in range(first, end):
        own, most = state.candidates[slot].element * orders.length, 0
        for place in range(own, own + orders.length):
            most += min(fewest[orders.vertices[place]], orders.below[place])
        state.candidates[slot].support = NONE if most < floor else 0


@subroutine
def _count(
    data: VariationData, state: State, level: Record, first: int, end: int, floor: int
) -> int:
    """Settle the level's support, keep the candidates that reach the floor, and give their end."""
    orders, size, candidates, so_far = data.orders, state.control[0].size, state.candidates, 0
    if size == 0:
        level.support = orders.length * (orders.length - 1)
        for slot in range(first, end):
            candidates[slot].support = orders.supports[candidates[slot].element]
    elif first < end or level.support == NONE:
        _drop_hopeless(data, state, first, end, floor)
        is_known, alive = level.support != NONE, 1
        for start in range(0, orders.length, BLOCK):
            if state.control[0].status != RUNNING or (is_known and not alive):
                break
            so_far, alive = (
                so_far + pairs.fill_block(orders, data.rows, state.members, size, start),
                0,
            )
            for slot in range(first, end):
                candidate = candidates[slot]
                if candidate.support != NONE:
                    candidate.support += pairs.count_in_block(
                        orders, data.rows, state.members[0], start, int64(candidate.element)
                    )
                    if is_known and candidate.support + level.support - so_far < floor:
                        candidate.support = NONE
                    alive += candidate.support != NONE
        level.support = level.support if is_known else so_far
    kept = first
    for slot in range(first, end):
        candidates[kept] = candidates[slot]
        kept += candidates[kept].support >= max(floor, 0)
    return kept


@inlined
def _offer(state: State, end: int, element: int) -> int:
    """List a variation at `end`, unless the pattern has its attribute."""
    state.candidates[end].element, state.candidates[end].cover_length = element, NONE
    is_new = state.elements[element].side == OUT and state.elements[element ^ 1].side == OUT
    return int(end + (is_new and state.elements[element].allowed_sides != 0))


@implements(hooks.joined, VariationData)
def _joined(data: VariationData, element: int, change: int) -> None:
    """Nothing is kept from one pattern to the next."""


@implements(hooks.narrow, VariationData)
def _narrow(
    data: VariationData, state: State, program: Program, level: Record, first: int, end: int
) -> bool:
    # Of two mirror images, the search visits the one whose first member rises.
    if state.control[0].size == 1 and state.members[0] & 1 and not data.mirrors:
        return False
    listed = level.first_candidate
    if not has_room(state, listed + end - first):
        return False
    for slot in range(first, end):
        listed = _offer(state, listed, int64(state.candidates[slot].element))
    listed = _count(data, state, level, level.first_candidate, listed, state.control[0].floor)
    for slot in range(level.first_candidate, listed):
        candidate = state.candidates[slot]
        order = state.elements[candidate.element].order
        candidate.key = order + (not state.rules[0].fixed_order) * (candidate.support << 16)
    sort_by_key(state.candidates, level.first_candidate, listed)
    level.end_child = level.end_candidate = listed
    return True


@implements(hooks.list_extensions, VariationData)
def _list_extensions(
    data: VariationData, state: State, level: Record, floor: int, one_will_do: bool
) -> int:
    end = level.end_candidate
    for element in range(len(state.elements) if has_room(state, end + len(state.elements)) else 0):
        end = _offer(state, end, element)
    return _count(data, state, level, level.end_candidate, end, floor)


@implements(hooks.survey, VariationData)
def _survey(data: VariationData, state: State, program: Program) -> None:
    """Whatever is open, a support may fall to the floor."""


@implements(hooks.gauge, VariationData)
def _gauge(
    data: VariationData, state: State, program: Program, level: Record, wanted: int, growing: bool
) -> None:
    # The last slot is in no list: `has_room` keeps it free.
    spare = len(state.candidates) - 1
    if program.wanted[_COVER] & wanted:
        _count(data, state, level, spare, spare, int64(0))
        least = min(max(state.control[0].floor, 0), level.support) if growing else level.support
        assign(program.registers[_COVER], float(least), float(level.support), 1.0, False)
    for number in range(len(data.primitives)):
        primitive = data.primitives[number]
        if program.wanted[primitive.register] & wanted:
            if primitive.variation == NONE:
                value = pairs.count_edges(
                    data.orders, data.ends, state.members, state.control[0].size
                )
            elif (
                primitive.variation < len(state.elements)
                and state.elements[primitive.variation].side != OUT
            ):
                _count(data, state, level, spare, spare, int64(0))
                value = level.support
            else:
                state.candidates[spare].element = primitive.variation
                _count(data, state, level, spare, spare + 1, int64(0))
                value = state.candidates[spare].support
            least = 0 if growing else value
            assign(program.registers[primitive.register], float(least), float(value), 1.0, False)


@implements(hooks.describe, VariationData)
def _describe(data: VariationData, state: State, level: Record, output: Any) -> int:
    _count(data, state, level, int64(0), int64(0), int64(0))
    return 0
