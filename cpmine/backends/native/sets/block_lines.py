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
from cpmine.jit import boolean, inlined, int64, subroutine

# How many tuples can be passed over in the time of one binary search.
_TUPLES_PER_SEARCH = 32


@inlined
def _leading_column(data: BlockData, element: int) -> int:
    """The one by which its tuples rise."""
    return min(int(data.elements[element].part == 0), len(data.parts) - 1)


@inlined
def _searches(data: BlockData, element: int) -> int:
    """How many binary searches find an element's tuples in the scope, or 0 if a scan is faster."""
    size = data.parts[_leading_column(data, element)].size
    count = (data.tuple_starts[element + 1] - data.tuple_starts[element]) // (len(data.parts) + 2)
    return int(size if size * _TUPLES_PER_SEARCH < count else 0)


@inlined
def _run_of_tuples(data: BlockData, element: int, searches: int, number: int) -> tuple[int, int]:
    """All of an element's tuples, or those that it has with one element of the leading column."""
    first, end = data.tuple_starts[element], data.tuple_starts[element + 1]
    if not searches:
        return first, end
    column, stride = _leading_column(data, element), len(data.parts) + 2
    wanted, count = data.scope[data.parts[column].first + number], (end - first) // stride
    while count:
        half = count >> 1
        is_before = data.tuples[first + half * stride + column] < wanted
        first += (count - half) * stride * is_before
        count = half
    beyond = first
    while beyond < end and data.tuples[beyond + column] == wanted:
        beyond += stride
    return first, beyond


@inlined
def _cost(data: BlockData, element: int, in_scope: bool) -> float:
    """Of walking its lines: all of them, or those in the scope."""
    leading = data.parts[_leading_column(data, element)]
    searches = _searches(data, element) * in_scope
    share = searches / (leading.end - leading.first) if searches else 1.0
    return float(data.elements[element].line_cost * share)


@inlined
def _cheapest_member(data: BlockData, number: int, rival: int, in_scope: bool) -> int:
    part = data.parts[number]
    for position in range(part.first, part.first + part.members):
        member = data.scope[position]
        if rival == NONE or _cost(data, member, in_scope) < _cost(data, rival, in_scope):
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
def _cheapest_of_all(data: BlockData, in_scope: bool) -> int:
    chosen = NONE
    for number in range(len(data.parts)):
        chosen = _cheapest_member(data, number, chosen, in_scope)
    return chosen


@inlined
def _open(data: BlockData, state: State, element: int, first: int) -> None:
    if data.standings[element] == OUTSIDE and is_inherited(state, element, first):
        add_to_scope(data, element, OPEN)


@subroutine
def set_scope_by_lines(data: BlockData, state: State, first: int, end: int) -> None:
    """In a sparse relation, a member's lines have far fewer elements than there are candidates."""
    set_scope(data, state, first, first)
    arity, chosen = len(data.parts), _cheapest_of_all(data, boolean(False))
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
    arity, count, chosen = len(data.parts), 0, _cheapest_of_all(data, boolean(True))
    own, searches = data.elements[chosen].part, _searches(data, chosen)
    for run in range(max(searches, 1)):
        first, end = _run_of_tuples(data, chosen, searches, run)
        for start in range(first, end, arity + 2):
            if not _is_usable(data, start, own):
                continue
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
            _cheapest_member(data, number, int64(NONE), boolean(True))
            if part.members
            else data.scope[part.first + position]
        )
        searches = _searches(data, element)
        for run in range(max(searches, 1)):
            first, end = _run_of_tuples(data, element, searches, run)
            for start in range(first, end, arity + 2):
                if _is_usable(data, start, number):
                    line = data.tuples[start + arity], data.tuples[start + arity + 1]
                    count = _keep_those_on_line(data, line[0], line[1], count)
                    if count == 0:
                        return 0
    return max(count, 0)
