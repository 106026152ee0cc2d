"""For blocks without holes: the lines of the relation that such a block can have.

A line is the elements of one column that make a tuple with the same elements of the others.
"""

from cpmine.backends.native.sets.block_data import (
    MEMBER,
    OPEN,
    OUTSIDE,
    BlockData,
    add_to_scope,
    set_scope,
)
from cpmine.backends.native.sets.state import NONE, State, is_inherited, mark_inherited
from cpmine.jit import inlined, subroutine


@inlined
def _cheapest_member(data: BlockData, number: int, rival: int) -> int:
    part = data.parts[number]
    for position in range(part.first, part.first + part.members):
        member = data.scope[position]
        if rival == NONE or data.elements[member].line_cost < data.elements[rival].line_cost:
            rival = member
    return rival


@inlined
def _is_usable(data: BlockData, start: int, number: int) -> bool:
    """Whether the line of a tuple is in the scope, with all of its column's members and enough."""
    arity, is_live, members, size = len(data.parts), True, 0, 0
    for column in range(arity):
        is_live &= data.standings[data.tuples[start + column]] != OUTSIDE
    if not is_live:
        return False
    for place in range(data.tuples[start + arity], data.tuples[start + arity + 1]):
        standing = data.standings[data.lines[place]]
        members, size = members + (standing == MEMBER), size + (standing != OUTSIDE)
    return bool(members == data.parts[number].members and size >= data.parts[number].least)


@inlined
def _cheapest_of_all(data: BlockData) -> int:
    chosen = NONE
    for number in range(len(data.parts)):
        chosen = _cheapest_member(data, number, chosen)
    return chosen


@inlined
def _open(data: BlockData, state: State, element: int, first: int) -> None:
    if data.standings[element] == OUTSIDE and is_inherited(state, element, first):
        add_to_scope(data, element, OPEN)


@subroutine
def set_scope_by_lines(data: BlockData, state: State, first: int, end: int) -> None:
    """In a sparse relation, a member's lines have far fewer elements than there are candidates."""
    set_scope(data, state, first, first)
    arity, chosen = len(data.parts), _cheapest_of_all(data)
    if arity * data.elements[chosen].line_cost >= end - first:
        set_scope(data, state, first, end)
        return
    mark_inherited(state, first, end)
    for start in range(data.tuple_starts[chosen], data.tuple_starts[chosen + 1], arity + 2):
        for column in range(arity):
            _open(data, state, data.tuples[start + column], first)
        for place in range(data.tuples[start + arity], data.tuples[start + arity + 1]):
            _open(data, state, data.lines[place], first)


@subroutine
def gather_by_lines(data: BlockData) -> None:
    arity, count, chosen = len(data.parts), 0, _cheapest_of_all(data)
    own = data.elements[chosen].part
    for start in range(data.tuple_starts[chosen], data.tuple_starts[chosen + 1], arity + 2):
        if _is_usable(data, start, own):
            for place in range(data.tuples[start + arity], data.tuples[start + arity + 1]):
                if data.standings[data.lines[place]] != OUTSIDE:
                    for column in range(arity):
                        data.live_tuples[count + column] = data.tuples[start + column]
                    data.live_tuples[count + own] = data.lines[place]
                    count += arity
    data.facts[0].live_tuples = count


@inlined
def _keep_those_on_line(data: BlockData, first: int, end: int, count: int) -> int:
    """Both the line and the outsiders rise. With no `count` yet, all on the line will do."""
    kept = position = 0
    for place in range(first, end):
        element = data.lines[place]
        while position < count and data.outsiders[position] < element:
            position += 1
        is_listed = count == NONE or (position < count and data.outsiders[position] == element)
        if is_listed and data.standings[element] == OUTSIDE:
            data.outsiders[kept], kept = element, kept + 1
    return kept


@subroutine
def list_common_outsiders(data: BlockData, number: int) -> int:
    """List a column's elements outside the scope that are on every usable line. How many?"""
    arity, part, count = len(data.parts), data.parts[number], NONE
    for position in range(1 if part.members else part.size):
        element = (
            _cheapest_member(data, number, NONE)
            if part.members
            else data.scope[part.first + position]
        )
        for start in range(data.tuple_starts[element], data.tuple_starts[element + 1], arity + 2):
            if _is_usable(data, start, number):
                line = data.tuples[start + arity], data.tuples[start + arity + 1]
                count = _keep_those_on_line(data, line[0], line[1], count)
                if count == 0:
                    return 0
    return max(count, 0)
