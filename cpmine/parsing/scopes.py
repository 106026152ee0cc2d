"""What the names of an expression mean where it stands."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field

from cpmine.errors import Place, QueryError
from cpmine.parsing.definitions import Definition
from cpmine.parsing.source import Source
from cpmine.query.expressions import (
    Element,
    Expression,
)


@dataclass(frozen=True)
class Scope:
    source: Source
    names: Mapping[str, Element | Argument] = field(default_factory=dict)
    callers: tuple[Definition, ...] = ()
    """The definitions being expanded; `source` is the body of the last."""
    called_at: Place | None = None
    row: Element | None = None
    """The element whose attributes are bare names, as in `data.where`."""
    order: Expression | None = None
    """The sort key of the innermost definition that has one."""

    @property
    def built_in(self) -> bool:
        """Built-in definitions do not see the user's names."""
        return bool(self.callers) and self.callers[-1].built_in

    def error(self, cause: str, part: ast.expr) -> QueryError:
        return QueryError(cause, self.locate(part))

    def locate(self, part: ast.expr) -> Place:
        """Inside a built-in definition, the place that helps is where the user called it."""
        return self.called_at if self.built_in and self.called_at else self.source.locate(part)


@dataclass(frozen=True)
class Argument:
    """An argument is resolved where it is used, since it may be a condition on an element."""

    tree: ast.expr
    scope: Scope
