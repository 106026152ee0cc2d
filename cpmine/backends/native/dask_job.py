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


def install(key: str, payload: bytes) -> str:
    for old in [
        name for name, job in _jobs.items() if time.monotonic() > job.used_at + _ABANDONED_SECONDS
    ]:
        forget(old)
    _jobs.setdefault(key, _Job(payload, time.monotonic()))
    return source_digest()


def forget(key: str) -> None:
    if (job := _jobs.pop(key, None)) and job.runner:
        job.runner.stop()


def run(key: str, work: Slice) -> Report[Any] | None:
    """None if the worker lacks the job."""
    if not (job := _jobs.get(key)):
        return None
    with job.lock:
        if job.runner is None:
            search_type, plan = pickle.loads(job.payload)
            job.runner, job.payload = SliceRunner(search_type(plan, Means()).new_worker), b""
    report = job.runner.run(work)
    job.used_at = time.monotonic()
    # A job that was dropped meanwhile was also stopped, so its report is not whole.
    return report if _jobs.get(key) is job else None
