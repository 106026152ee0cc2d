"""Where what is slow to work out is kept between runs."""

import os
import tempfile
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
