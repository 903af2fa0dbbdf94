"""Sweeps on an executor, against those of one process."""

# ruff: noqa: ANN401

import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import distributed
import pytest

import grundy
from grundy import _batches


class Inline(Executor):
    """Does each batch at once, but for those that hold the `stuck` game."""

    def __init__(self, stuck: str = "") -> None:
        self.stuck = stuck
        self.batches: list[list[str]] = []

    def submit(self, call: Callable[..., Any], /, *args: Any, **_: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self.batches.append(args[0]["families"])
        if self.stuck not in self.batches[-1]:
            future.set_result(call(*args))
        return future


def test_batches_of_quick_games_grow(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_batches, "BATCH_SECONDS", 1e9)
    executor = Inline()
    families = ["0.???", "0.3x", "rule: n-1; n/2", "subsets:1..5"]
    assert list(grundy.sweep(families, 300, executor=executor)) == list(grundy.sweep(families, 300))
    assert [len(batch) for batch in executor.batches[:8]] == [1, 2, 4, 8, 16, 32, 64, 128]


def test_a_slow_batch_hands_back_its_other_games(monkeypatch: pytest.MonkeyPatch) -> None:
    def first_row_only(*args: Any) -> tuple[str, float]:
        csv, _ = search(*args)
        is_slow = args[0]["families"][0] == "0.07"
        return ("".join(csv.splitlines(keepends=True)[:2]), 1e9) if is_slow else (csv, 0.0)

    search, executor = _batches.search, Inline()
    monkeypatch.setattr(_batches, "search", first_row_only)
    monkeypatch.setattr(_batches, "BATCH_SECONDS", 1e6)
    assert list(grundy.sweep("0.??", 300, executor=executor)) == list(grundy.sweep("0.??", 300))
    assert [len(batch) for batch in executor.batches[:6]] == [1, 2, 4, 8, 1, 2]


def test_a_worker_returns_before_a_game_that_takes_hours() -> None:
    settings = _batches.PLAIN_LIST | dict(outcomes=False, misere=False, seconds=False, time=None)
    games = {"families": ["0.77", "0.007"], "max_heap": 10**8}
    csv, _ = _batches.search({**settings, **games}, grundy._arguments.CheckedLimits(1), 0)
    assert [line.split(",")[0] for line in csv.splitlines()] == ["game", "0.77"]


def test_rows_that_wait_for_an_earlier_one_outlast_a_stop() -> None:
    def stop(progress: grundy.Progress) -> None:
        if stuck.batches[-1][-1] == "0.77":
            raise KeyboardInterrupt

    stuck, executor = Inline(stuck="0.01"), Inline()
    with pytest.raises(KeyboardInterrupt):
        list(grundy.sweep("0.??", 300, output="s.csv", executor=stuck, progress=stop))
    rows = list(grundy.sweep("0.??", 300, output="s.csv", executor=executor))
    assert rows == list(grundy.sweep("0.??", 300, output="whole.csv"))
    assert sum(executor.batches, []) == ["0.01", "0.02"]
    assert Path("s.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert not Path("s.csv.work").exists()


def test_the_rows_before_a_failing_game_are_given_and_kept() -> None:
    games = ["0.6", "0.007", "0.7", "0.3", "rule: n-1; n/(n-5)", "0.77"]
    rows = []
    with ThreadPoolExecutor(2) as pool, pytest.raises(grundy.Error, match="divides by zero"):
        for row in grundy.sweep(games, 20000, output="s.csv", executor=pool):
            rows.append(row)
    assert len(rows) == len(Path("s.csv").read_text().splitlines()) - 1 == 4


def test_batches_that_came_back_unread_outlast_a_stop() -> None:
    class Late(Inline):
        def submit(self, call: Callable[..., Any], /, *args: Any, **_: Any) -> Future[Any]:
            waiting.append((Future(), call, args))
            return waiting[-1][0]

    def stop(progress: grundy.Progress) -> None:
        for future, call, args in waiting:
            future.set_result(call(*args))
        raise KeyboardInterrupt

    waiting: list[tuple[Future[Any], Callable[..., Any], Any]] = []
    with pytest.raises(KeyboardInterrupt):
        list(grundy.sweep("0.?", 300, output="s.csv", executor=Late(), progress=stop))
    assert len(Path("s.csv").read_text().splitlines()) == 1 + 8


def test_a_dropped_sweep_gives_up_its_file() -> None:
    for executor in [None, Inline(), None]:
        assert next(grundy.sweep("subsets:1..40", output="s.csv", executor=executor)).index == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_survives_a_killed_worker() -> None:
    dask: Any = distributed
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": "dask"}
    with (
        dask.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        dask.Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())
        rows = []
        for row in grundy.sweep("0.???", 3000, output="s.csv", executor=client.get_executor()):
            rows.append(row)
            if row.index == 20:
                os.kill(victim, signal.SIGKILL)
        assert victim not in client.run(os.getpid, on_error="ignore").values()
    assert rows == list(grundy.sweep("0.???", 3000, output="whole.csv"))
    assert Path("s.csv").read_bytes() == Path("whole.csv").read_bytes()
