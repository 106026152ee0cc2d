"""Writing a result file so that a failed run damages nothing."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from cpmine.errors import CpmineError, Place, unknown

FORMAT_OF_SUFFIX = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".html": "html",
    ".graphml": "graphml",
    ".gspan": "gspan",
}


def format_of(path: Path, formats: Collection[str]) -> str:
    known = [suffix for suffix, name in FORMAT_OF_SUFFIX.items() if name in formats]
    if (suffix := path.suffix.lower()) not in known:
        if suffix in FORMAT_OF_SUFFIX:
            raise CpmineError(
                f"these patterns are written as {', '.join(known)}.", Place(str(path))
            )
        raise CpmineError(unknown("output extension", suffix, known), Place(str(path)))
    return FORMAT_OF_SUFFIX[suffix]


class OutputFile:
    """Collects bytes in a temporary file, which takes the place of `path` only on success."""

    def __init__(self, path: Path, inputs: Iterable[Path], owner: Path | None = None) -> None:
        """Runs with one `owner` never overlap, so each clears away the draft of a killed one."""
        self.path, self._why_partial = path, ""
        if path.exists():
            if not path.is_file() or not os.access(path, os.W_OK):
                raise CpmineError("this is not a file that can be written.", Place(str(path)))
            if any(each.exists() and path.samefile(each) for each in inputs):
                raise CpmineError("the query reads this file. Write elsewhere.", Place(str(path)))
        name = (
            hashlib.sha256(bytes(owner.resolve())).hexdigest()[:12]
            if owner
            else secrets.token_hex(6)
        )
        self._draft = path.resolve().with_name(f".cpmine-{name}.tmp")

    def mark_partial(self, summary: str) -> None:
        """CSV has no place to say so, so a note goes beside the file."""
        self._why_partial = summary

    def spare_existing_file(self) -> None:
        """Write beside an existing file rather than over it."""
        original, attempt = self.path, 0
        while self.path.exists():
            attempt += 1
            self.path = original.with_suffix(
                f".partial{attempt if attempt > 1 else ''}{original.suffix}"
            )

    def __enter__(self) -> OutputFile:
        try:
            self._draft.unlink(missing_ok=True)
            self.stream = self._draft.open("xb")
        except OSError as failure:
            raise self._error(failure) from None
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        try:
            self.stream.close()
            if error is None:
                if self.path.exists():
                    shutil.copymode(self.path, self._draft)
                # A crash may leave a note too many, but never one too few.
                note = self.path.with_name(f"{self.path.name}.PARTIAL.txt")
                if self._why_partial:
                    note.write_text(f"{self._why_partial}\n", encoding="utf-8", errors="replace")
                shutil.move(self._draft, self.path.resolve())
                if not self._why_partial:
                    with suppress(OSError):
                        note.unlink()
        except OSError as failure:
            error = failure
        finally:
            self._draft.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise self._error(error) from None

    def _error(self, failure: OSError) -> CpmineError:
        return CpmineError(f"cannot write it: {failure.strerror}.", Place(str(self.path)))
