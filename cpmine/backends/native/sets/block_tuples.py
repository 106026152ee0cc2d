"""The tuples of a scope, and the holes among them."""

from cpmine.backends.native.sets.block_data import (
    DROPPED,
    HOPELESS,
    MEMBER,
    NO_CONFLICT,
    OPEN,
    OUTSIDE,
    BlockData,
    volume,
)
from cpmine.backends.native.sets.state import NONE
from cpmine.jit import inlined, int64, subroutine


@inlined
def _cheapest_part(data: BlockData, standing: int, other_than: int) -> int:
    """The column through which the fewest tuples lead to those of the scope."""
    cheapest, fewest = NONE, 1 << 62
    for number in range(len(data.parts)):
        part, count = data.parts[number], 0
        for position in range(part.members if standing == MEMBER else part.size):
            element = data.scope[part.first + position]
            count += data.tuple_starts[element + 1] - data.tuple_starts[element]
        if count < fewest and number != other_than:
            cheapest, fewest = number, count
    return cheapest


@subroutine
def gather_tuples(data: BlockData) -> None:
    arity, count = len(data.parts), 0
    part = data.parts[_cheapest_part(data, int64(OPEN), int64(NONE))]
    for position in range(part.first, part.first + part.size):
        element = data.scope[position]
        for start in range(data.tuple_starts[element], data.tuple_starts[element + 1], arity):
            is_live = True
            for column in range(arity):
                data.live_tuples[count + column] = data.tuples[start + column]
                is_live &= data.standings[data.tuples[start + column]] != OUTSIDE
            count += arity * is_live
    data.facts[0].live_tuples = count


@inlined
def _count_live_tuples(data: BlockData) -> int:
    """Forget those that left the scope, and count the others. Return how many the members have."""
    arity, live, kept, complete = len(data.parts), data.live_tuples, 0, 0
    for number in range(arity):
        part = data.parts[number]
        for position in range(part.first, part.first + part.size):
            element = data.elements[data.scope[position]]
            element.tuples = element.hits = 0
    for start in range(0, data.facts[0].live_tuples, arity):
        lowest, opened, last_open = MEMBER, 0, 0
        for column in range(arity):
            live[kept + column] = live[start + column]
            standing = data.standings[live[start + column]]
            lowest, opened = min(lowest, standing), opened + (standing == OPEN)
            last_open = live[start + column] if standing == OPEN else last_open
        if lowest != OUTSIDE:
            for column in range(arity):
                data.elements[live[kept + column]].tuples += 1
            data.elements[last_open].hits += opened == 1
            kept, complete = kept + arity, complete + (opened == 0)
    data.facts[0].live_tuples = kept
    return complete


@subroutine
def examine_holes(data: BlockData) -> int:
    """Put outside what no block with the members has, or else name the element most at odds."""
    if _count_live_tuples(data) < volume(data, int64(NONE), int64(MEMBER)):
        return HOPELESS
    smallest, outcome, most_holes = 1.0, NO_CONFLICT, 0.0
    for number in range(len(data.parts)):
        smallest *= max(data.parts[number].least, data.parts[number].members)
    for number in range(len(data.parts)):
        part = data.parts[number]
        needed = smallest / max(part.least, part.members) - 0.5
        with_members, whole = volume(data, number, int64(MEMBER)), volume(data, number, int64(OPEN))
        for position in range(part.size):
            row = data.scope[part.first + position]
            element = data.elements[row]
            if position < part.members:
                if element.tuples < needed:
                    return HOPELESS
            elif element.tuples < needed or element.hits < with_members:
                data.standings[row], outcome = OUTSIDE, DROPPED
            elif outcome != DROPPED and whole - element.tuples > most_holes:
                outcome, most_holes = row, whole - element.tuples
    return outcome


@subroutine
def count_outsiders(data: BlockData, standing: int) -> None:
    """List the elements outside the scope that have hits, if all of this standing are members."""
    arity, facts, skipped, count = len(data.parts), data.facts[0], int64(NONE), 0
    for _ in range(2):
        # A column's own outsiders can only be reached through another column.
        number = _cheapest_part(data, standing, skipped)
        part = data.parts[number]
        for position in range(part.members if standing == MEMBER else part.size):
            element = data.scope[part.first + position]
            for start in range(data.tuple_starts[element], data.tuple_starts[element + 1], arity):
                lacking, odd = 0, 0
                for column in range(arity):
                    is_lacking = data.standings[data.tuples[start + column]] < standing
                    lacking, odd = lacking + is_lacking, column if is_lacking else odd
                row = data.tuples[start + odd]
                if lacking == 1 and skipped in (NONE, odd) and data.standings[row] == OUTSIDE:
                    outsider = data.elements[row]
                    if outsider.listed >= count or data.outsiders[outsider.listed] != row:
                        data.outsiders[count], outsider.listed, outsider.hits = row, count, 0
                        count += 1
                    outsider.hits += 1
        skipped = number
    facts.outsiders = count
