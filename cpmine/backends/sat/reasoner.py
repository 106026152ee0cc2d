"""The propagators of one search, as Python calls them."""

from dataclasses import replace

import numpy as np

from cpmine.backends.gates import in_dimacs
from cpmine.backends.native.sets.inspector import without_search
from cpmine.backends.native.sets.setting import setting_of
from cpmine.backends.native.sets.state import KEEP_ALL
from cpmine.backends.native.sets.worker import Children, Room, SetWorker
from cpmine.backends.sat import propagators
from cpmine.backends.sat.propagators import CONFLICT, FIRST_CHOICE, Assignment
from cpmine.backends.sat.structure import Structure
from cpmine.jit import Array
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Operation
from cpmine.query.model import Best


class Reasoner(SetWorker):
    def __init__(self, structure: Structure) -> None:
        plan = _bounding_only_atoms(structure)
        # The variables are numbered by the roots of the whole plan.
        setting = without_search(plan, replace(setting_of(plan), roots=structure.setting.roots))
        rules, roots, ranking = setting.rules, setting.roots, plan.ranking
        rules[["reports_covers", "hashes_covers"]] = False
        if plan.limits.capped or not setting.fitting.row_count:
            rules["keep"] = KEEP_ALL
        super().__init__(
            plan, setting, Room(3 * len(roots) + 8, 4 * len(setting.fitting.every_row), 1)
        )
        nothing, count = np.zeros(0, np.int64), structure.formula.variables + 1
        self.start(Children(nothing, nothing, roots, 0, 0))
        self.choices = slice(FIRST_CHOICE, FIRST_CHOICE + (len(roots) << rules["side_bits"][0]))
        atoms = np.array(list(map(in_dimacs, structure.atoms.values())), np.int64)
        self._read = np.concatenate([np.arange(count)[self.choices], atoms])[::-1]
        cuts_ties = bool(ranking and isinstance(ranking.step, Best) and not ranking.step.ties)
        facts = (0, bool(len(atoms) or ranking), plan.reads_order, cuts_ties)
        self._given = Assignment(
            np.array([facts], propagators.FACTS),
            roots["element"].copy(),
            atoms,
            np.zeros(len(atoms), np.int8),
            np.zeros(count, np.int8),
            np.zeros(count, np.int64),
        )
        self._first_open = self._given.facts["first_open"]
        self._propagate = self.calling(propagators.propagate, self._given)
        self.apply(replace(self.demands, floor=plan.limits.floor))
        self.infer(self._given.values)

    @property
    def next_decision(self) -> int:
        return int(self._first_open[0])

    def infer(self, values: Array) -> list[int] | None:
        """The literals that follow from an assignment, or None if it is refuted."""
        self._given.values[:] = values
        count = self._propagate(0)
        self.questions.raise_failure()
        return None if count == CONFLICT else self._given.literals[:count].tolist()

    def reason(self, values: Array, inferred: int = 0) -> list[int]:
        """A short clause by which a literal follows from an assignment, or that refutes it."""
        self._given.values[:] = values
        self._given.values[abs(inferred)] = -np.sign(inferred)
        # What is dropped first is seldom needed: absences, and within each kind the latest.
        literals = self._read * values[self._read]
        literals = np.concatenate([literals[literals < 0], literals[literals > 0]])
        self._given.literals[: len(literals)] = literals
        count = self._propagate(len(literals)) if len(literals) else 0
        self.questions.raise_failure()
        return [inferred] * bool(inferred) + list((-self._given.literals[:count]).tolist())


def _bounding_only_atoms(structure: Structure) -> Plan:
    """The plan with a program whose checks are the atoms, and that skips what clauses say."""
    plan, whole = structure.plan, structure.plan.program
    checks = list(map(plan.compiler.register, structure.atoms))
    goal = [*whole.axes.tolist(), *whole.goal[["reaches_bar", "beats_bar"]][0].tolist()]
    program = plan.compiler.build(checks, [], plan.limits.allowed, goal if plan.ranking else [])
    program.checks["final"] = [
        isinstance(atom, Operation) and atom.operator == "every_prefix" for atom in structure.atoms
    ]
    program = program._replace(goal=whole.goal, axes=whole.axes, front=whole.front)
    primitives = {r: each for r, each in plan.primitives.items() if program.wanted[r]}
    return replace(plan, program=program, primitives=primitives)
