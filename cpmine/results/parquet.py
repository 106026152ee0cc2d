"""Saved results: a Parquet table, with all else that is known of it in the file's metadata."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow
from pyarrow import parquet

from cpmine.errors import DataError, Place, quoted
from cpmine.patterns.batch import Batch
from cpmine.results.arrow import ArrowTables, restored
from cpmine.results.layout import Delivery, Layout, Shown
from cpmine.results.origin import Origin
from cpmine.results.stored import stored_result
from cpmine.results.summary import Optimum, Summary

FORMAT_VERSION = 1
_KEY = "cpmine"
_ENTRIES_IN_A_GROUP = 1 << 20


def write_parquet(stream: BinaryIO, delivery: Delivery) -> None:
    layout, tables = delivery.layout, ArrowTables(delivery.layout)
    most = _ENTRIES_IN_A_GROUP if tables.has_fixed_types else np.inf
    groups = map(tables.table, _grouped(delivery.batches, layout.measure_count, most))
    first = next(groups)
    # A stored Arrow schema would hide the metadata that is added last from `read_table`.
    with parquet.ParquetWriter(stream, first.schema, store_schema=False) as writer:
        for table in chain([first], groups):
            writer.write_table(table)
        summary, origin = delivery.summary(), layout.origin()
        header = {
            "format_version": FORMAT_VERSION,
            "complete": summary.stopped_by is None,
            "origin": asdict(origin) | {"folder": os.path.relpath(origin.folder, delivery.folder)},
            "summary": asdict(summary),
            "columns": {
                c.name: {"kind": c.kind, **tables.encodings.get(c.name, {})} for c in layout.columns
            },
            "skyline": layout.skyline,
        }
        writer.add_key_value_metadata({_KEY: json.dumps(header)})


def _grouped(batches: Iterable[Batch], measure_count: int, most: float) -> Iterator[Batch]:
    """At least one, which may be empty."""
    held, entries = [Batch.empty(measure_count)], 0
    for batch in batches:
        if entries >= most:
            yield Batch.concatenate(held)
            held, entries = [], 0
        held.append(batch)
        entries += len(batch.codes.items) + len(batch.covers.items)
    yield Batch.concatenate(held)


def read_result(content: bytes, path: Path) -> tuple[Layout, Batch, Summary]:
    place = Place(str(path))
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(content))
        header, table = json.loads((file.metadata.metadata or {})[_KEY.encode()]), file.read()
    except pyarrow.ArrowException, OSError, KeyError, ValueError:
        cause = "this is not a result that cpmine saved. Only `-o FILE.parquet` keeps one whole."
        raise DataError(cause, place) from None
    if header["format_version"] != FORMAT_VERSION:
        cause = f"it has format version {header['format_version']}, so it needs a newer cpmine."
        raise DataError(cause, place)
    if missing := {"pattern", *header["columns"]} - set(table.column_names):
        raise DataError(f"it has lost its column {quoted(min(missing))}.", place)
    return _result(table, header, path)


def _result(table: Any, header: dict[str, Any], path: Path) -> tuple[Layout, Batch, Summary]:
    folder = Path(os.path.normpath(path.absolute().parent / header["origin"]["folder"]))
    origin = Origin(**header["origin"] | {"folder": folder})
    columns = [
        (
            Shown(name, column["kind"]),
            table[name].to_numpy()
            if column["kind"] in ("whole", "number", "truth")
            else restored(table[name], column),
        )
        for name, column in header["columns"].items()
    ]
    facts = header["summary"]
    optimum = facts["optimum"] and Optimum(**facts["optimum"])
    summary = Summary(**facts | {"optimum": optimum, "conflict": tuple(facts["conflict"])})
    texts = table["pattern"].to_pylist()
    return *stored_result(origin, texts, columns, (), header["skyline"]), summary
