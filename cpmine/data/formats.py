"""Which format a data path is in."""

from collections.abc import Callable, Mapping
from pathlib import Path

from cpmine.data.table_files import TABLE_SUFFIXES
from cpmine.errors import DataError, Place, QueryError, quoted
from cpmine.query.model import DataSpec
from cpmine.text_files import suffix_of

_ARCHIVES = (".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz")


def format_of(
    spec: DataSpec, guess: Callable[[Path], str | None], of_suffix: Mapping[str, str], choices: str
) -> str:
    path = spec.file.path
    if path is None:
        cause = "the query names no data. Add `data: PATH`, or use --data."
        raise QueryError(cause, spec.file.place)
    if not path.exists():
        raise DataError("there is no such file or folder.", Place(str(path)))
    if (suffix := suffix_of(path)) in _ARCHIVES:
        raise DataError("of archives, only gzip is read. Unpack it.", Place(str(path)))
    if (found := spec.format or guess(path) or of_suffix.get(suffix)) is None:
        cause = f"the extension {quoted(suffix)} does not settle the format."
        raise DataError(f"{cause} Set `format` in `data` to {choices}.", Place(str(path)))
    return found


def table_in(folder: Path, stem: str) -> Path:
    """The table of that name, in whichever letter case and format. CSV comes first."""
    files = {each.name.lower(): each for each in sorted(folder.glob("*"), reverse=True)}
    names = (stem + suffix + packed for suffix in TABLE_SUFFIXES for packed in ("", ".gz"))
    return next(filter(None, map(files.get, names)), folder / f"{stem}.csv")
