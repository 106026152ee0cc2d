"""One thread's share of a subgraph search: its arrays, and tasks in and batches out."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.subgraphs import state, walk
from cpmine.backends.native.subgraphs.bounds import PRIMITIVE, Gauges
from cpmine.backends.native.subgraphs.canonical import new_walk
from cpmine.backends.native.subgraphs.closure import new_flood
from cpmine.backends.native.worker import Demands, Worker, longer
from cpmine.jit import Array, with_arguments
from cpmine.languages.subgraph.matching import new_match
from cpmine.languages.subgraph.shape import NONE, Shape, new_shape, reset_shape
from cpmine.languages.subgraph.steps import unpack
from cpmine.planning.plan import Plan


class Shortcut(NamedTuple):
    """What was known where a task was made. It saves most of the time of going down its path."""

    graphs: Array | None
    """Positions in the index, in order, outside which no graph holds a pattern of the task."""
    steps: Array
    """The candidates at the end of the path, from the task's first on."""


@dataclass(frozen=True)
class Subtrees:
    """The children of a code whose last steps lie in a range, with all their descendants."""

    path: tuple[int, ...]
    first_step: int
    last_step: int
    attempt: int = 0
    """How often its patterns were put off as too hard."""
    shortcut: Shortcut | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Room:
    """Array lengths to start with. Memory is used only as far as it is touched."""

    words: int = 1 << 24
    streams: int = 1 << 20
    candidates: int = 1 << 16
    hits: int = 1 << 22
    patterns: int = 1 << 12


@dataclass(frozen=True)
class Extent:
    """What the arrays of a worker must allow for."""

    graphs: int
    most_vertices: int
    largest_cover: int
    image_type: np.dtype[Any]


_FULL_ARRAYS = {
    state.ROWS_FULL: "words",
    state.STREAMS_FULL: "streams",
    state.CANDIDATES_FULL: "candidates",
    state.HITS_FULL: "hits",
}


class SubgraphWorker(Worker[Subtrees]):
    def __init__(self, plan: Plan, index: Any, room: Room, extent: Extent) -> None:
        super().__init__(plan)
        self._index, self._room, self._extent, self._task = index, room, extent, Subtrees((), 0, 0)
        self._most_edges = plan.limits.sizes["edges"][1]
        self.output = self.new_output(room.patterns, self._most_edges, extent.largest_cover)
        self.control = np.zeros(1, state.CONTROL)
        self._rules, self._bar_code = _rules(plan), np.zeros(self._most_edges, np.int64)
        self._allocate()

    def view_of(self, index: Any, store: state.Store, shape: Shape) -> Any:
        """The data as this worker's kernel sees it."""
        return index

    def start(self, task: Subtrees) -> None:
        store, control, levels, self._task = self._search.store, self.control, self.levels, task
        reset_shape(self._search.shape, int(control["depth"][0]) + 2)
        control["status"], control["depth"], levels["opened"][0] = RUNNING, 0, False
        # Only a search of a database takes chunks, and a large graph has very many levels.
        levels["chunk"][: len(levels) * bool(self._extent.graphs)] = NONE
        control["fresh_chunk"], control["free_chunk"] = 1, NONE
        graphs, steps = task.shortcut or (None, ())
        graphs = np.arange(self._extent.graphs) if graphs is None else graphs
        store.task_steps[: len(steps)], control["task_steps"] = steps, len(steps)
        store.task_graphs[: len(graphs)], control["task_graphs"] = graphs, len(graphs)
        ranges = [*((step, step) for step in task.path), (task.first_step, task.last_step)]
        levels[["first_step", "last_step"]][: len(ranges)] = ranges
        control["task_depth"], control["root_kind"] = len(task.path), unpack(ranges[0][0])[2]

    def run_kernel(self) -> bool:
        return bool(self._advance())

    def position(self) -> tuple[int, ...]:
        depth, task = int(self.control["depth"][0]), self._task
        if depth <= len(task.path):
            return (*task.path, task.first_step)
        return (*self._search.shape.steps[:depth].tolist(), 0)

    def split(self) -> Subtrees | None:
        """Give away the later half of the shallowest children, so each task stays one run."""
        depth = int(self.control["depth"][0])
        for shallow in range(len(self._task.path), depth + 1):
            children = self._waiting_children(shallow)
            # The deepest level keeps a child, or two threads could pass one task back and forth.
            if len(children) > (shallow == depth):
                given = children[len(children) // 2 :]
                self._search.store.levels["end_child"][shallow] = given[0]
                return self._subtrees(shallow, given, is_given=True)
        return None

    def _graphs_holding(self, depth: int, children: Array) -> Array:
        frontier, level = self._search.frontier, self.levels[depth]
        streams = self._search.store.streams[level["first_stream"] : level["end_stream"]]
        is_hit = np.zeros(len(streams), bool)
        for first, count in frontier.candidates[["first_hit", "support"]][children].tolist():
            is_hit[frontier.hits["stream"][first : first + count] - level["first_stream"]] = True
        return self._positions[streams["graph"][is_hit]]

    @cached_property
    def _positions(self) -> Array:
        """Of each graph in the index."""
        return np.argsort(self._index.graphs["number"]).astype(np.int32)

    def _waiting_children(self, depth: int) -> Array:
        level = self._search.store.levels[depth]
        slots = np.arange(level["next_child"], level["end_child"] if level["opened"] else 0)
        children = self._search.frontier.candidates[slots]
        wanted = children["canonical"]
        if depth == len(self._task.path):
            steps = children["step"]
            wanted = wanted & (steps >= self._task.first_step) & (steps <= self._task.last_step)
        return slots[wanted]

    def _subtrees(self, depth: int, children: Array, is_given: bool) -> Subtrees:
        all_steps, shortcut = self._search.frontier.candidates["step"], None
        steps = all_steps[children[0] : self.levels["end_candidate"][depth]]
        if self._extent.graphs and len(steps) <= state.MOST_TASK_STEPS:
            # What a worker keeps is listed often, and seldom started afresh.
            own = self._task.shortcut.graphs if self._task.shortcut else None
            graphs = self._graphs_holding(depth, children) if is_given else own
            shortcut = Shortcut(graphs, steps.copy())
        first, last = all_steps[children[[0, -1]]].tolist()
        path = tuple(self._search.shape.steps[:depth].tolist())
        return Subtrees(path, first, last, self._task.attempt, shortcut)

    @property
    def levels(self) -> Array:
        return self._search.store.levels

    @property
    def has_arrived(self) -> bool:
        depth, task_depth = int(self.control["depth"][0]), len(self._task.path)
        return depth > task_depth or (depth == task_depth and bool(self.levels["opened"][depth]))

    def waiting_children(self, depth: int) -> tuple[Array, Array]:
        slots = self._waiting_children(depth)[: None if depth >= len(self._task.path) else 0]
        supports = self._search.frontier.candidates["support"][slots]
        is_due = supports >= self.control["floor"][0]
        return slots[is_due], supports[is_due]

    def room_to_grow(self, depth: int) -> int:
        """The size of the largest graphs that could still give it enough support."""
        if not self._extent.graphs:
            return 0
        level = self.levels[depth]
        stream = max(level["first_stream"], level["end_stream"] - max(1, self.control["floor"][0]))
        return int(self._index.graphs["vertex_count"][self._search.store.streams["graph"][stream]])

    def remaining(self) -> list[Subtrees]:
        if not self.has_arrived:
            return [self._task]
        depths = range(int(self.control["depth"][0]), len(self._task.path) - 1, -1)
        waiting = {each: self._waiting_children(each) for each in depths}
        return [
            self._subtrees(each, slots, is_given=False)
            for each, slots in waiting.items()
            if len(slots)
        ]

    def apply(self, demands: Demands) -> None:
        super().apply(demands)
        if demands.bar_code is not None:
            self._rules["bar_size"] = len(demands.bar_code)
            self._bar_code[: len(demands.bar_code)] = demands.bar_code

    def _allocate(self) -> None:
        room, extent, most_edges = self._room, self._extent, self._most_edges
        shape = new_shape(most_edges + 1)
        store = state.new_store(
            self.control, most_edges, extent.image_type, room.words, room.streams, extent.graphs
        )
        self._search = walk.Search(
            self.view_of(self._index, store, shape),
            store,
            state.new_frontier(len(self._index.kinds), room.candidates, room.hits),
            shape,
            new_walk(most_edges),
            new_flood(extent.most_vertices),
            self.program,
            _gauges(self.plan, most_edges),
            self._rules,
            self._bar_code,
            self.output,
        )
        self._advance = with_arguments(walk.advance, self._search)

    def make_room(self, status: int) -> list[Subtrees]:
        left, name = self.remaining(), _FULL_ARRAYS[status]
        self._room = replace(self._room, **{name: longer(getattr(self._room, name))})
        self._allocate()
        return left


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
    rules["prunes"] = plan.pushed and bool(plan.checked or plan.ranking)
    rules["reports_covers"] = plan.shows_cover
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
