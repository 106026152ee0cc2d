"""The arrays of a search over sequences.

A row is a place where a match of the pattern ends. The rows of a level are in the order of the
data. Each sequence starts with a blank entry, which is the row of the empty pattern.
"""

from typing import NamedTuple

from cpmine.backends.native.control import SHARED_CONTROL, STOPPED
from cpmine.jit import Array, record

NONE = -1
ROWS_FULL, CHILDREN_FULL = STOPPED + 1, STOPPED + 2
KEEP_ALL, KEEP_CLOSED, KEEP_MAXIMAL = range(3)

CONTROL = record(**SHARED_CONTROL, stamp="i8", effect_support="i8", has_arrived="?")
# The last three are registers, or NONE.
RULES = record(
    lead="i8",  # 1 if a code starts with an effect
    most_items="i8",
    most_steps="i8",
    max_gap="i8",
    max_span="i8",
    keep="i8",
    has_limits="?",  # on gap or span
    has_wide_steps="?",
    projects="?",  # only first matches matter, so each level can copy what is frequent after them
    skips_redundant="?",
    prunes="?",
    reports_covers="?",
    hashes_covers="?",
    effect_support="i8",
    causes_with_effect="i8",
    causes_without_effect="i8",
)
# The last two are for a search that projects.
ROW = record(entry="i4", sequence="i4", end="i4", end_of_copy="i4")
MATCH = record(entry="i4", child="i4", parent="i4")
# `key` is the entry that a child adds to the code.
CHILD = record(key="i8", support="i8", first_row="i8", end_row="i8")
LEVEL = record(
    support="i8",
    first_row="i8",
    end_row="i8",
    steps="i8",
    first_child="i8",
    next_child="i8",
    end_child="i8",
    used_children="i8",
    used_rows="i8",
    used_items="i8",
)
# For each key. It was last seen in the sequence with the `stamp`.
COUNTER = record(stamp="i8", support="i4", child="i4")


class Index(NamedTuple):
    """The data, with only the items that a solution may have."""

    items: Array
    step_starts: Array
    step_ends: Array
    times: Array
    """These four are by entry."""
    sequence_starts: Array
    effect_deadlines: Array
    """By effect and sequence, where its last step with the effect starts, or NONE."""
    effect_supports: Array
    neighbour_starts: Array
    neighbours: Array


class State(NamedTuple):
    control: Array
    rules: Array
    levels: Array
    code: Array
    children: Array
    items: Array
    """Those of the index, and then the levels' copies."""
    rows: Array
    row_times: Array
    """When the match of each row starts, if the rules have limits."""
    matches: Array
    counters: Array
    seen_keys: Array
    deadlines: Array
    """By sequence: a match gives support if it ends before this entry."""
    marks: Array
    """Stamps, by item or by vertex."""
