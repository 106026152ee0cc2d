"""The n-sets of a relation, which may have holes."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce

import numpy as np

from cpmine.data.names import lookalikes
from cpmine.data.relations import Relation
from cpmine.errors import counted
from cpmine.jit import Array
from cpmine.languages.blocks import COLUMN
from cpmine.languages.blocks.space import BlockSpace
from cpmine.query.expressions import Expression, Primitive, apply, size_of
from cpmine.query.values import Value
from cpmine.query.vocabulary import Language, set_of_column


class NsetSpace(BlockSpace):
    has_holes = True

    def __init__(self, language: Language, relation: Relation) -> None:
        tables = {name: table for name, (table, _) in relation.columns.items()}
        parts = tuple(map(set_of_column, tables))
        sets = {**language.sets, **dict.fromkeys(parts, COLUMN)}
        shape = " x ".join(f"{table.length:,} {name}" for name, table in tables.items())
        notes = (n for t in tables.values() for n in (*t.notes, *lookalikes(t["name"].texts())))
        super().__init__(
            replace(language, sets=sets, parts=parts),
            list(relation.columns.values()),
            relation.tuples,
            {},
            "; ".join(
                (f"{counted(len(relation.tuples), 'tuple')} over {shape}", *relation.notes, *notes)
            ),
        )
        self.learnt = {"codings": dict.fromkeys(tables, "text")}

    def bind(self, primitive: Primitive) -> Expression:
        if primitive.name != "volume":
            return primitive
        sizes: list[Expression] = [size_of(name) for name in self.language.parts]
        return reduce(partial(apply, "*"), sizes)

    def primitive(self, code: Array, primitive: Primitive) -> Value:
        inside = self.tuples[np.isin(self.tuples, code).all(axis=1)]
        sizes = np.diff(np.searchsorted(code, self.starts)).tolist()
        if primitive.name == "holes":
            return Fraction(math.prod(sizes) - len(inside))
        counts = np.split(
            np.bincount(inside.ravel(), minlength=self.starts[-1])[code], np.cumsum(sizes)
        )
        pairs = zip(sizes, counts, strict=False)
        return Fraction(max(math.prod(sizes) // size - int(own.min()) for size, own in pairs))
