"""Text from a file, which may be compressed."""

import gzip
import io
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cpmine.errors import CpmineError, DataError, Place

MOST_UNPACKED_BYTES = 1 << 31


def suffix_of(path: Path) -> str:
    """The extension in lower case, without a last `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def reading(path: Path, error: type[CpmineError] = DataError) -> Iterator[None]:
    """Turn the ways in which reading a file fails into errors that name it."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as failure:
        raise error(f"this is not a whole gzip file: {failure}.", Place(str(path))) from None
    except OSError as failure:
        raise error(f"cannot read it: {failure.strerror or failure}.", Place(str(path))) from None
    except UnicodeDecodeError as failure:
        place = Place(str(path), failure.object.count(b"\n", 0, failure.start) + 1)
        raise error("this is not UTF-8 text. Save the file as UTF-8.", place) from None


def read_bytes(path: Path, error: type[CpmineError] = DataError) -> bytes:
    with reading(path, error):
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as packed:
            content = packed.read(MOST_UNPACKED_BYTES + 1)
    if len(content) > MOST_UNPACKED_BYTES:
        raise error("it unpacks to over 2 GiB. Unpack it first.", Place(str(path)))
    return content


def read_text(path: Path, error: type[CpmineError] = DataError) -> str:
    with reading(path, error):
        text = io.TextIOWrapper(io.BytesIO(read_bytes(path, error)), encoding="utf-8").read()
    # Files that were joined end to end have a byte-order mark each.
    text = text.replace("\ufeff", "")
    # Some systems write é as two characters; it must still be the same name.
    return unicodedata.normalize("NFC", text)
