"""The arrays of one worker, and the hooks through which a kind of data joins the search.

A node is its members, which are surely in, and its open candidates, which may still be. Child i
takes candidate i in and leaves those before it out. Level 0 is the node at which a task starts.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cpmine.backends.native.control import SHARED_CONTROL, STOPPED
from cpmine.jit import Array, Record, inlined, int64, record
from cpmine.jit.intrinsics import ONLY_KERNELS
from cpmine.languages.sets.space import HEAD
from cpmine.planning.program import Program

NONE = -1
CANDIDATES_FULL, WORDS_FULL = STOPPED + 1, STOPPED + 2
OUT, IN_BODY, IN_HEAD = range(3)
KEEP_ALL, KEEP_CLOSED, KEEP_MAXIMAL, KEEP_LOCALLY_MAXIMAL = range(4)

CONTROL = record(
    **SHARED_CONTROL,
    size="i8",
    head_size="i8",
    stamp="i8",
    first_open="i8",  # with `end_open`, the candidates that bounds count as open
    end_open="i8",
    is_hurried="?",  # bounds are wanted for every candidate, so cheap ones will do
    projected_width="i8",
    projected_items="i8",
    projected_entries="i8",
)

RULES = record(
    most_members="i8",
    most_body="i8",
    most_head="i8",
    side_bits="i8",  # 1 when a candidate may go to either side of a rule, else 0
    solution_floor="i8",  # the least support of a solution, whatever the bar
    solution_checks="i8",  # the first so many checks say what a solution is
    keep="i8",
    loose_check="i8",  # the check that drives a reverse search, or NONE
    ask="i8",  # the address of the function that answers questions in Python
    jumps="?",  # elements that cost no support join at once
    peels="?",  # the data lists each node's children itself
    looks_ahead="?",  # only maximal patterns matter, so a node whose top is a solution ends there
    fixed_order="?",
    prunes="?",
    propagates="?",
    counts="?",
    reports_covers="?",
    hashes_covers="?",
    reads_cover_rows="?",  # else a cover counts only by its size, which may fall to the floor
    projects="?",  # only the size of a cover matters, so its rows may be renumbered
)

# `next_child` and `end_child` count in sides: candidate c has children c << side_bits and up.
# The cover follows from that of level `base` and the members that came since.
LEVEL = record(
    size="i8",
    first_candidate="i8",
    end_candidate="i8",
    next_child="i8",
    end_child="i8",
    support="i8",
    cover_start="i8",
    cover_length="i8",  # NONE until the cover is needed
    base="i8",
    end_word="i8",
    rarest_rank="i8",  # among the candidates
    row_cost="f8",  # of walking through one transaction, in words of a bitset
    is_projected="?",
    may_be_solution="?",  # False once the data has ruled it out
)

CANDIDATE = record(key="i8", support="i8", element="i4", cover_start="i4", cover_length="i4")
# An element is open if it has the current stamp. `root_place` is its place in level 0, or NONE.
ELEMENT = record(stamp="i8", root_place="i4", order="i4", side="i1", allowed_sides="i1")
PLUG_IN = record(register="i8", trend="i8", at_most_members="f8")


class State(NamedTuple):
    control: Array
    rules: Array
    levels: Array
    candidates: Array
    elements: Array
    members: Array
    """In the order in which they came."""
    code: Array
    positions: Array
    words: Array
    """With `positions`, the covers of the levels and of their candidates."""
    plug_ins: Array
    history: Array
    """For each size, what the delays of the program held; last, what they hold over a range."""
    claims: Array
    """The checks to verify as loose anti-monotone on each solution."""


class Fitting(NamedTuple):
    """What a kind of data gives a search, besides its hooks."""

    new_data: Callable[[], Any]
    """Gives one thread its view of the data."""
    keys: Array
    """Elements with low ones come first."""
    leading: slice = slice(None)
    """Every pattern has one of these elements, and they come first."""
    every_row: Array = np.zeros(0, np.int64)
    """The bitset of all transactions, and how many those are."""
    row_count: int = 0
    row_cost: float = 0.0
    new_data_for_any_set: Callable[[], Any] | None = None
    """If `new_data` serves only the sets that the search itself makes."""


def new_pools(candidates: int, words: int) -> dict[str, Array]:
    return {
        "candidates": np.empty(candidates, CANDIDATE),
        "positions": np.empty(words, np.int32),
        "words": np.empty(words, np.int64),
    }


def joined(data: Any, element: int, change: int) -> None:
    """A hook: an element came in (1) or went out (-1)."""
    raise TypeError(ONLY_KERNELS)


def narrow(data: Any, state: State, program: Program, level: Record, first: int, end: int) -> bool:
    """A hook: list a level's candidates, from the parent's `first` to `end`. Is it of any use?"""
    raise TypeError(ONLY_KERNELS)


def survey(data: Any, state: State, program: Program) -> None:
    """A hook: note what bounds need to know of the open candidates, which have the stamp."""
    raise TypeError(ONLY_KERNELS)


def gauge(
    data: Any, state: State, program: Program, level: Record, wanted: int, growing: bool
) -> None:
    """A hook: fill the `wanted` registers and tallies of the sets and primitives of the data."""
    raise TypeError(ONLY_KERNELS)


def list_extensions(data: Any, state: State, level: Record, floor: int, one_will_do: bool) -> int:
    """A hook: list, after a level's candidates, all that could extend it to a solution."""
    raise TypeError(ONLY_KERNELS)


def describe(data: Any, state: State, level: Record, output: Any) -> int:
    """A hook: settle the level's support, report its cover if asked to, and return its hash."""
    raise TypeError(ONLY_KERNELS)


@inlined
def push(data: Any, state: State, element: int, side: int) -> None:
    control, code = state.control[0], state.code
    entry = element + HEAD * (side == IN_HEAD)
    hole = control.size
    while hole > 0 and code[hole - 1] > entry:
        code[hole] = code[hole - 1]
        hole -= 1
    code[hole], state.members[control.size] = entry, element
    state.elements[element].side = side
    control.size += 1
    control.head_size += side == IN_HEAD
    joined(data, element, 1)


@inlined
def pop(data: Any, state: State) -> None:
    control, code = state.control[0], state.code
    control.size -= 1
    element = state.members[control.size]
    in_head = state.elements[element].side == IN_HEAD
    entry, hole = element + HEAD * in_head, control.size
    moved = code[hole]
    while moved != entry:
        hole -= 1
        code[hole], moved = moved, code[hole]
    state.elements[element].side = OUT
    control.head_size -= in_head
    joined(data, element, -1)


@inlined
def empty_level(state: State) -> int:
    """The last level describes the empty set, for covers that must be built from nothing."""
    return len(state.levels) - 1


@inlined
def may_join(state: State, element: int, side: int) -> bool:
    control, rules = state.control[0], state.rules[0]
    if side == IN_HEAD:
        fits = control.head_size < rules.most_head
    else:
        fits = control.size - control.head_size < rules.most_body
    return bool(fits and state.elements[element].allowed_sides & side)


@inlined
def start_level(state: State, depth: int, base: int) -> Record:
    """A level for the present members, whose cover will follow from that of level `base`."""
    above, level = state.levels[depth - 1], state.levels[depth]
    level.size, level.base = state.control[0].size, base
    level.first_candidate = level.end_candidate = above.end_candidate
    level.support = level.cover_length = NONE
    level.is_projected, level.row_cost = state.levels[base].is_projected, above.row_cost
    level.end_word, level.may_be_solution = above.end_word, True
    return level


@inlined
def has_room(state: State, end: int) -> bool:
    """Whether candidates fit up to `end`, and one more to sort with."""
    if end >= len(state.candidates):
        state.control[0].status = CANDIDATES_FULL
    return end < len(state.candidates)


@inlined
def write_candidate(state: State, slot: int, element: int, support: int) -> Record:
    candidate, order = state.candidates[slot], state.elements[element].order
    candidate.element, candidate.support, candidate.cover_length = element, support, NONE
    candidate.key = order if state.rules[0].fixed_order else support << 32 | order
    return candidate


@inlined
def inherit_candidates(state: State, level: Record, first: int, end: int) -> bool:
    """For data that rules out no candidate. False if there is no room."""
    if not has_room(state, level.first_candidate + end - first):
        return False
    for slot in range(first, end):
        state.candidates[level.end_candidate] = state.candidates[slot]
        level.end_candidate += state.elements[state.candidates[slot].element].side == OUT
    level.end_child = level.end_candidate
    return True


@inlined
def list_all_others(state: State, end: int, first_element: int, end_element: int) -> int:
    """List from `end` on those of these elements that could join, and return the new end."""
    fits = has_room(state, end + end_element - first_element)
    for element in range(first_element, end_element if fits else 0):
        if state.elements[element].side == OUT and state.elements[element].allowed_sides:
            write_candidate(state, end, element, int64(0))
            end += 1
    return end


@inlined
def stamp_open(state: State, first: int, end: int) -> None:
    state.control[0].stamp += 1
    for slot in range(first, end):
        state.elements[state.candidates[slot].element].stamp = state.control[0].stamp


@inlined
def mark_inherited(state: State, first: int, end: int) -> None:
    """Prepare `is_inherited`. Level 0 may have very many candidates, so they are marked once."""
    if state.control[0].depth > 1:
        stamp_open(state, first, end)


@inlined
def is_inherited(state: State, element: int, first: int) -> bool:
    control, marks = state.control[0], state.elements[element]
    inherited = marks.root_place >= first if control.depth == 1 else marks.stamp == control.stamp
    return bool(inherited & (marks.side == OUT))
