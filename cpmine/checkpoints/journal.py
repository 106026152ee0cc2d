"""The two files of one search: a log of its batches, and a state that says how much counts."""

import io
import json
import os
import struct
import time
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
import pyarrow

from cpmine.backends.native.tasks import Agenda, Pass
from cpmine.checkpoints import Checkpoint, replace_file, storing
from cpmine.errors import CpmineError, Place
from cpmine.patterns.batch import Batch
from cpmine.patterns.packing import unpack

# The length of a batch in the log, its length unpacked, and a checksum of the two.
_FRAME = struct.Struct("<QQI")
_CODEC = "zstd"
_SECONDS_BETWEEN_COMMITS = 1.0
_MOST_SHARE_OF_COMMITS = 0.03


class FileJournal:
    def __init__(self, checkpoint: Checkpoint, data_digest: str, is_loose: bool) -> None:
        """Whether a claim `is_loose` shapes the tree, and its proof may not end in time."""
        self._folder, self._about = checkpoint.folder, {"data": data_digest, "is_loose": is_loose}
        self._log, self._state = (
            checkpoint.folder / f"{checkpoint.name}.{end}" for end in ("log", "npz")
        )
        self._length, self._next_commit = 0, time.monotonic() + _SECONDS_BETWEEN_COMMITS / 4
        self.is_resumed = self._state.exists()

    def restore(self, task_type: type) -> tuple[Agenda | None, Iterator[Batch]]:
        agenda = self._read_state(task_type) if self.is_resumed else None
        with storing(self._folder), self._log.open("ab") as log:
            if log.tell() < self._length:
                raise self._damaged()
            log.truncate(self._length)
        return agenda, self._logged(self._length)

    def append(self, packed: bytes) -> None:
        content = pyarrow.compress(packed, _CODEC, asbytes=True)
        with storing(self._folder), self._log.open("ab") as log:
            log.write(_FRAME.pack(len(content), len(packed), zlib.crc32(content, len(packed))))
            log.write(content)
        self._length += _FRAME.size + len(content)

    def is_due(self) -> bool:
        return time.monotonic() >= self._next_commit

    def commit(self, agenda: Agenda) -> None:
        started, arrays = time.monotonic(), dict[str, Any]()

        def plain(value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                # A field that is not compared is only a hint, and may be large.
                return {f.name: getattr(value, f.name) for f in fields(value) if f.compare}
            arrays[name := str(len(arrays))] = value
            return {"array": name}

        header = json.dumps(self._about | {"length": self._length, "agenda": agenda}, default=plain)
        np.savez(content := io.BytesIO(), header=np.frombuffer(header.encode(), np.uint8), **arrays)
        with storing(self._folder), self._log.open("ab") as log:
            os.fsync(log.fileno())
            replace_file(self._state, content.getvalue())
        took = time.monotonic() - started
        self._next_commit = time.monotonic() + max(
            _SECONDS_BETWEEN_COMMITS, min(10, took / _MOST_SHARE_OF_COMMITS)
        )

    def _read_state(self, task_type: type) -> Agenda:
        def as_pass(floor: int, ceiling: int, tasks: list[dict[str, Any]]) -> Pass:
            given = (
                {k: tuple(v) if isinstance(v, list) else v for k, v in t.items()} for t in tasks
            )
            return Pass(floor, ceiling, [task_type(**each) for each in given])

        try:
            with np.load(self._state) as arrays:
                text = arrays["header"].tobytes()
                header = json.loads(
                    text, object_hook=lambda o: arrays[o["array"]] if "array" in o else o
                )
        except OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile:
            raise self._damaged() from None
        if header["data"] != self._about["data"]:
            cause = "this checkpoint is of other data. Remove the folder, or name another."
            raise CpmineError(cause, Place(str(self._folder)))
        if header["is_loose"] != self._about["is_loose"]:
            cause = (
                "a declared property was proved in time for only one of this run and the stored "
                "one, so they search in different orders. Run it again, or remove the folder."
            )
            raise CpmineError(cause, Place(str(self._folder)))
        self._length, stored = header["length"], header["agenda"]
        passes = {
            "current": as_pass(*stored["current"]),
            "put_off": [as_pass(*p) for p in stored["put_off"]],
        }
        return Agenda(**stored | passes)

    def _logged(self, length: int) -> Iterator[Batch]:
        with self._log.open("rb") as log:
            while log.tell() < length:
                size, unpacked, checksum = _FRAME.unpack(log.read(_FRAME.size))
                if size > length or zlib.crc32(content := log.read(size), unpacked) != checksum:
                    raise self._damaged()
                yield unpack(pyarrow.decompress(content, unpacked, _CODEC, asbytes=True))

    def _damaged(self) -> CpmineError:
        return CpmineError(
            "this checkpoint is damaged. Remove the folder.", Place(str(self._folder))
        )
