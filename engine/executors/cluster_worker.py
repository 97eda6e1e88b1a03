"""What a Dask worker does around a batch, so that the coordinator can deal with its loss."""

from __future__ import annotations

from functools import partial
from multiprocessing import current_process
from typing import Any

from distributed import get_client

from . import guest


def answer(
    ticket: tuple[str, int, int],
    is_watched: bool,
    orders: bytes,
    delay: float,
    shared: tuple[bytes, bytes],
    sources: dict[str, bytes],
) -> bytes | None:
    """A worker's answer; or `None` if the batch began on a worker that has been lost since.

    Dask would run it again and again. The coordinator decides that, as it can split the batch.
    A batch that `is_watched` leaves the name of each pass with the scheduler.
    """
    executor, session, number = ticket
    mark = ["nestpass", executor, str(number)]
    client: Any = get_client()
    if client.get_metadata(mark, None) is not None:
        return None
    client.set_metadata(mark, "")
    current_process().daemon = False  # so that passes may start processes
    watcher = partial(client.set_metadata, mark) if is_watched else None
    return guest.answer((executor, session), *shared, sources, orders, delay, "dask", watcher)
