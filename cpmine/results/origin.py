"""Where a result came from: enough to run it again, or to find its patterns in other data."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from cpmine.parsing.restating import restated
from cpmine.query.document import to_yaml
from cpmine.query.model import Query


@dataclass(frozen=True)
class Origin:
    language: str
    query: str
    """As YAML that stands alone."""
    folder: Path
    """What the paths of the query are relative to."""
    learnt: Mapping[str, Any]
    """See `Space.learnt`."""
    versions: Mapping[str, str]


def origin_of(query: Query, learnt: Mapping[str, Any], folder: Path, in_memory: bool) -> Origin:
    """`folder` is the working directory of the run."""
    packages = ["cpmine", "numba", "numpy", "ortools", "python-sat", "igraph"]
    versions = {
        name: metadata.version(name) for name in packages + ["rdkit"] * ("labelling" in learnt)
    }
    text = to_yaml(restated(query, query.folder, in_memory))
    return Origin(query.language.name, text, folder / query.folder, learnt, versions)
