"""What the kernel asks Python: the values of plug-ins, and exact verdicts on close calls."""

import math

import numpy as np

from cpmine.backends.native.sets import bounds
from cpmine.backends.native.sets.state import State
from cpmine.errors import QueryError
from cpmine.jit import Array
from cpmine.languages.space import PatternRows, short_text
from cpmine.planning.counterexamples import refuse_counterexample
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Primitive
from cpmine.query.values import as_float, as_number, as_truth
from cpmine.query.vocabulary import Trend


class Answerer:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._checked = plan, plan.checked

    def answer(self, state: State, question: int) -> float:
        number, question = divmod(question, 4)
        code = state.code[: state.control["size"][0]].copy()
        if question == bounds.CHECK_HOLDS:
            pattern = PatternRows(self._plan.space, code)
            return float(as_truth(pattern.value(self._checked[number].expression)))
        if question == bounds.CLAIM_FAILS:
            refuse_counterexample(self._plan.space, self._checked[number], code)
            return 0.0
        primitive = self._plan.primitives[int(state.plug_ins["register"][number])]
        if question == bounds.VALUE_OF_MEMBERS:
            return self._value(primitive, code)
        return self._value_with_open(primitive, code, state)

    def _value(self, primitive: Primitive, code: Array) -> float:
        exact = as_number(PatternRows(self._plan.space, code).primitive(primitive))
        value = as_float(exact)
        # The kernel takes a whole number at its word.
        return math.nextafter(value, math.inf) if value.is_integer() and value != exact else value

    def _value_with_open(self, primitive: Primitive, code: Array, state: State) -> float:
        if primitive.info.trend == Trend.EITHER:
            return math.nan
        first, end = state.control[["first_open", "end_open"]][0].tolist()
        others = state.candidates["element"][first:end]
        if state.rules["peels"][0]:
            others = np.flatnonzero(state.elements["allowed_sides"])
        larger = np.union1d(state.members[: len(code)], others)
        value = self._value(primitive, larger)
        change = value - self._value(primitive, code) if len(code) else 0
        if change and (change > 0) != (primitive.info.trend == Trend.RISES):
            direction = (primitive.info.trend.name or "").lower()
            cause = f"the plug-in {primitive.name} is declared as `{direction}`, but it goes the "
            pattern = short_text(self._plan.space, code)
            raise QueryError(f"{cause}other way as {pattern} grows.", primitive.place)
        return value
