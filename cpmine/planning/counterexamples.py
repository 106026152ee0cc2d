"""The exact test of one set against a claim."""

import numpy as np

from cpmine.errors import QueryError
from cpmine.jit import Array
from cpmine.languages.space import PatternRows, Space, short_text
from cpmine.planning.plan import Constraint
from cpmine.query.values import as_truth


def refuse_counterexample(space: Space, constraint: Constraint, code: Array) -> None:
    def holds(members: Array) -> bool:
        return as_truth(PatternRows(space, members).value(constraint.expression))

    if holds(code) and not any(holds(np.delete(code, position)) for position in range(len(code))):
        assert constraint.claim is not None
        raise QueryError(
            f"{constraint.claim.name} is not loose anti-monotone: {short_text(space, code)} meets "
            "it, but no set with one element less does. Remove its `property`.",
            constraint.clause.place,
        )
