"""A value that is worked out when it is first needed."""

from collections.abc import Callable
from functools import cached_property


class Lazy[Value]:
    """Unlike a closure under `functools.cache`, it can be sent to a cluster."""

    def __init__(self, load: Callable[[], Value]) -> None:
        self._load = load

    def __call__(self) -> Value:
        return self._value

    @cached_property
    def _value(self) -> Value:
        return self._load()
