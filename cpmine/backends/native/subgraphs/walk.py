"""The search loop: depth first over canonical codes, until it is paused or its task is done."""

from typing import NamedTuple

from cpmine.backends.native.subgraphs.bounds import Gauges, bound_level
from cpmine.backends.native.subgraphs.closure import Flood, has_extension, no_descendant_is_closed
from cpmine.backends.native.subgraphs.embeddings import start_level, start_root
from cpmine.backends.native.subgraphs.extensions import find_children
from cpmine.backends.native.subgraphs.index import Index
from cpmine.backends.native.subgraphs.state import RUNNING, Frontier, Store
from cpmine.jit import Array, Record, boolean, copy_items, inlined, kernel, record
from cpmine.languages.subgraph.shape import Shape, pop_step, push_step
from cpmine.languages.subgraph.steps import comes_after
from cpmine.planning.program import FALSE, UNSURE, Program, judge_pattern, may_hold, read_measure

KEEP_ALL, KEEP_CLOSED, KEEP_MAXIMAL = range(3)

RULES = record(
    most_edges="i8",
    most_vertices="i8",
    ceiling="i8",  # patterns with this support or more were reported by an earlier pass
    keep="i8",
    solution_floor="i8",  # the least support of a solution, whatever the bar
    reaches_bar="i8",  # registers, which count once `has_bar`
    beats_bar="i8",
    bar_size="i8",  # of the code that holds the bar, or -1 when ties are kept
    has_bar="?",
    prunes="?",
    skips_unclosed="?",
    reports_covers="?",
)


class Output(NamedTuple):
    count: Array
    code_starts: Array
    steps: Array
    cover_starts: Array
    graphs: Array
    supports: Array
    cover_hashes: Array
    measures: Array
    unsure: Array


class Search(NamedTuple):
    data: Index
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
    if not rules.has_bar:
        return True
    # Ties go to the earlier code.
    loses_ties = rules.bar_size >= 0 and comes_after(
        search.shape.steps, depth, search.bar_code, rules.bar_size
    )
    register = rules.beats_bar if loses_ties else rules.reaches_bar
    return bool(search.program.registers[register].high > 0)


@inlined
def _draft_row(output: Output, program: Program, verdict: int) -> None:
    row, width = output.count[0], len(program.outputs)
    unsure = verdict == UNSURE
    for column in range(width):
        register = program.registers[program.outputs[column]]
        unsure |= not read_measure(output.measures[row * width + column], register)
    output.unsure[row] = unsure


@inlined
def _commit_row(output: Output, store: Store, shape: Shape, rules: Record, depth: int) -> None:
    row, level = output.count[0], store.levels[depth]
    copy_items(output.steps, output.code_starts[row], shape.steps, 0, depth)
    output.code_starts[row + 1] = output.code_starts[row] + depth
    end = output.cover_starts[row]
    if rules.reports_covers or output.unsure[row]:
        for stream in range(level.first_stream, level.end_stream):
            output.graphs[end] = store.streams[stream].graph
            end += 1
    output.cover_starts[row + 1] = end
    output.supports[row] = level.end_stream - level.first_stream
    output.cover_hashes[row] = level.cover_hash
    output.count[0] += 1


@inlined
def _is_full(output: Output, rules: Record, graph_count: int) -> bool:
    row = output.count[0]
    return bool(
        row == len(output.supports)
        or output.code_starts[row] + rules.most_edges > len(output.steps)
        or output.cover_starts[row] + graph_count > len(output.graphs)
    )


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
            start_level(store, search.frontier, depth + 1, child)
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
    index, store, frontier, shape = search.data, search.store, search.frontier, search.shape
    program, control, rules = search.program, store.control[0], search.rules[0]
    while _reach_unopened_level(search):
        depth, level = control.depth, store.levels[control.depth]
        support = level.end_stream - level.first_stream
        is_new, reports, grows = depth > control.task_depth, False, depth < rules.most_edges
        if is_new and support < rules.ceiling:
            bound_level(program, search.gauges, store, shape, index.kinds, rules, boolean(False))
            verdict = judge_pattern(program)
            reports = verdict != FALSE and _clears_bar(search, rules, depth)
            if reports:
                _draft_row(search.output, program, verdict)
        if is_new and grows and rules.prunes:
            bound_level(program, search.gauges, store, shape, index.kinds, rules, boolean(True))
            grows = may_hold(program) and _clears_bar(search, rules, depth)
        may_add_vertex = level.vertex_count < rules.most_vertices
        if grows:
            find_children(index, store, frontier, shape, search.walk, may_add_vertex)
            grows = level.end_candidate > level.first_candidate
        if is_new and grows and rules.skips_unclosed:
            grows = not no_descendant_is_closed(index, store, frontier, shape, search.flood)
            reports &= grows
            control.redundant += not grows
        if reports and rules.keep != KEEP_ALL and depth < rules.most_edges:
            floor = support if rules.keep == KEEP_CLOSED else rules.solution_floor
            reports = not has_extension(index, store, frontier, shape, floor, may_add_vertex)
        # Up to here nothing is committed, so after a halt this pattern is simply tried again.
        if control.status != RUNNING:
            break
        if reports:
            _commit_row(search.output, store, shape, rules, depth)
        control.visited += is_new
        _mark_opened(store, depth, grows)
        if control.pause or _is_full(search.output, rules, len(index.graphs)):
            return False
    return bool(control.status == RUNNING)
