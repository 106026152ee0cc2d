"""Which format a data path is in."""

from collections.abc import Callable, Mapping
from pathlib import Path

from cpmine.errors import DataError, Place, QueryError, quoted
from cpmine.query.model import DataSpec

_NOT_TEXT = (".gz", ".zip", ".bz2", ".xz", ".xls", ".xlsx", ".parquet")


def format_of(
    spec: DataSpec, guess: Callable[[Path], str | None], of_suffix: Mapping[str, str], choices: str
) -> str:
    path = spec.file.path
    if path is None:
        cause = "the query names no data. Add `data: PATH`, or use --data."
        raise QueryError(cause, spec.file.place)
    if not path.exists():
        raise DataError("there is no such file or folder.", Place(str(path)))
    if path.suffix.lower() in _NOT_TEXT:
        raise DataError("this is not plain text. Unpack it, or export it as CSV.", Place(str(path)))
    if (found := spec.format or guess(path) or of_suffix.get(path.suffix.lower())) is None:
        cause = f"the extension {quoted(path.suffix)} does not settle the format."
        raise DataError(f"{cause} Set `format` in `data` to {choices}.", Place(str(path)))
    return found


def in_folder(folder: Path, name: str) -> Path:
    """The file of that name, in whichever letter case."""
    return min(
        (each for each in folder.glob("*") if each.name.lower() == name), default=folder / name
    )
