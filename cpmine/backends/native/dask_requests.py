"""Requests to a Dask cluster, as coroutines in its client's event loop.

Any machine may freeze at any moment, and Dask then waits five minutes for it. So a search starts
requests and cancels them, but never waits for a particular one.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import KilledWorker

from cpmine.errors import SolverError


class WorkerLostError(Exception):
    """Another worker may yet do what this one did not."""


class Requests:
    def __init__(self, client: Any) -> None:
        self._client = client
        self.news = threading.Event()
        """Set whenever one ends."""

    @property
    def is_connected(self) -> bool:
        return bool(self._client.status == "running")

    def require_connection(self) -> None:
        if not self.is_connected:
            raise SolverError("The Dask scheduler is gone.")

    def start[Answer](self, request: Callable[[], Awaitable[Answer]]) -> Future[Answer]:
        async def ask() -> Answer:
            # Only inside its loop does a client return something to await, and not block.
            return await request()

        self.require_connection()
        outcome = asyncio.run_coroutine_threadsafe(ask(), self._client.loop.asyncio_loop)
        outcome.add_done_callback(lambda _: self.news.set())
        return outcome

    async def workers(self, seconds: float) -> dict[str, dict[str, Any]]:
        try:
            async with asyncio.timeout(seconds):
                return dict((await self._client.scheduler.identity(n_workers=-1))["workers"])
        except TimeoutError:
            raise SolverError(f"The Dask scheduler has been silent for {seconds} s.") from None
        except OSError, RuntimeError:
            raise SolverError("The Dask scheduler is gone.") from None

    async def call(self, address: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """At once, whatever the worker's threads are doing."""
        try:
            return (await self._client.run(function, *arguments, workers=[address]))[address]
        except OSError as failure:
            raise WorkerLostError(f"the worker {address} cannot be reached: {failure}") from None

    async def task(
        self, address: str, call: partial[Any], on_end: Callable[[], object] = lambda: None
    ) -> Any:
        """When a thread of the worker is free. `on_end` comes before the answer is fetched."""
        # As a partial, its arguments are not searched for Dask's own objects. It is tied to its
        # worker, or Dask could move it to one that is frozen.
        key = f"cpmine-{call.func.__name__}-{uuid4().hex}"
        task = self._client.submit(call, workers=[address], key=key)
        try:
            failure = await task.exception()
            on_end()
            if isinstance(failure, Exception) and not isinstance(failure, KilledWorker):
                raise failure
            # `Client.gather` joins requests, so one frozen worker would hold up the others' too.
            with suppress(OSError):
                fetched = {} if failure else await self._client.scheduler.gather(keys=[task.key])
                if "data" in fetched:
                    return fetched["data"][task.key]
            raise WorkerLostError(f"the worker {address} failed: {failure or 'no answer'}")
        finally:
            task.release()
