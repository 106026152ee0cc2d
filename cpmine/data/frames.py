"""Tables from pandas and Polars."""

import math
from collections.abc import Sequence
from typing import Any

from cpmine.data.columns import object_column
from cpmine.data.table import Table
from cpmine.errors import DataError, Place, quoted
from cpmine.query.model import FileSpec


def with_named_index(frame: Any) -> Any:
    """A pandas index that has a name is a column."""
    names = getattr(getattr(frame, "index", None), "names", [None])
    return frame.reset_index() if all(names) and not set(names) & set(frame.columns) else frame


def frame_table(frame: Any, spec: FileSpec, source: str = "data") -> tuple[Table, list[Any]]:
    """A pandas or Polars frame, with its index or its row numbers."""
    from_pandas = hasattr(frame, "isna")
    if not hasattr(frame, "__len__"):
        raise DataError("a lazy frame must be collected first.", Place("data"))
    index = frame.index.tolist() if from_pandas else list(range(len(frame)))

    def locate(row: int) -> Place:
        return Place(f"{source}, row {index[row]!r}")

    def cells(series: Any) -> Sequence[Any]:
        # As a Python float, a float32 0.7 would no longer print as 0.7.
        if str(series.dtype).lower() in ("float16", "float32"):
            return list(series.to_numpy(na_value=math.nan) if from_pandas else series.to_numpy())
        return list(
            (series.astype(object).where(series.notna(), None) if from_pandas else series).to_list()
        )

    if len(set(map(str, frame.columns))) < len(frame.columns):
        raise DataError("two columns have the same name.", Place("data"))
    columns = {}
    for name in frame.columns:
        values = cells(frame[name])
        if any(
            isinstance(each, list | set | tuple | dict) or getattr(each, "ndim", 0)
            for each in values[:100]
        ):
            cause = f"the column {quoted(str(name))} holds collections. Pass it alone as a list of "
            raise DataError(cause + "baskets, or give each value a row.", Place("data"))
        columns[str(name)] = object_column(values, locate)
    return Table(source, len(index), columns).renamed(spec), index
