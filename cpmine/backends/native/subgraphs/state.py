"""The arrays of one worker. Level d of the search holds the first d steps of the current code."""

from typing import NamedTuple

import numpy as np

from cpmine.backends.native.control import SHARED_CONTROL, STOPPED
from cpmine.jit import Array, inlined, record
from cpmine.languages.subgraph.shape import NONE

ROWS_FULL, STREAMS_FULL, CANDIDATES_FULL, HITS_FULL, TOO_HARD = range(STOPPED + 1, STOPPED + 6)

CONTROL = record(
    **SHARED_CONTROL,
    task_depth="i8",  # levels up to here are replayed: another task reported their patterns
    task_graphs="i8",
    task_steps="i8",
    root_kind="i8",
    chunk_words="i8",
    fresh_chunk="i8",
    free_chunk="i8",
    stamp="i8",
)

LEVEL = record(
    step="i8",
    first_step="i8",  # with `last_step`, the children that the task covers
    last_step="i8",
    cover_hash="i8",
    least_support="i8",
    support="i8",  # at most
    frame="i8",
    vertex_count="i8",
    first_stream="i8",
    end_stream="i8",
    first_candidate="i8",
    end_candidate="i8",
    next_child="i8",
    end_child="i8",
    end_hit="i8",
    row_words="i8",
    chunk="i8",  # the newest of the level's chunks, unused from `free_word` to `end_word`
    free_word="i8",
    end_word="i8",
    opened="?",
)

# The embeddings of one level's pattern in one graph: a linked list of rows that grows on demand.
# `cursor` is the last row of the `parent` stream that was extended. Unless the graph `is_packed`,
# it may have more vertices than a row's mask has bits.
STREAM = record(
    head="i4", tail="i4", cursor="i4", parent="i4", child="i4", base="i4", graph="i4", is_packed="?"
)

# One more step for a level's pattern. Its `support` hits start at `first_hit`. It is `inherited`
# from a candidate of the level above, or FROM_TASK, or else NONE: then it was discovered, with the
# `sighting` of its last graph.
FROM_TASK, MOST_TASK_STEPS = -2, 1 << 12
CANDIDATE = record(
    step="i8", key="i8", first_hit="i4", support="i4", inherited="i4", sighting="i4", canonical="?"
)

# A stream in which a candidate occurs, first at the row that follows `before`.
HIT = record(stream="i4", before="i4")
SIGHTING = record(stream="i4", before="i4", earlier="i4")


class Store(NamedTuple):
    """What it takes to produce embeddings.

    A row is a 64-bit mask of its vertices modulo 64, a 32-bit link to the next row, and the image
    of each pattern vertex. `words`, `links` and `images` are three views of the same memory, which
    levels take in chunks. A row is named by its first word.
    """

    control: Array
    levels: Array
    task_graphs: Array
    task_steps: Array
    """With `task_graphs`, the task's `Shortcut`. The control says how many each has."""
    streams: Array
    words: Array
    links: Array
    images: Array
    next_chunk: Array
    image_shift: int
    """Log 2 of the images that fit in a word."""


class Frontier(NamedTuple):
    """The candidates of every level, as stacks."""

    candidates: Array
    hits: Array
    sightings: Array
    candidate_of_kind: Array
    """During discovery only; otherwise all NONE."""


def new_store(
    control: Array,
    most_edges: int,
    image_type: np.dtype[np.generic],
    words: int,
    streams: int,
    graphs: int,
) -> Store:
    longest_row = 2 + (most_edges + 1) * image_type.itemsize // 8 + 1
    chunk_words = max(longest_row, min(2048, words // 64))
    control["chunk_words"] = chunk_words
    memory = np.empty(words, np.int64)
    return Store(
        control,
        np.zeros(most_edges + 2, LEVEL),
        np.empty(graphs, np.int32),
        np.empty(MOST_TASK_STEPS, np.int64),
        np.empty(streams + graphs, STREAM),
        memory,
        memory.view(np.int32),
        memory.view(image_type),
        np.empty(words // chunk_words, np.int32),
        (8 // image_type.itemsize).bit_length() - 1,
    )


def new_frontier(kind_count: int, candidates: int, hits: int) -> Frontier:
    return Frontier(
        np.empty(candidates, CANDIDATE),
        np.empty(hits, HIT),
        np.empty(hits, SIGHTING),
        np.full(kind_count, -1, np.int32),
    )


@inlined
def add_candidate(store: Store, frontier: Frontier, end: int, step: int, inherited: int) -> int:
    """Write a candidate at `end`, and return the new end."""
    if end == len(frontier.candidates):
        store.control[0].status = CANDIDATES_FULL
        return end
    candidate = frontier.candidates[end]
    candidate.step, candidate.key, candidate.inherited = step, step, inherited
    candidate.support, candidate.sighting = 0, NONE
    return end + 1
