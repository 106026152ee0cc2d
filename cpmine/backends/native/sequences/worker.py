"""One thread's share of a search over sequences: its arrays and its tasks."""

from dataclasses import dataclass, replace

import numpy as np

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.ranges import RangeWorker
from cpmine.backends.native.sequences import state, walk
from cpmine.backends.native.sequences.state import NONE, Index, State
from cpmine.backends.native.worker import longer
from cpmine.jit import Array, with_arguments
from cpmine.planning.plan import Plan


@dataclass(frozen=True)
class Continuations:
    """The children of a prefix whose keys are in a range, with all their descendants."""

    path: tuple[int, ...] = ()
    first_key: int = 0
    end_key: int = walk.END_KEY


@dataclass(frozen=True)
class Room:
    """Array lengths to start with. Memory is used only as far as it is touched."""

    rows: int = 1 << 22
    children: int = 1 << 18
    patterns: int = 1 << 14


class SequenceWorker(RangeWorker[Continuations]):
    def __init__(self, plan: Plan, index: Index, rules: Array, room: Room) -> None:
        super().__init__(plan)
        self._index, self._room, self._task = index, room, Continuations()
        count, depth = len(index.sequence_starts) - 1, int(rules["most_items"][0]) + 2
        items = next(iter(plan.space.domains.values())).table.length
        counters = np.zeros(2 * items + 2, state.COUNTER)
        counters["child"] = NONE
        self.control = np.zeros(1, state.CONTROL)
        self.output = self.new_output(room.patterns, depth, count)
        self._state = State(
            control=self.control,
            rules=rules,
            levels=np.zeros(depth + 1, state.LEVEL),
            code=np.zeros(depth, np.int64),
            matches=np.empty(2 * len(index.items) + 1, state.MATCH),
            counters=counters,
            seen_keys=np.empty(len(counters) + 1, np.int32),
            deadlines=np.full(count, np.iinfo(np.int32).max, np.int32),
            marks=np.zeros(max(items, count), np.int64),
            **self._pools(rules),
        )
        self._bind()

    def start(self, task: Continuations) -> None:
        self._task, count, levels = task, len(self._state.deadlines), self._state.levels
        levels[0] = 0
        levels[["end_row", "used_rows", "used_items"]][0] = count, count, len(self._index.items)
        self.control[["depth", "status", "has_arrived"]] = 0, RUNNING, False

    def run_kernel(self) -> bool:
        task = self._task
        return bool(self._advance(np.array(task.path, np.int64), task.first_key, task.end_key))

    def position(self) -> tuple[int, ...]:
        if not self.control["has_arrived"][0]:
            return *self._task.path, self._task.first_key
        depth = int(self.control["depth"][0])
        first, end = self.progress(depth)
        key = self._state.children["key"][first] if first < end else self._end_key(depth)
        return *self._state.code[:depth].tolist(), int(key)

    @property
    def levels(self) -> Array:
        return self._state.levels

    def waiting_children(self, depth: int) -> tuple[Array, Array]:
        children = np.arange(*self.progress(depth))
        supports = self._state.children["support"][children]
        is_due = supports >= self.control["floor"][0]
        return children[is_due], supports[is_due]

    def remaining(self) -> list[Continuations]:
        return super().remaining() if self.control["has_arrived"][0] else [self._task]

    def make_room(self, status: int) -> list[Continuations]:
        left = self.remaining()
        name = "rows" if status == state.ROWS_FULL else "children"
        self._room = replace(self._room, **{name: longer(len(getattr(self._state, name)))})
        self._state = self._state._replace(**self._pools(self._state.rules))
        self._bind()
        return left

    def _bind(self) -> None:
        self._advance = with_arguments(
            walk.advance, self._index, self._state, self.program, self.output
        )

    def _pools(self, rules: Array) -> dict[str, Array]:
        blanks = self._index.sequence_starts[:-1]
        rows = np.empty(self._room.rows + len(blanks), state.ROW)
        rows["entry"][: len(blanks)], rows["sequence"][: len(blanks)] = (
            blanks,
            np.arange(len(blanks)),
        )
        rows["end"][: len(blanks)], items = self._index.sequence_starts[1:], self._index.items
        if rules["projects"][0]:
            items = np.empty(len(rows) + 2 * len(items), np.int32)
            items[: len(self._index.items)] = self._index.items
        return {
            "items": items,
            "rows": rows,
            "row_times": np.empty(len(rows) * rules["has_limits"][0], np.int64),
            "children": np.empty(self._room.children, state.CHILD),
        }

    def progress(self, depth: int) -> tuple[int, int]:
        level = self._state.levels[depth]
        return int(level["next_child"]), int(level["end_child"])

    def _end_key(self, depth: int) -> int:
        """Past all that this worker has done below a level, and before all it has given away."""
        level = self._state.levels[depth]
        has_children = level["end_child"] > level["first_child"]
        return int(self._state.children["key"][level["end_child"] - 1]) + 1 if has_children else 0

    def part(self, depth: int, first: int, end: int) -> Continuations:
        keys, path = self._state.children["key"], tuple(self._state.code[:depth].tolist())
        return Continuations(path, int(keys[first]), int(keys[end - 1]) + 1)
