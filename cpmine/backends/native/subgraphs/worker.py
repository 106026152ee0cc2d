"""One thread's share of a subgraph search: its arrays, and tasks in and batches out."""

from dataclasses import dataclass, replace

import numpy as np

from cpmine.backends.native.subgraphs import state, walk
from cpmine.backends.native.subgraphs.bounds import PRIMITIVE, Gauges
from cpmine.backends.native.subgraphs.canonical import new_walk
from cpmine.backends.native.subgraphs.closure import new_flood
from cpmine.backends.native.subgraphs.index import Index
from cpmine.jit import Array
from cpmine.languages.subgraph.matching import new_match
from cpmine.languages.subgraph.shape import NONE, new_shape, reset_shape
from cpmine.languages.subgraph.steps import unpack
from cpmine.patterns.batch import MEASURE, Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.compiler import interval_of
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Listing
from cpmine.query.values import Number

# Rows and hits are numbered with 32 bits.
_MOST_ENTRIES = 2**31 - 1


@dataclass(frozen=True)
class Subtrees:
    """The children of a code whose last steps lie in a range, with all their descendants."""

    path: tuple[int, ...]
    first_step: int
    last_step: int


@dataclass(frozen=True)
class Room:
    """Array lengths to start with. Memory is used only as far as it is touched."""

    words: int = 1 << 24
    streams: int = 1 << 20
    candidates: int = 1 << 16
    hits: int = 1 << 22
    patterns: int = 1 << 12


@dataclass(frozen=True)
class Demands:
    """What a pattern must reach at present. It only ever gets stricter within a pass."""

    floor: int
    ceiling: int
    bar: Number | None = None
    bar_code: Array | None = None


class SubgraphWorker:
    def __init__(self, plan: Plan, index: Index, demands: Demands, room: Room) -> None:
        self.demands = demands
        self._plan, self._room = plan, room
        self._stopped = False
        self._task = Subtrees((), 0, 0)
        rules = _rules(plan)
        most_edges = int(rules["most_edges"][0])
        self._search = walk.Search(
            index,
            *self._allocate(index, most_edges),
            new_shape(most_edges + 1),
            new_walk(most_edges),
            new_flood(int(index.graphs["vertex_count"].max(initial=0))),
            plan.program.for_one_thread(),
            _gauges(plan, most_edges),
            rules,
            np.zeros(most_edges, np.int64),
            _output(plan, room.patterns, most_edges, len(index.graphs)),
        )
        self._control = self._search.store.control

    @property
    def visited(self) -> int:
        return int(self._control["visited"][0])

    @property
    def redundant(self) -> int:
        return int(self._control["redundant"][0])

    @property
    def checks(self) -> Array:
        return self._search.program.checks

    def load_kernel(self) -> None:
        self._control["status"] = state.STOPPED
        walk.advance(self._search)

    def start(self, task: Subtrees) -> None:
        self._task = task
        store, control = self._search.store, self._control
        ranges = [*((step, step) for step in task.path), (task.first_step, task.last_step)]
        store.levels[["first_step", "last_step"]][: len(ranges)] = ranges
        store.levels["chunk"], store.levels["opened"] = NONE, False
        control["depth"], control["task_depth"] = 0, len(task.path)
        control["root_kind"] = unpack(ranges[0][0])[2]
        control["fresh_chunk"], control["free_chunk"] = 1, NONE
        control["status"] = state.RUNNING
        reset_shape(self._search.shape)

    def advance(self) -> list[Subtrees] | None:
        self._apply(self.demands)
        self._control["pause"] = False
        done = self._stopped or walk.advance(self._search)
        status = int(self._control["status"][0])
        if done or status == state.STOPPED:
            return []
        if status == state.RUNNING:
            return None
        left = self._unfinished()
        self._enlarge(status)
        return left

    def take_batch(self) -> Batch | None:
        output = self._search.output
        count, width = int(output.count[0]), len(self._plan.measures)
        if not count:
            return None
        output.count[0] = 0

        def ragged(starts: Array, items: Array) -> Ragged:
            return Ragged(starts[: count + 1].copy(), items[: starts[count]].copy())

        return Batch(
            ragged(output.code_starts, output.steps),
            ragged(output.cover_starts, output.graphs),
            output.supports[:count].copy(),
            output.cover_hashes[:count].copy(),
            output.measures[: count * width].reshape(count, width).copy(),
            output.unsure[:count].copy(),
            tuple(output.steps[: output.code_starts[1]].tolist()),
        )

    def split(self) -> Subtrees | None:
        """Give away the later half of the shallowest children, so each task stays one run."""
        depth = int(self._control["depth"][0])
        for shallow in range(len(self._task.path), depth + 1):
            children = self._waiting_children(shallow)
            # The deepest level keeps a child, or two threads could pass one task back and forth.
            if len(children) > (shallow == depth):
                given = children[len(children) // 2 :]
                self._search.store.levels["end_child"][shallow] = given[0]
                return self._subtrees(shallow, given)
        return None

    def pause(self) -> None:
        self._control["pause"] = True

    def stop(self) -> None:
        self._stopped = True
        self._control["status"] = state.STOPPED

    def _waiting_children(self, depth: int) -> Array:
        level = self._search.store.levels[depth]
        slots = np.arange(level["next_child"], level["end_child"] if level["opened"] else 0)
        children = self._search.frontier.candidates[slots]
        wanted = children["canonical"]
        if depth == len(self._task.path):
            steps = children["step"]
            wanted = wanted & (steps >= self._task.first_step) & (steps <= self._task.last_step)
        return slots[wanted]

    def _subtrees(self, depth: int, children: Array) -> Subtrees:
        first, last = self._search.frontier.candidates["step"][children[[0, -1]]].tolist()
        return Subtrees(tuple(self._search.shape.steps[:depth].tolist()), first, last)

    def _unfinished(self) -> list[Subtrees]:
        depth, task_depth = int(self._control["depth"][0]), len(self._task.path)
        if depth <= task_depth:
            return [self._task]
        waiting = {each: self._waiting_children(each) for each in range(task_depth, depth)}
        return [self._subtrees(each, slots) for each, slots in waiting.items() if len(slots)]

    def _apply(self, demands: Demands) -> None:
        rules, ranking = self._search.rules, self._plan.ranking
        self._control["floor"], rules["ceiling"] = demands.floor, demands.ceiling
        if ranking and demands.bar is not None:
            self._search.program.registers[ranking.bar] = interval_of(demands.bar)
            rules["has_bar"] = rules["prunes"] = True
            if demands.bar_code is not None:
                rules["bar_size"] = len(demands.bar_code)
                self._search.bar_code[: len(demands.bar_code)] = demands.bar_code

    def _allocate(self, index: Index, most_edges: int) -> tuple[state.Store, state.Frontier]:
        room = self._room
        streams = room.streams + len(index.graphs)
        return (
            state.new_store(most_edges, index.arcs.dtype["target"], room.words, streams),
            state.new_frontier(len(index.kinds), room.candidates, room.hits),
        )

    def _enlarge(self, status: int) -> None:
        """Nothing is copied: the unfinished subtrees are simply started again."""
        name = {
            state.ROWS_FULL: "words",
            state.STREAMS_FULL: "streams",
            state.CANDIDATES_FULL: "candidates",
            state.HITS_FULL: "hits",
        }[status]
        if getattr(self._room, name) >= _MOST_ENTRIES // 2:
            raise MemoryError
        self._room = replace(self._room, **{name: min(4 * getattr(self._room, name), 1 << 30)})
        most_edges = int(self._search.rules["most_edges"][0])
        store, frontier = self._allocate(self._search.data, most_edges)
        self._control["chunk_words"] = store.control["chunk_words"]
        self._search = self._search._replace(
            store=store._replace(control=self._control), frontier=frontier
        )


def _rules(plan: Plan) -> Array:
    limits, rules = plan.limits, np.zeros(1, walk.RULES)
    rules["most_edges"], rules["most_vertices"] = (
        limits.sizes["edges"][1],
        limits.sizes["vertices"][1],
    )
    rules["solution_floor"], rules["bar_size"] = limits.floor, -1
    if plan.extremal:
        rules["keep"] = walk.KEEP_CLOSED if plan.extremal == "closed" else walk.KEEP_MAXIMAL
        # Under a cap, a pattern is closed merely because it may not grow.
        rules["skips_unclosed"] = not limits.capped
    if plan.ranking:
        rules["reaches_bar"], rules["beats_bar"] = plan.ranking.reaches_bar, plan.ranking.beats_bar
    rules["prunes"] = plan.pushed and bool(plan.checked)
    rules["reports_covers"] = any(each.expression == Listing("cover") for each in plan.query.show)
    return rules


def _gauges(plan: Plan, most_edges: int) -> Gauges:
    names = list(plan.space.language.primitives)
    cores: list[int] = []
    primitives = []
    for register, primitive in plan.primitives.items():
        core = primitive.argument or ()
        primitives.append((names.index(primitive.name), register, len(cores), len(core)))
        cores += core
    return Gauges(
        np.array(primitives, PRIMITIVE),
        np.array(cores, np.int64),
        new_match(len(cores)),
        np.zeros(most_edges, np.int8),
    )


def _output(plan: Plan, patterns: int, most_edges: int, graph_count: int) -> walk.Output:
    if plan.ranking:
        # Short batches let the bar rise early.
        patterns = min(patterns, max(256, plan.ranking.step.count))
    return walk.Output(
        np.zeros(1, np.int64),
        np.zeros(patterns + 1, np.int64),
        np.empty(32 * patterns + most_edges, np.int64),
        np.zeros(patterns + 1, np.int64),
        np.empty(64 * patterns + graph_count, np.int32),
        np.empty(patterns, np.int64),
        np.empty(patterns, np.int64),
        np.empty(patterns * len(plan.measures), MEASURE),
        np.empty(patterns, bool),
    )
