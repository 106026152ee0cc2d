"""A value that is worked out when it is first needed."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Lazy(Generic[Value]):
    """Unlike a closure under `functools.cache`, it can be sent to a cluster."""

    def __init__(self, load: Callable[[], Value]) -> None:
        self._load = load

    def __call__(self) -> Value:
        return self._value

    @cached_property
    def _value(self) -> Value:
        return self._load()
