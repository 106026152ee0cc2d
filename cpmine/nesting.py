"""The patterns of one query as the items of the next, mined or taken from a saved file."""

import hashlib
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from cpmine.data.coded import Coded
from cpmine.data.table import Table, object_column
from cpmine.data.transaction_sources import Found
from cpmine.data.transactions import Entries
from cpmine.errors import CpmineError, Place
from cpmine.execution import Execution
from cpmine.options import Prepared
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged, strings
from cpmine.query.expressions import Primitive
from cpmine.query.model import Query
from cpmine.results.cells import column_values
from cpmine.results.files import OutputFile

_FORMAT, _VERSION = "cpmine nested result", 1


@dataclass(frozen=True)
class _Patterns:
    texts: list[str]
    measures: dict[str, list[Any]]
    covers: Ragged


def patterns_as_items(
    inner: Prepared, save: Path | None, in_memory: bool
) -> tuple[Found, str | None]:
    """The items, and what stopped the search for them if it did not finish."""
    plan = inner.plan
    fingerprint = _fingerprint(plan.query) if save and not in_memory else None
    patterns, stopped_by = (
        _load(save, fingerprint) if save and fingerprint else None,
        inner.stopped_by,
    )
    notes = (f"items reused from {save}",) if patterns else ()
    if patterns is None:
        execution = Execution(inner)
        batch = Batch.gather(execution.batches(), len(plan.measures))
        measures = {c.text: column_values(plan, batch, c).tolist() for c in plan.query.show[:-1]}
        patterns = _Patterns(strings(plan.space.text(batch.codes)), measures, batch.covers)
        stopped_by = execution.summary().stopped_by
        if save and fingerprint and not stopped_by:
            _save(save, fingerprint, patterns, plan.query.files())
    records, covers = plan.space.domains["cover"].table, patterns.covers
    items = Coded(np.repeat(np.arange(len(covers)), covers.lengths), patterns.texts)
    columns = {
        name: object_column(values, lambda row: Place("the nested query"))
        for name, values in patterns.measures.items()
    }
    table = replace(records, notes=(*records.notes, *notes))
    measured = Table("the nested query", len(covers), columns)
    return Found(plan.space.record_ids(), table, Entries(covers.items, items), measured), stopped_by


def _fingerprint(query: Query) -> str | None:
    """Changes with the query's meaning and its data. What a plug-in does cannot be known."""
    if any(isinstance(part, Primitive) and part.info.function for part in query.parts()):
        return None
    inner = query.data.query and _fingerprint(query.data.query)
    if query.data.query and inner is None:
        return None
    data = replace(query.data, query=None, save=None)
    meaning = query.language.name, data, query.where, query.keep, query.show, inner
    digest = hashlib.sha256(repr(meaning).encode())
    for path in filter(None, (each.path for each in (data.file, *data.tables.values()))):
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            if file.is_file() and file.suffix != ".npz":
                digest.update(file.suffix.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _load(path: Path, fingerprint: str) -> _Patterns | None:
    if not path.exists():
        return None
    try:
        with np.load(path) as saved:
            header = json.loads(saved["header"].tobytes())
            if (header["format"], header["version"]) == (_FORMAT, _VERSION):
                covers = Ragged(saved["starts"], saved["records"])
                patterns = _Patterns(header["patterns"], header["measures"], covers)
                return patterns if header["fingerprint"] == fingerprint else None
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        pass
    cause = "this is not a result that this cpmine saved. Remove it, or `save` elsewhere."
    raise CpmineError(cause, Place(str(path)))


def _save(path: Path, fingerprint: str, patterns: _Patterns, inputs: list[Path]) -> None:
    header = {"format": _FORMAT, "version": _VERSION, "fingerprint": fingerprint}
    text = json.dumps(header | {"patterns": patterns.texts, "measures": patterns.measures})
    with OutputFile(path, inputs) as file:
        arrays = {"starts": patterns.covers.starts, "records": patterns.covers.items}
        np.savez(file.stream, header=np.frombuffer(text.encode(), np.uint8), **arrays)
