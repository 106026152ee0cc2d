"""A search as a Dask worker's process holds it. The client calls these functions there."""

import pickle
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from cpmine.backends import Means
from cpmine.backends.native.cluster import Slice
from cpmine.backends.native.slices import SliceRunner
from cpmine.backends.native.tasks import Report
from cpmine.errors import CpmineError
from cpmine.jit.machine_code import source_digest

# A client that is killed cannot say so, and its job is dropped when the next one comes.
_ABANDONED_SECONDS = 600


@dataclass
class _Job:
    payload: bytes
    used_at: float
    runner: SliceRunner | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


_jobs: dict[str, _Job] = {}


def greet(key: str, clients_version: str) -> bool:
    """Whether the worker has the job."""
    if clients_version != source_digest():
        raise ImportError("its source differs")
    for old, job in list(_jobs.items()):
        if time.monotonic() > job.used_at + _ABANDONED_SECONDS and not is_running(old):
            forget(old)
    return key in _jobs


def install(key: str, payload: bytes) -> None:
    _jobs.setdefault(key, _Job(payload, time.monotonic()))


def prepare(key: str) -> None:
    """Index the data and load the kernels, which may take far longer than a slice."""
    if job := _jobs.get(key):
        with job.lock:
            if job.runner is None:
                search_type, plan = _unpickled(job.payload)
                job.runner, job.payload = SliceRunner(search_type(plan, Means()).new_worker), b""


def _unpickled(payload: bytes) -> Any:
    try:
        return pickle.loads(payload)
    except (ImportError, AttributeError) as failure:
        cause = f"a Dask worker lacks what a plug-in or the data needs: {failure}."
        raise CpmineError(cause) from None


def run(key: str, work: Slice) -> Report[Any] | None:
    """None if the worker lacks the job."""
    if not (job := _jobs.get(key)) or not job.runner:
        return None
    try:
        report = job.runner.run(work)
    except (SystemExit, KeyboardInterrupt) as exiting:
        # Dask would end the worker's process, which others may be using.
        raise CpmineError(f"a plug-in raised {exiting!r} on a Dask worker.") from None
    except CpmineError as failure:
        # The message has what a plug-in raised, which may not pickle.
        failure.__cause__ = failure.__context__ = None
        raise
    job.used_at = time.monotonic()
    # A job that was dropped meanwhile was also stopped, so its report is not whole.
    return report if _jobs.get(key) is job else None


def is_running(key: str) -> bool:
    return bool((job := _jobs.get(key)) and job.runner and job.runner.running)


def forget(key: str) -> None:
    if (job := _jobs.pop(key, None)) and job.runner:
        job.runner.stop()
