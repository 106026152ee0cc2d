"""A folder in which native searches keep their work, so that a killed run can resume."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

lazy from filelock import FileLock, Timeout

from cpmine.errors import CpmineError, Place

FORMAT_VERSION = 1
"""Tasks name their subtrees by a search's own order, so a change of order needs a new version."""


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    name: str = "search"
    """Of the files of one search. A nested query and each snapshot have their own."""

    def part(self, name: str) -> Checkpoint:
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
    place, path = Place(str(folder)), folder / "checkpoint.json"
    header = {"format": "cpmine checkpoint", "version": FORMAT_VERSION, "query": query_digest}
    if folder.is_file():
        raise CpmineError("a checkpoint is a folder, and this is a file.", place)
    with storing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            (lock := FileLock(folder / "checkpoint.lock", timeout=0)).acquire()
        except Timeout:
            raise CpmineError("another run is using this checkpoint.", place) from None
    try:
        with storing(folder):
            if _is_fresh(folder, path, header):
                replace_file(path, json.dumps(header).encode())
        yield Checkpoint(folder)
    finally:
        lock.release()


def _is_fresh(folder: Path, path: Path, header: dict[str, object]) -> bool:
    """False if it holds work on this query. Work on another, or a stranger's file, is an error."""
    place, files = Place(str(folder)), sorted(folder.glob(f"{Checkpoint.name}*"))
    if not path.exists():
        if taken := [each.name for each in files if each.suffix in (".log", ".npz", ".draft")]:
            cause = f"it has a {taken[0]} but no checkpoint.json. Name another folder."
            raise CpmineError(cause, place)
        return True
    try:
        version, query = (json.loads(path.read_bytes())[key] for key in ("version", "query"))
    except ValueError, KeyError, TypeError:
        cause = "its checkpoint.json is not that of a cpmine checkpoint."
        raise CpmineError(cause, place) from None
    if version != header["version"]:
        raise CpmineError(f"it has format version {version}, so it needs a newer cpmine.", place)
    if not any(each.suffix == ".npz" for each in files):
        return True
    if query != header["query"]:
        cause = (
            "this checkpoint is of another query: its params, constraints, columns, plug-ins or "
            "--no-push differ. Run it as before, or name another folder."
        )
        raise CpmineError(cause, place)
    return False


def replace_file(path: Path, content: bytes) -> None:
    """After a crash, the file is either the old one or the new one."""
    with (draft := path.with_suffix(".draft")).open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)
