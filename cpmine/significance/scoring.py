"""How far a pattern's measure lies above its values in some reference data sets.

Raw values would let common patterns hide all others.
"""

from collections.abc import Callable, Sequence

import numpy as np

from cpmine.jit import Array
from cpmine.measuring import in_parts, measure, members_in
from cpmine.patterns.ragged import Ragged
from cpmine.planning.plan import Plan


class StandardScores:
    def __init__(
        self,
        references: Sequence[Plan],
        typical: Ragged,
        share_sets: bool,
        should_stop: Callable[[], bool],
    ) -> None:
        """`typical` are patterns of random data. With `share_sets`, those have one cover in all."""
        self._references, self._share_sets, self._should_stop = references, share_sets, should_stop
        self._moments: dict[bytes, tuple[float, float]] = {}
        # Without this, a pattern that never varies in the references would score without bound.
        self._least_variance = self._moments_of(typical)[1].mean() if len(typical) else 0.0

    def __call__(self, codes: Ragged, values: Array) -> Array:
        """An undefined value is no surprise, and neither is an infinity that chance reaches."""
        means, variances = self._moments_of(codes)
        with np.errstate(all="ignore"):
            gaps = np.where(np.isclose(values, means, rtol=1e-9, atol=0), 0, values - means)
            scores = gaps / np.sqrt(variances + self._least_variance)
        return np.where(np.isnan(scores) | (gaps == 0), -np.inf, scores)

    def _moments_of(self, codes: Ragged) -> Array:
        """The mean and the variance of each pattern's measure in the references."""
        keys = _keys_of(codes)
        rows = {key: row for row, key in enumerate(keys) if key not in self._moments}
        if rows and not self._should_stop():
            for part in in_parts(self._references[0].space, codes.take(np.array([*rows.values()]))):
                self._measure(part)
        # After a stop nothing is scored any more, so the gaps are of no account.
        return np.array([self._moments.get(key, (0, 0)) for key in keys]).reshape(-1, 2).T

    def _measure(self, codes: Ragged) -> None:
        shared, columns = members_in(self._references[0].space, codes), []
        for plan in self._references:
            if self._should_stop():
                return
            members = shared if self._share_sets else members_in(plan.space, codes)
            columns.append(measure(plan, codes, members, self._should_stop)[:, 0])
        values = np.nan_to_num(columns, nan=0, posinf=np.inf, neginf=0)
        variances = np.where(np.isinf(values), 0, values).var(axis=0)
        moments = zip(values.mean(axis=0).tolist(), variances.tolist(), strict=True)
        self._moments.update(zip(_keys_of(codes), moments, strict=True))


def raw_scores(codes: Ragged, values: Array) -> Array:
    return np.where(np.isnan(values), -np.inf, values)


def _keys_of(codes: Ragged) -> list[bytes]:
    return [codes[row].tobytes() for row in range(len(codes))]
