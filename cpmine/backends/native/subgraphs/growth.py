"""The steps by which a pattern grows.

A step that leaves an older vertex is inherited from the parent pattern. One that leaves the newest
vertex is discovered by the data.
"""

from typing import Any

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.sorting import sort_by_key
from cpmine.backends.native.subgraphs.canonical import BEATEN_FOR_GOOD, CANONICAL, judge_step
from cpmine.backends.native.subgraphs.hooks import count, discover, misses_to_spare
from cpmine.backends.native.subgraphs.state import FROM_TASK, Frontier, Store, add_candidate
from cpmine.jit import Array, Record, inlined, int64, spliced
from cpmine.languages.subgraph.shape import NONE, Shape
from cpmine.languages.subgraph.steps import forward_step, is_forward, unpack

# With this many misses to spare, counting a step costs more than judging its code.
_MISSES_WORTH_JUDGING_FIRST = 6
_UNJUDGED = -1


@inlined
def position_of(candidates: Array, first: int, end: int, step: int) -> int:
    """Where a step stands among some candidates, or `end`."""
    while first < end and candidates[first].step != step:
        first += 1
    return first


@inlined
def _may_close_cycle(kinds: Array, candidates: Array, above: Record, step: int) -> bool:
    """A step back from the new vertex is, from its other end, a later step of the parent."""
    source, target, kind = unpack(step)
    if is_forward(step) or source == target:
        return True
    sibling = forward_step(target, source, int64(kinds[kind].reverse))
    end = above.end_candidate
    return bool(position_of(candidates, above.next_child + 1, end, sibling) < end)


@spliced
def _gather(
    data: Any, store: Store, frontier: Frontier, shape: Shape, floor: int, may_add_vertex: bool
) -> int:
    """List the level's untested candidates in DFS order, and return their end."""
    control, candidates = store.control[0], frontier.candidates
    level, above = store.levels[control.depth], store.levels[max(control.depth - 1, 0)]
    end = first = level.first_candidate
    if control.task_steps and control.depth <= control.task_depth:
        is_on_path = control.depth < control.task_depth
        for number in range(1 if is_on_path else control.task_steps):
            step = level.first_step if is_on_path else store.task_steps[number]
            end = add_candidate(store, frontier, end, step, int64(FROM_TASK))
        return int(end)
    if control.depth == 0 or is_forward(level.step):
        last = level.vertex_count - 1
        found = discover(data, store, frontier, shape, last, control.root_kind, floor, first)
        for slot in range(first, found):
            step = candidates[slot].step
            if _may_close_cycle(data.kinds, candidates, above, step):
                candidates[end] = candidates[slot]
                end += may_add_vertex or not is_forward(step)
        if add_candidate(store, frontier, end, level.step, int64(NONE)) > end:
            sort_by_key(candidates, first, end)
    if control.depth > 0:
        # Steps before the one just taken would make a smaller code if they were taken later.
        for slot in range(above.next_child + (not is_forward(level.step)), above.end_candidate):
            step = candidates[slot].step
            if is_forward(step):
                if not may_add_vertex:
                    break
                source, _, kind = unpack(step)
                step = forward_step(source, level.vertex_count, kind)
            end = add_candidate(store, frontier, end, step, slot)
    return int(end)


@spliced
def find_children(
    data: Any, store: Store, frontier: Frontier, shape: Shape, walk: Array, may_add_vertex: bool
) -> None:
    """Leave in the level the steps that reach the floor and that some descendant may take."""
    control = store.control[0]
    depth, floor = control.depth, control.floor
    level = store.levels[depth]
    end = _gather(data, store, frontier, shape, floor, may_add_vertex)
    for slot in range(level.first_candidate, end):
        candidate = frontier.candidates[slot]
        spare = misses_to_spare(data, store, frontier, candidate)
        if control.status != RUNNING:
            return
        if spare < 0:
            continue
        verdict = int64(_UNJUDGED)
        if depth == 0:
            verdict = CANONICAL
        elif spare >= _MISSES_WORTH_JUDGING_FIRST:
            verdict = judge_step(shape, data.kinds, walk, control, depth, candidate.step)
        if verdict == BEATEN_FOR_GOOD:
            continue
        hits = count(data, store, frontier, shape, candidate, spare, verdict)
        if hits == NONE:
            continue
        if verdict == _UNJUDGED:
            verdict = judge_step(shape, data.kinds, walk, control, depth, candidate.step)
        if verdict != BEATEN_FOR_GOOD:
            candidate.canonical = verdict == CANONICAL
            level.end_hit += hits
            frontier.candidates[level.end_candidate] = candidate
            level.end_candidate += 1
