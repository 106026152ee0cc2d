"""An exact, fast, declarative pattern miner."""

from cpmine.api import explain, mine
from cpmine.errors import CpmineError, DataError, QueryError

__all__ = ["CpmineError", "DataError", "QueryError", "explain", "mine"]
