"""A folder in which native searches keep their work, so that a killed run can resume."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cpmine.errors import CpmineError, Place

FORMAT_VERSION = 1
"""Tasks name their subtrees by a search's own order, so a change of order needs a new version."""


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    name: str = "search"
    """Of the files of one search. A nested query and each snapshot have their own."""

    def part(self, name: str) -> "Checkpoint":
        return Checkpoint(self.folder, f"{self.name}-{name}")


@contextmanager
def storing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        cause = f"cannot write the checkpoint: {failure.strerror}. It still holds its last state."
        raise CpmineError(cause, Place(str(folder))) from None


@contextmanager
def claimed(folder: Path, query_digest: str) -> Iterator[Checkpoint]:
    """Make the folder, or check that it is this query's, and keep other runs out of it."""
    from filelock import FileLock, Timeout

    place, path = Place(str(folder)), folder / "checkpoint.json"
    header = {"format": "cpmine checkpoint", "version": FORMAT_VERSION, "query": query_digest}
    with storing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            (lock := FileLock(folder / "checkpoint.lock", timeout=0)).acquire()
        except Timeout:
            raise CpmineError("another run is using this checkpoint.", place) from None
    try:
        with storing(folder):
            if not path.exists():
                replace_file(path, json.dumps(header).encode())
            stored = path.read_bytes()
        _check_header(stored, header, place)
        yield Checkpoint(folder)
    finally:
        lock.release()


def _check_header(stored: bytes, header: dict[str, object], place: Place) -> None:
    try:
        version, query = (json.loads(stored)[key] for key in ("version", "query"))
    except (ValueError, KeyError, TypeError):
        raise CpmineError(
            "its checkpoint.json is not that of a cpmine checkpoint.", place
        ) from None
    if version != header["version"]:
        raise CpmineError(f"it has format version {version}, so it needs a newer cpmine.", place)
    if query != header["query"]:
        raise CpmineError("this checkpoint is of another query. Remove it, or name another.", place)


def replace_file(path: Path, content: bytes) -> None:
    """After a crash, the file is either the old one or the new one."""
    with (draft := path.with_suffix(".draft")).open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)
