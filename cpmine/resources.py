"""What a run holds from its start to its end: a checkpoint, and a connection to a cluster."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
lazy from concurrent.futures import Future

from cpmine.checkpoints import claimed
from cpmine.checkpoints.digests import query_digest
from cpmine.errors import CpmineError, Place, optional_module
from cpmine.options import Options
from cpmine.query.model import Query
lazy from cpmine.memory import parse_size

_CONNECT_SECONDS = 10


@contextmanager
def with_resources(
    query: Query,
    options: Options,
    memory: int | str | None,
    checkpoint: str | os.PathLike[str] | None,
    scheduler: Any,
) -> Iterator[Options]:
    """`scheduler` is the address of a Dask scheduler, or a client."""
    if memory is not None:
        options = replace(options, memory=parse_size(memory))
    if checkpoint is not None or scheduler is not None:
        if options.backend not in ("auto", "native"):
            raise CpmineError(
                f"checkpoints and clusters are for the native back end, not {options.backend}."
            )
        options = replace(options, backend="native")
    with ExitStack() as stack:
        if isinstance(scheduler, str):
            scheduler = stack.enter_context(_connect(scheduler))
        elif scheduler is not None:
            _check_client(scheduler)
        if checkpoint is not None:
            folder = claimed(Path(checkpoint), query_digest(query, options.push))
            options = replace(options, checkpoint=stack.enter_context(folder))
        yield replace(options, client=scheduler)


def _check_client(client: Any) -> None:
    if not hasattr(client, "nthreads"):
        raise CpmineError("scheduler must be an address or a dask.distributed.Client.")
    if client.status != "running":
        raise CpmineError(f"the Dask client is not connected: its status is {client.status}.")
    if client.asynchronous:
        raise CpmineError(
            "a search would block the loop of this asynchronous Dask client. "
            "Pass the scheduler's address, or call cpmine through asyncio.to_thread."
        )


def _connect(address: str) -> Any:
    distributed, outcome = optional_module("distributed", "A cluster"), Future[Any]()

    def connect() -> None:
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            outcome.set_result(client)
        except Exception as failure:
            outcome.set_exception(failure)

    # Dask's own timeout misses a scheduler that accepts the connection and then says nothing.
    threading.Thread(target=connect, daemon=True).start()
    try:
        return outcome.result(_CONNECT_SECONDS + 1)
    except (OSError, TypeError, ValueError) as failure:
        cause = f"cannot reach a Dask scheduler here: {str(failure) or 'it does not answer.'}"
        raise CpmineError(cause, Place(address)) from None
