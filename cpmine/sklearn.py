"""Patterns as features for scikit-learn."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cpmine.api import load, mine_query
from cpmine.data.rows import attributes_in
from cpmine.errors import CpmineError, DataError, Place, optional_module
from cpmine.matching.adapting import adapted_query, lenient
from cpmine.matching.finding import covers_of, locate
from cpmine.options import Options
from cpmine.parsing.load import load_query
from cpmine.plug_ins import PlugIn, load_plug_ins
from cpmine.query.document import from_object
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

    def fit(self, X: Any, y: Any = None) -> PatternFeatures:
        if not isinstance(self.query, Mapping) and Path(self.query).suffix.lower() == ".parquet":
            result = load(self.query)
        else:
            settings = from_object(self.params, "params").mapping("params")
            query = load_query(self.query, settings, load_plug_ins(self.plugins))
            _require_cover(query)
            targets = (
                {self.target: np.asarray(y).ravel().tolist()}
                if y is not None and _reads(query, self.target)
                else {}
            )
            result = mine_query(
                lenient(query, targets=targets), _as_records(X), Options(jobs=self.jobs)
            )
            if not result.complete:
                raise CpmineError(f"the features would be incomplete. {result.summary}")
            self.matrix_width_ = _width_of(X)
        if not result:
            raise CpmineError(f"there is no pattern to make a feature of. {result.summary}")
        self.patterns_ = [pattern.text for pattern in result]
        self.origin_ = result.delivery().layout.origin()
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        if (width := getattr(self, "matrix_width_", None)) and _width_of(X) not in (width, None):
            raise DataError(
                f"X has {_width_of(X)} columns, and had {width} in `fit`.", Place("data")
            )
        records = _as_records(X)
        query = adapted_query(self.origin_, records, {}, load_plug_ins(self.plugins))
        _require_cover(query)
        query = replace(query, where=(), keep=(), show=(), hidden_attributes=())
        found = locate(_unfiltered(query), records, self.patterns_)
        ids = found.space.record_ids()
        rows = np.arange(len(ids))
        if query.data.where and _has_lines(query, records):
            # A condition on lines says what is in a record, and every record still gets its row.
            found, row_of = (
                locate(query, records, self.patterns_),
                dict(zip(ids, rows, strict=True)),
            )
            rows = np.array([row_of[each] for each in found.space.record_ids()], int)
        covers = covers_of(found, len(self.patterns_))
        indices = (each.astype(np.int32) for each in (rows[covers.items], covers.starts))
        shape = len(ids), len(self.patterns_)
        return sparse.csc_matrix((np.ones(len(covers.items)), *indices), shape).tocsr()

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.array(self.patterns_, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


def _require_cover(query: Query) -> None:
    if not query.language.stores_cover or query.is_on_one_graph:
        raise CpmineError("features need patterns that records hold: a query with a `cover`.")


def _reads(query: Query, name: str) -> bool:
    expressions = (each.expression for each in (*query.clauses(), *query.data.where))
    names = {attribute.name.casefold() for each in expressions for attribute in attributes_in(each)}
    return name.casefold() in names or bool(query.data.query and _reads(query.data.query, name))


def _unfiltered(query: Query) -> Query:
    inner = query.data.query and _unfiltered(query.data.query)
    return replace(query, data=replace(query.data, where=(), tables={}, query=inner))


def _has_lines(query: Query, records: Any) -> bool:
    is_long = "long" in query.language.formats and not query.data.codings and not query.data.query
    return is_long and hasattr(records, "columns")


def _width_of(records: Any) -> int | None:
    """Of a matrix, whose items are its column numbers."""
    shape: Any = () if hasattr(records, "columns") else getattr(records, "shape", ())
    return shape[1] if len(shape) == 2 else None


def _as_records(records: Any) -> Any:
    if isinstance(records, str | os.PathLike):
        raise DataError("X is the records themselves, such as a list or a frame.", Place("data"))
    is_one_column = getattr(records, "shape", ())[1:] == (1,) and not hasattr(records, "columns")
    return records.ravel() if is_one_column and records.dtype.kind in "OU" else records
