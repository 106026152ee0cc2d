"""One thread's share of a search over sets: its arrays, its tasks, and its questions to Python."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cpmine.backends.native.callbacks import Questions
from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.ranges import RangeWorker
from cpmine.backends.native.sets import state, walk
from cpmine.backends.native.sets.questions import Answerer
from cpmine.backends.native.sets.setting import Setting
from cpmine.backends.native.sets.state import NONE, State
from cpmine.backends.native.worker import longer
from cpmine.jit import Array, with_arguments
from cpmine.languages.sets.space import SetSpace
from cpmine.patterns.batch import Batch
from cpmine.planning.plan import Plan


@dataclass(frozen=True)
class Children:
    """Some children of a node, with all their descendants."""

    members: Array
    sides: Array
    candidates: Array
    first: int
    end: int
    position: tuple[int, ...] = ()


@dataclass(frozen=True)
class Room:
    """Array lengths to start with. Memory is used only as far as it is touched."""

    candidates: int = 1 << 20
    words: int = 1 << 22
    patterns: int = 1 << 14


class SetWorker(RangeWorker[Children]):
    def __init__(self, plan: Plan, setting: Setting, room: Room) -> None:
        super().__init__(plan)
        # A small start matters where there is a search for each snapshot.
        room = replace(room, candidates=min(room.candidates, (len(setting.elements) + 4) ** 2))
        self._data, self._setting, self._room = setting.fitting.new_data(), setting, room
        self._answerer, self.questions = Answerer(plan), Questions(self._answer, self.stop)
        most = int(setting.rules["most_members"][0]) + 2
        plug_ins = [
            (register, each.info.trend.value, 0) for register, each in plan.plug_ins.items()
        ]
        self.control = np.zeros(1, state.CONTROL)
        self.output = self.new_output(room.patterns, most, setting.fitting.row_count)
        self._state = State(
            control=self.control,
            rules=setting.rules.copy(),
            levels=np.zeros(most + 2, state.LEVEL),
            elements=setting.elements.copy(),
            members=np.zeros(most, np.int64),
            code=np.zeros(most, np.int64),
            plug_ins=np.array(plug_ins, state.PLUG_IN),
            history=np.tile(plan.program.registers[self.program.delays["target"]], most + 1),
            claims=setting.claims,
            **self._pools(0),
        )
        self._state.rules["ask"] = self.questions.address
        self._advance = self.calling(walk.advance)
        nothing = np.zeros(0, np.int64)
        self._task, self._fresh = (
            Children(nothing, nothing, self._state.candidates[:0], 0, 0),
            False,
        )

    def _answer(self, question: int) -> float:
        return self._answerer.answer(self._state, question)

    def start(self, task: Children) -> None:
        self._task, self._fresh = task, True
        count, width = len(task.candidates), len(self._setting.fitting.every_row)
        if count >= len(self._state.candidates):
            self._renew_pools(count)
        arrays, levels = self._state, self._state.levels
        arrays.candidates[:count] = task.candidates
        arrays.candidates["cover_length"][:count] = NONE
        arrays.elements["root_place"] = NONE
        arrays.elements["root_place"][task.candidates["element"]] = np.arange(count)
        arrays.words[:width] = self._setting.fitting.every_row
        levels[[0, -1]] = 0
        root, empty = levels[0], levels[-1]
        empty["cover_length"], empty["support"] = width, self._setting.fitting.row_count
        root["size"], root["end_candidate"] = len(task.members), count
        root["row_cost"] = self._setting.fitting.row_cost
        root["next_child"], root["end_child"] = task.first, task.end
        root["support"] = root["cover_length"] = NONE
        root["base"], root["end_word"], root["rarest_rank"] = (
            len(levels) - 1,
            width,
            len(arrays.elements),
        )
        self.control["depth"], self.control["status"] = 0, RUNNING

    def run_kernel(self) -> bool:
        task, fresh, self._fresh = self._task, self._fresh, False
        done: bool = self._advance(task.members, task.sides, fresh)
        self.questions.raise_failure()
        return done

    def take_batch(self) -> Batch | None:
        space = self.plan.space
        assert isinstance(space, SetSpace)
        return (batch := super().take_batch()) and replace(
            batch, codes=space.as_listed(batch.codes)
        )

    def position(self) -> tuple[int, ...]:
        return self._position_of(depth := int(self.control["depth"][0]), self.progress(depth)[0])

    @property
    def levels(self) -> Array:
        return self._state.levels

    def waiting_children(self, depth: int) -> tuple[Array, Array]:
        level, rules, arrays = self.levels[depth], self._state.rules[0], self._state
        children = np.arange(level["next_child"], level["end_child"])
        candidates = arrays.candidates[children >> rules["side_bits"]]
        heads = np.count_nonzero(
            arrays.elements["side"][arrays.members[: level["size"]]] == state.IN_HEAD
        )
        open_sides = state.IN_HEAD * (heads < rules["most_head"]) + state.IN_BODY * (
            level["size"] - heads < rules["most_body"]
        )
        sides = (state.IN_BODY + (children & rules["side_bits"])) & open_sides
        is_due = (arrays.elements["allowed_sides"][candidates["element"]] & sides) > 0
        is_due &= candidates["support"] >= self.control["floor"][0]
        return children[is_due], candidates["support"][is_due]

    def make_room(self, status: int) -> list[Children]:
        left = self.remaining()
        name = "words" if status == state.WORDS_FULL else "candidates"
        self._room = replace(self._room, **{name: longer(len(getattr(self._state, name)))})
        self._renew_pools(0)
        return left

    def _renew_pools(self, candidates: int) -> None:
        self._state = self._state._replace(**self._pools(candidates))
        self._advance = self.calling(walk.advance)

    def calling(self, kernel: Callable[..., Any], *others: Any) -> Callable[..., Any]:
        """A kernel on the present arrays of this worker."""
        return with_arguments(kernel, self._data, self._state, self.program, self.output, *others)

    def _pools(self, candidates: int) -> dict[str, Array]:
        width = len(self._setting.fitting.every_row)
        words = self._room.words * (width > 0) + 2 * width
        return state.new_pools(self._room.candidates + candidates, words)

    def progress(self, depth: int) -> tuple[int, int]:
        level = self._state.levels[depth]
        offset = level["first_candidate"] << self._state.rules["side_bits"][0]
        return int(level["next_child"] - offset), int(level["end_child"] - offset)

    def _position_of(self, depth: int, child: int) -> tuple[int, ...]:
        return (
            *self._task.position,
            *(self.progress(each)[0] - 1 for each in range(depth)),
            child,
        )

    def part(self, depth: int, first: int, end: int) -> Children:
        arrays, level = self._state, self._state.levels[depth]
        members = arrays.members[: level["size"]].copy()
        candidates = arrays.candidates[level["first_candidate"] : level["end_candidate"]].copy()
        sides = arrays.elements["side"][members].astype(np.int64)
        return Children(members, sides, candidates, first, end, self._position_of(depth, 0)[:-1])
