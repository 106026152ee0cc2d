"""Where what is slow to work out is kept between runs."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path | None:
    """None if it cannot be written to."""
    folder = Path(os.environ.get("CPMINE_CACHE") or platformdirs.user_cache_dir("cpmine"), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def store(path: Path, content: bytes) -> None:
    """Other runs see all of the file or none of it. If it cannot be written, it is not kept."""
    with suppress(OSError), tempfile.TemporaryDirectory(dir=path.parent) as drafts:
        (draft := Path(drafts, "draft")).write_bytes(content)
        draft.replace(path)
