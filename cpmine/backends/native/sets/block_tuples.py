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
        for start in range(data.tuple_starts[element], data.tuple_starts[element + 1], arity + 2):
            is_live = True
            for column in range(arity):
                data.live_tuples[count + column] = data.tuples[start + column]
                is_live &= data.standings[data.tuples[start + column]] != OUTSIDE
            count += arity * is_live
    data.facts[0].live_tuples = count


@subroutine
def count_live_tuples(data: BlockData) -> int:
    """Count the tuples and hits of each element, and return how many tuples the members have."""
    arity, live, complete = len(data.parts), data.live_tuples, 0
    for number in range(arity):
        part = data.parts[number]
        for position in range(part.first, part.first + part.size):
            element = data.elements[data.scope[position]]
            element.tuples = element.hits = 0
    for start in range(0, data.facts[0].live_tuples, arity):
        opened = last_open = 0
        for column in range(start, start + arity):
            data.elements[live[column]].tuples += 1
            is_open = data.standings[live[column]] == OPEN
            opened, last_open = opened + is_open, live[column] if is_open else last_open
        if opened == 1:
            data.elements[last_open].hits += 1
        elif opened == 0:
            complete += 1
            for column in range(start, start + arity):
                data.elements[live[column]].hits += 1
    return complete


@subroutine
def forget_dead_tuples(data: BlockData) -> None:
    """Take those that left the scope out of the counts. No hit of what is left is among them."""
    arity, live, start, end = len(data.parts), data.live_tuples, 0, data.facts[0].live_tuples
    while start < end:
        lowest = MEMBER
        for column in range(start, start + arity):
            lowest = min(lowest, data.standings[live[column]])
        if lowest != OUTSIDE:
            start += arity
            continue
        end -= arity
        for column in range(arity):
            data.elements[live[start + column]].tuples -= 1
            live[start + column] = live[end + column]
    data.facts[0].live_tuples = end


@subroutine
def examine_holes(data: BlockData) -> int:
    """Put outside what no block with the members has, or else name the element most at odds."""
    forget_dead_tuples(data)
    tolerance, smallest = data.facts[0].tolerance, 1.0
    outcome, most_holes, is_solution = NO_CONFLICT, 0.0, True
    for number in range(len(data.parts)):
        smallest *= max(data.parts[number].least, data.parts[number].members)
    for number in range(len(data.parts)):
        part = data.parts[number]
        needed = smallest / max(part.least, part.members) - tolerance - 0.5
        with_members, whole = volume(data, number, int64(MEMBER)), volume(data, number, int64(OPEN))
        for position in range(part.size):
            row = data.scope[part.first + position]
            element = data.elements[row]
            is_solution &= whole - element.tuples <= tolerance
            if element.tuples < needed or with_members - element.hits > tolerance:
                if position < part.members:
                    return HOPELESS
                data.standings[row], outcome = OUTSIDE, DROPPED
            elif (
                position >= part.members
                and outcome != DROPPED
                and whole - element.tuples > most_holes
            ):
                outcome, most_holes = row, whole - element.tuples
    return NO_CONFLICT if is_solution and outcome != DROPPED else outcome


@subroutine
def count_outsiders(data: BlockData, standing: int) -> None:
    """List the elements outside the scope that have hits, if all of this standing are members."""
    arity, facts, skipped, count = len(data.parts), data.facts[0], int64(NONE), 0
    for _ in range(min(arity, 2)):
        # A column's own outsiders can only be reached through another column.
        number = _cheapest_part(data, standing, skipped)
        part = data.parts[number]
        for position in range(part.members if standing == MEMBER else part.size):
            element = data.scope[part.first + position]
            for start in range(
                data.tuple_starts[element], data.tuple_starts[element + 1], arity + 2
            ):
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
