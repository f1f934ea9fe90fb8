"""Carries pieces of work to the workers of a Dask cluster. Rust cuts them and merges them."""

from __future__ import annotations

import queue
import uuid
from typing import Any

import distributed

from restab import _native

#: A cluster that waits in a batch queue has no workers yet, and still needs pieces for them.
LEAST_WIDTH = 16

#: In seconds. The caller must also look to its timeout.
PATIENCE = 0.1

#: Dask pauses a worker that holds more than this share of its memory.
MEMORY_SHARE = 0.8


class Workers:
    """The pieces of one call. Dask does a piece again if its worker dies."""

    def __init__(self, client: Any, threads: int | None) -> None:
        self._client: Any = client
        if not isinstance(client, distributed.Client):
            raise TypeError(f"`client` is a distributed.Client, not {type(client).__name__}")
        if client.asynchronous:
            raise TypeError("`client` must not be asynchronous")
        self._threads, self._call = threads or 1, uuid.uuid4().hex
        self._unsent: dict[int, bytes] = {}
        self._out: dict[Any, int] = {}
        self._finished: queue.Queue[Any] = queue.Queue()
        self._replies: list[tuple[int, bytes]] = []
        self.width = max(LEAST_WIDTH, sum(self._client.nthreads().values()))

    def submit(self, number: int, piece: bytes) -> None:
        self._unsent[number] = piece
        if len(self._unsent) >= self.width:
            self._send()

    def receive(self) -> tuple[int, bytes] | None:
        if not self._replies:
            self._send()
            try:
                futures = [self._finished.get(timeout=PATIENCE)]
            except queue.Empty:
                return None
            futures += [self._finished.get() for _ in range(self._finished.qsize())]
            for future, reply in zip(futures, self._client.gather(futures), strict=True):
                self._replies.append((self._out.pop(future), reply))
                future.release()
        return self._replies.pop()

    def close(self) -> None:
        """Give up the pieces that are still out."""
        for future in self._out:
            future.release()

    def _send(self) -> None:
        """Send many pieces at once, which costs the scheduler much less."""
        pieces, self._unsent = self._unsent, {}
        if not pieces:
            return
        keys = [(f"restab-{self._call}", number) for number in pieces]
        arguments = list(pieces.values()), [self._threads] * len(pieces)
        futures = self._client.map(work, *arguments, key=keys, pure=False, priority=-min(pieces))
        for number, future in zip(pieces, futures, strict=True):
            self._out[future] = number
            future.add_done_callback(self._finished.put)


def work(piece: bytes, threads: int) -> bytes:
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def poll() -> None:
        # Dask only marks a running task that nobody wants, and leaves it to stop by itself.
        if task.state == "cancelled":
            raise distributed.Reschedule

    limit = worker.memory_manager.memory_limit
    return _native.work(piece, threads, int(limit * MEMORY_SHARE) if limit else None, poll)
