"""Patterns as features for scikit-learn."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cpmine.api import load, mine_query
from cpmine.errors import CpmineError, DataError, Place, optional_module
from cpmine.matching.adapting import adapted_query, lenient
from cpmine.matching.finding import covers_of, locate
from cpmine.options import Options
from cpmine.plug_ins import PlugIn, load_plug_ins
from cpmine.query.document import from_object
from cpmine.query.load import load_query
from cpmine.query.model import Query

optional_module("sklearn", "cpmine.sklearn", "scikit-learn")

from scipy import sparse  # noqa: E402
from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402


class PatternFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """One column for each pattern, with a 1 in the row of each record that holds it.

    `query` is a path or a dict, which `fit` mines on X. The query reads y as the attribute named
    `target`. Or it is the path of a saved result, whose patterns are used as they are.
    """

    def __init__(
        self,
        query: str | os.PathLike[str] | Mapping[str, Any],
        params: Mapping[str, Any] | None = None,
        target: str = "y",
        jobs: int | None = None,
        plugins: Iterable[PlugIn] = (),
    ) -> None:
        self.query, self.params, self.target = query, params, target
        self.jobs, self.plugins = jobs, plugins

    def fit(self, X: Any, y: Any = None) -> "PatternFeatures":
        if not isinstance(self.query, Mapping) and Path(self.query).suffix.lower() == ".parquet":
            result = load(self.query)
        else:
            settings = from_object(self.params, "params").mapping("params")
            query = load_query(self.query, settings, load_plug_ins(self.plugins))
            _require_cover(query)
            targets = {} if y is None else {self.target: np.asarray(y).ravel().tolist()}
            result = mine_query(
                lenient(query, targets=targets), _as_records(X), Options(jobs=self.jobs)
            )
        if not result:
            raise CpmineError(f"there is no pattern to make a feature of. {result.summary}")
        self.patterns_ = [pattern.text for pattern in result]
        self.origin_ = result.delivery().layout.origin()
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        records = _as_records(X)
        query = adapted_query(self.origin_, records, {}, load_plug_ins(self.plugins))
        _require_cover(query)
        query = lenient(
            replace(query, where=(), keep=(), show=(), hidden_attributes=()), where=(), tables={}
        )
        found = locate(replace(query, data=replace(query.data, where=())), records, self.patterns_)
        covers, shape = (
            covers_of(found, len(self.patterns_)),
            (len(found.space.record_ids()), len(self.patterns_)),
        )
        indices = (each.astype(np.int32) for each in (covers.items, covers.starts))
        return sparse.csc_matrix((np.ones(len(covers.items)), *indices), shape).tocsr()

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.array(self.patterns_, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


def _require_cover(query: Query) -> None:
    others = query.language.other_supports
    if not query.language.stores_cover or any(
        getattr(part, "name", "") in others for part in query.parts()
    ):
        raise CpmineError("features need patterns that records hold: a query with a `cover`.")


def _as_records(records: Any) -> Any:
    if isinstance(records, str | os.PathLike):
        raise DataError("X is the records themselves, such as a list or a frame.", Place("data"))
    is_one_column = getattr(records, "shape", ())[1:] == (1,) and not hasattr(records, "columns")
    return records.ravel() if is_one_column and records.dtype.kind in "OU" else records
