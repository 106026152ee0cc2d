"""An exact, fast, declarative pattern miner."""

from cpmine.api import check, estimate, explain, export, load, match, mine
from cpmine.errors import CpmineError, DataError, QueryError
from cpmine.plug_ins import measure

__all__ = [
    "CpmineError",
    "DataError",
    "QueryError",
    "check",
    "estimate",
    "explain",
    "export",
    "load",
    "match",
    "measure",
    "mine",
]
