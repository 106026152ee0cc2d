"""The search loop: depth first over canonical codes, until it is paused or its task is done."""

from typing import Any, NamedTuple

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.output import Output, commit_row, draft_row, is_full
from cpmine.backends.native.subgraphs.bounds import Gauges, bound_level
from cpmine.backends.native.subgraphs.closure import Flood
from cpmine.backends.native.subgraphs.growth import find_children
from cpmine.backends.native.subgraphs.hooks import (
    describe,
    has_extension,
    no_descendant_is_closed,
    reaches_floors,
    sharpen,
    start_level,
    start_root,
)
from cpmine.backends.native.subgraphs.state import Frontier, Store
from cpmine.jit import Array, Record, boolean, inlined, kernel, record
from cpmine.languages.subgraph.shape import Shape, pop_step, push_step
from cpmine.languages.subgraph.steps import comes_after
from cpmine.planning.program import (
    FALSE,
    Program,
    judge_pattern,
    may_be_kept,
    may_hold,
)

KEEP_ALL, KEEP_CLOSED, KEEP_MAXIMAL = range(3)

RULES = record(
    most_edges="i8",
    most_vertices="i8",
    keep="i8",
    solution_floor="i8",  # the least support of a solution, whatever the bar
    bar_size="i8",  # of the code that holds the bar, or -1 when ties are kept
    prunes="?",
    skips_unclosed="?",
    reports_covers="?",
)


class Search(NamedTuple):
    data: Any
    store: Store
    frontier: Frontier
    shape: Shape
    walk: Array
    flood: Flood
    program: Program
    gauges: Gauges
    rules: Array
    bar_code: Array
    output: Output


@inlined
def _clears_bar(search: Search, rules: Record, depth: int) -> bool:
    # Ties go to the earlier code.
    steps, bar_size = search.shape.steps, rules.bar_size
    loses_ties = bar_size >= 0 and comes_after(steps, depth, search.bar_code, bar_size)
    return may_be_kept(search.program, loses_ties)


@inlined
def _reach_unopened_level(search: Search) -> bool:
    """Move on to the next pattern. False when the task has none left, or the run halts."""
    store, shape, control = search.store, search.shape, search.store.control[0]
    while control.status == RUNNING:
        depth = control.depth
        level = store.levels[depth]
        if not level.opened:
            if depth == 0:
                start_root(search.data, store)
            level.first_candidate = store.levels[depth - 1].end_candidate if depth else 0
            level.end_candidate = level.first_candidate
            level.end_hit = store.levels[depth - 1].end_hit if depth else 0
            return bool(control.status == RUNNING)
        if level.next_child == level.end_child:
            if depth <= control.task_depth:
                break
            control.depth -= 1
            pop_step(shape, depth - 1)
            continue
        child = search.frontier.candidates[level.next_child]
        wanted = depth > control.task_depth or level.first_step <= child.step <= level.last_step
        if wanted and child.canonical and child.support >= control.floor:
            control.depth += 1
            push_step(shape, search.data.kinds, depth, child.step)
            start_level(search.data, store, search.frontier, depth + 1, child)
        else:
            level.next_child += 1
    return False


@inlined
def _mark_opened(store: Store, depth: int, grows: bool) -> None:
    level = store.levels[depth]
    level.opened = True
    level.next_child = level.first_candidate
    level.end_child = level.end_candidate if grows else level.first_candidate
    if depth:
        store.levels[depth - 1].next_child += 1


@kernel
def advance(search: Search) -> bool:
    """Go on until the output is full, `pause` is set or the run halts. Is the task done?"""
    data, store, frontier, shape = search.data, search.store, search.frontier, search.shape
    program, control, rules = search.program, store.control[0], search.rules[0]
    while _reach_unopened_level(search):
        depth, level = control.depth, store.levels[control.depth]
        is_new, reports, grows = depth > control.task_depth, False, depth < rules.most_edges
        is_due = is_new and reaches_floors(data, store)
        grows &= is_due or not is_new
        while is_due and control.floor <= level.support and level.least_support < control.ceiling:
            bound_level(data, program, search.gauges, store, shape, rules, boolean(False))
            is_due = sharpen(data, store, program)
            if is_due:
                continue
            verdict = judge_pattern(program) if level.support >= control.floor else FALSE
            reports = verdict != FALSE and _clears_bar(search, rules, depth)
            if reports:
                draft_row(search.output, program, verdict)
        grows &= level.support >= control.floor or not is_new
        if is_new and grows and rules.prunes:
            bound_level(data, program, search.gauges, store, shape, rules, boolean(True))
            grows = may_hold(program) and _clears_bar(search, rules, depth)
        may_add_vertex = level.vertex_count < rules.most_vertices
        if grows:
            find_children(data, store, frontier, shape, search.walk, may_add_vertex)
            grows = level.end_candidate > level.first_candidate
        if is_new and grows and rules.skips_unclosed:
            grows = not no_descendant_is_closed(data, store, frontier, shape, search.flood)
            reports &= grows
            control.redundant += not grows
        if reports and rules.keep != KEEP_ALL and depth < rules.most_edges:
            floor = level.support if rules.keep == KEEP_CLOSED else rules.solution_floor
            reports = not has_extension(data, store, frontier, shape, floor, may_add_vertex)
        # Up to here nothing is committed, so after a halt this pattern is simply tried again.
        if control.status != RUNNING:
            break
        if reports:
            with_cover = rules.reports_covers or search.output.unsure[search.output.rows[0]]
            support = describe(data, store, search.output, with_cover)
            commit_row(search.output, shape.steps, depth, support, level.cover_hash)
        control.visited += is_new
        _mark_opened(store, depth, grows)
        if control.pause or is_full(search.output):
            return False
    return bool(control.status == RUNNING)
