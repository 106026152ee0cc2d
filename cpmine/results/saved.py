"""The file in which the result of a nested query is saved, and when it may be reused."""

import hashlib
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from cpmine.errors import CpmineError, Place
from cpmine.patterns.ragged import Ragged
from cpmine.query.expressions import Primitive
from cpmine.query.model import Query
from cpmine.results.files import OutputFile

_FORMAT, _VERSION = "cpmine nested result", 1


@dataclass(frozen=True)
class InnerResult:
    texts: list[str]
    measures: dict[str, list[Any]]
    covers: Ragged


def fingerprint_of(query: Query) -> str | None:
    """Changes with the query's meaning and its data. What a plug-in does cannot be known."""
    if any(isinstance(part, Primitive) and part.info.function for part in query.parts()):
        return None
    inner = query.data.query and fingerprint_of(query.data.query)
    if query.data.query and inner is None:
        return None
    data = replace(query.data, query=None, save=None)
    meaning = query.language.name, data, query.where, query.keep, query.show, inner
    digest = hashlib.sha256(repr(meaning).encode())
    files = data.file, *data.tables.values()
    for keys in (data.times, data.attributes, query.settings, *(each.region for each in files)):
        digest.update(repr(keys).encode() * (keys != type(keys)()))
    digest.update(b"." * sum(each.is_decimal_stated and each.decimal == "." for each in files))
    for path in filter(None, (each.path for each in files)):
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            if file.is_file() and file.suffix != ".npz":
                digest.update(file.suffix.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def load_saved(path: Path, fingerprint: str) -> InnerResult | None:
    if not path.exists():
        return None
    try:
        with np.load(path) as saved:
            header = json.loads(saved["header"].tobytes())
            if (header["format"], header["version"]) == (_FORMAT, _VERSION):
                covers = Ragged(saved["starts"], saved["records"])
                patterns = InnerResult(header["patterns"], header["measures"], covers)
                return patterns if header["fingerprint"] == fingerprint else None
    except OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile:
        pass
    cause = "this is not a result that this cpmine saved. Remove it, or `save` elsewhere."
    raise CpmineError(cause, Place(str(path)))


def write_saved(path: Path, fingerprint: str, patterns: InnerResult, inputs: list[Path]) -> None:
    header = {"format": _FORMAT, "version": _VERSION, "fingerprint": fingerprint}
    text = json.dumps(header | {"patterns": patterns.texts, "measures": patterns.measures})
    with OutputFile(path, inputs) as file:
        arrays = {"starts": patterns.covers.starts, "records": patterns.covers.items}
        np.savez(file.stream, header=np.frombuffer(text.encode(), np.uint8), **arrays)
