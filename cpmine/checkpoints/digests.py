"""What tells one query, and one body of data, from another. Where the files are does not matter."""

import hashlib
from collections.abc import Iterator
from types import CodeType
from typing import TYPE_CHECKING, Any

from cpmine.query.expressions import Attribute, Primitive
from cpmine.query.model import Query

if TYPE_CHECKING:
    from cpmine.planning.plan import Plan


def query_digest(query: Query, push: bool) -> str:
    return hashlib.sha256(repr((push, *_meaning(query))).encode()).hexdigest()


def _meaning(query: Query) -> Iterator[Any]:
    yield query.language.name, query.where, query.keep, query.show, query.settings
    for part in query.parts():
        if isinstance(part, Primitive) and (plug_in := part.info.function):
            code = getattr(getattr(plug_in, "function", None), "__code__", None)
            yield part.info.trend.name, code and _without_place(code)
    if query.data.query:
        yield from _meaning(query.data.query)


def _without_place(code: CodeType) -> Any:
    constants = (
        _without_place(c)
        if isinstance(c, CodeType)
        else sorted(map(repr, c))
        if isinstance(c, frozenset)
        else c
        for c in code.co_consts
    )
    return code.co_code, code.co_names, *constants


def data_digest(plan: "Plan") -> str:
    """Of all that a search sees: the structure, the names, and the attributes that it reads."""
    import numpy as np

    space, digest = plan.space, hashlib.sha256()
    for array in space.structure():
        digest.update(repr(len(array)).encode() + np.ascontiguousarray(array, "<i8").tobytes())
    read = {(p.element.set_name, p.name) for p in plan.query.parts() if isinstance(p, Attribute)}
    read |= {(name, info.key) for name, info in space.language.sets.items() if name != "entries"}
    for name, attribute in sorted(read):
        if (table := space.domains[name].table).find(attribute):
            digest.update("\0".join(map(str, table[attribute].values)).encode(errors="replace"))
    # Whether a claim was proved in time decides the shape of the tree.
    digest.update(bytes([plan.driver.is_loose]))
    return digest.hexdigest()
