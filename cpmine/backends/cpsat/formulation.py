"""A plan as a CP-SAT model. Each of its patterns is one solution."""

from collections.abc import Iterator
from contextlib import contextmanager

from cpmine.backends.cpsat.compiler import ExpressionCompiler
from cpmine.backends.cpsat.encodings import EncodedItems, NotEncodableError
from cpmine.backends.cpsat.languages import encode
from cpmine.backends.cpsat.linear import Linear
from cpmine.backends.cpsat.model import MOST_TERMS, Model, exact_integer
from cpmine.backends.cpsat.numbers import Ratio
from cpmine.backends.gates import FALSE
from cpmine.backends.members import MemberVariables
from cpmine.backends.native.sets.setting import setting_of
from cpmine.errors import Place, TooLargeError
from cpmine.planning.plan import Constraint, Plan
from cpmine.query.model import Best, Clause


class Formulation:
    def __init__(self, plan: Plan, most_terms: int = MOST_TERMS, with_ranking: bool = True) -> None:
        self.plan, self.setting, self.model = plan, setting_of(plan), Model(most_terms)
        self.left_out: dict[Clause, str] = {}
        """The clauses that have a part with no encoding, and which part that is."""
        with _blaming(plan.query.data.file.place):
            self.choices = MemberVariables(self.model, plan, self.setting)
            self.pattern = encode(self.model, plan.space, self.choices.sides)
            self.compiler = ExpressionCompiler(self.pattern, plan.compiler.rows)
            self._keep_within_limits()
        self.uses = {c.register: self._require(c) for c in plan.checked if plan.pushed}
        """By register, what becomes of each constraint."""
        self.axes = self._axes() if with_ranking else []
        """The measures of the ranking, signed so that higher is better, if all have an encoding."""

    @property
    def objective(self) -> Linear | None:
        """The measure of a top-k, if it is linear and always defined."""
        return self.axes[0].numerator if len(self.axes) == 1 and self.axes[0].is_plain else None

    @property
    def is_linear(self) -> bool:
        return "int_prod" not in self.model.functions

    @property
    def holds_extremal(self) -> bool:
        """Whether the model has the step such as `closed` that the plan leaves to the search."""
        has_cover = isinstance(self.pattern, EncodedItems)
        return self.plan.extremal is None or (has_cover and self.plan.extremal != "locally_maximal")

    def _keep_within_limits(self) -> None:
        pattern, plan, model = self.pattern, self.plan, self.model
        member_set, floor = plan.query.language.member_set or "", plan.limits.floor
        ranges = {name: plan.limits.sizes[name] for name in pattern.sides}
        ranges[member_set] = 1, plan.most_members
        if floor:
            # Refuse a hopeless size before building any of it.
            entries = sum(self.setting.roots["support"].tolist())
            model.spend(entries // 4 if plan.query.language.stores_cover else 0)
            ranges["cover"] = plan.limits.sizes["cover"]
        for name, limits in ranges.items():
            pattern.sizes[name] = model.within(pattern.size(name), *limits)
        if not isinstance(pattern, EncodedItems):
            return
        is_extremal = plan.extremal is not None and self.holds_extremal
        is_full = (
            model.is_zero(pattern.sizes[member_set] - plan.most_members) if is_extremal else FALSE
        )
        for item, has in pattern.members.items() if floor or is_extremal else ():
            is_rare = model.is_negative(pattern.support_with(item) - floor)
            model.require(~has, ~is_rare)
            if is_extremal:
                model.require(has, is_full, ~pattern.is_in_every_row(item))
            if plan.extremal == "maximal":
                model.require(has, is_full, is_rare)

    def _require(self, constraint: Constraint) -> str:
        self.compiler.left_out.clear()
        with _blaming(constraint.clause.place):
            self.model.require(self.compiler.truth(constraint.expression).possible)
        if not self.compiler.left_out:
            return "in the model, exactly"
        self.left_out[constraint.clause] = part = self.compiler.left_out[0]
        return f"checked on each solution, as the model cannot hold {part}"

    def _axes(self) -> list[Ratio]:
        if self.plan.ranking is None:
            return []
        step, axes = self.plan.ranking.step, []
        for clause in step.measures:
            try:
                with _blaming(clause.place):
                    axes.append(value := self.compiler.number(self.plan.measures[clause]))
                    # Comparing it with a value that it has taken multiplies the two sides.
                    above, below = (
                        self.model.magnitude(side.factored(with_constant=True)[1])
                        for side in (value.numerator, value.denominator)
                    )
                    exact_integer(2 * above * below)
            except NotEncodableError as failure:
                self.left_out[clause] = str(failure)
                return []
        return [-axes[0]] if isinstance(step, Best) and step.lowest else axes


@contextmanager
def _blaming(place: Place) -> Iterator[None]:
    try:
        yield
    except TooLargeError as failure:
        raise TooLargeError(failure.cause, place) from None
