"""One thread's share of a search in one large graph."""

import numpy as np

from cpmine.backends.native.callbacks import Questions
from cpmine.backends.native.motifs import candidates as _hooks_of_growth  # noqa: F401
from cpmine.backends.native.motifs import domains, matching, support
from cpmine.backends.native.motifs.host import Host
from cpmine.backends.native.motifs.overlaps import TooManyError
from cpmine.backends.native.motifs.packing import Findings, Packer
from cpmine.backends.native.subgraphs.state import TOO_HARD, Store
from cpmine.backends.native.subgraphs.worker import Extent, Room, SubgraphWorker, Subtrees
from cpmine.backends.native.tasks import Pass
from cpmine.jit import Array
from cpmine.languages.space import short_text
from cpmine.languages.subgraph.matching import new_match
from cpmine.languages.subgraph.motif_space import MotifSpace
from cpmine.languages.subgraph.shape import NONE, Shape
from cpmine.planning.plan import Plan
from cpmine.planning.program import FOR_OUTPUTS

# About a second of solving. A pattern that needs more waits for the next round.
_FIRST_EFFORT, EFFORT_GROWTH = 30_000_000, 4


class MotifWorker(SubgraphWorker):
    def __init__(self, plan: Plan, host: Host, room: Room, findings: Findings) -> None:
        assert isinstance(plan.space, MotifSpace)
        self._space, self._questions = plan.space, Questions(self._answer, self.stop)
        self._findings = findings
        super().__init__(plan, host, room, Extent(0, 0, len(plan.space.measures), np.dtype("i4")))

    def view_of(self, host: Host, store: Store, shape: Shape) -> support.MotifData:
        most = len(shape.vertices)
        matcher = domains.Matcher(
            host,
            store.control,
            store.words,
            shape,
            np.zeros(1, domains.FACTS),
            np.zeros(most, domains.SLOT),
            new_match(most),
            np.zeros(most, matching.PLACE),
            np.full(64 * host.label_words[-1], NONE, np.int32),
            np.zeros(len(self._space.database.sources), bool),
        )
        settings = np.zeros(1, support.SETTINGS)
        settings["ask"], settings["needs_exact_support"] = (
            self._questions.address,
            _needs_exact(self.plan),
        )
        self.packer = Packer(matcher, self._findings)
        self._data = support.MotifData(
            host.kinds, matcher, measures_of(self.plan, self._space), settings
        )
        return self._data

    def start(self, task: Subtrees) -> None:
        super().start(task)
        self._data.settings["effort"] = min(_FIRST_EFFORT * EFFORT_GROWTH**task.attempt, 1 << 60)

    def run_kernel(self) -> bool:
        done = super().run_kernel()
        self._questions.raise_failure()
        return done

    def load_kernel(self) -> None:
        super().load_kernel()
        self.packer.load_kernel()

    def stop(self) -> None:
        super().stop()
        self.packer.stop()

    def make_room(self, status: int) -> list[Subtrees]:
        if status != TOO_HARD:
            return super().make_room(status)
        depth = int(self.control["depth"][0])
        *path, step = self._data.matcher.shape.steps[:depth].tolist()
        self._search.store.levels["next_child"][depth - 1] += 1
        task = Subtrees(tuple(path), step, step, self._task.attempt + 1)
        self.put_off.append(Pass(self.demands.floor, self.demands.ceiling, [task]))
        return self.remaining()

    def _answer(self, question: int) -> float:
        number, is_exact = divmod(question, 2)
        known, name = self._data.measures[number], list(self._space.measures.values())[number]
        floor = int(known["floor"] if number else self.control["floor"][0])
        try:
            return float(self.packer.refine(name, known, floor, bool(is_exact), self._task.attempt))
        except TooManyError as cause:
            code = self._data.matcher.shape.steps[: self.control["depth"][0]].copy()
            self.undecided.append(f"For its {name}, {short_text(self._space, code)} has {cause}")
            known["low"] = known["high"] = 0
            return 1.0


def measures_of(plan: Plan, space: MotifSpace) -> Array:
    sets, sizes = plan.compiler.set_names, plan.limits.sizes
    rows = [
        (sets.index(name), sizes[name][0], 0, 0, measure == "mni", measure != "mis_edge")
        for name, measure in space.measures.items()
    ]
    return np.array(rows, support.MEASURE)


def _needs_exact(plan: Plan) -> bool:
    """Whether it is shown, or patterns are compared by it, or the search makes passes over it."""
    is_shown = plan.program.wanted[plan.compiler.set_names.index("cover")] & FOR_OUTPUTS
    return bool(is_shown or plan.ranking or plan.compares_covers)
