"""The Boolean structure of a query, as clauses over members and atoms."""

import numpy as np

from cpmine.backends.gates import FALSE, TRUE, Clauses, Literal
from cpmine.backends.members import MemberVariables
from cpmine.backends.native.sets.setting import setting_of
from cpmine.data.rows import is_local
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Aggregate, Constant, Expression, Operation, walk
from cpmine.query.values import as_truth

_MANY_MEMBER_TESTS = 200


class Structure:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.setting, self.formula = plan, setting_of(plan), Clauses()
        self._choices = MemberVariables(self.formula, plan, self.setting)
        self.atoms: dict[Expression, int] = {}
        """The variable of each condition that is left to the bounds program."""
        self.uses: dict[int, str] = {}
        """By register, what becomes of each constraint."""
        self.is_mostly_clauses = is_mostly_clauses(plan)
        for constraint in plan.checked if plan.pushed else []:
            self._met: set[str] = set()
            self.formula.require(self._literal(constraint.expression))
            self.uses[constraint.register] = " and ".join(sorted(self._met)) or "clauses"
            if constraint.kind.name == "unclassified":
                self.uses[constraint.register] += "; checked on each solution"

    def _literal(self, condition: Expression) -> Literal:
        match condition:
            case Constant(value):
                return TRUE if as_truth(value) else FALSE
            case Operation("and" | "or" as operator, operands):
                self._met.add("clauses")
                join = self.formula.all_of if operator == "and" else self.formula.any_of
                return join([self._literal(each) for each in operands])
            case Operation("not", (operand,)):
                return ~self._literal(operand)
            case Operation("claim", (operand, _)):
                return self._literal(operand)
        if test := member_test(condition, self.plan):
            (count, has_one), sides = test, self._choices.sides
            chosen = self.plan.compiler.rows.chosen(count.element, count.condition)
            drawn = [sides[name]] if (name := count.element.set_name) in sides else sides.values()
            rows = np.flatnonzero(chosen).tolist()
            some = self.formula.any_of(side.get(row, FALSE) for side in drawn for row in rows)
            self._met.add("clauses")
            return some if has_one else ~some
        self._met.add("propagators on its bounds")
        if condition not in self.atoms:
            self.atoms[condition] = self.formula.variable()
        return self.atoms[condition]


def is_mostly_clauses(plan: Plan) -> bool:
    parts = (part for each in plan.checked for part in walk(each.expression))
    return sum(member_test(part, plan) is not None for part in parts) >= _MANY_MEMBER_TESTS


def member_test(condition: Expression, plan: Plan) -> tuple[Aggregate, bool] | None:
    """If a condition says that there is a member of some kind, or none: their count, and which."""
    match condition:
        case Operation(">=", (Aggregate() as count, Constant(1))) | Operation(
            ">", (Aggregate() as count, Constant(0))
        ):
            has_one = True
        case Operation(">=", (Constant(0), Aggregate() as count)) | Operation(
            ">", (Constant(1), Aggregate() as count)
        ):
            has_one = False
        case _:
            return None
    language = plan.query.language
    of_members = count.element.set_name in (language.member_set, "body", "head")
    return (
        (count, has_one) if of_members and count.function == "count" and is_local(count) else None
    )
