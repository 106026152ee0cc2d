"""The functions that kernels may call, as the compiler will need to hear of them."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Mark(NamedTuple):
    function: Any
    options: dict[str, Any]
    hook: Callable[..., Any] | None = None
    owner: type | None = None


MARKS: list[Mark] = []
"""Those that it has yet to hear of."""
