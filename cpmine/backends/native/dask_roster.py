"""Which workers of a Dask cluster can take slices of a search. Each gets the data once."""

import asyncio
import logging
import time
from collections.abc import Mapping
from functools import partial
from typing import Any
from uuid import uuid4

from cpmine.backends.native import dask_job
from cpmine.backends.native.dask_requests import Requests, WorkerLostError
from cpmine.errors import CpmineError, SolverError
from cpmine.jit.machine_code import source_digest

_ROLL_CALL_SECONDS, _SILENT_SECONDS, _PATIENCE_SECONDS = 1.0, 15, 60
_MOST_LOSSES_IN_A_ROW = 20
# Dask copies the data for each worker that it is on its way to.
_MOST_SENT_AT_ONCE = 4
_WAITING = "No Dask worker is ready. Waiting for one."
_WAITING_A_WHILE = f"The Dask cluster has no worker. Waiting for one, up to {_PATIENCE_SECONDS} s."
_log = logging.getLogger("cpmine")


class Roster:
    """It lives in the client's event loop. Another thread may read `ready`, and note losses."""

    def __init__(self, requests: Requests, payload: bytes) -> None:
        self.key, self._requests, self._payload = uuid4().hex, requests, payload
        self.ready: Mapping[str, int] = {}
        """Threads, by address. It is replaced, and never changed."""
        self._alive: dict[str, int] = {}
        self._heartbeats: dict[str, tuple[float, float]] = {}
        """By address, the last one on the scheduler's clock, and on this machine's."""
        self._enlistments: dict[str, asyncio.Task[None]] = {}
        self._reached: set[str] = set()
        self._sending = asyncio.Semaphore(_MOST_SENT_AT_ONCE)
        self._losses, self._last_loss = 0, ""

    async def keep(self) -> None:
        """For as long as the search lasts. It ends only with an error."""
        try:
            async with asyncio.TaskGroup() as enlisting:
                await self._call_the_roll(enlisting)
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    def note_success(self) -> None:
        self._losses = 0

    def note_loss(self, cause: object) -> None:
        self._last_loss = str(cause)

    def suspend(self, address: str) -> None:
        """Until the worker has been enlisted again, after the next roll call."""
        if enlistment := self._enlistments.pop(address, None):
            enlistment.cancel()
        self._set_ready({each: count for each, count in self.ready.items() if each != address})

    async def dismiss(self) -> None:
        # A request to a frozen worker would hold one of the scheduler's few connections.
        holders = filter(self._is_heard, self._reached)
        calls = (self._requests.call(each, dask_job.forget, self.key) for each in holders)
        await asyncio.gather(*calls, return_exceptions=True)

    async def _call_the_roll(self, enlisting: asyncio.TaskGroup) -> None:
        ready_at = reached_at = time.monotonic()
        has_warned = False
        while True:
            self._alive = self._living(await self._requests.workers(_PATIENCE_SECONDS))
            for address in self._enlistments.keys() - self._alive.keys():
                if address not in self.ready:
                    self.note_loss(f"the worker {address} stopped while it took in the data")
                self.suspend(address)
            self._count_loss()
            for address in self._alive.keys() - self._enlistments.keys():
                self._enlistments[address] = enlisting.create_task(self._enlist(address))
            now = time.monotonic()
            if self._reached & self._alive.keys():
                reached_at = now
            elif now > reached_at + _PATIENCE_SECONDS:
                raise SolverError(f"No Dask worker has answered for {_PATIENCE_SECONDS} s.")
            if self.ready:
                ready_at, has_warned = now, False
            elif not has_warned and (not self._alive or now > ready_at + _SILENT_SECONDS):
                _log.warning(_WAITING if self._alive else _WAITING_A_WHILE)
                has_warned = True
            await asyncio.sleep(_ROLL_CALL_SECONDS)

    def _living(self, workers: Mapping[str, Mapping[str, Any]]) -> dict[str, int]:
        now, latest = time.monotonic(), max((w["last_seen"] for w in workers.values()), default=0)
        self._heartbeats = {a: beat for a, beat in self._heartbeats.items() if a in workers}
        for address, worker in workers.items():
            if self._heartbeats.get(address, [None])[0] != (beat := worker["last_seen"]):
                self._heartbeats[address] = beat, now - (latest - beat)
        # One that retires, or has paused for lack of memory, is heard but takes no task.
        return {
            address: worker["nthreads"]
            for address, worker in workers.items()
            if worker["status"] == "running" and self._is_heard(address)
        }

    def _is_heard(self, address: str) -> bool:
        beat = self._heartbeats.get(address)
        return beat is not None and time.monotonic() < beat[1] + _SILENT_SECONDS

    def _count_loss(self) -> None:
        """Once for each roll call, since a large cluster may lose many workers at a stroke."""
        cause, self._last_loss = self._last_loss, ""
        self._losses += bool(cause)
        if self._losses > _MOST_LOSSES_IN_A_ROW:
            raise SolverError(f"Dask keeps losing the work: {cause}. See the workers' logs.")

    async def _enlist(self, address: str) -> None:
        try:
            has_job = await self._greet(address)
            self._reached.add(address)
            if not has_job:
                await self._send_job(address)
            # As a task, this also shows that other people's tasks leave it a thread.
            await self._requests.task(address, partial(dask_job.prepare, self.key))
        except WorkerLostError as failure:
            self.note_loss(failure)
            self.suspend(address)
        else:
            self._set_ready({**self.ready, address: self._alive[address]})

    async def _greet(self, address: str) -> bool:
        """Does it have the job already?"""
        try:
            return bool(
                await self._requests.call(address, dask_job.greet, self.key, source_digest())
            )
        except WorkerLostError:
            raise
        except Exception as failure:
            self._requests.require_connection()
            cause = f"the Dask worker {address} does not have this version of cpmine ({failure})."
            raise CpmineError(cause) from None

    async def _send_job(self, address: str) -> None:
        async with self._sending:
            await self._requests.call(address, dask_job.install, self.key, self._payload)

    def _set_ready(self, ready: Mapping[str, int]) -> None:
        self.ready = ready
        self._requests.news.set()
