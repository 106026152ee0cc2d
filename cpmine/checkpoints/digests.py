"""What tells one query, and one body of data, from another. Where the files are does not matter."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from numbers import Number
from types import CodeType, FunctionType
from typing import Any

lazy import numpy as np

from cpmine.errors import DataError
from cpmine.query.expressions import Attribute, Primitive
from cpmine.query.model import Query
lazy from cpmine.planning.plan import Plan

# Helper functions may call each other without end.
_DEEPEST = 5


def query_digest(query: Query, push: bool) -> str:
    return hashlib.sha256(repr((push, *_meaning(query))).encode()).hexdigest()


def _meaning(query: Query) -> Iterator[Any]:
    yield query.language.name, query.where, query.keep, query.show, query.settings
    for each in _plug_ins(query):
        yield each.info.trend.name, _portable(getattr(each.info.function, "function", None))
    if query.data.query:
        yield from _meaning(query.data.query)


def _plug_ins(query: Query) -> list[Primitive]:
    return [part for part in query.parts() if isinstance(part, Primitive) and part.info.function]


def _portable(value: Any, depth: int = 0) -> Any:
    """A function or a value that it holds, without lines, addresses or the order of hashes."""
    parts: Iterable[Any]
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = [value.__globals__.get(name) for name in sorted(_names_in(value.__code__))]
        parts = value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *used
    elif isinstance(value, CodeType):
        parts = value.co_code, value.co_names, *value.co_consts
    elif isinstance(value, tuple | list | set | frozenset | dict):
        parts = value.items() if isinstance(value, dict) else value
    else:
        return value if isinstance(value, Number | str | bytes) else type(value).__name__
    texts = [repr(_portable(part, depth + 1)) for part in parts] if depth < _DEEPEST else []
    text = ",".join(sorted(texts) if isinstance(value, set | frozenset) else texts)
    return hashlib.sha256(text.encode()).hexdigest()


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def data_digest(plan: Plan) -> str:
    """Of all that a search sees: the structure, the names, and the attributes that it reads."""
    space, digest = plan.space, hashlib.sha256()
    for array in space.structure():
        digest.update(repr(len(array)).encode() + np.ascontiguousarray(array, "<i8").tobytes())
    read = {(p.element.set_name, p.name) for p in plan.query.parts() if isinstance(p, Attribute)}
    read |= {(name, info.key) for name, info in space.language.sets.items() if name != "entries"}
    if _plug_ins(plan.query) and (members := space.language.member_set):
        read |= {(members, column) for column in space.domains[members].table.columns}
    for name, attribute in sorted(read):
        if (table := space.domains[name].table).find(attribute):
            # A column that cannot be read has no say in a run that does not fail.
            with suppress(DataError):
                text = "\0".join(map(str, table[attribute].values))
                digest.update(text.encode(errors="replace"))
    return digest.hexdigest()
