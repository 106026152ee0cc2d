"""An exact, fast, declarative pattern miner."""

from cpmine.api import explain, mine
from cpmine.errors import CpmineError, DataError, QueryError
from cpmine.plug_ins import measure

__all__ = ["CpmineError", "DataError", "QueryError", "explain", "measure", "mine"]
