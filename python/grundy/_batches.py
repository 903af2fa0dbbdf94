"""A sweep on an executor, which does the scheduling and the retries.

A batch carries its games as notations, so workers need no shared files. Its size follows the cost
of the latest games. One that turns out slow comes back early, and its other games go out again.
"""

import heapq
import json
import queue
import time
from collections.abc import Generator
from concurrent.futures import Executor, Future
from typing import TypeAlias

from . import _native
from ._arguments import CheckedLimits

Games: TypeAlias = list[tuple[int, str]]
"""Each with the number of its row."""

BATCH_SECONDS = 1.0
MOST_GAMES_PER_BATCH = 2048
MOST_BATCHES_OUT = 1024
# These wait in memory for an earlier row.
MOST_ROWS_AHEAD = 1 << 18
PROGRESS_SECONDS = 0.1
PLAIN_LIST = {"size": None, "unproved": False, "loops": (), "conditions": (), "shard": "0/1"}


def search(settings: dict[str, object], limits: CheckedLimits, seconds: float) -> tuple[str, float]:
    """On a worker: the CSV of the first games, one at least, and the time that they took."""
    start = time.monotonic()
    running = _native.Sweep.batch(settings, limits)
    csv: list[str] = []
    try:
        while (rows := running.next_rows()) is not None:
            csv.append(rows)
            if time.monotonic() - start >= seconds:
                running.stop()
                break
    except _native.Error:
        # The failing game goes out again, and is then the first of its batch.
        if not csv:
            raise
    return "".join(csv), time.monotonic() - start


class Batches:
    def __init__(
        self,
        ledger: _native.Ledger,
        executor: Executor,
        settings: dict[str, object],
        limits: CheckedLimits,
    ) -> None:
        self._ledger = ledger
        self._executor = executor
        self._settings = settings | PLAIN_LIST
        # An executor usually has a worker for each core.
        self._limits = CheckedLimits(limits.threads or 1, limits.memory)
        self._progress = limits.progress
        self._out: dict[Future[tuple[str, float]], Games] = {}
        self._back: queue.SimpleQueue[Future[tuple[str, float]]] = queue.SimpleQueue()
        self._size = 1
        self._unsent: Games = []
        # By the first row of each batch that failed. The rows before it are still given.
        self._failures: dict[int, BaseException] = {}
        self._next_unseen = ledger.next_due()
        self._start = self._reported = time.monotonic()

    def rows(self) -> Generator[str, None, None]:
        """The rows that the ledger's file lacks, some at a time as JSON."""
        try:
            yield self._ledger.hand_in([], "")[1]
            while self._ledger.next_due() < self._ledger.rows():
                if failure := self._failures.get(self._ledger.next_due()):
                    raise failure
                self._send_more()
                try:
                    future = self._back.get(timeout=PROGRESS_SECONDS)
                except queue.Empty:
                    pass
                else:
                    yield self._take(future)
                self._report()
        finally:
            for future in list(self._out):
                if not future.cancel() and future.done():
                    self._take(future)

    def _send_more(self) -> None:
        # Results come first, since they tell the cost.
        while len(self._out) < MOST_BATCHES_OUT and self._back.empty() and self._find_games():
            batch = [heapq.heappop(self._unsent) for _ in range(min(self._size, len(self._unsent)))]
            settings = self._settings | {"families": [game for _, game in batch]}
            future = self._executor.submit(search, settings, self._limits, BATCH_SECONDS)
            self._out[future] = batch
            future.add_done_callback(self._back.put)

    def _find_games(self) -> bool:
        """Whether there are any to send. They wait as a heap, with the earliest first."""
        rows, horizon = self._ledger.rows(), self._ledger.next_due() + MOST_ROWS_AHEAD
        while not self._unsent and self._next_unseen < min(rows, horizon):
            first, self._next_unseen = self._next_unseen, min(self._next_unseen + self._size, rows)
            self._unsent = self._ledger.open_games(first, self._next_unseen)
        return bool(self._unsent) and self._unsent[0][0] < min(self._failures, default=rows)

    def _take(self, future: Future[tuple[str, float]]) -> str:
        games = self._out.pop(future)
        if failure := future.exception():
            self._failures[games[0][0]] = failure
            return "[]"
        csv, seconds = future.result()
        count, due = self._ledger.hand_in([number for number, _ in games], csv)
        # Half of the time is to spare, so that most batches finish.
        affordable = int(count * BATCH_SECONDS / 2 / max(seconds, 1e-6))
        self._size = max(1, min(affordable, 2 * max(count, self._size), MOST_GAMES_PER_BATCH))
        for game in games[count:]:
            heapq.heappush(self._unsent, game)
        return due

    def _report(self) -> None:
        now = time.monotonic()
        if self._progress is not None and now - self._reported >= PROGRESS_SECONDS:
            self._reported = now
            done, total = self._ledger.next_due(), self._ledger.rows()
            self._progress(json.dumps({"seconds": now - self._start, "done": done, "total": total}))
